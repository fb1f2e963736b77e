import type { ThreadRef } from '../model/thread.js';
import type {
  Entry,
  LiveThreadRow,
  RecordEntry,
  Revision,
  ThreadRow,
  TurnEntry,
  Write,
} from './entries.js';

export interface ThreadQuery {
  readonly agentId?: string | undefined;
  /** The last row of the page before. */
  readonly after?: Pick<LiveThreadRow, 'updatedAt' | 'threadId'> | undefined;
  readonly limit: number;
}

export interface RecordQuery {
  /** Every thread of the user when left out. */
  readonly threadId?: string | undefined;
  readonly prefix: string;
}

export interface Changes {
  readonly entries: readonly Entry[];
  /** Where the next read begins. */
  readonly cursor: number;
}

export type ThreadReader = Pick<
  EntryStore,
  'readThread' | 'readBranch' | 'readChildren' | 'readTurns' | 'readRecords' | 'readRecordsUnder'
>;

/**
 * Keeps entries for each user apart. Policy sits above it: a store sees envelopes, and payloads
 * that may be sealed. It fails with a `ThreadkeepError`, `storage-full` if that is the cause.
 */
export interface EntryStore {
  /**
   * Applies the writes in order, by the rule of `admit`, all or none. They are on disk when this
   * resolves, unless `relaxed`, which survives the process but perhaps not the machine.
   */
  write(userId: string, writes: readonly Write[], options?: { relaxed?: boolean }): Promise<void>;
  readThread(ref: ThreadRef): Promise<ThreadRow | undefined>;
  /** Live threads, by `updatedAt` and then id, both descending. */
  listThreads(userId: string, query: ThreadQuery): Promise<LiveThreadRow[]>;
  /** Up to `limit` turns that lead to `leafId`, oldest first. None if there is no such turn. */
  readBranch(ref: ThreadRef, leafId: string, limit: number): Promise<TurnEntry[]>;
  /** For each parent, its children's ids, by `at` and then id. `null` gives the roots. */
  readChildren(ref: ThreadRef, parentIds: readonly (string | null)[]): Promise<string[][]>;
  /** Every turn of every branch, by `at` and then id. */
  readTurns(ref: ThreadRef): Promise<TurnEntry[]>;
  /** The records whose names begin with the prefix, by name. */
  readRecords(userId: string, query: RecordQuery): Promise<RecordEntry[]>;
  /** As `readRecords` for each of a thread's prefixes, where one reading costs less than several. */
  readRecordsUnder?(ref: ThreadRef, prefixes: readonly string[]): Promise<RecordEntry[]>;
  /** Gives `read` a view that no write changes. It may await nothing but that view. */
  readTogether?<T>(read: (reader: ThreadReader) => Promise<T>): Promise<T>;
  /** Up to `limit` entries admitted since `cursor` (0 at first), in that order. No local ones. */
  readChanges(userId: string, cursor: number, limit: number): Promise<Changes>;
  /** Removes a thread, or everything of the user, leaving no tombstone. */
  forget(userId: string, threadId?: string): Promise<void>;
}

/** A browser's stores can hold a cache. */
export interface CacheStore extends EntryStore {
  write(
    userId: string,
    writes: readonly (Write | Revision)[],
    options?: { relaxed?: boolean },
  ): Promise<void>;
}

export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** The order in which threads are listed. */
export function compareThreads(a: NonNullable<ThreadQuery['after']>, b: typeof a): number {
  return b.updatedAt - a.updatedAt || compareText(b.threadId, a.threadId);
}

export function compareTurns(a: Pick<TurnEntry, 'at' | 'id'>, b: typeof a): number {
  return a.at - b.at || compareText(a.id, b.id);
}
