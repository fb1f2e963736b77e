import { createId } from '../../../src/model/ids.js';
import { MemoryThreadRepository } from '../../../src/storage/repository/memory-thread-repository.js';
import { until } from '../../support/builders.js';
import { useServers } from './support.js';

describe('A server that goes away in the middle of a reply', () => {
  const world = useServers();

  it('is not said to be synced with, once its channel has failed', async () => {
    const root = createId();
    const server = await world.start({
      repository: new MemoryThreadRepository({ root: () => root }),
    });
    const device = await server.open();
    await device.conversation.send('Hi');
    (await world.model.next()).say('Hel');
    await device.shows('user: Hi', 'assistant: Hel');
    await until(() => device.syncState.status === 'synced');
    server.close();
    await until(() => ['offline', 'error'].includes(device.syncState.status));
  });
});
