import { rmSync } from 'node:fs';
import { realpath } from 'node:fs/promises';
import { setTimeout as delay } from 'node:timers/promises';
import { ThreadkeepError } from '../../model/errors.js';
import { hasRival, makeClaim, type Claim } from './claims.js';
import { makeDirectory } from './disk.js';

/** Long enough for a process to shut down, and for a claim that is not renewed to lapse. */
const WAIT_MS = 8000;
const RETRY_MS = 100;

/**
 * A process keeps a root from its first use until it exits. To take turns at each write would not
 * do, since each process would take the other's replies in progress for crashed ones.
 */
class RootLock {
  #claim: Claim | undefined;
  #taking: Promise<string> | undefined;
  #wasRefused = false;

  constructor(readonly root: string) {}

  async hold(): Promise<string> {
    if (this.#claim?.stands()) return this.#claim.path;
    return (this.#taking ??= this.#take().finally(() => (this.#taking = undefined)));
  }

  releaseAtExit(): void {
    try {
      if (this.#claim) rmSync(this.#claim.path);
    } catch {
      // The next process clears it away, as it would after a crash.
    }
  }

  async #take(): Promise<string> {
    // Only the first operation waits, or those queued behind it would each wait in turn.
    const deadline = performance.now() + (this.#wasRefused ? 0 : WAIT_MS);
    await makeDirectory(this.root);
    while (!(await this.#try())) {
      if (performance.now() >= deadline) {
        this.#wasRefused = true;
        const detail = `Another process is using ${this.root}. To run several, use PostgreSQL.`;
        throw new ThreadkeepError('storage', detail);
      }
      // At random, so that two which start together do not keep meeting.
      await delay(RETRY_MS * (0.5 + Math.random()));
    }
    this.#wasRefused = false;
    return this.#claim!.path;
  }

  /** Each makes its claim before it looks for others, so of two at once at least one sees the other. */
  async #try(): Promise<boolean> {
    if (await hasRival(this.root)) return false;
    const claim = await makeClaim(this.root);
    try {
      if (!(await hasRival(this.root, claim))) this.#claim = claim;
    } finally {
      if (this.#claim !== claim) await claim.withdraw();
    }
    return this.#claim === claim;
  }
}

// A development server that loads this module again must not wait for its own process.
const LOCKS = Symbol.for('threadkeep.rootLocks');
const shared = globalThis as { [LOCKS]?: Map<string, RootLock> };

/** Resolves, to a name for the claim, once this process alone may use `root`. */
export async function holdRoot(root: string): Promise<string> {
  if (!shared[LOCKS])
    process.once('exit', () => shared[LOCKS]?.forEach((lock) => lock.releaseAtExit()));
  const locks = (shared[LOCKS] ??= new Map<string, RootLock>());
  try {
    if (!locks.has(root)) {
      await makeDirectory(root);
      // Two names for one directory must not wait for each other.
      const real = await realpath(root);
      const lock = locks.get(real) ?? new RootLock(real);
      locks.set(real, lock).set(root, lock);
    }
    return await locks.get(root)!.hold();
  } catch (error) {
    // No write can be lost on a volume that takes none, such as a mounted backup.
    if ((error as NodeJS.ErrnoException).code === 'EROFS') return '';
    throw error;
  }
}
