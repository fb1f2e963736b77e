import { ThreadkeepError, toErrorInfo } from '../model/errors.js';
import { AccountFollower } from '../remote/account-follower.js';
import { Channel } from '../remote/channel.js';
import { HttpAdapter } from '../remote/http-adapter.js';
import { startSync, type Sync, type SyncState } from '../remote/sync.js';
import { readPresence } from '../storage/presence.js';
import type { RemoteOptions } from './options.js';
import type { PageHost } from './page-host.js';
import { policiesIn, type Workspace } from './workspace.js';

export interface SyncSettings {
  remote(): RemoteOptions;
  /** Missing unless the page names no user. */
  account(): Promise<AccountFollower> | undefined;
  onState(state: SyncState | undefined): void;
  /** Hears why sync cannot start. */
  onError(error: unknown): void;
}

export interface SyncConnection {
  readonly sync: Sync;
  /** Missing where the host has an adapter of its own. */
  readonly adapter: HttpAdapter | undefined;
  readonly signal: AbortSignal;
}

/** Finds out who is signed in to the server, for a page that names no user. */
export function followAccount(
  { site, guard }: Workspace,
  current: () => RemoteOptions,
  onChange: () => void,
): AccountFollower {
  const { remote: url = '', remoteAdapter } = current();
  const credentials = () => Promise.resolve(current().credentials);
  const adapter =
    remoteAdapter ?? new HttpAdapter({ url, headers: headersOf(current), credentials });
  return new AccountFollower({ site, guard, adapter, onChange });
}

const headersOf = (current: () => RemoteOptions) => async (context: { refresh: boolean }) => {
  const source = current().remoteHeaders;
  return (typeof source === 'function' ? await source(context) : source) ?? {};
};

/** Syncs a host's user with a server, for as long as both stay the same. */
export class SyncLink {
  readonly #settings: SyncSettings;
  #state: SyncState | undefined;
  #madeOf: readonly unknown[] = [];
  #current: AbortController | undefined;
  #connection: Promise<SyncConnection> | undefined;

  constructor(settings: SyncSettings) {
    this.#settings = settings;
  }

  get state(): SyncState | undefined {
    return this.#state;
  }

  /** @param hosting None while nothing is to be synced. */
  follow(hosting: Promise<PageHost> | undefined): void {
    const { remote, remoteAdapter } = this.#settings.remote();
    const madeOf = [hosting, remote, remoteAdapter];
    if (madeOf.every((value, index) => value === this.#madeOf[index])) return;
    this.#madeOf = madeOf;
    this.#current?.abort();
    const { signal } = (this.#current = new AbortController());
    this.#connection = undefined;
    if (!hosting || !(remote || remoteAdapter)) return this.#show(undefined);
    // A sign of sync that went away for a moment would lose the focus.
    this.#show(this.#state && { status: 'syncing', refused: [] });
    this.#connection = this.#start(hosting, signal);
    this.#connection.catch((error: unknown) => {
      if (signal.aborted) return;
      this.#show({ status: 'error', error: toErrorInfo(error), refused: [] });
      this.#settings.onError(error);
    });
  }

  /** Nothing while nothing is synced. Rejects if sync could not start. */
  async connection(): Promise<SyncConnection | undefined> {
    return this.#connection;
  }

  async syncNow(): Promise<void> {
    const connection = this.#connection;
    await (await connection?.catch(() => undefined))?.sync.syncNow();
    // The round may have found another account, whose sync is then the one to wait for.
    if (this.#connection !== connection) await this.syncNow();
  }

  async #start(hosting: Promise<PageHost>, signal: AbortSignal): Promise<SyncConnection> {
    const { options, workspace, launcher, backend } = await hosting;
    if ((await backend)?.puller.history) {
      throw new ThreadkeepError(
        'unsupported',
        'Threads come from `history` or `remote`, not both.',
      );
    }
    if ((await policiesIn(options)).protector?.deviceOnly) {
      const reason =
        'A key kept on this device cannot open threads on another. To sync, set `protector`.';
      throw new ThreadkeepError('unsupported', reason);
    }
    signal.throwIfAborted();
    const { site, guard } = workspace;
    const { userId, agentId } = options;
    const current = () => this.#settings.remote();
    const { remote = '', remoteAdapter } = current();
    const headers = headersOf(current);
    const credentials = async () => {
      const { isPresent } = await readPresence(site, userId, agentId);
      // The headers may be the next user's by now.
      launcher.checkUser();
      signal.throwIfAborted();
      // The cookies may be another user's, so this user's own headers go without them.
      return !isPresent && current().remoteHeaders ? 'omit' : current().credentials;
    };
    const reliesOnCookies = () =>
      !remoteAdapter && !current().remoteHeaders && current().credentials !== 'omit';
    const http = new HttpAdapter({ url: remote, headers, credentials });
    const adapter = remoteAdapter ?? http;
    const account = await this.#settings.account();
    signal.throwIfAborted();
    const sync = startSync({
      ...{ site, guard, userId },
      audience: { agentId, reliesOnCookies },
      adapter: account?.guarding(adapter, userId) ?? adapter,
      onState: (state) => signal.aborted || this.#show(state),
    });
    if (!remoteAdapter) {
      const runs = launcher.followRuns?.(sync);
      void new Channel({ site, userId, adapter: http, sync, runs }).run(signal);
    }
    account?.watch(signal);
    signal.addEventListener('abort', () => sync.stop());
    return { sync, adapter: remoteAdapter ? undefined : http, signal };
  }

  #show(state: SyncState | undefined): void {
    this.#state = state;
    this.#settings.onState(state);
  }
}
