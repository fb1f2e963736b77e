import { expect } from 'chai';
import { createId } from '../../../src/model/ids.js';
import { MemoryThreadRepository } from '../../../src/storage/repository/memory-thread-repository.js';
import { ALLOWED_FOR_CHAT, withAllowance } from '../../../src/transcript/allowances.js';
import { call } from '../../conversation/tabs.js';
import { useServers } from './support.js';

describe('A page’s tool that is allowed for a chat whose replies run on the server', () => {
  const world = useServers();

  it('runs unasked from then on, though a plain approval covers one call', async () => {
    const root = createId();
    const repository = new MemoryThreadRepository({ root: () => root });
    const server = await world.start({ repository });
    let runs = 0;
    const parameters = withAllowance({ type: 'object' }, 'shop/look');
    const tools = [{ name: 'look', parameters, needsApproval: true, execute: () => ++runs }];
    const device = await server.open({ tools });
    await device.conversation.send('Look');
    for (const [index, reason] of [undefined, ALLOWED_FOR_CHAT].entries()) {
      (await world.model.next()).add(call('look', `call-${index}`)).end();
      await device.becomes('awaiting-input');
      expect(runs).to.equal(index);
      await device.conversation.answerApproval(`call-${index}`, true, reason);
    }
    (await world.model.next()).add(call('look', 'call-2')).end();
    const { request } = await world.model.next();
    expect([runs, request.tools[0].parameters]).to.eql([3, { type: 'object' }]);
  });
});
