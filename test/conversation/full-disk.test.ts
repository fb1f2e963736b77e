import { expect } from 'chai';
import { enqueue } from '../../src/agent/outbox.js';
import { startRun } from '../../src/agent/run.js';
import { ThreadkeepError } from '../../src/model/errors.js';
import { MemoryStore } from '../../src/storage/memory-store.js';
import { moveToMemory } from '../../src/storage/move-to-memory.js';
import { NoticeBus } from '../../src/storage/notices.js';
import { SiteRepository } from '../../src/storage/repository/site-repository.js';
import { withFallback } from '../../src/storage/site.js';
import { lines, question, rejection, until } from '../support/builders.js';
import { call, useBrowser } from './tabs.js';

/** While it is full, it can only erase. Nothing that is removed makes room. */
class SmallDisk extends MemoryStore {
  isFull = false;
  /** Is called once a claim to a queued message has taken effect. */
  onClaim;

  async write(userId, writes) {
    if (this.isFull && writes.some(({ kind }) => kind !== 'erase'))
      throw new ThreadkeepError('storage-full');
    await super.write(userId, writes);
    if (this.isFull && writes.some(({ prefix }) => prefix.startsWith('outbox/'))) this.onClaim?.();
  }
}

describe('A thread that has gone on in memory', () => {
  const browser = useBrowser();
  let disk, bus;
  beforeEach(() => void ([disk, bus] = [new SmallDisk(), new NoticeBus()]));

  function open(threadId = 'thread', more = {}) {
    const site = withFallback(disk, bus);
    const repository = new SiteRepository(() => site, { logger: { warn() {} } });
    return browser.open({ repository, ...more }, { threadId, isFixed: true });
  }

  const isInMemory = (tab) => until(() => tab.state.mode === 'memory');

  const WAYS = {
    async 'during a reply'(tab) {
      await tab.conversation.send('Secret');
      disk.isFull = true;
      await tab.answer('Kept');
    },
    'before its first message'(tab) {
      disk.isFull = true;
      return tab.exchange('Secret', 'Kept');
    },
  };
  const REMOVALS = {
    forgetUser: ({ repository }) => repository.forgetUser('ann'),
    deleteThread: ({ repository }) => repository.deleteThread('ann', 'thread'),
  };

  for (const [when, fill] of Object.entries(WAYS)) {
    it(`${when} is listed, and counted as unsynced`, async () => {
      const tab = await open();
      await fill(tab);
      await isInMemory(tab);
      await tab.exchange('More', 'Yes');
      const { threads } = await tab.repository.getThreads('ann');
      expect(threads.map(({ title, answering }) => [title, answering])).to.eql([['Secret', false]]);
      const unsynced = await tab.repository.getUnsynced('ann');
      expect(unsynced.map(({ threadId, turns }) => [threadId, turns])).to.eql([['thread', 2]]);
      expect(await tab.repository.forgetUser('ann')).to.eql(unsynced);
    });

    for (const [method, remove] of Object.entries(REMOVALS)) {
      for (const where of ['this', 'another']) {
        it(`${when} goes at ${method} in ${where} tab, with the disk still full`, async () => {
          const [tab, other] = [await open(), await open('other')];
          await fill(tab);
          await isInMemory(tab);
          await remove(where === 'this' ? tab : other);
          await until(() => tab.shown.length === 0);
          expect((await tab.repository.getThreads('ann')).threads).to.eql([]);
          const { request } = await tab.exchange('Afresh', 'Yes');
          expect(lines(request.messages)).to.eql(['user: Afresh']);
        });
      }
    }
  }

  async function fillWithQueue(tab) {
    for (const words of ['One', 'Two', 'Three']) await tab.conversation.send(words);
    disk.isFull = true;
    (await browser.model.next()).say('First').end();
    return browser.model.next();
  }

  const asked = () => browser.model.replies.map((reply) => reply.asked);

  it('keeps its queue on screen, and sends it in order', async () => {
    const tab = await open();
    const second = await fillWithQueue(tab);
    await until(() => lines(tab.state.queued).join() === 'user: Three');
    second.say('Second').end();
    const { request } = await tab.answer('Third');
    expect(lines(request.messages)).to.have.length(5);
    disk.isFull = false;
    const reloaded = await open();
    expect(reloaded.state.queued).to.eql([]);
    expect(asked()).to.eql(['user: One', 'user: Two', 'user: Three']);
  });

  it('in two tabs sends its queue from only one', async () => {
    const tabs = [await open(), await open()];
    (await fillWithQueue(tabs[0])).say('Second').end();
    (await browser.model.next()).say('Third').end();
    await until(() => tabs.some(({ shown }) => shown.length === 6));
    await until(() => tabs.every(({ state }) => state.status === 'idle' && !state.queued.length));
    expect(asked()).to.eql(['user: One', 'user: Two', 'user: Three']);
  });

  const MISHAPS = {
    'its claim fails after taking effect'() {
      throw new ThreadkeepError('storage');
    },
    'the tab changes user before the request leaves': (tab) => void tab.halt(),
  };

  for (const [when, befall] of Object.entries(MISHAPS)) {
    it(`keeps a queued message for Retry when ${when}`, async () => {
      const tab = await open();
      for (const words of ['One', 'Two']) await tab.conversation.send(words);
      let isClaimed = false;
      disk.onClaim = () => {
        [disk.onClaim, isClaimed] = [undefined, true];
        tab.link.setActive(false);
        befall(tab);
      };
      disk.isFull = true;
      (await browser.model.next()).say('First').end();
      await until(() => isClaimed);
      await tab.halt();
      await tab.close();
      disk.isFull = false;

      const next = await open();
      // The first reply went with the page, and the queue waits there for the visitor.
      await until(() => next.state.turns[0]?.turn.finishReason === 'interrupted');
      expect(lines(next.state.queued)).to.eql(['user: Two']);
      await next.conversation.retry();
      (await browser.model.next()).say('First').end();
      await until(() => next.state.turns[1]?.turn.finishReason === 'interrupted');
      expect([next.shown.at(-1), next.state.queued]).to.eql(['user: Two', []]);
      expect(asked()).to.eql(['user: One', 'user: One']);
      await next.conversation.retry();
      expect((await next.answer('Second')).asked).to.equal('user: Two');
    });
  }

  it('outlasts a wake if it was begun after its user was forgotten', async () => {
    const tab = await open();
    await tab.exchange('Before', 'Yes');
    await tab.repository.forgetUser('ann');
    await until(() => tab.shown.length === 0);
    disk.isFull = true;
    await tab.exchange('After', 'Yes');
    await tab.conversation.drafts.catchUp();
    expect(await tab.history()).to.eql(['user: After', 'assistant: Yes']);
  });

  /** As sync does, which takes no lock. */
  const bury = () =>
    disk.write('ann', [{ kind: 'tombstone', version: 1, threadId: 'thread', epoch: 1 }]);

  it('does not bring back the reply of a thread that was deleted meanwhile', async () => {
    const tab = await open();
    await tab.conversation.send('Secret');
    const reply = await browser.model.next();
    await bury();
    disk.isFull = true;
    reply.say('Gone').end();
    await isInMemory(tab);
    await tab.exchange('Afresh', 'Yes');
    expect(await tab.history()).to.eql(['user: Afresh', 'assistant: Yes']);
  });

  it('keeps no state that a tool sets after the thread was deleted', async () => {
    let isSet = false;
    const execute = async (_, { setState }) => {
      await bury();
      await setState({ secret: true });
      isSet = true;
    };
    const tab = await open('thread', { tools: [{ name: 'look', execute }] });
    await tab.conversation.send('Look');
    (await browser.model.next()).add(call('look')).end();
    await until(() => isSet);
    expect(await disk.readRecords('ann', { prefix: 'agent-state/' })).to.eql([]);
  });

  const move = ({ store }) => moveToMemory(store, 'agent', { code: 'storage' }, {});

  /** The thread as a page reaches it, with no runner to carry it on. */
  async function openIdle() {
    const tab = await open();
    tab.link.setActive(false);
    return tab.workspace.threadOf('thread');
  }

  it('does not queue a message again that it has left to another tab', async () => {
    const thread = await openIdle();
    const opening = { turnId: 'once', parentId: null, input: [question('Once')] };
    await enqueue(thread, opening);
    await move(thread);
    await disk.write('ann', [thread.store.erasure('outbox/')]);
    await enqueue(thread, opening);
    expect([...(await thread.store.readRecords('outbox/'))]).to.eql([]);
  });

  it('does not carry on a tool loop that another tab has carried on', async () => {
    const thread = await openIdle();
    const settings = { agentId: 'agent', tools: [{ name: 'look' }] };
    const first = { settings, turnId: 'first', parentId: null, input: [question('Look')] };
    const { finished } = await startRun(thread, first, browser.model);
    (await browser.model.next()).add(call('look')).end();
    await finished;
    await move(thread);
    await disk.write('ann', [thread.store.erasure('work/')]);
    const next = { settings, turnId: 'next', parentId: 'first', input: [], isUnasked: true };
    expect((await rejection(startRun(thread, next, browser.model))).code).to.equal('busy');
  });

  it('keeps what is written while it is being copied', async () => {
    const thread = await openIdle();
    const { store } = thread;
    const entry = await store.recordEntry(0, 'agent-state/', { state: 1 }, { local: true });
    await Promise.all([move(thread), store.write([entry])]);
    expect(await store.readRecord('agent-state/')).to.eql({ state: 1 });
  });

  it('counts a queued message once', async () => {
    const tab = await open();
    for (const words of ['One', 'Two']) await tab.conversation.send(words);
    expect((await tab.repository.getUnsynced('ann'))[0].queued).to.equal(1);
  });

  it('runs a tool once, and goes on with its result', async () => {
    let runs = 0;
    const tab = await open('thread', { tools: [{ name: 'look', execute: () => ++runs }] });
    await WAYS['during a reply'](tab);
    await isInMemory(tab);
    await tab.conversation.send('Look');
    (await browser.model.next()).add(call('look')).end();
    await tab.answer('Seen');
    expect(runs).to.equal(1);
  });
});
