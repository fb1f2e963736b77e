import { expect, nextFrame } from '@open-wc/testing';
import { NO_RESULT } from '../../../src/model/no-result.js';
import { question, until } from '../../support/builders.js';
import { approval, call, noWork, result, stage, view } from '../staged-conversation.js';

const lines = (count) => 'Line\n\n'.repeat(count);
const closing = (...contents) => [{ role: 'tool', contents }];
const answer = (approved, extra = {}) => ({
  type: 'approval-response',
  approvalId: 'p',
  approved,
  ...extra,
});
const PAGES = [call('c', 'pay'), approval('p', 'c')];
const BACKENDS = [call('c', 'pay', { serverRun: true }), { ...PAGES[1], pageTool: false }];
const asks = (parts = PAGES) => view('a', 'Pay', parts, { finishReason: 'tool-calls' });
const wordsIn = ({ one }) => one('.column').innerText.replace(/\s+/g, ' ');

describe('a call whose result never came', () => {
  const lost = result('c', NO_RESULT.interrupted, { isError: true });
  const after = (parts, input, finishReason) => [
    asks(parts),
    view('b', closing(...input), [], { finishReason }),
  ];

  it('may have run, if the page or the backend had begun it', async () => {
    const chat = await stage();
    for (const turns of [
      after(PAGES, [answer(true), lost], 'stop'),
      after(PAGES, [answer(true), lost], 'stopped'),
      after(BACKENDS, [answer(true)], 'stopped'),
      after(BACKENDS, [answer(true)], 'interrupted'),
      [view('a', 'Pay', [BACKENDS[0]], { finishReason: 'stopped' })],
    ]) {
      await chat.set({ turns });
      expect(wordsIn(chat)).to.include('Pay Interrupted: it may have run');
      expect(wordsIn(chat)).not.to.match(/failed|cancelled/i);
    }
    await expect(chat.box).to.be.accessible();
  });

  it('was cancelled if it had not, and an approval that was passed over was not rejected', async () => {
    const closed = (text) => result('c', text, { isError: true });
    const unanswered = answer(false, { unanswered: true });
    const chat = await stage();
    for (const [turns, outcome] of [
      [after(PAGES, [answer(true), closed(NO_RESULT.cancelled)], 'stopped'), 'Approved: pay'],
      [after(PAGES, [unanswered, closed(NO_RESULT.rejected)], 'stop'), 'Not answered: pay'],
      [after(BACKENDS, [unanswered], 'stop'), 'Not answered: pay'],
    ]) {
      await chat.set({ turns });
      expect(wordsIn(chat)).to.include('Cancelled').and.include(outcome);
      expect(wordsIn(chat)).not.to.match(/may have run|Rejected|failed/);
    }
  });
});

describe('an answer to an approval', () => {
  for (const [pressed, approved, isLost] of [
    ['Reject', true, true],
    ['Approve', false, true],
    ['Approve', true, false],
  ]) {
    it(`${isLost ? 'gets a' : 'needs no'} word: ${pressed}, where approved is ${approved}`, async () => {
      const chat = await stage({ status: 'awaiting-input', turns: [asks()] });
      chat.button(pressed).click();
      await chat.set({ work: { ...noWork(), answers: new Map([['p', answer(approved)]]) } });
      expect(wordsIn(chat).includes('Your answer did not count')).to.equal(isLost);
    });
  }
});

describe('focus, when a host’s card takes its button away', () => {
  for (const [how, press] of Object.entries({
    'at once': (button) => button.remove(),
    later: (button) => setTimeout(() => button.remove()),
    'by disabling it': (button) => (button.disabled = true),
  })) {
    it(`${how}, goes to the composer`, async () => {
      const { list, input, set } = await stage();
      const button = document.createElement('button');
      const card = document.createElement('div');
      card.append(button);
      list.renderers = { tools: { weather: () => card } };
      await set({ turns: [view('a', 'Hi', [call('c'), result('c', 1)])] });
      await until(() => button.isConnected);
      button.focus();
      press(button);
      await until(() => document.activeElement === input);
    });
  }
});

describe('the notices of a thread', () => {
  it('lead to newer messages in another version, at their end, and keep the focus', async () => {
    const version = (id) => [view(id, 'Hi', lines(40), { versions: ['a', 'b'] })];
    const chat = await stage({ turns: version('a'), newestId: 'b' });
    const scroller = chat.one('.scroller');
    scroller.scrollTop = 50;
    await until(() => chat.one('.jump'));
    await expect(chat.box).to.be.accessible();
    chat.one('[part~=newest]').focus();
    chat.one('[part~=newest]').click();
    expect(chat.conversation.calls).to.eql([['showVersion', 'b']]);
    await chat.set({ turns: version('b'), newestId: undefined });
    await until(() => scroller.scrollHeight - scroller.scrollTop - scroller.clientHeight < 2);
    expect(chat.all('.notice').length).to.equal(0);
    expect(document.activeElement === chat.input).to.equal(true);
  });

  it('say that the queue waits behind a failure, for as long as it does', async () => {
    const chat = await stage({ queued: [question('Next', 'q')], isQueuePaused: true });
    expect(chat.one('.notices').textContent).to.match(/wait/);
    await chat.set({ isQueuePaused: false });
    expect(chat.all('.notice').length).to.equal(0);
  });
});

describe('the line being read', () => {
  it('stays still when a picture higher up in the same answer loads', async () => {
    const { all, one } = await stage({ turns: [view('a', 'Hi', lines(60))] });
    await until(() => all('.answer p').length === 60);
    const [picture, line] = [all('.answer p')[2], all('.answer p')[30]];
    line.scrollIntoView();
    await until(() => one('.jump'));
    const { top } = line.getBoundingClientRect();
    picture.style.height = '300px';
    await until(() => Math.abs(line.getBoundingClientRect().top - top) <= 1);
  });
});

describe('follow-ups', () => {
  it('go when the shared state changes, and are asked for again once it rests', async () => {
    const { conversation, list, set, button } = await stage({ agentState: { count: 0 } });
    const keys = [];
    conversation.followUps = (key, make) => (keys.push(key), make());
    conversation.getMessageHistory = async () => [];
    list.followUps = () => [`Buy ${conversation.state.agentState.count}`];
    await set({ turns: [view('a', 'Hi', 'Hello')] });
    await until(() => button('Buy 0'));
    conversation.set({ agentState: { count: 1 } });
    await nextFrame();
    await until(() => !button('Buy 0'));
    await until(() => button('Buy 1'));
    expect(new Set(keys).size).to.equal(2);
  });
});
