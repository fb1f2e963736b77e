import { expect } from 'chai';
import { build } from 'esbuild';
import { root } from '../../scripts/run.js';
import { until } from '../support/builders.js';
import { Shell, shellPage } from './support/shell.js';
import { SCRIPT } from './support/site.js';
import { useStage } from './support/stage.js';

const ENDPOINT = '/v1/chat/completions';

describe('A product’s own view', () => {
  const stage = useStage();

  for (const [attribute, seen] of [
    ['redact="email phone card"', 'for [email]'],
    ['confidential', 'for ann@example.com'],
  ]) {
    it(`gets an error’s body back from storage under ${attribute}`, async () => {
      const chat = await Shell.open(stage, shellPage(attribute));
      await chat.ask('Hi');
      const body = { bill: 'for ann@example.com' };
      (await stage.model.next()).fail(402, body, { 'retry-after': '7200' });
      await chat.shows('The usage limit has been reached. Retry in');
      await chat.reload();
      const error = await chat.run(({ conversation }) => conversation.state.turns[0].turn.error);
      expect(error).to.deep.include({ code: 'quota', status: 402, body: { bill: seen } });
      expect(error.retryAt).to.be.closeTo(Date.now() + 7_200_000, 60_000);
      expect(await chat.dump()).not.to.include('ann@example.com');
    });
  }

  it('can be added by `use`, and can send', async () => {
    const chat = await Shell.open(stage, shellPage());
    await chat.run((chat) => {
      const error = ({ status }, { send }) =>
        Object.assign(document.createElement('button'), {
          textContent: 'Get help',
          onclick: () => send(`Help with ${status}`),
        });
      chat.use({ renderers: { error } });
      chat.addEventListener('threadkeep-error', ({ detail }) => (globalThis.heard = detail.error));
    });
    await chat.ask('Hi');
    (await stage.model.next()).fail(400, { field: 'age' });
    await chat.press('Get help');
    expect((await stage.model.next()).lines.at(-1)).to.include('Help with 400');
    expect(await chat.run(() => globalThis.heard.body)).to.eql({ field: 'age' });
  });

  const APPS = {
    React: `import { createElement as h } from 'react';
      import { createRoot } from 'react-dom/client';
      import { AgentChat } from './src/entries/react.ts';
      const error = ({ error, retry }) => h('button', { onClick: retry }, 'Upgrade ' + error.body.plan);
      createRoot(app).render(h(AgentChat, { endpoint: '${ENDPOINT}', worker: 'off', components: { error } }));`,
    Vue: `import { createApp, h } from 'vue';
      import './src/entries/agent-chat.ts';
      import { useComponents } from './src/entries/vue.ts';
      const error = ({ error, retry }) => h('button', { onClick: retry }, 'Upgrade ' + error.body.plan);
      const { renderers, Views } = useComponents({ error });
      const chat = { endpoint: '${ENDPOINT}', worker: 'off', '.renderers': renderers };
      createApp(() => [h('agent-chat', chat), h(Views)]).mount(app);`,
  };
  for (const [name, contents] of Object.entries(APPS)) {
    it(`of an error can be a ${name} component`, async () => {
      const options = { bundle: true, format: 'esm', write: false, logLevel: 'error' } as const;
      const { outputFiles } = await build({ ...options, stdin: { contents, resolveDir: root } });
      stage.site.routes['/app.js'] = outputFiles[0].text;
      const page = '<div id="app"></div><script type="module" src="/app.js"></script>';
      const chat = await Shell.open(stage, page);
      await chat.ask('Hi');
      (await stage.model.next()).fail(402, { plan: 'free' });
      await chat.shows('Upgrade free');
      expect(await chat.run(() => findAll('.notice').length)).to.equal(0);
      await chat.press('Upgrade free');
      (await stage.model.next()).text('Hello').end();
      await chat.shows('Hello');
      await until(() => chat.run(() => !document.querySelector('button')));
    });
  }
});

describe('makeTitle', () => {
  const stage = useStage();

  it('names a thread whose answer used a backend’s tool, over its placeholder', async () => {
    const rows = { title: 'New chat', messages: [] };
    stage.site.routes['/rows'] = (_, response) => response.end(JSON.stringify(rows));
    stage.site.routes['/title'] = async (request, response) => {
      rows.title = Buffer.concat(await request.toArray()).toString();
      response.end();
    };
    const script = `<script type="module">
      const rows = async () => (await fetch('/rows')).json();
      Object.assign(document.querySelector('agent-chat'), {
        history: {
          list: async () => ({ threads: [{ id: 't', title: (await rows()).title }] }),
          load: rows,
          rename: (id, body) => fetch('/title', { method: 'POST', body }),
        },
        makeTitle: (messages, { title }) => 'Weather, not ' + title,
      });
    </script>`;
    const chat = await Shell.open(stage, shellPage('protocol="ai-sdk" thread-id="t"', script));
    await chat.lists(['New chat']);
    await chat.ask('Rain?');
    const call = { toolCallId: 'c', toolName: 'weather', providerExecuted: true };
    (await stage.model.next())
      .event({ type: 'tool-input-available', ...call, input: {} })
      .event({ type: 'tool-output-available', ...call, output: 'dry' })
      .event({ type: 'text-delta', id: 't', delta: 'No.' })
      .event({ type: 'finish' })
      .response.end();
    await chat.lists(['Weather, not New chat']);
    expect(rows.title).to.equal('Weather, not New chat');
  });
});

describe('A read-only chat', () => {
  const stage = useStage();
  const PAGES = {
    '<agent-chat>': shellPage(),
    '<agent-boundary>': `${SCRIPT}<agent-boundary endpoint="${ENDPOINT}">
      <thread-list></thread-list><message-list></message-list><message-input></message-input>
    </agent-boundary>`,
  };
  const setReadOnly = (chat, is) =>
    chat.run((chat, is) => chat.toggleAttribute('read-only', is), is);
  const controlsOf = (chat) =>
    chat.run(() =>
      findAll('button, textarea, input:not([type=search])')
        .filter((each) => each.checkVisibility() && !each.closest('.row, .bottom'))
        .map((each) => each.ariaLabel ?? textIn(each).trim()),
    );
  const addTool = (chat, needsApproval) =>
    chat.run((chat, needsApproval) => {
      const execute = () => (globalThis.runs = (globalThis.runs ?? 0) + 1);
      chat.tools = [{ name: 'book', description: 'Books', needsApproval, execute }];
    }, needsApproval);

  for (const [name, page] of Object.entries(PAGES)) {
    it(`as ${name} can be read and stepped through, and not changed`, async () => {
      const chat = await Shell.open(stage, page);
      await addTool(chat, true);
      await chat.ask('Where to?');
      (await stage.model.next()).text('Lisbon').end();
      await chat.press('Regenerate');
      (await stage.model.next()).text('Porto').end();
      await chat.shows('Porto');
      await chat.ask('When?');
      (await stage.model.next()).fail(400, {});
      await chat.becomes('error');
      await chat.ask('Book it');
      (await stage.model.next()).call('a', 'book', { town: 'Porto' }).end('tool_calls');
      await chat.becomes('awaiting-input');
      await setReadOnly(chat, true);
      await chat.shows('Needs approval: book');
      await chat.shows('Porto');
      expect([...new Set(await controlsOf(chat))]).to.eql([
        'Previous version',
        'Next version',
        'Copy',
      ]);
      await chat.audit();

      const before = await chat.history();
      const codes = await chat.run(async (chat) => {
        const { conversation } = chat;
        const [{ turn }] = conversation.state.turns;
        const message = { role: 'user', contents: [{ type: 'text', text: 'More' }] };
        const calls = [
          ...[['send', 'More'], ['edit', turn.id, 'More'], ['regenerate', turn.id], ['retry']],
          ...[['rate', turn.id, 'up'], ['approve', 'a'], ['reject', 'a'], ['stop']],
          ...[
            ['setAgentState', 1],
            ['choose', 'deep', true],
            ['appendMessages', [message]],
          ],
        ];
        const codes = [await chat.appendUserMessage(message).catch(({ code }) => code)];
        for (const [name, ...values] of calls) {
          const reported = () => conversation.state.problem?.code;
          codes.push(await conversation[name](...values).then(reported, ({ code }) => code));
        }
        return codes;
      });
      expect(codes).to.eql(Array(12).fill('read-only'));
      expect([await chat.history(), stage.model.requests.length]).to.eql([before, 4]);
      await chat.press('Previous version');
      await chat.shows('Lisbon');
    });
  }

  it('offers only exports in a thread list', async () => {
    const chat = await Shell.open(stage, PAGES['<agent-boundary>']);
    await chat.seed([['Trip']]);
    await chat.lists(['Trip']);
    await setReadOnly(chat, true);
    for (const opener of ['.row .options', '[data-key=transfer]']) {
      await chat.run((_, opener) => find(opener).click(), opener);
      await chat.sees('[role=menuitem]');
      const items = await chat.run(() =>
        findAll('[role=menuitem]').map((item) => textIn(item).trim()),
      );
      expect(items.map((item) => item.split(' ')[0])).to.eql(['Export', 'Export']);
    }
  });

  it('runs no tool and sends nothing queued, until it may again', async () => {
    const chat = await Shell.open(stage, shellPage());
    await addTool(chat, false);
    await chat.ask('Book it');
    const reply = (await stage.model.next()).text('Booking');
    await chat.shows('Booking');
    await chat.ask('Thanks');
    await chat.shows('Waiting to send');
    await setReadOnly(chat, true);
    reply.call('a', 'book').end('tool_calls');
    await chat.becomes('awaiting-input');
    await chat.run((chat) => chat.conversation.resume());
    expect(await controlsOf(chat)).to.eql([]);
    expect([await chat.run(() => globalThis.runs), stage.model.requests.length]).to.eql([
      undefined,
      1,
    ]);

    await setReadOnly(chat, false);
    const second = (await stage.model.next()).text('Booked');
    await setReadOnly(chat, true);
    second.end();
    await chat.becomes('queued');
    await chat.run((chat) => chat.conversation.resume());
    expect([await chat.run(() => globalThis.runs), stage.model.requests.length]).to.eql([1, 2]);
    await setReadOnly(chat, false);
    expect((await stage.model.next()).lines.at(-1)).to.equal('user: Thanks');
  });
});
