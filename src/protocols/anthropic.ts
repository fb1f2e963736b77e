import type { Content } from '../model/content.js';
import { ThreadkeepError } from '../model/errors.js';
import type { JsonObject } from '../model/json.js';
import type { ChatResponseUpdate, FinishReason } from '../model/message.js';
import {
  encode,
  hasThinking,
  NAME,
  OPAQUE_BLOCK,
  REMEDIES,
  THINKING,
} from './anthropic-request.js';
import { markThinking } from './bound-thinking.js';
import {
  announceCall,
  ArrivingCalls,
  citation,
  finishCall,
  prose,
  updatesOf,
  usageOf,
} from './decoding.js';
import { MAX_RESUMES } from './limits.js';
import type { Exchange, Protocol } from './protocol.js';
import { withRemedies } from './remedies.js';
import { withToolFiles } from './tool-files.js';
import { asNumber, asObject, asObjects, asString, parseJson } from './wire.js';

const FINISH_REASONS = new Map<unknown, FinishReason>([
  ['tool_use', 'tool-calls'],
  ['max_tokens', 'length'],
  ['model_context_window_exceeded', 'length'],
  ['pause_turn', 'length'],
  ['refusal', 'content-filter'],
]);

/** Anthropic's Messages API. */
export const anthropic: Protocol = {
  headers: {
    'anthropic-version': '2023-06-01',
    'anthropic-dangerous-direct-browser-access': 'true',
  },
  encode: (request) => encode(withToolFiles(request)),
  decode: withRemedies(
    (events, exchange) =>
      markThinking(
        decode(events, exchange),
        withToolFiles(exchange.request),
        THINKING,
        hasThinking(exchange.body),
      ),
    REMEDIES,
  ),
  toEvents: (reply) =>
    Array.isArray(reply.content)
      ? [
          ...asObjects(reply.content).flatMap((content_block, index) => [
            { type: 'content_block_start', index, content_block },
            { type: 'content_block_stop', index },
          ]),
          { type: 'message_delta', delta: reply, usage: reply.usage },
          { type: 'message_stop' },
        ]
      : [],
};

interface Block {
  readonly id: string;
  /** The block as the service would have sent it whole. */
  value: JsonObject;
  json: string;
  /** Where its text begins in its part, and the sources that support all of that text. */
  readonly start: number;
  readonly sources: JsonObject[];
}

async function* decode(
  events: AsyncIterable<JsonObject>,
  { body, send }: Exchange,
): AsyncGenerator<ChatResponseUpdate> {
  const blocks: Block[] = [];
  let inputTokens = 0;
  let outputTokens = 0;
  for (let resumes = 0; ; resumes++) {
    const end = yield* decodeMessage(events, blocks);
    if (!end) return;
    const count = (field: string) => end.counts.get(`${field}_tokens`) ?? 0;
    inputTokens += count('input') + count('cache_read_input') + count('cache_creation_input');
    outputTokens += count('output');
    if (end.counts.size > 0) yield { contents: [], ...usageOf(inputTokens, outputTokens) };
    // The service says not to run such a reply's calls.
    if (end.reason === 'schema_enforcement_failed')
      throw new ThreadkeepError('server-error', 'The reply did not match its schema.');
    if (end.reason !== 'pause_turn' || resumes === MAX_RESUMES) {
      yield { contents: [], finishReason: FINISH_REASONS.get(end.reason) ?? 'stop' };
      return;
    }
    const content = blocks.map(({ value }) => value).filter(({ text }) => text !== '');
    events = send({
      ...body,
      messages: [...asObjects(body.messages), { role: 'assistant', content }],
    });
  }
}

async function* decodeMessage(events: AsyncIterable<JsonObject>, blocks: Block[]) {
  const open = new Map<unknown, Block>();
  const arriving = new ArrivingCalls();
  const counts = new Map<string, number>();
  let reason;
  let withoutInput: Content | undefined;
  for await (const event of events) {
    const block = open.get(event.index);
    const delta = asObject(event.delta);
    for (const [field, count] of Object.entries(
      asObject(event.usage ?? asObject(event.message).usage),
    )) {
      if (asNumber(count)) counts.set(field, Number(count));
    }
    if (event.type === 'content_block_start') {
      const value = asObject(event.content_block);
      const last = blocks.at(-1);
      // Citations cut one passage into many blocks.
      const id =
        value.type === 'text' && last?.value.type === 'text' ? last.id : `${blocks.length}`;
      const start = last?.id === id ? endOf(last) : 0;
      const started = { id, value, json: '', start, sources: asObjects(value.citations) };
      blocks.push(started);
      open.set(event.index, started);
      withoutInput = undefined;
      yield* updatesOf(
        isCall(value)
          ? [arriving.begin({ ...draftOf(started), json: '' })]
          : decodeProse(id, value),
      );
    } else if (event.type === 'content_block_delta' && block) {
      block.json += asString(delta.partial_json);
      for (const field of ['text', 'thinking', 'signature', 'content']) {
        const added = asString(delta[field]);
        if (added) block.value = { ...block.value, [field]: asString(block.value[field]) + added };
      }
      if (delta.citation) block.sources.push(asObject(delta.citation));
      yield* updatesOf([
        ...decodeProse(block.id, delta),
        ...(delta.citation ? citationsOf(block, false) : []),
        ...(isCall(block.value) ? arriving.add(draftOf(block), delta.partial_json) : []),
      ]);
    } else if (event.type === 'content_block_stop' && block) {
      open.delete(event.index);
      if (block.json) block.value = { ...block.value, input: parseJson(block.json) ?? {} };
      else if (isCall(block.value)) withoutInput = announceCall(draftOf(block));
      yield* updatesOf(finishBlock(block));
    } else if (event.type === 'message_delta') {
      reason = delta.stop_reason ?? reason;
      // The limit fell before the arguments began.
      if (withoutInput && FINISH_REASONS.get(reason) === 'length' && reason !== 'pause_turn')
        yield { contents: [withoutInput] };
    } else if (event.type === 'message_stop') {
      return { reason, counts };
    }
  }
}

const isCall = ({ type }: JsonObject) => asString(type).endsWith('tool_use');

export const decodeProse = (id: string, { text, thinking }: JsonObject) => [
  ...prose('reasoning', id, thinking),
  ...prose('text', id, text),
];

const endOf = ({ start, value }: Block) => start + asString(value.text).length;

/** A citation comes before its text, so it has a range only once its block is whole. */
function citationsOf(block: Block, isWhole: boolean): Content[] {
  const { id: textId, start, sources } = block;
  const range = isWhole ? { textId, start, end: endOf(block) } : undefined;
  return sources.flatMap((source, index) =>
    citation(source, `@${textId}:${start}:${index}`, range),
  );
}

function draftOf({ value, json }: Block) {
  const { id, name, input, ...rest } = value;
  return {
    callId: asString(id),
    name: asString(name),
    json: json || JSON.stringify(input ?? {}),
    ...(value.type !== 'tool_use' && { serverRun: true, echo: { [NAME]: rest } }),
  };
}

export function finishBlock(block: Block): Content[] {
  const { id, value } = block;
  const { tool_use_id, content = null, ...rest } = value;
  const { type, signature } = value;
  if (!type || type === 'text') return citationsOf(block, true);
  if (type === 'thinking')
    return signature ? prose('reasoning', id, '', { [NAME]: { signature } }) : [];
  if (isCall(value)) return [finishCall(draftOf(block))];
  if (!tool_use_id) {
    // Redaction reads `data`: it must see whatever may be prose, and never ciphertext.
    const [data, echo] = type === 'redacted_thinking' ? [null, value] : [value, {}];
    return [{ type: 'custom', id, name: OPAQUE_BLOCK, data, echo: { [NAME]: echo } }];
  }
  const isError = !!value.is_error || asString(asObject(content).type).endsWith('_error');
  return [
    {
      type: 'tool-result',
      callId: asString(tool_use_id),
      result: content,
      ...(isError && { isError }),
      echo: { [NAME]: rest },
    },
  ];
}
