import { setTimeout as pause } from 'node:timers/promises';
import type { Pool } from 'pg';
import { createId } from '../../model/ids.js';
import type { Logger } from '../../model/policy.js';
import { Connection, type Queryable } from './connection.js';
import { inOneTrip, migrating } from './database.js';
import { leaveNotice, Mailbox } from './mailbox.js';

export type Release = (() => Promise<void>) & { readonly ready?: Promise<void> };

/** A notification holds fewer than 8,000 bytes. */
const PART_LENGTH = 7800;
/** How long the connection is kept once nobody needs it, since the next run or watcher soon may. */
const LINGER_MS = 1000;
/** How often an instance behind a pooler looks in its mailbox. */
const POLL_MS = 100;

interface Listening {
  readonly connection: Connection;
  readonly ready: Promise<void>;
  isReady?: boolean;
  mailbox?: Mailbox;
}

interface Address {
  /** Quoted. A pool may set its search path in a way that a connection beside it misses. */
  readonly schema: string;
  /** Named for a table, since two schemas of one database must not hear each other. */
  readonly channel: string;
}

const lines = new WeakMap<Pool, NotifyLine>();

export function lineOf(pool: Pool): NotifyLine {
  return lines.get(pool) ?? lines.set(pool, new NotifyLine(pool)).get(pool)!;
}

/** Sends JSON values to every other instance on a schema, in order, by `NOTIFY` or to its mailbox. */
export class NotifyLine {
  logger: Logger = console;
  readonly #listeners = new Set<(value: unknown) => void>();
  readonly #id = createId();
  readonly #users = new Set<{ readonly onMissed: (() => void) | undefined }>();
  /** By sender: the parts so far of a text that was too long for one notification. */
  readonly #parts = new Map<string, string>();
  #address: Promise<Address> | undefined;
  #listening: Listening | undefined;
  #linger: NodeJS.Timeout | undefined;
  #outgoing: unknown[] = [];
  #sending: Promise<void> | undefined;

  constructor(private readonly pool: Pool) {}

  /** Hears other instances for as long as the line is retained. */
  listen(listener: (value: unknown) => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  deliver(value: unknown): void {
    for (const listener of [...this.#listeners]) listener(value);
  }

  /** Runs statements that must not wait for a busy pool. */
  async ask<Row extends object>(statements: (schema: string) => string): Promise<Row[]> {
    const { schema } = await this.#findAddress();
    return inOneTrip<Row>(this.#sender, statements(schema));
  }

  /** Takes a value or a promise of one. Those that come while others are being sent go together. */
  send(value: unknown): void {
    this.#outgoing.push(value);
    this.#sending ??= this.#sendAll();
  }

  async flush(): Promise<void> {
    await this.#sending;
  }

  retain(onMissed?: () => void): Release {
    const user = { onMissed };
    this.#users.add(user);
    clearTimeout(this.#linger);
    const release = async () => {
      await this.flush();
      if (!this.#users.delete(user) || this.#users.size > 0) return;
      this.#linger = setTimeout(() => this.#hangUp(this.#listening), LINGER_MS);
    };
    return Object.assign(release, { ready: (this.#listening ??= this.#listen()).ready });
  }

  /** The pool may be busy with journals, which a reply's text must not wait behind. */
  get #sender(): Queryable {
    return this.#listening?.isReady ? this.#listening.connection : this.pool;
  }

  async #sendAll(): Promise<void> {
    for (let batch; (batch = this.#outgoing.splice(0)).length > 0;) {
      try {
        // As ASCII, so that it can be cut anywhere.
        const text = JSON.stringify(await Promise.all(batch)).replace(
          /[\u0080-\uffff]/g,
          (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`,
        );
        // Numbered, or PostgreSQL would take two that are alike for one.
        const count = Math.ceil(text.length / PART_LENGTH);
        const parts = Array.from({ length: count }, (_, index) => {
          const part = text.slice(index * PART_LENGTH, (index + 1) * PART_LENGTH);
          return `${this.#id} ${count - index - 1} ${part}`;
        });
        const { schema, channel } = await this.#findAddress();
        await this.#sender.query(
          `WITH kept AS (${leaveNotice(schema)})
           SELECT pg_notify($1, part) FROM unnest($2::text[]) AS part`,
          [channel, parts, this.#listening?.mailbox?.id ?? ''],
        );
      } catch (error) {
        if (!this.pool.ending)
          this.logger.warn('Other instances were not told of a change.', error);
      }
    }
    this.#sending = undefined;
  }

  #findAddress(): Promise<Address> {
    const query = `SELECT relnamespace::regnamespace::text AS schema, 'threadkeep_' || oid AS channel
      FROM pg_class WHERE oid = 'threadkeep_notices'::regclass`;
    const find = async () => (await this.pool.query<Address>(query)).rows[0]!;
    return (this.#address ??= migrating(this.pool)(find).catch((error: unknown) => {
      this.#address = undefined;
      throw error;
    }));
  }

  #listen(): Listening {
    const { pool } = this;
    const connection = new Connection(pool);
    const { client } = connection;
    const lose = (error?: unknown) => {
      if (this.#listening !== listening) return;
      if (pool.ending) return this.#hangUp(listening);
      this.logger.warn('The connection that hears other instances was lost.', error);
      this.#hangUp(listening);
      for (const { onMissed } of [...this.#users]) onMissed?.();
      // Runs that go on must still hear who wants to follow them.
      const again = () => void (this.#users.size > 0 && (this.#listening ??= this.#listen()));
      setTimeout(again, listening.isReady ? 0 : LINGER_MS).unref();
    };
    // Work that still waits on a pool that has ended must not keep the process alive.
    const onRemove = () => pool.ending && this.#listening === listening && this.#hangUp(listening);
    pool.on('remove', onRemove);
    client.on('end', () => pool.off('remove', onRemove));
    client.on('error', lose).on('notification', ({ payload = '' }) => this.#hear(payload));
    const poll = async (mailbox: Mailbox) => {
      for (; this.#listening === listening; await pause(POLL_MS)) {
        if (pool.ending) return this.#hangUp(listening);
        for (const part of await mailbox.collect()) this.#hear(part);
      }
    };
    const connect = async () => {
      const { schema, channel } = await this.#findAddress();
      await client.connect();
      if (await connection.isDirect()) await connection.query(`LISTEN ${channel}`);
      else {
        listening.mailbox = new Mailbox(connection, schema, createId());
        await listening.mailbox.open();
        poll(listening.mailbox).catch(lose);
      }
      listening.isReady = true;
    };
    const listening: Listening = { connection, ready: connect().catch(lose) };
    return listening;
  }

  #hangUp(listening: Listening | undefined): void {
    this.#listening = undefined;
    this.#parts.clear();
    listening?.ready
      .then(() => listening.mailbox?.close())
      .catch(() => undefined)
      .then(() => listening.connection.end())
      .catch(() => undefined);
  }

  #hear(payload: string): void {
    const [head = '', sender = '', left] = /^(\w+) (\d+) /.exec(payload) ?? [];
    if (!head || sender === this.#id) return;
    const text = (this.#parts.get(sender) ?? '') + payload.slice(head.length);
    if (left !== '0') return void this.#parts.set(sender, text);
    this.#parts.delete(sender);
    try {
      for (const value of JSON.parse(text) as unknown[]) this.deliver(value);
    } catch (error) {
      this.logger.warn('Could not read what another instance sent.', error);
    }
  }
}
