// The one file that knows every owner and feature. The rest of the core knows only `Owner`.
import type { Feature } from '../conversation/feature.js';
import { openStorage, ownStoreOf } from '../conversation/open-storage.js';
import type { Settings, UserSettings } from '../conversation/settings.js';
import type { Workspace } from '../conversation/workspace.js';
import { importOnFirstUse } from '../model/on-first-use.js';
import { DEFAULT_USER_ID } from '../model/thread.js';
import type { AccountFollower } from '../remote/account-follower.js';
import { uploading } from '../upload/queued-uploads.js';
import { uploads } from '../upload/uploads.js';
import { browserOwner } from './browser/browser-owner.js';
import { rejoining } from './browser/rejoining.js';
import type { Owner } from './owner.js';
import { loadSyncLink, Syncing, withSync } from './syncing.js';

const loadHistory = importOnFirstUse(() => import('./history/history-owner.js'));
const loadServer = importOnFirstUse(() => import('./server/server-owner.js'));

/** Says who is signed in to the thread server, for a page that names no user. */
export type Account = AccountFollower;

export const FEATURES: readonly Feature[] = [uploads];

export async function chooseOwner(workspace: Workspace, account?: Account): Promise<Owner> {
  const { history, owner: own = (owner: Owner) => owner } = workspace.settings;
  const [runner, keeper] = await Promise.all([
    chooseRunner(workspace, account),
    (history ?? ownStoreOf(workspace.opened)) && loadHistory(),
  ]);
  const { userId, agentId, repository } = workspace;
  const inner = keeper ? keeper.historyOwner(runner, workspace) : runner;
  return uploading(own(inner, { userId, agentId, repository }), workspace);
}

/** The owner that runs the replies. A backend that keeps the threads is laid over it. */
async function chooseRunner(workspace: Workspace, account: Account | undefined): Promise<Owner> {
  if (workspace.opened.runs === 'server')
    return (await loadServer()).serverOwner(workspace, account);
  const { remote, remoteAdapter } = workspace.settings;
  const browser = rejoining(await browserOwner(workspace), workspace);
  return remote || remoteAdapter ? withSync(browser, new Syncing(workspace, account)) : browser;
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
