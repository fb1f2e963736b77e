import { expect } from 'chai';
import '../../../src/entries/agent-chat.js';
import '../../../src/entries/message-list.js';
import { createId } from '../../../src/model/ids.js';
import { becomes, exchange, manualClient, mount, mountBoundary } from '../../support/boundary.js';
import { until } from '../../support/builders.js';

const tool = (name, result = name) => ({ name, execute: () => result });
const offered = async (chat) => (await exchange(chat, 'Hi', 'Hello')).tools.map(({ name }) => name);
const drawing = (words) => ({
  tools: { look: () => Object.assign(document.createElement('output'), { textContent: words }) },
});

async function callTool(chat, name) {
  await chat.send('Look');
  (await chat.client.next()).add({ type: 'tool-call', callId: 'c1', name, input: {} }).end();
  const reply = await chat.client.next();
  reply.say('Done').end();
  await becomes(chat, 'idle');
  return reply.request.messages.at(-1).contents[0].result;
}

describe('use', () => {
  it('adds tools, which outlast the host’s setting its own afresh, until they are removed', async () => {
    const chat = await mountBoundary({ client: manualClient(), tools: [tool('own')] });
    const remove = chat.use({ tools: [tool('first')] });
    chat.use({ tools: [tool('second')] });
    expect(await offered(chat)).to.eql(['own', 'first', 'second']);
    const fresh = (chat.tools = [tool('fresh')]);
    expect(await offered(chat)).to.eql(['fresh', 'first', 'second']);
    expect(chat.tools).to.equal(fresh);
    remove();
    remove();
    expect(await offered(chat)).to.eql(['fresh', 'second']);
  });

  it('runs the chat’s own tool where an added one has its name', async () => {
    const chat = await mountBoundary({ client: manualClient(), tools: [tool('look', 'own')] });
    chat.use({ tools: [tool('look', 'added')] });
    expect(await callTool(chat, 'look')).to.equal('own');
  });

  it('passes a request through each `beforeSend`, the chat’s own last, and any may veto it', async () => {
    const adding = (mark) => (request) => ({ ...request, model: request.model + mark });
    const chat = await mountBoundary({
      client: manualClient(),
      model: 'm',
      beforeSend: adding('!'),
    });
    const remove = chat.use({ beforeSend: adding('1') });
    chat.use({ beforeSend: adding('2') });
    expect((await exchange(chat, 'Hi', 'Hello')).model).to.equal('m12!');
    remove();
    expect((await exchange(chat, 'Hi', 'Hello')).model).to.equal('m2!');
    chat.use({ beforeSend: () => false });
    await chat.send('Secret');
    await until(() => chat.status !== 'streaming');
    expect(chat.client.replies).to.have.length(2);
  });

  for (const tag of ['agent-chat', 'agent-boundary']) {
    it(`draws with an added renderer in <${tag}>, unless the host has its own`, async () => {
      const chat = mount(tag, { worker: 'off', userId: createId(), client: manualClient() });
      const list = tag === 'agent-chat' ? chat : mount('message-list', {}, chat);
      const shows = (words) => until(() => chat.querySelector('output')?.textContent === words);
      chat.use({ tools: [tool('look', 'seen')] });
      await becomes(chat, 'idle');
      expect(await callTool(chat, 'look')).to.equal('seen');
      const remove = chat.use({ renderers: drawing('Added') });
      await shows('Added');
      list.renderers = drawing('Own');
      await shows('Own');
      list.renderers = { blocks: {} };
      await shows('Added');
      remove();
      await shows(undefined);
    });
  }
});
