import type { Content, ContentOf } from '../../model/content.js';
import type { JsonObject, JsonValue } from '../../model/json.js';
import type { IRedactionService } from '../../model/policy.js';
import { isTextFile } from '../../model/file-kinds.js';
import type { Body, EncodeOptions } from '../codec.js';
import { jsonMasks } from './mask-json.js';
import { cutRun, isProse, maskRun, redactText, runsOf, type Prose } from './mask-prose.js';
import { SAFE_IN_BODY, SAFE_IN_MESSAGE, SAFE_WITHIN, safeIn } from './safe-fields.js';
import { settledPart } from './settled-json.js';

const TEXT_FILE = /^text\/|(json|xml|yaml)(;|$)|^$/;
const BASE64 = /^[\w+/=-]+$/;
/** Base64 of this length is a provider's ciphertext, whatever its field is called. */
const CIPHERTEXT_LENGTH = 256;

/** A copy of the body with everything masked that `safe-fields.ts` does not list. */
export async function maskBody(
  body: Body,
  redactor: IRedactionService,
  { unfinished, signal }: EncodeOptions,
): Promise<Body> {
  const maskProse = (text: string) => redactText(redactor, text, signal);
  const { maskText, maskJson, maskField } = jsonMasks(maskProse);

  async function maskFields<T extends object>(holder: T, safe: readonly string[]): Promise<T> {
    const fields: [string, unknown][] = Object.entries(holder);
    for (const entry of fields) {
      const [field, value] = entry;
      if (value === undefined || safe.includes(field)) continue;
      const safeWithin = 'type' in holder ? undefined : SAFE_WITHIN.get(field);
      entry[1] =
        safeWithin && value && typeof value === 'object'
          ? await maskFields(value, safeWithin)
          : await maskField(field, asStored(value));
    }
    return Object.fromEntries(fields) as T;
  }

  async function maskFile({ blob, name }: ContentOf<'data'>): Promise<Blob> {
    // Systems give text odd types: Windows calls a CSV file a spreadsheet.
    if (!TEXT_FILE.test(blob.type) && !isTextFile({ type: blob.type, name })) return blob;
    const text = new TextDecoder('utf-8', { ignoreBOM: true }).decode(await blob.arrayBuffer());
    const masked = text.includes('\0') ? text : await maskText(text);
    return masked === text ? blob : new Blob([masked], { type: blob.type });
  }

  /** A provider refuses a signature whose content has changed, and an echo may repeat a secret. */
  async function withSafeEcho(part: Content, masked: Content): Promise<Content> {
    const { echo, ...bare } = masked;
    if (!echo) return masked;
    const sameFile = part.type !== 'data' || part.blob === (masked as typeof part).blob;
    const readable = withoutCiphertext(echo);
    const intact = sameFile && same(part, masked) && same(readable, await maskJson(readable));
    return intact ? masked : bare;
  }

  async function maskParts(parts: readonly Content[], growing?: boolean): Promise<Content[]> {
    const maskedTexts = new Map<number, string | undefined>();
    for (const { positions, texts } of runsOf(parts)) {
      const length = growing ? (redactor.settledLength?.(texts.join('')) ?? 0) : Infinity;
      const masked = await maskRun(cutRun(texts, length), maskProse);
      positions.forEach((position, place) => maskedTexts.set(position, masked[place]));
    }
    const kept: Content[] = [];
    for (const [position, part] of parts.entries()) {
      let masked = await maskFields(settledPart(part, redactor), safeIn(part));
      if (masked.type === 'citation' && masked.range) {
        const { textId, start, end } = masked.range;
        const place = parts.findIndex(({ type, id }) => type === 'text' && id === textId);
        const text = (parts[place] as Prose | undefined)?.text;
        // A mask is seldom as long as its secret, so the words that are cited have moved.
        if (text && text !== maskedTexts.get(place)) {
          const moved = async (offset: number) => (await maskProse(text.slice(0, offset))).length;
          masked = {
            ...masked,
            range: { textId, start: await moved(start), end: await moved(end) },
          };
        }
      }
      if (isProse(masked)) {
        const text = maskedTexts.get(position) ?? '';
        // Providers refuse empty texts.
        if (masked.text && !text) continue;
        masked = { ...masked, text };
      } else if (part.type === 'data')
        masked = { ...masked, blob: await maskFile(part) } as Content;
      kept.push(await withSafeEcho(part, masked));
    }
    return kept;
  }

  const masked: Record<string, unknown> = { ...(await maskFields(body, SAFE_IN_BODY)) };
  for (const field of ['input', 'output', 'updates'] as const) {
    const items = body[field]?.map(async (item) => ({
      ...(await maskFields(item, SAFE_IN_MESSAGE)),
      contents: await maskParts(item.contents, unfinished && field !== 'input'),
    }));
    if (items) masked[field] = await Promise.all(items);
  }
  return masked;
}

/** Random bytes can look like a secret by chance. */
function withoutCiphertext(echo: JsonObject): JsonValue {
  return asStored(echo, (key, value) => {
    if (typeof value !== 'string' || !BASE64.test(value)) return value;
    return /signature|encrypted/i.test(key) || value.length >= CIPHERTEXT_LENGTH ? '' : value;
  });
}

/** What `toJSON` gives is what gets stored, so that is what must be masked. */
function asStored(value: unknown, replacer?: (key: string, value: unknown) => unknown): JsonValue {
  return JSON.parse(JSON.stringify(value, replacer) ?? 'null') as JsonValue;
}

function same(a: unknown, b: unknown): boolean {
  return JSON.stringify(a) === JSON.stringify(b);
}
