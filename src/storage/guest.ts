// A page that syncs, and names no user, keeps each of its server's accounts under an id of its own.
// The host knows no such id, so in that page the guest's id stands for it.
import { DEFAULT_USER_ID } from '../model/thread.js';
import type { Site } from './site.js';

interface StandIn {
  readonly asking: Promise<string>;
  userId?: string;
}

const standIns = new WeakMap<Site, StandIn>();

const ACCOUNT = `${DEFAULT_USER_ID}@`;

export const accountUserId = (serverId: string, account: string) =>
  ACCOUNT + JSON.stringify([serverId, account]);

/** Whether the host has given this user no name. */
export const isUnnamed = (userId: string) =>
  userId === DEFAULT_USER_ID || userId.startsWith(`${ACCOUNT}[`);

/**
 * Has this page's repositories take the guest for the user that `asking` gives. They wait for it.
 * Returns the function that ends this.
 */
export function standInForGuest(site: Site, asking: Promise<string>): () => void {
  const standIn: StandIn = { asking };
  const announce = () => site.bus.post({ type: 'changed', userId: DEFAULT_USER_ID, records: [''] });
  standIns.set(site, standIn);
  asking.then(
    (userId) => ((standIn.userId = userId), announce()),
    // Whoever calls the repository gets the rejection.
    () => undefined,
  );
  return () => void (standIns.get(site) === standIn && standIns.delete(site) && announce());
}

/** The id under which a user's threads are stored. */
export async function storedUserId(site: Site, userId: string): Promise<string> {
  const standIn = userId === DEFAULT_USER_ID ? standIns.get(site) : undefined;
  const found = (await standIn?.asking) ?? userId;
  return !standIn || standIns.get(site) === standIn ? found : storedUserId(site, userId);
}

/** Whether what is stored under `storedId` is, just now, what this page calls `userId`'s. */
export function isStoredAs(site: Site, userId: string, storedId: string): boolean {
  if (storedId === userId) return true;
  return userId === DEFAULT_USER_ID && standIns.get(site)?.userId === storedId;
}
