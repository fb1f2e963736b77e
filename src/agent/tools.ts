import { withLease } from '../guard/with-lease.js';
import { untilAborted } from '../model/abort.js';
import type { Tool } from '../model/client.js';
import type { Answer, ToolCallContent, ToolResultContent } from '../model/content.js';
import { ThreadkeepError } from '../model/errors.js';
import { createId } from '../model/ids.js';
import type { JsonObject, JsonValue } from '../model/json.js';
import { whyRefused } from '../schema/arguments.js';
import type { ThreadStore } from '../storage/thread-store.js';
import { isVisitorsCall } from '../transcript/pending.js';
import { admit, readLocked, type GuardedThread } from './admission.js';
import { openWorkOf, readSnapshot, unansweredIn } from './snapshot.js';
import { failure } from './closing-message.js';
import { callName, callsToRun, isOurs, isUndecided, needsPage, note, workPrefix } from './work.js';

/** A turn's lock is still held for a moment after its end has been announced. */
const PATIENCE_MS = 1000;

/**
 * Runs what can be run of the calls that a turn left. Says whether all of its work is settled, so
 * that the next turn may open. It is not if someone else is at it, or an approval or a tool is missing.
 */
export async function runTools(
  thread: GuardedThread,
  turnId: string,
  findTool: (name: string) => Tool | undefined,
): Promise<boolean> {
  const { store, guard } = thread;
  const { userId, threadId } = store.ref;
  const patience = AbortSignal.timeout(PATIENCE_MS);
  const lease = await guard.acquireAsync(userId, threadId, createId(), patience).catch(() => null);
  if (!lease) return false;
  return withLease(lease, async ({ signal }) => {
    const snapshot = await readLocked(thread, { leafId: turnId });
    const work = openWorkOf(snapshot);
    // Nothing runs until every answer is in: a running tool holds the lock that an answer needs.
    if (!work || !isOurs(work) || isUndecided(work)) return false;
    const settle = async (call: ToolCallContent) => {
      const tool = findTool(call.name);
      if (!tool && needsPage(work, call)) return false;
      const name = callName(turnId, call.callId);
      await note(store, snapshot.epoch, name);
      const result = await untilAborted(callTool(store, tool, call, signal), signal);
      if (result) await note(store, snapshot.epoch, name, result);
      return true;
    };
    // All of them end before the lock is let go, even if one could not be stored.
    const outcomes = await Promise.allSettled(callsToRun(work).map(settle));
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
  const request = unansweredIn(before).find((each) => each.approvalId === approvalId);
  if (!request) return before.work !== undefined;
  const wantsValue = approved && isVisitorsCall(request);
  if (request.pageTool && wantsValue !== (value !== undefined)) {
    const wanted = wantsValue ? 'an answer' : 'Approve or Reject';
    throw new ThreadkeepError('invalid', `${request.name} waits for ${wanted}.`);
  }
  await withLease(await admit(thread), async () => {
    const snapshot = await readLocked(thread, { leafId: turnId });
    if (!unansweredIn(snapshot).some((each) => each.approvalId === approvalId)) return;
    const answer = { type: 'approval-response', approvalId, approved, reason, value } as const;
    await note(store, snapshot.epoch, `${workPrefix(turnId)}approval/${approvalId}`, answer);
  });
  return true;
}

export async function callTool(
  store: ThreadStore,
  tool: Tool | undefined,
  call: ToolCallContent,
  signal: AbortSignal,
): Promise<ToolResultContent> {
  const { callId, name } = call;
  if (!tool?.execute) return failure(call, `There is no tool named ${name}.`);
  // The run has checked them too, but the tool may have changed while the call waited.
  const reason = whyRefused(tool.parameters, call.arguments);
  if (reason) return failure(call, reason);
  const report = (text: string) => store.post({ type: 'progress', callId, text: String(text) });
  try {
    signal.throwIfAborted();
    const context = { callId, threadId: store.ref.threadId, signal, report };
    return toResult(call, await tool.execute(call.arguments as JsonObject, context));
  } catch (error) {
    return failure(call, error instanceof Error ? error.message : String(error));
  }
}

function toResult(call: ToolCallContent, value: unknown): ToolResultContent {
  try {
    const result = JSON.parse(JSON.stringify(value ?? null)) as JsonValue;
    return { type: 'tool-result', callId: call.callId, result };
  } catch {
    // Told only of an error, the model would have the tool do its work again.
    return failure(call, 'The tool ran, but its result is not JSON and cannot be shown.');
  }
}
