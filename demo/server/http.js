import { readFile } from 'node:fs/promises';
import { extname, join } from 'node:path';

const TYPES = {
  '.css': 'text/css; charset=utf-8',
  '.html': 'text/html; charset=utf-8',
  '.js': 'text/javascript; charset=utf-8',
  '.json': 'application/json',
  '.png': 'image/png',
  '.svg': 'image/svg+xml',
};

/** No segment can be `..`, hide a separator in an escape, or name a hidden file. */
const PLAIN_PATH = /^(\/[\w-][\w.-]*)+$/;
const LOOPBACK = /^(localhost|127\.0\.0\.1|\[::1\])(:\d+)?$/i;

export const refuse = (status, message, headers) =>
  Response.json({ error: { message } }, { status, headers });

export const page = (markup, status = 200) =>
  new Response(markup, { status, headers: { 'content-type': TYPES['.html'] } });

export async function serveFile(folder, path) {
  const type = PLAIN_PATH.test(path) && TYPES[extname(path)];
  const bytes = type && (await readFile(join(folder, path)).catch(() => undefined));
  if (!bytes) return refuse(404, 'There is nothing here.');
  return new Response(bytes, { headers: { 'content-type': type } });
}

/** Refuses other sites: their pages' posts, and their names when pointed at this machine. */
export function refuseOtherSites({ method, headers }) {
  const host = headers.get('host') ?? '';
  if (!LOOPBACK.test(host)) return refuse(403, 'The demo answers only to localhost.');
  const origin = headers.get('origin') ?? `http://${host}`;
  const isOwn = headers.get('sec-fetch-site') === 'same-origin' || origin === `http://${host}`;
  if (method !== 'GET' && !isOwn) return refuse(403, 'Other sites may not post here.');
}
