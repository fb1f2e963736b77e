import type { Limits } from './limits.js';
import { LimitError } from './refusals.js';

/** Counts what each user holds open. */
export class Tally {
  readonly #counts = new Map<string, number>();
  #total = 0;

  get total(): number {
    return this.#total;
  }

  of(userId: string): number {
    return this.#counts.get(userId) ?? 0;
  }

  /** Gives the function that takes it off again, however often that is called. */
  add(userId: string): () => void {
    let isHeld = true;
    this.#change(userId, 1);
    return () => {
      if (isHeld) this.#change(userId, -1);
      isHeld = false;
    };
  }

  #change(userId: string, by: number): void {
    const count = this.of(userId) + by;
    this.#total += by;
    if (count > 0) this.#counts.set(userId, count);
    else this.#counts.delete(userId);
  }
}

export function checkWatchers(open: Tally, userId: string, limits: Limits): void {
  const { watchers, watchersPerUser } = limits;
  const refuse = (detail: string) => new LimitError('rate-limited', detail);
  if (open.of(userId) >= watchersPerUser) {
    throw refuse(`A user may have at most ${watchersPerUser} live channels.`);
  }
  if (open.total >= watchers) throw refuse(`This server has at most ${watchers} live channels.`);
}
