import type { Client, Pool, PoolConfig, QueryResult } from 'pg';

/** A connection that takes longer than this to open or to answer is taken for lost. */
const PATIENCE_MS = 10_000;

/** A connection beside the pool's, so that it takes none from queries and waits behind none. */
export class Connection {
  readonly client: Client;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(pool: Pool) {
    const { Client } = pool as Pool & { Client: new (config: PoolConfig) => Client };
    // A pool hides its password from copying.
    const { password } = pool.options;
    const patience = { connectionTimeoutMillis: PATIENCE_MS, query_timeout: PATIENCE_MS };
    this.client = new Client({ ...patience, ...pool.options, password, keepAlive: true });
  }

  /** Runs after those before it, since a client takes one query at a time. */
  query<Row extends object>(text: string, values?: unknown[]): Promise<QueryResult<Row>> {
    const result = this.#queue.then(() => this.client.query<Row>(text, values));
    this.#queue = result.catch(() => undefined);
    return result;
  }

  /** Whether its session is its own. A pooler makes up the process id that it greets with. */
  async isDirect(): Promise<boolean> {
    const { rows } = await this.query<{ pid: number }>('SELECT pg_backend_pid() AS pid');
    return rows[0]?.pid === (this.client as Client & { processID?: number }).processID;
  }

  end(): Promise<void> {
    return this.#queue.then(() => this.client.end());
  }
}

/** A pool or a connection. */
export type Queryable = Pick<Connection, 'query'>;
