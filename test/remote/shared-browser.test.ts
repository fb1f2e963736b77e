import { expect } from 'chai';
import { createId } from '../../src/model/ids.js';
import { CONTEXT } from '../../src/storage/repository/site-repository.js';
import { MemoryThreadRepository } from '../../src/storage/repository/memory-thread-repository.js';
import { markPresent } from '../../src/storage/presence.js';
import { HttpAdapter } from '../../src/remote/http-adapter.js';
import { Device, useServers } from '../server/runs/support.js';
import { until } from '../support/builders.js';
import { dump, newDevice } from './support.js';

const newRepository = (root = createId()) => new MemoryThreadRepository({ root: () => root });

describe('A browser that two people share', () => {
  const world = useServers();
  /** `cookie` is whom the server takes a request with no header for. */
  let cookie, before, watches, server, browser, tabs;

  beforeEach(async () => {
    [cookie, before, watches, tabs] = ['ann', () => undefined, [], []];
    const around = (handler) => async (request) => {
      const isShared = !request.headers.has('x-user');
      if (isShared && 'watch' in (await request.clone().json())) watches.push(request.signal);
      return (isShared && (await before())) || handler(request);
    };
    const identify = ({ headers }) => headers.get('x-user') ?? cookie;
    server = await world.start({ repository: newRepository(), identify, around });
    browser = { repository: newRepository(), remote: `${server.url}/shared` };
  });
  afterEach(() => {
    for (const tab of tabs) tab.conversation.dispose();
    delete globalThis.navigator;
  });

  function open(options = {}) {
    const unnamed = { userId: undefined, runs: undefined, client: world.model };
    const settings = { sameAs: browser, remoteHeaders: undefined, ...unnamed, ...options };
    tabs.push(new Device(server.url, settings));
    return tabs.at(-1);
  }
  const opened = async (options?) => {
    const tab = open(options);
    await until(() => tab.state.status !== 'restoring' && tab.syncState);
    return tab;
  };
  async function exchange(tab, asked) {
    await tab.conversation.send(asked);
    (await world.model.next()).say('Yes').end();
    await until(() => tab.shown.at(-1) === 'assistant: Yes' && tab.state.status === 'idle');
  }
  const textOn = async (repository, userId) =>
    JSON.stringify(await dump(repository[CONTEXT]().site.entryStore, userId));
  const uploads = (userId, words) =>
    until(async () => (await textOn(server.repository, userId)).includes(words));
  const titles = async () =>
    (await browser.repository.getThreads('anonymous')).threads.map(({ title }) => title);
  const setOffline = () =>
    Object.defineProperty(globalThis, 'navigator', {
      value: { onLine: false },
      configurable: true,
    });
  const fail = () => new Response(null, { status: 503 });

  describe('with a tab that is left behind', () => {
    const HALTS = {
      'the next user opens the chat': () =>
        markPresent(browser.repository[CONTEXT]().site, 'bob', 'default', 'opened'),
      'the server names another account': () => browser.repository.pinThread('ann', 'thread', true),
    };
    for (const [cause, halt] of Object.entries(HALTS)) {
      it(`hears nothing once ${cause}, until its user is back`, async () => {
        const tab = await opened({ userId: 'ann', runs: 'server', client: undefined });
        const phone = await server.open();
        await exchange(phone, 'First');
        await tab.shows('user: First', 'assistant: Yes');
        cookie = 'bob';
        await halt();
        await until(() => tab.syncState.status === 'halted');
        await until(() => watches.every(({ aborted }) => aborted));

        await phone.conversation.send('Secret');
        const reply = (await world.model.next()).say('Private');
        await until(() => phone.shown.includes('assistant: Private'));
        const records = await browser.repository[CONTEXT]().site.entryStore.readRecords('ann', {
          prefix: '',
        });
        expect(JSON.stringify([tab.shown, records])).not.to.match(/Secret|Private/);

        cookie = 'ann';
        await markPresent(browser.repository[CONTEXT]().site, 'ann', 'default', 'opened');
        await until(() => tab.shown.includes('assistant: Private'));
        reply.end();
      });
    }
  });

  describe('with no user-id', () => {
    /** Ann has one exchange on the server, and one that is only here. */
    async function annVisits() {
      const tab = await opened();
      await exchange(tab, 'Synced');
      await uploads('ann', 'Synced');
      before = fail;
      await exchange(tab, 'Unsynced');
      tab.conversation.dispose();
      before = () => undefined;
    }
    const HERS = ['user: Synced', 'assistant: Yes', 'user: Unsynced', 'assistant: Yes'];

    it('shows and uploads what is the account’s, and nothing while it asks', async () => {
      await annVisits();
      cookie = 'bob';
      let answer;
      const answered = new Promise((resolve) => (answer = resolve));
      before = () => ((before = () => answered), (answer.isAsked = true), answered);
      const his = open();
      const seen = [];
      his.conversation.subscribe(() => seen.push(...his.shown));
      const listing = titles();
      await until(() => answer.isAsked);
      expect(his.state.status).to.equal('restoring');
      answer();
      expect(await listing).to.eql([]);
      await exchange(his, 'Bob asks');
      await uploads('bob', 'Bob asks');
      expect(seen.join()).not.to.match(/synced/i);
      his.conversation.dispose();

      cookie = 'ann';
      await (await opened()).shows(...HERS);
      await uploads('ann', 'Unsynced');
      expect(await textOn(server.repository, 'ann')).not.to.include('Bob');
      expect(await textOn(server.repository, 'bob')).not.to.match(/synced/i);
    });

    it('does not store a question under an account that has left unnoticed', async () => {
      const tab = await opened();
      await exchange(tab, 'Hers');
      await uploads('ann', 'Hers');
      await until(() => tab.syncState.status === 'synced' && watches.length > 0);
      cookie = 'bob';
      await tab.conversation
        .send('Bob asks')
        .catch(({ code }) => expect(code).to.equal('other-user'));
      await until(() => !tab.shown.includes('user: Hers'));
      tab.conversation.dispose();
      cookie = 'ann';
      await (await opened()).shows('user: Hers', 'assistant: Yes');
    });

    it('shows a guest after a 401, whose chats no later account gets', async () => {
      await annVisits();
      cookie = undefined;
      const guest = await opened();
      expect([guest.shown, await titles()]).to.eql([[], []]);
      await exchange(guest, 'A stranger asks');
      guest.conversation.dispose();
      cookie = 'ann';
      await (await opened()).shows(...HERS);
      await uploads('ann', 'Unsynced');
      expect(await textOn(server.repository, 'ann')).not.to.include('stranger');
    });

    it('gives a guest’s chats to the first account that the browser has', async () => {
      cookie = undefined;
      const guest = await opened();
      await exchange(guest, 'Before signing in');
      guest.conversation.dispose();
      cookie = 'ann';
      await (await opened()).shows('user: Before signing in', 'assistant: Yes');
      await uploads('ann', 'Before signing in');
    });

    it('shows nobody’s chats while the server fails, and keeps what is asked meanwhile', async () => {
      await annVisits();
      [cookie, before] = ['bob', fail];
      const tab = await opened();
      expect(tab.shown).to.eql([]);
      await exchange(tab, 'Bob asks');
      before = () => undefined;
      await uploads('bob', 'Bob asks');
      await tab.shows('user: Bob asks', 'assistant: Yes');
    });

    it('opens the last account’s chats offline', async () => {
      await annVisits();
      before = fail;
      setOffline();
      await (await opened()).shows(...HERS);
    });

    it('keeps for its account what is stored as the guest’s', async () => {
      const { site } = browser.repository[CONTEXT]();
      const turns = [{ id: 'a', parentId: null, at: 1, input: [], output: [] }];
      const save = (id) =>
        browser.repository.saveThread('anonymous', { id, agentId: 'default', title: id, turns });
      await save('synced');
      await save('deleted');
      await newDevice(new HttpAdapter({ url: browser.remote }), 'anonymous', site).sync();
      await save('unsynced');
      await browser.repository.deleteThread('anonymous', 'deleted');

      cookie = 'bob';
      const his = await opened();
      expect(await titles()).to.eql([]);
      his.conversation.dispose();
      cookie = 'ann';
      await opened();
      expect(await titles()).to.have.members(['synced', 'unsynced']);
      await uploads('ann', 'unsynced');
      await uploads('ann', 'tombstone');
    });

    it('forgets the account that has just signed out', async () => {
      await annVisits();
      cookie = undefined;
      (await opened()).conversation.dispose();
      const lost = await browser.repository.forgetUser('anonymous');
      expect(lost.map(({ turns }) => turns)).to.eql([1]);
      cookie = 'ann';
      await (await opened()).shows('user: Synced', 'assistant: Yes');
    });

    it('hands the account’s chats to the user whom the page then names', async () => {
      await annVisits();
      await (await opened({ userId: 'ann' })).shows(...HERS);
    });
  });
});
