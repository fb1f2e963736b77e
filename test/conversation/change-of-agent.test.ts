import { expect } from 'chai';
import { sessionFor } from '../../src/conversation/create-conversation.js';
import { createId } from '../../src/model/ids.js';
import { MemoryThreadRepository } from '../../src/storage/repository/memory-thread-repository.js';
import { manualModel } from './tabs.js';

describe('A message that is sent just before the host changes agent', () => {
  it('goes to the agent that it was written to', async () => {
    const root = createId();
    const repository = new MemoryThreadRepository({ root: () => root });
    const [sales, legal] = [manualModel(), manualModel()];
    let options = { repository, agentId: 'sales', client: sales };
    const session = sessionFor(() => options);
    session.connect();
    session.update();
    const sent = session.require().send('For sales');
    options = { repository, agentId: 'legal', client: legal };
    session.update();
    await sent;
    const reply = await sales.next();
    expect([reply.asked, legal.replies]).to.eql(['user: For sales', []]);
    reply.end();
    session.disconnect();
  });
});
