import { expect } from 'chai';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../scripts/run.js';
import { freePort, nextReply } from '../backends/support.js';
import { startSite } from '../e2e/support/site.js';
import { useStage } from '../e2e/support/stage.js';
import { until } from '../support/builders.js';
import { AnyChat, checkServerRendered, startApp } from './server-rendered.js';
import { installApp, run, SLOW } from './support.js';

const NEXT = 'node_modules/next/dist/bin/next';

/** Turbopack is the default. `THREADKEEP_NEXT_FLAGS=--webpack` runs the same checks under webpack. */
const FLAGS = process.env.THREADKEEP_NEXT_FLAGS?.split(' ') ?? [];

/** With `THREADKEEP_NEXT_ASSETS=1`, the same server gives the scripts by another name, as a CDN would. */
const ASSETS_ELSEWHERE = {
  'next.config.js': `export default {
    assetPrefix: 'http://localhost:' + process.env.PORT,
    allowedDevOrigins: ['127.0.0.1'],
    headers: () => [
      { source: '/_next/:path*', headers: [{ key: 'access-control-allow-origin', value: '*' }] },
    ],
  };`,
};

/** One component defines the elements, while the chat's own waits to be hydrated. */
const LATE_PAGE = {
  'app/late/page.tsx': `
    'use client';
    import { Suspense, use } from 'react';
    import { AgentChat } from 'threadkeep/react';
    const tools = [{ name: 'look_up', execute: () => 1 }];
    function Late() {
      const hydration = Reflect.get(globalThis, 'hydration');
      if (hydration) use(hydration);
      return <AgentChat layout="drawer" waitForUser userId="a" tools={tools} />;
    }
    export default function Page() {
      return <Suspense><Late /></Suspense>;
    }`,
};

describe('the Next.js app', function () {
  this.timeout(SLOW);
  let folder, provider, model, port, app;
  before(async () => {
    const files = { ...LATE_PAGE, ...(process.env.THREADKEEP_NEXT_ASSETS && ASSETS_ELSEWHERE) };
    port = await freePort();
    [folder, provider] = [await installApp('demo/next', files), await startSite()];
    model = { requests: provider.model.requests, next: () => nextReply(provider.model) };
  });
  after(() => provider?.close());
  const stage = useStage();

  async function start(...args) {
    const env = { OPENAI_BASE_URL: `${provider.origin}/v1`, OPENAI_API_KEY: 'test', PORT: port };
    app = await startApp(folder, [NEXT, ...args, '--hostname', '127.0.0.1'], env);
  }

  async function signIn(page, name = randomUUID()) {
    await page.goto(app.origin);
    await page.type('[name=name]', name);
    await page.keyboard.press('Enter');
    await page.waitForSelector('agent-chat[status=idle] >>> textarea');
  }

  const check = () =>
    checkServerRendered(stage, {
      origin: () => app.origin,
      model: () => model,
      prepare: signIn,
      home: '/chat',
      pathOf: (id) => `/chat/${id}`,
      late: { path: '/late', settings: { layout: 'drawer', userId: 'a', tools: ['look_up'] } },
    });

  it('has a chat of under 40 lines, and the guide shows its files as they are', () => {
    const read = (path) => readFileSync(join(root, path), 'utf8');
    expect(read('demo/next/app/chat/chat.tsx').split('\n').length).to.be.below(40);
    const blocks = [...read('docs/nextjs.md').matchAll(/`(app\/\S+)`:\n\n```tsx?\n(.*?)```/gs)];
    expect(blocks).to.have.length(read('docs/nextjs.md').match(/```tsx?\n/g).length);
    for (const [, path, code] of blocks) expect(code).to.equal(read(`demo/next/${path}`));
  });

  describe('in production', () => {
    before(async () => {
      await run(folder, 'env', `PORT=${port}`, process.execPath, NEXT, 'build', ...FLAGS);
      await start('start');
    });
    after(() => app?.stop());
    check();

    it('shows a chat from its table on another device, to its own user alone', async () => {
      const chat = new AnyChat((await stage.tab()).page);
      await signIn(chat.page, 'ann');
      await chat.ask('Where is my order?');
      (await model.next()).text('On its way.').end();
      await chat.shows('On its way.');
      await chat.becomes('idle');
      const url = `${app.origin}/chat/${await chat.run((element) => element.threadId)}`;

      for (const [name, count] of Object.entries({ ann: 1, bob: 0 })) {
        const device = await stage.browser.createBrowserContext();
        const other = new AnyChat((await stage.tab(device)).page);
        await signIn(other.page, name);
        await other.goto(url);
        await other.page.waitForSelector('>>> textarea');
        if (count) await other.shows('On its way.');
        expect(await other.count('On its way.')).to.equal(count);
      }
      expect((await fetch(`${app.origin}/api/chat`)).status).to.equal(401);
    });

    describe('the copilot', () => {
      let chat, page;
      beforeEach(async () => {
        chat = new AnyChat(({ page } = await stage.tab()).page);
        await signIn(page);
        await chat.goto(`${app.origin}/projects/website`);
      });
      const pick = async (value) => (await page.waitForSelector('>>> select')).select(value);
      const pageText = () => page.$eval('main', (main) => main.innerText);
      async function visit(id, heading) {
        await page.click(`a[href="/projects/${id}"]`);
        await until(async () => (await pageText()).startsWith(heading));
      }

      it('keeps a queued message and its tool with the project that it was sent on', async () => {
        await chat.ask('Hello');
        const first = (await model.next()).text('Hello to ');
        await chat.shows('Hello to');
        await pick('gpt-4.1');
        await page.click('>>> [role=switch]');
        await chat.ask('Add a task');
        await chat.composerEmpties();
        await visit('office', 'Office move');
        await pick('gpt-4.1-mini');
        await chat.reload();
        first.text('you.').end();

        const second = await model.next();
        const offered = second.body.tools.map((tool) => tool.function.name);
        expect(offered).to.have.members(['add_task', 'write_document']);
        second.call('call-1', 'add_task', { title: 'Choose a font' }).end('tool_calls');
        await chat.press('Approve');
        const third = await model.next();
        third.text('It is added.').end();
        await chat.shows('It is added.');

        expect(first.body.model).to.equal('gpt-4.1-mini');
        expect(first.lines[0]).not.to.include('one sentence');
        for (const { body, lines } of [second, third]) {
          expect(body.model).to.equal('gpt-4.1');
          expect(lines[0]).to.include('New website').and.include('one sentence');
        }
        expect(third.lines.at(-1)).to.equal('tool: {"addedTo":"New website"}');
        expect(await pageText())
          .to.include('Office move')
          .and.include('No tasks yet');
        await visit('website', 'New website');
        expect(await pageText()).to.include('Choose a font');

        await chat.ask('And another');
        (await model.next())
          .call('call-2', 'add_task', { title: 'Buy a domain' })
          .end('tool_calls');
        (await model.next()).text('So is that.').end();
        await until(async () => (await pageText()).includes('Buy a domain'));
      });

      it('shows a document that it writes in a panel', async () => {
        await chat.ask('Write a brief');
        const brief = { id: 'brief', title: 'The brief', content: '# Launch in May' };
        (await model.next()).call('call-1', 'write_document', brief).end('tool_calls');
        (await model.next()).text('It is written.').end();
        await chat.shows('It is written.');
        await chat.press('The brief');
        await until(() =>
          chat.run(() => {
            const panel = find('section[part=artifact]');
            return panel && textIn(panel).includes('Launch in May');
          }),
        );
      });

      it('refuses a model that is not on the route’s list', async () => {
        const before = model.requests.length;
        await chat.run((element) => element.send('Hi', { options: { model: 'o1-pro' } }));
        await chat.shows('expected one of');
        expect(model.requests).to.have.length(before);
      });
    });
  });

  describe('in development', () => {
    before(async () => {
      await start('dev', ...FLAGS);
      // Each route is compiled at its first request, which takes longer than a check waits.
      for (const path of ['/chat', '/chat/id', '/api/chat', '/api/chat/id', '/late'])
        await fetch(app.origin + path);
    });
    after(() => app?.stop());
    check();
  });
});
