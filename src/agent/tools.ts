import { withLease } from '../guard/with-lease.js';
import { untilAborted } from '../model/abort.js';
import type { Tool } from '../model/client.js';
import type {
  Answer,
  ApprovalRequestContent,
  DataContent,
  ToolCallContent,
  ToolResultContent,
} from '../model/content.js';
import { hasCode, ThreadkeepError } from '../model/errors.js';
import { createId } from '../model/ids.js';
import type { JsonValue } from '../model/json.js';
import { jsonSchemaOf, parseArguments } from '../model/tool-schema.js';
import { describeFaults, whyRefused } from '../schema/arguments.js';
import type { ThreadStore } from '../storage/thread-store.js';
import { isVisitorsCall } from '../transcript/pending.js';
import { admit, readLocked, type GuardedThread } from './admission.js';
import { openWorkOf, readSnapshot, unansweredIn, type ThreadSnapshot } from './snapshot.js';
import { failure } from './closing-message.js';
import { readQuestion } from './question.js';
import { putStateEditIn } from './state-edit.js';
import { TurnState } from './turn-state.js';
import {
  callName,
  callsToRun,
  confirmationsOf,
  isOurs,
  isUndecided,
  needsPage,
  note,
  originOf,
  workPrefix,
  type Origin,
} from './work.js';

/** Gives a tool that can be run here. With `origin`, only if it may be without asking the visitor. */
export type FindTool = (name: string, origin?: Origin) => Tool | undefined;

/** What a call is given of the question and the branch that made it. */
interface Scope {
  readonly context: JsonValue | undefined;
  readonly state: TurnState;
}

/** A result, and the Blobs that were in it. */
type Outcome = ToolResultContent & { readonly files?: readonly DataContent[] };

export const partsOfOutcome = ({ files = [], ...result }: Outcome) => [result, ...files];

/** A turn's lock is still held for a moment after its end has been announced. */
const PATIENCE_MS = 1000;

/**
 * Runs what can be run of the calls that a turn left. Says whether all of its work is settled, so
 * that the next turn may open. It is not if someone else is at it, or an approval or a tool is missing.
 */
export async function runTools(
  thread: GuardedThread,
  turnId: string,
  findTool: FindTool,
): Promise<boolean> {
  const { store, guard } = thread;
  const { userId, threadId } = store.ref;
  const patience = AbortSignal.timeout(PATIENCE_MS);
  const lease = await guard.acquireAsync(userId, threadId, createId(), patience).catch(() => null);
  if (!lease) return false;
  return withLease(lease, async ({ signal }) => {
    const snapshot = await readLocked(thread, { leafId: turnId });
    const { leaf, stateEdits } = snapshot;
    const work = openWorkOf(snapshot);
    // Nothing runs until every answer is in: a running tool holds the lock that an answer needs.
    if (!leaf || !work || !isOurs(work) || isUndecided(work)) return false;
    const { context } = work.question ?? (await readQuestion(store, leaf)) ?? {};
    const state = new TurnState(store, leaf, stateEdits, (edit) =>
      putStateEditIn(store, snapshot.epoch, edit),
    );
    const settle = async (call: ToolCallContent) => {
      const tool = findTool(call.name, originOf(work, call));
      if (!tool && needsPage(work, call)) return false;
      const name = callName(turnId, call.callId);
      await note(store, snapshot.epoch, name);
      // Node warns of a leak if more than ten calls listen to one signal.
      const own = AbortSignal.any([signal]);
      const result = await untilAborted(callTool(store, tool, call, { context, state }, own), own);
      if (!result) return true;
      await note(store, snapshot.epoch, name, ...partsOfOutcome(result)).catch((error: unknown) => {
        if (!hasCode(error, 'too-large')) throw error;
        const excuse = failure(call, 'The tool ran, but its result is too large to store.');
        return note(store, snapshot.epoch, name, excuse);
      });
      return true;
    };
    // All of them end before the lock is let go, even if one could not be stored.
    const outcomes = await Promise.allSettled(callsToRun(work).map(settle));
    state.close();
    const isSettled = outcomes.map((outcome) => {
      if (outcome.status === 'rejected') throw outcome.reason;
      return outcome.value;
    });
    return isSettled.every(Boolean) && !signal.aborted;
  });
}

/** Stores the visitor's answer, unless the approval has one. Gives `false` if nothing here asked for it. */
export async function answerApproval(
  thread: GuardedThread,
  { turnId, approvalId, approved, reason, value }: Answer & { readonly turnId: string },
): Promise<boolean> {
  const { store } = thread;
  // Looked at first, or a second press would be refused as `busy` by the run that the first began.
  const before = await readSnapshot(store, { leafId: turnId });
  const request = answerableIn(before).find((each) => each.approvalId === approvalId);
  if (!request) return before.work !== undefined;
  const wantsValue = approved && isVisitorsCall(request);
  if (request.pageTool && wantsValue !== (value !== undefined)) {
    const wanted = wantsValue ? 'an answer' : 'Approve or Reject';
    throw new ThreadkeepError('invalid', `${request.name} waits for ${wanted}.`);
  }
  await withLease(await admit(thread), async () => {
    const snapshot = await readLocked(thread, { leafId: turnId });
    if (!answerableIn(snapshot).some((each) => each.approvalId === approvalId)) return;
    const answer = { type: 'approval-response', approvalId, approved, reason, value } as const;
    await note(store, snapshot.epoch, `${workPrefix(turnId)}approval/${approvalId}`, answer);
  });
  return true;
}

/** Any call that has yet to start may have been put to the visitor by a tab on another page. */
function answerableIn(snapshot: ThreadSnapshot): ApprovalRequestContent[] {
  const work = openWorkOf(snapshot);
  return [...unansweredIn(snapshot), ...(work ? confirmationsOf(work) : [])];
}

export async function callTool(
  store: ThreadStore,
  tool: Tool | undefined,
  call: ToolCallContent,
  { context, state }: Scope,
  signal: AbortSignal,
): Promise<Outcome> {
  const { callId, name } = call;
  if (!tool?.execute) return failure(call, `There is no tool named ${name}.`);
  const report = (text: string) => store.post({ type: 'progress', callId, text: String(text) });
  try {
    // The run has checked them too, but the tool may have changed while the call waited.
    const reason = whyRefused(jsonSchemaOf(tool), call.arguments);
    if (reason) return failure(call, reason);
    const { value, faults } = await parseArguments(tool, call.arguments);
    if (faults) return failure(call, describeFaults(faults));
    signal.throwIfAborted();
    const { getState, setState } = state;
    const result = await tool.execute(value, {
      ...{ callId, threadId: store.ref.threadId, signal, report },
      ...{ context: structuredClone(context), getState, setState },
    });
    await state.settled();
    return toResult(call, result);
  } catch (error) {
    return failure(call, error instanceof Error ? error.message : String(error));
  }
}

function toResult(call: ToolCallContent, value: unknown): Outcome {
  const files: DataContent[] = [];
  const takeFile = (_: string, blob: unknown) => {
    if (!(blob instanceof Blob)) return blob;
    const name = blob instanceof File ? blob.name : undefined;
    files.push({ type: 'data', blob, ...(name && { name }), resultOf: call.callId });
    return `[File: ${name || blob.type}]`;
  };
  try {
    const result = JSON.parse(JSON.stringify(value ?? null, takeFile)) as JsonValue;
    return { type: 'tool-result', callId: call.callId, result, ...(files.length > 0 && { files }) };
  } catch {
    // Told only of an error, the model would have the tool do its work again.
    return failure(call, 'The tool ran, but its result is not JSON and cannot be shown.');
  }
}
