import type { Content } from '../model/content.js';
import { isObject, type JsonObject } from '../model/json.js';
import type { ChatMessage, Role } from '../model/message.js';
import { lastCalls, partsOf, sourcesOf, toApproval } from '../protocols/langgraph-messages.js';
import { asObject, asString, parseJson } from '../protocols/wire.js';
import { readInput as readAnthropicInput } from './anthropic.js';
import { base64File, fileAt, fileNote, openAiFile, textFile } from './files.js';
import { readInterrupts, type PendingInterrupts } from './interrupts.js';
import { blocksOf, convertRows, listAt, textAt, toMessage, toQuestion, unknown } from './rows.js';

/** By a message's `type`, its `role` or its class, in small letters and without `Message`. */
const ROLES = new Map<string, Role>([
  ['human', 'user'],
  ['user', 'user'],
  ['ai', 'assistant'],
  ['assistant', 'assistant'],
  ['tool', 'tool'],
  ['system', 'system'],
  ['developer', 'system'],
]);

const FILE_BLOCKS = ['image', 'audio', 'video', 'file', 'text-plain'];

/**
 * LangChain's messages: as a LangGraph server gives them, as instances, or as `toDict` or `toJSON`
 * stores them. Throws `invalid` for one that cannot be read.
 */
export function fromLangChain(
  messages: readonly unknown[],
  options: PendingInterrupts = {},
): ChatMessage[] {
  const interrupts = readInterrupts(options);
  const stored: JsonObject[] = [];
  const converted = convertRows(
    messages,
    ({ id, fields }) => {
      const kind = fields.role ?? fields.type;
      const role = ROLES.get(
        asString(kind)
          .toLowerCase()
          .replace(/message(chunk)?$/, ''),
      );
      if (!role) throw unknown('type', kind);
      if (role === 'tool') textAt(fields, 'tool_call_id');
      const message = { ...fields, id, tool_calls: listAt(fields, 'tool_calls').map(readCall) };
      stored.push(message);
      const row = { id, fields: { metadata: metadataOf(fields) } };
      if (role === 'tool') return toMessage(row, role, partsOf(message));
      const blocks = blocksOf({ content: fields.content ?? fields.content_blocks });
      if (role === 'user') return toQuestion(row, blocks.flatMap(readInput));
      if (role === 'system') return toMessage(row, role, blocks.flatMap(readInput));
      const content = typeof fields.content === 'string' ? fields.content : blocks;
      const files = blocks.flatMap((block) => readFile(block) ?? []);
      const parts = partsOf({ ...message, content });
      return toMessage(row, role, [...parts, ...sourcesOf({ id, content }), ...files]);
    },
    unwrap,
  );
  // The graph will run these when it goes on, so the page must not close them as cancelled.
  const waiting = interrupts.length > 0 ? lastCalls(stored).open.map(({ id }) => id) : [];
  const mark = (part: Content) =>
    part.type === 'tool-call' && waiting.includes(part.callId)
      ? { ...part, serverRun: true }
      : part;
  return [
    ...converted.map((message) => ({ ...message, contents: message.contents.map(mark) })),
    ...interrupts.map((interrupt): ChatMessage => {
      const approval = toApproval(interrupt, stored);
      return { id: approval.approvalId, role: 'assistant', contents: [approval] };
    }),
  ];
}

function unwrap(row: JsonObject): JsonObject {
  const { id, type, data, kwargs } = row;
  // Here `id` is the path of the message's class.
  if (isObject(kwargs) && Array.isArray(id)) return { ...kwargs, type: asString(id.at(-1)) };
  return isObject(data) && type ? { ...data, type, id: data.id || id } : row;
}

/** A message that has a `role` may have its calls in OpenAI's form. */
function readCall(call: JsonObject): JsonObject {
  const { name, arguments: json } = asObject(call.function);
  const whole = { name, args: parseJson(asString(json)), ...call };
  return { id: textAt(whole, 'id'), name: textAt(whole, 'name'), args: whole.args };
}

function readInput(block: JsonObject): Content | Content[] {
  return readFile(block) ?? readAnthropicInput(block);
}

/** LangChain's own blocks, whose fields differ by version and language, and those of OpenAI. */
function readFile(block: JsonObject): Content | undefined {
  const type = asString(block.type);
  const asOpenAi = openAiFile(block);
  if (asOpenAi || block.source || !FILE_BLOCKS.includes(type)) return asOpenAi;
  const { filename = block.filename ?? block.title } = asObject(block.metadata ?? block.extras);
  const anyOfKind = ['file', 'text-plain'].includes(type) ? undefined : `${type}/*`;
  const mediaType = block.mimeType || block.mime_type || anyOfKind;
  const data = asString(block.data ?? block.base64);
  if (block.url) return fileAt(block.url, mediaType, filename);
  if (data) return base64File(data, mediaType, filename);
  return block.text ? textFile(asString(block.text), mediaType, filename) : fileNote(filename);
}

/** What a message holds beside its parts, under LangChain's names. */
function metadataOf(fields: JsonObject): JsonObject | undefined {
  const { name, artifact, response_metadata, usage_metadata } = fields;
  // These two are parts already.
  const { tool_calls, reasoning_content, ...additional_kwargs } = asObject(
    fields.additional_kwargs,
  );
  const kept = Object.entries({
    name,
    artifact,
    additional_kwargs,
    response_metadata,
    usage_metadata,
  }).filter(([, value]) => (isObject(value) ? Object.keys(value).length > 0 : value));
  return kept.length > 0 ? Object.fromEntries(kept) : undefined;
}
