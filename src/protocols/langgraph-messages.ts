// LangChain's messages and LangGraph's interrupts as parts, whether they are streamed or stored.
import type { ApprovalRequestContent, ApprovalResponseContent, Content } from '../model/content.js';
import { defined } from '../model/defined.js';
import type { JsonObject, JsonValue } from '../model/json.js';
import { annotation, prose } from './decoding.js';
import { partFiles } from './tool-files.js';
import { asObject, asObjects, asString, isObject } from './wire.js';

export const messagesIn = (values: JsonValue | undefined) => asObjects(asObject(values).messages);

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
    ...prose('text', id, content),
    ...asObjects(content).flatMap((block) => [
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
  return asObjects(message.content ?? message.content_blocks).flatMap((block) => {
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
  const fields = asObject(value);
  const calls = lastCalls(messages).open;
  // Among several calls, a guess could have the visitor approve one for another.
  const call = calls.find(({ id }) => calls.length === 1 || id === fields.tool_call_id);
  return defined({
    type: 'approval-request',
    approvalId: asString(id),
    callId: call && asString(call.id),
    name: asString(call?.name ?? fields.name) || 'interrupt',
    arguments: value,
    message:
      asString(fields.message ?? fields.question ?? fields.description ?? value) || undefined,
    responseSchema: [response_schema, fields.responseSchema].find(isObject),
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
