import { expect } from 'chai';
import { UnreadThreads } from '../../src/conversation/threads/unread.js';
import { until } from '../support/builders.js';
import { useBrowser } from './tabs.js';

describe('The unread mark', () => {
  const browser = useBrowser();

  /** Follows a tab's marks, with a view that never hears of a reply. */
  function watch({ link }) {
    const page = new AbortController();
    const state = { status: 'idle' };
    const subscribe = () => () => {};
    const session = { link, threadId: 'thread', conversation: { state }, subscribe, on() {} };
    return { unread: new UnreadThreads(session, page.signal), leave: () => page.abort() };
  }

  it('is stored with the question, for a page that leaves before it hears of the reply', async () => {
    const tab = await browser.open();
    const { leave } = watch(tab);
    const owner = await tab.link.owner();
    const { execute } = owner;
    owner.execute = (command, signal) => {
      if (command.type === 'send') leave();
      return execute(command, signal);
    };
    await tab.conversation.send('Hi');
    expect(await tab.link.unreadMarks.read()).to.eql(['thread']);
    await tab.answer('Hello');
    expect(await tab.link.unreadMarks.read()).to.eql(['thread']);
    expect(await tab.link.unreadMarks.isReady('thread')).to.equal(true);
  });

  it('is left by a tab that has yet to show the reply, and taken once the end is in sight', async () => {
    const tab = await browser.open();
    const marks = tab.link.unreadMarks;
    const { unread } = watch(tab);
    const { isReady, remove } = marks;
    let [hasLooked, removals] = [false, 0];
    marks.isReady = (id) => isReady.call(marks, id).finally(() => (hasLooked = true));
    marks.remove = (id) => (removals++, remove.call(marks, id));
    const hasRead = new Promise((resolve) => unread.subscribe(() => hasLooked && resolve()));
    await tab.conversation.send('Hi');
    await hasRead;
    expect([await marks.read(), removals]).to.eql([['thread'], 0]);
    await tab.answer('Hello');
    await until(async () => (await marks.read()).length === 0);
  });

  it('is not made by a page that shows no marks, and so would never take it away', async () => {
    const tab = await browser.open();
    watch(tab).leave();
    await tab.exchange('Hi', 'Hello');
    expect(await tab.link.unreadMarks.read()).to.eql([]);
  });
});
