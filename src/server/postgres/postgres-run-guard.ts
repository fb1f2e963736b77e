import type { Pool } from 'pg';
import { CoordinatedGuard } from '../../guard/coordinated-guard.js';
import type { Coordinator, LockOptions, Unlock } from '../../guard/coordinator.js';
import { leasesOf, type Held } from './leases.js';
import { lineOf } from './notify-line.js';

export interface PostgresRunGuardOptions {
  /** Guards with different names never meet. Default: `threadkeep`. */
  readonly name?: string;
}

/**
 * Admits one run per thread across all instances that use a schema, even behind a pooler in
 * transaction mode. A lease that cannot be renewed for five seconds is lost: its signal aborts, with
 * a `cut-short` error as the reason.
 */
export class PostgresRunGuard extends CoordinatedGuard {
  readonly #locks: TableLocks;

  constructor(pool: Pool, { name = 'threadkeep' }: PostgresRunGuardOptions = {}) {
    const locks = new TableLocks(pool, name);
    super(locks);
    this.#locks = locks;
  }

  /** Aborts this guard's runs and gives up their leases, so that the pool can end at once. */
  close(): void {
    this.#locks.close();
  }
}

class TableLocks implements Coordinator {
  readonly #pool: Pool;
  readonly #prefix: string;
  readonly #held = new Set<Held>();

  constructor(pool: Pool, family: string) {
    this.#pool = pool;
    this.#prefix = JSON.stringify(family);
  }

  async lock(name: string, options: LockOptions): Promise<Unlock | undefined> {
    const held = await leasesOf(this.#pool).lock(this.#prefix + name, options);
    return held && this.#keep(held);
  }

  /** Whoever sees a mark may post its name, so this instance must be listening before it shows. */
  async mark(name: string): Promise<Unlock> {
    const hangUp = lineOf(this.#pool).retain();
    try {
      await hangUp.ready;
      const held = await leasesOf(this.#pool).lock(this.#prefix + name, { shared: true });
      const unlock = async () => {
        await held?.unlock();
        void hangUp();
      };
      return this.#keep({ unlock, forfeit: unlock });
    } catch (error) {
      void hangUp();
      throw error;
    }
  }

  isMarked(name: string): Promise<boolean> {
    return leasesOf(this.#pool).isHeld(this.#prefix + name);
  }

  async post(name: string): Promise<void> {
    const line = lineOf(this.#pool);
    // Or a run that waits could slip into the place of one that this cancels.
    await leasesOf(this.#pool).queued();
    line.send(this.#prefix + name);
    line.deliver(this.#prefix + name);
    await line.flush();
  }

  listen(listener: (name: string) => void): () => void {
    return lineOf(this.#pool).listen((value) => {
      const isOurs = typeof value === 'string' && value.startsWith(this.#prefix);
      if (isOurs) listener(value.slice(this.#prefix.length));
    });
  }

  close(): void {
    for (const { forfeit } of this.#held) void forfeit();
  }

  #keep(held: Held): Unlock {
    this.#held.add(held);
    return () => {
      this.#held.delete(held);
      return held.unlock();
    };
  }
}
