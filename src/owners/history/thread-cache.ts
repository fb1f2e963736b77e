import type { AgentThread } from '../../agent/admission.js';
import { openWorkOf, readSnapshot } from '../../agent/snapshot.js';
import { workPrefix } from '../../agent/work.js';
import type { CacheStore } from '../../storage/entry-store.js';
import type { LiveThreadRow, Revision, Write } from '../../storage/entries.js';
import { RECORDS } from '../../storage/records.js';
import { NAMES } from '../../storage/repository/names.js';
import type { ThreadStore } from '../../storage/thread-store.js';
import { titleOf } from '../../transcript/title.js';
import type { ListedThread } from './checks.js';
import { branchTo, reconcile, type Ledger, type Page, type Reconciled } from './reconcile.js';
import { ratingWrites } from './remarks.js';

const LEDGER = NAMES.ledger;
/** The backend's list has shown the thread, so its absence from that list means something. */
export const LISTED = `${RECORDS.history}listed`;
/** The backend's list once showed the thread, which stays for what the backend never received. */
export const UNLISTED = `${RECORDS.history}unlisted`;

/** By turn, until the backend has been seen to hold it. */
const SENT = `${RECORDS.history}sent/`;

const LOCAL = { local: true };
const UNSENT = [RECORDS.unsent, RECORDS.draft, RECORDS.outbox, RECORDS.open];

export const isUnsent = (name: string) => UNSENT.some((prefix) => name.startsWith(prefix));

/** Changes each time that the backend's word is stored, so that an older answer can be told. */
export async function readRevision(store: ThreadStore): Promise<string> {
  const row = await store.readRow();
  return row && !row.buried ? `${row.epoch}/${row.revision ?? 0}` : `${row?.epoch ?? 0}/0`;
}

/** Without this note, a turn stays here even if the backend never shows it. */
export function markSent(store: ThreadStore, turnId: string): Promise<void> {
  return store.putBookmark(sentMark(turnId), turnId);
}

/** Quoted, since records are erased by prefix. */
const sentMark = (turnId: string) => SENT + JSON.stringify(turnId);

export async function readLedger(store: ThreadStore): Promise<Ledger | undefined> {
  return (await store.readRecord(LEDGER))?.value as Ledger | undefined;
}

/** Makes the cache agree with a page. Only one caller may be at it at a time. */
export async function storePage(
  { store, agentId }: AgentThread,
  page: Page,
): Promise<Reconciled | undefined> {
  const snapshot = await readSnapshot(store);
  const { row, epoch, leaf, records, stateEdits } = snapshot;
  const turns = await store.readTurns();
  const stored = await readLedger(store);
  const marks = await store.readRecords(SENT);
  const sentIds = new Set([...marks.values()].map(({ value }) => value as string));
  const ledger = stored ?? { leafId: null, pending: [] };
  const atWorkId = openWorkOf(snapshot)?.order && leaf?.id;
  const live = row?.buried ? undefined : row;
  const masked = await asStored(store, page);
  const result = reconcile(
    { turns, ledger, atWorkId, stateEdits, sentIds },
    masked,
    live?.updatedAt ?? Date.now(),
  );
  if (!result) return undefined;

  const [before, after] = [new Set(turns), new Set(result.turns)];
  const dropped = turns.filter((turn) => !after.has(turn)).map(({ id }) => id);
  const added = result.turns.filter((turn) => !before.has(turn));
  // A listed thread gets a ledger even if it is empty, which shows that it has been loaded.
  const isSameLedger = JSON.stringify(live ? stored : ledger) === JSON.stringify(result.ledger);
  const ratings = await ratingWrites(store, epoch, result.turns, page.remarks);
  if (dropped.length + added.length + ratings.length === 0 && isSameLedger) return result;

  const kept = new Set(result.turns.map(({ id }) => id));
  const { leafId, pending } = result.ledger;
  const received = branchTo(result.turns, leafId).filter(({ id }) => !pending.includes(id));
  const settled = [...received.map(({ id }) => id), ...dropped.filter((id) => !kept.has(id))];
  const head = result.turns.toSorted((a, b) => a.at - b.at).at(-1);
  const isTitled = records.some(({ name }) => name === RECORDS.title);
  const title = isTitled ? '' : result.turns.map(({ input }) => titleOf(input)).find(Boolean);
  await write(store, [
    ...store.beginning(row, agentId),
    revision(store, { revision: (live?.revision ?? 0) + 1 }, dropped),
    ...dropped.flatMap((id) => (kept.has(id) ? [] : store.erasure(workPrefix(id)))),
    ...settled.flatMap((id) => (sentIds.has(id) ? store.erasure(sentMark(id)) : [])),
    ...(await Promise.all(added.map((turn) => store.turnEntry(epoch, turn, { masked: true })))),
    // A reply may be committed while an older page is stored, and is then the head.
    revision(store, page.before === undefined ? { headId: head?.id ?? null } : {}),
    ...ratings,
    await store.recordEntry(epoch, LEDGER, { value: result.ledger }, LOCAL),
    ...(title ? [await store.recordEntry(epoch, RECORDS.title, { text: title })] : []),
  ]);
  store.post({ type: 'changed' });
  return result;
}

export type Summary = ListedThread & { readonly updatedAt: number };

/** Stores what the backend's list says of a thread. Says whether anything changed. */
export async function storeSummary(
  { store, agentId }: AgentThread,
  { title, updatedAt }: Summary,
): Promise<boolean> {
  const row = await store.readWritableRow();
  const live = row?.buried ? undefined : row;
  // Another agent's thread is under another policy.
  if (live && live.agentId !== agentId) return false;
  const epoch = row?.epoch ?? 0;
  const listed = await store.readRecord(LISTED);
  const entry = title ? await store.recordEntry(epoch, RECORDS.title, { text: title }) : undefined;
  const isRenamed =
    entry && (await store.decode(entry)).text !== (await store.readRecord(RECORDS.title))?.text;
  const isMoved = listed?.value !== updatedAt;
  if (!isMoved && !isRenamed) return false;
  await write(store, [
    ...store.beginning(row, agentId),
    ...(isMoved ? [revision(store, { updatedAt })] : []),
    await store.recordEntry(epoch, LISTED, { value: updatedAt }, LOCAL),
    ...(isRenamed ? [entry] : []),
  ]);
  return true;
}

/** For a thread that the backend no longer has. What the backend never received keeps it here. */
export async function evict(thread: AgentThread): Promise<void> {
  const { store } = thread;
  const { userId, threadId } = store.ref;
  const records = await store.entryStore.readRecords(userId, { threadId, prefix: '' });
  const hasUnsent = records.some(({ name }) => isUnsent(name));
  const left = await storePage(thread, { messages: [], hasOlder: false });
  if (hasUnsent || left?.turns.length) {
    await store.putBookmark(UNLISTED, true);
    return store.erase(LISTED);
  }
  await store.entryStore.forget(userId, threadId);
  store.post({ type: 'changed' });
}

/** Masked, so that they compare with what the cache holds. */
export async function asStored({ codec }: ThreadStore, page: Page): Promise<Page> {
  if (!codec.redacts) return page;
  const body = { input: page.messages, state: page.state };
  const { input = [], state } = await codec.decode(await codec.encode(body, ''), '');
  return { ...page, messages: input, state };
}

export function revision(
  { ref: { threadId } }: ThreadStore,
  row: Partial<LiveThreadRow>,
  dropped: readonly string[] = [],
): Revision {
  return { kind: 'revision', threadId, row, dropped };
}

export function write(
  { entryStore, ref }: ThreadStore,
  writes: readonly (Write | Revision)[],
): Promise<void> {
  const cache: CacheStore = entryStore;
  // A cache can be filled again, so it need not wait for the disk.
  return cache.write(ref.userId, writes, { relaxed: true });
}
