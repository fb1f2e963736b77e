import { openDB, unwrap, wrap, type DBSchema, type IDBPDatabase } from 'idb';
import { ThreadkeepError, toThreadkeepError } from '../model/errors.js';
import type { Entry, ThreadRow } from './entries.js';
import { outsidePageCache, watch } from './page-cache.js';

export const DEFAULT_DATABASE = 'threadkeep';

/** A file as bytes, where the browser refuses to store Blobs. */
export interface FileBytes {
  readonly type: string;
  readonly bytes: ArrayBuffer;
}

export interface StoredEntry {
  readonly userId: string;
  readonly key: string;
  readonly entry: Entry;
  /** Its place among the user's changes. Local records have none. */
  readonly seq?: number;
  /** A turn's `parentId`, or '' for a root, since `null` is no key. */
  readonly parent?: string;
  /** Stands in for a turn's `data`, as JSON in UTF-8, where that is smaller. */
  readonly json?: Uint8Array;
  /** Stands in for the payload's `files`. */
  readonly files?: readonly FileBytes[];
}

export interface Schema extends DBSchema {
  entries: {
    key: [userId: string, threadId: string, key: string];
    value: StoredEntry;
    indexes: {
      changes: [userId: string, seq: number];
      children: [userId: string, threadId: string, parent: string, at: number];
      names: [userId: string, name: string];
    };
  };
  threads: {
    key: [userId: string, threadId: string];
    value: ThreadRow & { readonly userId: string };
    indexes: {
      recent: [userId: string, updatedAt: number, threadId: string];
      recentByAgent: [userId: string, agentId: string, updatedAt: number, threadId: string];
    };
  };
  /** The last `seq` given out, by user. */
  counters: { key: string; value: number };
  /** This device's non-extractable keys, by name. */
  keys: { key: string; value: CryptoKey };
}

/** Without `idb`'s shortcuts, such as `get`, which the bundles leave out. */
export type Database = Pick<IDBPDatabase<Schema>, 'transaction' | 'createObjectStore' | 'close'>;

/** What a dropped connection fails with, by the standard and in practice, and a refused Blob. */
const RETRIED = ['InvalidStateError', 'AbortError', 'UnknownError', 'DataCloneError'];

const connections = new Map<string, Promise<Database>>();

type Work<T> = (database: Database, isRetry: boolean) => Promise<T>;

export async function withDatabase<T>(name: string, work: Work<T>): Promise<T> {
  try {
    return await outsidePageCache(() => withConnection(name, work));
  } catch (error) {
    if (nameOf(error) === 'QuotaExceededError') throw new ThreadkeepError('storage-full');
    if (nameOf(error) === 'VersionError') throw new ThreadkeepError('newer-format');
    throw toThreadkeepError(error, 'storage');
  }
}

/** Runs `work` on a shared connection, and once more on a new one if the browser dropped it. */
async function withConnection<T>(name: string, work: Work<T>): Promise<T> {
  const connection = connect(name);
  const database = await connection;
  try {
    return await work(database, false);
  } catch (error) {
    if (!RETRIED.includes(nameOf(error))) throw error;
    database.close();
    // Work that failed earlier may have opened the next connection already.
    if (connection === connections.get(name)) connections.delete(name);
    return work(await connect(name), true);
  }
}

function connect(name: string): Promise<Database> {
  let connection = connections.get(name);
  if (!connection) {
    connection = openDB<Schema>(name, 1, {
      upgrade: createStores,
      // An open connection would hold up a later release's upgrade, or a deletion.
      blocking: (_current, _wanted, { target }) => (target as IDBDatabase).close(),
    }).then(watched);
    connections.set(name, connection);
    connection.catch(() => connections.delete(name));
  }
  return connection;
}

/** Has every transaction of a connection watched. */
function watched(database: IDBPDatabase<Schema>): Database {
  const connection = unwrap(database);
  const begin = connection.transaction.bind(connection);
  connection.transaction = (...given) => {
    const transaction = begin(...given);
    watch(wrap(transaction));
    return transaction;
  };
  return database;
}

function createStores(database: Database): void {
  const entries = database.createObjectStore('entries', {
    keyPath: ['userId', 'entry.threadId', 'key'],
  });
  entries.createIndex('changes', ['userId', 'seq']);
  entries.createIndex('children', ['userId', 'entry.threadId', 'parent', 'entry.at']);
  entries.createIndex('names', ['userId', 'entry.name']);
  const threads = database.createObjectStore('threads', { keyPath: ['userId', 'threadId'] });
  threads.createIndex('recent', ['userId', 'updatedAt', 'threadId']);
  threads.createIndex('recentByAgent', ['userId', 'agentId', 'updatedAt', 'threadId']);
  database.createObjectStore('counters');
  database.createObjectStore('keys');
}

const nameOf = (error: unknown) => (error as Error).name;
