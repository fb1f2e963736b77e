import type { PoolClient } from 'pg';
import { isLocal, keyOf, type Entry, type ThreadRow, type Write } from '../../storage/entries.js';
import { filesOf, planWrites, withFiles, type ThreadPlan } from '../write-plan.js';
import { escape, headOf, toColumn } from './database.js';

/**
 * Makes the user's other writers wait until this transaction ends, and gives the last `seq`. So
 * numbers commit in the order they were given out, and a cursor never passes one yet to commit.
 */
export async function lockUser(client: PoolClient, user: string): Promise<number> {
  const { rows } = await client.query<{ seq: string }>(
    `INSERT INTO threadkeep_users AS u (user_id) VALUES ($1)
     ON CONFLICT (user_id) DO UPDATE SET last_seq = u.last_seq RETURNING last_seq AS seq`,
    [user],
  );
  return Number(rows[0]!.seq);
}

export async function applyWrites(client: PoolClient, user: string, writes: readonly Write[]) {
  const lastSeq = await lockUser(client, user);
  const places = writes.map((write) => ({
    thread: toColumn(write.threadId),
    key: write.kind === 'erase' || isLocal(write) ? null : toColumn(keyOf(write)),
  }));
  const { rows } = await client.query<{ summary: string | null; entry: string | null }>(
    `SELECT
       (SELECT summary FROM threadkeep_threads WHERE user_id = $1 AND thread_id = p.thread),
       (SELECT entry FROM threadkeep_entries
        WHERE user_id = $1 AND thread_id = p.thread AND key = p.key)
     FROM json_to_recordset($2) AS p (thread text, key text)`,
    [user, JSON.stringify(places)],
  );
  const threads = new Map<string, ThreadRow>();
  const entries = new Map<string, Entry>();
  const placeOf = (threadId: string, key: string) => JSON.stringify([threadId, key]);
  for (const found of rows) {
    const row = found.summary && (JSON.parse(found.summary) as ThreadRow);
    const entry = found.entry && (JSON.parse(found.entry) as Entry);
    if (row) threads.set(row.threadId, row);
    if (entry) entries.set(placeOf(entry.threadId, keyOf(entry)), entry);
  }

  const { plans, seq } = await planWrites(writes, {
    seq: lastSeq,
    row: (threadId) => threads.get(threadId),
    entry: (threadId, key) => entries.get(placeOf(threadId, key)),
  });
  for (const plan of plans) {
    const thread = [user, toColumn(plan.threadId)];
    await removeEntries(client, thread, plan);
    await putEntries(client, thread, plan);
    if (plan.row && plan.row !== threads.get(plan.threadId)) await putRow(client, thread, plan.row);
  }
  if (seq !== lastSeq) {
    await client.query('UPDATE threadkeep_users SET last_seq = $2 WHERE user_id = $1', [user, seq]);
  }
}

/** Holds for keys that begin with the `prefixValues` from parameter `at`, as a range that an index can serve. */
export const keyBegins = (at: number) => `key >= $${at} AND key < $${at} || repeat(chr(1114111), 2)
  AND starts_with(coalesce(long_key, key), $${at + 1})`;

export const prefixValues = (prefix: string) => [headOf(escape(prefix)), escape(prefix)];

async function removeEntries(client: PoolClient, thread: string[], plan: ThreadPlan) {
  const remove = 'DELETE FROM threadkeep_entries WHERE user_id = $1 AND thread_id = $2';
  if (plan.cleared) await client.query(remove, thread);
  for (const prefix of plan.erased) {
    const erase = `${remove} AND seq IS NULL AND ${keyBegins(3)}`;
    await client.query(erase, [...thread, ...prefixValues(prefix)]);
  }
}

async function putEntries(client: PoolClient, thread: string[], { puts }: ThreadPlan) {
  if (puts.size === 0) return;
  const rows = Array.from(puts, ([key, { entry, seq }]) => {
    const text = JSON.stringify(withFiles(entry, []));
    const bytes = filesOf(entry).reduce((sum, { size }) => sum + size, text.length);
    const place = entry.kind === 'turn' && { parent_key: parentKey(entry.parentId), at: entry.at };
    const long = toColumn(key) !== escape(key) && { long_key: escape(key) };
    return { key: toColumn(key), ...long, seq, entry: text, bytes, ...place };
  });
  await client.query(
    `INSERT INTO threadkeep_entries
       (user_id, thread_id, key, long_key, seq, parent_key, at, entry, bytes)
     SELECT $1, $2, * FROM json_to_recordset($3)
       AS e (key text, long_key text, seq bigint, parent_key text, at double precision,
         entry text, bytes bigint)
     ON CONFLICT (user_id, thread_id, key) DO UPDATE SET seq = excluded.seq,
       entry = excluded.entry, bytes = excluded.bytes, files = NULL, file_types = NULL`,
    [...thread, JSON.stringify(rows)],
  );
  for (const [key, { entry }] of puts) {
    const files = filesOf(entry);
    if (files.length === 0) continue;
    const bytes = await Promise.all(
      files.map(async (file) => Buffer.from(await file.arrayBuffer())),
    );
    await client.query(
      `UPDATE threadkeep_entries SET files = $4, file_types = $5
       WHERE user_id = $1 AND thread_id = $2 AND key = $3`,
      [...thread, toColumn(key), bytes, files.map(({ type }) => type)],
    );
  }
}

async function putRow(client: PoolClient, thread: string[], row: ThreadRow) {
  const listing = row.buried ? [null, null] : [escape(row.agentId), row.updatedAt];
  await client.query(
    `INSERT INTO threadkeep_threads VALUES ($1, $2, $3, $4, $5)
     ON CONFLICT (user_id, thread_id) DO UPDATE SET agent_id = $3, updated_at = $4, summary = $5`,
    [...thread, ...listing, JSON.stringify(row)],
  );
}

/** Empty for a root, as null marks the entries that are not turns. */
export function parentKey(parentId: string | null): string {
  return parentId === null ? '' : toColumn(`turn/${parentId}`);
}
