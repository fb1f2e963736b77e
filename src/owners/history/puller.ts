import type { Workspace } from '../../conversation/workspace.js';
import { withLease } from '../../guard/with-lease.js';
import { untilAborted } from '../../model/abort.js';
import { hasCode, ThreadkeepError, toThreadkeepError } from '../../model/errors.js';
import type { ChatHistory } from '../../model/history.js';
import { createId } from '../../model/ids.js';
import type { MaybePromise } from '../../model/json.js';
import { denialIn, statusOf, watchResponses, withhold } from './denial.js';

/** How long the host's `history` may take to answer. */
const TIMEOUT_MS = 30_000;

/** Makes one change to the cache, as `exclusively` does. */
export type Step = (change: () => Promise<void>) => Promise<void>;

/** Calls the host's `history` for one user, and keeps what it gives from reaching another. */
export class Puller {
  constructor(readonly workspace: Workspace) {}

  /** Rejects as `history`, with the cause, if `ask` throws or takes too long. */
  async call<T>(
    ask: (history: ChatHistory, signal: AbortSignal) => MaybePromise<T>,
    cancelled?: AbortSignal,
  ): Promise<T> {
    const history = watchResponses(this.#checkedHistory());
    await this.#checkUser();
    const signal = AbortSignal.any([
      AbortSignal.timeout(TIMEOUT_MS),
      ...(cancelled ? [cancelled] : []),
    ]);
    try {
      const answer = await untilAborted(Promise.resolve(ask(history, signal)), signal);
      if (signal.aborted) throw new Error('It gave no answer in time.');
      await this.#checkUser();
      return answer as T;
    } catch (cause) {
      if (hasCode(cause, 'other-user', 'storage')) throw cause;
      const status = cause instanceof Error ? undefined : statusOf(cause);
      if (status) throw new ThreadkeepError('history', `HTTP ${status}`, { cause });
      const { detail, message } = toThreadkeepError(cause);
      throw new ThreadkeepError('history', detail ?? message, { cause });
    }
  }

  /**
   * Takes threads out of the cache if `error`, from `call`, says that they are not the user's.
   * Says whether the visitor need be told nothing: they are simply not there, and nothing is hidden.
   */
  async withholdIfDenied(error: unknown, findIds: () => MaybePromise<string[]>): Promise<boolean> {
    const denial = hasCode(error, 'history') ? denialIn(error.cause) : undefined;
    if (!denial) return false;
    return this.exclusively(async () => {
      let isPlain = denial === 404;
      for (const id of await findIds())
        if (await withhold(this.workspace.threadOf(id), denial)) isPlain = false;
      return isPlain;
    });
  }

  /** Runs `work` while no other tab changes this user's cache, and while they cannot be removed. */
  exclusively<T>(work: () => Promise<T>): Promise<T> {
    return this.#holding('threadkeep:history', work);
  }

  /** Runs `work` while no other tab stores a list. Others may change the cache between its steps. */
  inSteps(work: (step: Step) => Promise<void>): Promise<void> {
    // The user's removal waits for this lock, so a step must not wait for that removal.
    return this.#holding('threadkeep:history-list', (removal) =>
      work((change) => this.#holding('threadkeep:history', change, removal)),
    );
  }

  async #holding<T>(
    lock: string,
    work: (removal: AbortSignal) => Promise<T>,
    removal?: AbortSignal,
  ) {
    const { guard, userId } = this.workspace;
    const lease = await guard
      .acquireAsync(userId, lock, createId(), removal)
      .catch((error: unknown) => {
        throw removal?.aborted ? new ThreadkeepError('other-user') : error;
      });
    return withLease(lease, async ({ signal }) => {
      await this.#checkUser();
      return work(signal);
    });
  }

  #checkedHistory(): ChatHistory {
    const { history } = this.workspace.settings;
    if (typeof history?.list !== 'function' || typeof history.load !== 'function') {
      throw new ThreadkeepError('invalid', '`history` needs the functions `list` and `load`.');
    }
    return history;
  }

  /** The host's functions answer for whoever has the browser's cookies at that moment. */
  async #checkUser(): Promise<void> {
    const presence = await this.workspace.readPresence();
    if (!presence.isPresent || presence.isForgotten) throw new ThreadkeepError('other-user');
    this.workspace.checkUser();
  }
}
