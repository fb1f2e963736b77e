import type { SendDetail } from './events.js';
import type { Conversation } from './types.js';

/** What the host has said of the thread in view, through `threadId`, and what it has been told. */
export class ThreadName {
  #followed: string | undefined;
  /** The thread that the host takes to be in view: the one it named, or was last told of. */
  #known: string | undefined;
  #sentTurnId: string | undefined;

  /** The latest `threadId` that has been acted on. */
  get followed(): string | undefined {
    return this.#followed;
  }

  /** Says whether the host's `threadId` has changed. Only a change moves the chat. */
  follow(named: string | undefined): boolean {
    if (named === this.#followed) return false;
    this.#followed = this.#known = named;
    this.#sentTurnId = undefined;
    return true;
  }

  /** Gives the thread to open when the user's threads are opened anew, if the host names one. */
  reopen(): string | undefined {
    this.#sentTurnId = undefined;
    if (this.#followed === undefined) this.#known = undefined;
    return this.#known;
  }

  /** Call as the host is told of a thread. */
  tell(threadId: string): void {
    this.#known = threadId;
  }

  noteSend({ turnId }: SendDetail): void {
    this.#sentTurnId = turnId;
  }

  /**
   * Whether a message has been stored in a thread that the host knows nothing of. Not before it is
   * stored, since the host may answer by leaving the page.
   */
  isDue({ state: { turns, queued } }: Conversation): boolean {
    if (this.#known !== undefined || this.#sentTurnId === undefined) return false;
    return queued.length > 0 || turns.some(({ turn }) => turn.id === this.#sentTurnId);
  }
}
