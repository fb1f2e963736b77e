// Cookies belong to the browser, not to a tab, and no script can see whose they are. So the device
// notes who last opened or used each agent, and takes the cookies to be that user's.
import type { Connection, HeaderSource } from '../model/client.js';
import { hashOf } from '../model/hash.js';
import type { JsonValue } from '../model/json.js';
import { plainCodec } from './codec.js';
import { persistQuietly } from './persistence.js';
import { DEVICE, USER_RECORDS } from './records.js';
import type { Site } from './site.js';
import { ThreadStore } from './thread-store.js';

export const PRESENCE = 'presence/';
const lastUserOf = (agentId: string) => `agent/${agentId}`;
const visitsTo = (agentId: string) => `visit/${hashOf(agentId)}/`;
// The slash keeps one user's mark from being a prefix of another's.
export const forgottenMark = (userId: string) => `forgotten/${hashOf(userId)}/`;

export interface Presence {
  /** Nobody else has opened or used the agent since the cookies were last known to be this user's. */
  readonly isPresent: boolean;
  /** The user was removed from this device, and no page has been opened for them since. */
  readonly isForgotten: boolean;
}

/** At `at`, a page noted that the cookies were its user's `since` that earlier time. */
type Visit = { readonly at: number; readonly since: number };

/** An earlier visit that seems this much later only shows that the clock has been set back. */
const SET_BACK_MS = 60_000;

/** When this page last noted who is present. It knew of every visit until then. */
const lastMarks = new WeakMap<Site, number>();

export async function readPresence(site: Site, userId: string, agentId: string): Promise<Presence> {
  const records = await deviceStore(site).readRecords(PRESENCE);
  const lastUser = records.get(lastUserOf(agentId));
  const ownVisit = visitsTo(agentId) + hashOf(userId);
  const own = records.get(ownVisit)?.value as Visit | undefined;
  // A page may reach storage long after it was served, when another user has signed in.
  const overtakes = ({ at }: Visit) => own && at > own.since && at < own.at + SET_BACK_MS;
  const isOvertaken = [...records].some(
    ([name, { value }]) =>
      name.startsWith(visitsTo(agentId)) && name !== ownVisit && overtakes(value as Visit),
  );
  return {
    isPresent: !lastUser || (lastUser.value === hashOf(userId) && !isOvertaken),
    isForgotten: records.has(forgottenMark(userId)),
  };
}

/** The time of the mark that `isForgotten` goes by. */
export async function readForgottenAt({ entryStore }: Site, userId: string) {
  const query = { threadId: USER_RECORDS, prefix: PRESENCE + forgottenMark(userId) };
  return (await entryStore.readRecords(DEVICE, query))[0]?.at;
}

/**
 * Notes that a page has been `opened` for the user, or that they have `acted` in one.
 *
 * @param knownAt When the page was told who its user is.
 */
export async function markPresent(
  site: Site,
  userId: string,
  agentId: string,
  cause: 'opened' | 'acted',
  knownAt = Date.now(),
): Promise<void> {
  const store = deviceStore(site);
  const visit: Visit = { at: Date.now(), since: Math.max(knownAt, lastMarks.get(site) ?? 0) };
  lastMarks.set(site, visit.at);
  const mark = (name: string, value: JsonValue) =>
    store.recordEntry(0, PRESENCE + name, { value }, { local: true });
  const outdated = cause === 'opened' ? forgottenMark(userId) : visitsTo(agentId);
  const marks = await Promise.all([
    mark(lastUserOf(agentId), hashOf(userId)),
    mark(visitsTo(agentId) + hashOf(userId), visit),
  ]);
  await store.write([store.erasure(PRESENCE + outdated), ...marks], { relaxed: true });
  site.bus.post({ type: 'present', userId });
  // A user who acts is storing a message. A sandboxed frame refuses, which `getUsage` shows.
  if (cause === 'acted' && site.database !== undefined) persistQuietly().catch(() => undefined);
}

/** The records that concern all of a device's users. */
export function deviceStore(site: Site): ThreadStore {
  return new ThreadStore(site, plainCodec, { userId: DEVICE, threadId: USER_RECORDS });
}

/** Whether only the browser's cookies can tell the endpoint who is asking. */
export function reliesOnCookies({
  headers = {},
  credentials,
}: Pick<Connection, 'credentials'> & { readonly headers?: HeaderSource }): boolean {
  const hasHeaders = typeof headers === 'function' || Object.keys(headers ?? {}).length > 0;
  return !hasHeaders && credentials !== 'omit';
}
