import { mkdtempSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import pg from 'pg';
import { createId } from '../../src/model/ids.js';
import { toNodeListener } from '../../src/server/node-listener.js';

export const DATABASE_URL = process.env.THREADKEEP_TEST_DATABASE_URL;

/** As `describe`, but skipped, with the reason, where there is no database. */
export function describePostgres(title, suite) {
  if (DATABASE_URL) return describe(title, suite);
  console.log(`Skipping "${title}": set THREADKEEP_TEST_DATABASE_URL, or use scripts/postgres.sh.`);
  return describe.skip(title, suite);
}

/** Gives a function that makes directories, which last until the suite ends. */
export function useDirectories() {
  let base;
  before(() => (base = mkdtempSync(join(tmpdir(), 'threadkeep-'))));
  after(() => rmSync(base, { recursive: true, force: true, maxRetries: 5 }));
  return (name = createId()) => join(base, name);
}

export const poolFor = (schema, options = {}) =>
  new pg.Pool({ connectionString: DATABASE_URL, options: `-c search_path=${schema}`, ...options });

/** Gives a function that opens a pool on a schema. Both last until the test ends. */
export function usePools() {
  let admin;
  const pools = [];
  const schemas = new Map();
  before(() => (admin = poolFor('public')));
  afterEach(async () => {
    await Promise.all(pools.splice(0).map((pool) => pool.end()));
    for (const [schema, created] of schemas) {
      await created;
      await admin.query(`DROP SCHEMA ${schema} CASCADE`);
    }
    schemas.clear();
  });
  after(() => admin.end());
  return (schema = `s${createId()}`, options = {}) => {
    const pool = poolFor(schema, options);
    const connect = pool.connect.bind(pool);
    const created = schemas.get(schema) ?? admin.query(`CREATE SCHEMA ${schema}`);
    pool.connect = (...callback) => created.then(() => connect(...callback));
    schemas.set(schema, created);
    pools.push(pool);
    return pool;
  };
}

export async function listen(listener) {
  const server = createServer(listener);
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const close = () => {
    server.closeAllConnections();
    server.close();
  };
  return { url: `http://127.0.0.1:${server.address().port}`, close };
}

/** Gives a function that serves a handler until the test ends, and gives its URL. */
export function useServers() {
  const servers = [];
  afterEach(() => servers.splice(0).forEach(({ close }) => close()));
  return async (handler, { node = false } = {}) => {
    servers.push(await listen(node ? handler : toNodeListener(handler)));
    return servers.at(-1).url;
  };
}
