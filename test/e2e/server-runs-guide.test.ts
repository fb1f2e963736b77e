import { expect } from 'chai';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { root } from '../../scripts/run.js';
import * as built from 'threadkeep/server';
import { forward } from '../server/runs/cluster/cluster.js';
import { sendCommand } from '../server/runs/support.js';
import { describePostgres, usePools, useServers } from '../server/support.js';
import { checkAccount } from '../../src/server/exchange.js';
import { until } from '../support/builders.js';
import { Shell } from './support/shell.js';
import { useStage } from './support/stage.js';

const guide = await readFile(join(root, 'docs/server-runs.md'), 'utf8');
const [server, page, takeover, quota, sharding] = Array.from(
  guide.matchAll(/```(?:js|html)\n(.*?)```/gs),
  ([, code]) => code,
);

/** What the guide leaves to the reader. */
const SHOP = `export const findUserId = () => 'ann';
export const refund = (userId, order) => 'Refunded ' + order + ' for ' + userId;
export const tellStaff = (userId, threadId, { contents }) => process.send(contents[0].text);`;
const STAFF = `server.on('listening', () => process.send(server.address().port));
process.on('message', async ([name, ...values]) => {
  await { answerAsPerson, handBack }[name](...values);
  process.send('done');
});
process.channel.unref();`;

describe('the guide to runs on the server', () => {
  const stage = useStage();
  let folder, child;

  // Inside the package, where its name can be imported.
  before(async () => {
    await mkdir(join(root, '.data'), { recursive: true });
    folder = await mkdtemp(join(root, '.data/guide-'));
    const files = {
      'server.js': server + takeover + STAFF,
      'shop.js': SHOP,
      'quota.js': quota,
      'shards.js': sharding,
    };
    for (const [name, code] of Object.entries(files)) await writeFile(join(folder, name), code);
  });
  after(() => (child?.kill('SIGKILL'), rm(folder, { recursive: true, force: true })));

  it('runs both kinds of tool, lets a person take over, and finishes a reply as it shuts down', async () => {
    const MODEL_URL = `${stage.site.origin}/v1/chat/completions`;
    const env = { ...process.env, DATA_DIR: folder, PORT: '0', MODEL_KEY: 'sk-shop', MODEL_URL };
    child = fork(join(folder, 'server.js'), { env, execArgv: [] });
    const heard = async () => (await once(child, 'message'))[0];
    const url = `http://127.0.0.1:${await heard()}`;
    stage.site.routes['/threads'] = (...exchange) => forward(url, ...exchange);
    const chat = await Shell.open(stage, page, { path: '/basket' });

    await chat.ask('Refund this');
    const first = await stage.model.next();
    expect([first.headers.authorization, first.lines[0]]).to.eql([
      'Bearer sk-shop',
      'system: You answer for the shop.',
    ]);
    first.call('where', 'current_page').end('tool_calls');
    (await stage.model.next()).call('pay', 'refund', { order: 'A1' }).end('tool_calls');
    await chat.press('Approve');
    const third = await stage.model.next();
    expect(third.lines.join()).to.include('/basket').and.include('Refunded A1 for ann');
    third.text('Done.').end();
    await chat.shows('Done.');

    const threadId = await chat.run(
      async ({ repository }) => (await repository.getThreads('ann')).threads[0].id,
    );
    child.send(['answerAsPerson', 'ann', threadId, 'Support', 'Anything else?']);
    await heard();
    await chat.shows('Anything else?');
    const [told] = await Promise.all([heard(), chat.ask('No')]);
    expect(told).to.equal('No');
    child.send(['handBack', 'ann', threadId]);
    await heard();

    await chat.composerEmpties();
    await chat.becomes('idle');
    await chat.ask('Goodbye');
    const last = (await stage.model.next()).text('Until ');
    await chat.shows('Until');
    const exited = once(child, 'exit');
    child.kill('SIGTERM');
    const late = { account: checkAccount('ann', undefined), agentId: 'default', threadId: 'late' };
    const body = JSON.stringify({ ...late, command: sendCommand('Late', { parentId: 'none' }) });
    const headers = { 'content-type': 'application/json' };
    await until(async () => (await fetch(url, { method: 'POST', headers, body })).status === 503);
    last.text('next time.').end();
    await chat.shows('Until next time.');
    expect(await exited).to.eql([0, null]);
    expect(await chat.dump()).not.to.match(/sk-shop|You answer for/);
  });

  describePostgres('with a quota', () => {
    const poolOn = usePools();
    const serve = useServers();

    it('counts each turn, and explains the refusal of the next question', async () => {
      const { withQuota } = await import(join(folder, 'quota.js'));
      const pool = poolOn();
      await pool.query(/CREATE TABLE.*/.exec(quota)[0]);
      const threads = built.createThreadHandler({
        repository: new built.PostgresChatThreadRepository({ pool }),
        identify: () => 'ann',
        ...withQuota(pool, { endpoint: `${stage.site.origin}/v1/chat/completions` }),
      });
      const url = await serve(threads);
      stage.site.routes['/threads'] = (...exchange) => forward(url, ...exchange);
      await pool.query(`INSERT INTO spending VALUES
        ('old', 'ann', 5000000, now() - interval '32 days'), ('new', 'ann', 999999, now())`);
      try {
        const chat = await Shell.open(stage, page);
        await chat.ask('Hi');
        (await stage.model.next()).text('Hello').end();
        await chat.shows('Hello');
        await chat.becomes('idle');
        await until(async () => (await pool.query('SELECT FROM spending')).rowCount === 3);
        await chat.ask('More');
        const explained = 'The usage limit has been reached. Your allowance renews on the 1st.';
        const composer = () =>
          chat.run(() => [textIn(find('message-input')), find('textarea').value]);
        await until(async () => (await composer())[0].includes(explained));
        expect((await composer())[1]).to.equal('More');
      } finally {
        await threads.close();
      }
    });
  });

  describePostgres('sharded', () => {
    const poolOn = usePools();

    it('keeps each user in one of the databases', async () => {
      const { createShards } = await import(join(folder, 'shards.js'));
      const identify = ({ headers }) => headers.get('x-user');
      const agent = { endpoint: `${stage.site.origin}/v1/chat/completions` };
      const { shards, shardOf, handler } = createShards([poolOn(), poolOn()], { identify, agent });
      const users = ['ann', 'bob', 'eve', 'kim'];
      for (const user of users) {
        const account = checkAccount(user, undefined);
        const request = { account, agentId: 'default', threadId: 't', command: sendCommand('Hi') };
        const headers = { 'content-type': 'application/json', 'x-user': user };
        await handler(
          new Request('http://site/', { method: 'POST', headers, body: JSON.stringify(request) }),
        );
        (await stage.model.next()).text('Hello').end();
      }
      await Promise.all(shards.map(({ threads }) => threads.close()));
      for (const user of users) {
        const found = await Promise.all(
          shards.map(({ repository }) => repository.getThread(user, 't')),
        );
        expect(shards.filter((_, index) => found[index])).to.have.members([shardOf(user)]);
      }
      expect(new Set(users.map(shardOf)).size).to.equal(2);
    });
  });
});
