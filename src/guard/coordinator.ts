import type { ThreadRef } from '../model/thread.js';

export type Unlock = () => Promise<void>;

export interface LockOptions {
  /** Shared holders admit each other. */
  readonly shared?: boolean;
  /** Queue for the lock, instead of giving up. */
  readonly wait?: boolean;
  /** Ends the wait, which then rejects. */
  readonly signal?: AbortSignal | undefined;
  /** Called if the lock is taken from a holder that lives, as one that expires can be. */
  readonly onLost?: () => void;
  /** The thread that such a holder must then be kept from writing to. */
  readonly thread?: ThreadRef;
}

/** Named locks, which are freed when their holder dies. */
export interface Locks {
  /** Gives `undefined` if it would have to wait and may not. No request overtakes a queued one. */
  lock(name: string, options: LockOptions): Promise<Unlock | undefined>;
  /** Holds a name that nobody competes for, so that others can see it with `isMarked`. */
  mark(name: string): Promise<Unlock | undefined>;
  isMarked(name: string): Promise<boolean>;
}

/** All that a run guard needs from the place where it runs: locks, and signals that are names. */
export interface Coordinator extends Locks {
  /** Tells everyone who is listening now, here and elsewhere. */
  post(name: string): void | Promise<void>;
  /** Returns the function that stops listening. */
  listen(listener: (name: string) => void): () => void;
}
