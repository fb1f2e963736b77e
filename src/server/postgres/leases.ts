import { createHash } from 'node:crypto';
import type { Pool, PoolClient } from 'pg';
import type { LockOptions, Unlock } from '../../guard/coordinator.js';
import { backoff } from '../../model/backoff.js';
import { ThreadkeepError } from '../../model/errors.js';
import { createId } from '../../model/ids.js';
import type { ThreadRef } from '../../model/thread.js';
import type { Write } from '../../storage/entries.js';
import { inOneTrip, migrating } from './database.js';
import { ABANDONED, clearMailboxes } from './mailbox.js';
import { lineOf } from './notify-line.js';

/** A lease is renewed every second. Another instance may take one that has missed this many. */
const TERM_SECONDS = 5;
const EXPIRY = `clock_timestamp() + interval '${TERM_SECONDS} seconds'`;
/** Milliseconds between tries for a lock. Waiting in the database would hold a connection. */
const POLL = { first: 10, longest: 250 };
const EXPIRED = 'A place in the queue for a lock has expired.';

/** A row of `threadkeep_leases` that this process has asked for, and has not given up. */
interface Claim extends LockOptions {
  readonly id: string;
  readonly name: string;
  state: 'joining' | 'waiting' | 'held';
  isLost?: boolean;
  /** The renewals that have been due since the last that went through. */
  missed: number;
  wake?: () => void;
}

export interface Held {
  readonly unlock: Unlock;
  /** Frees the lock for other instances, and fences its holder off until that unlocks it. */
  readonly forfeit: Unlock;
}

const hashOf = (name: string) => createHash('sha256').update(name).digest('hex');
const listOf = (claims: Claim[]) => `'{${claims.map(({ id }) => id).join()}}'::text[]`;

/** A lock named `threadkeep:<purpose>:<thread>` guards some of that thread's records. */
const threadOf = ({ userId, threadId }: ThreadRef) =>
  JSON.stringify([userId, threadId.replace(/^threadkeep:\w+:/, '').toLowerCase()]);

const all = new WeakMap<Pool, Leases>();

export function leasesOf(pool: Pool): Leases {
  return all.get(pool) ?? all.set(pool, new Leases(pool)).get(pool)!;
}

/**
 * Locks that are rows, and so depend on no session. The rows of a name are its queue: a claim is
 * held once no rival is ahead of it. One that has expired is lost only when a rival removes it.
 */
class Leases {
  readonly #pool: Pool;
  readonly #run: ReturnType<typeof migrating>;
  readonly #claims = new Set<Claim>();
  readonly #joining = new Set<Promise<unknown>>();
  #heartbeat: NodeJS.Timeout | undefined;
  #isRenewing = false;

  constructor(pool: Pool) {
    this.#pool = pool;
    this.#run = migrating(pool);
  }

  async lock(name: string, options: LockOptions): Promise<Held | undefined> {
    const { wait, signal } = options;
    signal?.throwIfAborted();
    const id = createId();
    const claim: Claim = { ...options, id, name: hashOf(name), state: 'joining', missed: 0 };
    this.#claims.add(claim);
    this.#heartbeat ??= setInterval(() => void this.#renew(), 1000).unref();
    let hasRow = true;
    try {
      const joining = this.#advance(claim);
      this.#joining.add(joining);
      let place = await joining.finally(() => this.#joining.delete(joining));
      claim.state = 'waiting';
      for (let tries = 0; ; tries++) {
        hasRow = place !== undefined;
        if (claim.isLost || (wait && !place)) throw new ThreadkeepError('storage', EXPIRED);
        // A holder here that has lost its row may still be at work.
        if (place?.first && !this.#rivalsOf(claim).some(({ state }) => state === 'held')) break;
        if (!wait) return undefined;
        await new Promise<void>((resolve) => {
          claim.wake = resolve;
          setTimeout(resolve, backoff(tries, POLL));
        });
        signal?.throwIfAborted();
        place = await this.#advance(claim);
      }
      claim.state = 'held';
      return {
        unlock: () => this.#release(claim, true),
        forfeit: () => (lose(claim), this.#removeRow(claim)),
      };
    } finally {
      if (claim.state !== 'held') await this.#release(claim, hasRow);
    }
  }

  /** Resolves once every lock that has been asked for has its place in the queue. */
  async queued(): Promise<void> {
    await Promise.allSettled(this.#joining);
  }

  async isHeld(name: string): Promise<boolean> {
    const find = 'SELECT FROM threadkeep_leases WHERE name = $1 AND expires_at > now()';
    return (await this.#run(() => this.#pool.query(find, [hashOf(name)]))).rows.length > 0;
  }

  /**
   * Gives a check for the transaction of these writes. It refuses them if a lease that is now held
   * here on their thread has been taken, and otherwise keeps it from being taken until the commit.
   */
  fence(userId: string, writes: readonly Write[]): (client: PoolClient) => Promise<void> {
    const threadIds = new Set(writes.map(({ threadId }) => threadId));
    const threads = new Set([...threadIds].map((threadId) => threadOf({ userId, threadId })));
    const held = [...this.#claims].filter(
      ({ state, thread }) =>
        state === 'held' && thread?.userId === userId && threads.has(threadOf(thread)),
    );
    return async (client) => {
      if (held.length === 0) return;
      const { rows } = await client.query<{ id: string }>(
        `SELECT id FROM threadkeep_leases WHERE id = ANY(${listOf(held)}) FOR KEY SHARE`,
      );
      // A write that only passed a lease by may have outlasted its release.
      const gone = absent(held, rows).filter((claim) => claim.isLost || this.#claims.has(claim));
      if (gone.length === 0) return;
      gone.forEach(lose);
      throw new ThreadkeepError('cut-short', 'Another instance has taken the thread over.');
    };
  }

  #rivalsOf(claim: Claim): Claim[] {
    return [...this.#claims].filter(
      (other) => other !== claim && other.name === claim.name && !(other.shared && claim.shared),
    );
  }

  /** Removes the dead, joins the queue if the claim has yet to, and gives its place, if any. */
  async #advance(claim: Claim): Promise<{ first: boolean } | undefined> {
    const { id, name, shared = false, wait = false } = claim;
    const rivals = `FROM threadkeep_leases WHERE name = '${name}' AND NOT (shared AND ${shared})`;
    const join = `SELECT pg_advisory_xact_lock(hashtextextended('${name}', 0));
      INSERT INTO threadkeep_leases (id, name, shared, expires_at)
      SELECT '${id}', '${name}', ${shared}, ${EXPIRY} WHERE ${wait} OR NOT EXISTS (SELECT ${rivals});`;
    const statements = `DELETE FROM threadkeep_leases WHERE id IN (
        SELECT id ${rivals} AND expires_at < now()
          AND id <> ALL(${listOf([claim, ...this.#rivalsOf(claim)])})
        FOR UPDATE SKIP LOCKED);
      ${claim.state === 'joining' ? join : ''}
      SELECT NOT EXISTS (SELECT ${rivals} AND place < own.place) AS first
      FROM threadkeep_leases AS own WHERE id = '${id}'`;
    return (await this.#run(() => inOneTrip<{ first: boolean }>(this.#pool, statements)))[0];
  }

  async #release(claim: Claim, hasRow: boolean): Promise<void> {
    if (!this.#claims.delete(claim) || !hasRow) return;
    await this.#removeRow(claim);
    for (const { wake } of this.#rivalsOf(claim)) wake?.();
  }

  async #removeRow({ id }: Claim): Promise<void> {
    const remove = () => inOneTrip(this.#pool, `DELETE FROM threadkeep_leases WHERE id = '${id}'`);
    // A connection that was cut fails once. A row that stays even so expires.
    await remove()
      .catch(remove)
      .catch(() => undefined);
  }

  /** Renewals are counted rather than timed, so that a process that stalled first tries again. */
  async #renew(): Promise<void> {
    if (this.#claims.size === 0) this.#heartbeat = void clearInterval(this.#heartbeat);
    const live = [...this.#claims].filter(({ state, isLost }) => state !== 'joining' && !isLost);
    for (const claim of live) if (++claim.missed >= TERM_SECONDS) lose(claim);
    if (this.#isRenewing || live.length === 0) return;
    this.#isRenewing = true;
    const rows = await lineOf(this.#pool)
      .ask<{ id: string }>(
        (schema) => `${clearMailboxes(schema)};
          DELETE FROM ${schema}.threadkeep_leases WHERE id IN (
            SELECT id FROM ${schema}.threadkeep_leases
            WHERE expires_at < ${ABANDONED} AND id <> ALL(${listOf([...this.#claims])})
            FOR UPDATE SKIP LOCKED);
          UPDATE ${schema}.threadkeep_leases SET expires_at = ${EXPIRY}
          WHERE id = ANY(${listOf(live)}) RETURNING id`,
      )
      .catch(() => undefined);
    this.#isRenewing = false;
    if (!rows) return;
    for (const claim of live) claim.missed = 0;
    for (const claim of absent(live, rows)) if (this.#claims.has(claim)) lose(claim);
  }
}

function absent(claims: Claim[], rows: { id: string }[]): Claim[] {
  const found = new Set(rows.map(({ id }) => id));
  return claims.filter(({ id }) => !found.has(id));
}

function lose(claim: Claim): void {
  claim.isLost = true;
  claim.onLost?.();
}
