// The checks that every framework with server rendering has to pass.
import { expect } from 'chai';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { freePort } from '../backends/support.js';
import { Chat } from '../e2e/support/chat.js';
import { Shell } from '../e2e/support/shell.js';
import { until } from '../support/builders.js';
import { ENVIRONMENT, expectReplyToSurvive } from './support.js';

/** A tab whose chat is either element, with or without a list of threads. */
export class AnyChat extends Shell {
  override restored = Chat.prototype.restored;
}

/** Runs a Node program that listens on `PORT`, and resolves once it answers. */
export async function startApp(cwd, args, env = {}) {
  const port = env.PORT ?? (await freePort());
  const options = {
    cwd,
    detached: true,
    env: { ...ENVIRONMENT, ...env, HOST: '127.0.0.1', PORT: port },
  };
  const child = spawn(process.execPath, args, {
    ...options,
    stdio: ['ignore', 'ignore', 'inherit'],
  });
  const exited = once(child, 'exit');
  const origin = `http://127.0.0.1:${port}`;
  while (!(await fetch(origin).catch(() => false))) {
    if (child.exitCode !== null) throw new Error(`${args.join(' ')} ended with ${child.exitCode}.`);
    await new Promise((resolve) => setTimeout(resolve, 100));
  }
  // Asked politely, a server waits for replies that a failed test has left open.
  return { origin, stop: () => (process.kill(-child.pid, 'SIGKILL'), exited) };
}

/**
 * Call in a `describe`.
 *
 * - `home` is the chat's page with no id, and `pathOf` gives a thread's.
 * - The page at `late.path` hydrates only once `window.hydration` resolves, and has by then defined
 *   the elements. `late.settings` are properties that it gives the chat, with tools by name.
 * - `prepare` gets each new tab before it is used.
 */
export function checkServerRendered(stage, { home, pathOf, late, ...app }) {
  const { origin = () => stage.site.origin, model = () => stage.model, prepare } = app;
  let chat, complaints;
  const isAt = (path) => until(() => chat.page.url() === origin() + path);
  const threadId = () => chat.run((element) => element.threadId);
  async function exchange(question) {
    await chat.ask(question);
    (await model().next()).text(`${question} is answered.`).end();
    await chat.shows(`${question} is answered.`);
    await chat.becomes('idle');
    return threadId();
  }
  async function open(path) {
    await chat.goto(origin() + path);
    await chat.page.waitForSelector('>>> textarea');
  }

  describe('rendered on a server', () => {
    beforeEach(async () => {
      chat = new AnyChat((await stage.tab()).page);
      complaints = [];
      chat.page.on('console', (message) => {
        if (/threadkeep:|hydrat/i.test(message.text())) complaints.push(message.text());
      });
      await prepare?.(chat.page);
    });

    it('gives the first thread a URL, and keeps its reply through a reload in the worker', async () => {
      await open(home);
      await chat.run(() => void (window.composer = find('textarea')));
      await chat.ask('Hello');
      await isAt(pathOf(await threadId()));
      expect(await chat.run(() => window.composer.matches(':focus'))).to.equal(true);
      await expectReplyToSurvive(chat, model());
      expect(complaints).to.eql([]);
    });

    it('follows Back and Forward, and stays where it is on a page with no id', async () => {
      await open(home);
      const first = await exchange('Apple');
      await isAt(pathOf(first));
      await chat.run((element) => element.newThread());
      const second = await exchange('Banana');
      await isAt(pathOf(second));

      await chat.run(() => history.back());
      await chat.shows('Apple is answered.');
      expect([await threadId(), await chat.count('Banana')]).to.eql([first, 0]);
      await chat.run(() => history.forward());
      await chat.shows('Banana is answered.');
      expect([await threadId(), await chat.count('Apple')]).to.eql([second, 0]);

      await chat.run((element, id) => element.openThread(id), first);
      await isAt(pathOf(first));
      await open(home);
      await chat.shows('Apple is answered.');
      await open(pathOf(second));
      await chat.shows('Banana is answered.');
      expect(complaints).to.eql([]);
    });

    it('does not start before it is hydrated, however late that is', async () => {
      await chat.page.evaluateOnNewDocument(
        'window.hydration = new Promise((resolve) => (window.hydrate = resolve))',
      );
      await chat.page.goto(origin() + late.path);
      await chat.page.waitForSelector('agent-chat:defined, agent-boundary:defined');
      const early = await chat.run(async (element) => {
        // An element starts within a microtask of being defined.
        await new Promise(requestAnimationFrame);
        element.addController({
          hostUpdate() {
            const { layout, userId, tools } = element;
            window.first ??= { layout, userId, tools: tools?.map(({ name }) => name) };
          },
        });
        return { hasStarted: element.hasUpdated, threadId: element.threadId };
      });
      expect(early).to.eql({ hasStarted: false, threadId: '' });

      await chat.run(() => window.hydrate());
      expect(await until(() => chat.run(() => window.first))).to.deep.include(late.settings);
      expect(complaints).to.eql([]);
    });
  });
}
