// What every converter does with a backend's rows: names them, checks them and says which is wrong.
import type { Content } from '../model/content.js';
import { ThreadkeepError } from '../model/errors.js';
import { hashOf } from '../model/hash.js';
import { UNNAMED } from '../model/ids.js';
import { isObject, type JsonObject, type JsonValue } from '../model/json.js';
import type { ChatMessage, Role } from '../model/message.js';
import { addParts } from '../transcript/reducer.js';
import { liftThought } from './thought.js';

export interface Row {
  readonly id: string;
  readonly fields: JsonObject;
}

export const invalid = (cause: string) => new ThreadkeepError('invalid', cause);

/** Whatever `convert` refuses is refused again with the message named. */
export function convertRows<T>(
  rows: unknown,
  convert: (row: Row) => T | T[],
  unwrap = (fields: JsonObject) => fields,
): T[] {
  if (!Array.isArray(rows)) throw invalid('The messages are not a list.');
  return rows.flatMap((row: unknown, index) => {
    const fields = isObject(row) ? unwrap(row) : undefined;
    const given = fields?.id;
    const id = typeof given === 'string' || typeof given === 'number' ? String(given) : '';
    try {
      if (!fields) throw invalid('It is not an object.');
      return convert({ id: id || idFor(fields, index), fields });
    } catch (cause) {
      if (!(cause instanceof ThreadkeepError)) throw cause;
      const subject = id ? `Message “${id}”` : `Message ${index + 1}`;
      throw new ThreadkeepError('invalid', `${subject}: ${cause.detail}`, { cause });
    }
  });
}

/** The same whenever the thread is loaded. The hash tells apart messages that are converted singly. */
const idFor = (fields: JsonObject, index: number) =>
  `${UNNAMED}${index}:${(hashOf(JSON.stringify(fields)) >>> 0).toString(36)}`;

/** A row as a message. A reply's parts are joined as they would have been while it streamed. */
export function toMessage({ id, fields }: Row, role: Role, parts: readonly Content[]): ChatMessage {
  const contents = role === 'assistant' ? liftThought(addParts([], parts)) : parts;
  const { metadata = null } = fields;
  if (metadata === null) return { id, role, contents };
  return { id, role, contents, metadata: isObject(metadata) ? metadata : { value: metadata } };
}

/** A row in the user's role may hold results. They go before it, since they are no question. */
export function toQuestion(row: Row, parts: readonly Content[]): ChatMessage[] {
  const results = parts.filter(({ type }) => type === 'tool-result');
  const asked = parts.filter(({ type }) => type !== 'tool-result');
  if (results.length === 0) return [toMessage(row, 'user', asked)];
  if (asked.length === 0) return [toMessage(row, 'tool', results)];
  return [
    { id: `${row.id}-results`, role: 'tool', contents: results },
    toMessage(row, 'user', asked),
  ];
}

export function unknown(noun: string, name: JsonValue | undefined): ThreadkeepError {
  return invalid(
    typeof name === 'string' ? `The ${noun} “${name}” is unknown.` : `A ${noun} is missing.`,
  );
}

export function textAt(fields: JsonObject, name: string): string {
  const value = fields[name];
  if (typeof value !== 'string') throw invalid(`“${name}” is not text.`);
  return value;
}

/** A list that may be missing. */
export function listAt(fields: JsonObject, name: string): JsonObject[] {
  const value = fields[name] ?? [];
  if (!Array.isArray(value) || !value.every(isObject))
    throw invalid(`“${name}” is not a list of objects.`);
  return value;
}

/** The blocks of a `content`, for which plain text may stand. */
export function blocksOf(fields: JsonObject): JsonObject[] {
  const { content = null } = fields;
  if (content === null) return [];
  if (typeof content !== 'string' && !Array.isArray(content))
    throw invalid('“content” is neither text nor a list.');
  const blocks = [content]
    .flat()
    .map((block: JsonValue) => (typeof block === 'string' ? { type: 'text', text: block } : block));
  return listAt({ content: blocks }, 'content');
}

/** Nothing for a text that is empty. */
export function textPart(block: JsonObject): Content[] {
  const text = textAt(block, 'text');
  return text ? [{ type: 'text', text }] : [];
}

/** A result that is only blocks of text reads better, and goes back, as that text. */
export function resultOf(content: JsonValue | undefined): JsonValue {
  const isText = (block: unknown): block is { text: string } =>
    isObject(block) && block.type === 'text' && typeof block.text === 'string';
  if (!Array.isArray(content) || !content.every(isText)) return content ?? '';
  return content.map(({ text }) => text).join('\n\n');
}
