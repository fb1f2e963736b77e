import type { Content } from '../model/content.js';
import { defined } from '../model/defined.js';
import type { JsonObject } from '../model/json.js';
import type { ChatMessage } from '../model/message.js';
import { STEERING, STEP } from '../protocols/ai-sdk-request.js';
import { echo, Reply } from '../protocols/ai-sdk-reply.js';
import { asObject, asString } from '../protocols/wire.js';
import { fileAt } from './files.js';
import { convertRows, invalid, listAt, textAt, textPart, toMessage, unknown } from './rows.js';

/** For each state of a tool's part, the chunk that ends it, if one does. */
const OUTCOMES = new Map([
  ['input-streaming', undefined],
  ['input-available', undefined],
  ['approval-requested', undefined],
  ['approval-responded', undefined],
  ['output-available', 'tool-output-available'],
  ['output-error', 'tool-output-error'],
  ['output-denied', 'tool-output-denied'],
]);

/** The parts that are stored just as their chunks are sent. */
const WHOLE = /^(data-|source-|custom$|reasoning-file$)/;

/** The AI SDK's `UIMessage`s, from version 5 on. Throws `invalid` for one that cannot be read. */
export function fromUIMessages(messages: readonly unknown[]): ChatMessage[] {
  return convertRows(messages, (row) => {
    const { role, parts } = row.fields;
    if (role !== 'user' && role !== 'assistant' && role !== 'system') throw unknown('role', role);
    if (!parts) throw invalid('It has no “parts”.');
    // The protocol's own reader is given each part as the chunks that made it.
    const reply = new Reply();
    let steps = 0;
    const contents = listAt(row.fields, 'parts').flatMap((part): Content | Content[] => {
      const type = asString(part.type);
      if (type === 'text' && role !== 'assistant') return textPart(part);
      if (type === 'file') return readFile(part);
      if (type === 'step-start') {
        const marker = { id: `step:${steps++}`, name: STEP, data: null };
        return { type: 'custom', ...marker, ...echo({ messageId: row.id }) };
      }
      if (type === 'steering-message') return { type: 'custom', name: STEERING, data: part };
      if (type === 'dynamic-tool' || type.startsWith('tool-')) return readTool(part, reply);
      if (WHOLE.test(type)) return reply.read(part);
      if (type !== 'text' && type !== 'reasoning') throw unknown('part', part.type);
      reply.read({ type: `${type}-start` });
      const delta = textAt(part, 'text');
      return reply.read({ ...part, id: undefined, type: `${type}-delta`, delta });
    });
    return toMessage(row, role, contents);
  });
}

function readFile({ url, mediaType, filename, providerMetadata }: JsonObject): Content {
  return { ...fileAt(url, mediaType, filename), ...echo({ providerMetadata }) };
}

function readTool(part: JsonObject, reply: Reply): Content[] {
  const state = asString(part.state);
  if (!OUTCOMES.has(state)) throw unknown('tool state', part.state);
  const isDynamic = part.type === 'dynamic-tool';
  const call = {
    ...part,
    toolCallId: textAt(part, 'toolCallId'),
    toolName: isDynamic ? textAt(part, 'toolName') : asString(part.type).slice('tool-'.length),
    dynamic: isDynamic || undefined,
  };
  const read = (type: string | undefined, fields: JsonObject) =>
    type ? reply.read({ ...call, ...fields, type }) : [];
  const opening = state === 'input-streaming' ? 'tool-input-start' : 'tool-input-available';
  const approval = asObject(part.approval);
  const approvalId = part.approval || state.startsWith('approval') ? textAt(approval, 'id') : '';
  const { approved, signature, inputSchemaInput } = approval;
  const reason = asString(approval.reason) || undefined;
  return [
    ...read(opening, { providerMetadata: part.callProviderMetadata }),
    ...read(approvalId && 'tool-approval-request', { approvalId, signature, inputSchemaInput }),
    ...(typeof approved === 'boolean'
      ? [defined({ type: 'approval-response', approvalId, approved, reason } as const)]
      : []),
    ...read(OUTCOMES.get(state), { providerMetadata: part.resultProviderMetadata }),
  ];
}
