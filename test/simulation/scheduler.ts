import { ThreadkeepError } from '../../src/model/errors.js';

/** What can befall each kind of step. A read has no effect to come before or after. */
export const FAULTS = {
  read: ['before', 'stall'],
  write: ['before', 'after', 'crash-before', 'crash-after', 'stall'],
  network: ['before', 'after', 'crash-before', 'crash-after', 'stall'],
};

/** Longer than the engine waits for a lock before it looks again. */
const STALL_MS = 1500;

/**
 * Holds back every step that leaves a process, and lets them through one queue at a time in a
 * seeded order. Time passes only as it says, so nothing waits on a real timer.
 */
export class Scheduler {
  /** The kind of each step so far that could have failed. */
  kinds = [];
  faults = 0;
  /** Gives the fault for a step, by its kind and its place in `kinds`. */
  faultFor;
  #queues = new Map();
  #stalled = new Set();
  #world;

  constructor(world) {
    this.#world = world;
  }

  /** Steps of one process and `line` keep their order, as transactions and messages do. */
  step(process, line, effect, details = {}) {
    return new Promise((resolve, reject) => {
      if (!process.isAlive) return;
      const key = `${process.name}/${line}`;
      if (!this.#queues.has(key)) this.#queues.set(key, []);
      this.#queues.get(key).push({ process, effect, ...details, resolve, reject });
    });
  }

  /** Lets the world run for some milliseconds of its own time. */
  async run(duration) {
    const { surroundings, random } = this.#world;
    const end = surroundings.now + duration;
    for (;;) {
      // A task of its own, so that all that the last step set off has run as far as it can.
      await globalThis.scheduler.postTask(() => {});
      if (surroundings.now >= end) return;
      // Sorted, since a module's first use takes longer and so changes the order they were made in.
      const keys = [...this.#queues.keys()].sort();
      const key = random.pick(keys.filter((key) => !this.#stalled.has(key)));
      if (surroundings.fire(key ? surroundings.now : end)) continue;
      if (!key) return void (surroundings.now = end);
      surroundings.now++;
      const queue = this.#queues.get(key);
      let count = random.chance(0.2) ? 1 : queue.length;
      const taken = [];
      while (count-- > 0 && queue.length > 0 && !this.#stalled.has(key))
        taken.push(this.#take(key, queue));
      if (queue.length === 0) this.#queues.delete(key);
      // Answered together and in order, however long the database took over each.
      for (const answer of await Promise.all(taken)) answer?.();
    }
  }

  /** Starts the next step. Gives the function that tells its process how it went. */
  async #take(key, queue) {
    const step = queue.shift();
    const { process, effect, kind, label, onFault, resolve, reject } = step;
    if (!process.isAlive) return;
    const fault = kind && this.faultFor(kind, this.kinds.push(kind) - 1);
    if (label) this.#world.log(() => `  ${process.name} ${label()}${fault ? ` ✗ ${fault}` : ''}`);
    if (fault) this.faults++;
    onFault?.(fault);
    if (fault?.startsWith('crash')) queue.length = 0;
    if (fault === 'stall') {
      queue.unshift({ ...step, kind: undefined });
      this.#stalled.add(key);
      setTimeout(() => this.#stalled.delete(key), STALL_MS);
      return;
    }
    try {
      const result = fault?.endsWith('before') ? undefined : await effect();
      if (!fault) return () => resolve(result);
      if (fault.startsWith('crash')) return () => process.crash();
      return () => reject(new ThreadkeepError(kind === 'network' ? 'network' : 'storage'));
    } catch (error) {
      // The steps behind this one have been dropped, so the process must not live to wait for them.
      return fault?.startsWith('crash') ? () => process.crash() : () => reject(error);
    }
  }
}
