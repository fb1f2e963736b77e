// LangChain's messages and LangGraph's interrupts as parts, whether they are streamed or stored.
import {
  textOf,
  type ApprovalRequestContent,
  type ApprovalResponseContent,
  type Content,
} from '../model/content.js';
import { defined } from '../model/defined.js';
import { isObject, type JsonObject, type JsonValue } from '../model/json.js';
import { annotation, prose } from './decoding.js';
import { filesOf, partFiles } from './tool-files.js';
import { asObject, asObjects, asString } from './wire.js';

export const messagesIn = (values: JsonValue | undefined) => asObjects(asObject(values).messages);

/** Fields of `additional_kwargs`: the call whose files a message brings, and what it answers. */
export const FILES_OF = 'threadkeep_files_of';
export const ANSWER_TO = 'threadkeep_answer_to';
/** Begins the id that stands for a breakpoint, which has none of its own. The run's id follows. */
export const PAUSE = 'pause:';

export const noteOn = ({ additional_kwargs }: JsonObject, name: string) =>
  asString(asObject(additional_kwargs)[name]);

/** LangChain's middleware writes it as the visitor, and may give it the first question's id. */
export const isSummary = (message: JsonObject) => noteOn(message, 'lc_source') === 'summarization';

export const isQuestion = (message: JsonObject) =>
  message.type === 'human' && !isSummary(message) && !noteOn(message, FILES_OF);

/** The messages at the start of `earlier` that a graph has since dropped, to shorten its context. */
export function trimmedFrom(earlier: readonly JsonObject[], later: readonly JsonObject[]) {
  const isSpoken = (message: JsonObject) => message.type !== 'system' && !isSummary(message);
  const kept = new Set(later.filter(isSpoken).map(({ id }) => id));
  const spoken = earlier.filter(isSpoken);
  const end = spoken.findIndex(({ id }) => kept.has(id));
  return end < 0 ? spoken : spoken.slice(0, end);
}

/** In LangChain a bare string may stand for a block, or for the whole list. */
const blocksIn = ({ content, content_blocks }: JsonObject) =>
  [content ?? content_blocks]
    .flat()
    .map((block) => (typeof block === 'string' ? { text: block } : asObject(block)));

export const textIn = (message: JsonObject) => textOf([{ contents: partsOf(message) }]);

/** The pictures and files of a model's message. */
export const mediaOf = (message: JsonObject): Content[] =>
  filesOf(asString(message.id), blocksIn(message)).map(({ resultOf, ...file }) => file);

/** The parts of a tool's message, or of a model's message or a chunk of one. */
export function partsOf(message: JsonObject): Content[] {
  const id = asString(message.id);
  const { content = message.content_blocks ?? null, tool_call_id: callId } = message;
  if (callId) {
    const isError = message.status === 'error';
    const [result, files] = partFiles(asString(callId), content);
    return [
      {
        type: 'tool-result',
        callId: asString(callId),
        result,
        ...(isError && { isError }),
      },
      ...files,
    ];
  }
  return [
    ...prose('reasoning', id, asObject(message.additional_kwargs).reasoning_content),
    ...blocksIn(message).flatMap((block) => [
      ...prose('reasoning', id, block.thinking ?? block.reasoning),
      ...asObjects(block.summary).flatMap(({ text }) => prose('reasoning', id, text)),
      ...prose('text', id, block.text),
    ]),
    ...asObjects(message.tool_calls).flatMap(({ id, name, args = {} }): Content[] =>
      id
        ? [{ type: 'tool-call', callId: asString(id), name: asString(name), arguments: args }]
        : [],
    ),
  ];
}

/** The sources of a whole message. A chunk does not say where in the message its text is. */
export function sourcesOf(message: JsonObject): Content[] {
  let end = 0;
  return blocksIn(message).flatMap((block) => {
    const [text, start] = [asString(block.text), end];
    end += text.length;
    const whole = { start_index: 0, end_index: block.citations ? [...text].length : undefined };
    return asObjects(block.annotations ?? block.citations).flatMap((note) =>
      annotation(block.citations ? { ...note, ...whole } : note, asString(message.id), text, start),
    );
  });
}

/** The results that end a thread, and the calls beside theirs that have none. */
export function lastCalls(messages: readonly JsonObject[]) {
  const caller = messages.findLastIndex(({ tool_call_id }) => !tool_call_id);
  const results = messages.slice(caller + 1);
  const open = asObjects(messages[caller]?.tool_calls).filter(
    ({ id }) => !results.some(({ tool_call_id }) => tool_call_id === id),
  );
  return { results, open };
}

export function toApproval(
  { id, value = null, response_schema }: JsonObject,
  messages: readonly JsonObject[],
): ApprovalRequestContent {
  const approvalId = asString(id);
  if (approvalId.startsWith(PAUSE))
    return { type: 'approval-request', approvalId, name: 'interrupt', arguments: {}, pause: true };
  const fields = asObject(value);
  const calls = lastCalls(messages).open;
  // Words are truthy, so a tool that may be asking for leave gets none, unless the model wrote the question.
  const wantsWords =
    typeof value === 'string' &&
    (calls.length === 0 || calls.some(({ args }) => Object.values(asObject(args)).includes(value)));
  // Among several calls, a guess could have the visitor approve one for another.
  const call = calls.find(({ id }) => calls.length === 1 || id === fields.tool_call_id);
  // The middleware's schema lists its decisions, of which Approve and Reject give the usual two.
  const schema = fields.type === 'tool_approval' ? undefined : response_schema;
  return defined({
    type: 'approval-request',
    approvalId,
    callId: call && asString(call.id),
    name: asString(call?.name ?? fields.name) || 'interrupt',
    arguments: value,
    message:
      asString(fields.message ?? fields.question ?? fields.description ?? value) || undefined,
    responseSchema: [schema, fields.responseSchema, wantsWords && { type: 'string' }].find(
      isObject,
    ),
  });
}

/** What `interrupt` is to return. LangChain's middleware for approvals wants decisions. */
export function toAnswer(
  { approved, reason, value }: ApprovalResponseContent,
  payload: JsonValue | undefined,
): JsonValue {
  const { type, actionRequests, action_requests: actions = actionRequests } = asObject(payload);
  const decision = approved ? { type: 'approve' } : { type: 'reject', message: reason };
  if (value !== undefined) return value;
  if (actions) return { decisions: asObjects(actions).map(() => decision) };
  return type === 'tool_approval' ? decision : approved;
}
