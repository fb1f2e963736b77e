import { TabMemory } from '../../model/tab-memory.js';

interface Remembered {
  /** The key of the version that is shown. */
  readonly shown?: string | undefined;
  /** The key of the last version that has opened by itself, so that it does so only once. */
  readonly offered?: string | undefined;
}

/** What one thread's panel shows in this tab. It outlives a reload, and holds no content. */
export class Selection {
  readonly #memory: TabMemory;
  #value: Remembered;

  constructor(threadId: string) {
    this.#memory = new TabMemory('artifact', threadId);
    this.#value = JSON.parse(this.#memory.read() ?? '{}') as Remembered;
  }

  get shown(): string | undefined {
    return this.#value.shown;
  }

  show(key: string | undefined): void {
    this.#change({ shown: key });
  }

  /** Shows a version that is being written, unless it has been offered before. */
  offer(key: string, mayOpen: boolean): void {
    if (key === this.#value.offered) return;
    this.#change({ offered: key, shown: mayOpen || this.shown ? key : undefined });
  }

  #change(change: Remembered): void {
    this.#value = { ...this.#value, ...change };
    this.#memory.write(JSON.stringify(this.#value));
  }
}
