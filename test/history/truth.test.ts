import { expect } from 'chai';
import { messagesOf } from '../../src/model/turn.js';
import { Browser, say } from '../conversation/tabs.js';
import { createRandom } from '../simulation/random.js';
import { lines, question, rejection, until } from '../support/builders.js';
import { historyAt } from './backend.js';
import { countReads } from './scrolling.js';
import { FIXED, shows, useBackend } from './support.js';

const numbered = (count) => Array.from({ length: count }, (_, index) => `m${index}`);

describe('A backend’s rows, as the truth,', () => {
  const world = useBackend();
  const { open, pull, agree, exchange, browser } = world;
  let phone;
  beforeEach(() => void (phone = new Browser()));
  afterEach(() => phone.close());
  const listAll = async ({ link }) => (await link.owner()).list({ page: 'newest' });

  it('do not swallow a failed “yes” for an earlier one that was not loaded', async () => {
    const tab = await open();
    world.backend.seed('thread', 'yes', 'Booked');
    world.backend.before = ({ line }) => line.startsWith('POST') && 500;
    await tab.conversation.send('yes');
    await shows(tab, [...world.backend.linesOf('thread'), 'user: yes']);
    expect(tab.state.status).to.equal('error');
    world.backend.before = () => {};
    await tab.conversation.retry();
    (await world.backend.next()).say('Paid').end();
    await agree(tab);
    expect(tab.shown).to.have.length(4);
  });

  it('take a withdrawn word, and a question that was never loaded, off the screen unasked', async () => {
    const tab = await open();
    await tab.conversation.appendMessages([question('Of the host'), say('Its own')]);
    await tab.conversation.send('Removed');
    const removed = await world.backend.next();
    world.backend.rowsOf('thread').length = 0;
    removed.say('Gone').end({ isSaved: false });
    await tab.conversation.send('Hi');
    (await world.backend.next()).say('Fine.').save().say(' WITHDRAWN').end({ isSaved: false });
    const wanted = ['user: Of the host', 'assistant: Its own', 'user: Hi', 'assistant: Fine.'];
    await until(() => tab.shown.join() === wanted.join());
  });

  for (const keepsIds of [true, false]) {
    it(`lead a second device to a new answer or an edit, under ${keepsIds ? 'the same' : 'other'} ids`, async () => {
      Object.assign(world.backend, { keepsIds, pageSize: 3 });
      const [tab, other] = [await open(), await phone.open(world.agent(), FIXED)];
      const follows = async (device, leader) => {
        await agree(leader);
        await pull(device);
        while (device.state.hasOlder) await device.conversation.loadOlder();
        await agree(device);
      };
      const answer = async (words) => (await world.backend.next()).say(words).end();
      for (const word of ['One', 'Two', 'Three']) await exchange(tab, word, `${word}!`);
      await follows(other, tab);
      await tab.conversation.regenerate(tab.turnIds[2]);
      await answer('Three');
      await follows(other, tab);
      await other.conversation.regenerate(other.turnIds[1]);
      await answer('Again');
      await agree(other);
      await exchange(other, 'Four', 'Four!');
      await follows(tab, other);
      await tab.conversation.edit(tab.turnIds[0], 'Uno');
      await answer('Primero');
      await follows(other, tab);
      expect((await other.reload()).shown).to.eql(['user: Uno', 'assistant: Primero']);
    });
  }

  it('are scrolled back through at a cost that follows their number, cached or not', async () => {
    const [few, many] = [await countReads(200), await countReads(2000)];
    expect(many.first / few.first).to.be.most(12);
    expect(many.again / few.again).to.be.most(12);
  });

  it('replace cached older pages, whatever has changed in them', async () => {
    for (let seed = 0; seed < 10; seed++) {
      const random = createRandom(seed);
      const choice = { threadId: `thread${seed}`, isFixed: true };
      world.backend.pageSize = 7 + random.below(12);
      world.backend.seed(choice.threadId, ...numbered(random.pick([26, 90])));
      const rows = world.backend.rowsOf(choice.threadId);
      const tab = await open({}, choice);
      for (let visit = 0; visit < 3; visit++) {
        await pull(tab);
        while (tab.state.hasOlder) await tab.conversation.loadOlder();
        await agree(tab);
        const at = 2 * random.below(rows.length / 2);
        const id = `new${visit}`;
        random.pick([
          () => rows.splice(at, 2),
          () => rows.splice(at, 0, question(id, `q${id}`), say(id, `a${id}`)),
          () => (rows[at + 1] = say(id, rows[at + 1].id)),
        ])();
        await tab.show(choice);
      }
    }
  });

  it('are exported whole, so that they import, or not at all', async () => {
    world.backend.seed('thread', ...numbered(50));
    world.backend.seed('unopened', 'Hi', 'Hello');
    const tab = await open();
    await listAll(tab);
    for (const threadId of ['thread', 'unopened']) {
      for (const format of ['archive', 'markdown']) {
        const error = await rejection(
          browser.repository.exportThreads('ann', { threadId, format }),
        );
        expect(error.detail).to.include(`Only a part of thread ${threadId}`);
      }
    }
    while (tab.state.hasOlder) await tab.conversation.loadOlder();
    const skipped = [];
    const onSkip = ({ threadId }) => skipped.push(threadId);
    const file = await browser.repository.exportThreads('ann', { onSkip });
    await phone.repository.importThreads('ann', file);
    const { turns } = await phone.repository.getThread('ann', 'thread');
    expect(lines(messagesOf(turns))).to.eql(world.backend.linesOf('thread'));
    expect(skipped).to.eql(['unopened']);
  });

  it('are listed without holding back a first message', async () => {
    const threads = numbered(300).map((id) => ({ id, title: id }));
    const create = () => ({ id: 'new' });
    const history = { ...historyAt(world.backend.origin), list: () => ({ threads }), create };
    const tab = await open({ history }, {});
    const { entryStore } = tab.workspace.site;
    const write = entryStore.write.bind(entryStore);
    let stored = 0;
    entryStore.write = async (userId, writes, options) => {
      if (writes.some(({ name }) => name === 'history/listed')) {
        stored++;
        await new Promise(setImmediate);
      }
      return write(userId, writes, options);
    };
    const listing = listAll(tab);
    while (!stored) await new Promise(setImmediate);
    await tab.conversation.send('Hi');
    expect(stored).to.be.below(threads.length);
    await listing;
    expect(stored).to.equal(threads.length);

    threads.forEach((thread) => (thread.title += '!'));
    const again = rejection(listAll(tab));
    while (stored === threads.length) await new Promise(setImmediate);
    await browser.repository.forgetUser('ann');
    expect((await again).code).to.equal('other-user');
    expect((await browser.repository.getThreads('ann')).threads).to.eql([]);
  });
});
