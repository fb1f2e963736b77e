// What syncing one turn costs as a thread grows, and how many turns a second each backend takes.
//   scripts/postgres.sh node --import tsx test/bench/sync.ts
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import * as server from '../../src/entries/server.js';
import { createId } from '../../src/model/ids.js';
import { HttpAdapter } from '../../src/remote/http-adapter.js';
import { newDevice } from '../remote/support.js';
import { DATABASE_URL, listen, poolFor } from '../server/support.js';
import { begin, turn } from '../storage/store-contract.js';

const SAMPLES = 51;
const USERS = 100;
const SECONDS = 5;

const message = (role, length) => [
  { role, contents: [{ type: 'text', text: 'x'.repeat(length) }] },
];
const payload = { data: { input: message('user', 100), output: message('assistant', 900) } };
const idOf = (n) => String(n).padStart(24, '0');
const nth = (n) => turn('t', idOf(n), n ? idOf(n - 1) : null, n, { payload });
const adapterFor = (url, user) => new HttpAdapter({ url, headers: { 'x-user': user } });

/** From a turn on one device to that turn on another. The devices' own storage is not timed. */
async function oneTurn(url, stored) {
  const http = adapterFor(url, createId());
  let cost = { requests: 0, bytes: 0, ms: 0 };
  const exchange = async (request, signal) => {
    const start = performance.now();
    const response = await http.exchange(request, signal);
    cost.ms += performance.now() - start;
    cost.requests++;
    cost.bytes += JSON.stringify(request).length + JSON.stringify(response).length;
    return response;
  };
  const [a, b] = [0, 1].map(() => newDevice({ id: http.id, exchange }));
  await a.write(begin('t'), ...Array.from({ length: stored }, (_, n) => nth(n)));
  await a.sync();
  await b.sync();
  const costs = [];
  for (let n = stored; n < stored + SAMPLES; n++) {
    costs.push((cost = { requests: 0, bytes: 0, ms: 0 }));
    await a.write(nth(n));
    await a.sync(false);
    await b.sync();
  }
  if ((await b.turnIds('t')).length !== stored + SAMPLES) throw new Error('Turns went missing.');
  const median = costs.sort((x, y) => x.ms - y.ms)[SAMPLES >> 1];
  return `${median.requests} requests, ${median.bytes} bytes, ${median.ms.toFixed(1)} ms`;
}

async function throughput(url) {
  const signIn = async () => {
    const { signal } = new AbortController();
    const adapter = adapterFor(url, createId());
    return {
      adapter,
      signal,
      ...(await adapter.exchange({ entries: [begin('t'), nth(0)] }, signal)),
    };
  };
  const users = await Promise.all(Array.from({ length: USERS }, signIn));
  const [start, cpu] = [performance.now(), process.cpuUsage()];
  let turns = 0;
  const chat = async ({ adapter, signal, cursor }) => {
    for (let n = 1; performance.now() - start < SECONDS * 1000; n++, turns++) {
      ({ cursor } = await adapter.exchange({ cursor, entries: [nth(n)] }, signal));
    }
  };
  await Promise.all(users.map(chat));
  const rate = Math.round((turns * 1000) / (performance.now() - start));
  const { user, system } = process.cpuUsage(cpu);
  return `${rate} turns a second, ${((user + system) / 1000 / turns).toFixed(1)} ms of CPU each`;
}

async function measure(name, repository) {
  const identify = (request) => request.headers.get('x-user');
  const handler = server.createThreadHandler({ repository, identify });
  const { url, close } = await listen(server.toNodeListener(handler));
  await oneTurn(url, 100); // Warms up.
  for (const stored of [100, 10_000]) {
    console.log(`${name}, one turn after ${stored}: ${await oneTurn(url, stored)}`);
  }
  console.log(`${name}, ${USERS} users: ${await throughput(url)}`);
  close();
}

const root = mkdtempSync(join(tmpdir(), 'threadkeep-'));
await measure('Files', new server.FileChatThreadRepository({ root: () => root })).finally(() =>
  rmSync(root, { recursive: true }),
);
if (DATABASE_URL) {
  const schema = `s${createId()}`;
  const pool = poolFor(schema);
  await pool.query(`CREATE SCHEMA ${schema}`);
  await measure('PostgreSQL', new server.PostgresChatThreadRepository({ pool }));
  await pool.query(`DROP SCHEMA ${schema} CASCADE`);
  await pool.end();
} else console.log('Skipped PostgreSQL: THREADKEEP_TEST_DATABASE_URL is not set.');
