import { randomBytes } from 'node:crypto';
import { mkdtemp, readdir, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { expect } from 'chai';
import { until } from '../support/builders.js';
import { crash, devtools, kill, setFrozen, stopWorkers } from './support/faults.js';
import { scenes, setUp } from './support/scenes.js';
import { chatPage } from './support/site.js';
import { launch, useStage } from './support/stage.js';

const HANGING_TOOL = setUp(`
  const execute = () => new Promise(() => (document.title = 'Running'));
  boundary.tools = [{ name: 'hang', execute }];`);

async function pathOfChunk(name) {
  const files = await readdir(new URL('../../dist/chunks', import.meta.url));
  return `/dist/chunks/${files.find((file) => file.startsWith(`${name}-`))}`;
}

describe('a fault that only Chromium can be told to have', () => {
  const stage = useStage();
  const { begin, exchange, journaled, expectInterrupted, expectSurvival } = scenes(stage);

  it('in a worker stopped mid-reply marks the reply as interrupted', async () => {
    const chat = await stage.open(chatPage());
    await begin(chat);
    await journaled(chat);
    await stopWorkers(chat);
    await expectInterrupted(chat);
    expect(await chat.attribute('mode')).to.equal('worker');
  });

  it('in a worker of an old release ends once the browser lets that worker rest', async () => {
    const path = '/dist/threadkeep-worker.js';
    stage.site.routes[path] = 'onmessage = ({ ports }) => ports[0].postMessage({ threadkeep: 0 })';
    const chat = await stage.open(chatPage());
    await chat.run(async () => {
      [window.registration] = await navigator.serviceWorker.getRegistrations();
      window.old = registration.active;
    });
    delete stage.site.routes[path];
    await stage.open();
    await until(async () => {
      if (await chat.run(() => !!registration.waiting)) await stopWorkers(chat);
      return chat.run(() => old.state === 'redundant');
    }, 30_000);
    await expectSurvival(await chat.reload());
  });

  it('in a browser killed mid-reply keeps the question and the partial answer', async () => {
    const userDataDir = await mkdtemp(join(tmpdir(), 'threadkeep-'));
    let browser = await launch({ userDataDir });
    try {
      stage.site.routes['/'] = chatPage();
      const chat = await (await stage.tab(browser)).goto(stage.site.origin);
      await exchange(chat, 'Earlier', 'Before');
      await begin(chat);
      await journaled(chat);
      await kill(browser);
      browser = await launch({ userDataDir });
      const restarted = await (await stage.tab(browser)).goto(stage.site.origin);
      await expectInterrupted(restarted);
      expect(await restarted.count('Before')).to.equal(1);
    } finally {
      await browser.close();
      await rm(userDataDir, { recursive: true, force: true, maxRetries: 5 });
    }
  });

  it('in a crashed tab that ran the reply is seen to by another', async () => {
    const runner = await stage.open(chatPage('worker="off"'));
    await begin(runner);
    await journaled(runner);
    const other = await stage.open();
    await crash(runner);
    await expectInterrupted(other);
  });

  it('in a crashed tab that ran a tool tells the model, and does not run it again', async () => {
    const runner = await stage.open(chatPage('worker="off"', HANGING_TOOL));
    await runner.ask('Go');
    (await stage.model.next()).call('a', 'hang').end('tool_calls');
    await until(async () => (await runner.page.title()) === 'Running');
    const other = await stage.open();
    await crash(runner);
    const next = await stage.model.next();
    expect(next.lines.at(-1)).to.contain('may or may not have run');
    next.text('Carried on').end();
    await other.shows('Carried on');
    expect(await other.page.title()).to.equal('Chat');
  });

  it('in a frozen tab that watches holds nothing up, and it catches up', async () => {
    const sleeper = await stage.open(chatPage());
    const reply = await begin(sleeper);
    const other = await stage.open();
    await setFrozen(sleeper, true);
    reply.text('omega').end();
    await other.becomes('idle');
    await exchange(other);
    await setFrozen(sleeper, false);
    await sleeper.shows('Yes, here');
    await sleeper.becomes('idle');
    expect(await sleeper.count('alpha omega')).to.equal(1);
  });

  it('in a frozen tab that runs the reply explains why Stop fails, until it closes', async () => {
    const runner = await stage.open(chatPage('worker="off"'));
    await begin(runner);
    await journaled(runner);
    const other = await stage.open();
    await setFrozen(runner, true);
    await other.press('Stop');
    await other.shows('open or close this site’s other tabs');
    await crash(runner);
    await expectInterrupted(other);
    expect(await other.count('other tabs')).to.equal(0);
  });

  it('in site data cleared mid-reply says so, and starts afresh', async () => {
    const chat = await stage.open(chatPage());
    await begin(chat);
    const { origin } = stage.site;
    await devtools(chat, 'Storage.clearDataForOrigin', { origin, storageTypes: 'all' });
    await stopWorkers(chat);
    await chat.shows('This chat was deleted');
    await chat.becomes('idle');
    expect(await exchange(chat)).to.eql(['user: Still there?']);
    expect(await chat.attribute('mode')).to.equal('worker');
    expect(await (await chat.reload()).history()).to.have.length(2);
  });

  describe('in storage that is full', () => {
    // Chromium remembers for a while how much room there is, so the quota is set first.
    const QUOTA = 400_000;
    const noise = () => randomBytes(QUOTA).toString('hex').replace(/.{60}/g, '$&\n\n');

    async function openCramped() {
      const chat = await stage.tab();
      const { origin } = stage.site;
      await devtools(chat, 'Storage.overrideQuotaForOrigin', { origin, quotaSize: QUOTA });
      stage.site.routes['/'] = chatPage(`history-budget="${QUOTA * 10}"`);
      await exchange(await chat.goto(origin), 'Earlier', 'Before');
      return chat;
    }

    async function expectSpilled(chat) {
      await chat.shows('Storage is full');
      await chat.becomes('idle');
      expect(await chat.attribute('mode')).to.equal('memory');
      expect((await exchange(chat)).slice(0, 2)).to.eql(['user: Earlier', 'assistant: Before']);
      await (await chat.reload()).shows('Before');
      expect(await chat.count('Still there?')).to.equal(0);
    }

    it('at the question sends it all the same', async () => {
      const chat = await openCramped();
      await chat.run((boundary, text) => {
        const blob = new Blob([text], { type: 'image/png' });
        return boundary.send([{ type: 'data', name: 'large.png', blob }]);
      }, noise());
      (await stage.model.next()).text('Seen').end();
      await chat.shows('Seen');
      await expectSpilled(chat);
      await exchange(chat, 'Small', 'Fits');
      expect(await chat.attribute('mode')).to.equal('worker');
    });

    async function outgrowStorage(chat) {
      const reply = await begin(chat);
      await journaled(chat);
      reply
        .event({ choices: [{ delta: { reasoning_content: noise() } }] })
        .text('omega')
        .end();
    }

    it('at the commit keeps the reply on screen', async () => {
      const chat = await openCramped();
      await outgrowStorage(chat);
      await chat.shows('omega');
      await expectSpilled(chat);
      await chat.shows('interrupted');
      expect((await chat.history()).slice(2)).to.eql(['user: Tell me', 'assistant: alpha ']);
    });

    it('at the commit keeps the whole reply, though another tab stores its beginning', async () => {
      const chat = await openCramped();
      await outgrowStorage(chat);
      await (await stage.open()).shows('interrupted');

      await chat.page.bringToFront();
      await chat.shows('Storage is full');
      await chat.shows('omega');
      expect(await chat.count('interrupted')).to.equal(0);
      expect((await chat.history()).at(-1).slice(0, 22)).to.equal('assistant: alpha omega');
    });
  });

  describe('in a part that fails to load', () => {
    async function withhold(name) {
      const path = await pathOfChunk(name);
      stage.site.routes[path] = (_, response) => response.writeHead(503).end();
      return () => delete stage.site.routes[path];
    }

    it('keeps the message if it is the engine, and sends once that is back', async () => {
      const restore = await withhold('engine');
      const chat = await stage.open(chatPage('worker="off"'));
      await chat.ask('Still there?');
      await until(() =>
        chat.run(() => find('[part=refusal]')?.textContent.includes('could not load')),
      );
      expect([await chat.draft(), stage.model.requests.length]).to.eql(['Still there?', 0]);
      restore();
      await chat.press('Send');
      expect((await stage.model.next()).lines).to.eql(['user: Still there?']);
    });

    it('still commits a dead run’s turn once the code for that is back', async () => {
      const chat = await stage.open(chatPage('worker="off"'));
      await begin(chat);
      await journaled(chat);
      const restore = await withhold('commands');
      await (await chat.reload()).shows('could not load');
      restore();
      await expectInterrupted(chat);
    });

    it('shows the answer as plain text if it is Markdown', async () => {
      await withhold('markdown');
      const chat = await stage.open(chatPage());
      await exchange(chat, 'Hi', '**Hello**');
      await chat.shows('could not load');
    });
  });
});
