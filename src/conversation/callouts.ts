import { untilAborted } from '../model/abort.js';
import type { MaybePromise } from '../model/json.js';
import { Queue } from '../model/queue.js';

/** Knows whether the kit is waiting for the host's own code, such as a tool or `beforeSend`. */
export class Callouts {
  /** Writes that the host's code has begun. The kit waits for these too, so that it sees them. */
  readonly writes = new Queue();
  #pending = 0;

  get isPending(): boolean {
    return this.#pending > 0;
  }

  async make<T>(call: () => MaybePromise<T>, signal?: AbortSignal): Promise<T | undefined> {
    this.#pending++;
    try {
      const result = Promise.resolve(call());
      return await (signal ? untilAborted(result, signal) : result);
    } finally {
      await this.writes.add(() => undefined);
      this.#pending--;
    }
  }
}
