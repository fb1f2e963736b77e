// What to tell a Cloudflare agent, which keeps one list of messages and answers its end.
import type { ChatRequest } from '../model/client.js';
import { contentsOf } from '../model/content.js';
import { ThreadkeepError } from '../model/errors.js';
import type { JsonObject } from '../model/json.js';
import { NO_RESULT } from '../model/no-result.js';
import { NAME } from './ai-sdk-request.js';
import { echoOf } from './encoding.js';
import { isRetry, workDone } from './going-on.js';
import type { ProtocolService } from './protocol.js';
import { below, fill } from './runs.js';
import { asObjects, asString, stringify } from './wire.js';

/** A thread's own agent, over HTTP. Its name goes at `{threadId}`, or else below the endpoint. */
export function agentUrl(endpoint: string, threadId: string, ...path: string[]): URL {
  const url = endpoint.replace(/^ws/, 'http');
  const named = fill(url, threadId);
  return below(named, ...(named === url ? [threadId] : []), ...path);
}

export async function readMessages(service: ProtocolService, threadId: string) {
  const held = await service.call('GET', agentUrl(service.endpoint, threadId, 'get-messages'));
  if (Array.isArray(held)) return asObjects(held);
  throw new ThreadkeepError('bad-response', 'The answer was not that of a Cloudflare chat agent.');
}

/** The results and approvals that the agent waits for, and those that the request ends with. */
export function answersFor({ messages }: ChatRequest, held: JsonObject[]): JsonObject[] {
  const calls = held.flatMap(({ parts }) => asObjects(parts));
  const requests = contentsOf(messages, 'approval-request');
  return messages.flatMap((message) => {
    const answers = new Map<string | undefined, JsonObject>();
    for (const { approvalId, approved } of contentsOf([message], 'approval-response')) {
      const request = requests.find((each) => each.approvalId === approvalId);
      answers.set(request?.callId, { type: 'cf_agent_tool_approval', approved });
    }
    // A page's tool may have been approved too, which is nothing to the agent.
    for (const { callId, result, isError } of contentsOf([message], 'tool-result')) {
      const failure = { state: 'output-error', errorText: stringify(result) };
      const outcome = isError ? failure : { output: result };
      answers.set(callId, { type: 'cf_agent_tool_result', ...outcome });
    }
    return [...answers].flatMap(([toolCallId, answer]) => {
      const call = toolCallId && calls.findLast((part) => part.toolCallId === toolCallId);
      if (!call) return [];
      const isAwaited =
        call.state === 'input-available' ||
        call.state === 'approval-requested' ||
        (call.state === 'approval-responded' && answer.errorText);
      return isAwaited || message === messages.at(-1) ? { ...answer, toolCallId } : [];
    });
  });
}

/**
 * For Retry of a reply whose tools have begun: a result for each. One that the agent has already
 * changes nothing, but has it go on from there, where asking anew would run them again.
 */
export function reminderFor(request: ChatRequest, held: JsonObject[]): JsonObject[] {
  const { messages } = request;
  const question = messages.findLast(({ role }) => role === 'user');
  if (!isRetry(request) || held.at(-2)?.id !== question?.id) return [];
  if (question !== messages.at(-1) && workDone(request).length === 0) return [];
  const lost = { state: 'output-error', errorText: NO_RESULT.interrupted };
  return asObjects(held.at(-1)?.parts)
    .filter(({ state }) => /available|error|responded/.test(asString(state)))
    .map(({ toolCallId }) => ({ type: 'cf_agent_tool_result', toolCallId, ...lost }));
}

/**
 * The messages that bring the agent's list to the branch in view. The agent adds what it lacks,
 * but takes a request with nothing new for the whole list, and deletes the rest. Its own copies
 * are the ones sent back, since ours may be masked or cut to a budget.
 */
export function changeFor(request: ChatRequest, ours: JsonObject[], held: JsonObject[]) {
  const placeOf = (id: unknown) => held.findIndex((message) => message.id === id);
  const shared = ours.findLastIndex(({ id }) => placeOf(id) >= 0);
  const added = ours.slice(shared + 1);
  const end = placeOf(ours[shared]?.id) + 1;
  const replaced = placeOf(request.replacesMessageId);
  const written = contentsOf(request.messages, 'custom').map(
    (part) => echoOf(part, NAME)?.messageId,
  );
  const wasDropped = added.some(({ id }) => written.includes(id));
  if (added.length === 0 || wasDropped) return { kept: held.slice(0, end), added };
  if (replaced >= 0) return { kept: held.slice(0, replaced), added };
  // Whatever else the agent holds was written from another device, and stays.
  return { added: end < held.length ? added.filter(({ role }) => role === 'user') : added };
}
