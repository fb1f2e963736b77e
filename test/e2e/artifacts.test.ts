import { expect } from 'chai';
import { readFile } from 'node:fs/promises';
import { until } from '../support/builders.js';
import { Shell } from './support/shell.js';
import { useStage } from './support/stage.js';

const guide = await readFile(new URL('../../docs/answers.md', import.meta.url), 'utf8');
const PAGE = `<meta name="viewport" content="width=device-width">${/```html\n(.*?)```/s.exec(guide)[1]}`;
const PANEL = 'section[part=artifact]';
const report = (content) => ({ id: 'report', title: 'Report', content });

describe('An artifact', () => {
  const stage = useStage();

  const panelShows = (chat, words) =>
    until(async () =>
      (await chat.run((_, panel) => find(panel) && textIn(find(panel)), PANEL))?.includes(words),
    );

  async function write(chat, callId, artifact) {
    await chat.ask('Write');
    (await stage.model.next()).call(callId, 'write', artifact).end('tool_calls');
    (await stage.model.next()).text(`Wrote ${callId}`).end();
    await chat.shows(`Wrote ${callId}`);
    await chat.becomes('idle');
  }

  it('opens beside the chat, and grows through a reload and in a second tab', async () => {
    const chat = await Shell.open(stage, PAGE);
    await chat.ask('Write');
    const reply = await stage.model.next();
    const add = (text, more = {}) => {
      const call = { index: 0, ...more, function: { ...more.function, arguments: text } };
      reply.event({ choices: [{ delta: { tool_calls: [call] } }] });
    };
    add('{"id":"report","title":"Report","content":"# Tides\\n\\nThe moon', {
      id: 'call',
      function: { name: 'write' },
    });
    await panelShows(chat, 'The moon');
    const [panel, messages] = [await chat.box(PANEL), await chat.box('message-list')];
    expect(panel.left).to.be.at.least(messages.right - 1);
    await panelShows(await chat.reload(), 'The moon');
    const second = await Shell.open(stage);
    add(' **pulls**."}');
    reply.end('tool_calls');
    (await stage.model.next()).text('Done').end();
    await panelShows(second, 'The moon pulls.');
    await second.becomes('idle');
    await second.audit();

    await second.press('Close the panel');
    await (await second.reload()).shows('Done');
    expect(await second.isVisible(PANEL)).to.equal(false);
  });

  it('has its versions along the branch, also from before the window of turns', async () => {
    const chat = await Shell.open(stage, PAGE);
    await write(chat, 'one', report('First draft'));
    await chat.run((element) => {
      const say = (role) => ({ role, contents: [{ type: 'text', text: 'More' }] });
      return element.appendMessages(Array(150).fill(['user', 'assistant']).flat().map(say));
    });
    await write(chat, 'two', report('Second draft'));
    await panelShows(await chat.reload(), '2/2');
    await chat.click('.header .step');
    await panelShows(chat, 'First draft');
    await panelShows(await chat.reload(), 'First draft');
  });

  it('is marked as unfinished if its reply is cut short', async () => {
    const chat = await Shell.open(stage, PAGE);
    await chat.ask('Write');
    const call = { id: 'call', function: { name: 'write', arguments: '{"content":"The moon ' } };
    (await stage.model.next()).event({ choices: [{ delta: { tool_calls: [call] } }] });
    await panelShows(chat, 'The moon');
    expect(await chat.count('Unfinished')).to.equal(0);
    await chat.press('Stop');
    await panelShows(chat, 'Unfinished');
    await panelShows(await chat.reload(), 'Unfinished');
  });

  it('can be copied and downloaded', async () => {
    const chat = await Shell.open(stage, PAGE);
    const content = 'print("~~~")\n';
    await write(chat, 'one', {
      id: 'a',
      title: 'hello',
      type: 'code',
      language: 'python',
      content,
    });
    await chat.run(() => {
      navigator.clipboard.write = async ([item]) =>
        void (globalThis.copied = await (await item.getType('text/plain')).text());
      HTMLAnchorElement.prototype.click = async function () {
        globalThis.saved = [this.download, await (await fetch(this.href)).text()];
      };
    });
    await chat.click('.header [aria-label=Copy]');
    await chat.click('[aria-label=Download]');
    expect(await until(() => chat.run(() => globalThis.saved))).to.eql(['hello.py', content]);
    expect(await chat.run(() => globalThis.copied)).to.equal(content);
  });

  it('covers a phone’s chat only when asked, and Escape returns to its card', async () => {
    const chat = await Shell.open(stage, PAGE, { width: 320, height: 640 });
    await write(chat, 'one', report('First draft'));
    expect(await chat.isVisible(PANEL)).to.equal(false);
    await chat.click('threadkeep-artifact-card');
    await chat.focuses('section');
    expect((await chat.box(PANEL)).width).to.equal((await chat.box('.panel')).width);
    await chat.audit();
    await chat.keys('Escape');
    await until(async () => (await chat.focused()).startsWith('Report'));
  });

  it('runs a page with no origin, and lets it reach nothing', async () => {
    const url = `${stage.site.origin}/leak`;
    const leaks = [];
    stage.site.routes['/leak'] = (request, response) => (leaks.push(request.url), response.end());
    const content = `<img src="${url}"><script>
      addEventListener('securitypolicyviolation', (event) => top.postMessage(event.effectiveDirective, '*'));
      top.postMessage(origin, '*');
      fetch('${url}').catch(() => (top.postMessage('refused', '*'), (location.href = '${url}')));
    </script>`;
    const chat = await Shell.open(stage, PAGE);
    await chat.run(() => {
      globalThis.heard = [];
      addEventListener('message', ({ data }) => globalThis.heard.push(data));
    });
    await write(chat, 'one', { id: 'a', title: 'Page', type: 'html', content });
    await until(() => chat.run(() => globalThis.heard.includes('refused')));
    expect(await chat.run(() => globalThis.heard)).to.include('null');
    // A navigation that is refused leaves the browser's error page in the frame.
    await until(() => chat.page.frames().some((frame) => frame.url().startsWith('chrome-error')));
    expect(leaks).to.eql([]);
    await chat.press('Show the source');
    await panelShows(chat, '<img');
  });
});
