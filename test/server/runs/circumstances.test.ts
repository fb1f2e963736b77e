import { expect } from 'chai';
import { createId } from '../../../src/model/ids.js';
import { createRedactor } from '../../../src/storage/policy/redaction.js';
import { MemoryThreadRepository } from '../../../src/storage/repository/memory-thread-repository.js';
import { call } from '../../conversation/tabs.js';
import { rejection, until } from '../../support/builders.js';
import { useServers } from './support.js';

describe('A message’s circumstances, with replies on the server', () => {
  const world = useServers();
  const start = (options, policy = {}) => {
    const root = createId();
    const repository = new MemoryThreadRepository({ root: () => root, ...policy });
    return world.start({ repository, ...options });
  };

  it('can name only a model that the server offers, and cannot change the body', async () => {
    const agent = { model: 'fast', models: ['smart'], body: { max_tokens: 100 } };
    const { conversation } = await (await start({ agent })).open();
    const refusal = await rejection(conversation.send('Hi', { options: { model: 'dear' } }));
    expect(refusal.message).to.contain('does not offer that model');
    await conversation.send('Hi', { options: { model: 'smart', max_tokens: 1e6 } });
    const { request } = await world.model.next();
    expect(request).to.deep.include({ model: 'smart', body: { max_tokens: 100 } });
  });

  it('are told to the function that chooses the agent, at each step and from any device', async () => {
    const agent = (userId, threadId, agentId, { options }) => ({
      model: options?.deep ? 'thinker' : 'plain',
    });
    const server = await start({ agent, tools: [{ name: 'look', execute: () => 1 }] });
    const [one, two] = [await server.open(), await server.open()];
    await one.conversation.send('Hi', { context: { project: 1 }, options: { deep: true } });
    (await world.model.next()).add(call('look')).end();
    (await world.model.next()).say('Done').end();
    await until(() => two.state.status === 'idle' && two.state.turns.length === 2);
    await two.conversation.regenerate(two.state.turns[0].turn.id);
    await world.model.next();
    for (const { request } of world.model.replies)
      expect(request).to.deep.include({ model: 'thinker', context: { project: 1 } });
  });

  it('reach the server’s tools and the page’s unmasked, though they are stored masked', async () => {
    const seen = [];
    const toolNamed = (name) => ({
      name,
      async execute(_, { context, getState, setState }) {
        seen.push(context.customer);
        await setState({ steps: [...(getState()?.steps ?? []), name] });
      },
    });
    const redactor = createRedactor({ masks: ['email'] });
    const server = await start({ tools: [toolNamed('ours')] }, { redactor });
    const device = await server.open({ tools: [toolNamed('theirs')] });
    await device.conversation.send('Hi', { context: { customer: 'ann@example.com' } });
    for (const name of ['ours', 'theirs']) (await world.model.next()).add(call(name)).end();
    const last = (await world.model.next()).say('Done');
    last.end();
    expect(seen).to.eql(['ann@example.com', 'ann@example.com']);
    expect(last.request.state).to.eql({ steps: ['ours', 'theirs'] });
    await until(() => device.state.status === 'idle' && device.state.turns.length === 3);
    const stored = await server.repository.getThread('ann', 'thread');
    expect(JSON.stringify(stored)).to.contain('customer').and.not.to.contain('ann@example.com');
  });
});
