import type { ChatRequest } from '../model/client.js';
import { contentsOf } from '../model/content.js';
import { defined } from '../model/defined.js';
import { ThreadkeepError } from '../model/errors.js';
import type { JsonObject } from '../model/json.js';
import type { ChatMessage } from '../model/message.js';
import { describeTool, encodeInput, NO_RESULT, nonEmpty, simplify } from './encoding.js';
import { lastCalls, messagesIn, toAnswer } from './langgraph-messages.js';
import { ORIGINAL_ID, threadUrl, toUuid } from './langgraph-threads.js';
import type { ProtocolService } from './protocol.js';
import { below } from './runs.js';
import { asObject, asObjects, isObject, stringify } from './wire.js';

/** Gives the run what the thread's state lacks: a question, the page's results, or answers. */
export async function route(body: JsonObject, request: ChatRequest, service: ProtocolService) {
  const { threadId, messages } = request;
  await service.call('POST', below(service.endpoint, 'threads'), {
    thread_id: toUuid(threadId),
    if_exists: 'do_nothing',
    metadata: { ...asObject(body.metadata), [ORIGINAL_ID]: threadId },
  });
  const { values, checkpoint } = await findStart(request, service);
  const last = messages.slice(-1);
  const questions = last.filter(({ role }) => role === 'user');
  const answers = contentsOf(last, 'approval-response').map((response) => {
    const { approvalId } = response;
    const asked = contentsOf(messages, 'approval-request').findLast(
      (each) => each.approvalId === approvalId,
    );
    return [approvalId, toAnswer(response, asked?.arguments)] as const;
  });
  const { results, open } = lastCalls(messagesIn(values));
  const added = open.flatMap(({ id, name }) => {
    const found = contentsOf(messages, 'tool-result').findLast(({ callId }) => callId === id);
    const { result = NO_RESULT, isError = !found } = found ?? {};
    const outcome = { content: stringify(result), status: isError ? 'error' : 'success' };
    // A provider refuses a question after a call that Stop or an interrupt left open.
    return found || questions.length > 0
      ? { type: 'tool', tool_call_id: id, name, ...outcome }
      : [];
  });
  const update = {
    ...request.changedState,
    messages: [
      // The state shows the results of a step that is half done, but new input discards that step.
      ...(added.length > 0 ? results : []),
      ...added,
      ...(await Promise.all(questions.map(encodeQuestion))),
    ],
  };
  return {
    url: threadUrl(service, threadId, 'runs', 'stream'),
    body: {
      ...body,
      checkpoint,
      ...withContext(body, request),
      ...(answers.length > 0
        ? { command: { resume: Object.fromEntries(answers), update } }
        : { input: update }),
    },
  };
}

/** What the graph's nodes are told of the page, and of the visitor's choices. */
function withContext(body: JsonObject, request: ChatRequest): JsonObject {
  const { instructions, context = {}, options } = request;
  const asked = { ...(isObject(context) ? context : { context }), ...options };
  const told = defined({ instructions, tools: nonEmpty(request.tools.map(describeTool)) });
  // Some servers refuse a `context` beside a `config`, so none goes without need.
  if (Object.keys({ ...asked, ...told }).length === 0) return {};
  const { configurable } = asObject(body.config);
  return configurable && Object.keys(told).length === 0 && !body.context
    ? {
        config: { ...asObject(body.config), configurable: { ...asked, ...asObject(configurable) } },
      }
    : { context: { ...asked, ...told, ...asObject(body.context) } };
}

/** The thread's state, or else the checkpoint from before the question that is replaced. */
async function findStart({ threadId, replacesMessageId }: ChatRequest, service: ProtocolService) {
  const isBefore = ({ values }: JsonObject) =>
    !messagesIn(values).some(({ id = null }) => id === replacesMessageId);
  const head = asObject(await service.call('GET', threadUrl(service, threadId, 'state')));
  if (isBefore(head)) return { ...head, checkpoint: undefined };
  // These checkpoints have the state as each run found it. That is the whole thread, so few are read.
  for (let limit = 1; ; limit *= 4) {
    const states = asObjects(
      await service.call('POST', threadUrl(service, threadId, 'history'), {
        limit,
        metadata: { source: 'input' },
      }),
    );
    const found = states.find(isBefore);
    if (found) return found;
    if (states.length < limit)
      throw new ThreadkeepError('refused', 'It has no earlier checkpoint.');
  }
}

/** Blocks of this form are read by LangChain from before version 1 as well. */
const fileBlock = (source: JsonObject, type = '', filename?: string) => ({
  type: /^(image|audio)/.exec(type)?.[1] ?? 'file',
  ...source,
  mime_type: type,
  metadata: { filename },
});

async function encodeQuestion(message: ChatMessage): Promise<JsonObject> {
  const parts = await encodeInput(message, 'langgraph', {
    text: (text) => ({ type: 'text', text }),
    file: ({ type, name, base64 }) =>
      fileBlock({ source_type: 'base64', data: base64 }, type, name),
    link: ({ url, type, name }) => fileBlock({ source_type: 'url', url }, type, name),
  });
  return { type: 'human', id: message.id, content: simplify(parts) };
}
