import { LimitError } from './refusals.js';

const MINUTE_MS = 60_000;

/** Counts each user's questions over the last minute. */
export class Rate {
  /** The times of each user's questions. The user who asked longest ago comes first. */
  readonly #asked = new Map<string, number[]>();

  constructor(private readonly limit: number) {}

  /** Counts a question, or refuses it. A refused one does not count. */
  take(userId: string): void {
    if (this.limit === Infinity) return;
    const now = performance.now();
    const isRecent = (time: number) => now - time < MINUTE_MS;
    for (const [other, times] of this.#asked) {
      if (times.some(isRecent)) break;
      this.#asked.delete(other);
    }
    const times = this.#asked.get(userId)?.filter(isRecent) ?? [];
    if (times.length >= this.limit) {
      const detail = `You may ask at most ${this.limit} questions in a minute.`;
      throw new LimitError('rate-limited', detail);
    }
    this.#asked.delete(userId);
    this.#asked.set(userId, [...times, now]);
  }
}
