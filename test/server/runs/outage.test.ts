import { expect } from 'chai';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { listThreads, Session } from '../../../src/core.js';
import { createId } from '../../../src/model/ids.js';
import { lines, until } from '../../support/builders.js';
import { describePostgres, useDirectories, usePools } from '../support.js';
import { checkAccount } from '../../../src/server/exchange.js';
import { Device } from './support.js';

describe('A server that goes away in the middle of a reply', () => {
  const directory = useDirectories();
  const cleanUps = [];
  afterEach(() => Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp())));

  async function start(settings) {
    const child = fork(new URL('mortal.ts', import.meta.url), [JSON.stringify(settings)]);
    const exited = once(child, 'exit');
    const kill = () => (child.kill('SIGKILL'), exited);
    cleanUps.push(kill);
    const heard = [];
    child.on('message', (message) => typeof message === 'object' && heard.push(message));
    const port = await new Promise((resolve) =>
      child.on('message', (message) => typeof message === 'number' && resolve(message)),
    );
    return { child, port, heard, kill };
  }

  async function ask({ port, heard }) {
    const device = new Device(`http://127.0.0.1:${port}`, {});
    cleanUps.push(() => device.conversation.dispose());
    await until(() => device.syncState?.status === 'synced' && device.state.status === 'idle');
    await device.conversation.send('Hi');
    await device.shows('user: Hi', 'assistant: Hel');
    await until(() => device.syncState.status === 'synced' && heard.length > 0);
    return device;
  }

  async function showsOutage(device) {
    await until(() => device.state.problem?.code === 'disconnected');
    await until(() => device.syncState.status !== 'synced');
    expect([device.state.status, device.shown[1]]).to.eql(['error', 'assistant: Hel']);
  }

  async function dies(place, noticeOutage = async () => {}) {
    const doomed = await start({ ...place, doomed: true });
    const device = await ask(doomed);
    await doomed.kill();
    await noticeOutage(device);
    const { heard } = await start({ ...place, port: doomed.port });
    await until(() => heard.length === 2, 45_000);
    expect(heard[0]).to.eql(doomed.heard[0]);
    expect([lines([heard[0].message]), heard[1].turn.finishReason]).to.eql([
      ['user: Hi'],
      'interrupted',
    ]);
    await until(() => !device.state.problem && !device.state.turns[0].open);
  }

  it('is shown as lost, and its successor tells the host of the message and the turn', () =>
    dies({ root: directory() }, showsOutage));

  it('is shown as lost while it hangs, and as alive once it goes on', async () => {
    const server = await start({ root: directory() });
    const device = await ask(server);
    server.child.kill('SIGSTOP');
    await showsOutage(device);
    await device.conversation.send('Still there?');
    expect(lines(device.state.queued)).to.eql(['user: Still there?']);
    server.child.kill('SIGCONT');
    await until(() => device.state.status === 'streaming' && !device.state.problem);
  });

  it('is not listed as answering while it hangs', async () => {
    const server = await start({ root: directory() });
    const { settings } = await ask(server);
    const session = new Session({ settings: () => settings, emit: () => true });
    const life = new AbortController();
    cleanUps.push(() => (life.abort(), session.disconnect()));
    session.connect();
    await session.require().opened;
    let shown;
    const list = listThreads(session, life.signal, () => {
      shown = list.threads?.map((thread) => list.statusOf(thread)).join();
    });
    await until(() => shown === 'streaming');
    server.child.kill('SIGSTOP');
    await until(() => shown === 'error');
    server.child.kill('SIGCONT');
    await until(() => shown === 'streaming');
  });

  describePostgres('over PostgreSQL', () => {
    const poolOn = usePools();

    it('has another instance tell the host', async () => {
      const schema = `s${createId()}`;
      await poolOn(schema).query('SELECT');
      await dies({ schema });
      await Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp()));
    });

    it('takes Stop on another instance while the dead one’s lease runs out', async () => {
      const schema = `s${createId()}`;
      await poolOn(schema).query('SELECT');
      const [doomed, other] = await Promise.all([
        start({ schema, doomed: true }),
        start({ schema }),
      ]);
      await ask(doomed);
      await doomed.kill();
      const place = {
        account: checkAccount('ann', undefined),
        agentId: 'default',
        threadId: 'thread',
      };
      const { status } = await fetch(`http://127.0.0.1:${other.port}`, {
        method: 'POST',
        headers: { 'content-type': 'application/json', 'x-user': 'ann' },
        body: JSON.stringify({ ...place, command: { type: 'stop' } }),
      });
      expect(status).to.equal(200);
      await Promise.all(cleanUps.splice(0).map((cleanUp) => cleanUp()));
    });
  });
});
