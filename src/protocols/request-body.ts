import type { ChatRequest, HeaderRecord } from '../model/client.js';
import { isObject, type JsonObject, type JsonValue } from '../model/json.js';
import { asObject, asObjects } from './wire.js';

/** Lays the host's fields over a protocol's body. Its tools join the page's, and win by name. */
export function overlay(body: JsonObject, fields: JsonObject = {}): JsonObject {
  return {
    ...body,
    ...fields,
    ...(fields.tools ? { tools: joinTools(body.tools, fields.tools) } : {}),
  };
}

const nameOf = (tool: JsonObject) => tool.name ?? asObject(tool.function).name;

function joinTools(own: JsonValue | undefined, given: JsonValue): JsonValue {
  if (isObject(given)) return { ...asObject(own), ...given };
  if (!Array.isArray(given)) return given;
  const names = asObjects(given).map(nameOf);
  const others = asObjects(own).filter((tool) => !names.includes(nameOf(tool)));
  return [...others, ...(given as JsonValue[])];
}

/**
 * The id of the message that a request answers, by which a backend can tell a repeat. Another origin
 * would have to allow the header, and model services refuse an unknown field, so they get neither.
 * It is no `Idempotency-Key`, for which a gateway would answer Regenerate with the earlier reply.
 */
export function keyHeaders({ messages }: ChatRequest, url: string | URL): HeaderRecord {
  const key = messages.at(-1)?.id;
  const isOwn = 'location' in globalThis && new URL(url).origin === location.origin;
  return key && isOwn ? { 'threadkeep-key': encodeURIComponent(key) } : {};
}

/** JSON for the wire. Services refuse half an emoji, which cutting a text to length can leave. */
export function serialize(body: JsonObject): string {
  return JSON.stringify(body, (_, value: unknown) =>
    typeof value === 'string' ? value.replace(/\p{Surrogate}/gu, '\uFFFD') : value,
  );
}
