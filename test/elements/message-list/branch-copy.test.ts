import { expect } from 'chai';
import { BranchCopy } from '../../../src/elements/message-list/branch-copy.js';
import { textOf } from '../../../src/model/content.js';
import { say, useBrowser } from '../../conversation/tabs.js';
import { question, until } from '../../support/builders.js';

const exchanges = (count) =>
  Array.from({ length: count }, (_, n) => [question(`${n}`, `q${n}`), say('Yes', `a${n}`)]).flat();
const asked = (turns) => turns.map(({ input }) => textOf(input));
const upTo = (count) => Array.from({ length: count }, (_, n) => `${n}`);

describe('The copy of a branch that is printed', () => {
  const browser = useBrowser();
  let tab, copy, pages;

  async function follow(opened) {
    tab = await opened;
    pages = [];
    copy = new BranchCopy(tab.conversation, (page) => pages.push(page.length));
    tab.conversation.subscribe(() => copy.follow());
    copy.follow();
  }
  async function openLong() {
    const first = await browser.open();
    await first.conversation.appendMessages(exchanges(120));
    await follow(first.reload());
  }
  function paper() {
    const { older, newer } = copy.take();
    const turns = [...older.turns, ...tab.state.turns.map(({ turn }) => turn), ...newer.turns];
    return { asked: asked(turns), gap: older.gap ?? newer.gap };
  }
  /** Printing has what is missing read at once. */
  const settled = () => until(() => paper().gap !== 'unread' && paper());
  afterEach(() => copy?.clear());

  it('reads each turn once, in pages, and keeps none of a deleted thread', async () => {
    await openLong();
    expect(paper().gap).to.equal('unread');
    expect(await settled()).to.eql({ asked: upTo(120), gap: undefined });
    expect(pages).to.eql([25, 25, 25, 25, 5]);

    await tab.exchange('120', 'Again');
    expect(paper()).to.eql({ asked: upTo(121), gap: undefined });
    expect(pages).to.have.length(5);

    await browser.repository.deleteThread('ann', 'thread');
    await until(() => tab.state.turns.length === 0);
    await tab.conversation.appendMessages(exchanges(120));
    await until(() => tab.state.hasOlder);
    expect(copy.take().older).to.eql({ turns: [], gap: 'unread' });
  });

  it('has both sides of a window in the middle, and only the branch in view', async () => {
    await openLong();
    const turns = await tab.conversation.getTurns({ limit: 70 });
    await tab.conversation.reveal(turns[0].id);
    expect(tab.state).to.include({ hasOlder: true, hasNewer: true });
    expect(await settled()).to.eql({ asked: upTo(120), gap: undefined });

    await tab.conversation.edit(turns[0].id, 'Other');
    await tab.answer('Well');
    expect(await settled()).to.eql({ asked: [...upTo(50), 'Other'], gap: undefined });
  });

  it('says when earlier pages are only on the backend, until they have been fetched', async () => {
    const all = exchanges(60);
    const load = (_, { cursor }) =>
      cursor ? { messages: all.slice(0, 20) } : { messages: all.slice(20), cursor: 'rest' };
    await follow(browser.open({ history: { list: () => ({ threads: [] }), load } }));
    expect(await settled()).to.eql({ asked: upTo(60).slice(10), gap: 'unfetched' });

    await until(() => tab.conversation.loadOlder().then(() => !tab.state.hasOlder));
    expect(paper()).to.eql({ asked: upTo(60), gap: undefined });
  });

  it('is read through `getTurns`, which refuses a bad page', async () => {
    await openLong();
    const { conversation } = tab;
    const last = await conversation.getTurns({ limit: 2 });
    expect(asked(last)).to.eql(['118', '119']);
    expect(asked(await conversation.getTurns({ beforeId: last[0].id, limit: 1 }))).to.eql(['117']);
    for (const page of [{ limit: 0 }, { limit: 1.5 }, { limit: 1, beforeId: 'none' }])
      expect(await conversation.getTurns(page).catch(({ code }) => code)).to.equal('invalid');
  });
});
