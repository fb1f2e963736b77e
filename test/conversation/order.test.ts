import { expect } from 'chai';
import { lines, question, rejection, text, until } from '../support/builders.js';
import { call, say, useBrowser } from './tabs.js';

describe('Commands that are given with no await between them', () => {
  const browser = useBrowser();

  it('append messages in the order given', async () => {
    const tab = await browser.open();
    for (const letter of 'abcdefgh') void tab.conversation.appendMessages([say(letter)]);
    expect((await tab.history()).join('').replaceAll('assistant: ', '')).to.equal('abcdefgh');
  });

  it('keep that order from before the thread has been restored', async () => {
    const tab = await browser.open();
    const conversation = tab.mount({ threadId: 'other' });
    void conversation.appendMessages([say('Welcome')]);
    void conversation.send('Question');
    const { request } = await tab.answer('Answer');
    expect(lines(request.messages)).to.eql(['assistant: Welcome', 'user: Question']);
    expect(tab.shown).to.eql(['assistant: Welcome', 'user: Question', 'assistant: Answer']);
  });

  it('put a greeting before a turn that the host writes, and a later message after it', async () => {
    const { conversation, writer } = await browser.open();
    void conversation.appendMessages([say('Welcome')]);
    void writer.open(conversation.writable, question('Question'));
    void writer.append({ contents: [text('Answer')] });
    void writer.complete();
    void conversation.appendMessages([say('Goodbye')]);
    expect(lines(await conversation.getMessageHistory())).to.eql([
      'assistant: Welcome',
      'user: Question',
      'assistant: Answer',
      'assistant: Goodbye',
    ]);
  });

  it('queue the second of two sends behind the first', async () => {
    const tab = await browser.open();
    const sends = [tab.conversation.send('One'), tab.conversation.send('Two')];
    expect(await Promise.all(sends)).to.eql([true, true]);
    expect([tab.shown, lines(tab.state.queued)]).to.eql([['user: One'], ['user: Two']]);
    (await browser.model.next()).say('First').end();
    await tab.answer('Second');
    expect(tab.shown).to.eql(['user: One', 'assistant: First', 'user: Two', 'assistant: Second']);
  });

  it('stop the reply of the send before', async () => {
    const tab = await browser.open();
    void tab.conversation.send('Question');
    await tab.conversation.stop();
    expect(tab.state.status).to.equal('idle');
    expect(tab.shown).to.eql(['user: Question']);
    expect(tab.state.turns[0].turn.finishReason).to.equal('stopped');
  });

  it('go on after one has failed', async () => {
    const tab = await browser.open();
    const refused = rejection(tab.conversation.edit('missing', 'Question'));
    void tab.conversation.appendMessages([say('Welcome')]);
    expect(await tab.history()).to.eql(['assistant: Welcome']);
    expect((await refused).code).to.equal('invalid');
  });
});

describe('A message that waits for an open turn to end', () => {
  const browser = useBrowser();

  it('does not hold up Stop', async () => {
    const tab = await browser.open();
    await tab.conversation.send('Question');
    (await browser.model.next()).say('Half');
    await until(() => tab.shown.length === 2);
    const appended = tab.conversation.appendMessages([say('Note')]);
    await tab.conversation.stop();
    await appended;
    expect(tab.shown).to.eql(['user: Question', 'assistant: Half', 'assistant: Note']);
  });

  it('does not hold up the host’s calls that end that turn, or its reading', async () => {
    const tab = await browser.open();
    const { conversation, writer } = tab;
    await writer.open(conversation.writable, question('Question'));
    const appended = conversation.appendMessages([say('Note')]);
    expect(await tab.history()).to.eql([]);
    await writer.append({ contents: [text('Answer')] });
    await writer.complete();
    await appended;
    expect(tab.shown).to.eql(['user: Question', 'assistant: Answer', 'assistant: Note']);
  });

  it('comes after the whole of a tool loop, whose tool can still read the history', async () => {
    const execute = async () => (await tab.history())[0];
    const tab = await browser.open({ tools: [{ name: 'recall', execute }] });
    await tab.conversation.send('Question');
    const appended = tab.conversation.appendMessages([say('Note')]);
    (await browser.model.next()).add(call('recall')).end();
    const last = await browser.model.next();
    last.say('Answer').end();
    await appended;
    expect(last.request.messages.at(-1).contents[0].result).to.equal('user: Question');
    expect(tab.shown).to.eql(['user: Question', 'assistant: Answer', 'assistant: Note']);
  });
});
