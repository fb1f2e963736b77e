import type { Workspace } from '../conversation/workspace.js';
import { toErrorInfo } from '../model/errors.js';
import type { AccountFollower } from '../remote/account-follower.js';
import { loadSyncLink } from './load-sync-link.js';
import type { Owner, OwnerNotice } from './owner.js';
import type { FollowRuns, SyncConnection } from './sync-link.js';

/** Syncs a workspace with its thread server while somebody listens. A chat never waits for it. */
export class Syncing {
  #connection: Promise<SyncConnection> | undefined;

  constructor(
    readonly workspace: Workspace,
    readonly account: AccountFollower | undefined,
    private readonly followRuns?: FollowRuns,
  ) {}

  /** Missing while nobody listens. Rejects if sync could not start. */
  get connection(): Promise<SyncConnection> | undefined {
    return this.#connection;
  }

  subscribe(listener: (notice: OwnerNotice) => void): () => void {
    const { workspace, account, followRuns } = this;
    const controller = new AbortController();
    const { signal } = controller;
    const tell = (notice: OwnerNotice) => signal.aborted || listener(notice);
    this.#connection = loadSyncLink().then(({ connect }) =>
      connect(workspace, { account, followRuns, tell, signal }),
    );
    this.#connection.catch((cause: unknown) => {
      const error = toErrorInfo(cause);
      tell({ type: 'sync', state: { status: 'error', error, refused: [] } });
      tell({ type: 'fault', error });
    });
    return () => {
      controller.abort();
      this.#connection = undefined;
    };
  }

  /** The state of sync says why this fails. */
  async syncNow(): Promise<true> {
    await (await this.#connection?.catch(() => undefined))?.sync.syncNow();
    return true;
  }
}

/** An owner whose threads are also copied to and from a thread server. */
export function withSync(inner: Owner, syncing: Syncing): Owner {
  return {
    ...inner,
    async execute(command, signal) {
      if (command.type === 'sync') return syncing.syncNow();
      // The cookie may have changed unnoticed, and the question would be the wrong account's.
      if (command.type === 'send') await syncing.account?.confirm(syncing.workspace.userId);
      return inner.execute(command, signal);
    },
    subscribe(listener) {
      const stops = [inner.subscribe(listener), syncing.subscribe(listener)];
      return () => stops.forEach((stop) => stop());
    },
  };
}
