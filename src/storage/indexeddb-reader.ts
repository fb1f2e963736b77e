import type { IDBPTransaction } from 'idb';
import type { ThreadRef } from '../model/thread.js';
import { compareTurns, type RecordQuery, type ThreadReader } from './entry-store.js';
import type { Database, Schema, StoredEntry } from './database.js';
import type { RecordEntry, ThreadRow, TurnEntry } from './entries.js';
import { startingWith, toEntry, within, withoutUser } from './indexeddb-rows.js';

/** The most entries that are read at once in the hope that they are on a branch. */
const READ_AHEAD = 50;

/** Reads within one transaction, which ends as soon as anything else is awaited. */
export class IndexedDbReader implements ThreadReader {
  readonly #transaction: IDBPTransaction<Schema, ('entries' | 'threads')[]>;

  constructor(database: Database) {
    this.#transaction = database.transaction(['entries', 'threads']);
  }

  async readThread({ userId, threadId }: ThreadRef): Promise<ThreadRow | undefined> {
    const row = await this.#transaction.objectStore('threads').get([userId, threadId]);
    return row && withoutUser(row);
  }

  async readBranch({ userId, threadId }: ThreadRef, leafId: string, limit: number) {
    const branch: TurnEntry[] = [];
    let nearby: StoredEntry[] = [];
    for (let id: string | null = leafId; id !== null && branch.length < limit;) {
      const key: string = `turn/${id}`;
      const stored =
        nearby.find((each) => each.key === key && each.entry.threadId === threadId) ??
        (await this.#entries.get([userId, threadId, key]));
      if (!stored) break;
      // Every request is slow, and a turn's ancestors were mostly written just before it.
      if (limit > 1 && branch.length % READ_AHEAD === 0) {
        const { seq = 0 } = stored;
        const from = seq - Math.min(limit, READ_AHEAD);
        nearby = await this.#entries
          .index('changes')
          .getAll(IDBKeyRange.bound([userId, from], [userId, seq]));
      }
      const turn: TurnEntry = toEntry(stored);
      branch.push(turn);
      id = turn.parentId;
    }
    return branch.reverse();
  }

  readChildren(ref: ThreadRef, parentIds: readonly (string | null)[]): Promise<string[][]> {
    const index = this.#entries.index('children');
    return Promise.all(
      parentIds.map(async (parentId) => {
        const keys = await index.getAllKeys(within(ref.userId, ref.threadId, parentId ?? ''));
        return keys.map(([, , key]) => key.slice('turn/'.length));
      }),
    );
  }

  async readTurns({ userId, threadId }: ThreadRef): Promise<TurnEntry[]> {
    const stored = await this.#entries.getAll(startingWith([userId, threadId], 'turn/'));
    return stored.map(toEntry<TurnEntry>).sort(compareTurns);
  }

  async readRecords(userId: string, { threadId, prefix }: RecordQuery): Promise<RecordEntry[]> {
    const stored = await (threadId === undefined
      ? this.#entries.index('names').getAll(startingWith([userId], prefix))
      : this.#entries.getAll(startingWith([userId, threadId], `record/${prefix}`)));
    return stored.map(toEntry<RecordEntry>);
  }

  get #entries() {
    return this.#transaction.objectStore('entries');
  }
}
