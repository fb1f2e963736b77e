// Joins a workspace to the sync client. Only a page with `remote` loads this.
import { policiesIn, type OpenedStorage } from '../conversation/open-storage.js';
import type { Settings } from '../conversation/settings.js';
import type { Workspace } from '../conversation/workspace.js';
import { ThreadkeepError } from '../model/errors.js';
import { AccountFollower } from '../remote/account-follower.js';
import { Channel, type RunsListener } from '../remote/channel.js';
import { HttpAdapter } from '../remote/http-adapter.js';
import { startSync, type Sync } from '../remote/sync.js';
import type { OwnerNotice } from './owner.js';

export interface SyncConnection {
  readonly sync: Sync;
  /** Missing where the host has an adapter of its own. */
  readonly adapter: HttpAdapter | undefined;
  readonly signal: AbortSignal;
}

/** Gives what the live channel is to tell of runs on the server. */
export type FollowRuns = (sync: Sync) => RunsListener;

interface Connecting {
  /** Missing unless the page names no user. */
  readonly account: AccountFollower | undefined;
  readonly followRuns: FollowRuns | undefined;
  readonly tell: (notice: OwnerNotice) => void;
  /** Ends the connection. */
  readonly signal: AbortSignal;
}

export async function connect(
  workspace: Workspace,
  { account, followRuns, tell, signal }: Connecting,
): Promise<SyncConnection> {
  const { site, guard, userId, agentId } = workspace;
  const current = workspace.host.settings;
  const { remote: url = '', remoteAdapter, history } = current();
  if (history) throw unsupported('Threads come from `history` or `remote`, not both.');
  if ((await policiesIn(workspace.opened)).protector?.deviceOnly) {
    throw unsupported(
      'A key kept on this device cannot open threads on another. To sync, set `protector`.',
    );
  }
  signal.throwIfAborted();
  const credentials = async () => {
    const { isPresent } = await workspace.readPresence();
    // The headers may be the next user's by now.
    workspace.checkUser();
    signal.throwIfAborted();
    // The cookies may be another user's, so this user's own headers go without them.
    return !isPresent && current().remoteHeaders ? 'omit' : current().credentials;
  };
  const reliesOnCookies = () =>
    !remoteAdapter && !current().remoteHeaders && current().credentials !== 'omit';
  const http = new HttpAdapter({ url, headers: headersOf(current), credentials });
  const adapter = remoteAdapter ?? http;
  const sync = startSync({
    ...{ site, guard, userId },
    audience: { agentId, reliesOnCookies },
    adapter: account?.guarding(adapter, userId) ?? adapter,
    onState: (state) => tell({ type: 'sync', state }),
  });
  if (!remoteAdapter)
    void new Channel({ site, userId, adapter: http, sync, runs: followRuns?.(sync) }).run(signal);
  account?.watch(signal);
  signal.addEventListener('abort', () => sync.stop());
  return { sync, adapter: remoteAdapter ? undefined : http, signal };
}

/** Finds out who is signed in to the server, for a page that names no user. */
export function followAccount(
  { site, guard }: OpenedStorage,
  current: () => Settings,
  onChange: () => void,
): AccountFollower {
  const { remote: url = '', remoteAdapter } = current();
  const credentials = () => Promise.resolve(current().credentials);
  const adapter =
    remoteAdapter ?? new HttpAdapter({ url, headers: headersOf(current), credentials });
  return new AccountFollower({ site, guard, adapter, onChange });
}

const headersOf = (current: () => Settings) => async (context: { refresh: boolean }) => {
  const source = current().remoteHeaders;
  return (typeof source === 'function' ? await source(context) : source) ?? {};
};

const unsupported = (detail: string) => new ThreadkeepError('unsupported', detail);
