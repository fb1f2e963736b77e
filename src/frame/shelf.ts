// A reply that ends while no page is reading would go with the worker, so it waits here. It is
// encrypted by its name, which only the site's own store has: deleting the thread there shreds it.
import type { ReplyEvent } from './messages.js';

const CACHE = 'threadkeep-frame';
const KEPT_MS = 7 * 24 * 60 * 60 * 1000;
const IV_BYTES = 12;

const digest = (text: string) => crypto.subtle.digest('SHA-256', new TextEncoder().encode(text));

const placeOf = async (name: string) =>
  `/${CACHE}/${new Uint32Array(await digest(`place ${name}`)).join('-')}`;

const keyOf = async (name: string) =>
  crypto.subtle.importKey('raw', await digest(`key ${name}`), 'AES-GCM', false, [
    'encrypt',
    'decrypt',
  ]);

export async function shelve(name: string, events: readonly ReplyEvent[]): Promise<void> {
  const iv = crypto.getRandomValues(new Uint8Array(IV_BYTES));
  const plain = new TextEncoder().encode(JSON.stringify(events));
  const sealed = await crypto.subtle.encrypt({ name: 'AES-GCM', iv }, await keyOf(name), plain);
  const headers = { expires: new Date(Date.now() + KEPT_MS).toUTCString() };
  const cache = await caches.open(CACHE);
  await cache.put(await placeOf(name), new Response(new Blob([iv, sealed]), { headers }));
}

export async function readShelved(name: string): Promise<ReplyEvent[] | undefined> {
  const response = await caches.match(await placeOf(name), { cacheName: CACHE });
  if (!response) return undefined;
  const bytes = await response.arrayBuffer();
  const algorithm = { name: 'AES-GCM', iv: bytes.slice(0, IV_BYTES) };
  const plain = await crypto.subtle.decrypt(algorithm, await keyOf(name), bytes.slice(IV_BYTES));
  return JSON.parse(new TextDecoder().decode(plain)) as ReplyEvent[];
}

export async function unshelve(name: string): Promise<void> {
  await (await caches.open(CACHE)).delete(await placeOf(name));
}

export async function removeExpired(): Promise<void> {
  const cache = await caches.open(CACHE);
  for (const place of await cache.keys()) {
    const expires = (await cache.match(place))?.headers.get('expires');
    if (Date.parse(expires ?? '') < Date.now()) await cache.delete(place);
  }
}
