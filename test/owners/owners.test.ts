import { expect } from 'chai';
import { textOf } from '../../src/core.js';
import { createId } from '../../src/model/ids.js';
import { MemoryThreadRepository } from '../../src/storage/repository/memory-thread-repository.js';
import { toUpdate } from '../../src/transcript/updates.js';
import { failWrites } from '../server/runs/faulty.js';
import { useServers } from '../server/runs/support.js';
import { rejection } from '../support/builders.js';
import { becomes, ownerContract } from './owner-contract.js';

function newStorage() {
  const root = createId();
  return new MemoryThreadRepository({ root: () => root });
}

/** Each test has a user of its own, since one process stands for every tab and shares their memory. */
const inOneBrowser = (settings) => {
  const shared = { repository: newStorage(), userId: createId(), ...settings };
  return () => shared;
};

describe('The browser, as an owner,', () => {
  ownerContract({ start: (client) => inOneBrowser({ client }) });
});

describe('A backend with `history`, as an owner,', () => {
  ownerContract({
    start(model) {
      const threads = new Map();
      const client = {
        async *stream(request) {
          const { threadId: id, messages } = request;
          const { title = textOf([messages[0]]), createdAt = Date.now() } = threads.get(id) ?? {};
          const thread = { id, title, createdAt, updatedAt: createdAt, messages: [...messages] };
          threads.set(id, thread);
          const reply = { id: createId(), role: 'assistant', contents: [] };
          for await (const update of model.stream(request)) {
            if (reply.contents.length === 0) thread.messages.push(reply);
            reply.contents.push(...update.contents);
            yield update;
          }
        },
      };
      const history = {
        list: () => ({ threads: [...threads.values()].reverse() }),
        load: (id) => ({ messages: structuredClone(threads.get(id)?.messages ?? []) }),
        rename: (id, title) => Object.assign(threads.get(id), { title }),
        delete: (id) => threads.delete(id),
      };
      return inOneBrowser({ client, history });
    },
  });
});

describe('Threadkeep’s server, as an owner,', () => {
  const servers = useServers();

  ownerContract({
    lacks: ['review'],
    async start(client) {
      const { url } = await servers.start({ repository: newStorage(), client });
      const userId = createId();
      const remoteHeaders = { 'x-user': userId };
      return inOneBrowser({ userId, remote: url, remoteHeaders, runs: 'server' });
    },
  });

  it('says that it is the server that is full, and leaves the question in the draft', async () => {
    const server = await servers.start({ repository: newStorage() });
    const { conversation: chat } = await server.open();
    failWrites(server.repository).refuse = () => 'storage-full';
    chat.draft.set('One');
    const { code, detail } = await rejection(chat.send());
    expect([code, detail]).to.eql(['server-error', 'The server’s storage is full.']);
    expect(chat.draft.text).to.equal('One');
  });

  it('gets the state that was set while it could not be reached, with the queued question', async () => {
    let isDown = false;
    const around = (handler) => (request) =>
      isDown ? new Response(null, { status: 503 }) : handler(request);
    const server = await servers.start({ repository: newStorage(), around });
    const { conversation: chat } = await server.open();
    isDown = true;
    await chat.setAgentState({ isOffline: true });
    await chat.send('One');
    expect([chat.state.problem, chat.state.queued.length]).to.eql([undefined, 1]);
    isDown = false;
    const reply = await servers.model.next();
    reply.say('First').end();
    expect(reply.request.state).to.eql({ isOffline: true });
    await becomes(chat, 'idle');
  });
});

describe('The host’s own `repository`, as an owner,', () => {
  ownerContract({
    sharesRuns: false,
    start(client) {
      const [kept, userId] = [newStorage(), createId()];
      // It hides the symbol by which Threadkeep knows a repository of its own.
      const get = (_, name) => (typeof name === 'string' ? kept[name]?.bind(kept) : undefined);
      return () => ({ client, userId, repository: new Proxy({}, { get }) });
    },
  });
});

describe('The host’s own `thread`, as an owner,', () => {
  ownerContract({
    lacks: ['branch', 'queue', 'append', 'rename', 'delete'],
    hasOneThread: true,
    sharesRuns: false,
    start(client) {
      const [messages, threadId] = [[], createId()];
      let open = [];
      const thread = {
        threadId,
        isStateful: false,
        appendUserMessage: (message) => void (open = [message]),
        appendUpdate({ contents }) {
          open[1] ??= { id: createId(), role: 'assistant', contents: [] };
          open[1].contents.push(...contents);
        },
        completeTurn: () => void messages.push(...open.splice(0)),
        getUpdates: () => messages.map(toUpdate),
        getMessageHistory: () => [...messages],
      };
      return () => ({ client, thread: { ...thread } });
    },
  });
});
