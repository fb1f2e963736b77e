import { expect } from 'chai';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { createId } from '../../src/model/ids.js';
import { HttpAdapter } from '../../src/remote/http-adapter.js';
import { FileSessionIndexCoordinator } from '../../src/server/files/coordinator.js';
import { FileStore } from '../../src/server/files/file-store.js';
import { PostgresStore } from '../../src/server/postgres/postgres-store.js';
import { begin, record, turn } from '../storage/store-contract.js';
import { describePostgres, useDirectories, usePools } from './support.js';

const KILLS = Number(process.env.THREADKEEP_KILLS ?? 3);
const USERS = ['ann', 'bob', 'cy', 'di'];

/** Each request writes a turn to each of two threads, one with a file, and renames the first. */
function entriesFor(id) {
  const files = [{ type: 'text/plain', data: btoa(id) }];
  return [
    ...[begin('one'), turn('one', id, null, 1, { payload: { data: {}, files } })],
    ...[begin('two'), turn('two', id, null, 1), record('one', 'title', id, Date.now())],
  ];
}

async function writeUntilKilled(args, acknowledged, round) {
  const script = new URL('crash-server.ts', import.meta.url);
  const child = fork(script, args, { execArgv: ['--import=tsx'] });
  const exited = once(child, 'exit');
  const [url] = await Promise.race([once(child, 'message'), exited]);
  let remaining = 5 + ((round * 7) % 20);
  const writers = USERS.map(async (user) => {
    const adapter = new HttpAdapter({ url, headers: { 'x-user': user } });
    for (let cursor; ;) {
      const id = createId();
      const request = { cursor, entries: entriesFor(id), restore: { threadId: '-', offset: 0 } };
      const response = await adapter.exchange(request, new AbortController().signal);
      expect(response.refused).to.eql([]);
      cursor = response.cursor;
      acknowledged[user].push(id);
      if (--remaining === 0) child.kill('SIGKILL');
    }
  });
  const results = await Promise.allSettled(
    writers.map((w) => w.finally(() => child.kill('SIGKILL'))),
  );
  await exited;
  for (const { reason } of results) expect(reason.code, reason.message).to.equal('network');
}

async function survivesKills(args, reopen) {
  const acknowledged = Object.fromEntries(USERS.map((user) => [user, []]));
  for (let round = 0; round < KILLS; round++) await writeUntilKilled(args, acknowledged, round);
  for (const userId of USERS) {
    const { entries } = await reopen().readChanges(userId, 0, Infinity);
    const [one, two] = ['one', 'two'].map((threadId) =>
      entries.filter((entry) => entry.kind === 'turn' && entry.threadId === threadId),
    );
    const ids = two.map(({ id }) => id);
    expect(ids).to.include.members(acknowledged[userId]);
    expect(await Promise.all(one.map(({ payload }) => payload.files[0].text()))).to.eql(ids);
  }
  expect(Object.values(acknowledged).flat().length).to.be.at.least(5 * KILLS);
}

describe('A file server that is killed', () => {
  const directory = useDirectories();

  it('loses no acknowledged turn, and keeps no half of a write', () => {
    const root = directory();
    const logger = { warn: (message) => expect.fail(message) };
    const reopen = () => new FileStore(root, new FileSessionIndexCoordinator(), logger);
    return survivesKills(['files', root], reopen);
  }).timeout(KILLS * 30_000);
});

describePostgres('A PostgreSQL server that is killed', () => {
  const openPool = usePools();

  it('loses no acknowledged turn, and keeps no half of a write', async () => {
    const schema = `s${createId()}`;
    const pool = openPool(schema);
    await pool.query('SELECT');
    await survivesKills(['postgres', schema], () => new PostgresStore(pool));
  }).timeout(KILLS * 30_000);
});
