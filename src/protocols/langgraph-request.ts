import type { ChatRequest } from '../model/client.js';
import { contentsOf, filesIn, textOf } from '../model/content.js';
import { defined } from '../model/defined.js';
import { isObject, type JsonObject } from '../model/json.js';
import type { ChatMessage } from '../model/message.js';
import { describeTool, encodeInput, NO_RESULT, nonEmpty, simplify } from './encoding.js';
import { goingOn, isRetry } from './going-on.js';
import { Checkpoints, findStart, interruptsIn, type Start } from './langgraph-checkpoints.js';
import { READ_STATE } from './langgraph-events.js';
import {
  ANSWER_TO,
  FILES_OF,
  lastCalls,
  messagesIn,
  noteOn,
  PAUSE,
  toAnswer,
  toApproval,
} from './langgraph-messages.js';
import { ORIGINAL_ID, threadUrl, toUuid } from './langgraph-threads.js';
import type { ProtocolService } from './protocol.js';
import { below } from './runs.js';
import { withToolFiles } from './tool-files.js';
import { asObject, stringify } from './wire.js';

/** From this many characters on, a state is too long to be sent again after every step. */
const LONG_STATE = 1_000_000;

/** Gives the run what the thread's state lacks: a question, the page's results, or answers. */
export async function route(body: JsonObject, request: ChatRequest, service: ProtocolService) {
  const { threadId } = request;
  const reading = { url: threadUrl(service, threadId, 'history'), body: { limit: 1 } };
  if (body === READ_STATE) return reading;
  await service.call('POST', below(service.endpoint, 'threads'), {
    thread_id: toUuid(threadId),
    if_exists: 'do_nothing',
    metadata: { ...asObject(body.metadata), [ORIGINAL_ID]: threadId },
  });
  const checkpoints = new Checkpoints(service, threadId);
  const head = await checkpoints.read();
  const found = await findStart(request, checkpoints, head);
  const { start } = found;
  const waiting = start === head ? await checkpoints.waitingIn(head) : interruptsIn(start);
  const fields = await inputFor(request, found, waiting);
  if (!fields) return reading;
  // A run that goes on has to begin with the state, which holds what the failed one did.
  const isLong = !isRetry(request) && JSON.stringify([start.values, fields]).length > LONG_STATE;
  return {
    url: threadUrl(service, threadId, 'runs', 'stream'),
    body: {
      ...body,
      ...(isLong && !request.body?.stream_mode && { stream_mode: ['messages-tuple', 'updates'] }),
      checkpoint: start === head ? undefined : start.checkpoint,
      ...withContext(body, request),
      ...fields,
    },
  };
}

/** The run's `input` or `command`. Gives nothing if the graph has to stay where it waits. */
async function inputFor(
  request: ChatRequest,
  { start, hasQuestion, removed = [] }: Start,
  waiting: readonly JsonObject[],
) {
  const { messages, changedState } = request;
  const retry = isRetry(request);
  const last = messages.slice(-1);
  const question = last.find(({ role }) => role === 'user');
  const stored = messagesIn(start.values);
  const failed = interruptsIn(start, true);
  const asked = [...waiting, ...failed];
  // A step that threw is tried again, but a tool that was stopped may have run to its end.
  const told = request.replaced?.finishReason === 'stopped' ? goingOn(request) : request;
  const answers = contentsOf(told.messages.slice(-1), 'approval-response').flatMap((response) => {
    const interrupt = asked.find(({ id }) => id === response.approvalId);
    return interrupt ? [[response.approvalId, toAnswer(response, interrupt.value)] as const] : [];
  });
  const hasArrived = retry && (!question || hasQuestion);
  const [only, ...others] = [...(retry ? failed : []), ...(hasArrived ? [] : waiting)].map((each) =>
    toApproval(each, stored),
  );
  const isAnswer =
    question?.contents.some(({ type }) => type === 'text') &&
    only?.responseSchema?.type === 'string' &&
    !only.responseSchema.enum &&
    others.length + lastCalls(stored).open.length === 0;
  if (isAnswer) answers.push([only.approvalId, textOf(last)]);
  const isNew = question && !hasArrived;
  const added = await resultsFor(stored, told, Boolean(isNew));
  added.unshift(...removed.map(({ id }) => ({ type: 'remove', id, content: '' })));
  // A node that asks again has not saved its earlier answers, which this update would replace.
  if (answers.length > 0 && !hasArrived)
    added.push(...stored.slice(stored.findLastIndex((each) => !noteOn(each, ANSWER_TO)) + 1));
  if (isNew)
    added.push(
      await encodeHuman(question, isAnswer ? { [ANSWER_TO]: only.message ?? '' } : undefined),
    );
  // The step that failed still has the update that came with its answer, which another would replace.
  const update =
    hasArrived && failed.length > 0 && added.length === 0
      ? undefined
      : { ...changedState, messages: added };

  const [[id, answer] = []] = answers;
  if (id?.startsWith(PAUSE)) {
    const hasUpdate = added.length > 0 || (changedState && !retry);
    return answer ? (hasUpdate ? { command: { update } } : { input: null }) : undefined;
  }
  if (id) return { command: { resume: Object.fromEntries(answers), update } };
  if (added.length > 0) return { input: update };
  // With no input a graph goes on from its last checkpoint, and would pass a breakpoint unasked.
  return waiting.length > 0 ? undefined : { input: null };
}

/**
 * The page's results for the calls that a thread leaves open, and then their files.
 *
 * @param closesAll A provider refuses a question after a call that Stop or an interrupt left open.
 */
async function resultsFor(
  stored: readonly JsonObject[],
  request: ChatRequest,
  closesAll: boolean,
): Promise<JsonObject[]> {
  const { messages } = request;
  const { results, open } = lastCalls(stored);
  const added: JsonObject[] = [];
  const files: JsonObject[] = [];
  for (const { id, name } of open) {
    const found = contentsOf(messages, 'tool-result').findLast(({ callId }) => callId === id);
    if (!found && !closesAll) continue;
    const { result = NO_RESULT, isError = !found } = found ?? {};
    const outcome = { content: stringify(result), status: isError ? 'error' : 'success' };
    added.push({ type: 'tool', tool_call_id: id, name, ...outcome });
    const holder = messages.filter(({ contents }) => found && contents.includes(found));
    const contents = filesIn(holder).filter(({ resultOf }) => resultOf === id);
    // Every provider takes a file from the user, and not all take one from a tool.
    const [, brought] = withToolFiles({
      ...request,
      messages: [{ role: 'tool', contents }],
    }).messages;
    if (brought) files.push(await encodeHuman(brought, { [FILES_OF]: id }));
  }
  // The state shows the results of a step that is half done, but new input discards that step.
  return added.length > 0 ? [...results, ...added, ...files] : [];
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

/** Blocks of this form are read by LangChain from before version 1 as well. */
const fileBlock = (source: JsonObject, type = '', filename?: string) => ({
  type: /^(image|audio)/.exec(type)?.[1] ?? 'file',
  ...source,
  mime_type: type,
  metadata: { filename },
});

async function encodeHuman(message: ChatMessage, notes?: JsonObject): Promise<JsonObject> {
  const parts = await encodeInput(message, 'langgraph', {
    text: (text) => ({ type: 'text', text }),
    file: ({ type, name, base64 }) =>
      fileBlock({ source_type: 'base64', data: base64 }, type, name),
    link: ({ url, type, name }) => fileBlock({ source_type: 'url', url }, type, name),
  });
  return { type: 'human', id: message.id, content: simplify(parts), additional_kwargs: notes };
}
