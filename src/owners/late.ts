// The owners that load late, and what a session needs of them before it can choose one.
import { openStorage, ownStoreOf, type OpenedStorage } from '../conversation/open-storage.js';
import type { Settings, UserSettings } from '../conversation/settings.js';
import { importOnFirstUse, preload } from '../model/on-first-use.js';
import { DEFAULT_USER_ID } from '../model/thread.js';
import type { AccountFollower } from '../remote/account-follower.js';
import { workerFor } from './browser/worker-place.js';
import { loadSyncLink } from './load-sync-link.js';

export const loadEngine = importOnFirstUse(() => import('./browser/page-engine.js'));
export const loadHistory = importOnFirstUse(() => import('./history/history-owner.js'));
export const loadServer = importOnFirstUse(() => import('./server/server-owner.js'));

/** Says who is signed in to the thread server, for a page that names no user. */
export type Account = AccountFollower;

/** Fetches the owner that the settings call for. To wait until it is chosen costs a round trip. */
export function preloadOwner(settings: UserSettings): void {
  if (settings.history ?? ownStoreOf(settings)) preload(loadHistory);
  if (settings.runs === 'server') preload(loadServer);
  else if (settings.client ?? settings.beforeSend) preload(loadEngine);
  else if (settings.endpoint && settings.worker === 'off') preload(loadEngine);
}

/** On a first visit, fetches the worker beside the code that will ask for it. */
export function preloadWorker(settings: UserSettings, storage: OpenedStorage): void {
  if (settings.runs !== 'server') void workerFor(settings, storage)?.install();
}

/** The id of the server whose account is the user, where the page syncs and names none. */
export function serverToFollow(settings: UserSettings): string | undefined {
  if (settings.userId !== DEFAULT_USER_ID || ownStoreOf(settings)) return undefined;
  return settings.remoteAdapter?.id ?? (settings.remote || undefined);
}

export async function followAccount(
  opened: UserSettings,
  current: () => Settings,
  onChange: () => void,
): Promise<Account> {
  const [code, storage] = await Promise.all([loadSyncLink(), openStorage(opened)]);
  return code.followAccount(storage, current, onChange);
}
