import * as v from 'valibot';
import { blobToBase64, fromBase64 } from '../model/base64.js';
import { ERROR_MESSAGES, ThreadkeepError, type ErrorCode } from '../model/errors.js';
import type { JsonObject } from '../model/json.js';
import { unpack } from '../storage/codec.js';
import { FORMAT_VERSION, type Entry, type Payload } from '../storage/entries.js';
import { RECORDS } from '../storage/records.js';
import { NAMES } from '../storage/repository/names.js';
import {
  ChannelSchema,
  IdSchema,
  MAX_ID_LENGTH,
  PackedBodySchema,
  parse,
  StoredBodySchema,
  TimeSchema,
} from '../storage/schemas.js';

/** Entries in one request or response. */
export const MAX_ENTRIES = 500;
export const MAX_FILES = 1000;
/** Milliseconds. The bound moves on, so a logical clock can always pass any time that was taken. */
export const MAX_CLOCK_LEAD = 100 * 365 * 24 * 60 * 60 * 1000;
const MAX_TOKEN_LENGTH = 2048;

/** Any other name could pose as a local record, such as a queued message or an approval. */
const SYNCED_NAMES: string[] = [RECORDS.title, RECORDS.pinned, RECORDS.instructions, NAMES.session];
const SYNCED_PREFIXES = [RECORDS.feedback, NAMES.watermark];

export function isSyncedRecord(name: string): boolean {
  return SYNCED_NAMES.includes(name) || SYNCED_PREFIXES.some((prefix) => name.startsWith(prefix));
}

export const count = v.pipe(v.number(), v.safeInteger(), v.minValue(0));
export const token = v.pipe(v.string(), v.maxLength(MAX_TOKEN_LENGTH));
const time = v.pipe(
  TimeSchema,
  v.check((at) => at < Date.now() + MAX_CLOCK_LEAD, 'The time is over a century ahead'),
);

/** The length is checked first, so that a huge list is refused at once. */
export function list<S extends v.GenericSchema>(item: S, maxLength = MAX_ENTRIES) {
  const isShort = (value: unknown) => Array.isArray(value) && value.length <= maxLength;
  return v.pipe(v.custom(isShort, `Expected a list of at most ${maxLength}`), v.array(item));
}

const envelope = { version: v.literal(FORMAT_VERSION), threadId: IdSchema, epoch: count };
const files = v.optional(list(v.object({ type: token, data: v.string() }), MAX_FILES));
export const PayloadSchema = v.object({ data: v.unknown(), keyId: v.optional(token), files });

export type WirePayload = v.InferOutput<typeof PayloadSchema>;

const EntrySchema = v.variant('kind', [
  v.object({ ...envelope, kind: v.literal('tombstone') }),
  v.object({
    ...envelope,
    kind: v.literal('thread'),
    agentId: IdSchema,
    channel: ChannelSchema,
    createdAt: time,
    encrypted: v.boolean(),
  }),
  v.object({
    ...envelope,
    kind: v.literal('turn'),
    id: IdSchema,
    parentId: v.nullable(IdSchema),
    at: time,
    payload: PayloadSchema,
  }),
  v.object({
    ...envelope,
    kind: v.literal('record'),
    name: v.pipe(
      v.string(),
      v.maxLength(2 * MAX_ID_LENGTH),
      v.check(isSyncedRecord, 'No record of this name is synced'),
    ),
    at: time,
    payload: PayloadSchema,
  }),
]);

/** Entries are checked one by one, so that a bad one does not hold up the rest. */
export const RequestSchema = v.object({
  account: v.optional(token),
  cursor: v.optional(token),
  entries: list(v.unknown()),
  restore: v.optional(v.object({ threadId: IdSchema, offset: count })),
});

export const ErrorSchema = v.object({
  code: v.fallback(v.picklist(Object.keys(ERROR_MESSAGES) as ErrorCode[]), 'sync'),
  detail: v.fallback(v.optional(token), undefined),
});

export const ResponseSchema = v.object({
  account: v.pipe(token, v.nonEmpty()),
  cursor: token,
  entries: list(v.unknown()),
  more: v.boolean(),
  refused: v.optional(list(v.object({ index: count, error: ErrorSchema })), []),
  missing: v.optional(list(IdSchema), []),
  behind: v.optional(list(v.object({ threadId: IdSchema, epoch: count })), []),
  reset: v.optional(v.boolean()),
  maxBytes: v.optional(count),
  live: v.optional(v.boolean()),
});

export async function toWire(entry: Entry): Promise<JsonObject> {
  if (!('payload' in entry)) return { ...entry };
  return { ...entry, payload: (await toWirePayload(entry.payload)) as JsonObject };
}

export async function toWirePayload({ files = [], ...payload }: Payload): Promise<WirePayload> {
  const encode = async (file: Blob) => ({ type: file.type, data: await blobToBase64(file) });
  return files.length > 0 ? { ...payload, files: await Promise.all(files.map(encode)) } : payload;
}

/** Gives an entry that is safe to store and to read, or throws `invalid` or `newer-format`. */
export function fromWire(value: unknown): Entry {
  if (v.is(v.object({ version: v.pipe(v.number(), v.gtValue(FORMAT_VERSION)) }), value)) {
    throw new ThreadkeepError('newer-format', `An entry has version ${value.version}.`);
  }
  const entry = parse(EntrySchema, value, 'An entry');
  if (!('payload' in entry)) return entry;
  return { ...entry, payload: fromWirePayload(entry.payload, { isStored: entry.kind === 'turn' }) };
}

/**
 * @param isTrusted It comes from the kit's own code, and may hold more than an entry does.
 * @param isStored It is a stored turn's, which an earlier release may have written.
 */
export function fromWirePayload(
  { data, keyId, files = [] }: WirePayload,
  { isTrusted = false, isStored = false } = {},
): Payload {
  const schema = isStored ? StoredBodySchema : PackedBodySchema;
  const content =
    keyId === undefined
      ? { data: (isTrusted ? data : parse(schema, data, 'A payload')) as JsonObject }
      : { data: parse(v.string(), data, 'A sealed payload'), keyId };
  try {
    const blobs = files.map(({ data, type }) => new Blob([fromBase64(data)], { type }));
    const payload: Payload = blobs.length > 0 ? { ...content, files: blobs } : content;
    if (keyId === undefined) unpack(payload);
    return payload;
  } catch {
    throw new ThreadkeepError('invalid', 'An attachment is missing, or is not base64.');
  }
}

/** The thread that an entry names, even if the rest of it is malformed. */
export function threadIdIn(value: unknown): { threadId?: string } {
  return v.is(v.object({ threadId: IdSchema }), value) ? { threadId: value.threadId } : {};
}

/** About the bytes that an entry takes on the wire, and not fewer. */
export function weigh(entry: Entry): number {
  const files = ('payload' in entry && entry.payload.files) || [];
  const text = new TextEncoder().encode(JSON.stringify(entry)).length + 1;
  return files.reduce(
    (sum, { size, type }) => sum + Math.ceil(size / 3) * 4 + type.length + 24,
    text,
  );
}
