/** Carries out a conversation's commands one at a time, in the order given. */
export class CommandQueue {
  readonly #waiting: (() => Promise<unknown>)[] = [];
  /** Starts the commands that need not wait for one that is held up. */
  readonly #urgent = new Set<() => Promise<unknown>>();
  /** While set, the place at which new commands join. */
  #cutIn: number | undefined;
  #isRunning = false;
  #isHeldUp = false;

  add<T>(command: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      const place = this.#cutIn === undefined ? this.#waiting.length : this.#cutIn++;
      const run = () =>
        Promise.resolve()
          .then(command)
          .finally(() => (this.#isHeldUp = false))
          .then(resolve, reject);
      this.#waiting.splice(place, 0, run);
      void this.#run();
    });
  }

  /** As `add`, but the command goes ahead if one before it is held up. Later ones still wait for it. */
  addUrgent<T>(command: () => Promise<T>): Promise<T> {
    return new Promise((resolve, reject) => {
      let outcome: Promise<void> | undefined;
      const start = () => {
        this.#urgent.delete(start);
        return (outcome ??= Promise.resolve().then(command).then(resolve, reject));
      };
      this.#urgent.add(start);
      void this.add(start);
      if (this.#isHeldUp) void start();
    });
  }

  /** For the command under way, to say that it waits for a turn to end. */
  holdUp(): void {
    this.#isHeldUp = true;
    for (const start of this.#urgent) void start();
  }

  /** The commands that `call` gives are part of the one under way, and so come straight after it. */
  within<T>(call: () => T): T {
    this.#cutIn = 0;
    try {
      return call();
    } finally {
      this.#cutIn = undefined;
    }
  }

  async #run(): Promise<void> {
    if (this.#isRunning) return;
    this.#isRunning = true;
    for (let next; (next = this.#waiting.shift());) await next();
    this.#isRunning = false;
  }
}
