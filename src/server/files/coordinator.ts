import type { LineFile } from './line-file.js';
import { holdRoot } from './root-lock.js';
import { FileTransaction } from './transaction.js';

/** How many lines' places are remembered, at a few hundred bytes each, across all users. */
export const MAX_REMEMBERED_LINES = 200_000;
/** What remembering a file costs beyond its lines, in lines. */
const FILE_WEIGHT = 8;
const MAX_RECOVERED_USERS = 10_000;

/**
 * Lets one operation at a time into each user's directory, and remembers what was read there.
 * Repositories that can reach the same root must share one.
 */
export class FileSessionIndexCoordinator {
  readonly #queues = new Map<string, Promise<unknown>>();
  /** With the claim on the root at that time. Under an earlier one, another process may have been. */
  readonly #recovered = new Map<string, string>();
  /** By directory: the threads that may have a run's records. It is dropped with any doubt. */
  readonly #atWork = new Map<string, Set<string>>();
  /** Least recently used first. */
  readonly #files = new Map<string, { file: LineFile; weight: number }>();
  #weight = 0;

  /** @internal */
  run<T>(root: string, directory: string, work: () => Promise<T>): Promise<T> {
    const result = (this.#queues.get(directory) ?? Promise.resolve()).then(async () => {
      const claim = await holdRoot(root);
      const isRecovered = this.#recovered.get(directory) === claim;
      this.#recovered.delete(directory);
      if (!isRecovered) {
        this.#atWork.delete(directory);
        await FileTransaction.recover(directory);
      }
      const value = await work();
      if (this.#recovered.size >= MAX_RECOVERED_USERS) {
        this.#recovered.clear();
        this.#atWork.clear();
      }
      this.#recovered.set(directory, claim);
      return value;
    });
    const leave = () => this.#queues.get(directory) === queue && this.#queues.delete(directory);
    const queue: Promise<unknown> = result.then(leave, leave);
    this.#queues.set(directory, queue);
    return result;
  }

  /** @internal */
  async open<T extends LineFile>(path: string, Kind: new (path: string) => T): Promise<T> {
    let file = this.#files.get(path)?.file as T | undefined;
    if (!file?.isCurrent()) await (file = new Kind(path)).readOn();
    this.drop(path);
    const weight = file.lines + FILE_WEIGHT;
    this.#weight += weight;
    for (const oldest of this.#files.keys()) {
      if (this.#weight <= MAX_REMEMBERED_LINES) break;
      this.drop(oldest);
    }
    this.#files.set(path, { file, weight });
    return file;
  }

  /** @internal */
  get atWork(): Map<string, Set<string>> {
    return this.#atWork;
  }

  /** @internal */
  drop(path: string): void {
    this.#weight -= this.#files.get(path)?.weight ?? 0;
    this.#files.delete(path);
  }
}
