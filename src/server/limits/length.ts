import type { Content } from '../../model/content.js';
import type { JsonObject, JsonValue } from '../../model/json.js';
import { isTextFile } from '../../model/file-kinds.js';

/** A picture or a document, as providers take it. It costs far less than its length says. */
const ENCODED_FILE = /^(data:[^,]{0,200},)?[\w+/]{1000}[\w+/=]*$/;
const FILE_FIELDS = new Set(['data', 'url', 'image_url', 'file_data', 'value']);

/** The characters that some parts put before a model. Pictures and documents do not count. */
export function lengthOfParts(parts: readonly Content[]): number {
  const lengthOf = (part: Content) => {
    if (part.type === 'text') return part.text.length;
    if (part.type !== 'data') return lengthOfJson(part as unknown as JsonObject);
    const { blob, name = '' } = part;
    return name.length + (isTextFile({ type: blob.type, name }) ? blob.size : 0);
  };
  return parts.reduce((sum, part) => sum + lengthOf(part), 0);
}

/** The same for a provider's request: its newest message, or all of it if it lists none. */
export function lengthOfRequest(body: JsonObject): number {
  const messages = body.messages ?? body.input;
  return lengthOfJson((Array.isArray(messages) ? (messages.at(-1) as JsonValue) : body) ?? null);
}

function lengthOfJson(json: JsonValue): number {
  let length = 0;
  // Not by recursion, which a deeply nested body would overflow.
  const left: [string, JsonValue][] = [['', json]];
  for (let next = left.pop(); next; next = left.pop()) {
    const [field, value] = next;
    if (value && typeof value === 'object') {
      for (const entry of Object.entries(value) as [string, JsonValue][]) left.push(entry);
    } else if (field !== 'role' && field !== 'type') {
      const text = String(value);
      if (!FILE_FIELDS.has(field) || !ENCODED_FILE.test(text)) length += text.length;
    }
  }
  return length;
}
