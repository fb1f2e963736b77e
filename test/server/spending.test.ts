import { expect } from 'chai';
import { createProxyHandler } from '../../src/entries/server.js';
import { createId } from '../../src/model/ids.js';
import { MemoryThreadRepository } from '../../src/storage/repository/memory-thread-repository.js';
import { call } from '../conversation/tabs.js';
import { rejection, until } from '../support/builders.js';
import { formHandler, scriptedClient, visitor, watch } from './form/support.js';
import { payloadOf, sendCommand, useServers } from './runs/support.js';
import { useServers as useListeners } from './support.js';

const newRepository = (root = createId()) => new MemoryThreadRepository({ root: () => root });

describe('What one user may spend', () => {
  const world = useServers();
  const serve = useListeners();
  const closers = [];
  afterEach(() => Promise.all(closers.splice(0).map((close) => close())));

  function openForm(options) {
    const client = scriptedClient();
    const handler = formHandler({ repository: newRepository(), client, ...options });
    closers.push(() => handler.close({ deadline: 0 }));
    return { client, handler };
  }

  async function openProxy(options) {
    const replies = [];
    const provider = (_, reply) => (replies.push(reply), reply.write('data: 1\n\n'));
    const upstream = await serve(provider, { node: true });
    const authorize = ({ headers }) => headers.get('x-user');
    const url = await serve(createProxyHandler({ upstream, authorize, models: 'any', ...options }));
    const held = [];
    const ask = async (content, user = 'ann', own: object = { 'x-user': user, cookie: user }) => {
      const headers = { 'content-type': 'application/json', ...own };
      const body = JSON.stringify({ messages: [{ role: 'user', content }] });
      // A response that is collected would end its request.
      held.push(await fetch(url, { method: 'POST', headers, body }));
      return held.at(-1);
    };
    return { replies, ask };
  }

  /** Each gives the model's replies, which stay open, and a way to ask in a new thread. */
  const handlers = {
    proxy: (limits) => openProxy({ limits }),
    async thread(limits = {}) {
      const { command } = await world.start({ repository: newRepository(), limits });
      const ask = (words, user) => command(sendCommand(words), { user, threadId: createId() });
      return { replies: world.model.replies, ask };
    },
    form(limits) {
      const { client, handler } = openForm({ limits });
      const ask = async (UserMessage, user) =>
        (await visitor(handler, user).form(`?thread=${createId()}`))({ UserMessage });
      return { replies: client.replies, ask };
    },
  };

  async function expectRefused(response, status, cause) {
    expect(response.status).to.equal(status);
    expect(await response.text()).to.include(cause);
  }

  for (const [name, open] of Object.entries(handlers)) {
    describe(`at the ${name} handler`, () => {
      it('is ten replies at once by default, whatever others ask', async () => {
        const { ask, replies } = await open();
        for (let count = 0; count < 10; count++) expect((await ask('Hi')).status).to.be.below(400);
        for (let count = 0; count < 15; count++)
          await expectRefused(await ask('Hi'), 429, 'The limit is 10');
        await ask('Hi', 'bob');
        await until(() => replies.length === 11);
        replies[0].end();
        await until(async () => (await ask('Hi')).status < 400);
      });

      it('is so many questions in a minute', async () => {
        const { ask } = await open({ questionsPerMinute: 2 });
        for (const user of ['ann', 'ann', 'bob'])
          expect((await ask('Hi', user)).status).to.be.below(400);
        await expectRefused(await ask('Hi'), 429, 'at most 2 questions in a minute');
        const { now } = performance;
        performance.now = () => now.call(performance) + 60_000;
        const later = await ask('Hi').finally(() => delete performance.now);
        expect(later.status).to.be.below(400);
      });

      it('is a question of so many characters', async () => {
        const { ask, replies } = await open({ questionLength: 5 });
        await expectRefused(await ask('123456'), 413, 'at most 5 characters');
        expect(replies).to.eql([]);
        expect((await ask('12345')).status).to.be.below(400);
      });

      it('cannot be misspelt', async () => {
        const error = await rejection((async () => open({ runs: 1 }))());
        expect(error.message).to.include('limits.runs is none of');
      });
    });
  }

  it('is told to a page, which keeps the words', async () => {
    const server = await world.start({ repository: newRepository() });
    const { conversation } = await server.open();
    const { code, detail } = await rejection(conversation.send('x'.repeat(1_000_001)));
    expect([code, detail]).to.eql(['too-large', 'A question may have at most 1000000 characters.']);
  });

  it('bounds what a page’s tool gives to the server’s model', async () => {
    const { command } = await world.start({ repository: newRepository() });
    const send = sendCommand('Hi', { tools: [{ name: 'read' }] });
    await command(send);
    (await world.model.next()).add(call('read')).end();
    const claim = { turnId: send.turnId, callId: 'read', claimId: 'mine' };
    await until(async () => (await (await command({ type: 'claim', ...claim })).json()).isDone);
    const result = { type: 'tool-result', callId: 'read', result: 'x'.repeat(3e6) };
    await command({ type: 'result', ...claim, payload: payloadOf('tool', result) });
    const { request } = await world.model.next();
    expect(request.messages.at(-1).contents[0].result).to.include('over 2000000 characters');
  });

  it('counts no picture against a question to the proxy', async () => {
    const { ask } = await openProxy({});
    const url = `data:image/png;base64,${'A'.repeat(20e6)}`;
    expect((await ask([{ type: 'image_url', image_url: { url } }])).status).to.equal(200);
  });

  it('holds for a proxy’s callers who have no id, even if they vary their cookies', async () => {
    const { ask } = await openProxy({ authorize: () => true, limits: { runsPerUser: 1 } });
    await ask('Hi');
    await expectRefused(await ask('Hi'), 429, 'The limit is 1.');
    for (let user = 1; user < 100; user++)
      expect((await ask('Hi', `${user}`)).status).to.equal(200);
    await expectRefused(await ask('Hi', 'another'), 429, 'all the guests that it may');
  });

  it('does not count all guests as one where they have no cookie of their own', async () => {
    const { ask } = await openProxy({ authorize: () => true, limits: { runsPerUser: 1 } });
    const from = (address) => ask('Hi', '', { cookie: 'consent=yes', 'x-forwarded-for': address });
    for (const address of ['192.0.2.1', '192.0.2.2'])
      expect((await from(address)).status).to.equal(200);
    await expectRefused(await from('192.0.2.1'), 429, 'The limit is 1.');
    for (let guest = 2; guest < 100; guest++)
      expect((await ask('Hi', '', {})).status).to.equal(200);
    await expectRefused(await ask('Hi', '', {}), 429, 'all the guests that it may');
  });

  it('ends a proxied reply at `runTime`, and frees its place', async () => {
    const { ask, replies } = await openProxy({ limits: { runTime: 500, runsPerUser: 1 } });
    await rejection((await ask('Hi')).text());
    await until(() => replies[0].closed);
    expect((await ask('Hi')).status).to.equal(200);
  });

  it('is so many growing pages of a form', async () => {
    const { client, handler } = openForm({ limits: { watchersPerUser: 1 } });
    const ann = visitor(handler);
    await (
      await ann.form()
    )({ UserMessage: 'Hi' });
    const reply = (await client.next()).say('alpha');
    const page = watch(await ann.request('?thread=t'));
    await page.shows('alpha');
    await expectRefused(await ann.request('?thread=t'), 429, 'at most 1 live channels');
    reply.end();
    await page.done;
  });
});
