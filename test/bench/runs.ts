// What a run on the server costs, beside a plain streaming proxy: npm run bench:runs
import { createParser } from 'eventsource-parser';
import { once } from 'node:events';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { request } from 'node:http';
import { cpus, loadavg, tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as delay } from 'node:timers/promises';
import { textOf } from '../../src/model/content.js';
import { createId } from '../../src/model/ids.js';
import { HEARTBEAT_MS } from '../../src/remote/run-wire.js';
import { checkAccount } from '../../src/server/exchange.js';
import { Model } from '../e2e/support/model.js';
import { startInstance, withSchema } from '../server/runs/cluster/cluster.js';
import { sendCommand } from '../server/runs/support.js';
import { DATABASE_URL, listen } from '../server/support.js';
import { until } from '../support/builders.js';
import { amount } from './measuring.js';

const [FEW, MANY] = [20, 200];
const DELTAS = 250;
const DELTA_MS = 40;
/** The runs of one measure begin evenly over this time. */
const RAMP_MS = 4000;
const WATCHERS = 1000;
const PATIENCE_MS = 300_000;
const TARGETS = { delay: 100, growth: 12, watchers: 100, cpu: 3 };
const MB = 1e6;

/** Each delta is the time at which it was written. A reply stays open until it is ended. */
const model = new Model();
const upstream = await listen(async (...exchange) => {
  const reply = await model.handle(...exchange);
  for (let count = 0; count < DELTAS; count++) {
    await delay(DELTA_MS);
    reply.text(`${performance.now().toFixed(1)} `);
  }
});

/** Resolves with the response once it has begun. */
async function post(url, user, body, onEvent = () => {}) {
  const headers = { 'content-type': 'application/json', 'x-user': user };
  const sent = request(url, { method: 'POST', headers, agent: false });
  sent.end(JSON.stringify({ account: checkAccount(user, undefined), ...body }));
  const [response] = await once(sent, 'response');
  if (response.statusCode !== 200) throw new Error(`A request got ${response.statusCode}.`);
  const parser = createParser({
    onEvent: ({ data }) => onEvent(data === '[DONE]' ? {} : JSON.parse(data)),
  });
  return response.setEncoding('utf8').on('data', (text) => parser.feed(text));
}

/** One user's question. Notes the delay of each delta, as that user's device receives it. */
async function visit({ isProxy, instances }, delays) {
  const user = createId();
  const visitor = { count: 0, hasEnded: false, response: undefined };
  const receive = (text, skip = 0) => {
    const stamps = text.split(' ').slice(skip, -1);
    visitor.count += stamps.length;
    delays.push(...stamps.map((stamp) => performance.now() - stamp));
  };
  if (isProxy) {
    visitor.response = await post(instances[0].url, user, { messages: [] }, ({ choices }) =>
      choices ? receive(choices[0].delta.content ?? '') : (visitor.hasEnded = true),
    );
    return visitor;
  }
  const watch = { agentId: 'default' };
  visitor.response = await post(instances.at(-1).url, user, { watch }, (event) => {
    if (event.type === 'updates') receive(textOf(event.updates));
    if (event.open) receive(textOf(event.open.payload.data.output), visitor.count);
    visitor.hasEnded ||= event.ended?.length > 0;
  });
  await post(instances[0].url, user, { ...watch, threadId: 'thread', command: sendCommand('Go') });
  return visitor;
}

/** The sum over a set-up's processes. */
async function usage({ instances }, question = 'cpu') {
  const all = await Promise.all(instances.map((instance) => instance.ask(question)));
  const sum = (name) => all.reduce((total, each) => total + each[name], 0);
  return { cpu: sum('cpu'), rss: sum('rss'), heap: sum('heap'), queries: sum('queries') };
}

/** Milliseconds that PostgreSQL's processes have used, where they are this machine's. */
async function databaseCpu({ pool }) {
  const { rows = [] } = (await pool?.query('SELECT pid FROM pg_stat_activity')) ?? {};
  const times = rows.map(({ pid }) => {
    try {
      const fields = readFileSync(`/proc/${pid}/stat`, 'utf8').split(' ');
      return [pid, fields[1] === '(postgres)' ? 10 * (Number(fields[13]) + Number(fields[14])) : 0];
    } catch {
      return [pid, 0];
    }
  });
  return new Map(times);
}

async function measureRuns(setUp, count) {
  const delays = [];
  const idle = await usage(setUp, 'memory');
  const databaseBefore = await databaseCpu(setUp);
  const visitors = await Promise.all(
    Array.from({ length: count }, (_, index) =>
      delay((index * RAMP_MS) / count).then(() => visit(setUp, delays)),
    ),
  );
  await until(() => visitors.every((visitor) => visitor.count >= DELTAS), PATIENCE_MS);
  const streamed = await usage(setUp);
  const full = await usage(setUp, 'memory');
  for (const reply of model.requests.splice(0)) reply.end();
  await until(() => visitors.every(({ hasEnded }) => hasEnded), PATIENCE_MS);
  const databaseAfter = await databaseCpu(setUp);
  const ended = await usage(setUp);
  for (const { response } of visitors) response.destroy();
  if (delays.length !== count * DELTAS) throw new Error('A delta was received twice.');
  delays.sort((a, b) => a - b);
  // Lets the runs come to rest before the next measure.
  await delay(3000);
  return {
    delay: delays[Math.floor(0.95 * delays.length)],
    // Without the collection of garbage that was forced in between.
    cpu: streamed.cpu - idle.cpu + ended.cpu - full.cpu,
    database: [...databaseAfter].reduce(
      (sum, [pid, time]) => sum + time - (databaseBefore.get(pid) ?? 0),
      0,
    ),
    heap: (full.heap - idle.heap) / MB,
    rss: full.rss / MB,
  };
}

async function measureWatchers(setUp) {
  const watch = () => post(setUp.instances[0].url, createId(), { watch: { agentId: 'default' } });
  const countQueries = async () => {
    const { queries } = await usage(setUp);
    await delay(setUp.pool ? HEARTBEAT_MS : 0);
    return (await usage(setUp)).queries - queries;
  };
  (await watch()).destroy();
  const alone = await countQueries();
  const before = await usage(setUp, 'memory');
  const responses = [];
  while (responses.length < WATCHERS)
    responses.push(...(await Promise.all(Array.from({ length: 20 }, watch))));
  const watched = await countQueries();
  const after = await usage(setUp, 'memory');
  for (const response of responses) response.destroy();
  return {
    rss: (after.rss - before.rss) / MB,
    heap: (after.heap - before.heap) / MB,
    alone,
    watched,
  };
}

async function withInstances({ count = 1, pool = undefined, ...settings }, work) {
  const start = () => startInstance({ endpoint: upstream.url, ...settings });
  const instances = await Promise.all(Array.from({ length: count }, start));
  const isProxy = !settings.root && !settings.schema;
  return work({ instances, pool, isProxy }).finally(() =>
    Promise.all(instances.map(({ kill }) => kill())),
  );
}

const [runs, watchers, loads] = [new Map(), new Map(), []];
async function measure(name, settings, { hasWatchers = true } = {}) {
  console.error(`Measuring: ${name}`);
  await withInstances(settings, async (setUp) => {
    await measureRuns(setUp, FEW); // Warms up.
    runs.set(name, [await measureRuns(setUp, FEW), await measureRuns(setUp, MANY)]);
    loads.push(loadavg()[0].toFixed(1));
  });
  if (hasWatchers) watchers.set(name, await withInstances(settings, measureWatchers));
}

await measure('Plain proxy', {}, { hasWatchers: false });
const root = mkdtempSync(join(tmpdir(), 'threadkeep-'));
await measure('Files', { root }).finally(() => rmSync(root, { recursive: true }));
if (DATABASE_URL) {
  await withSchema(async (schema, pool) => {
    await measure('PostgreSQL', { schema, pool });
    await measure(
      'PostgreSQL, watched on a second instance',
      { schema, pool, count: 2 },
      { hasWatchers: false },
    );
  });
} else console.log('Skipped PostgreSQL: THREADKEEP_TEST_DATABASE_URL is not set.');
upstream.close();

function print(results, rows) {
  const line = (cells) => console.log(`| ${cells.join(' | ')} |`);
  console.log();
  line(['Measure', ...results.keys(), 'Target']);
  line(Array(results.size + 2).fill('---'));
  for (const [name, cellOf, target = ''] of rows)
    line([name, ...[...results.values()].map(cellOf), target]);
}

const [proxy] = runs.values();
const megabytes = (value) => `${value.toFixed(1)} MB`;
const forBoth = (name, cellOf, target?) =>
  [FEW, MANY].map((count, at) => [
    `${name}, ${count} runs`,
    (both) => cellOf(both[at], at),
    target,
  ]);
const growth =
  (name) =>
  ([few, many]) =>
    `${(many[name] / few[name]).toFixed(1)} times`;
print(runs, [
  ...forBoth('Delay, 95th percentile', ({ delay }) => amount(delay, 'ms')),
  ...forBoth(
    'Added to the proxy’s',
    ({ delay }, at) => amount(delay - proxy[at].delay, 'ms'),
    `under ${TARGETS.delay} ms`,
  ),
  ...forBoth('Node’s CPU time', ({ cpu }) => amount(cpu, 'ms')),
  [
    `Against the proxy’s, ${MANY} runs`,
    ([, many]) => `${(many.cpu / proxy[1].cpu).toFixed(1)} times`,
    `at most ${TARGETS.cpu} times`,
  ],
  ['Its growth', growth('cpu'), `at most ${TARGETS.growth} times`],
  ...forBoth('PostgreSQL’s CPU time', ({ database }) => (database ? amount(database, 'ms') : '')),
  ...forBoth('Heap and buffers held', ({ heap }) => megabytes(heap)),
  ['Their growth', growth('heap'), `at most ${TARGETS.growth} times`],
  ...forBoth('Resident memory in all', ({ rss }) => amount(rss, 'MB')),
]);
print(watchers, [
  [
    'Resident memory added by 1,000 idle watchers',
    ({ rss }) => megabytes(rss),
    `under ${TARGETS.watchers} MB`,
  ],
  ['Heap and buffers that they hold', ({ heap }) => megabytes(heap)],
  [
    'Queries in 20 s, without and with them',
    ({ alone, watched }) => (alone ? `${alone} and ${watched}` : ''),
    'the same',
  ],
]);
console.log(`\n${cpus()[0].model}, ${cpus().length} cores, Node ${process.version}.`);
console.log(`Load average after each column: ${loads.join(', ')}.`);
