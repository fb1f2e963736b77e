import { setTimeout as delay } from 'node:timers/promises';
import { backoff } from '../../model/backoff.js';
import { hasCode } from '../../model/errors.js';
import type { Logger } from '../../model/policy.js';
import type { EntryStore } from '../../storage/entry-store.js';
import type { NoticeBody } from '../../storage/notices.js';
import type { Site } from '../../storage/site.js';
import type { ThreadStore } from '../../storage/thread-store.js';

/** How long a run keeps in memory what its store will not take. */
const PATIENCE_MS = 3_600_000;
const BACKOFF = { first: 100, longest: 3000 };

/** On a notice: whether the thread's run holds something that it could not store. */
export interface Saving {
  readonly isUnsaved?: boolean;
}

/** Whether a store that has failed in this way may work later. */
export const mayPass = (error: unknown) => hasCode(error, 'storage', 'storage-full');

/** Lets one thread's run wait out a failing store, and tells its watchers meanwhile. */
export class Patience {
  readonly #ended = new AbortController();
  #failingSince: number | undefined;
  /** How many operations wait to be tried again. */
  #waiting = 0;

  constructor(
    private readonly store: ThreadStore,
    private readonly logger: Logger,
  ) {}

  /** The site, with a store that tries again. Under the thread's lock, a write is safe to repeat. */
  over(site: Site, isPatient = () => true): Site {
    const store = site.entryStore;
    const patiently =
      <Args extends unknown[], T>(operation: (...args: Args) => Promise<T>) =>
      (...args: Args) => {
        const attempt = () => operation.apply(store, args);
        return isPatient() ? this.#persist(attempt) : attempt();
      };
    const write: EntryStore['write'] = async (...args) => {
      if (!isPatient()) return store.write(...args);
      const attempt = () => store.write(...args);
      // A journal puts a batch that has failed into its next one.
      await (args[2]?.relaxed ? attempt().catch(this.#failed) : this.#persist(attempt));
      if (this.#waiting === 0) this.#recovered();
    };
    const entryStore: EntryStore = {
      write,
      readThread: patiently(store.readThread),
      listThreads: patiently(store.listThreads),
      readBranch: patiently(store.readBranch),
      readChildren: patiently(store.readChildren),
      readTurns: patiently(store.readTurns),
      readRecords: patiently(store.readRecords),
      readRecordsUnder: store.readRecordsUnder && patiently(store.readRecordsUnder),
      readChanges: patiently(store.readChanges),
      forget: patiently(store.forget),
      readTogether: store.readTogether?.bind(store),
    };
    return { ...site, entryStore };
  }

  /** For a watcher that has joined late. */
  repeat(): void {
    if (this.#failingSince !== undefined) this.#tell(true);
  }

  /** What waits is tried once more, and then fails. */
  end(): void {
    this.#ended.abort();
    this.#recovered();
  }

  async #persist<T>(attempt: () => Promise<T>): Promise<T> {
    const { signal } = this.#ended;
    for (let tries = 0; ; tries++) {
      try {
        return await attempt();
      } catch (error) {
        if (!mayPass(error) || signal.aborted) throw error;
        if (Date.now() - this.#noteFailure(error) > PATIENCE_MS) throw error;
      }
      this.#waiting++;
      await delay(backoff(tries, BACKOFF), undefined, { signal }).catch(() => undefined);
      this.#waiting--;
    }
  }

  readonly #failed = (error: unknown): never => {
    if (mayPass(error) && !this.#ended.signal.aborted) this.#noteFailure(error);
    throw error;
  };

  /** Gives the time of the first failure in a row. */
  #noteFailure(error: unknown): number {
    if (this.#failingSince === undefined) {
      this.logger.warn('A run waits for its store.', this.store.ref.threadId, error);
    }
    this.#tell(true);
    return (this.#failingSince ??= Date.now());
  }

  #recovered(): void {
    if (this.#failingSince === undefined) return;
    this.#failingSince = undefined;
    this.#tell(false);
  }

  #tell(isUnsaved: boolean): void {
    const notice: NoticeBody & Saving = { type: 'changed', records: [], isUnsaved };
    this.store.post(notice);
  }
}
