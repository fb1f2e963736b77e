// All that a reader needs of a thread, still sealed. Opening a payload would end an IndexedDB
// transaction, so everything here goes by envelopes alone.
import type { ThreadRef } from '../model/thread.js';
import { NOT_LOADED } from '../model/turn.js';
import type { EntryStore, ThreadReader } from './entry-store.js';
import { findBranch, readAncestors, type Anchor, type Place } from './branches.js';
import type { RecordEntry, ThreadRow, TurnEntry } from './entries.js';
import { RECORDS } from './records.js';
import { placeWindow, WINDOW_CAPACITY, type WindowMove } from './window.js';

const PREFIXES = [
  ...[RECORDS.open, RECORDS.journal, RECORDS.outbox, RECORDS.work, RECORDS.choices],
  ...[RECORDS.branch, RECORDS.feedback, RECORDS.title, RECORDS.instructions],
];

/** The records of a run, of which a page keeps copies when the run is on a server. */
const OF_RUNS = [RECORDS.open, RECORDS.journal, RECORDS.work];

type Link = Pick<TurnEntry, 'id' | 'parentId'>;

/** The turns that a reader holds, which need not be read again, and where it wants to go. */
export interface WindowQuery {
  readonly move: WindowMove;
  /** The thread's row when they were read. */
  readonly row: ThreadRow | undefined;
  readonly shown: readonly Link[];
  /** The ids of the turns after `shown`, to the end of the branch. */
  readonly newer: readonly string[];
}

export interface OutlineQuery {
  /** Which branch. By default the one that the visitor last chose, or else the newest. */
  readonly anchor?: Anchor | undefined;
  /** In place of an anchor: a branch that ends at this turn, whatever follows it. */
  readonly leafId?: string | null;
  /** The open turn's place, which is sealed with its question and so has to be told. */
  readonly open?: Place | undefined;
  /** Without it, only the branch's last turn is read. */
  readonly window?: WindowQuery | undefined;
  /** A turn to look for on any branch. */
  readonly soughtId?: string | undefined;
  /** Also read the copies of a server's runs, under the names that they have on the server. */
  readonly withCopies?: boolean | undefined;
}

export interface Outline {
  readonly row: ThreadRow | undefined;
  readonly records: readonly RecordEntry[];
  /** The turns in the window, oldest first. One that the reader holds has no payload. */
  readonly turns: readonly (Link | TurnEntry)[];
  /** For each of `turns`, the ids of it and its siblings. */
  readonly versions: readonly (readonly string[])[];
  readonly newer: readonly string[];
  readonly leaf: Link | TurnEntry | undefined;
  /** The ids of the leaf's children, or of the roots if there is no leaf. */
  readonly childIds: readonly string[];
  readonly hasSought: boolean;
}

/** Tells one life of a thread from the next. */
function beginningOf(row: ThreadRow | undefined): string | undefined {
  return row && !row.buried ? `${row.epoch}/${row.createdAt}` : undefined;
}

/** Reads the thread as it was at one moment. */
export async function readOutline(
  entryStore: EntryStore,
  ref: ThreadRef,
  query: OutlineQuery,
): Promise<Outline> {
  if (entryStore.readTogether)
    return entryStore.readTogether((reader) => gather(reader, ref, query));
  // A turn that opens or commits in the middle would show twice or not at all, so read again then.
  for (;;) {
    const outline = await gather(entryStore, ref, query);
    const open = await readRecords(entryStore, ref, [RECORDS.open], query);
    if (stageOf(await entryStore.readThread(ref), open) === stageOf(outline.row, outline.records)) {
      return outline;
    }
  }
}

function stageOf(row: ThreadRow | undefined, records: readonly RecordEntry[]): string {
  return JSON.stringify([row, openRecordIn(records)?.at]);
}

function openRecordIn(records: readonly RecordEntry[]): RecordEntry | undefined {
  return records.find(({ name }) => name === RECORDS.open);
}

async function readRecords(
  reader: ThreadReader,
  { userId, threadId }: ThreadRef,
  prefixes: readonly string[],
  { withCopies }: OutlineQuery,
): Promise<RecordEntry[]> {
  const read = async (wanted: readonly string[]) => {
    const readOne = (prefix: string) => reader.readRecords(userId, { threadId, prefix });
    if (wanted.length === 0) return [];
    return (
      reader.readRecordsUnder?.({ userId, threadId }, wanted) ??
      (await Promise.all(wanted.map(readOne))).flat()
    );
  };
  const copied = withCopies ? OF_RUNS.filter((prefix) => prefixes.includes(prefix)) : [];
  const [copies, own] = await Promise.all([
    read(copied.map((prefix) => RECORDS.copy + prefix)),
    read(prefixes),
  ]);
  // Of two records with one name, a reader takes the later, which is this browser's own.
  return [...copies.map(asOriginal), ...own];
}

/** A copy under the name that it was sealed with. */
export function asOriginal(copy: RecordEntry): RecordEntry {
  return { ...copy, name: copy.name.slice(RECORDS.copy.length) };
}

async function gather(reader: ThreadReader, ref: ThreadRef, query: OutlineQuery): Promise<Outline> {
  const readTurn = async (id: string | null | undefined) =>
    id ? (await reader.readBranch(ref, id, 1))[0] : undefined;
  const row = await reader.readThread(ref);
  const [sought, records] = await Promise.all([
    readTurn(query.soughtId),
    readRecords(reader, ref, PREFIXES, query),
  ]);
  // The turn that the reader knows as open may have been committed since.
  const open = openRecordIn(records) && query.open;
  const { start, below } =
    query.leafId === undefined
      ? await findBranch(reader, ref, { ...query, row, records, open })
      : { start: await readTurn(query.leafId), below: [] };

  const { window } = query;
  const isSameLife = beginningOf(window?.row) === beginningOf(row);
  const isRevised = revisionOf(window?.row) !== revisionOf(row);
  let held = isSameLife ? window : undefined;
  if (held && isRevised && reshapingsOf(held.row) === reshapingsOf(row)) {
    const [first, ...rest] = held.shown;
    const oldest = first?.parentId === NOT_LOADED && (await readTurn(first.id));
    if (oldest) held = { ...held, shown: [oldest, ...rest] };
  } else if (held && start && isRevised) {
    const reach = held.shown.length + held.newer.length + WINDOW_CAPACITY;
    held = findAgain(held, await reader.readBranch(ref, start.id, reach));
  }
  // Sync may have brought a turn for which an older one stood in.
  const gap = held?.shown.find(({ parentId }, at, all) => at > 0 && parentId !== all[at - 1]?.id);
  if (gap && (await readTurn(gap.parentId))) held = undefined;
  const shown = new Map(held?.shown.map((link) => [link.id, link]));
  const read = async (id: string | undefined) =>
    id === start?.id ? (shown.get(id ?? '') ?? start) : (shown.get(id ?? '') ?? readTurn(id));
  const known = [...shown.keys(), ...(held?.newer ?? [])];
  const path = start ? [...known.slice(0, depthIn(known, start)), start.id, ...below] : [];
  const { from, to } = query.window
    ? placeWindow(path, { ...held, move: query.window.move }, path.length - below.length - 1)
    : { from: Math.max(0, path.length - 1), to: path.length };

  const placed = await Promise.all(path.slice(Math.max(0, from), to).map(read));
  const first = from < 0 ? await readTurn(path[0]) : undefined;
  const earlier = first ? await readAncestors(reader, ref, first, -from) : [];
  const all = [...earlier, ...placed.filter((turn) => turn !== undefined)];
  const turns = all.slice(0, WINDOW_CAPACITY);
  const newer = [...all.slice(WINDOW_CAPACITY).map(({ id }) => id), ...path.slice(to)];
  const leaf = newer.length > 0 ? await read(path.at(-1)) : turns.at(-1);
  const parentIds = [leaf?.id ?? null, ...turns.map(({ parentId }) => parentId)];
  // Each turn takes in the earlier edits of the shared state, so after a first reading only those
  // at the branch's end can be news.
  const editedIds =
    held?.row && leaf ? [leaf.id, open?.id] : [query.window ? '' : (leaf?.id ?? '')];
  const editNames = editedIds.flatMap((id) => (id === undefined ? [] : RECORDS.agentState + id));
  const [[childIds = [], ...versions], edits] = await Promise.all([
    reader.readChildren(ref, parentIds),
    readRecords(reader, ref, editNames, query),
  ]);
  return {
    ...{ row, turns, versions, newer, leaf, childIds },
    records: [...records, ...edits],
    hasSought: sought !== undefined,
  };
}

const revisionOf = (row: ThreadRow | undefined) => !row?.buried && row?.revision;

/** While this stays the same, so does each turn that a reader knows, but for the oldest. */
const reshapingsOf = (row: ThreadRow | undefined) =>
  row && !row.buried ? (row.revision ?? 0) - (row.extensions ?? 0) : 0;

/** The same stretch of a branch whose turns have been changed, with their payloads. */
function findAgain(held: WindowQuery, branch: readonly TurnEntry[]): WindowQuery {
  const wasShown = ({ id }: Link) => held.shown.some((link) => link.id === id);
  const end = branch.findLastIndex(wasShown) + 1;
  const newer = held.newer.length > 0 && end > 0 ? branch.slice(end).map(({ id }) => id) : [];
  // A reader that held the thread's beginning also gets the turns that have been put before it.
  const from = held.shown[0]?.parentId === null ? 0 : branch.findIndex(wasShown);
  return { ...held, shown: branch.slice(from, end), newer };
}

/** How many turns of a known branch lead to `turn`. None if it is on another. */
function depthIn(known: readonly string[], { id, parentId }: Link): number {
  return known.includes(id) ? known.indexOf(id) : known.indexOf(parentId ?? '') + 1;
}
