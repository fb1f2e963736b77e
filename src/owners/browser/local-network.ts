// Chrome lets a public page reach the visitor's own machine or network only once the visitor has
// agreed. A worker cannot ask them: its request just fails. So the page asks first.
import { ThreadkeepError } from '../../model/errors.js';

const LOCAL_URL =
  /^(?:http|ws)s?:\/\/(?:(?:127|10|192\.168|172\.(?:1[6-9]|2\d|3[01]))\.|\[::1]|[^/]*\blocal(?:host)?(?![^:/]))/;

/** Whether a URL names the visitor's own machine or network, while this page comes from outside. */
export const isMoreLocal = (url = '') =>
  LOCAL_URL.test(url) && !LOCAL_URL.test(globalThis.location?.href ?? url);

const LOOPBACK = /^(?:127\.|\[::1]$|(?:.+\.)?localhost$)/;

/** The origins that this page has reached, and so need no more asking. */
const reached = new Set<string>();

/** Gives nothing in a browser that has no such permission. */
async function permissionFor({ hostname }: URL): Promise<PermissionState | undefined> {
  const name = LOOPBACK.test(hostname) ? 'loopback-network' : 'local-network';
  const query = (name: string) => navigator.permissions.query({ name } as PermissionDescriptor);
  try {
    // Until version 145, Chrome had one permission for both.
    return (await query(name).catch(() => query('local-network-access'))).state;
  } catch {
    return undefined;
  }
}

/** Raises the browser's prompt if it is due, and throws if the visitor has refused. */
export async function askToReach(endpoint: URL, signal?: AbortSignal): Promise<void> {
  const origin = endpoint.origin.replace(/^ws/, 'http');
  const permission = await permissionFor(endpoint);
  if (!permission || permission === 'granted' || reached.has(origin)) return;
  try {
    // Only a request raises the prompt. This one carries nothing, and its answer is not read.
    await fetch(origin, { method: 'HEAD', mode: 'no-cors', credentials: 'omit', signal });
    reached.add(origin);
  } catch {
    // Any other failure happens again to the real request, which reports it.
    if ((await permissionFor(endpoint)) === 'denied') throw new ThreadkeepError('local-network');
  }
}
