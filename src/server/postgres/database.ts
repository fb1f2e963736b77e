import { createHash } from 'node:crypto';
import type { Pool, PoolClient, QueryResult } from 'pg';
import { ThreadkeepError, toThreadkeepError, type ErrorCode } from '../../model/errors.js';
import type { Queryable } from './connection.js';

/** By SQLSTATE. */
const ERROR_CODES: Record<string, ErrorCode> = { 53100: 'storage-full', 54000: 'too-large' };

/** Each runs once, in order. A released migration never changes. */
const MIGRATIONS = [
  `CREATE TABLE threadkeep_users (
     user_id text COLLATE "C" PRIMARY KEY,
     seq bigint NOT NULL DEFAULT 0
   );
   CREATE TABLE threadkeep_threads (
     user_id text COLLATE "C" NOT NULL,
     thread_id text COLLATE "C" NOT NULL,
     agent_id text COLLATE "C",
     updated_at double precision,
     summary text NOT NULL,
     PRIMARY KEY (user_id, thread_id)
   );
   CREATE INDEX threadkeep_recent ON threadkeep_threads (user_id, updated_at, thread_id)
     WHERE updated_at IS NOT NULL;
   CREATE TABLE threadkeep_entries (
     user_id text COLLATE "C" NOT NULL,
     thread_id text COLLATE "C" NOT NULL,
     key text COLLATE "C" NOT NULL,
     seq bigint,
     parent_key text COLLATE "C",
     at double precision,
     entry text NOT NULL,
     files bytea[],
     file_types text[],
     bytes bigint NOT NULL,
     PRIMARY KEY (user_id, thread_id, key)
   );
   CREATE UNIQUE INDEX threadkeep_changes ON threadkeep_entries (user_id, seq)
     WHERE seq IS NOT NULL;
   CREATE INDEX threadkeep_children ON threadkeep_entries (user_id, thread_id, parent_key)
     WHERE parent_key IS NOT NULL;
   CREATE INDEX threadkeep_records ON threadkeep_entries (user_id, key) WHERE parent_key IS NULL;`,
  // An instance of schema 1 that is still running cannot see leases, so it must write no more.
  // Each of its writes begins with the column that is renamed here.
  `ALTER TABLE threadkeep_users RENAME seq TO last_seq;
   CREATE UNLOGGED TABLE threadkeep_leases (
     id text COLLATE "C" PRIMARY KEY,
     name text COLLATE "C" NOT NULL,
     place bigint GENERATED ALWAYS AS IDENTITY,
     shared boolean NOT NULL,
     expires_at timestamptz NOT NULL
   );
   CREATE INDEX threadkeep_queues ON threadkeep_leases (name);
   CREATE UNLOGGED TABLE threadkeep_readers (
     id text COLLATE "C" PRIMARY KEY,
     seen_at timestamptz NOT NULL
   );
   CREATE UNLOGGED TABLE threadkeep_notices (
     reader_id text COLLATE "C",
     place bigint GENERATED ALWAYS AS IDENTITY,
     parts text[] NOT NULL,
     PRIMARY KEY (reader_id, place)
   );
   ALTER TABLE threadkeep_entries ADD long_key text COLLATE "C";
   UPDATE threadkeep_entries SET long_key = key WHERE octet_length(key) > 800;
   ${shortening('users', 'user_id')}
   ${shortening('threads', 'user_id', 'thread_id')}
   ${shortening('entries', 'user_id', 'thread_id', 'key', 'parent_key')}`,
];

/** Does to the stored rows what `toColumn` does. It is part of the second migration. */
function shortening(table: string, ...columns: string[]): string {
  const isLong = (column: string) => `octet_length(${column}) > 800`;
  const changes = columns.map(
    (column) => `${column} = CASE WHEN ${isLong(column)}
      THEN left(${column}, 180) || chr(1) || encode(sha256(convert_to(${column}, 'UTF8')), 'hex')
      ELSE ${column} END`,
  );
  return `UPDATE threadkeep_${table} SET ${changes.join()} WHERE ${columns.map(isLong).join(' OR ')};`;
}

/** Gives a function that does work once the schema is up to date, and gives its errors a code. */
export function migrating(pool: Pool) {
  let migrated: Promise<void> | undefined;
  return async <T>(work: () => Promise<T>): Promise<T> => {
    try {
      await (migrated ??= migrate(pool).catch((error: unknown) => {
        migrated = undefined;
        throw error;
      }));
      return await work();
    } catch (error) {
      throw toThreadkeepError(error, ERROR_CODES[(error as { code: string }).code] ?? 'storage');
    }
  };
}

/** Brings the schema up to date. Instances that start together take turns. */
function migrate(pool: Pool): Promise<void> {
  return transact(pool, async (client) => {
    await client.query(
      `SELECT pg_advisory_xact_lock(hashtextextended('threadkeep_migrations', 0))`,
    );
    // Asked first, since even IF NOT EXISTS needs the right to create tables.
    const found = await client.query(
      `SELECT WHERE to_regclass('threadkeep_migrations') IS NOT NULL`,
    );
    if (!found.rowCount) {
      await client.query('CREATE TABLE threadkeep_migrations (version integer PRIMARY KEY)');
    }
    const applied = (await client.query('SELECT FROM threadkeep_migrations')).rowCount ?? 0;
    if (applied > MIGRATIONS.length) {
      throw new ThreadkeepError('newer-format', `The database has schema ${applied}.`);
    }
    for (const [index, migration] of MIGRATIONS.entries()) {
      if (index < applied) continue;
      await client.query(migration);
      await client.query('INSERT INTO threadkeep_migrations VALUES ($1)', [index + 1]);
    }
  });
}

export async function transact<T>(
  pool: Pool,
  work: (client: PoolClient) => Promise<T>,
  { relaxed = false } = {},
): Promise<T> {
  const client = await pool.connect();
  let lost: Error | undefined;
  // Unheard, the error of a dropped connection would end the process.
  const onError = (error: Error) => void (lost = error);
  client.on('error', onError);
  try {
    // Whatever the default, each statement must see what the lock's last holder committed.
    // A host that freezes or vanishes halfway must not keep its locks for ever.
    await client.query(`BEGIN ISOLATION LEVEL READ COMMITTED;
      SET LOCAL idle_in_transaction_session_timeout = '15s';
      ${relaxed ? 'SET LOCAL synchronous_commit = off' : ''}`);
    const result = await work(client);
    await client.query('COMMIT');
    return result;
  } catch (error) {
    await client.query('ROLLBACK').catch(onError);
    throw error;
  } finally {
    client.release(lost);
    client.off('error', onError);
  }
}

/**
 * Runs statements as one transaction, and gives the rows of the last. Such a query takes no
 * parameters, so it may hold only the kit's own random ids and hashes.
 */
export async function inOneTrip<Row extends object>(client: Queryable, statements: string) {
  const text = `SET TRANSACTION ISOLATION LEVEL READ COMMITTED; ${statements}`;
  return ((await client.query(text)) as unknown as QueryResult<Row>[]).at(-1)!.rows;
}

/** PostgreSQL's text holds neither NUL nor a lone surrogate, so ids are stored JSON-escaped. */
export function escape(text: string): string {
  return JSON.stringify(text).slice(1, -1);
}

/** A row of an index holds three ids in 2,704 bytes, so a long one goes by its head and its hash. */
export function toColumn(text: string): string {
  const whole = escape(text);
  if (Buffer.byteLength(whole) <= 800) return whole;
  return `${headOf(whole)}\x01${createHash('sha256').update(whole).digest('hex')}`;
}

/** As much of an escaped id as its column is sure to begin with. */
export function headOf(escaped: string): string {
  return /^.{0,180}/su.exec(escaped)![0];
}

export function fromColumn(column: string): string {
  return JSON.parse(`"${column}"`) as string;
}
