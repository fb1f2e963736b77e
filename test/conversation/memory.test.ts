import { expect } from 'chai';
import { filesIn } from '../../src/model/content.js';
import { memoryMarks } from '../../src/transcript/memory.js';
import { text, until } from '../support/builders.js';
import { useBrowser } from './tabs.js';

const file = (name, content) => ({
  type: 'data',
  name,
  blob: new Blob([content], { type: 'text/plain' }),
});
const turnsOf = (tab) => tab.state.turns.map(({ turn }) => turn);
const notesOf = (tab) => turnsOf(tab).map(({ omitted }) => omitted);
const long = (letter) => letter.repeat(60);

describe('What the model no longer has', () => {
  const browser = useBrowser();

  it('does not include a small file, however many questions follow', async () => {
    const tab = await browser.open();
    let reply = await tab.exchange([text('Read'), file('code.txt', 'The code is 314159.')], 'Read');
    for (let count = 0; count < 8; count++) reply = await tab.exchange('More', `Yes ${count}`);
    expect(filesIn(reply.request.messages).map(({ name }) => name)).to.eql(['code.txt']);
    expect(notesOf(tab).filter(Boolean)).to.eql([]);
  });

  for (const [how, beforeSend] of [
    ['as it is', undefined],
    ['through `beforeSend`', (request) => ({ ...request, model: 'mine' })],
  ]) {
    it(`is noted on the turn whose request goes ${how}, for every tab`, async () => {
      const tab = await browser.open({ historyBudget: 150, beforeSend });
      await tab.exchange([text('Read'), file('big.txt', 'x'.repeat(500))], long('a'));
      await tab.exchange('Two', long('b'));
      const { request } = await tab.exchange('Three', long('c'));
      const [first, second, third] = tab.turnIds;
      const files = [{ turnId: first, name: 'big.txt' }];
      expect(notesOf(tab)).to.eql([undefined, { files }, { throughId: first }]);
      expect(request).not.to.have.property('memory');

      const quiet = { isLastForgotten: false, beginsForgetting: false };
      const none = { ...quiet, lostFiles: [], newlyLostFiles: [] };
      expect([...memoryMarks(turnsOf(await browser.open()))]).to.eql([
        [first, { ...none, isLastForgotten: true, lostFiles: files }],
        [second, { ...none, newlyLostFiles: files }],
        [third, { ...none, beginsForgetting: true }],
      ]);
    });
  }

  it('is nothing again once the budget has room', async () => {
    const tab = await browser.open({ historyBudget: 10 });
    await tab.exchange('One', long('a'));
    await tab.exchange('Two', long('b'));
    tab.agent.historyBudget = 1000;
    await tab.exchange('Three', long('c'));
    await tab.exchange('Four', long('d'));
    expect(notesOf(tab).slice(2)).to.eql([{}, undefined]);
    expect(memoryMarks(turnsOf(tab)).has(tab.turnIds[0])).to.equal(false);
  });

  it('outlasts a message that is only appended', async () => {
    const tab = await browser.open({ historyBudget: 10 });
    await tab.exchange('One', long('a'));
    await tab.exchange('Two', long('b'));
    await tab.conversation.appendMessages([{ role: 'assistant', contents: [text('News')] }]);
    await until(() => tab.turnIds.length === 3);
    expect(memoryMarks(turnsOf(tab)).get(tab.turnIds[0]).isLastForgotten).to.equal(true);
  });

  const newestOnly = (request) => ({ ...request, messages: request.messages.slice(-1) });
  for (const [what, agent] of [
    ['a budget of 0', { historyBudget: 0 }],
    ['a stateful service', { historyBudget: 100, stateful: true }],
    ['a host that sends only the question', { historyBudget: 100, beforeSend: newestOnly }],
  ]) {
    it(`is not claimed with ${what}`, async () => {
      const tab = await browser.open(agent);
      for (const letter of 'abc') await tab.exchange('Ask', long(letter));
      expect(notesOf(tab)).to.eql([undefined, undefined, undefined]);
    });
  }
});
