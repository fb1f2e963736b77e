import { ThreadkeepError } from '../model/errors.js';
import { FRAME_VERSION, type FrameOptions, type FrameRequest } from './messages.js';

/**
 * The frame makes requests past CORS, so this throws unless it names both the site and each URL.
 *
 * @param base The frame's own URL.
 */
export function checkRequest(
  { origins, endpoints }: FrameOptions,
  base: string,
  { threadkeepFrame, site = '', task }: FrameRequest,
): void {
  if (!origins.includes(site))
    throw new ThreadkeepError('unsupported', `The frame’s \`origins\` do not name ${site}.`);
  if (threadkeepFrame !== FRAME_VERSION)
    throw new ThreadkeepError('unsupported', 'The frame’s files are of another release.');
  if (!('connection' in task)) return;
  const { endpoint, resume, stopUrl } = task.connection;
  const others = [resume === true ? undefined : resume, stopUrl].filter(Boolean);
  for (const url of [endpoint, ...others].map((each) => new URL(String(each)))) {
    if (endpoints.some((named) => allows(new URL(named, base), url))) continue;
    // The query may hold a key, and errors are stored.
    const detail = `The frame’s \`endpoints\` do not name ${url.origin}${url.pathname}.`;
    throw new ThreadkeepError('unsupported', detail);
  }
}

function allows(named: URL, { origin, pathname, search }: URL): boolean {
  // Some servers decode a slash before they resolve `..`.
  const isBelow =
    named.pathname.endsWith('/') &&
    pathname.startsWith(named.pathname) &&
    !/%2f|%5c/i.test(pathname);
  const isSameQuery = named.search === '' || named.search === search;
  return origin === named.origin && (pathname === named.pathname || isBelow) && isSameQuery;
}
