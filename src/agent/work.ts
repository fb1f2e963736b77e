import {
  contentsOf,
  type ApprovalRequestContent,
  type ApprovalResponseContent,
  type Content,
  type ToolCallContent,
  type ToolResultContent,
} from '../model/content.js';
import type { ChatMessage } from '../model/message.js';
import type { Turn } from '../model/turn.js';
import type { Body } from '../storage/codec.js';
import { RECORDS } from '../storage/records.js';
import type { ThreadStore } from '../storage/thread-store.js';
import { isVisitorsCall, pendingWork } from '../transcript/pending.js';

/** The question that led to a call, and where it was asked. */
export type Origin = {
  readonly questionId?: string | undefined;
  readonly place?: string | undefined;
};

/** Whether a tool can be run here. With `origin`, whether it may be without asking the visitor. */
export type HasTool = (name: string, origin?: Origin) => boolean;

/** Stored with a turn that leaves work, by the device that ran it. */
export type WorkOrder = Origin & {
  /** The names of the tools that the request offered. */
  readonly offered: readonly string[];
  /** On a server: those of them that a page has to run. */
  readonly pageTools?: readonly string[] | undefined;
  /** How many model calls the question has led to. */
  readonly step: number;
};

/** What a committed turn left to be done, and how much of it has been. */
export interface Work {
  /** With their arguments as the model wrote them, unmasked. */
  readonly calls: readonly ToolCallContent[];
  readonly approvals: readonly ApprovalRequestContent[];
  /** Missing for a turn that was synced or imported: its calls may have run elsewhere. */
  readonly order: WorkOrder | undefined;
  /** The circumstances of the question that led to it, unmasked, if this device ran the turn. */
  readonly question: ChatMessage | undefined;
  /** `calls` may have been changed by masking, and their originals are not on this device. */
  readonly isMasked: boolean;
  /** By approval id. */
  readonly answers: ReadonlyMap<string, ApprovalResponseContent>;
  readonly results: ReadonlyMap<string, ToolResultContent>;
  /** The files that belong to those results. */
  readonly files?: readonly Content[];
  /** Calls that were started. One without a result may have run. */
  readonly claims: ReadonlySet<string>;
}

export const workPrefix = (turnId: string) => `${RECORDS.work}${turnId}/`;

/** The record of a question as it was written, kept under redaction until it has been answered. */
export const unansweredName = (turnId: string) => `${workPrefix(turnId)}question`;

/** The record of a call's claim, and then of its result. */
export const callName = (turnId: string, callId: string) => `${workPrefix(turnId)}call/${callId}`;

/** Stores a claim or, with `contents`, a result or a decision. */
export async function note(
  store: ThreadStore,
  epoch: number,
  name: string,
  ...contents: Content[]
) {
  const body = contents.length > 0 ? { input: [{ role: 'tool', contents }] as const } : {};
  const options = { local: true, original: contents.length > 0 };
  await store.write([await store.recordEntry(epoch, name, body, options)]);
  store.post({ type: 'changed', records: [name] });
}

/** @param records Those under the turn's `workPrefix`, by the rest of their names. */
export function workOf(
  turn: Turn,
  records: ReadonlyMap<string, Body>,
  isRedacted: boolean,
): Work | undefined {
  const pending = pendingWork(turn);
  if (pending.calls.length + pending.approvals.length === 0) return undefined;
  const order = records.get('order');
  const noted = [...records.values()].flatMap(({ input = [] }) => input);
  const answers = new Map(
    contentsOf(noted, 'approval-response').map((part) => [part.approvalId, part]),
  );
  const results = new Map(contentsOf(noted, 'tool-result').map((part) => [part.callId, part]));
  // A page's request has the id of its call.
  for (const { approvalId: callId } of pending.approvals.filter(isVisitorsCall)) {
    const result = answers.get(callId)?.value;
    if (result !== undefined) results.set(callId, { type: 'tool-result', callId, result });
  }
  const { calls, approvals } = order?.output
    ? pendingWork({ ...turn, output: order.output })
    : pending;
  const isConfirmation = ({ callId }: ToolCallContent) =>
    answers.has(callId) && !approvals.some(({ approvalId }) => approvalId === callId);
  return {
    calls,
    approvals: [...approvals, ...calls.filter(isConfirmation).map(confirmationOf)],
    question: order?.input?.[0],
    isMasked: isRedacted && !order?.output,
    order: order?.value as WorkOrder | undefined,
    answers,
    results,
    files: contentsOf(noted, 'data').filter(({ resultOf }) => resultOf),
    claims: new Set(
      pending.calls.map(({ callId }) => callId).filter((id) => records.has(`call/${id}`)),
    ),
  };
}

function confirmationOf(call: ToolCallContent): ApprovalRequestContent {
  const { callId, name, arguments: input } = call;
  const request = { approvalId: callId, callId, name, arguments: input };
  return { type: 'approval-request', ...request, pageTool: true, elsewhere: true };
}

/** It has no `place` for a call that the visitor decides on, which may then run anywhere. */
export function originOf(work: Work, call: ToolCallContent): Origin {
  const { questionId, place } = work.order ?? {};
  return { questionId, place: hasApproval(work, call) ? undefined : place };
}

/** What the visitor would be asked on another page than the question's. */
export function confirmationsOf(work: Work): ApprovalRequestContent[] {
  return callsToRun(work)
    .filter((call) => originOf(work, call).place !== undefined)
    .map(confirmationOf);
}

export function isUndecided({ approvals, answers }: Work): boolean {
  return approvals.some(({ approvalId }) => !answers.has(approvalId));
}

/** Whether this device is to carry the work on to another turn, once it is all settled. */
export function isOurs(work: Work): boolean {
  return work.approvals.length > 0 || work.order !== undefined;
}

/** Whether a call has the visitor's leave to run: `undefined` until they have said. */
export function isApproved(work: Work, { callId }: ToolCallContent): boolean | undefined {
  const approval = work.approvals.find((request) => request.callId === callId);
  return approval ? work.answers.get(approval.approvalId)?.approved : true;
}

/** The calls that have yet to start, and that are this device's to run. */
export function callsToRun(work: Work): ToolCallContent[] {
  return work.calls.filter(
    (call) =>
      !work.claims.has(call.callId) &&
      !work.results.has(call.callId) &&
      isApproved(work, call) &&
      !work.isMasked &&
      (work.order !== undefined || hasApproval(work, call)),
  );
}

/** Whether a call is for a tool that some page has, and not for one that the model made up. */
export function needsPage(work: Work, call: ToolCallContent): boolean {
  if (work.order?.pageTools) return work.order.pageTools.includes(call.name);
  return hasApproval(work, call) || work.order?.offered.includes(call.name) === true;
}

function hasApproval({ approvals }: Work, call: ToolCallContent): boolean {
  return approvals.some(({ callId }) => callId === call.callId);
}
