import type { Pool } from 'pg';
import type { ThreadRef } from '../../model/thread.js';
import {
  compareText,
  compareTurns,
  type EntryStore,
  type Changes,
  type RecordQuery,
  type ThreadQuery,
} from '../../storage/entry-store.js';
import type {
  Entry,
  LiveThreadRow,
  RecordEntry,
  ThreadRow,
  TurnEntry,
  Write,
} from '../../storage/entries.js';
import { MAX_CHANGES_BYTES, withFiles } from '../write-plan.js';
import { escape, fromColumn, migrating, toColumn, transact } from './database.js';
import { leasesOf } from './leases.js';
import { applyWrites, keyBegins, lockUser, parentKey, prefixValues } from './write.js';

interface EntryRow {
  readonly seq: string | null;
  readonly entry: string;
  readonly files: Buffer<ArrayBuffer>[] | null;
  readonly file_types: string[] | null;
}

const OF_THREAD = 'user_id = $1 AND thread_id = $2';

/** Keeps threads in the `threadkeep_*` tables of the pool's schema, which it creates. */
export class PostgresStore implements EntryStore {
  readonly #pool: Pool;
  readonly #run: ReturnType<typeof migrating>;

  constructor(pool: Pool) {
    this.#pool = pool;
    this.#run = migrating(pool);
  }

  write(userId: string, writes: readonly Write[], { relaxed = false } = {}): Promise<void> {
    // Others may read a commit before it is flushed, so only what is never synced may be relaxed.
    const isLocal = writes.every((write) => 'local' in write && write.local);
    const checkLeases = leasesOf(this.#pool).fence(userId, writes);
    return this.#run(() =>
      transact(
        this.#pool,
        async (client) => {
          await applyWrites(client, toColumn(userId), writes);
          await checkLeases(client);
        },
        { relaxed: relaxed && isLocal },
      ),
    );
  }

  async readThread(ref: ThreadRef): Promise<ThreadRow | undefined> {
    const [row] = await this.#query<{ summary: string }>(
      `SELECT summary FROM threadkeep_threads WHERE ${OF_THREAD}`,
      columnsOf(ref),
    );
    return row && (JSON.parse(row.summary) as ThreadRow);
  }

  async listThreads(userId: string, query: ThreadQuery): Promise<LiveThreadRow[]> {
    const { agentId, after = { updatedAt: Infinity, threadId: '' }, limit } = query;
    const agent = agentId === undefined ? null : escape(agentId);
    const rows = await this.#query<{ summary: string }>(
      `SELECT summary FROM threadkeep_threads
       WHERE user_id = $1 AND ($2::text IS NULL OR agent_id = $2)
         AND updated_at IS NOT NULL AND (updated_at, thread_id) < ($3, $4)
       ORDER BY updated_at DESC, thread_id DESC LIMIT $5`,
      [toColumn(userId), agent, after.updatedAt, toColumn(after.threadId), toLimit(limit)],
    );
    return rows.map(({ summary }) => JSON.parse(summary) as LiveThreadRow);
  }

  async readBranch(ref: ThreadRef, leafId: string, limit: number): Promise<TurnEntry[]> {
    // UNION ends a cycle. The lateral LIMITs keep each step a lookup by key, whatever the statistics.
    const rows = await this.#query<EntryRow>(
      `WITH RECURSIVE branch (key) AS (
         SELECT $3::text COLLATE "C"
         UNION
         SELECT step.parent_key FROM branch, LATERAL (
           SELECT parent_key FROM threadkeep_entries WHERE ${OF_THREAD} AND key = branch.key LIMIT 1
         ) AS step
       )
       SELECT turn.* FROM (SELECT key FROM branch LIMIT $4) AS page, LATERAL (
         SELECT * FROM threadkeep_entries WHERE ${OF_THREAD} AND key = page.key LIMIT 1
       ) AS turn`,
      [...columnsOf(ref), parentKey(leafId), toLimit(limit)],
    );
    return rows.map(toEntry<TurnEntry>).reverse();
  }

  async readChildren(ref: ThreadRef, parentIds: readonly (string | null)[]): Promise<string[][]> {
    const rows = await this.#query<{ keys: string[] }>(
      `SELECT ARRAY(
         SELECT coalesce(long_key, key) AS whole FROM threadkeep_entries
         WHERE ${OF_THREAD} AND parent_key = parent ORDER BY at, whole
       ) AS keys FROM unnest($3::text[]) WITH ORDINALITY AS p (parent, place) ORDER BY place`,
      [...columnsOf(ref), parentIds.map(parentKey)],
    );
    return rows.map(({ keys }) => keys.map((key) => fromColumn(key).slice('turn/'.length)));
  }

  async readTurns(ref: ThreadRef): Promise<TurnEntry[]> {
    const rows = await this.#query<EntryRow>(
      `SELECT * FROM threadkeep_entries WHERE ${OF_THREAD} AND parent_key IS NOT NULL`,
      columnsOf(ref),
    );
    return rows.map(toEntry<TurnEntry>).sort(compareTurns);
  }

  readRecords(userId: string, { threadId, prefix }: RecordQuery): Promise<RecordEntry[]> {
    return this.#readRecords(userId, threadId, [prefix]);
  }

  readRecordsUnder({ userId, threadId }: ThreadRef, prefixes: readonly string[]) {
    return this.#readRecords(userId, threadId, prefixes);
  }

  async readChanges(userId: string, cursor: number, limit: number): Promise<Changes> {
    const rows = await this.#query<EntryRow>(
      `SELECT * FROM (
         SELECT *, sum(bytes) OVER (ORDER BY seq) - bytes AS before FROM (
           SELECT * FROM threadkeep_entries WHERE user_id = $1 AND seq > $2 ORDER BY seq LIMIT $3
         ) AS page
       ) AS weighed WHERE before < $4 ORDER BY seq`,
      [toColumn(userId), cursor, toLimit(limit), MAX_CHANGES_BYTES],
    );
    return { entries: rows.map(toEntry<Entry>), cursor: Number(rows.at(-1)?.seq ?? cursor) };
  }

  forget(userId: string, threadId?: string): Promise<void> {
    const [tables, where, values] =
      threadId === undefined
        ? [['entries', 'threads', 'users'], 'user_id = $1', [toColumn(userId)]]
        : [['entries', 'threads'], OF_THREAD, columnsOf({ userId, threadId })];
    return this.#run(() =>
      transact(this.#pool, async (client) => {
        await lockUser(client, toColumn(userId));
        for (const table of tables) {
          await client.query(`DELETE FROM threadkeep_${table} WHERE ${where}`, values);
        }
      }),
    );
  }

  async #readRecords(userId: string, threadId: string | undefined, prefixes: readonly string[]) {
    const selects = prefixes.map(
      (_, index) => `SELECT * FROM threadkeep_entries
        WHERE user_id = $1 AND ($2::text IS NULL OR thread_id = $2)
          AND parent_key IS NULL AND ${keyBegins(3 + 2 * index)}`,
    );
    const rows = await this.#query<EntryRow>(`${selects.join(' UNION ALL ')} ORDER BY thread_id`, [
      toColumn(userId),
      threadId === undefined ? null : toColumn(threadId),
      ...prefixes.flatMap((prefix) => prefixValues(`record/${prefix}`)),
    ]);
    return rows.map(toEntry<RecordEntry>).sort((a, b) => compareText(a.name, b.name));
  }

  #query<Row extends object>(text: string, values: unknown[]): Promise<Row[]> {
    return this.#run(async () => (await this.#pool.query<Row>(text, values)).rows);
  }
}

function columnsOf({ userId, threadId }: ThreadRef): string[] {
  return [toColumn(userId), toColumn(threadId)];
}

function toLimit(limit: number): number | null {
  return limit === Infinity ? null : limit;
}

function toEntry<T extends Entry>({ entry, files, file_types: types }: EntryRow): T {
  const blobs = (files ?? []).map((bytes, index) => new Blob([bytes], { type: types?.[index] }));
  return withFiles(JSON.parse(entry) as T, blobs);
}
