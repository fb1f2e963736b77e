import { expect } from 'chai';
import { createId } from '../../../src/model/ids.js';
import { MemoryThreadRepository } from '../../../src/storage/repository/memory-thread-repository.js';
import { call } from '../../conversation/tabs.js';
import { until } from '../../support/builders.js';
import { sendCommand, useServers } from './support.js';

const MANY = 12;

describe('A server with many things under way at once', () => {
  const world = useServers();
  let leaks, begun, release, wait;
  const hear = ({ name, message }) => name === 'MaxListenersExceededWarning' && leaks.push(message);
  const start = (options) => {
    const root = createId();
    return world.start({
      repository: new MemoryThreadRepository({ root: () => root }),
      ...options,
    });
  };

  beforeEach(() => {
    const released = new Promise((resolve) => (release = resolve));
    [leaks, begun, wait] = [[], 0, () => (begun++, released)];
    process.on('warning', hear);
  });
  afterEach(() => void process.off('warning', hear));

  it('gives Node no cause to warn of a leak for tool calls, and stops them all', async () => {
    const signals = [];
    const execute = (_, { signal }) => (signals.push(signal), wait());
    const server = await start({ tools: [{ name: 'look', execute }] });
    const { conversation } = await server.open();
    await conversation.send('Go');
    const calls = Array.from({ length: MANY }, (_, n) => call('look', `c${n}`));
    (await world.model.next()).add(...calls).end();
    await until(() => begun === MANY);
    await server.command({ type: 'stop' });
    await until(() => signals.every(({ aborted }) => aborted));
    expect(leaks).to.eql([]);
  });

  it('gives none for hooks', async () => {
    const server = await start({ onTurnEnd: wait });
    for (let n = 0; n < MANY; n++) {
      await server.command(sendCommand('Go'), { user: `user-${n}` });
      (await world.model.next()).say('Done').end();
    }
    await until(() => begun === MANY);
    release();
    await server.handler.close();
    expect(leaks).to.eql([]);
  });
});
