import { ThreadkeepError } from '../model/errors.js';
import type { IThreadRunGuard, Lease, RunLease } from '../model/run-guard.js';
import type { Coordinator, LockOptions, Unlock } from './coordinator.js';

/** Milliseconds for which a cancellation waits for its run to be admitted. */
export const DEFERRAL_TIME = 30_000;
/** Milliseconds between calls to a user's runs to end: one may have been half admitted. */
const DRAIN_INTERVAL = 100;

/** The rules of a run guard, over any kind of locks. */
export class CoordinatedGuard implements IThreadRunGuard {
  readonly #coordinator: Coordinator;

  constructor(coordinator: Coordinator) {
    this.#coordinator = coordinator;
  }

  acquire(userId: string, threadId: string, runId: string): Promise<RunLease | null> {
    return this.#admit(userId, threadId, runId, {});
  }

  acquireAsync(userId: string, threadId: string, runId: string, signal?: AbortSignal) {
    return this.#admit(userId, threadId, runId, { wait: true, signal }) as Promise<RunLease>;
  }

  cancel(userId: string, threadId: string): Promise<boolean> {
    return this.#cancel(nameOf('running', userId, threadId));
  }

  cancelExact(userId: string, threadId: string, runId: string): Promise<boolean> {
    return this.#cancel(nameOf('running', userId, threadId, runId));
  }

  async cancelOrDefer(userId: string, threadId: string, runId: string): Promise<void> {
    if (await this.cancelExact(userId, threadId, runId)) return;
    const coordinator = this.#coordinator;
    const deferred = nameOf('deferred', userId, threadId, runId);
    const unmark = await coordinator.mark(deferred);
    const end = () => {
      clearTimeout(timer);
      stop();
      unmark?.().catch(ignore);
    };
    const stop = coordinator.listen((name) => name === deferred && end());
    const timer = setTimeout(end, DEFERRAL_TIME);
    // A browser's timer is a number.
    timer.unref?.();
    // For a run that looked for the mark just before it was made.
    await coordinator.post(nameOf('running', userId, threadId, runId));
  }

  async cancelAndAcquireUser(userId: string, signal?: AbortSignal): Promise<Lease> {
    signal?.throwIfAborted();
    const user = nameOf('user', userId);
    const cancelRuns = () => void this.#coordinator.post(user)?.catch(ignore);
    // Queued first, so that no waiting run slips into the place of a cancelled one.
    const lock = this.#coordinator.lock(user, { wait: true, signal });
    const timer = setInterval(cancelRuns, DRAIN_INTERVAL);
    cancelRuns();
    return toLease((await lock.finally(() => clearInterval(timer))) as Unlock);
  }

  async #cancel(name: string): Promise<boolean> {
    const found = await this.#coordinator.isMarked(name);
    if (found) await this.#coordinator.post(name);
    return found;
  }

  async #admit(userId: string, threadId: string, runId: string, options: LockOptions) {
    const coordinator = this.#coordinator;
    const user = nameOf('user', userId);
    const anyRun = nameOf('running', userId, threadId);
    const thisRun = nameOf('running', userId, threadId, runId);
    const deferred = nameOf('deferred', userId, threadId, runId);
    const controller = new AbortController();
    const undo: (() => unknown)[] = [];
    const abortOn = (...names: string[]) =>
      undo.push(coordinator.listen((name) => names.includes(name) && controller.abort()));
    const hold = async (request: Promise<Unlock | undefined>) => {
      const unlock = await request;
      return unlock && undo.push(unlock);
    };
    const lease = toLease(async () => {
      const failures: unknown[] = [];
      // Last taken, first freed: whoever gets the slot next finds no trace of this run.
      for (const step of undo.reverse())
        await Promise.resolve(step()).catch(failures.push.bind(failures));
      if (failures.length > 0) throw failures[0];
    });

    const onLost = () => controller.abort(new ThreadkeepError('cut-short'));
    const take = (name: string, more: LockOptions) =>
      hold(coordinator.lock(name, { ...options, onLost, ...more }));

    abortOn(thisRun);
    const isDeferred = coordinator.isMarked(deferred);
    isDeferred.catch(ignore);
    let admitted = false;
    try {
      // The thread first: a run that only waits must not hold up a block on its user.
      if (!(await take(nameOf('slot', userId, threadId), { thread: { userId, threadId } })))
        return null;
      if (!(await take(user, { shared: true }))) return null;
      abortOn(user, anyRun);
      await hold(coordinator.mark(anyRun));
      await hold(coordinator.mark(thisRun));
      if (await isDeferred) controller.abort();
      options.signal?.throwIfAborted();
      // The deferral is spent.
      if (controller.signal.aborted) await coordinator.post(deferred);
      admitted = true;
      return { ...lease, runId, signal: controller.signal };
    } finally {
      if (!admitted) await lease.release();
    }
  }
}

function nameOf(kind: string, userId: string, threadId?: string, runId?: string): string {
  return JSON.stringify([kind, userId, threadId?.toLowerCase(), runId]);
}

function toLease(free: Unlock): Lease {
  let freed: Promise<void> | undefined;
  const release = () => (freed ??= free());
  // Where `using` is not built in, compilers look for this symbol.
  const dispose: typeof Symbol.dispose = Symbol.dispose ?? Symbol.for('Symbol.dispose');
  return { release, [dispose]: () => void release().catch(ignore) };
}

function ignore(): void {}
