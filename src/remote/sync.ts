import { sharedGuard } from '../guard/shared-guard.js';
import { withLease } from '../guard/with-lease.js';
import { untilAborted } from '../model/abort.js';
import { backoff } from '../model/backoff.js';
import {
  ThreadkeepError,
  toErrorInfo,
  toThreadkeepError,
  type ErrorInfo,
} from '../model/errors.js';
import { createId } from '../model/ids.js';
import { Listeners } from '../model/listeners.js';
import type { IThreadRunGuard } from '../model/run-guard.js';
import { later } from '../model/timers.js';
import type { Notice } from '../storage/notices.js';
import { USER_RECORDS } from '../storage/records.js';
import { guardOf } from '../storage/site-guard.js';
import type { Site } from '../storage/site.js';
import type { Audience } from './account-check.js';
import type { RemoteAdapter } from './adapter.js';
import { Clearance } from './clearance.js';
import { Note } from './notes.js';
import type { SyncRefusal } from './progress.js';
import { Replica } from './replica.js';
import { isSyncedRecord } from './wire.js';

/** All in milliseconds. */
const PUSH_DELAY = 250;
const PULL_INTERVAL = 30_000;
const BACKOFF = { first: 1000, longest: PULL_INTERVAL };

export interface SyncState {
  /** `halted` means that nobody, or another user, is signed in to the server. */
  readonly status: 'syncing' | 'synced' | 'offline' | 'halted' | 'error';
  /** Why the last round failed, or else why the first of `refused` was refused. */
  readonly error?: ErrorInfo | undefined;
  readonly refused: readonly SyncRefusal[];
  /** When a round last ended well, in any tab. */
  readonly syncedAt?: number | undefined;
}

export interface SyncOptions {
  readonly site: Site;
  readonly userId: string;
  readonly adapter: RemoteAdapter;
  readonly audience?: Audience;
  readonly onState?: (state: SyncState) => void;
  /** The guard of the site's runs, if not the default. A pulled deletion cancels its thread's. */
  readonly guard?: IThreadRunGuard;
  /** Milliseconds between pulls. */
  readonly interval?: number;
}

export interface Sync {
  /** The last round failed, and another is due. */
  readonly isFailing: boolean;
  /** Hears that a round has ended well, in any tab, after one that did not. */
  onRecovery(listener: () => void, signal: AbortSignal): void;
  stop(): void;
  /** Runs a round at once, and tries again what was refused. Failures go to `onState`. */
  syncNow(): Promise<void>;
  /** Runs a round that asks the server. Failures go to `onState`. */
  pull(): Promise<void>;
  /** As `pull`, but rejects too. */
  pullOrThrow(): Promise<void>;
  /** Resolves once the server has all that is here. It is asked only if need be. */
  push(): Promise<void>;
  /** What the server calls the user. Rejects if nothing may be sent for them unasked. */
  account(): Promise<string>;
  /** Waits until the server has taken the user for who they are. The result aborts when sync halts. */
  cleared(signal: AbortSignal): Promise<AbortSignal>;
}

const turnsIn = ({ database }: Site) =>
  sharedGuard(`threadkeep-sync:${database}`, database !== undefined);

const liveLock = ({ id }: RemoteAdapter) => `live:${id}`;

/** Tells every tab that changes are being pushed, so that none polls, until `signal` aborts. */
export function holdLive(
  { site, userId, adapter }: Pick<SyncOptions, 'site' | 'userId' | 'adapter'>,
  signal: AbortSignal,
): void {
  const untilEnded = () => untilAborted(new Promise(() => undefined), signal);
  const lease = turnsIn(site).acquireAsync(userId, liveLock(adapter), createId(), signal);
  // Without it, tabs only poll as well.
  withLease(lease, untilEnded).catch(() => undefined);
}

/** Keeps a user's threads in step with a server until it is stopped. */
export function startSync(options: SyncOptions): Sync {
  return new SyncLoop(options);
}

/** A `poll` pulls unless another tab has just done so, and a `retry` also sends what was refused. */
type Purpose = 'push' | 'poll' | 'pull' | 'retry';

class SyncLoop implements Sync {
  readonly #options: SyncOptions;
  readonly #interval: number;
  readonly #replica: Replica;
  readonly #turns: IThreadRunGuard;
  /** How the last round ended, for every tab to show. */
  readonly #outcome: Note<SyncState>;
  readonly #stopped = new AbortController();
  readonly #purposes = new Set<Purpose>();
  readonly #clearance = new Clearance();
  readonly #recoveries = new Listeners();
  #next: Promise<void> | undefined;
  #pushTimer: ReturnType<typeof setTimeout> | undefined;
  #pullTimer: ReturnType<typeof setTimeout> | undefined;
  #failures = 0;
  #state: SyncState | undefined;

  constructor(options: SyncOptions) {
    const { site, userId, adapter, interval = PULL_INTERVAL } = options;
    const { signal } = this.#stopped;
    this.#options = options;
    this.#interval = interval;
    this.#replica = new Replica(
      site,
      userId,
      adapter,
      options.guard ?? guardOf(site),
      options.audience,
    );
    this.#turns = turnsIn(site);
    this.#outcome = new Note(site.entryStore, userId, 'state', adapter.id);
    signal.addEventListener(
      'abort',
      site.bus.listen((notice) => this.#hear(notice)),
    );
    if (typeof document !== 'undefined') {
      const pull = () => void (document.hidden || this.#request('pull'));
      addEventListener('online', () => void this.#request('pull'), { signal });
      addEventListener('focus', pull, { signal });
      document.addEventListener('visibilitychange', pull, { signal });
    }
    void this.#request('pull');
  }

  get isFailing(): boolean {
    return this.#failures > 0;
  }

  readonly onRecovery = this.#recoveries.add;

  readonly stop = (): void => {
    this.#stopped.abort();
    clearTimeout(this.#pushTimer);
    clearTimeout(this.#pullTimer);
  };

  readonly syncNow = (): Promise<void> => this.#request('retry');

  pull(): Promise<void> {
    return this.#request('pull');
  }

  async pullOrThrow(): Promise<void> {
    await this.#require('pull');
  }

  async push(): Promise<void> {
    await this.#require('push');
  }

  async #require(purpose: Purpose): Promise<void> {
    await this.#request(purpose);
    if (this.#stopped.signal.aborted) throw new ThreadkeepError('network');
    const error = this.#failures > 0 ? this.#state?.error : undefined;
    if (error) throw new ThreadkeepError(error.code, error.detail);
  }

  async account(): Promise<string> {
    const { account } = await this.#replica.progress();
    await this.#replica.check.beforeRequest(account, false);
    if (account === undefined) throw new ThreadkeepError('network');
    return account;
  }

  cleared(signal: AbortSignal): Promise<AbortSignal> {
    return this.#clearance.wait(signal);
  }

  /** Halts at once if the user has left, since the live channel would go on until the next round. */
  async #checkPresence(): Promise<void> {
    await this.#replica.check.beforeRequest(undefined, false).catch((error: unknown) => {
      this.#failures++;
      this.#show(failed(this.#state, error));
    });
  }

  #hear(notice: Notice): void {
    if (notice.type === 'present' && notice.userId !== this.#options.userId) {
      void this.#checkPresence();
    }
    if (notice.userId !== this.#options.userId) return;
    if (notice.type === 'present' && this.#state?.status === 'halted') this.#pushSoon();
    if (notice.type === 'ended') this.#expectPush();
    if (notice.type !== 'changed' || notice.isPulled) return;
    const { records } = notice;
    if (records?.includes(this.#outcome.name)) {
      this.#outcome.read().then(
        (state) => {
          if (state) this.#show(state);
          // Another tab's round has ended well, and this tab may be the one that holds the channel.
          if (state && !state.error && !this.#clearance.isGranted) void this.#request('pull');
        },
        () => undefined, // The next round meets the same fault, and shows it.
      );
    } else if (!records) this.#pushSoon();
    else if (records.some(isSyncedRecord)) this.#expectPush();
  }

  /** For a change that the server is known to lack, so that `synced` is no longer true. */
  #expectPush(): void {
    if (this.#state?.status === 'synced') this.#show({ ...this.#state, status: 'syncing' });
    this.#pushSoon();
  }

  /** A change does not wait out a backoff: the server may be back. */
  #pushSoon(): void {
    this.#pushTimer ??= later(PUSH_DELAY, () => {
      this.#pushTimer = undefined;
      void this.#request('push');
    });
  }

  /** Requests that come before a round has its turn share that round. */
  #request(purpose: Purpose): Promise<void> {
    this.#purposes.add(purpose);
    return (this.#next ??= this.#takeTurn());
  }

  async #takeTurn(): Promise<void> {
    const { userId, adapter } = this.#options;
    const { signal } = this.#stopped;
    try {
      const lease = await this.#turns
        .acquireAsync(userId, adapter.id, createId(), signal)
        .finally(() => (this.#next = undefined));
      const purposes = new Set(this.#purposes);
      this.#purposes.clear();
      await this.#round(purposes, signal).finally(() => lease.release());
    } catch (error) {
      this.#failures++;
      this.#show(failed(this.#state, error));
    }
    this.#schedule();
  }

  async #round(purposes: Set<Purpose>, signal: AbortSignal): Promise<void> {
    const { site, userId } = this.#options;
    const replica = this.#replica;
    const last = await this.#outcome.read();
    const age = Math.abs(Date.now() - (last?.syncedAt ?? 0));
    const isAsked = purposes.has('retry');
    const isDue = purposes.has('poll') && age >= this.#interval / 2;
    // After a failure, only the server's answer can show that all is well again.
    const isInDoubt = this.#failures > 0 || (last?.error && last.refused.length === 0);
    const pull = Boolean(isAsked || isDue || isInDoubt || purposes.has('pull'));
    let state: SyncState;
    try {
      const onExchange = () => this.#show({ refused: [], ...last, status: 'syncing' });
      const spoke = await replica.round({ pull, isAsked, signal, onExchange });
      const refused = await replica.differences();
      const error = refused[0]?.error;
      const syncedAt = spoke ? Date.now() : last?.syncedAt;
      state = { status: error ? 'error' : 'synced', error, refused, syncedAt };
      this.#failures = 0;
      if (spoke) this.#clearance.grant();
    } catch (error) {
      state = failed(last, error);
      this.#failures++;
    }
    if (signal.aborted) return;
    this.#show(state);
    if (JSON.stringify(state) === JSON.stringify(last) || (await replica.check.hasLeft())) return;
    await this.#outcome.write(state, { relaxed: true });
    site.bus.post({
      type: 'changed',
      userId,
      threadId: USER_RECORDS,
      records: [this.#outcome.name],
    });
  }

  #schedule(): void {
    if (this.#stopped.signal.aborted) return;
    const isRetry = this.#failures > 0 && this.#state?.status !== 'halted';
    clearTimeout(this.#pullTimer);
    this.#pullTimer = later(isRetry ? backoff(this.#failures - 1, BACKOFF) : this.#interval, () => {
      void this.#poll(isRetry);
    });
  }

  async #poll(isRetry: boolean): Promise<void> {
    const { userId, adapter } = this.#options;
    const lease = await this.#turns
      .acquire(userId, liveLock(adapter), createId())
      .catch(() => undefined);
    await lease?.release();
    if (lease === null && !isRetry) this.#schedule();
    else await this.#request('poll');
  }

  #show(state: SyncState): void {
    if (this.#stopped.signal.aborted) return;
    if (state.status === 'halted') this.#clearance.revoke();
    if (JSON.stringify(state) === JSON.stringify(this.#state)) return;
    const hasRecovered = state.status === 'synced' && this.#state?.error;
    this.#state = state;
    if (hasRecovered) this.#recoveries.tell();
    // Apart from the round, which a listener that throws must not fail.
    queueMicrotask(() => this.#options.onState?.(state));
  }
}

function failed(last: SyncState | undefined, cause: unknown): SyncState {
  const error = toErrorInfo(toThreadkeepError(cause, 'sync'));
  const status =
    error.code === 'unauthorized' ? 'halted' : error.code === 'network' ? 'offline' : 'error';
  return { status, error, refused: last?.refused ?? [], syncedAt: last?.syncedAt };
}
