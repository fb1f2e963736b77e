import { hasCode } from '../../model/errors.js';
import { hashOf } from '../../model/hash.js';
import type { UnsyncedThread } from '../../model/repository.js';
import { DEFAULT_USER_ID } from '../../model/thread.js';
import { storedUserId } from '../guest.js';
import { markForgotten } from '../mark-forgotten.js';
import { deviceStore } from '../presence.js';
import { findAccounts, fits, withUserHalted } from './deletion.js';
import { NAMES } from './names.js';
import type { Scope } from './scope.js';
import { getUnsynced, isSynced } from './unsynced.js';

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
  const isNoted = await fits(noteLeaving(scope, userId));
  const syncs = await isSynced(scope, userId);
  // Damaged data must not keep a user from being removed.
  const lost = await getUnsynced(scope, userId).catch((error: unknown) => {
    scope.logger.warn('Could not tell what a forgotten user had not synced.', error);
    return [];
  });
  await scope.entryStore.forget(userId);
  try {
    // On a full disk, it is the removal that has made room.
    if (!isNoted) await noteLeaving(scope, userId);
    await clearLastAccounts(scope, userId);
  } catch (error) {
    // Without the notes, a page that is still open could sync the threads back.
    if (syncs || !hasCode(error, 'storage-full')) {
      scope.site.bus.post({ type: 'user-removed', userId });
      throw error;
    }
    scope.logger.warn('A user was forgotten, but the disk had no room to note that.', error);
  }
  return lost;
}

async function noteLeaving(scope: Scope, userId: string): Promise<void> {
  await markForgotten(scope.site, userId);
  // The user's accounts stay theirs, but the device must not go on naming them.
  for (const name of await findAccounts(scope, userId)) {
    await deviceStore(scope.site).putRecord(name, { value: hashOf(userId) }, { local: true });
  }
}

async function clearLastAccounts(scope: Scope, userId: string): Promise<void> {
  const value = { userId: DEFAULT_USER_ID, isSignedIn: false };
  for (const [name, lastId] of await readLastAccounts(scope)) {
    if (lastId === userId)
      await deviceStore(scope.site).putBookmark(NAMES.lastAccount + name, value);
  }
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
