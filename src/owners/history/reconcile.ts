// Works out what a cached thread has to become, given a page of its backend's messages. Pure.
import { inheritedState, type StateEdits } from '../../agent/agent-state.js';
import { withLostResults } from '../../agent/lost-results.js';
import { circumstancesOf } from '../../model/circumstances.js';
import { contentsOf } from '../../model/content.js';
import { defined } from '../../model/defined.js';
import { createId } from '../../model/ids.js';
import type { JsonValue } from '../../model/json.js';
import type { ChatMessage, TurnOutcome } from '../../model/message.js';
import { isCutShort, NOT_LOADED, type Turn } from '../../model/turn.js';
import { BRIEF_MS, Doubts, PATIENT_MS, type DoubtsByTurn } from './doubts.js';
import {
  apartFrom,
  groupMessages,
  groupTurns,
  messagesIn,
  saidIn,
  signatureOf,
  type CachedExchange,
  type Exchange,
} from './exchanges.js';
import { matchExchanges } from './match.js';
import { withUsage, type Remarks } from './remarks.js';

/** Which of a cached thread's turns the backend has been seen to hold. */
export type Ledger = {
  /** The end of the branch that was last compared with the backend. */
  readonly leafId: string | null;
  /** The turns of that branch that it did not hold then, or not whole. */
  readonly pending: readonly string[];
  /** The backend has been seen to save a question under the id that it was sent with. */
  readonly keepsIds?: true;
  readonly doubts?: DoubtsByTurn;
};

export interface Cached {
  /** Of every branch, oldest first. */
  readonly turns: readonly Turn[];
  readonly ledger: Ledger;
  /** A turn whose calls are the page's to run. It stays as it is, with its approvals. */
  readonly atWorkId?: string | undefined;
  readonly stateEdits?: StateEdits;
  /** The turns that were sent to the backend, unlike those that the host wrote or appended. */
  readonly sentIds?: ReadonlySet<string>;
}

export interface Page {
  readonly messages: readonly ChatMessage[];
  /** The id of the message that follows the page. Missing for the newest page. */
  readonly before?: string | undefined;
  readonly hasOlder: boolean;
  /** When the newest page was asked for. */
  readonly askedAt?: number | undefined;
  readonly remarks?: Remarks | undefined;
  /** The state that the backend shares, as it is after these messages. */
  readonly state?: JsonValue | undefined;
  /** Nothing more was to be had by rejoining, so a reply that the backend holds is whole. */
  readonly isFinal?: boolean | undefined;
}

export interface Reconciled {
  /** A turn that needs no change keeps its identity. */
  readonly turns: readonly Turn[];
  readonly ledger: Ledger;
  /** The last exchange may yet change: the backend lacks it, or it has no whole reply. */
  readonly isUnsettled: boolean;
}

/** Gives nothing for an older page that no longer joins up with the cache. */
export function reconcile(cached: Cached, page: Page, startAt: number): Reconciled | undefined {
  const { turns, ledger } = cached;
  const compared = branchTo(turns, ledger.leafId);
  const confirmed = new Set(compared.filter(({ id }) => !ledger.pending.includes(id)));
  const group = (branch: readonly Turn[]) => groupTurns(branch, (turn) => confirmed.has(turn));
  const known = [...confirmed].flatMap(({ input, output }) => [...input, ...output]);
  const spliced = splice(known, page, compared[0]?.parentId === NOT_LOADED);
  if (!spliced) return undefined;

  const newest = branchTo(turns, turns.at(-1)?.id);
  // A page may have begun in the middle of an exchange, which an older page makes whole.
  const cutShort = compared[0]?.parentId === NOT_LOADED ? [...confirmed][0] : undefined;
  const whole = group(newest).filter(({ turns }) => turns[0] !== cutShort);
  const remote = groupMessages(spliced.messages, whole);
  // An edit or a new answer has replaced these here. The backend may not have heard of that.
  const onNewest = new Set(newest);
  const replaced = groupTurns(
    compared.filter((turn) => !onNewest.has(turn)),
    (turn) => confirmed.has(turn),
  );
  const signatures = new Set(replaced.filter((each) => each.isConfirmed).map(signatureIn));
  const isReplaced = (exchange: Exchange) =>
    signatures.size > 0 && signatures.has(signatureIn(exchange));
  const keepsIds = ledger.keepsIds ?? showsKeptId(cached, page);
  const isSent = ({ turns }: CachedExchange) => cached.sentIds?.has(turns[0]!.id) === true;
  const hasOwnId = (ours: CachedExchange) => keepsIds === true && isSent(ours);
  let chain = group(newest);
  let matches = matchExchanges(chain, remote, isReplaced, hasOwnId);
  const onCompared = new Set(compared);
  const forkAt = chain.findIndex(({ turns }) => turns.some((turn) => !onCompared.has(turn)));
  const isUnheard = matches[forkAt] === undefined && remote.some(isReplaced);
  let aside = isUnheard ? newest.filter((turn) => !onCompared.has(turn)) : [];
  if (isUnheard) {
    chain = group(compared);
    matches = matchExchanges(chain, remote, () => false, hasOwnId);
    // The backend has answered ours, and has since gone on from the version that it kept.
    const isOver = aside.every((turn) => !isCutShort(turn) && turn.id !== cached.atWorkId);
    if (isOver && !isReplaced(remote.at(-1)!)) aside = [];
  }

  const pending: Turn[] = [];
  const keep = ({ turns }: CachedExchange) => (pending.push(...turns), turns);
  const doubts = new Doubts(ledger.doubts, page.askedAt, ledger.pending);
  const isAtWork = ({ turns }: CachedExchange) => turns.some(({ id }) => id === cached.atWorkId);
  // The backend has had a question that it answered to the end, though it was never seen to hold it.
  const isAnswered = (ours: CachedExchange) =>
    isSent(ours) && !isAtWork(ours) && !isCutShort(ours.turns.at(-1)!);
  const isOverdue = ({ turns }: CachedExchange, patience: number) =>
    doubts.hasOutlasted(turns.at(-1)!.id, patience);
  const lastAsked = remote.findLastIndex(({ question }) => question);
  const isRemoved = (ours: CachedExchange, before: number) =>
    isAnswered(ours) && isOverdue(ours, lastAsked > before ? BRIEF_MS : PATIENT_MS);
  const isWithdrawn = (ours: CachedExchange, theirs: Exchange) =>
    saidIn(theirs) ? isOverdue(ours, BRIEF_MS) : isAnswered(ours) && isOverdue(ours, PATIENT_MS);
  const unreceived = placeUnreceived(chain, matches, remote.length, isRemoved);
  const partners = new Map(matches.map((position, index) => [position, chain[index]]));
  const kept = remote.map((theirs, position) => {
    const ours = partners.get(position);
    if (ours && position === remote.length - 1 && wasStoppedInCall(ours, theirs)) return ours;
    const isAhead = ours && position === remote.length - 1 && knowsMore(ours, theirs);
    return ours && (isAtWork(ours) || (isAhead && !isWithdrawn(ours, theirs))) ? ours : undefined;
  });
  const apartFromOurs = apartFrom([...kept, ...[...unreceived.values()].flat()]);
  const branch = remote.flatMap((whole, position) => {
    // Further back, a call's id may be another call's.
    const theirs = position < remote.length - 2 ? whole : apartFromOurs(whole);
    const ours = kept[position];
    const before = (unreceived.get(position) ?? []).flatMap(keep);
    if (ours || messagesIn(theirs).length === 0) return [...before, ...(ours ? keep(ours) : [])];
    const turn = withUsage(toTurn(theirs, partners.get(position), page), page.remarks);
    return [...before, withState(turn, position === remote.length - 1 ? page.state : undefined)];
  });
  branch.push(...(unreceived.get(remote.length) ?? []).flatMap(keep));

  const linked = link(carryState(branch, cached), spliced.hasOlder ? NOT_LOADED : null, startAt);
  const leaf = linked.at(-1);
  const hangsOn = !aside[0]?.parentId || linked.some(({ id }) => id === aside[0]?.parentId);
  const last = groupTurns(branch, (turn) => !pending.includes(turn)).at(-1);
  const isCut = leaf && isCutShort(leaf) && leaf.finishReason !== 'stopped';
  return {
    turns: [...linked, ...(hangsOn ? aside : link(aside, leaf?.id ?? null, leaf?.at ?? startAt))],
    ledger: defined({
      leafId: leaf?.id ?? null,
      pending: pending.map(({ id }) => id),
      keepsIds,
      doubts: doubts.open,
    }),
    isUnsettled:
      isUnheard ||
      doubts.open !== undefined ||
      Boolean(last?.question && (!last.isConfirmed || last.reply.length === 0 || isCut)),
  };
}

const signatureIn = (exchange: Exchange) => signatureOf(messagesIn(exchange));

/** A question that is asked again has the id of an earlier turn's, which the backend may have given. */
function showsKeptId({ turns, ledger, sentIds }: Cached, { messages }: Page): true | undefined {
  const holds = (all: readonly ChatMessage[], { id }: ChatMessage) =>
    all.some((each) => each.id === id);
  const isKept = turns.some(({ id, input }) => {
    const question = sentIds?.has(id) && !ledger.pending.includes(id) && input.at(-1);
    if (!question || question.role !== 'user' || !holds(messages, question)) return false;
    return turns.every((other) => other.id === id || !holds(other.input, question));
  });
  return isKept || undefined;
}

export function branchTo(turns: readonly Turn[], leafId: string | null | undefined): Turn[] {
  const byId = new Map<typeof leafId, Turn>(turns.map((turn) => [turn.id, turn]));
  const branch: Turn[] = [];
  for (let turn = byId.get(leafId); turn; turn = byId.get(turn.parentId)) branch.push(turn);
  return branch.reverse();
}

/** The backend's messages as far as they are now known: the page, amid those that join up with it. */
function splice(known: readonly ChatMessage[], page: Page, hadOlder: boolean) {
  const positionOf = (id: string | undefined) => known.findIndex((message) => message.id === id);
  const end = page.before === undefined ? known.length : positionOf(page.before);
  if (end < 0) return undefined;
  const [first] = page.messages;
  const start = !page.hasOlder ? 0 : first ? positionOf(first.id) : end;
  const ids = new Set(page.messages.map(({ id }) => id));
  const others = (messages: ChatMessage[]) => messages.filter(({ id }) => !ids.has(id));
  const head = start > 0 && start <= end ? others(known.slice(0, start)) : [];
  return {
    messages: [...head, ...page.messages, ...others(known.slice(end))],
    hasOlder: head.length > 0 ? hadOlder : page.hasOlder,
  };
}

/** What the backend has never held, by the position of the exchange that it is to come before. */
function placeUnreceived(
  chain: readonly CachedExchange[],
  matches: readonly (number | undefined)[],
  count: number,
  isRemoved: (exchange: CachedExchange, before: number) => boolean,
): Map<number, CachedExchange[]> {
  const places = new Map<number, CachedExchange[]>();
  for (const [index, exchange] of chain.entries()) {
    // One that the backend once held, and holds no longer, has been removed there.
    if (exchange.isConfirmed || matches[index] !== undefined) continue;
    const isLast = matches.slice(index).every((position) => position === undefined);
    const before = matches.slice(0, index).findLast((position) => position !== undefined) ?? -1;
    if (isRemoved(exchange, before)) continue;
    // At the end, a question that failed keeps its Retry.
    const place = isLast && exchange.question ? count : before + 1;
    places.set(place, [...(places.get(place) ?? []), exchange]);
  }
  return places;
}

/** Many backends save a reply only a moment after it has ended. */
function knowsMore(ours: CachedExchange, theirs: Exchange): boolean {
  if (ours.isConfirmed || ours.reply.length === 0) return false;
  if (saidIn(theirs) && ours.turns.at(-1)?.finishReason === 'stopped') return false;
  return theirs.reply.length === 0 || isShorter(theirs, ours);
}

/** Until the backend has a result for a call that was stopped, only ours says that it may have run. */
function wasStoppedInCall({ turns, reply }: CachedExchange, theirs: Exchange): boolean {
  const last = turns.at(-1)!;
  const lost = withLostResults(last, reply).output.slice(last.output.length);
  const settled = contentsOf(theirs.reply, 'tool-result').map(({ callId }) => callId);
  return (
    last.finishReason === 'stopped' &&
    contentsOf(lost, 'tool-result').some(({ callId }) => !settled.includes(callId))
  );
}

const isShorter = (one: Exchange, other: Exchange) =>
  saidIn(one) !== saidIn(other) && saidIn(other).startsWith(saidIn(one));

/** The backend's messages, under the id and with the outcome of the turn that they were here. */
function toTurn(theirs: Exchange, ours: CachedExchange | undefined, page: Page): Turn {
  // A backend seldom gives back what a question was sent with, and Regenerate needs it.
  const question = theirs.question && { ...theirs.question, ...circumstancesOf(ours?.question) };
  const content = { input: question ? [question] : [], output: theirs.reply };
  const finishReason = theirs.reply.length > 0 ? 'stop' : undefined;
  const last = ours?.turns.at(-1);
  if (!ours || !last)
    return defined({ id: createId(), parentId: null, at: NaN, ...content, finishReason });
  const hasMore = saidIn(ours) !== saidIn(theirs) || ours.reply.length === 0;
  const isMadeGood =
    finishReason &&
    last.finishReason !== 'stopped' &&
    (last.finishReason === undefined ||
      (isCutShort(last) &&
        !isShorter(theirs, ours) &&
        (hasMore || (page.isFinal && last.finishReason === 'interrupted'))));
  const isSame =
    ours.turns.length === 1 && signatureOf([...last.input, ...last.output]) === signatureIn(theirs);
  if (isSame && !isMadeGood) return last;
  const outcome: TurnOutcome = isMadeGood ? { finishReason, error: undefined } : {};
  return defined({ ...last, ...content, ...outcome });
}

function withState(turn: Turn, state: JsonValue | undefined): Turn {
  const isSame = state === undefined || JSON.stringify(state) === JSON.stringify(turn.state);
  return isSame ? turn : { ...turn, state };
}

/** A backend's messages say nothing of the shared state, which each turn has to keep. */
function carryState(branch: readonly Turn[], { stateEdits = new Map() }: Cached): Turn[] {
  let previous: Turn | undefined;
  return branch.map((turn) => {
    const { state } = turn.state === undefined ? inheritedState(previous, stateEdits) : turn;
    return (previous = state === turn.state ? turn : { ...turn, state });
  });
}

/** Makes a branch of some turns. Each keeps its time where the order allows that. */
function link(turns: readonly Turn[], rootId: string | null, startAt: number): Turn[] {
  const times = turns.map(({ at }) => at);
  const timed = times.findLastIndex((at) => !Number.isNaN(at));
  for (let index = timed + 1; index < times.length; index++) {
    times[index] = (times[index - 1] ?? Math.max(startAt, times.length) - times.length) + 1;
  }
  for (let index = timed - 1; index >= 0; index--) {
    const latest = times[index + 1]! - 1;
    if (!(times[index]! <= latest)) times[index] = latest;
  }
  return turns.map((turn, index) => {
    const [parentId, at] = [turns[index - 1]?.id ?? rootId, times[index]!];
    return turn.parentId === parentId && turn.at === at ? turn : { ...turn, parentId, at };
  });
}
