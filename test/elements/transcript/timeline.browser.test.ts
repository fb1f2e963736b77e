import { expect } from '@open-wc/testing';
import { ALLOWED_FOR_CHAT } from '../../../src/transcript/allowances.js';
import { text, until } from '../../support/builders.js';
import { approval, call, file, noWork, result, stage, view } from '../staged-conversation.js';

const AT = view('a', 'Hi', []).turn.at;
const answers = (...contents) => [{ role: 'tool', contents }];
const thought = (words) => ({ type: 'reasoning', text: words });
const step = (id, name, status, extra = {}) => ({ type: 'step', id, name, status, ...extra });
const by = (subagentId, part) => ({ ...part, subagentId });
const done = (id, name) => [call(id, name), result(id, 'ok')];
const many = (length, make) => Array.from({ length }, (_, index) => make(`${index}`)).flat();
const plan = (id, ...statuses) =>
  call(id, 'write_todos', {
    arguments: { todos: statuses.map((status, index) => ({ content: `Task ${index}`, status })) },
  });
const read = ({ innerText }) => innerText.replace(/\s+/g, ' ').trim();
const streaming = (parts) => ({
  status: 'streaming',
  turns: [view('a', 'Hi', parts, { open: true })],
});

describe('an answer’s work', () => {
  it('folds into one line across turns, and opens into steps that read as words', async () => {
    const turns = [
      view('a', 'Hi', [thought('Hmm'), text('\n'), call('1', 'search_web')]),
      view('b', answers(result('1', 'ok')), [call('2', 'getOrder'), call('3', 'crm')]),
      view('c', answers(result('2', 'ok'), result('3', 'ok')), 'So', { workEndedAt: AT + 42_000 }),
    ];
    const { all, one, conversation, set } = await stage({ turns });
    expect(all('.work').map(read)).to.eql(['Worked for 42 s, 3 steps']);
    expect(all('.turn')[1].offsetHeight).to.equal(0);
    conversation.settings.tools = [{ name: 'crm', title: 'Look up the customer' }];
    await set({});
    one('.work > summary').click();
    expect(all('.name').map(read)).to.eql(['Search web', 'Get order', 'Look up the customer']);
    expect(read(one('[part~=reasoning]'))).to.equal('Hmm');
  });

  it('begins a new line after words, and claims no time that was not noted', async () => {
    const parts = [thought('Hmm'), text('Let me look.'), ...done('1'), text('So')];
    const { all, set } = await stage({ turns: [view('a', 'Hi', parts)] });
    expect(all('.work').map(read)).to.eql(['Reasoning', '1 step']);
    const timed = { workEndedAt: AT + 65_000 };
    await set({
      turns: [view('a', 'Hi', parts, timed), view('b', 'And', parts.slice(0, 2), timed)],
    });
    expect(all('.work').map(read)).to.eql([
      'Reasoning',
      'Worked for 1 min 5 s, 1 step',
      'Thought for 1 min 5 s',
    ]);
  });

  it('says what is happening now, and shows progress as no result', async () => {
    const { all, one, set } = await stage(streaming([thought('Hmm')]));
    expect(read(one('.work'))).to.equal('Thinking…');
    expect(all('.typing')).to.eql([]);
    const parts = [thought('Hmm'), call('1'), result('1', 'Half way', { preliminary: true })];
    await set(streaming(parts));
    expect(read(one('.work'))).to.equal('Weather Half way');
    expect(one('.tool').dataset.state).to.equal('running');
    await set({ status: 'idle', turns: [view('a', 'Hi', parts, { finishReason: 'stopped' })] });
    expect(read(one('.work'))).to.equal('1 step Cancelled');
  });

  it('stays open as it grows, and when its turn has left the page and come back', async () => {
    const { one, set, painted } = await stage(streaming([thought('Hmm')]));
    one('.work > summary').click();
    await painted();
    await set(streaming([thought('Hmm'), ...done('1')]));
    one('.tool > summary').click();
    await painted();
    await set({ turns: [] });
    await set(streaming([thought('Hmm'), ...done('1'), ...done('2')]));
    expect([one('.work').open, one('.tool').open]).to.eql([true, true]);
  });

  it('keeps a failure, a request, a host’s view and a picture in sight', async () => {
    const picture = { ...file('map.png', 'image/png'), resultOf: '2' };
    const turns = [
      view('a', 'Hi', [call('1', 'search'), call('2', 'draw'), call('3', 'chart')]),
      view('b', answers(result('1', 'No network', { isError: true }), result('2', 'ok'), picture), [
        call('4', 'pay'),
        approval('p', '4'),
      ]),
    ];
    const { all, list, one, button, painted } = await stage({ turns });
    list.renderers = { tools: { chart: () => 'A chart' } };
    await painted();
    expect(all('.work').map(read)).to.eql(['2 steps']);
    expect(read(one('[part=failure]'))).to.equal('Search failed No network');
    expect(all('.tool .name').map(({ textContent }) => textContent)).to.eql(['Search', 'Draw']);
    for (const shown of [button('Approve'), one('[part=image]'), list.firstElementChild])
      expect(shown.checkVisibility()).to.be.true;
  });

  it('gives a renderer the arguments as they grow', async () => {
    const writing = (words, incomplete) => call('1', 'write', { arguments: { words }, incomplete });
    const { all, list, set, painted } = await stage(streaming([writing('A', true)]));
    const seen = [];
    list.renderers = { tools: { write: (c) => void seen.push([c.arguments.words, c.incomplete]) } };
    await painted();
    await set(streaming([writing('A b', true)]));
    await set(streaming([writing('A b c', false)]));
    expect(seen).to.eql([
      ['A', true],
      ['A b', true],
      ['A b c', false],
    ]);
    expect(all('.work')).to.eql([]);
  });

  it('nests sub-agents that interleave, with their own words and failures', async () => {
    const parts = [
      call('1', 'task'),
      step('bull', 'bull_analyst', 'done', { subagent: true, parentCallId: '1' }),
      step('bear', '', 'error', { subagent: true, error: 'Timed out' }),
      by('bull', text('Buy.')),
      by('bear', text('Sell.')),
      ...done('2', 'quote').map((part) => by('bull', part)),
      result('1', 'ok'),
      text('Hold.'),
    ];
    const { all, one } = await stage({ turns: [view('a', 'Hi', parts)] });
    expect(read(one('.answer'))).to.equal('3 steps Sub-agent failed Timed out Hold.');
    one('.work > summary').click();
    const rowOf = (row) => `${row.ariaLevel} ${read(row.querySelector('.name, .markdown'))}`;
    expect(all('.timeline > li').map(rowOf)).to.eql([
      '1 Bull analyst',
      '2 Buy.',
      '2 Quote',
      '1 Sub-agent',
      '2 Sell.',
    ]);
  });

  it('shows a plan as one checklist that updates in place', async () => {
    const first = [plan('1', 'in_progress', 'pending'), result('1', 'ok'), ...done('2')];
    const { all, one, set } = await stage(streaming(first));
    const states = () => all('[part=plan-item]').map(({ dataset }) => dataset.state);
    const checklist = one('[part=plan]');
    expect(states()).to.eql(['running', 'pending']);
    const parts = [...first, plan('3', 'completed', 'in_progress'), result('3', 'ok')];
    await set(streaming(parts));
    expect(states()).to.eql(['done', 'running']);
    expect(one('[part=plan]') === checklist).to.be.true;
    expect(all('.tool')).to.have.length(1);
    await set({ status: 'idle', turns: [view('a', 'Hi', parts, { finishReason: 'stopped' })] });
    expect(states()).to.eql(['done', 'pending']);
    await set({ turns: [view('a', 'Hi', 'So', { state: { todos: ['Pack'] } })] });
    expect(read(one('[part=plan]'))).to.equal('Plan 0 of 1 done Pack To do');
  });

  it('has no more nodes for 300 steps than for 100, and every step can be reached', async () => {
    const failing = (id) => [
      call(id, `tool_${id}`),
      result(id, 'No', { isError: true }),
      { ...file('a.txt', 'text/plain'), resultOf: id },
    ];
    const { all, button, one, set, painted } = await stage();
    const nodesFor = async (length) => {
      await set({ turns: [view(`${length}`, 'Hi', many(length, failing))] });
      const walker = document.createTreeWalker(one('.turn'));
      let count = 0;
      while (walker.nextNode()) count++;
      return count;
    };
    const few = await nodesFor(100);
    expect(await nodesFor(300)).to.equal(few);
    expect(read(all('[part=failure]').at(-1))).to.equal('297 more steps failed');
    one('.work > summary').click();
    const seen = new Set(all('.name').map(read));
    while (button('Show earlier steps')) {
      button('Show earlier steps').click();
      await painted();
      expect(all('.tool')).to.have.length(30);
      for (const name of all('.name')) seen.add(read(name));
    }
    expect(seen.size).to.equal(300);
    expect(button('Show later steps')).to.exist;
  });

  it('claims no total for an answer that outruns the turns in view, and does not page on', async () => {
    const turns = many(90, (id) => view(id, answers(result(`${id - 1}`, 'ok')), done(id)));
    const { conversation, one } = await stage({ turns, hasOlder: true });
    expect(read(one('.work'))).to.equal('At least 90 steps');
    expect(conversation.calls).to.eql([]);
    expect(one('[data-key=loadOlder]')).to.exist;
  });

  it('folds the approvals that nobody was asked for', async () => {
    const allowed = (id) => [
      call(id, 'pay'),
      approval(id, id),
      { type: 'approval-response', approvalId: id, approved: true, reason: ALLOWED_FOR_CHAT },
      result(id, 'ok'),
    ];
    const { all, one } = await stage({ turns: [view('a', 'Hi', many(2, allowed))] });
    expect(read(one('.answer'))).to.equal('2 steps');
    expect(all('.timeline [part=approval]')).to.have.length(2);
  });

  it('tells a screen reader the step that is running, not each that passed', async () => {
    const { all, set } = await stage({ work: noWork() });
    const parts = [];
    for (const id of ['1', '2', '3']) {
      await set(streaming([...parts, call(id, `look_${id}`)]));
      parts.push(...done(id, `look_${id}`));
    }
    const told = () =>
      all('.announcer p')
        .map(read)
        .filter((line) => line.startsWith('Look'));
    await until(() => told().length > 0);
    await set(streaming([...parts, call('4', 'look_4')]));
    expect(told()).to.eql(['Look 3']);
  });

  for (const colorScheme of ['light', 'dark']) {
    it(`passes axe, closed and open, in ${colorScheme}`, async () => {
      const { all, box } = await stage(
        streaming([
          plan('0', 'completed', 'in_progress', 'pending'),
          thought('Hmm'),
          step('s', 'Scout', 'error', { subagent: true, error: 'Timed out' }),
          by('s', text('Nothing.')),
          ...done('1'),
          call('2'),
        ]),
      );
      Object.assign(box.style, { colorScheme, height: '1500px' });
      await expect(box).to.be.accessible();
      for (const details of all('details')) details.open = true;
      await expect(box).to.be.accessible();
    });
  }
});
