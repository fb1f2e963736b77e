import type { UnsyncedThread } from '../../model/repository.js';
import { compareText } from '../entry-store.js';
import type { Entry, RecordEntry, TurnEntry } from '../entries.js';
import { fingerprint } from '../fingerprint.js';
import { isQueuedMessage, RECORDS, USER_RECORDS } from '../records.js';
import type { Site } from '../site.js';
import { readWithheld } from '../withheld.js';
import { readTitle } from './listing.js';
import { NAMES } from './names.js';
import type { Scope } from './scope.js';

const CHANGES_PER_READ = 500;

/** What this file needs of the progress that sync stores for each server. */
interface Pushed {
  readonly pushed: number;
  readonly pulled: readonly string[];
  readonly owed: readonly { readonly threadId: string }[];
  readonly refused: readonly { readonly direction: string; readonly threadId?: string }[];
}

/** What this file needs of the ledger that a cache of a backend's thread has. */
interface Ledger {
  readonly leafId: string | null;
  readonly pending: readonly string[];
}

type Change = Pick<Entry, 'kind' | 'threadId'>;
type Tally = { -readonly [K in keyof UnsyncedThread]: UnsyncedThread[K] };

const NOTHING_PUSHED: Pushed = { pushed: 0, pulled: [], owed: [], refused: [] };

/** Each thread of which this storage holds something that no server or backend is known to have. */
export async function getUnsynced(scope: Scope, userId: string): Promise<UnsyncedThread[]> {
  const { entryStore } = scope;
  const tallies = new Map<string, Tally>();
  const of = (threadId: string): Tally => {
    const none = {
      turns: 0,
      queued: 0,
      drafts: 0,
      answering: false,
      edited: false,
      deleted: false,
    };
    if (!tallies.has(threadId)) tallies.set(threadId, { threadId, ...none });
    return tallies.get(threadId)!;
  };
  const count = (threadId: string, entries: readonly Entry[]) => {
    const records = entries.filter((entry) => entry.kind === 'record');
    for (const { name } of records) {
      if (name === RECORDS.open) of(threadId).answering = true;
      if (isQueuedMessage(name)) of(threadId).queued++;
      if (isDraft(name)) of(threadId).drafts++;
    }
  };

  // In the order that a message moves through them, so that one on its way is not missed.
  for (const prefix of [RECORDS.unsent, RECORDS.draft, RECORDS.outbox, RECORDS.open]) {
    for (const record of await entryStore.readRecords(userId, { prefix })) {
      count(record.threadId, [record]);
    }
  }
  const caches = await readCacheIds(scope, userId);
  const syncs = await isSynced(scope, userId);
  for (const { kind, threadId } of await readUnpushed(scope, userId)) {
    if (caches.has(threadId)) continue;
    if (kind === 'turn') of(threadId).turns++;
    if (kind === 'record') of(threadId).edited = true;
    // With no copy elsewhere, a deletion is complete.
    if (kind === 'tombstone' && syncs) of(threadId).deleted = true;
  }
  for (const threadId of caches) {
    const turns = await countUnreceived(scope, userId, threadId);
    if (turns > 0) of(threadId).turns += turns;
  }
  const withheld = await readWithheld(entryStore, userId);
  for (const { threadId, ...start } of withheld.filter((entry) => entry.kind === 'thread')) {
    const entries = withheld.filter((entry) => entry.threadId === threadId);
    count(threadId, entries);
    of(threadId).turns += await unreceivedIn(scope, userId, start.agentId, entries);
  }
  const query = { threadId: USER_RECORDS, prefix: RECORDS.returned };
  for (const { payload } of await entryStore.readRecords(userId, query)) {
    of((payload.data as { value: { entry: { threadId: string } } }).value.entry.threadId).drafts++;
  }

  for (const tally of tallies.values()) {
    const row = await scope.liveRow(userId, tally.threadId);
    const title = row && (await readTitle(scope, userId, row)).title;
    if (title !== undefined) tally.title = title;
  }
  return [...tallies.values()].sort((a, b) => compareText(a.threadId, b.threadId));
}

export const isDraft = (name: string) => name.startsWith(RECORDS.unsent) || name === RECORDS.draft;

export async function isSynced({ entryStore }: Scope, userId: string): Promise<boolean> {
  const records = await entryStore.readRecords(userId, {
    threadId: USER_RECORDS,
    prefix: NAMES.sync,
  });
  return records.length > 0;
}

/** The changes that no sync server has taken. They are all there is, for a user who never synced. */
export async function readUnpushed({ entryStore, site }: Scope, userId: string): Promise<Change[]> {
  const notes = await entryStore.readRecords(userId, {
    threadId: USER_RECORDS,
    prefix: NAMES.progress,
  });
  const servers = notes.map(({ payload }) => (payload.data as unknown as { value: Pushed }).value);
  // A server that the page has stopped using stays behind the one that it uses.
  const [{ pushed, pulled, owed, refused } = NOTHING_PUSHED] = servers.sort(
    (a, b) => b.pushed - a.pushed,
  );
  // Sync has gone past these threads, and does not know which of their entries the server lacks.
  const passed = [...owed, ...refused.filter(({ direction }) => direction === 'push')];
  const partial = new Set(passed.flatMap(({ threadId }) => threadId ?? []));
  const theirs = new Set(pulled);
  const changes: Change[] = [];
  for (let cursor = pushed; ;) {
    const page = await entryStore.readChanges(userId, cursor, CHANGES_PER_READ);
    if (page.entries.length === 0) break;
    cursor = page.cursor;
    for (const entry of page.entries) {
      const { kind, threadId } = entry;
      if (!partial.has(threadId) && !theirs.has(fingerprint(entry)))
        changes.push({ kind, threadId });
    }
  }
  for (const threadId of partial) {
    const row = await entryStore.readThread({ userId, threadId });
    if (row) changes.push({ threadId, kind: row.buried ? 'tombstone' : 'record' });
    for (const { kind } of await entryStore.readTurns({ userId, threadId })) {
      changes.push({ threadId, kind });
    }
  }
  return [...changes, ...(await readUnstored(site, userId, partial))];
}

/** The turns that the disk has refused, which sync never sees. */
async function readUnstored({ fallback }: Site, userId: string, countedIds: ReadonlySet<string>) {
  const changes: Change[] = [];
  for (const threadId of fallback?.movedOf(userId) ?? []) {
    const ref = { userId, threadId };
    // Reading the row lets go of a thread that has been deleted.
    if (countedIds.has(threadId) || !(await fallback?.readThread(ref))) continue;
    const storedIds = new Set((await fallback?.disk.readTurns(ref))?.map(({ id }) => id));
    for (const { kind, id } of (await fallback?.readTurns(ref)) ?? []) {
      if (!storedIds.has(id)) changes.push({ threadId, kind });
    }
  }
  return changes;
}

/** The threads that are a cache of a backend's. */
async function readCacheIds({ entryStore }: Scope, userId: string): Promise<Set<string>> {
  const records = await entryStore.readRecords(userId, { prefix: RECORDS.history });
  return new Set(records.flatMap(({ threadId }) => threadId || []));
}

/** How many turns of a cached thread its backend has not been seen to hold. */
export async function countUnreceived(scope: Scope, userId: string, threadId: string) {
  const row = await scope.liveRow(userId, threadId);
  if (!row) return 0;
  const turns = await scope.entryStore.readTurns({ userId, threadId });
  const ledgers = await scope.entryStore.readRecords(userId, { threadId, prefix: NAMES.ledger });
  return unreceivedIn(scope, userId, row.agentId, [...turns, ...ledgers]);
}

async function unreceivedIn(scope: Scope, userId: string, agentId: string, entries: Entry[]) {
  const record = entries.find(
    (entry): entry is RecordEntry => entry.kind === 'record' && entry.name === NAMES.ledger,
  );
  // Without its key, none of the thread is known to be safe.
  const body = record && (await scope.decode(userId, agentId, record).catch(() => undefined));
  const turns = entries.filter((entry) => entry.kind === 'turn');
  return turns.length - receivedOf(turns, body?.value as Ledger | undefined).length;
}

/** The turns that a ledger shows the backend to have held. */
export function receivedOf(turns: readonly TurnEntry[], ledger: Ledger | undefined): TurnEntry[] {
  const byId = new Map<string | null | undefined, TurnEntry>(turns.map((turn) => [turn.id, turn]));
  const branch: TurnEntry[] = [];
  for (let turn = byId.get(ledger?.leafId); turn; turn = byId.get(turn.parentId)) branch.push(turn);
  return branch.filter(({ id }) => !ledger?.pending.includes(id));
}
