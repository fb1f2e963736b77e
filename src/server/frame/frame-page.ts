import { readFileSync } from 'node:fs';
import type { FrameOptions } from '../../frame/messages.js';
import { ThreadkeepError } from '../../model/errors.js';

const PAGE = 'threadkeep-frame.html';
const SCRIPT = 'threadkeep-frame.js';
const TYPES = { [PAGE]: 'text/html', [SCRIPT]: 'text/javascript' };

/** Answers a request for either of `files`, in whatever folder, and any other with 404. */
export interface FramePage {
  (request: Request): Promise<Response>;
  /** The text of each file by its name, to write side by side on any static host. */
  readonly files: Readonly<Record<'threadkeep-frame.html' | 'threadkeep-frame.js', string>>;
}

/**
 * A page for your own origin, whose worker holds the replies of a site that can host no file.
 * That site names the page in `worker`. This reads a file of the package, so a server that is
 * bundled should write `files` at build time.
 */
export function framePage(options: FrameOptions): FramePage {
  const origins = listOf(
    options,
    'origins',
    isOrigin,
    'an origin, such as https://shop.example.com',
  );
  const endpoints = listOf(options, 'endpoints', isEndpoint, 'a URL, or a path such as /chat');
  const library = readFileSync(
    new URL(import.meta.resolve('threadkeep/dist/threadkeep-frame-library.js')),
    'utf8',
  );
  const files = {
    [PAGE]: `<!doctype html>\n<meta charset="utf-8" />\n<title>Threadkeep</title>\n<script src="${SCRIPT}"></script>\n`,
    [SCRIPT]: `${library}\nthreadkeep.startFrame(${JSON.stringify({ origins, endpoints })});\n`,
  };

  function respond({ url, method }: Request): Response {
    const name = new URL(url).pathname.split('/').at(-1);
    if (name !== PAGE && name !== SCRIPT) return new Response(null, { status: 404 });
    if (method !== 'GET' && method !== 'HEAD')
      return new Response(null, { status: 405, headers: { allow: 'GET, HEAD' } });
    // A site that is taken off the list should not be served for long from a cache.
    const headers = {
      'content-type': `${TYPES[name]}; charset=utf-8`,
      'cache-control': 'max-age=300',
    };
    return new Response(method === 'GET' ? files[name] : null, { headers });
  }

  return Object.assign((request: Request) => Promise.resolve(respond(request)), { files });
}

const isEndpoint = (text: string) =>
  /^(?:(?:http|ws)s?:\/\/|\/(?!\/))[^*]*$/.test(text) &&
  URL.canParse(text, 'https://frame.invalid');

const isOrigin = (text: string) =>
  /^https?:[^*]*$/.test(text) && URL.canParse(text) && new URL(text).origin === text;

function listOf(
  options: FrameOptions | undefined,
  name: keyof FrameOptions,
  isValid: (text: string) => boolean,
  wanted: string,
): unknown[] {
  const list: unknown = options?.[name];
  if (!Array.isArray(list) || list.length === 0)
    throw new ThreadkeepError('invalid', `\`${name}\` must list at least one.`);
  for (const item of list) {
    if (typeof item === 'string' && isValid(item)) continue;
    throw new ThreadkeepError('invalid', `“${String(item)}” in \`${name}\` is not ${wanted}.`);
  }
  return list;
}
