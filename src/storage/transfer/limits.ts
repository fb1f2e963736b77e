import { ThreadkeepError } from '../../model/errors.js';

const MIB = 2 ** 20;

/** The most in one JSON file or attachment. A longer string cannot exist in V8. */
export const MAX_FILE_BYTES = 500 * MIB;
/** The most that one export writes, or one import takes in. */
export const MAX_TOTAL_BYTES = 2048 * MIB;
/** The most that a zip holds without the 64-bit extension. */
const MAX_FILES = 65_535;
/** An import may grow to this many times its size, and `SLACK_BYTES` more. Text grows tenfold. */
const MAX_EXPANSION = 100;
const SLACK_BYTES = 16 * MIB;

export function checkFileSize(name: string, size: number): void {
  if (size <= MAX_FILE_BYTES) return;
  throw new ThreadkeepError('too-large', `${name} is over ${MAX_FILE_BYTES / MIB} MiB.`);
}

export function checkFileCount(count: number): void {
  if (count <= MAX_FILES) return;
  throw new ThreadkeepError('too-large', `An archive holds at most ${MAX_FILES} files.`);
}

/** The most that a file of this size may unpack to. */
export const allowanceFor = (fileSize: number) =>
  Math.min(MAX_TOTAL_BYTES, fileSize * MAX_EXPANSION + SLACK_BYTES);

/** Counts what a file unpacks to, so that a small one cannot fill memory or storage. */
export class Budget {
  readonly #allowed: number;
  #spent = 0;

  constructor(fileSize = Infinity) {
    this.#allowed = allowanceFor(fileSize);
  }

  spend(bytes: number): void {
    if ((this.#spent += bytes) <= this.#allowed) return;
    const limit = Math.floor(this.#allowed / MIB);
    throw new ThreadkeepError('too-large', `The file unpacks to more than ${limit} MiB.`);
  }
}
