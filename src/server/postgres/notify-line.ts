import type { Client, Pool, PoolConfig } from 'pg';
import { createId } from '../../model/ids.js';
import type { Logger } from '../../model/policy.js';
import type { EntryStore } from '../../storage/entry-store.js';
import { DEVICE, USER_RECORDS } from '../../storage/records.js';

export type Release = (() => Promise<void>) & { readonly ready?: Promise<void> };

/** A notification holds fewer than 8,000 bytes. */
const PART_LENGTH = 7800;
/** How long the connection is kept once nobody needs it, since the next run or watcher soon may. */
const LINGER_MS = 1000;

interface Listening {
  readonly client: Client;
  readonly ready: Promise<void>;
  isReady?: boolean;
}

/** Sends JSON values to every other instance on a database, in order, by `NOTIFY`. */
export class NotifyLine<T> {
  readonly #id = createId();
  readonly #users = new Set<{ readonly onMissed: (() => void) | undefined }>();
  /** By sender: the parts so far of a text that was too long for one notification. */
  readonly #parts = new Map<string, string>();
  #channel: Promise<string> | undefined;
  #listening: Listening | undefined;
  #linger: NodeJS.Timeout | undefined;
  #outgoing: (T | Promise<T>)[] = [];
  #sending: Promise<void> | undefined;

  constructor(
    private readonly pool: Pool,
    private readonly entryStore: EntryStore,
    private readonly logger: Logger,
    private readonly onValue: (value: T) => void,
  ) {}

  /** Values that come while others are being sent go together. */
  send(value: T | Promise<T>): void {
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
        const values = [await this.#findChannel(), parts];
        // The pool may be busy with journals, which a reply's text must not wait behind.
        const sender = this.#listening?.isReady ? this.#listening.client : this.pool;
        await sender.query('SELECT pg_notify($1, part) FROM unnest($2::text[]) AS part', values);
      } catch (error) {
        if (!this.pool.ending)
          this.logger.warn('Other instances were not told of a change.', error);
      }
    }
    this.#sending = undefined;
  }

  /** Named for the table, since two schemas of one database must not hear each other. */
  #findChannel(): Promise<string> {
    const find = async () => {
      // The first reading creates the tables.
      await this.entryStore.readThread({ userId: DEVICE, threadId: USER_RECORDS });
      const query = `SELECT 'threadkeep_' || 'threadkeep_entries'::regclass::oid AS channel`;
      return (await this.pool.query<{ channel: string }>(query)).rows[0]!.channel;
    };
    return (this.#channel ??= find().catch((error: unknown) => {
      this.#channel = undefined;
      throw error;
    }));
  }

  /** A connection beside the pool's, so that it takes none from queries and does not keep the pool from ending. */
  #listen(): Listening {
    const pool = this.pool as Pool & { Client: new (config: PoolConfig) => Client };
    // A pool hides its password from copying.
    const { password } = pool.options;
    const client = new pool.Client({ ...pool.options, password, keepAlive: true });
    const lose = (error?: unknown) => {
      if (this.#listening !== listening) return;
      this.logger.warn('The connection that hears other instances was lost.', error);
      this.#hangUp(listening);
      for (const { onMissed } of [...this.#users]) onMissed?.();
      // Runs that go on must still hear who wants to follow them.
      const again = () => this.#users.size > 0 && (this.#listening ??= this.#listen());
      setTimeout(again, LINGER_MS).unref();
    };
    // Work that still waits on a pool that has ended must not keep the process alive.
    const onRemove = () => pool.ending && this.#listening === listening && this.#hangUp(listening);
    pool.on('remove', onRemove);
    client.on('end', () => pool.off('remove', onRemove));
    client.on('error', lose).on('notification', ({ payload = '' }) => this.#hear(payload));
    const connect = async () => {
      const channel = await this.#findChannel();
      await client.connect();
      await client.query(`LISTEN ${channel}`);
      listening.isReady = true;
    };
    const listening: Listening = { client, ready: connect().catch(lose) };
    return listening;
  }

  #hangUp(listening: Listening | undefined): void {
    this.#listening = undefined;
    this.#parts.clear();
    listening?.ready.then(() => listening.client.end()).catch(() => undefined);
  }

  #hear(payload: string): void {
    const [head = '', sender = '', left] = /^(\w+) (\d+) /.exec(payload) ?? [];
    if (!head || sender === this.#id) return;
    const text = (this.#parts.get(sender) ?? '') + payload.slice(head.length);
    if (left !== '0') return void this.#parts.set(sender, text);
    this.#parts.delete(sender);
    try {
      for (const value of JSON.parse(text) as T[]) this.onValue(value);
    } catch (error) {
      this.logger.warn('Could not read what another instance sent.', error);
    }
  }
}
