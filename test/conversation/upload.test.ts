import { expect } from 'chai';
import { createConversation } from '../../src/conversation/create-conversation.js';
import { createId } from '../../src/model/ids.js';
import { rejection, text, until } from '../support/builders.js';
import { sendOffline, useBrowser } from './tabs.js';

const file = (name) => ({ type: 'data', name, blob: new Blob([name], { type: 'image/png' }) });
const link = (name) => ({
  type: 'uri',
  url: `https://files.example/${name}`,
  mediaType: 'image/png',
  name,
});

/** Storage whose answers the test gives: `(await storage.next()).finish()`. */
function manualStorage() {
  const calls = [];
  let taken = 0;
  return {
    calls,
    next: (index = taken++) => until(() => calls[index]),
    upload: (file, context) =>
      new Promise((give, fail) => {
        const finish = () => give({ url: link(file.name).url });
        calls.push({ file, ...context, give, fail, finish });
      }),
  };
}

describe('upload', () => {
  const browser = useBrowser();
  let storage;
  beforeEach(() => void (storage = manualStorage()));
  const open = () => browser.open({ upload: storage.upload });
  const asked = async () => (await browser.model.next()).request.messages.at(-1).contents;
  const reaches = (tab, wanted) =>
    until(() => tab.state.uploads?.find((each) => wanted(each)), 5000);
  const isLinked = (tab) => until(() => tab.draft.files[0]?.type === 'uri');

  it('starts as a file is attached, reports progress, and is not repeated after a reload', async () => {
    const tab = await open();
    tab.draft.set('Look', [file('a.png')]);
    const call = await storage.next();
    expect([call.file.name, call.file.type, await call.file.text()]).to.eql([
      'a.png',
      'image/png',
      'a.png',
    ]);
    for (const [given, shown] of [
      [0.25, 0.25],
      [{ loaded: 1, total: 2 }, 0.5],
      [7, 1],
    ]) {
      call.onProgress(given);
      for (const useless of [NaN, undefined, { loaded: 0, total: 0 }]) call.onProgress(useless);
      await reaches(tab, ({ progress }) => progress === shown);
    }
    const { state } = tab;
    tab.draft.set('Look!');
    await tab.draft.flush();
    expect(tab.state.uploads).to.equal(state.uploads);
    call.finish();
    await isLinked(tab);
    expect(tab.state.uploads).to.eql([]);
    await isLinked(await tab.reload());
    await tab.conversation.send();
    expect(await asked()).to.eql([text('Look!'), link('a.png')]);
    expect([storage.calls.length, tab.draft.files]).to.eql([1, []]);
  });

  it('starts again after a reload that cut it off, and in no other tab', async () => {
    const tab = await open();
    tab.draft.set('', [file('a.png')]);
    const first = await storage.next();
    await tab.reload();
    const other = await open();
    await until(() => other.draft.files[0]);
    (await storage.next()).finish();
    await isLinked(other);
    expect([first.signal.aborted, storage.calls.length]).to.eql([true, 2]);
  });

  it('holds a send until it is done, and keeps what is typed meanwhile', async () => {
    const tab = await open();
    tab.draft.set('Look', [file('a.png'), file('b.png')]);
    const sending = tab.conversation.send();
    (await storage.next()).finish();
    await reaches(tab, ({ isAwaited }) => isAwaited && tab.state.uploads.length === 1);
    tab.draft.set('Look and more');
    (await storage.next()).finish();
    expect(await sending).to.equal(true);
    const sent = [text('Look'), link('a.png'), link('b.png')];
    expect(await asked()).to.eql(sent);
    expect(tab.events.find(([name]) => name === 'send')[1].message.contents).to.eql(sent);
    expect([tab.draft.text, tab.draft.files]).to.eql([' and more', []]);
  });

  it('keeps the draft when it fails, and repeats only what failed', async () => {
    const tab = await open();
    tab.draft.set('Look', [file('a.png'), file('b.png')]);
    const refusal = rejection(tab.conversation.send());
    (await storage.next()).finish();
    (await storage.next()).fail(new Error('HTTP 500'));
    expect(await refusal).to.include({ code: 'upload', detail: 'b.png: HTTP 500' });
    await isLinked(tab);
    expect([tab.draft.text, tab.draft.files.length, tab.shown]).to.eql(['Look', 2, []]);
    (await reaches(tab, ({ error }) => error)).retry();
    (await storage.next()).fail(new Error('HTTP 503'));
    await reaches(tab, ({ error }) => error?.detail === 'HTTP 503');
    const sending = tab.conversation.send();
    (await storage.next()).finish();
    await sending;
    expect(await asked()).to.eql([text('Look'), link('a.png'), link('b.png')]);
    expect(tab.events.filter(([name]) => name === 'error')).to.have.length(2);
  });

  it('says what is wrong with an answer that has no lasting URL', async () => {
    const tab = await open();
    for (const [answer, cause] of [
      [undefined, 'has to give'],
      ['https://files.example/a', 'has to give'],
      [{ url: 'blob:https://files.example/1' }, 'blob:'],
    ]) {
      const refusal = rejection(tab.conversation.send([file('a.png')]));
      (await storage.next()).give(answer);
      expect((await refusal).message).to.include(cause);
    }
  });

  it('is cancelled, with a send that waits for it, by taking the file out', async () => {
    const tab = await open();
    tab.draft.set('Look', [file('a.png')]);
    const sending = tab.conversation.send();
    const call = await storage.next();
    await reaches(tab, ({ isAwaited }) => isAwaited);
    tab.draft.set('Look', []);
    expect([await sending, call.signal.aborted, tab.draft.text]).to.eql([false, true, 'Look']);
  });

  it('is cancelled by Stop when its file was given to `send`', async () => {
    const tab = await open();
    const sending = tab.conversation.send([file('a.png')]);
    const { signal } = await storage.next();
    await tab.conversation.stop();
    expect([await sending, signal.aborted, browser.model.replies]).to.eql([false, true, []]);
  });

  it('goes on for a send when another thread is opened, but not for another user', async () => {
    const tab = await open();
    const sending = tab.conversation.send([file('a.png')]);
    const call = await storage.next();
    await tab.show({ threadId: 'other' });
    call.finish();
    expect([await sending, await asked()]).to.eql([true, [link('a.png')]]);

    const refusal = rejection(tab.conversation.send([file('b.png')]));
    const { signal } = await storage.next();
    tab.host.userId = () => 'bob';
    tab.conversation.dispose();
    expect([(await refusal).code, signal.aborted]).to.eql(['other-user', true]);
  });

  it('waits for the network, also when that goes half way', async () => {
    const tab = await open();
    tab.draft.set('', [file('a.png')]);
    const first = await storage.next();
    browser.setOnline(false);
    first.fail(new TypeError('Failed to fetch'));
    await reaches(tab, ({ status }) => status === 'waiting');
    browser.setOnline(true);
    (await storage.next()).finish();
    await isLinked(tab);
  });

  it('takes a queued message’s files once for all tabs, with Retry if that fails', async () => {
    const tabs = [await open(), await open()];
    await sendOffline(browser, tabs[0], [text('Look'), file('a.png'), file('b.png')]);
    await tabs[0].reload();
    expect([tabs[0].state.queued.length, storage.calls]).to.eql([1, []]);
    browser.setOnline(true);
    (await storage.next()).finish();
    (await storage.next()).fail(new Error('HTTP 500'));
    const failed = await until(() => tabs.find(({ state }) => state.problem?.code === 'upload'));
    expect([failed.state.canResume, failed.state.queued.length]).to.eql([true, 1]);
    await failed.conversation.resume();
    (await storage.next()).finish();
    expect(await asked()).to.eql([text('Look'), link('a.png'), link('b.png')]);
    expect(storage.calls.map(({ file }) => file.name)).to.eql(['a.png', 'b.png', 'b.png']);
  });

  it('is cancelled when its queued message is withdrawn', async () => {
    const tab = await open();
    await sendOffline(browser, tab, [file('a.png')]);
    browser.setOnline(true);
    const { signal } = await storage.next();
    await tab.conversation.withdraw(tab.state.queued[0].id);
    await until(() => signal.aborted);
    expect([tab.draft.files[0].name, browser.model.replies]).to.eql(['a.png', []]);
  });

  it('works with no element, and a link stays through an edit', async () => {
    const { repository, model: client } = browser;
    const { upload } = storage;
    const chat = createConversation({ repository, client, upload, threadId: createId() });
    const sending = chat.send([text('Look'), file('a.png')]);
    (await storage.next()).finish();
    await sending;
    (await client.next()).say('Seen').end();
    await until(() => chat.state.status === 'idle');
    const [question] = await chat.getMessageHistory();
    await chat.edit(chat.state.turns[0].turn.id, [text('Again'), question.contents[1]]);
    expect([await asked(), storage.calls.length]).to.eql([[text('Again'), link('a.png')], 1]);
    const bad = [{ role: 'assistant', contents: [{ type: 'uri' }] }];
    expect((await rejection(chat.appendMessages(bad))).message).to.include('0.contents.0.url');
    await chat.stop();
    chat.dispose();
  });
});
