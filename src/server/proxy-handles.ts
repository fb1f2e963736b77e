// All of a proxy's users share one account with the provider, which would let any of them go on
// from whatever it has stored. So a question may name only a response of its own user's.
import type { JsonObject } from '../model/json.js';
import { asObjects } from '../protocols/wire.js';
import { HttpError } from './http.js';
import { readOwn, withOwner, type Relay } from './proxy-jobs.js';

/** The values of a field under every spelling, since some providers ignore the case of its name. */
const valuesOf = (object: JsonObject, name: RegExp) =>
  Object.entries(object).flatMap(([field, value]) => (name.test(field) && value ? [value] : []));

/** An item that has an id and nothing of its own to say is looked up by the provider. */
function isReference(item: JsonObject): boolean {
  const has = (name: RegExp) => valuesOf(item, name).length > 0;
  const types = valuesOf(item, /^type$/iu);
  if (types.includes('item_reference')) return true;
  if (!has(/^id$/iu)) return false;
  if (types.includes('reasoning')) return !item.encrypted_content;
  return types.length === 0 && !item.role;
}

/** Refuses a question that names anything stored but a response of its caller's. */
export async function checkHandles(body: JsonObject, caller: string, upstream: URL, relay: Relay) {
  const conversations = valuesOf(body, /^conversation$/iu).filter((value) => !Array.isArray(value));
  const items = valuesOf(body, /^input$/iu).flatMap((input) => asObjects(input));
  if (conversations.length > 0 || items.some(isReference)) {
    const detail = 'The proxy cannot tell whose a stored conversation or item is. Use `stateful`.';
    throw new HttpError(400, 'refused', detail);
  }
  const [id, ...others] = valuesOf(body, /^previous_response_id$/iu);
  if (id === undefined) return;
  // Whatever keeps the owner from being known, the page can still send its whole history.
  const isOwn =
    typeof id === 'string' &&
    others.length === 0 &&
    (await readOwn(id, caller, upstream, relay).catch(() => undefined));
  if (!isOwn) throw new HttpError(400, 'conversation-expired', 'This user has no such response.');
}

/** Names the owner of a response that will be stored, as the Responses API does unless told not to. */
export function withOwnerIfStored(body: JsonObject, caller: string, upstream: URL): JsonObject {
  const isStored = 'input' in body && (body.store ?? /\/responses\/?$/.test(upstream.pathname));
  return body.background === true || isStored === true ? withOwner(body, caller) : body;
}
