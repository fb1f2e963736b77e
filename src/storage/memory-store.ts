import type { ThreadRef } from '../model/thread.js';
import {
  compareText,
  compareThreads,
  compareTurns,
  type CacheStore,
  type Changes,
  type RecordQuery,
  type ThreadQuery,
} from './entry-store.js';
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
import { admit } from './merge.js';

type Entries = Map<string, { readonly entry: Entry; readonly seq: number }>;

/** Turns lie apart from the rest, so that a long thread adds nothing to the cost of a record. */
interface Shelf {
  row?: ThreadRow | undefined;
  turns: Entries;
  others: Entries;
}

/* eslint-disable @typescript-eslint/require-await -- `async` turns a throw into a rejection. */

/** Keeps threads for as long as it is itself kept. */
export class MemoryStore implements CacheStore {
  readonly #users = new Map<string, Map<string, Shelf>>();
  #seq = 0;

  async write(userId: string, writes: readonly (Write | Revision)[]): Promise<void> {
    const shelves = this.#users.get(userId) ?? new Map<string, Shelf>();
    // Changes go to copies first, so that a write that throws leaves nothing behind.
    const copies = new Map<string, Shelf>();
    for (const write of writes) {
      const before = shelves.get(write.threadId);
      const shelf = copies.get(write.threadId) ?? {
        row: before?.row,
        turns: before?.turns ?? (new Map() as Entries),
        others: new Map(before?.others),
      };
      const changesTurns = write.kind === 'turn' || write.kind === 'revision';
      if (changesTurns && shelf.turns === before?.turns) shelf.turns = new Map(shelf.turns);
      copies.set(write.threadId, shelf);
      if (write.kind === 'erase') {
        for (const [key, { entry }] of shelf.others) {
          if (isLocal(entry) && key.startsWith(`record/${write.prefix}`)) shelf.others.delete(key);
        }
        continue;
      }
      if (write.kind === 'revision') {
        for (const id of write.dropped) shelf.turns.delete(`turn/${id}`);
        if (shelf.row && !shelf.row.buried) shelf.row = { ...shelf.row, ...write.row };
        continue;
      }
      const part = write.kind === 'turn' ? 'turns' : 'others';
      const admission = admit(shelf.row, shelf[part].get(keyOf(write))?.entry, write);
      if (!admission) continue;
      if (admission.clear) Object.assign(shelf, { turns: new Map(), others: new Map() });
      shelf.row = admission.row;
      shelf[part].set(keyOf(write), { entry: write, seq: isLocal(write) ? 0 : ++this.#seq });
    }
    for (const [threadId, shelf] of copies) shelves.set(threadId, shelf);
    this.#users.set(userId, shelves);
  }

  async readThread(ref: ThreadRef): Promise<ThreadRow | undefined> {
    return this.#shelves(ref.userId, ref.threadId)[0]?.row;
  }

  async listThreads(userId: string, query: ThreadQuery): Promise<LiveThreadRow[]> {
    const { agentId, after, limit } = query;
    return this.#shelves(userId)
      .flatMap(({ row }) => (row && !row.buried ? [row] : []))
      .filter((row) => agentId === undefined || row.agentId === agentId)
      .filter((row) => !after || compareThreads(after, row) < 0)
      .sort(compareThreads)
      .slice(0, limit);
  }

  async readBranch(ref: ThreadRef, leafId: string, limit: number): Promise<TurnEntry[]> {
    const entries = this.#shelves(ref.userId, ref.threadId)[0]?.turns;
    const branch: TurnEntry[] = [];
    for (let id: string | null = leafId; id !== null && branch.length < limit;) {
      const turn: Entry | undefined = entries?.get(`turn/${id}`)?.entry;
      if (turn?.kind !== 'turn') break;
      branch.push(turn);
      id = turn.parentId;
    }
    return branch.reverse();
  }

  async readChildren(ref: ThreadRef, parentIds: readonly (string | null)[]): Promise<string[][]> {
    const children = new Map(parentIds.map((id) => [id, [] as TurnEntry[]]));
    for (const turn of this.#turns(ref)) children.get(turn.parentId)?.push(turn);
    return parentIds.map((parentId) =>
      children
        .get(parentId)!
        .sort(compareTurns)
        .map(({ id }) => id),
    );
  }

  async readTurns(ref: ThreadRef): Promise<TurnEntry[]> {
    return this.#turns(ref).sort(compareTurns);
  }

  async readRecords(userId: string, { threadId, prefix }: RecordQuery): Promise<RecordEntry[]> {
    return this.#shelves(userId, threadId)
      .flatMap(({ others }) => [...others.values()].map(({ entry }) => entry))
      .filter((entry) => entry.kind === 'record')
      .filter(({ name }) => name.startsWith(prefix))
      .sort((a, b) => compareText(a.name, b.name));
  }

  async readChanges(userId: string, cursor: number, limit: number): Promise<Changes> {
    const changed = this.#shelves(userId)
      .flatMap(({ turns, others }) => [...turns.values(), ...others.values()])
      .filter(({ seq }) => seq > cursor)
      .sort((a, b) => a.seq - b.seq)
      .slice(0, limit);
    return { entries: changed.map(({ entry }) => entry), cursor: changed.at(-1)?.seq ?? cursor };
  }

  async forget(userId: string, threadId?: string): Promise<void> {
    if (threadId === undefined) this.#users.delete(userId);
    else this.#users.get(userId)?.delete(threadId);
  }

  #shelves(userId: string, threadId?: string): Shelf[] {
    const shelves = this.#users.get(userId);
    if (threadId === undefined) return [...(shelves?.values() ?? [])];
    const shelf = shelves?.get(threadId);
    return shelf ? [shelf] : [];
  }

  #turns({ userId, threadId }: ThreadRef): TurnEntry[] {
    const turns = this.#shelves(userId, threadId)[0]?.turns.values() ?? [];
    return [...turns].map(({ entry }) => entry as TurnEntry);
  }
}
