import { hashOf } from '../../model/hash.js';
import type { UnsyncedThread } from '../../model/repository.js';
import { DEFAULT_USER_ID } from '../../model/thread.js';
import { storedUserId } from '../guest.js';
import { markForgotten } from '../mark-forgotten.js';
import { deviceStore } from '../presence.js';
import { findAccounts, withUserHalted } from './deletion.js';
import { NAMES } from './names.js';
import type { Scope } from './scope.js';
import { getUnsynced } from './unsynced.js';

/** What `forgetUser` would lose just now. */
export async function getUnsyncedOf(scope: Scope, userId: string): Promise<UnsyncedThread[]> {
  const storedIds = await findStoredIds(scope, userId);
  return (await Promise.all(storedIds.map((id) => getUnsynced(scope, id)))).flat();
}

export async function forgetUser(
  scope: Scope,
  userId: string,
  signal?: AbortSignal,
): Promise<UnsyncedThread[]> {
  const lost: UnsyncedThread[][] = [];
  for (const id of await findStoredIds(scope, userId)) {
    lost.push(await withUserHalted(scope, id, signal, () => forget(scope, id)));
  }
  return lost.flat();
}

async function forget(scope: Scope, userId: string): Promise<UnsyncedThread[]> {
  // First, so that no open page fetches the threads again once they have gone.
  await markForgotten(scope.site, userId);
  // Damaged data must not keep a user from being removed.
  const lost = await getUnsynced(scope, userId).catch((error: unknown) => {
    scope.logger.warn('Could not tell what a forgotten user had not synced.', error);
    return [];
  });
  // The user's accounts stay theirs, but the device must not go on naming them.
  const device = deviceStore(scope.site);
  for (const name of await findAccounts(scope, userId)) {
    await device.putRecord(name, { value: hashOf(userId) }, { local: true });
  }
  await scope.backend.forget(userId);
  for (const [name, lastId] of await readLastAccounts(scope)) {
    const value = { userId: DEFAULT_USER_ID, isSignedIn: false };
    if (lastId === userId) await device.putBookmark(NAMES.lastAccount + name, value);
  }
  return lost;
}

/** A host ends the session first, so the guest also stands for the account that has just left. */
async function findStoredIds(scope: Scope, userId: string): Promise<string[]> {
  if (userId !== DEFAULT_USER_ID) return [userId];
  const shown = await storedUserId(scope.site, userId);
  return [...new Set([shown, ...(await readLastAccounts(scope)).values(), userId])];
}

async function readLastAccounts({ site }: Scope): Promise<Map<string, string>> {
  const records = await deviceStore(site).readRecords(NAMES.lastAccount);
  return new Map(
    [...records].map(([name, { value }]) => [name, (value as { userId: string }).userId]),
  );
}
