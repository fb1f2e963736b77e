import { expect, nextFrame } from '@open-wc/testing';
import { question, text, until } from '../../support/builders.js';
import { call, result, stage, view } from '../staged-conversation.js';

const FAILED = { finishReason: 'error', error: { code: 'server-error' } };
const lines = (count) => 'Line\n\n'.repeat(count);
const click = (button, detail) =>
  button.dispatchEvent(new MouseEvent('click', { bubbles: true, composed: true, detail }));

describe('a double click', () => {
  it('on Stop does not send the draft', async () => {
    const open = view('t', 'Go', 'Going', { open: true });
    const { button, conversation, set } = await stage({ status: 'streaming', turns: [open] });
    conversation.draft.set('Half a thought');
    click(button('Stop'), 1);
    await set({ status: 'idle', turns: [view('t', 'Go', 'Going', { finishReason: 'stopped' })] });
    click(button('Send'), 2);
    await nextFrame();
    expect(conversation.calls).to.eql([['stop']]);
    click(button('Send'), 1);
    await until(() => conversation.calls.length === 2);
  });

  it('on Withdraw takes one message', async () => {
    const queued = [question('One', 'q1'), question('Two', 'q2')];
    const { button, conversation, set } = await stage({ queued });
    click(button('Withdraw'), 1);
    await set({ queued: queued.slice(0, 1) });
    click(button('Withdraw'), 2);
    expect(conversation.calls).to.eql([['withdraw', 'q2']]);
  });

  it('on Retry or Regenerate makes one request', async () => {
    const { button, conversation } = await stage({ turns: [view('t', 'Hi', 'Hel', FAILED)] });
    for (const name of ['Retry', 'Regenerate']) for (const n of [1, 2]) click(button(name), n);
    expect(conversation.calls).to.eql([['retry'], ['regenerate', 't']]);
  });

  it('on an arrow steps twice', async () => {
    const version = (id) => ({ turns: [view(id, 'Hi', id, { versions: ['a', 'b', 'c'] })] });
    const { button, conversation, set } = await stage(version('c'));
    click(button('Previous version'), 1);
    await set(version('b'));
    click(button('Previous version'), 2);
    expect(conversation.calls.map(([, id]) => id)).to.eql(['b', 'a']);
  });
});

describe('the version arrows', () => {
  it('stay under the pointer when the other version is longer, until the reader scrolls', async () => {
    const version = (id, count) => ({
      turns: [view(id, 'Hi', lines(count), { versions: ['a', 'b'] })],
    });
    const { all, button, one, set } = await stage(version('b', 20));
    const top = () => button('Previous version').getBoundingClientRect().top;
    const before = top();
    button('Previous version').click();
    await set(version('a', 2000));
    await until(() => all('.answer p').length === 2000);
    await nextFrame();
    await nextFrame();
    expect(top()).to.be.closeTo(before, 1);

    one('.scroller').scrollTop = 100;
    await set(version('a', 2000));
    expect(one('.scroller').scrollTop).to.equal(100);
  });

  it('are one pair for an answer that forks twice', async () => {
    const results = [{ role: 'tool', contents: [result('c', 'Sunny')] }];
    const turns = [
      view('b', 'Weather?', [call('c')], { versions: ['a', 'b'] }),
      view('z', results, 'Sunny', { versions: ['x', 'y', 'z'] }),
    ];
    const { all } = await stage({ turns });
    expect(all('[part=version]').map(({ textContent }) => textContent)).to.eql(['2/2']);
  });
});

describe('a reply that did not come', () => {
  for (const reply of [[], ' \n']) {
    it(`has a notice and Retry, for ${JSON.stringify(reply)}`, async () => {
      const turns = [view('t', 'Hi', reply, { finishReason: 'stop' })];
      const { box, button, conversation, one } = await stage({ turns });
      expect(one('.notice').textContent).to.include('No reply came.');
      await expect(box).to.be.accessible();
      button('Retry').click();
      expect(conversation.calls).to.eql([['regenerate', 't']]);
    });
  }

  it('is no fault of a question that was only appended, or that a later message answers', async () => {
    const { all, set } = await stage({ turns: [view('t', 'Hi', [])] });
    expect(all('.notice').length).to.equal(0);
    await set({ turns: [view('t', 'Hi', [], { finishReason: 'stop' }), view('u', [], 'Hello')] });
    expect(all('.notice').length).to.equal(0);
  });

  it('can be retried after another message, though not during a reply', async () => {
    const turns = [view('t', 'First', [], FAILED), view('u', 'Second', 'Fine')];
    const { all, button, conversation, set } = await stage({ turns });
    button('Retry').click();
    expect(conversation.calls).to.eql([['regenerate', 't']]);
    await set({ status: 'streaming' });
    expect(all('[part~=retry]').length).to.equal(0);
  });
});

describe('an answer', () => {
  it('is copied with its sources', async () => {
    const source = { type: 'citation', title: 'Timetable', url: 'https://example.com/t' };
    const { button } = await stage({
      turns: [view('t', 'When?', [text('Hourly [1].'), source, source])],
    });
    const copied = new Promise((resolve) => {
      navigator.clipboard.write = async ([item]) =>
        resolve((await item.getType('text/plain')).text());
    });
    button('Copy').click();
    delete navigator.clipboard.write;
    expect(await copied).to.equal('Hourly [1].\n\n[1] Timetable https://example.com/t');
  });

  it('keeps a later, longer number of a long table on one line', async () => {
    const rows = Array.from({ length: 120 }, (_, n) => `| ${n} | ${n} |`);
    const table = ['| a | b |', '| - | - |', ...rows, '| 1,234,567,890.12 | 1 |'].join('\n');
    const { all, box } = await stage({ turns: [view('t', 'Sums?', table)] });
    box.style.width = '200px';
    await until(() => all('td').length === 242);
    const heights = all('tbody tr').map(({ offsetHeight }) => offsetHeight);
    expect(heights.at(-1)).to.equal(heights.at(-2));
  });
});
