import { expect } from 'chai';
import { createId } from '../../../src/model/ids.js';
import { MemoryThreadRepository } from '../../../src/storage/repository/memory-thread-repository.js';
import { until } from '../../support/builders.js';
import { useServers } from './support.js';

describe('A run on the server whose thread has outgrown the budget', () => {
  const world = useServers();

  it('tells every device what its request left out', async () => {
    const root = createId();
    const repository = new MemoryThreadRepository({ root: () => root });
    const server = await world.start({ repository, agent: { historyBudget: 10 } });
    const laptop = await server.open();
    for (const words of ['The first answer', 'The second answer']) {
      await laptop.conversation.send('Ask');
      (await world.model.next()).say(words).end();
      await until(() => laptop.shown.at(-1) === `assistant: ${words}`);
      await laptop.becomes('idle');
    }
    for (const device of [laptop, await server.open()]) {
      await until(() => device.state.turns.length === 2);
      const [first, second] = device.state.turns.map(({ turn }) => turn);
      expect(second.omitted).to.eql({ throughId: first.id });
    }
  });
});
