// One server of the built package, in a process of its own. Its argument is JSON: the model's
// `endpoint`, and a PostgreSQL `schema`, a directory as `root`, or neither for a plain proxy.
import { createServer } from 'node:http';
import pg from 'pg';
import * as server from 'threadkeep/server';

const { endpoint, schema, root, toolUrl, poolerUrl, port = 0 } = JSON.parse(process.argv[2]);
let queries = 0;

function openRepository() {
  if (root) return new server.FileChatThreadRepository({ root: () => root });
  class Client extends pg.Client {
    query(...given) {
      queries++;
      return super.query(...given);
    }
  }
  const pool = new pg.Pool({
    connectionString: poolerUrl ?? process.env.THREADKEEP_TEST_DATABASE_URL,
    // PgBouncer refuses this, and sets the schema itself.
    options: poolerUrl ? undefined : `-c search_path=${schema}`,
    idleTimeoutMillis: 0,
    Client,
  });
  pool.on('error', console.error);
  return new server.PostgresChatThreadRepository({ pool });
}

const act = async (_, { callId }) =>
  (await fetch(toolUrl, { method: 'POST', body: callId })).text();
const handler =
  (schema ?? root)
    ? server.createThreadHandler({
        repository: openRepository(),
        identify: ({ headers }) => headers.get('x-user'),
        agent: { endpoint },
        tools: toolUrl ? [{ name: 'act', execute: act }] : [],
      })
    : server.createProxyHandler({
        upstream: endpoint,
        models: 'any',
        authorize: () => true,
        limits: { runsPerUser: Infinity, questionsPerMinute: Infinity },
      });

const listener = createServer(server.toNodeListener(handler));
listener.listen({ port, host: '127.0.0.1', backlog: 2048 }, () =>
  process.send(listener.address().port),
);
process.on('disconnect', () => process.exit());
process.on('message', (question) => {
  if (question === 'memory') globalThis.gc();
  const { user, system } = process.cpuUsage();
  const { rss, heapUsed, external } = process.memoryUsage();
  process.send({ cpu: (user + system) / 1000, rss, heap: heapUsed + external, queries });
});
