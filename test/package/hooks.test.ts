import { expect } from 'chai';
import { until } from '../support/builders.js';
import { useStage } from '../e2e/support/stage.js';
import { bundlePage } from './bundle-page.js';

/** What a server renders of the page's chat. */
const MARKUP = '<main><output>restoring</output><p></p><textarea></textarea></main>';

describe('useConversation in a page', () => {
  const stage = useStage();
  let script, tab, page;

  before(async () => {
    script = await bundlePage('test/package/hooks-page.ts');
  });

  beforeEach(async () => {
    stage.site.routes['/page.js'] = script;
    stage.site.routes['/'] = '<div id="app"></div><script type="module" src="/page.js"></script>';
    ({ page } = tab = await stage.tab());
    await page.goto(stage.site.origin);
  });

  // Code goes as text, since the test's compiler would add its helpers to a function.
  const run = (code) => page.evaluate(code);
  const holds = (code) => until(() => run(code));
  const becomes = (status) => holds(`probe.chat?.state.status === '${status}'`);
  const shows = (text) => holds(`document.querySelector('p').textContent.includes('${text}')`);
  const render = (options, more = '') => run(`render({ options: () => (${options}), ${more} })`);
  const complaints = () => run('probe.complaints');

  async function ask(words) {
    await run(`probe.chat.send('${words}')`);
    return stage.model.next();
  }

  async function expectCaretToStay(reply) {
    await page.type('textarea', 'ad');
    await page.keyboard.press('ArrowLeft');
    for (const key of 'bc') {
      reply.text(`[${key}]`);
      await shows(`[${key}]`);
      await page.keyboard.type(key);
    }
    const field = await page.$eval('textarea', (field) => [field.value, field.selectionStart]);
    expect(field).to.eql(['abcd', 3]);
  }

  it('uses the latest inline options in StrictMode, and changes identity only with news', async () => {
    const options = (token) => `{
      headers: { authorization: '${token}' },
      tools: [{ name: 'token', execute: () => '${token}' }],
      onTurnEnd: () => (probe.ends ??= []).push('${token}'),
    }`;
    await render(options('old'));
    await becomes('idle');
    await run('probe.before = probe.chat; probe.commits = []');
    await render(options('new'));
    expect(await run('probe.chat === probe.before')).to.equal(true);

    const changed = () =>
      run('Object.keys(probe.chat).filter((key) => probe.chat[key] !== probe.before[key])');
    await page.type('textarea', 'a');
    expect(await changed()).to.eql(['draft']);
    await run('probe.before = probe.chat');

    const first = await ask('Hi');
    expect(first.headers.authorization).to.equal('new');
    first.call('a', 'token').end('tool_calls');
    const second = await stage.model.next();
    expect(second.lines.at(-1)).to.equal('tool: new');
    second.text('Hello').end();
    await holds('probe.ends?.length >= 2');
    await becomes('idle');
    expect(await changed()).to.eql(['state']);
    expect(await run('probe.ends')).to.eql(['new', 'new']);
    expect(await run('probe.commits.map(({ status }) => status)')).not.to.include('restoring');
    expect([stage.model.requests.length, await complaints()]).to.eql([2, []]);
  });

  it('follows the thread and user of committed renders only, and mixes none up', async () => {
    await render(`{ threadId: 'one', userId: 'ann' }`);
    (await ask('Secret')).text('Kept').end();
    await shows('Kept');
    await becomes('idle');

    await run(`renderInTransition({ options: () => ({ threadId: 'never' }), suspends: true })`);
    await holds('probe.suspensions > 0');
    expect(await run('probe.chat.getMessageHistory()')).to.have.length(2);

    await run('probe.commits = []');
    await render(`{ threadId: 'one', userId: 'bob' }`);
    await becomes('idle');
    expect(await run(`probe.commits.map(({ text }) => text).join('')`)).to.equal('');

    await render(`{ threadId: 'two', userId: 'ann' }`, `onCommit: (chat) => chat.send('Early')`);
    expect((await stage.model.next()).lines).to.eql(['user: Early']);
    await shows('Early');
    expect(await run('probe.chat.threadId')).to.equal('two');
    expect(await complaints()).to.eql([]);
  });

  it('keeps the caret while a reply streams, and hydrates in React and Vue', async () => {
    await render('{}');
    const reply = await ask('Hi');
    await expectCaretToStay(reply);
    expect(await run('probe.chat.state.mode')).to.equal('worker');
    await until(async () => (await tab.dump()).includes('abcd'));

    for (const hydrate of ['hydrate', 'hydrateVue']) {
      await page.reload();
      await run(`${hydrate}('${MARKUP}'); probe.sent = document.querySelector('main')`);
      await shows('[b][c]');
      await holds(`document.querySelector('textarea').value === 'abcd'`);
      expect(await run('probe.sent.isConnected'), hydrate).to.equal(true);
      expect(await complaints(), hydrate).to.eql([]);
    }
    await run(`probe.chat.draft.text = ''`);
    await expectCaretToStay(reply);
    expect(await run('probe.chat.draft.text')).to.equal('abcd');
  });

  it('names an object that would open the thread anew for ever', async () => {
    await render(`{ worker: 'off', redactor: { redact: (text) => text } }`);
    expect(await holds('probe.complaints[1]')).to.include('`redactor` is new at every render');
    expect((await complaints())[0]).to.include('`redactor` keeps being made anew');
  });
});
