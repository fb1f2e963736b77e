import { expect } from 'chai';
import { ThreadkeepError } from '../../src/model/errors.js';
import { lines, until } from '../support/builders.js';
import { call, sendOffline, useBrowser } from './tabs.js';

const book = { name: 'book', needsApproval: true, execute: () => 'Booked' };

describe('A command', () => {
  const browser = useBrowser();

  it('says why Approve does nothing while another version is answered, until that ends', async () => {
    const tab = await browser.open({ tools: [book] });
    await tab.conversation.send('Book it');
    (await browser.model.next()).add(call('book')).end();
    await tab.becomes('awaiting-input');
    const [first] = tab.turnIds;
    await tab.conversation.regenerate(first);
    const second = await browser.model.next();
    await tab.conversation.showVersion(first);
    await tab.conversation.answerApproval('book', true);
    expect(tab.state.problem.code).to.equal('busy');
    expect(tab.events.at(-1)[1].error.code).to.equal('busy');
    second.say('No need').end();
    await tab.becomes('awaiting-input');
    expect(tab.state.problem).to.equal(undefined);
    await tab.conversation.answerApproval('book', true);
    expect((await tab.answer('Done')).request.messages.at(-1).contents.at(-1).result).to.equal(
      'Booked',
    );
  });

  it('says that a turn to regenerate is not there, until the next command', async () => {
    const tab = await browser.open();
    await tab.conversation.regenerate('missing');
    expect(tab.state.problem.detail).to.include('no such turn');
    await tab.exchange('Hi', 'Hello');
    expect([tab.state.status, tab.state.problem]).to.eql(['idle', undefined]);
  });
});

describe('A queue of messages', () => {
  const browser = useBrowser();
  const queued = (tab) => lines(tab.state.queued);

  it('waits at a question, and goes on once that is answered', async () => {
    const tab = await browser.open({ tools: [book] });
    await sendOffline(browser, tab, 'Book a table', 'And a taxi');
    browser.setOnline(true);
    (await browser.model.next()).add(call('book')).end();
    await tab.becomes('awaiting-input');
    await tab.reload();
    expect([tab.state.status, queued(tab)]).to.eql(['awaiting-input', ['user: And a taxi']]);
    await tab.conversation.answerApproval('book', true);
    const after = await browser.model.next();
    expect(after.request.messages.at(-1).contents.at(-1).result).to.equal('Booked');
    after.say('Booked').end();
    expect((await browser.model.next()).asked).to.equal('user: And a taxi');
  });

  it('waits at a failure, and goes on after Retry', async () => {
    const tab = await browser.open();
    await sendOffline(browser, tab, 'One', 'Two');
    browser.setOnline(true);
    (await browser.model.next()).fail(new ThreadkeepError('server-error'));
    await tab.becomes('error');
    await tab.reload();
    expect(queued(tab)).to.eql(['user: Two']);
    await tab.conversation.retry();
    const retried = await browser.model.next();
    retried.say('First').end();
    await tab.answer('Second');
    expect(tab.shown).to.eql(['user: One', 'assistant: First', 'user: Two', 'assistant: Second']);
  });

  it('goes past a failure once the visitor has seen it and written again', async () => {
    const tab = await browser.open();
    await sendOffline(browser, tab, 'One', 'Two');
    browser.setOnline(true);
    (await browser.model.next()).fail(new ThreadkeepError('server-error'));
    await tab.becomes('error');
    await tab.conversation.send('Three');
    (await browser.model.next()).say('Second').end();
    await tab.answer('Third');
    expect(browser.model.replies.map(({ asked }) => asked)).to.eql([
      'user: One',
      'user: Two',
      'user: Three',
    ]);
  });

  it('that waits on one branch does not hold back a message on another', async () => {
    const tab = await browser.open({ tools: [book] });
    await tab.exchange('Hi', 'Hello');
    const [first] = tab.turnIds;
    await tab.conversation.regenerate(first);
    await tab.answer('Howdy');
    await sendOffline(browser, tab, 'Book a table', 'And a taxi');
    browser.setOnline(true);
    (await browser.model.next()).add(call('book')).end();
    await tab.becomes('awaiting-input');
    await tab.conversation.showVersion(first);
    await tab.conversation.send('Elsewhere');
    await tab.answer('Here');
    expect(tab.shown).to.eql([
      'user: Hi',
      'assistant: Hello',
      'user: Elsewhere',
      'assistant: Here',
    ]);
    expect(queued(tab)).to.eql(['user: And a taxi']);
  });
});

describe('A tool call', () => {
  const browser = useBrowser();
  const hanging = { name: 'look', execute: () => new Promise(() => {}) };

  it('is waiting while another call’s approval is, and not once it runs', async () => {
    const tab = await browser.open({ tools: [book, hanging] });
    await tab.conversation.send('Go');
    (await browser.model.next()).add(call('look'), call('book')).end();
    await tab.becomes('awaiting-input');
    expect(tab.state.work.waiting.has('look')).to.equal(true);
    await tab.conversation.answerApproval('book', false);
    await tab.becomes('streaming');
    expect(tab.state.work.waiting.has('look')).to.equal(false);
  });

  it('is waiting while no page has its tool, and runs when one does', async () => {
    const tab = await browser.open({ tools: [hanging] });
    await tab.conversation.send('Go');
    const reply = await browser.model.next();
    tab.agent.tools = [];
    tab.link.prepare();
    reply.add(call('look')).end();
    await tab.becomes('awaiting-input');
    expect([...tab.state.work.waiting]).to.eql(['look']);
    await browser.open({ tools: [{ name: 'look', execute: () => 'Seen' }] });
    await tab.answer('Done');
  });
});

describe('A tab', () => {
  const browser = useBrowser();

  for (const [name, fork, question] of [
    ['Regenerate', (tab, turnId) => tab.conversation.regenerate(turnId), 'user: One'],
    ['Edit', (tab, turnId) => tab.conversation.edit(turnId, 'Uno'), 'user: Uno'],
  ]) {
    it(`at the end of a branch follows ${name} in another, and all that comes after`, async () => {
      const [tab, other] = [await browser.open(), await browser.open()];
      await tab.exchange('One', 'First');
      await tab.exchange('Two', 'Second');
      await fork(tab, tab.turnIds[0]);
      const reply = (await browser.model.next()).say('Again');
      await until(() => other.shown.at(-1) === 'assistant: Again');
      expect([other.state.status, other.shown]).to.eql([
        'streaming',
        [question, 'assistant: Again'],
      ]);
      reply.end();
      await tab.becomes('idle');
      await other.close();
      await tab.exchange('Three', 'Third');
      await other.load();
      expect(other.shown).to.eql(tab.shown);
    });
  }

  it('that has stepped to another version stays there', async () => {
    const [tab, other] = [await browser.open(), await browser.open()];
    await tab.exchange('Hi', 'Hello');
    const [first] = tab.turnIds;
    await tab.conversation.regenerate(first);
    await tab.answer('Howdy');
    await other.conversation.showVersion(first);
    await tab.conversation.regenerate(tab.turnIds[0]);
    await tab.answer('Hey');
    expect(await other.history()).to.eql(['user: Hi', 'assistant: Hello']);
    expect(other.state.turns[0].versions).to.have.length(3);
  });

  it('that is new opens on the version last chosen, until the thread goes on elsewhere', async () => {
    const tab = await browser.open();
    await tab.exchange('Hi', 'Hello');
    const [first] = tab.turnIds;
    await tab.conversation.regenerate(first);
    await tab.answer('Howdy');
    const other = await browser.open();
    await tab.conversation.showVersion(first);
    await tab.close();
    expect((await browser.open()).shown).to.eql(['user: Hi', 'assistant: Hello']);
    await other.exchange('More', 'Yes');
    expect((await browser.open()).shown).to.eql(other.shown);
  });
});
