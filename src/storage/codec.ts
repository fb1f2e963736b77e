import type { Content } from '../model/content.js';
import { ThreadkeepError } from '../model/errors.js';
import type { JsonValue } from '../model/json.js';
import type { ChatMessage, ChatResponseUpdate, TurnOutcome } from '../model/message.js';
import type { Payload } from './entries.js';

/** What a payload holds. Every turn and record has this one shape, so policy is written once. */
export interface Body extends TurnOutcome {
  readonly input?: readonly ChatMessage[];
  readonly output?: readonly ChatMessage[];
  /** A batch of a journal. Never used under redaction, which needs whole texts. */
  readonly updates?: readonly ChatResponseUpdate[];
  /** Prose, such as a title or instructions. */
  readonly text?: string;
  /** Bookkeeping, such as a flag or an id. Never masked. */
  readonly value?: JsonValue;
  /** That of another thread, which the record stands for. */
  readonly epoch?: number;
}

export interface EncodeOptions {
  /** The texts of `output` are still growing: store only what can be masked for good. */
  readonly unfinished?: boolean;
  /** The body holds only text that a `ReplyMask` gave, so it is not masked again. */
  readonly masked?: boolean | undefined;
  /** The content is still needed as it is: seal it for this device instead of masking it. */
  readonly original?: boolean;
  readonly signal?: AbortSignal | undefined;
}

/** A part of which nothing can be stored yet leaves a gap, so that the others keep their places. */
export interface MaskedMessage extends Omit<ChatMessage, 'contents'> {
  readonly contents: readonly (Content | undefined)[];
}

/**
 * Gives one growing reply with its text and reasoning masked, as far as they are settled. All else
 * is left for `encode` to mask, and keeps its identity. It takes one call at a time.
 */
export type ReplyMask = (output: readonly ChatMessage[]) => Promise<MaskedMessage[]>;

/** Turns content into payloads and back. `place` names the entry that the payload belongs to. */
export interface Codec {
  /** Whether what is read back may differ from what was written. */
  readonly redacts: boolean;
  readonly encrypts: boolean;
  /** There if, and only if, the codec `redacts`. */
  readonly createReplyMask?: (() => ReplyMask) | undefined;
  encode(body: Body, place: string, options?: EncodeOptions): Promise<Payload>;
  /** Rejects as `locked` without the key, and as `corrupt` with a wrong key or damaged data. */
  decode(payload: Payload, place: string): Promise<Body>;
}

// These begin the key id of an original that the agent's own protector did not seal.
export const IN_VAULT = 'threadkeep-vault:';
export const IN_MEMORY = 'threadkeep-memory:';

/** No policy: content is stored as it is. */
export const plainCodec: Codec = {
  redacts: false,
  encrypts: false,
  encode: (body) => Promise.resolve(pack(body)),
  decode: (payload) =>
    payload.keyId === undefined
      ? Promise.resolve(unpack(payload))
      : Promise.reject(new ThreadkeepError('locked')),
};

interface PackedFile {
  readonly type: 'data';
  /** A position in the payload's `files`. */
  readonly file: number;
  readonly mediaType: string;
}

/** Parts a body into JSON and the blobs that it refers to. */
export function pack(body: Body): Payload {
  const files: Blob[] = [];
  const packed = mapParts(body, (part) => {
    if (part.type !== 'data') return part;
    const { blob, ...rest } = part;
    // A slice sheds a File's name and date, which would otherwise be stored beside policy's back.
    const file = files.push(blob.slice(0, blob.size, blob.type)) - 1;
    return { ...rest, file, mediaType: blob.type } satisfies PackedFile;
  });
  const data = JSON.parse(JSON.stringify(packed)) as JsonValue;
  return files.length > 0 ? { data, files } : { data };
}

export function unpack({ data, files = [] }: Payload): Body {
  return mapParts(data as Body, (part) => {
    if (part.type !== 'data') return part;
    const { file, mediaType, ...rest } = part as unknown as PackedFile;
    const blob = files[file];
    if (!blob) throw new ThreadkeepError('corrupt', 'An attachment is missing.');
    return { ...rest, blob: blob.slice(0, blob.size, mediaType) };
  });
}

function mapParts(body: Body, change: (part: Content) => object): Body {
  const lists = (['input', 'output', 'updates'] as const).flatMap((field) => {
    const list = body[field]?.map((item) => ({ ...item, contents: item.contents.map(change) }));
    return list ? [[field, list] as const] : [];
  });
  return { ...body, ...Object.fromEntries(lists) };
}

/** A copy that can be stored and posted: no proxies, no functions, and deaf to later changes. */
export function plainCopy<T extends Body>(body: T): T {
  return unpack(pack(body)) as T;
}
