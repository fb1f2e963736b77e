import { withLease } from '../guard/with-lease.js';
import { hasCode, ThreadkeepError } from '../model/errors.js';
import type { ChatResponseUpdate, FinishReason, TurnOutcome } from '../model/message.js';
import type { RunLease } from '../model/run-guard.js';
import type { Turn } from '../model/turn.js';
import { admit, checkPlace, placeOf, readLocked, type GuardedThread } from './admission.js';
import type { Opening } from './commands.js';
import { OpenTurn } from './open-turn.js';

/** A turn whose reply the host writes itself. It holds the lock until it ends or is stopped. */
export class WrittenTurn {
  readonly #open: OpenTurn;
  readonly #lease: RunLease;
  #ending: Promise<void> | undefined;

  static async begin(thread: GuardedThread, opening: Opening): Promise<WrittenTurn> {
    const { store, agentId } = thread;
    const lease = await admit(thread, opening.turnId);
    try {
      const snapshot = await readLocked(thread, placeOf(opening));
      // Another tab has sent the same draft.
      if (snapshot.hasSought) throw new ThreadkeepError('busy');
      checkPlace(snapshot, opening);
      return new WrittenTurn(await OpenTurn.begin(store, snapshot, opening, { agentId }), lease);
    } catch (error) {
      await lease.release();
      throw error;
    }
  }

  private constructor(open: OpenTurn, lease: RunLease) {
    this.#open = open;
    this.#lease = lease;
    // Watchers hear of a failed commit by notice.
    const stop = () => {
      const isLost = hasCode(lease.signal.reason, 'cut-short');
      this.end(isLost ? 'interrupted' : 'stopped').catch(() => undefined);
    };
    if (lease.signal.aborted) stop();
    else lease.signal.addEventListener('abort', stop);
  }

  get turn(): Turn {
    return this.#open.turn;
  }

  get isOpen(): boolean {
    return !this.#ending;
  }

  append(update: ChatResponseUpdate): void {
    this.#open.append(update);
  }

  /** Commits the turn, once. Rejects if it could not be stored. */
  end(finishReason?: FinishReason): Promise<void> {
    return this.#commit(finishReason);
  }

  /** Commits the question with no ending, as one that a person is yet to answer. */
  leaveUnanswered(): Promise<void> {
    return this.#commit(undefined, {});
  }

  #commit(finishReason: FinishReason | undefined, byDefault?: TurnOutcome): Promise<void> {
    return (this.#ending ??= withLease(this.#lease, async () => {
      if (finishReason) this.#open.append({ contents: [], finishReason });
      const unsaved = await this.#open.commit(undefined, byDefault);
      if (unsaved) throw new ThreadkeepError(unsaved.code, unsaved.detail);
    }));
  }
}
