import { createHash } from 'node:crypto';
import { setTimeout as pause } from 'node:timers/promises';
import type { Pool } from 'pg';
import { CoordinatedGuard } from '../../guard/coordinated-guard.js';
import type { Coordinator, LockOptions, Unlock } from '../../guard/coordinator.js';
import { localCoordinator } from '../../guard/local-coordinator.js';
import { backoff } from '../../model/backoff.js';
import { LockSession } from './lock-session.js';

/** Milliseconds between tries for a lock. Waiting in the database would hold up every other. */
const POLL = { first: 10, longest: 250 };

export interface PostgresRunGuardOptions {
  /** Guards with different names never meet. Default: `threadkeep`. */
  readonly name?: string;
}

/**
 * Admits one run per thread across all instances that use a database. It borrows one connection
 * while it has runs, however many. If that connection is lost, their signals abort.
 */
export class PostgresRunGuard extends CoordinatedGuard {
  readonly #locks: AdvisoryLocks;

  constructor(pool: Pool, { name = 'threadkeep' }: PostgresRunGuardOptions = {}) {
    const locks = new AdvisoryLocks(pool, name);
    super(locks);
    this.#locks = locks;
  }

  /** Aborts this guard's runs and gives up its connection, so that the pool can end at once. */
  close(): void {
    this.#locks.close();
  }
}

/** A session may take its own lock twice, so callers in this process meet at local locks first. */
class AdvisoryLocks implements Coordinator {
  readonly #here = localCoordinator();
  readonly #pool: Pool;
  readonly #family: string;
  readonly #channel: string;
  #current: { session: LockSession; marks: Set<{ name: string }> } | undefined;

  constructor(pool: Pool, family: string) {
    this.#pool = pool;
    this.#family = family;
    this.#channel = `threadkeep_${this.#keyOf('channel').join('_')}`;
  }

  async lock(name: string, options: LockOptions): Promise<Unlock | undefined> {
    const { shared, wait, signal } = options;
    const { session } = this.#open();
    const mode = shared ? '_shared' : '';
    const key = this.#keyOf('lock', name);
    // Whoever waits for a lock of its own holds the gate, which turns newcomers away.
    const gate = this.#keyOf('gate', name);
    const queues = wait && !shared;
    const leave = session.retain();
    const free = (mode: string, key: number[]) =>
      session.ask(`SELECT pg_advisory_unlock${mode}($1, $2)`, key).catch(session.lose);
    const takeGate = () => session.ask('SELECT pg_try_advisory_lock($1, $2)', gate);
    const take = () =>
      session.ask(
        `SELECT CASE WHEN $5 OR pg_try_advisory_xact_lock_shared($3, $4)
           THEN pg_try_advisory_lock${mode}($1, $2) END`,
        [...key, ...gate, !!queues],
      );
    let unlockHere: Unlock | undefined;
    let hasGate = false;
    let held = false;
    const unlock = async () => {
      if (held) await free(mode, key);
      await unlockHere?.();
      leave();
    };
    const gateTaken = queues ? takeGate().catch(() => false) : false;
    try {
      unlockHere = await this.#here.lock(name, options);
      for (let tries = 0; unlockHere; tries++) {
        held = await take();
        if (held || !wait) break;
        if (queues && !(await gateTaken)) hasGate ||= await takeGate();
        const delay = backoff(tries, POLL);
        await pause(delay, undefined, { signal }).catch(() => signal?.throwIfAborted());
      }
      return held ? unlock : undefined;
    } finally {
      if (hasGate || (await gateTaken)) await free('', gate);
      if (!held) await unlock();
    }
  }

  async mark(name: string): Promise<Unlock> {
    const { session, marks } = this.#open();
    const key = this.#keyOf('mark', name);
    const mark = { name };
    const leave = session.retain();
    const unmark = async () => {
      if (!marks.delete(mark)) return;
      await session.ask('SELECT pg_advisory_unlock_shared($1, $2)', key).catch(session.lose);
      leave();
    };
    marks.add(mark);
    try {
      await session.ask('SELECT pg_advisory_lock_shared($1, $2)', key);
      return unmark;
    } catch (error) {
      await unmark();
      throw error;
    }
  }

  isMarked(name: string): Promise<boolean> {
    return this.#ask(
      `SELECT EXISTS (
         SELECT FROM pg_locks WHERE locktype = 'advisory' AND classid = $1 AND objid = $2
           AND database = (SELECT oid FROM pg_database WHERE datname = current_database()))`,
      this.#keyOf('mark', name),
    );
  }

  async post(name: string): Promise<void> {
    const sent = this.#ask('SELECT pg_notify($1, $2)', [this.#channel, name]);
    await Promise.all([sent, this.#here.post(name)]);
  }

  listen(listener: (name: string) => void): () => void {
    return this.#here.listen(listener);
  }

  close(): void {
    this.#current?.session.lose();
  }

  #ask(text: string, values: unknown[]): Promise<boolean> {
    const { session } = this.#open();
    return session.ask(text, values).finally(session.retain());
  }

  #open() {
    if (this.#current?.session.isIdle === false) return this.#current;
    const marks = new Set<{ name: string }>();
    const session = new LockSession(this.#pool, this.#channel, {
      onNotice: (name) => void this.#here.post(name),
      // A run is marked under the name that cancels it.
      onLost: () => marks.forEach(({ name }) => void this.#here.post(name)),
    });
    return (this.#current = { session, marks });
  }

  /** 62 bits, in two numbers that read the same signed or not. */
  #keyOf(...parts: string[]): number[] {
    const hash = createHash('sha256')
      .update(JSON.stringify([this.#family, ...parts]))
      .digest();
    return [hash.readUInt32BE(0) >>> 1, hash.readUInt32BE(4) >>> 1];
  }
}
