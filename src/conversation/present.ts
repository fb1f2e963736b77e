import { isSameJson, stateAfter } from '../agent/agent-state.js';
import { isAnswering, nextAction } from '../agent/next-action.js';
import type { ThreadSnapshot, TurnView } from '../agent/snapshot.js';
import type { HasTool, Work } from '../agent/work.js';
import type { ErrorInfo } from '../model/errors.js';
import type { ChatMessage } from '../model/message.js';
import type { Turn } from '../model/turn.js';
import { withConfirmations } from './confirmations.js';
import { valuesOf } from './controls.js';
import type { Facts, Setup, View } from './facts.js';
import { RESTORING } from './restoring.js';
import type { ConversationState, Status, WorkState } from './types.js';

const NONE = new Map<never, never>();

/** Whether the server that runs the reply is out of reach, so that nobody knows if it goes on. */
export const isCutOff = ({ setup }: Facts) => setup.unsavedFor?.code === 'disconnected';

/** The turns shown, the status and the one problem. What is as it was `before` keeps its identity. */
export function present(facts: Facts, before: View): ConversationState {
  const { live, setup, unreadable, refusal, fault, stale, revealed, uploads } = facts;
  const snapshot = facts.snapshot && withConfirmations(facts.snapshot, facts);
  const { isRestored, canBranch = false, canQueue = false, typing } = setup;
  const isReadOnly = Boolean(setup.isReadOnly);
  const mode = isRestored ? setup.mode : undefined;
  // What was read before storage failed is still true.
  const isStillTrue = unreadable?.code === 'storage' || unreadable?.code === 'newer-format';
  if (!snapshot || (unreadable && !isStillTrue)) {
    const isLocked =
      unreadable?.code === 'locked' || (unreadable?.code === 'corrupt' && setup.encrypts);
    const status = !unreadable ? 'restoring' : isLocked ? 'locked' : 'error';
    return { ...RESTORING, status, mode, isReadOnly, problem: unreadable };
  }

  const hasTool = (name: string) => setup.tools?.some((tool) => tool.name === name) ?? false;
  const current = { ...snapshot, open: live.turn };
  const unhindered = statusOf(current, hasTool);
  const isHeld = setup.isHeld && !live.turn && ['streaming', 'queued'].includes(unhindered);
  const blame = fault ?? (refusal?.code === 'busy' ? undefined : refusal);
  const isBlocked = unreadable ?? (!live.turn && (unhindered === 'streaming' ? fault : blame));
  const isPaused = (isHeld || (isReadOnly && !live.turn)) && unhindered === 'streaming';
  // With no mode, the owner's code could not be had.
  const status = !isRestored
    ? 'restoring'
    : isBlocked || !mode || (isCutOff(facts) && unhindered === 'streaming')
      ? 'error'
      : isPaused
        ? 'awaiting-input'
        : unhindered;
  const notice: ErrorInfo | undefined = isHeld
    ? { code: 'other-user' }
    : (setup.inMemoryFor ?? setup.unsavedFor ?? (facts.isLost ? { code: 'deleted' } : undefined));
  const turns = turnsOf(snapshot, facts);
  const agentState = stateAfter(turnsToEnd(snapshot, facts), snapshot.stateEdits);
  const options = optionsOf(snapshot, turns, setup);
  // A call that had begun is not shown as running either.
  const work =
    isCutOff(facts) && snapshot.work
      ? { ...snapshot.work, claims: new Set<string>() }
      : snapshot.work;
  const isSameWork =
    facts.snapshot === before.snapshot &&
    facts.progress === before.progress &&
    facts.awayFrom === before.awayFrom &&
    status === before.state.status &&
    !live.turn === !before.live.turn;
  return {
    ...{ status, mode, turns, canBranch, canQueue, revealed, uploads, typing },
    agentState: isSameJson(agentState, before.state.agentState)
      ? before.state.agentState
      : agentState,
    options: isSameJson(options, before.state.options) ? before.state.options : options,
    isReadOnly,
    hasOlder: Boolean(snapshot.turns[0]?.turn.parentId),
    hasNewer: snapshot.newer.length > 0,
    newestId: facts.newestId,
    queued: stillQueued(snapshot, facts),
    isQueuePaused: snapshot.queued.length > 0 && nextAction(current, hasTool).type === 'rest',
    work: isSameWork
      ? before.state.work
      : {
          ...workStateOf(work, status === 'streaming' && !live.turn, facts.progress),
          askedAt: facts.awayFrom,
        },
    problem: unreadable ?? refusal ?? fault ?? notice ?? stale,
    canResume: Boolean(isHeld || stale || (fault && !live.turn)),
    waitingUntil: live.waitingUntil,
  };
}

/** A thread in which nothing was chosen on this device goes on as its last question was asked. */
function optionsOf({ choices }: ThreadSnapshot, turns: readonly TurnView[], setup: Setup) {
  const { controls, model } = setup;
  if (!controls) return undefined;
  const asked = turns.flatMap(({ turn }) => turn.input).findLast(({ options }) => options);
  return valuesOf(controls, [choices, asked?.options, { model }]);
}

/** The status of a thread with nothing wrong in the page or server that shows it. */
export function statusOf(snapshot: ThreadSnapshot, hasTool: HasTool): Status {
  const action = nextAction(snapshot, hasTool);
  if (isAnswering(action)) return 'streaming';
  if (action.type === 'await-input') return 'awaiting-input';
  const { leaf, queued } = snapshot;
  const hasFailed = leaf?.finishReason === 'error' || leaf?.error;
  if (hasFailed && action.type === 'rest') return 'error';
  return queued.length > 0 ? 'queued' : 'idle';
}

/** @param isGoingOn Whether the calls that have yet to start are about to. */
export function workStateOf(
  work: Work | undefined,
  isGoingOn: boolean,
  progress: ReadonlyMap<string, string> = NONE,
): WorkState {
  const { answers = NONE, results = NONE, calls = [], approvals = [], claims } = work ?? {};
  const unstarted = [...calls, ...approvals].flatMap(({ callId }) =>
    callId === undefined || claims?.has(callId) ? [] : callId,
  );
  const decisions = new Map([...answers].map(([id, { approved }]) => [id, approved]));
  return { decisions, answers, results, progress, waiting: new Set(isGoingOn ? [] : unstarted) };
}

/** The committed turns in the window, and the open one if it follows them. */
function turnsOf({ turns, newer, leaf, childIds }: ThreadSnapshot, facts: Facts) {
  const { turn } = facts.live;
  if (!turn || newer.length > 0 || turn.parentId !== (leaf?.id ?? null)) return turns;
  const versions = [...new Set([...childIds, turn.id])];
  return [...turns, { turn, versions, open: !isCutOff(facts) } satisfies TurnView];
}

/** The known turns of the branch, with its last one and any that is open, wherever the window is. */
export function turnsToEnd({ turns, leaf }: ThreadSnapshot, { live }: Facts): Turn[] {
  const open = live.turn?.parentId === (leaf?.id ?? null) && live.turn;
  return [...turns.map(({ turn }) => turn), leaf, open].filter((turn) => !!turn);
}

/** The queue, less the message that has become the open turn since it was read. */
function stillQueued({ queued }: ThreadSnapshot, { live }: Facts): readonly ChatMessage[] {
  return queued.flatMap(({ turnId, input = [] }) => (turnId === live.turn?.id ? [] : input));
}
