import { expect } from '@open-wc/testing';
import { rejection, text, until } from '../../support/builders.js';
import { approval, call, file, noWork, result, stage, view } from '../staged-conversation.js';

const states = (all) => all('.tool').map((tool) => tool.dataset.state);
const answers = (...contents) => [{ role: 'tool', contents }];

describe('blocks', () => {
  it('finds a call’s result wherever it is, and cancels a call that has none', async () => {
    const work = {
      ...noWork(),
      results: new Map([['4', result('4', 'ok')]]),
      progress: new Map([['5', 'Half way']]),
    };
    const { all } = await stage({
      work,
      turns: [
        view('a', 'Hi', [call('1'), result('1', 'sunny'), call('2'), call('3')]),
        view('b', answers(result('2', 'Broke', { isError: true })), [call('4'), call('5')]),
      ],
    });
    expect(states(all)).to.deep.equal(['done', 'error', 'cancelled', 'done', 'running']);
    expect(all('.tool')[0].textContent).to.include('Oslo').and.include('sunny');
    for (const summary of all('.work > summary')) summary.click();
    expect(all('.tool')[4].innerText).to.include('Half way');
  });

  it('cancels the calls and approvals of a turn that was cut short', async () => {
    const turns = [view('a', 'Hi', [call('1'), approval('p', '1')], { finishReason: 'stopped' })];
    const { all, button } = await stage({ turns });
    expect(states(all)).to.deep.equal(['cancelled']);
    expect(button('Approve')).to.not.exist;
  });

  it('takes an approval, shows the decision, and gives focus to the composer', async () => {
    const asking = view('a', 'Hi', [call('1'), approval('p', '1')]);
    const { all, button, conversation, input, one, set } = await stage({ turns: [asking] });
    expect(all('.card').map(({ part }) => part.value)).to.deep.equal(['approval']);
    expect(states(all)).to.deep.equal([]);
    button('Reject').focus();
    button('Reject').click();
    expect(conversation.calls).to.deep.equal([['reject', 'p', undefined]]);
    await set({
      work: { ...noWork(), answers: new Map([['p', { approvalId: 'p', approved: false }]]) },
    });
    expect(states(all)).to.deep.equal(['rejected']);
    expect(document.activeElement === input).to.be.true;

    const response = { type: 'approval-response', approvalId: 'p', approved: true };
    await set({ work: noWork(), turns: [asking, view('b', answers(response), [result('1', 1)])] });
    expect(states(all)).to.deep.equal(['done']);
    expect(one('.decision').innerText).to.include('Approved');
  });

  it('links only web citations, each once, and does not break the sentence', async () => {
    const cite = (url) => ({ type: 'citation', url, title: 'Source' });
    const parts = [text('It '), cite('https://a.test/'), text('is.'), cite('https://a.test/')];
    const { all, one } = await stage({
      turns: [view('a', 'Hi', [...parts, cite('javascript:1')])],
    });
    expect(one('.answer').innerText).to.equal('It is.');
    expect(all('.sources li')).to.have.length(2);
    expect(all('.sources a').map(({ href }) => href)).to.deep.equal(['https://a.test/']);
  });

  it('serves documents as plain bytes, and revokes their URLs', async () => {
    const files = [
      file('a.svg', 'image/svg+xml'),
      file('b.html', 'text/html'),
      file('c', 'image/png'),
    ];
    const { all, set } = await stage({ turns: [view('a', 'Hi', files)] });
    const urls = all('.answer a').map(({ href }) => href);
    const types = await Promise.all(
      urls.map(async (url) => (await (await fetch(url)).blob()).type),
    );
    expect(types).to.deep.equal([
      'application/octet-stream',
      'application/octet-stream',
      'image/png',
    ]);
    await set({ turns: [] });
    for (const url of urls) expect(await rejection(fetch(url))).to.be.instanceOf(TypeError);
  });

  it('gives a renderer one place in light DOM for as long as its block lasts', async () => {
    const asking = view('a', 'Hi', [call('1'), call('2', 'constructor')]);
    const { all, list, set } = await stage({ turns: [asking] });
    const seen = [];
    list.renderers = {
      tools: { weather: (tool, target) => (seen.push(target), `<b>${tool.result ?? tool.state}`) },
    };
    await until(() => list.textContent === '<b>running');
    await set({ turns: [asking, view('b', answers(result('1', 'sunny')), 'So')] });
    expect(list.innerText).to.equal('<b>sunny');
    expect(list.firstElementChild.assignedSlot).to.exist;
    expect(all('.tool')).to.have.length(1);
    expect(seen).to.have.length(2);
    expect(seen[0] === seen[1]).to.be.true;
    await set({ turns: [] });
    expect(seen[0].signal.aborted).to.be.true;
    expect(list.children).to.have.length(0);
  });

  it('hides a custom block until it has a renderer, which may mount its own', async () => {
    const turns = [view('a', 'Hi', [{ type: 'custom', name: 'chart', data: 'secret' }])];
    const { list, one } = await stage({ turns });
    expect(one('.answer').innerText).to.equal('');
    list.renderers = { blocks: { chart: ({ data }, { element }) => element.append(data) } };
    await list.updateComplete;
    expect(list.innerHTML).to.match(/^<div slot="\w+">secret<\/div>$/);
  });
});
