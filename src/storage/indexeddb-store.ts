import type { IDBPTransaction } from 'idb';
import type { ThreadRef } from '../model/thread.js';
import {
  type CacheStore,
  type Changes,
  type RecordQuery,
  type ThreadQuery,
  type ThreadReader,
} from './entry-store.js';
import { withDatabase, type FileBytes, type Schema, type StoredEntry } from './database.js';
import {
  isLocal,
  keyOf,
  type Entry,
  type LiveThreadRow,
  type RecordEntry,
  type Revision,
  type ThreadRow,
  type TurnEntry,
  type Write,
} from './entries.js';
import { IndexedDbReader } from './indexeddb-reader.js';
import { compact, startingWith, toEntry, within, withoutUser } from './indexeddb-rows.js';
import { admit } from './merge.js';

const STORES = ['entries', 'threads', 'counters'] as const;

type WriteTransaction = IDBPTransaction<Schema, typeof STORES, 'readwrite'>;

export class IndexedDbStore implements CacheStore {
  constructor(readonly name: string) {}

  write(
    userId: string,
    writes: readonly (Write | Revision)[],
    { relaxed = false } = {},
  ): Promise<void> {
    return withDatabase(this.name, async (database, isRetry) => {
      // Safari refuses Blobs in private windows, so a second try stores bytes.
      const files = isRetry ? await Promise.all(writes.map(readFiles)) : [];
      const durability = relaxed ? 'relaxed' : 'strict';
      const transaction = database.transaction(STORES, 'readwrite', { durability });
      const applied = async () => {
        for (const [index, write] of writes.entries()) {
          await apply(transaction, userId, write, files[index]);
        }
      };
      await Promise.all([applied(), transaction.done]).catch((error: unknown) => {
        if (!transaction.error) transaction.abort();
        throw transaction.error ?? error;
      });
    });
  }

  readTogether<T>(read: (reader: ThreadReader) => Promise<T>): Promise<T> {
    return withDatabase(this.name, (database) => read(new IndexedDbReader(database)));
  }

  readThread(ref: ThreadRef): Promise<ThreadRow | undefined> {
    return this.readTogether((reader) => reader.readThread(ref));
  }

  listThreads(userId: string, { agentId, after, limit }: ThreadQuery): Promise<LiveThreadRow[]> {
    return withDatabase(this.name, async (database) => {
      const scope = agentId === undefined ? [userId] : [userId, agentId];
      const end = after ? [after.updatedAt, after.threadId] : [[]];
      let cursor = await database
        .transaction('threads')
        .store.index(agentId === undefined ? 'recent' : 'recentByAgent')
        .openCursor(IDBKeyRange.bound(scope, [...scope, ...end], false, true), 'prev');
      const rows: LiveThreadRow[] = [];
      while (cursor && rows.length < limit) {
        rows.push(withoutUser(cursor.value) as LiveThreadRow);
        cursor = await cursor.continue();
      }
      return rows;
    });
  }

  readBranch(ref: ThreadRef, leafId: string, limit: number): Promise<TurnEntry[]> {
    return this.readTogether((reader) => reader.readBranch(ref, leafId, limit));
  }

  readChildren(ref: ThreadRef, parentIds: readonly (string | null)[]): Promise<string[][]> {
    return this.readTogether((reader) => reader.readChildren(ref, parentIds));
  }

  readTurns(ref: ThreadRef): Promise<TurnEntry[]> {
    return this.readTogether((reader) => reader.readTurns(ref));
  }

  readRecords(userId: string, query: RecordQuery): Promise<RecordEntry[]> {
    return this.readTogether((reader) => reader.readRecords(userId, query));
  }

  async readChanges(userId: string, cursor: number, limit: number): Promise<Changes> {
    const range = IDBKeyRange.bound([userId, cursor], [userId, []], true);
    const stored = await withDatabase(this.name, (database) =>
      database.transaction('entries').store.index('changes').getAll(range, limit),
    );
    return { entries: stored.map(toEntry<Entry>), cursor: stored.at(-1)?.seq ?? cursor };
  }

  forget(userId: string, threadId?: string): Promise<void> {
    return withDatabase(this.name, async (database) => {
      const range = threadId === undefined ? within(userId) : within(userId, threadId);
      const transaction = database.transaction(STORES, 'readwrite', { durability: 'strict' });
      await Promise.all([
        transaction.objectStore('entries').delete(range),
        transaction.objectStore('threads').delete(range),
        threadId === undefined && transaction.objectStore('counters').delete(userId),
        transaction.done,
      ]);
    });
  }
}

async function apply(
  transaction: WriteTransaction,
  userId: string,
  write: Write | Revision,
  files: FileBytes[] | undefined,
): Promise<void> {
  const entries = transaction.objectStore('entries');
  const threads = transaction.objectStore('threads');
  const counters = transaction.objectStore('counters');
  const { threadId } = write;
  if (write.kind === 'erase') {
    const range = startingWith([userId, threadId], `record/${write.prefix}`);
    const erased = (await entries.getAll(range)).filter(({ entry }) => isLocal(entry));
    await Promise.all(erased.map(({ key }) => entries.delete([userId, threadId, key])));
    return;
  }
  if (write.kind === 'revision') {
    await Promise.all(write.dropped.map((id) => entries.delete([userId, threadId, `turn/${id}`])));
    const row = await threads.get([userId, threadId]);
    if (row && !row.buried) await threads.put({ ...row, ...write.row });
    return;
  }
  const key = keyOf(write);
  const [row, stored, lastSeq = 0] = await Promise.all([
    threads.get([userId, threadId]),
    entries.get([userId, threadId, key]),
    counters.get(userId),
  ]);
  const admission = admit(row, stored?.entry, write);
  if (!admission) return;
  const seq = lastSeq + 1;
  const record: StoredEntry = {
    userId,
    key,
    ...compact(write, files),
    ...(!isLocal(write) && { seq }),
    ...(write.kind === 'turn' && { parent: write.parentId ?? '' }),
  };
  await Promise.all([
    admission.clear && entries.delete(within(userId, threadId)),
    entries.put(record),
    admission.row && admission.row !== row && threads.put({ ...admission.row, userId }),
    record.seq && counters.put(seq, userId),
  ]);
}

async function readFiles(write: Write | Revision): Promise<FileBytes[] | undefined> {
  const files = 'payload' in write ? write.payload.files : undefined;
  const read = async (file: Blob) => ({ type: file.type, bytes: await file.arrayBuffer() });
  return files && Promise.all(files.map(read));
}
