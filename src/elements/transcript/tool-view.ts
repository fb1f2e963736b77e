import {
  contentsOf,
  type ApprovalRequestContent,
  type ToolCallContent,
} from '../../model/content.js';
import { isCutShort } from '../../model/turn.js';
import { NO_RESULT } from '../../model/no-result.js';
import { pendingWork } from '../../transcript/pending.js';
import type { ToolState, ToolView } from './block-types.js';
import type { TurnContext } from './options.js';

export type { ToolState, ToolView };

/** Of parts with the same key, the first counts. */
const indexBy = <T>(parts: readonly T[], keyOf: (part: T) => string | undefined) =>
  new Map(parts.toReversed().map((part) => [keyOf(part), part]));
const byCall = <T extends { callId?: string }>(parts: readonly T[]) =>
  indexBy(parts, (part) => part.callId);
const byApproval = <T extends { approvalId: string }>(parts: readonly T[]) =>
  indexBy(parts, (part) => part.approvalId);

function makeIndex({ view: { turn }, next, work }: TurnContext) {
  const answers = [...turn.output, ...(next?.turn.input ?? [])];
  const pending = pendingWork(work && turn);
  return {
    calls: byCall(contentsOf(turn.output, 'tool-call')),
    requests: byCall(contentsOf(turn.output, 'approval-request')),
    responses: byApproval(contentsOf(answers, 'approval-response')),
    results: byCall(contentsOf(answers, 'tool-result')),
    laterResults: byCall(contentsOf(next?.turn.output ?? [], 'tool-result')),
    pendingCalls: byCall(pending.calls),
    pendingApprovals: byApproval(pending.approvals),
  };
}

type Indexed = Pick<TurnContext, 'next' | 'work'> & {
  readonly index: ReturnType<typeof makeIndex>;
};
const indexes = new WeakMap<TurnContext['view'], Indexed>();

/** Made once for each state of a turn, which may have thousands of calls to look up. */
function indexOf(context: TurnContext) {
  const { view, next, work } = context;
  const known = indexes.get(view);
  if (known && known.next === next && known.work === work) return known.index;
  const index = makeIndex(context);
  indexes.set(view, { next, work, index });
  return index;
}

export function answerTo({ approvalId }: ApprovalRequestContent, context: TurnContext) {
  return indexOf(context).responses.get(approvalId) ?? context.work?.answers.get(approvalId);
}

/** `undecided` while the turn is still arriving, and `lapsed` if it can no longer be answered. */
export function decisionOn(request: ApprovalRequestContent, context: TurnContext) {
  const { view } = context;
  const { approvalId, responseSchema, callId } = request;
  const { pendingApprovals, results } = indexOf(context);
  const { approved, unanswered } = answerTo(request, context) ?? {};
  // A new message or Stop closes a request with a refusal that the visitor never gave.
  if (unanswered) return 'lapsed';
  if (responseSchema && results.get(callId)?.result === NO_RESULT.cancelled) return 'lapsed';
  if (approved !== undefined) return approved ? 'approved' : 'rejected';
  if (view.open) return 'undecided';
  return pendingApprovals.has(approvalId) ? 'pending' : 'lapsed';
}

/** Whether the visitor has yet to answer a request about this call, whose card then says it all. */
export const isAsking = ({ request }: ToolView, context: TurnContext) =>
  request !== undefined && ['pending', 'undecided'].includes(decisionOn(request, context));

/** A backend may ask about a step's calls one turn at a time, and give all their results in the last. */
function settledLater(
  call: ToolCallContent,
  { later: rest = [] }: TurnContext,
): ToolView | undefined {
  const { callId } = call;
  // Some models use the same ids in every step.
  const reused = rest.findIndex((each) => indexOf(each).calls.has(callId));
  const later = reused < 0 ? rest : rest.slice(0, reused);
  const last = later.at(-1);
  if (!last || !call.serverRun) return undefined;
  const asked = later.find((each) => indexOf(each).requests.has(callId));
  const request = asked && indexOf(asked).requests.get(callId);
  const outcome = later.map((each) => indexOf(each).results.get(callId)).find(Boolean);
  const view = { ...call, result: outcome?.result };
  if (request && decisionOn(request, asked) === 'rejected') return { ...view, state: 'rejected' };
  if (outcome && !outcome.preliminary)
    return { ...view, state: outcome.isError ? 'error' : 'done' };
  if (last.view.open) return { ...view, state: 'running' };
  return indexOf(last).pendingApprovals.size > 0 ? { ...view, state: 'waiting' } : undefined;
}

export function toToolView(call: ToolCallContent, context: TurnContext): ToolView {
  const { view, next, work } = context;
  const { requests, results, laterResults, pendingCalls, pendingApprovals } = indexOf(context);
  const request = requests.get(call.callId);
  const decision = request && decisionOn(request, context);
  const outcome =
    results.get(call.callId) ??
    // A backend runs an approved call in the turn that brings it the approval.
    (request && laterResults.get(call.callId)) ??
    work?.results.get(call.callId);

  const later = !outcome && decision !== 'rejected' && settledLater(call, context);
  if (later) return { ...later, request };

  const stateOf = (): ToolState => {
    if (decision === 'rejected') return 'rejected';
    if (request && answerTo(request, context)?.unanswered) return 'cancelled';
    const isStopped =
      outcome?.result === NO_RESULT.cancelled ||
      (outcome?.result === NO_RESULT.interrupted && next?.turn.finishReason === 'stopped');
    if (outcome && !outcome.preliminary)
      return !outcome.isError ? 'done' : isStopped ? 'cancelled' : 'error';
    if (decision === 'pending') return awaiting(request);
    if (!view.open && work?.waiting.has(call.callId)) return 'waiting';
    if (!view.open && call.serverRun && !request && pendingApprovals.size > 0) return 'waiting';
    const isUnderWay =
      view.open ||
      (decision === 'approved' && (work ?? next?.open)) ||
      pendingCalls.has(call.callId);
    return isUnderWay ? 'running' : 'cancelled';
  };
  const state = stateOf();
  const progress = state === 'running' ? work?.progress.get(call.callId) : undefined;
  const isDecided = (each: ApprovalRequestContent) => answerTo(each, context) !== undefined;
  const needsPage =
    state === 'waiting' && !call.serverRun && [...pendingApprovals.values()].every(isDecided);
  // A backend starts a call once it is whole and approved, and a reply may end before its result.
  const wasHandedOver = request
    ? !request.pageTool && decision === 'approved'
    : call.serverRun && !call.incomplete && isCutShort(view.turn);
  const isLost = state === 'cancelled' && wasHandedOver && (!outcome || outcome.preliminary);
  const mayHaveRun = outcome?.result === NO_RESULT.interrupted || Boolean(isLost);
  return { ...call, state, result: outcome?.result, progress, request, needsPage, mayHaveRun };
}

const awaiting = (request: ApprovalRequestContent | undefined) =>
  request?.responseSchema ? 'awaiting-input' : 'awaiting-approval';

/** A backend's interrupt that holds up no call of this turn, in the shape of a call, for a renderer. */
export function asOwnCall(
  request: ApprovalRequestContent,
  context: TurnContext,
): ToolView | undefined {
  const { approvalId: callId, name, arguments: input } = request;
  if (indexOf(context).calls.has(request.callId)) return undefined;
  const states = {
    undecided: 'running',
    pending: awaiting(request),
    approved: 'done',
    rejected: 'rejected',
    lapsed: 'cancelled',
  } as const;
  const [state, result] = [states[decisionOn(request, context)], answerTo(request, context)?.value];
  return { type: 'tool-call', callId, name, arguments: input, state, result, request };
}
