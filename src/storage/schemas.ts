import * as v from 'valibot';
import { ERROR_MESSAGES, ThreadkeepError, type ErrorCode } from '../model/errors.js';
import type { JsonObject, JsonValue } from '../model/json.js';

/** Far deeper than real data, and far shallower than what overflows a stack. */
export const MAX_JSON_DEPTH = 100;
export const MAX_ID_LENGTH = 512;
/** The last millisecond that a `Date` can hold. */
const MAX_TIME = 8.64e15;

/** Checks in place, as a schema that copied would drop keys such as `constructor`. */
function isJson(value: unknown, depth = 0): boolean {
  if (typeof value !== 'object' || value === null) {
    return !['function', 'symbol', 'bigint'].includes(typeof value);
  }
  return depth < MAX_JSON_DEPTH && Object.values(value).every((item) => isJson(item, depth + 1));
}

const TOO_DEEP = `Expected JSON nested at most ${MAX_JSON_DEPTH} deep`;

export const JsonSchema = v.custom<JsonValue>(
  // A field that holds `undefined` would be missing once stored.
  (value) => value !== undefined && isJson(value),
  TOO_DEEP,
);

export const JsonObjectSchema = v.custom<JsonObject>(
  (value) => typeof value === 'object' && !!value && !Array.isArray(value) && isJson(value),
  `${TOO_DEEP}, in an object`,
);

export const IdSchema = v.pipe(v.string(), v.nonEmpty(), v.maxLength(MAX_ID_LENGTH));
export const TimeSchema = v.pipe(v.number(), v.minValue(0), v.maxValue(MAX_TIME));
export const ChannelSchema = v.picklist(['web_chat', 'discord_chat', 'telegram_chat']);

const text = v.optional(v.string());
const flag = v.optional(v.boolean());
const count = v.optional(v.number());
const role = v.picklist(['user', 'assistant', 'tool', 'system']);

function part<const T extends string, const E extends v.ObjectEntries>(type: T, entries: E) {
  return v.object({
    type: v.literal(type),
    id: text,
    echo: v.optional(JsonObjectSchema),
    subagentId: text,
    ...entries,
  });
}

const call = { name: v.string(), arguments: JsonSchema };

/** A part, given the fields by which a `data` part holds its file. */
function contentSchema<const E extends v.ObjectEntries>(file: E) {
  return v.variant('type', [
    part('text', { text: v.string() }),
    part('reasoning', { text: v.string() }),
    part('data', { name: text, resultOf: text, ...file }) as v.ObjectSchema<
      { type: v.LiteralSchema<'data', undefined>; name: typeof text; resultOf: typeof text } & E,
      undefined
    >,
    part('uri', { url: v.string(), mediaType: text, name: text, resultOf: text }),
    part('tool-call', {
      ...call,
      callId: v.string(),
      incomplete: flag,
      continues: flag,
      serverRun: flag,
    }),
    part('tool-result', {
      callId: v.string(),
      result: JsonSchema,
      isError: flag,
      preliminary: flag,
    }),
    part('step', {
      name: v.string(),
      status: v.picklist(['running', 'done', 'error']),
      error: text,
      subagent: flag,
      parentCallId: text,
    }),
    part('approval-request', {
      ...call,
      approvalId: v.string(),
      callId: text,
      title: text,
      labels: v.optional(v.record(v.string(), v.string())),
      message: text,
      responseSchema: v.optional(JsonObjectSchema),
      pause: flag,
      pageTool: flag,
    }),
    part('approval-response', {
      approvalId: v.string(),
      approved: v.boolean(),
      unanswered: flag,
      reason: text,
      value: v.optional(JsonSchema),
    }),
    part('citation', {
      url: text,
      title: text,
      snippet: text,
      range: v.optional(v.object({ textId: v.string(), start: v.number(), end: v.number() })),
      metadata: v.optional(JsonObjectSchema),
    }),
    part('custom', { name: v.string(), data: JsonSchema }),
  ]);
}

function modelSchemas<const C extends v.GenericSchema>(content: C) {
  const message = v.object({
    role,
    contents: v.array(content),
    id: text,
    author: v.optional(v.object({ name: v.string(), avatar: text })),
    metadata: v.optional(JsonObjectSchema),
    context: v.optional(JsonSchema),
    options: v.optional(JsonObjectSchema),
    place: v.optional(IdSchema),
  });
  const messages = v.array(message);
  const turn = v.object({
    id: IdSchema,
    parentId: v.nullable(IdSchema),
    at: TimeSchema,
    input: messages,
    output: messages,
    ...outcome,
  });
  const body = v.object({
    input: v.optional(messages),
    output: v.optional(messages),
    text,
    value: v.optional(JsonSchema),
    ...outcome,
  });
  return { message, turn, body };
}

const outcome = {
  omitted: v.optional(
    v.object({
      throughId: v.optional(IdSchema),
      files: v.optional(v.array(v.object({ turnId: IdSchema, name: text }))),
    }),
  ),
  workEndedAt: v.optional(TimeSchema),
  stateEdit: v.optional(v.record(v.string(), JsonSchema)),
  conversationId: text,
  finishReason: v.optional(
    v.picklist([
      'stop',
      'length',
      'tool-calls',
      'content-filter',
      'stopped',
      'error',
      'interrupted',
    ]),
  ),
  usage: v.optional(v.object({ inputTokens: count, outputTokens: count, totalTokens: count })),
  state: v.optional(JsonSchema),
  error: v.optional(
    v.object({
      // A later release may know more codes.
      code: v.fallback(v.picklist(Object.keys(ERROR_MESSAGES) as ErrorCode[]), 'unknown'),
      detail: text,
      status: count,
      body: v.optional(JsonSchema),
      retryAt: v.optional(TimeSchema),
    }),
  ),
};

export const ContentSchema = contentSchema({ blob: v.blob() });

export const {
  message: MessageSchema,
  turn: TurnSchema,
  body: BodySchema,
} = modelSchemas(ContentSchema);

export const UpdateSchema = v.object({
  ...v.omit(MessageSchema, ['id']).entries,
  role: v.optional(role),
  messageId: text,
  retract: v.optional(v.array(v.string())),
  transient: v.optional(v.object({ name: v.string(), data: JsonSchema })),
  ...outcome,
});

/** A part as `pack` leaves it: its file goes by position. */
const PackedContentSchema = contentSchema({
  file: v.pipe(v.number(), v.integer(), v.minValue(0)),
  mediaType: v.string(),
});

/** The `data` of an unsealed payload. */
export const PackedBodySchema = modelSchemas(PackedContentSchema).body;

const PART_TYPES: readonly string[] = ContentSchema.options.map(
  ({ entries }) => entries.type.literal,
);

/**
 * Earlier releases stored a part of any type that a host gave them. To refuse it would cost its
 * owner the whole thread, so it becomes a `custom` part that holds all of it.
 */
function withKnownType(part: unknown): unknown {
  if (!v.is(v.object({ type: v.string() }), part) || PART_TYPES.includes(part.type)) return part;
  return { type: 'custom', name: part.type, data: part };
}

/** A turn in an export, and the body of one in sync. Any release may have stored it. */
export const { turn: PackedTurnSchema, body: StoredBodySchema } = modelSchemas(
  v.pipe(v.unknown(), v.transform(withKnownType), PackedContentSchema),
);

const watermark = v.optional(v.union([v.string(), v.pipe(v.number(), v.finite())]));

export const WatermarksSchema = v.object({
  indexing: watermark,
  summary: watermark,
  reflection: watermark,
});

export const ThreadSchema = v.object({
  id: IdSchema,
  agentId: IdSchema,
  channel: v.optional(ChannelSchema),
  createdAt: v.optional(TimeSchema),
  title: text,
  pinned: flag,
  instructions: text,
  feedback: v.optional(v.record(v.string(), v.picklist(['up', 'down']))),
  watermarks: v.optional(WatermarksSchema),
  turns: v.optional(v.array(TurnSchema)),
});

const MAX_DETAIL_LENGTH = 300;

/** Gives `input` without its unknown fields, or throws `invalid`, naming the field at fault. */
export function parse<S extends v.GenericSchema>(
  schema: S,
  input: unknown,
  subject: string,
): v.InferOutput<S> {
  const result = v.safeParse(schema, input, { abortEarly: true });
  if (result.success) return result.output;
  const [issue] = result.issues;
  const path = v.getDotPath(issue);
  const detail = `${subject}${path ? `, at ${path}` : ''}: ${issue.message}`;
  throw new ThreadkeepError('invalid', `${detail.slice(0, MAX_DETAIL_LENGTH)}.`);
}
