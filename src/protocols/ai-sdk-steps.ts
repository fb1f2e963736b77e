import type { Content } from '../model/content.js';
import { partKey } from '../model/part-key.js';

interface Step {
  readonly keys: Set<string>;
  /** Whether it holds only what a model writes, and so nothing has come of it yet. */
  isOnlyWritten: boolean;
  isFinished: boolean;
}

const WRITTEN = new Set<Content['type']>(['text', 'reasoning', 'tool-call']);

const newStep = (): Step => ({ keys: new Set(), isOnlyWritten: true, isFinished: false });

const keysOf = (steps: readonly Step[]) => steps.flatMap(({ keys }) => [...keys]);

/** Which parts of a reply each of its steps has, so that a step can be taken back. */
export class Steps {
  readonly #started: Step[] = [];
  #current = newStep();
  #finishes = 0;

  /** Gives the step's number. */
  start(): number {
    return this.#started.push((this.#current = newStep())) - 1;
  }

  add(parts: readonly Content[]): void {
    for (const part of parts) {
      const key = partKey(part);
      if (key) this.#current.keys.add(key);
      this.#current.isOnlyWritten &&= WRITTEN.has(part.type);
    }
  }

  finish(): void {
    this.#current.isFinished = true;
    this.#finishes++;
  }

  get currentKeys(): string[] {
    return [...this.#current.keys];
  }

  /**
   * The parts of the steps that were begun again, as Mastra does when its model's connection drops.
   * Its only sign is a step that never finishes. Ask at the stream's end: until then that step may
   * be running beside the next, or the stream may be one that finishes none.
   */
  get abandonedKeys(): string[] {
    const unfinished = this.#started.filter(({ isFinished }) => !isFinished);
    const isCertain =
      this.#current.isFinished && this.#finishes + unfinished.length === this.#started.length;
    if (!isCertain) return [];
    const isAbandoned = ({ isFinished, isOnlyWritten }: Step) => !isFinished && isOnlyWritten;
    // A later step may have a call's result, or a new call with the same id.
    const kept = new Set(keysOf(this.#started.filter((step) => !isAbandoned(step))));
    return keysOf(this.#started.filter(isAbandoned)).filter((key) => !kept.has(key));
  }
}
