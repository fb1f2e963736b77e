import { expect } from 'chai';
import { contentsOf } from '../../src/model/content.js';
import { lines, text, until } from '../support/builders.js';
import { call, say, sendOffline, useBrowser } from './tabs.js';

describe('A queued message, when sync brings a newer turn beside the one that it follows', () => {
  const browser = useBrowser();

  async function pull({ workspace }, parentId) {
    const store = workspace.storeOf('thread');
    const input = [{ role: 'user', id: 'theirs', contents: [text('Elsewhere')] }];
    const turn = { id: 'pulled', parentId, at: Date.now() + 1000, input, output: [say('There')] };
    await store.write([await store.turnEntry(0, { ...turn, finishReason: 'stop' })]);
    store.post({ type: 'changed', isPulled: true });
  }

  const WAYS = {
    async 'written during a reply'(tab) {
      for (const words of ['One', 'Two']) await tab.conversation.send(words);
    },
    async 'written offline behind another'(tab) {
      await sendOffline(browser, tab, 'One', 'Two');
      browser.setOnline(true);
    },
  };

  for (const [how, write] of Object.entries(WAYS)) {
    for (const isFirst of [true, false]) {
      it(`stays on its branch if ${how}, ${isFirst ? 'in a new' : 'later in a'} thread`, async () => {
        const tab = await browser.open();
        if (!isFirst) await tab.exchange('Hi', 'Hello');
        const parentId = tab.turnIds[0] ?? null;
        await write(tab);
        const reply = await browser.model.next();
        await until(() => tab.state.turns.at(-1)?.open);
        await pull(tab, parentId);
        reply.say('First').end();
        const { request } = await browser.model.next();
        const ending = lines(request.messages).slice(-3);
        expect(ending).to.eql(['user: One', 'assistant: First', 'user: Two']);
      });
    }
  }
});

describe('A call on the branch in view', () => {
  const browser = useBrowser();

  it('runs once a reply on another branch has ended', async () => {
    const tools = [{ name: 'look', execute: () => 'Seen' }];
    const tab = await browser.open({ tools });
    await tab.conversation.send('Look');
    const first = await browser.model.next();
    tab.agent.tools = [];
    first.add(call('look')).end();
    await tab.becomes('awaiting-input');
    const [firstId] = tab.turnIds;
    await tab.conversation.edit(firstId, 'Never mind');
    const other = await browser.model.next();
    await tab.conversation.showVersion(firstId);
    tab.agent.tools = tools;
    other.say('Fine').end();
    const { request } = await browser.model.next();
    expect(contentsOf(request.messages, 'tool-result')[0].result).to.equal('Seen');
  });
});
