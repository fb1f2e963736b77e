import { expect } from 'chai';
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../scripts/run.js';
import { freePort, nextReply } from '../backends/support.js';
import { startSite } from '../e2e/support/site.js';
import { useStage } from '../e2e/support/stage.js';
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
