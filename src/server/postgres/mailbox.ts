// Behind a pooler `LISTEN` hears nothing, so an instance there has notices left for it in a table.
import { ThreadkeepError } from '../../model/errors.js';
import type { Connection } from './connection.js';
import { inOneTrip } from './database.js';

/** The rows of an instance that has been silent for this long are cleared away. */
export const ABANDONED = `now() - interval '30 seconds'`;

/** Leaves the parts `$2` for every reader but `$3`. */
export const leaveNotice = (schema: string) =>
  `INSERT INTO ${schema}.threadkeep_notices (reader_id, parts)
   SELECT id, $2::text[] FROM ${schema}.threadkeep_readers WHERE id <> $3`;

export const clearMailboxes = (schema: string) =>
  `DELETE FROM ${schema}.threadkeep_readers WHERE id IN (
     SELECT id FROM ${schema}.threadkeep_readers WHERE seen_at < ${ABANDONED}
     FOR UPDATE SKIP LOCKED);
   DELETE FROM ${schema}.threadkeep_notices WHERE place IN (
     SELECT place FROM ${schema}.threadkeep_notices
     WHERE reader_id NOT IN (SELECT id FROM ${schema}.threadkeep_readers) FOR UPDATE SKIP LOCKED)`;

export class Mailbox {
  constructor(
    private readonly connection: Connection,
    private readonly schema: string,
    readonly id: string,
  ) {}

  async open(): Promise<void> {
    const { connection, schema, id } = this;
    const add = `INSERT INTO ${schema}.threadkeep_readers VALUES ('${id}', now())`;
    await inOneTrip(connection, `${clearMailboxes(schema)}; ${add}`);
  }

  /** Takes out all that has come, in order. Rejects if some may have been cleared away. */
  async collect(): Promise<string[]> {
    const { connection, schema, id } = this;
    const [row] = await inOneTrip<{ parts: string[] }>(
      connection,
      `WITH taken AS (DELETE FROM ${schema}.threadkeep_notices WHERE reader_id = '${id}' RETURNING *)
       UPDATE ${schema}.threadkeep_readers SET seen_at = now() WHERE id = '${id}'
       RETURNING ARRAY(
         SELECT part FROM taken, unnest(parts) WITH ORDINALITY AS p (part, n) ORDER BY place, n
       ) AS parts`,
    );
    if (!row) throw new ThreadkeepError('storage', 'This instance was silent for too long.');
    return row.parts;
  }

  async close(): Promise<void> {
    const { connection, schema, id } = this;
    const remove = `DELETE FROM ${schema}.threadkeep_readers WHERE id = '${id}'`;
    await inOneTrip(connection, `${remove}; ${clearMailboxes(schema)}`);
  }
}
