import { contentsOf, type Content } from '../model/content.js';
import { defined } from '../model/defined.js';
import type { JsonObject } from '../model/json.js';
import type { ChatMessage } from '../model/message.js';
import { NAME, toRequest } from '../protocols/ag-ui-interrupts.js';
import { finishCall, prose } from '../protocols/decoding.js';
import { partFiles } from '../protocols/tool-files.js';
import { asObject, asString, stringify } from '../protocols/wire.js';
import { base64File, fileAt, fileNote } from './files.js';
import { readInterrupts, type PendingInterrupts } from './interrupts.js';
import {
  blocksOf,
  convertRows,
  listAt,
  textAt,
  textPart,
  toMessage,
  unknown,
  type Row,
} from './rows.js';

/**
 * AG-UI's `Message`s. Reasoning, results and activities join the answer that they belong to, as
 * they do while it streams. Throws `invalid` for a message that cannot be read.
 */
export function fromAgUi(
  messages: readonly unknown[],
  options: PendingInterrupts = {},
): ChatMessage[] {
  const joined: ChatMessage[] = [];
  /** How far the last of those has come, if it is a reply that may go on. */
  let stage: 'unnamed' | 'named' | undefined;
  for (const { fields, message } of convertRows(messages, (row) => ({
    ...row,
    message: read(row),
  }))) {
    const isAnswer = fields.role === 'assistant';
    const last = stage && message.role === 'assistant' ? joined.pop() : undefined;
    joined.push(last ? join(last, message, isAnswer && stage === 'unnamed') : message);
    const goesOn =
      !isAnswer ||
      !!fields.subagentRunId ||
      message.contents.some(({ type }) => type === 'tool-call');
    if (message.role !== 'assistant' || !goesOn) stage = undefined;
    else stage = isAnswer || stage === 'named' ? 'named' : 'unnamed';
  }
  const approvals = readInterrupts(options).map((interrupt) => toApproval(interrupt, joined));
  const [first] = approvals;
  if (first) {
    const asking: ChatMessage = { id: first.approvalId, role: 'assistant', contents: approvals };
    const last = joined.at(-1)?.role === 'assistant' ? joined.pop() : undefined;
    joined.push(last ? join(last, asking, false) : asking);
  }
  return joined.map(markServerRun);
}

/** A reply has the id of its first message in the assistant's role. */
function join(reply: ChatMessage, next: ChatMessage, takesId: boolean): ChatMessage {
  return defined({
    id: takesId ? next.id : reply.id,
    role: reply.role,
    contents: [...reply.contents, ...next.contents],
    metadata: (reply.metadata ?? next.metadata) && { ...reply.metadata, ...next.metadata },
  });
}

/** A call that has its result or its approval beside it is not left to the page. */
function markServerRun(message: ChatMessage): ChatMessage {
  const taken = new Set(
    message.contents.map((part) => part.type !== 'tool-call' && 'callId' in part && part.callId),
  );
  const mark = (part: Content) =>
    part.type === 'tool-call' && taken.has(part.callId) ? { ...part, serverRun: true } : part;
  return { ...message, contents: message.contents.map(mark) };
}

function read(row: Row): ChatMessage {
  const { id, fields } = row;
  const { role, content = null, error, encryptedValue } = fields;
  const echo = encryptedValue ? { [NAME]: { encryptedValue } } : undefined;
  const subagentId = asString(fields.subagentRunId) || undefined;
  const reply = (...parts: Content[]) =>
    toMessage(
      row,
      'assistant',
      parts.map((part) => defined({ ...part, subagentId })),
    );
  switch (role) {
    case 'user':
      return toMessage(row, role, blocksOf(fields).flatMap(readInput));
    case 'system':
    case 'developer':
      return toMessage(row, 'system', blocksOf(fields).flatMap(textPart));
    case 'reasoning':
      return reply(...prose('reasoning', id, textAt(fields, 'content'), echo));
    case 'assistant':
      return reply(
        ...prose('text', id, content === null ? '' : textAt(fields, 'content'), echo),
        ...listAt(fields, 'toolCalls').map((call) => readCall(call, id)),
      );
    case 'tool': {
      const callId = textAt(fields, 'toolCallId');
      const [result, files] = partFiles(callId, content);
      const outcome = error ? { result: error, isError: true } : { result };
      return reply({ type: 'tool-result', id, callId, ...outcome }, ...files);
    }
    case 'activity':
      return reply({ type: 'custom', id, name: textAt(fields, 'activityType'), data: content });
    default:
      throw unknown('role', role);
  }
}

function readInput(block: JsonObject): Content | Content[] {
  const type = asString(block.type);
  if (type === 'text') return textPart(block);
  // The form of the protocol's early versions.
  if (type === 'binary') {
    const { data, url, mimeType, filename } = block;
    if (data) return base64File(asString(data), mimeType, filename);
    return url ? fileAt(url, mimeType, filename) : fileNote(filename);
  }
  if (!['image', 'audio', 'video', 'document'].includes(type)) throw unknown('part', block.type);
  const source = asObject(block.source);
  const { filename } = asObject(block.metadata);
  const mediaType = source.mimeType ?? (type === 'document' ? undefined : `${type}/*`);
  if (source.type === 'file') return fileNote(filename);
  const toFile = source.type === 'data' ? base64File : fileAt;
  return toFile(textAt(source, 'value'), mediaType, filename);
}

function readCall(call: JsonObject, parentMessageId: string): Content {
  const called = asObject(call.function);
  return finishCall({
    callId: textAt(call, 'id'),
    name: textAt(called, 'name'),
    json: stringify(called.arguments ?? ''),
    echo: { [NAME]: defined({ parentMessageId, encryptedValue: call.encryptedValue }) },
  });
}

function toApproval(interrupt: JsonObject, messages: readonly ChatMessage[]) {
  const calls = contentsOf(messages, 'tool-call');
  return toRequest(
    interrupt,
    calls.findLast(({ callId }) => callId === interrupt.toolCallId),
  );
}
