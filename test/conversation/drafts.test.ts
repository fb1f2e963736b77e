import { expect } from 'chai';
import { text, until } from '../support/builders.js';
import { sendOffline, useBrowser } from './tabs.js';

const holds = (tab, words) => until(() => tab.draft.text === words);
const type = (tab, words) => (tab.draft.set(words), tab.draft.flush());
const picture = () => ({
  type: 'data',
  name: 'a.png',
  blob: new Blob(['x'], { type: 'image/png' }),
});

/** What a tab finds in its composer once it has read storage. */
async function found(tab) {
  await tab.draft.flush();
  return tab.draft.text;
}

describe('Typed text', () => {
  const browser = useBrowser();

  it('stays with its thread, files and all, until it is sent', async () => {
    const tab = await browser.open();
    await tab.exchange('Hi', 'Hello');
    tab.draft.set('Unsent', [picture()]);
    expect(await found(await tab.show({ threadId: 'other' }))).to.equal('');
    await holds(await tab.show(), 'Unsent');
    expect(await tab.conversation.send()).to.equal(true);
    const { request } = await tab.answer('Seen');
    expect(request.messages.at(-1).contents.map(({ type }) => type)).to.eql(['text', 'data']);
    expect(await found(await browser.open())).to.equal('');
  });

  it('leaves a second tab when the first sends it', async () => {
    const tab = await browser.open();
    await type(tab, 'Shared');
    const other = await browser.open();
    await holds(other, 'Shared');
    await tab.conversation.send();
    await holds(other, '');
  });

  it('is sent once when two tabs send it together', async () => {
    const tab = await browser.open();
    await type(tab, 'Shared');
    const other = await browser.open();
    await holds(other, 'Shared');
    await Promise.allSettled([tab.conversation.send(), other.conversation.send()]);
    await tab.answer('Once');
    await Promise.all([holds(tab, ''), holds(other, '')]);
    expect(tab.shown).to.eql(['user: Shared', 'assistant: Once']);
  });

  it('stays stored for one tab when another sends something else', async () => {
    const tab = await browser.open();
    await type(tab, 'Mine');
    const other = await browser.open();
    await holds(other, 'Mine');
    await type(other, 'Theirs');
    await other.conversation.send();
    await other.answer('Yes');
    expect(tab.draft.text).to.equal('Mine');
    await holds(await tab.reload(), 'Mine');
  });

  it('is joined to a stored draft that had not been read yet', async () => {
    const tab = await browser.open();
    await type(tab, 'Old');
    tab.mount().draft.set('New');
    await holds(tab, 'Old\nNew');
    await holds(await tab.reload(), 'Old\nNew');
  });

  it('stays when its send is refused', async () => {
    const tab = await browser.open({ beforeSend: () => false });
    tab.draft.set('Vetoed');
    expect(await tab.conversation.send()).to.equal(false);
    await holds(await tab.reload(), 'Vetoed');
  });

  for (const [edits, left] of [
    [['', 'I do not know'], 'I do not know'],
    [['', 'nothing'], 'nothing'],
    [['I know. no', 'I know. no Why?'], 'I know.  Why?'],
  ]) {
    it(`is “${left}” once a slow send of “no” is through`, async () => {
      let proceed;
      const tab = await browser.open({ beforeSend: () => new Promise((go) => (proceed = go)) });
      tab.draft.set('no');
      const isSent = tab.conversation.send();
      await until(() => proceed);
      for (const words of edits) tab.draft.set(words);
      proceed();
      await isSent;
      expect((await tab.answer('Yes')).asked).to.equal('user: no');
      expect(tab.draft.text).to.equal(left);
      await holds(await tab.reload(), left);
    });
  }

  it('is untouched when another tab sends the words that it has replaced', async () => {
    const tab = await browser.open();
    await type(tab, 'no');
    const other = await browser.open();
    await holds(other, 'no');
    other.draft.set('');
    other.draft.set('I do not know');
    await tab.conversation.send();
    await tab.answer('Yes');
    await until(() => other.shown.length === 2);
    expect(await found(other)).to.equal('I do not know');
  });

  it('that follows a send is kept when the thread is left meanwhile', async () => {
    const tab = await browser.open();
    const { draft } = tab;
    draft.set('Sent');
    const isSent = tab.conversation.send();
    draft.set('SentNext');
    await tab.show({ threadId: 'other' });
    await isSent;
    await draft.flush();
    await holds(await tab.show(), 'Next');
  });

  it('does not come back to a view that is mounted anew during its send', async () => {
    let proceed;
    const tab = await browser.open({ beforeSend: () => new Promise((go) => (proceed = go)) });
    await type(tab, 'Sent');
    const isSent = tab.conversation.send();
    await until(() => proceed);
    await found(await tab.show());
    proceed();
    await isSent;
    await tab.answer('Yes');
    await holds(tab, '');
    expect(await found(await tab.reload())).to.equal('');
  });

  it('returns to the composer when its queued message is withdrawn', async () => {
    const tab = await browser.open();
    await sendOffline(browser, tab, [text('Queued'), picture()]);
    tab.draft.set('Typing');
    const { id } = tab.state.queued[0];
    await Promise.all([tab.conversation.withdraw(id), tab.conversation.withdraw(id)]);
    await holds(await tab.reload(), 'Typing\nQueued');
    expect([tab.draft.files.length, tab.state.queued]).to.eql([1, []]);
  });

  it('in Edit boxes outlasts a reload and editing another question', async () => {
    const tab = await browser.open();
    await tab.exchange('One', 'First');
    await tab.exchange('Two', 'Second');
    const [one, two] = tab.turnIds;
    const edited = () => [one, two].map((id) => tab.conversation.drafts.editOf(id)?.text);
    for (const [turnId, words] of [
      [one, 'Uno'],
      [two, 'Dos'],
    ]) {
      tab.conversation.drafts.beginEdit(turnId, [text('Was')]);
      tab.conversation.drafts.editOf(turnId).set(words);
    }
    await tab.reload();
    await until(() => edited().join() === 'Uno,Dos');
    await tab.conversation.edit(two);
    expect((await tab.answer('Segundo')).asked).to.equal('user: Dos');
    await tab.reload();
    await until(() => edited()[0]);
    expect(edited()).to.eql(['Uno', undefined]);
  });

  it('goes when its user is forgotten, and what is typed after that stays', async () => {
    const tab = await browser.open();
    await tab.exchange('Hi', 'Hello');
    await type(tab, 'Before');
    await browser.repository.forgetUser('ann');
    await holds(tab, '');
    await type(tab, 'After');
    await tab.conversation.drafts.catchUp();
    expect(tab.draft.text).to.equal('After');
  });

  it('that is left in a new chat is there at the next New chat', async () => {
    const tab = await browser.open();
    await tab.exchange('Hi', 'Hello');
    await tab.show({ threadId: 'new', newChat: { after: 'thread' } });
    await type(tab, 'Half a thought');
    await tab.show();
    await tab.exchange('More', 'Yes');
    await holds(
      await tab.show({ threadId: 'newer', newChat: { after: 'thread' } }),
      'Half a thought',
    );
    expect(await found(await tab.show({ threadId: 'new' }))).to.equal('');
  });

  it('that is left in a new chat is not taken by another that is left at once', async () => {
    const tab = await browser.open();
    const newChat = (threadId) => tab.show({ threadId, newChat: { after: 'thread' } });
    await type(await newChat('new'), 'Half a thought');
    await tab.show();
    await newChat('newer');
    await tab.show();
    await tab.exchange('Hi', 'Hello');
    await holds(await newChat('newest'), 'Half a thought');
  });
});
