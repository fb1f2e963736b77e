import type { ApprovalRequestContent } from '../model/content.js';
import { ThreadkeepError } from '../model/errors.js';
import type { JsonObject } from '../model/json.js';
import type { ChatMessage } from '../model/message.js';
import type { Turn } from '../model/turn.js';
import type { Anchor } from '../storage/branches.js';
import type { Body } from '../storage/codec.js';
import type { RecordEntry, ThreadRow } from '../storage/entries.js';
import { toOpenTurn } from '../storage/journal.js';
import { readOutline, type Outline, type OutlineQuery } from '../storage/outline.js';
import { isTicket, RECORDS, ticketOf } from '../storage/records.js';
import type { ThreadStore } from '../storage/thread-store.js';
import type { WindowMove } from '../storage/window.js';
import type { StateEdits } from './agent-state.js';
import { workOf, workPrefix, type Work } from './work.js';

export type Feedback = 'up' | 'down';

/** A turn in its place. It keeps its identity for as long as it is unchanged. */
export interface TurnView {
  readonly turn: Turn;
  /** The ids of this turn and its siblings, oldest first. */
  readonly versions: readonly string[];
  readonly feedback?: Feedback | undefined;
  /** Its reply is still arriving. */
  readonly open?: boolean;
}

/** Stored with a queued message. */
export type QueuedPlace = {
  /** Fixed when queued, so that however many tabs send the message, it runs once. */
  readonly turnId: string;
  /** The end of the branch that was in view. */
  readonly afterId: string | null;
  /** As in an `Anchor`. */
  readonly since?: number;
  /** The turn after that one which the message was written behind: open then, or queued itself. */
  readonly behindId?: string;
  /** It was stored with a ticket: see `ticketOf`. */
  readonly hadTicket?: boolean;
};

export interface QueuedMessage extends Partial<QueuedPlace> {
  /** The name of its record. */
  readonly name: string;
  /** Missing if the key that sealed it went with an earlier page. */
  readonly input: readonly ChatMessage[] | undefined;
  /** A page that went on in memory has taken its ticket, and so may have sent it. */
  readonly isTaken?: boolean;
}

/** All that is known of a thread, from one consistent read. */
export interface ThreadSnapshot {
  readonly row: ThreadRow | undefined;
  /** What a write that follows from this snapshot is made in. A deletion since then drops it. */
  readonly epoch: number;
  /** Finds this branch again. Missing while it has no turn. */
  readonly anchor: Anchor | undefined;
  /** A bounded run of the branch's committed turns, oldest first. */
  readonly turns: readonly TurnView[];
  /** The ids of the turns after those, to the end of the branch. */
  readonly newer: readonly string[];
  /** The branch's last committed turn. */
  readonly leaf: Turn | undefined;
  /** The ids of the committed turns that follow the leaf. */
  readonly childIds: readonly string[];
  /** What the leaf left to be done. */
  readonly work: Work | undefined;
  /** The turn that has begun and is not committed, on any branch, as far as its journal has it. */
  readonly open: Turn | undefined;
  /** Oldest first. */
  readonly queued: readonly QueuedMessage[];
  readonly stateEdits: StateEdits;
  /** What the visitor has chosen on this device with the composer's controls. */
  readonly choices?: JsonObject | undefined;
  /** The turn `soughtId` has been committed or opened. */
  readonly hasSought: boolean;
  /** Unopened, for the few that only a writer needs. */
  readonly records: readonly RecordEntry[];
}

export interface SnapshotQuery extends Omit<OutlineQuery, 'open' | 'window'> {
  /** Asks for a window of turns, and not only for the leaf. */
  readonly move?: WindowMove;
  /** The reader's last snapshot, whose turns are not read again. */
  readonly previous?: ThreadSnapshot | undefined;
}

/** Rejects as `locked` or `corrupt` rather than give part of a thread. */
export async function readSnapshot(
  store: ThreadStore,
  { move, previous, ...query }: SnapshotQuery = {},
): Promise<ThreadSnapshot> {
  const window = move && {
    move,
    row: previous?.row,
    shown: previous?.turns.map(({ turn: { id, parentId } }) => ({ id, parentId })) ?? [],
    newer: previous?.newer ?? [],
  };
  for (let expected = previous?.open; ;) {
    const place = expected && { id: expected.id, parentId: expected.parentId, at: expected.at };
    const wanted = { ...query, window, open: place, withCopies: store.site.showsCopies };
    const outline = await readOutline(store.entryStore, store.ref, wanted);
    store.checkWritable(outline.row);
    const open = await toOpenTurn(store, outline.records);
    // The branch was found without knowing of this open turn, which matters only if it is a fork.
    const isFork = open?.parentId !== (outline.leaf?.id ?? null);
    const isMisled = open && (expected ? expected.id !== open.id : isFork);
    if (!isMisled || query.leafId !== undefined) {
      return decode(store, outline, open, query.soughtId, previous);
    }
    expected = open;
  }
}

async function decode(
  store: ThreadStore,
  outline: Outline,
  open: Turn | undefined,
  soughtId: string | undefined,
  previous: ThreadSnapshot | undefined,
): Promise<ThreadSnapshot> {
  const { row, records, newer, childIds } = outline;
  const held = new Map(previous?.turns.map((view) => [view.turn.id, view]));
  const toTurn = async (stored: Outline['turns'][number]) => {
    const turn = 'payload' in stored ? await store.decodeTurn(stored) : undefined;
    const known = turn ?? held.get(stored.id)?.turn;
    if (known) return known;
    throw new ThreadkeepError('corrupt');
  };
  const [ratings, outbox, choices, edits] = await Promise.all([
    store.decodeRecords(records, RECORDS.feedback),
    store.decodeRecords(records, RECORDS.outbox),
    store.decodeRecords(records, RECORDS.choices),
    store.decodeRecords(records, RECORDS.agentState),
  ]);
  const turns = await Promise.all(
    outline.turns.map(async (stored, index): Promise<TurnView> => {
      const turn = await toTurn(stored);
      const versions = outline.versions[index] ?? [];
      const feedback = (ratings.get(turn.id)?.value ?? undefined) as Feedback | undefined;
      const view = held.get(turn.id);
      const isSame = view?.turn === turn && view.feedback === feedback;
      return isSame && view.versions.length === versions.length
        ? view
        : { turn, versions, feedback };
    }),
  );
  const leaf = newer.length > 0 ? outline.leaf && (await toTurn(outline.leaf)) : turns.at(-1)?.turn;
  const notes = leaf && (await store.decodeRecords(records, workPrefix(leaf.id)));
  const isSameLife = leaf && previous?.epoch === row?.epoch;
  const stateEdits = new Map([...((isSameLife && previous?.stateEdits) || []), ...edits]);
  const queued = toQueue(outbox);
  const endId = open?.parentId === (leaf?.id ?? null) ? open.id : leaf?.id;
  const since = Math.max(row && !row.buried ? row.updatedAt : 0, open?.at ?? 0);
  return {
    ...{ row, turns, newer, leaf, childIds, open, queued, stateEdits, records },
    choices: choices.get('')?.value as JsonObject | undefined,
    epoch: row?.epoch ?? 0,
    anchor: endId === undefined ? undefined : { turnId: endId, since },
    work: leaf && notes && workOf(leaf, notes, store.codec.redacts),
    hasSought: outline.hasSought || (open !== undefined && open.id === soughtId),
  };
}

function toQueue(outbox: ReadonlyMap<string, Body>): QueuedMessage[] {
  return [...outbox].flatMap(([key, { input, value }]) => {
    const [name, place] = [RECORDS.outbox + key, value as QueuedPlace | undefined];
    const isTaken = place?.hadTicket && !outbox.has(ticketOf(key));
    return isTicket(name) ? [] : { ...place, name, input, ...(isTaken && { isTaken }) };
  });
}

/** The leaf's work, unless a turn has followed the leaf and so has dealt with it. */
export function openWorkOf({ work, leaf, childIds, open }: ThreadSnapshot): Work | undefined {
  return childIds.length === 0 && open?.parentId !== leaf?.id ? work : undefined;
}

/** Whether a thread has nothing to be listed by, as once its only message has been withdrawn. */
export function isBlank({ row, anchor, queued, records }: ThreadSnapshot): boolean {
  const isTitled = records.some(({ name }) => name === RECORDS.title);
  return !row?.buried && !anchor && queued.length === 0 && !isTitled;
}

/** The approvals and questions that wait for the visitor. */
export function unansweredIn(snapshot: ThreadSnapshot): ApprovalRequestContent[] {
  const work = openWorkOf(snapshot);
  return work?.approvals.filter(({ approvalId }) => !work.answers.has(approvalId)) ?? [];
}
