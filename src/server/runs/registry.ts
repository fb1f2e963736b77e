import { withLease } from '../../guard/with-lease.js';
import { createId } from '../../model/ids.js';
import type { IThreadRunGuard, RunLease } from '../../model/run-guard.js';
import type { ThreadRef } from '../../model/thread.js';
import { deviceStore } from '../../storage/presence.js';
import { DEVICE } from '../../storage/records.js';
import type { Site } from '../../storage/site.js';
import type { ThreadStore } from '../../storage/thread-store.js';
import { tooManyRuns } from '../limits/refusals.js';

/** Local, and the device's. `value`: a `Registration`. By user, and then by a random id. */
const RUNS = 'runs/';

export type Registration = Readonly<Record<keyof ThreadRef | 'agentId' | 'instanceId', string>>;

const prefixOf = (userId: string) => RUNS + JSON.stringify(userId);
const lockOf = (instanceId: string) => `threadkeep:instance:${instanceId}`;

/**
 * Which threads are at work, and on which instance. An instance holds a lock while it has any, so
 * another that can take that lock knows that it has died.
 */
export class Registry {
  readonly #store: ThreadStore;
  readonly #guard: IThreadRunGuard;
  #life: { readonly id: string; readonly lease: Promise<RunLease>; users: number } | undefined;

  constructor(site: Site, guard: IThreadRunGuard) {
    this.#store = deviceStore(site);
    this.#guard = guard;
  }

  /** Gives the function to call at the end. With `isDone` false, the work is left to another instance. */
  async add(thread: Omit<Registration, 'instanceId'>, limit: number) {
    const store = this.#store;
    const life = this.#retain();
    const name = prefixOf(thread.userId) + createId();
    const end = async (isDone: boolean) => {
      try {
        if (isDone) await store.write([store.erasure(name)]);
      } finally {
        if (--life.users === 0 && this.#life === life) this.#life = undefined;
        if (life.users === 0) await (await life.lease).release();
      }
    };
    try {
      await life.lease;
      const value: Registration = { ...thread, instanceId: life.id };
      await store.write([await store.recordEntry(0, name, { value }, { local: true })]);
      if (limit === Infinity) return end;
      // Counted after the write, so that instances which add at once cannot all pass.
      const all = await this.#read(prefixOf(thread.userId));
      if (new Set(all.map(([, { threadId }]) => threadId)).size <= limit) return end;
      throw tooManyRuns(limit);
    } catch (error) {
      await Promise.allSettled([end(true)]);
      throw error;
    }
  }

  /** Hands each thread of an instance that has died to `takeUp`, which says whether it took it. */
  async sweep(takeUp: (thread: Registration) => Promise<boolean>): Promise<void> {
    const store = this.#store;
    const all = await this.#read(RUNS);
    for (const instanceId of new Set(all.map(([, { instanceId }]) => instanceId))) {
      if (instanceId === this.#life?.id) continue;
      const lease = await this.#guard.acquire(DEVICE, lockOf(instanceId), createId());
      if (!lease) continue;
      await withLease(lease, async () => {
        for (const [name, thread] of all.filter(([, each]) => each.instanceId === instanceId)) {
          if (await takeUp(thread)) await store.write([store.erasure(name)]);
        }
      });
    }
  }

  #retain() {
    if (!this.#life) {
      const id = createId();
      const life = { id, lease: this.#guard.acquireAsync(DEVICE, lockOf(id), id), users: 0 };
      // A lock that has been lost proves nothing any more.
      const forget = () => void (this.#life === life && (this.#life = undefined));
      life.lease.then(({ signal }) => signal.addEventListener('abort', forget), forget);
      this.#life = life;
    }
    this.#life.users++;
    return this.#life;
  }

  async #read(prefix: string): Promise<[string, Registration][]> {
    const records = await this.#store.readRecords(prefix);
    return [...records].map(([rest, { value }]) => [prefix + rest, value as Registration]);
  }
}
