// Where Mastra departs from AG-UI and the AI SDK. See `MastraAgent` in `@ag-ui/mastra`, and
// `handleChatStream` in `@mastra/ai-sdk`.
import type { ChatRequest } from '../model/client.js';
import { contentsOf, type ApprovalRequestContent, type Content } from '../model/content.js';
import { defined } from '../model/defined.js';
import type { JsonObject } from '../model/json.js';
import type { ChatMessage } from '../model/message.js';
import { describeTool, echoOf } from './encoding.js';
import { asObject, asString, parseJson } from './wire.js';

const NAME = 'mastra';

export const isMastra = (event: JsonObject) => !!asObject(event.metadata).mastra;

/** What an AG-UI interrupt is for. A run that resumes one reads no new message. */
export function readMastraInterrupt({ metadata }: JsonObject) {
  const { toolName, args: input } = asObject(asObject(metadata).mastra);
  return toolName ? { toolName, input, echo: { skipsMessages: true } } : undefined;
}

/** Notes in a reply which of Mastra's threads remembers it. */
export function memoryMark(thread: string): Content {
  return {
    type: 'custom',
    id: NAME,
    name: `${NAME}.thread`,
    data: null,
    echo: { [NAME]: { thread } },
  };
}

/**
 * The thread that remembers a request's branch, if Mastra has answered on it. Its memory is one list
 * that only grows, so each new version of a turn takes the branch's messages to a thread of its own.
 */
export function memoryThread(request: ChatRequest): string | undefined {
  const { threadId, turnId, messages, replaced, isRemembered } = request;
  const marks = contentsOf([...messages, ...(replaced?.output ?? [])], 'custom');
  const thread = marks.map((part) => asString(echoOf(part, NAME)?.thread)).findLast(Boolean);
  if (!thread || isRemembered) return undefined;
  // A paused run can be resumed only in the thread that it began in.
  const isResuming = contentsOf(messages.slice(-1), 'approval-response').length > 0;
  return replaced && !isResuming ? `${threadId}-${turnId}` : thread;
}

/** In a UI stream, an approval and a suspended tool are each a data part. */
export function readMastraPause({ type, data }: JsonObject): ApprovalRequestContent | undefined {
  const isSuspended = type === 'data-tool-call-suspended';
  const { runId, toolCallId, toolName, args, suspendPayload, resumeSchema } = asObject(data);
  if (!runId || (!isSuspended && type !== 'data-tool-call-approval')) return undefined;
  const schema = asObject(parseJson(asString(resumeSchema)) ?? resumeSchema);
  const { message, ...details } = asObject(suspendPayload);
  return defined({
    type: 'approval-request',
    // The routes for versions 6 and 7 have just sent an approval with this id, which this replaces.
    approvalId: `${asString(runId)}::${asString(toolCallId)}`,
    callId: asString(toolCallId),
    name: asString(toolName),
    arguments: args ?? details,
    message: asString(message ?? suspendPayload) || undefined,
    responseSchema: isSuspended && schema.type ? schema : undefined,
    echo: { [NAME]: { runId, isSuspended } },
  } as const);
}

/** A suspended tool is no approval to the route, which would resume it with a refusal as its answer. */
export const isSuspension = (part: Content) => !!echoOf(part, NAME)?.isSuspended;

/** What `chatRoute` reads beside `messages`: the page's tools, and the answer to a pause. */
export function mastraFields({ tools, messages }: ChatRequest): JsonObject {
  const described = tools
    .map(describeTool)
    .map(({ name, description, parameters }) => [name, { description, inputSchema: parameters }]);
  const clientTools = tools.length > 0 ? (Object.fromEntries(described) as JsonObject) : undefined;
  return { clientTools, ...resumeOf(messages) };
}

function resumeOf(messages: readonly ChatMessage[]): JsonObject | undefined {
  const [answer] = contentsOf(messages.slice(-1), 'approval-response');
  const asked = contentsOf(messages, 'approval-request').findLast(
    ({ approvalId }) => approvalId === answer?.approvalId,
  );
  const { runId, isSuspended } = echoOf(asked, NAME) ?? {};
  if (!answer || !runId || (isSuspended && !answer.approved)) return undefined;
  const { approved, reason, value } = answer;
  return { runId, toolCallId: asked?.callId, resumeData: value ?? { approved, reason } };
}
