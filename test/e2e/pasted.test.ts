import { expect } from 'chai';
import { execFileSync } from 'node:child_process';
import { mkdir, mkdtemp, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { root } from '../../scripts/run.js';
import { until } from '../support/builders.js';
import { stopWorkers } from './support/faults.js';
import { startHosted } from './support/hosted.js';
import { Shell } from './support/shell.js';
import { endSharedWorkers } from './support/shared-workers.js';
import { useStage } from './support/stage.js';

const read = (path) => readFile(new URL(`../../${path}`, import.meta.url), 'utf8');

describe('A chat that is pasted into a site', () => {
  const stage = useStage();
  let hosted, warnings;
  afterEach(() => hosted.close());

  async function visit(path = '/shoes') {
    const chat = await stage.tab();
    warnings = [];
    const isOurs = (line) => line.text().startsWith('Threadkeep');
    chat.page.on('console', (line) => isOurs(line) && warnings.push(line.text()));
    return chat.goto(hosted.shop.origin + path);
  }

  async function begin(chat) {
    await chat.ask('Hello');
    const reply = (await hosted.model.next()).text('Once ');
    await chat.shows('Once');
    return reply;
  }

  async function expectAnswer(chat, mode) {
    const before = hosted.model.requests.length;
    await chat.ask('Again');
    (await hosted.model.next()).text('The end').end();
    await chat.shows('The end');
    expect([await chat.attribute('mode'), hosted.model.requests.length]).to.eql([mode, before + 1]);
  }

  const setPolicy = (policy, body = hosted.page()) =>
    (hosted.shop.routes['/shoes'] = { body, headers: { 'content-security-policy': policy } });

  describe('by its tag alone', () => {
    beforeEach(async () => (hosted = await startHosted('tag')));

    for (const [name, arrange] of [
      ['a policy forbids blobs', () => setPolicy("worker-src 'self'")],
      [
        'the worker’s file is missing',
        () =>
          (hosted.team.routes['/dist/threadkeep-worker.js'] = (_, response) =>
            response.writeHead(404).end()),
      ],
    ]) {
      it(`runs in the page at once, and says why, if ${name}`, async () => {
        arrange();
        await expectAnswer(await visit(), 'page');
        expect(warnings.join()).to.match(/a reload interrupts them.*did not start\. Allow blob:/);
      }).timeout(14_000);
    }

    it('runs in the worker under Trusted Types, from a file without CORS', async () => {
      hosted.team.routes['/dist/threadkeep-worker.js'] = await read('dist/threadkeep-worker.js');
      setPolicy(
        "worker-src blob:; require-trusted-types-for 'script'; trusted-types lit-html threadkeep",
      );
      await expectAnswer(await visit(), 'worker');
      expect(warnings).to.eql([]);
    });

    it('marks the reply when its worker is ended, and starts another', async () => {
      const chat = await visit();
      const reply = await begin(chat);
      await endSharedWorkers(stage.browser);
      await until(() => reply.isClosed);
      await chat.shows('interrupted');
      await expectAnswer(chat, 'worker');
      expect(hosted.model.requests).to.have.length(2);
    });

    it('lets the last release’s worker finish, and asks the new one from then on', async () => {
      const chat = await visit();
      const reply = await begin(chat);
      hosted.shop.routes['/shoes'] = hosted.page().replace('/dist/', '/next/dist/');
      await chat.reload();
      reply.text('upon a time').end();
      await chat.shows('Once upon a time');
      await chat.becomes('idle');
      await expectAnswer(chat, 'worker');
      expect(hosted.team.requested).to.include('/next/dist/threadkeep-worker.js');
    });

    for (const [attributes, isSaved] of [
      ['resume="/again/{threadId}"', true],
      ['resume protocol="ai-sdk"', true],
      ['resume', false],
    ]) {
      it(`${isSaved ? 'does not warn' : 'warns'} of a reload with no worker and ${attributes}`, async () => {
        setPolicy("worker-src 'none'", hosted.page(attributes));
        expect(await (await visit()).attribute('mode')).to.equal('page');
        expect(warnings).to.have.length(isSaved ? 0 : 1);
      });
    }
  });

  describe('with a frame', () => {
    beforeEach(async () => (hosted = await startHosted('frame')));

    const frameOf = (chat) => chat.page.frames().find((frame) => frame.url().includes('frame'));
    /** Each file that the frame has stored. */
    const shelved = (chat) =>
      frameOf(chat).evaluate(`(async () => {
        const files = await (await caches.open('threadkeep-frame')).matchAll();
        return Promise.all(files.map((file) => file.text()));
      })()`);

    /** Ends a reply while the only open chat is another agent's, which does not read it. */
    async function endUnread(attributes = '') {
      hosted.shop.routes['/shoes'] = hosted.page(`${attributes} headers='{"x-key":"sesame-key"}'`);
      hosted.shop.routes['/hats'] = hosted.page('agent-id="other"');
      const chat = await visit();
      const reply = await begin(chat);
      await chat.goto(`${hosted.shop.origin}/hats`);
      reply.text('upon a time').end();
      return chat;
    }

    it('keeps a reply that nobody read beyond its worker’s life, sealed, until it is read', async () => {
      const chat = await endUnread();
      const [file] = await until(async () => (await shelved(chat)).length > 0 && shelved(chat));
      expect(file).not.to.match(/upon|sesame/);
      await stopWorkers(chat);
      await chat.goto(`${hosted.shop.origin}/shoes`);
      await chat.shows('Once upon a time');
      await until(async () => (await shelved(chat)).length === 0);
      expect(hosted.model.requests).to.have.length(1);
    });

    for (const policy of ['confidential', 'redact="email"']) {
      it(`stores nothing in the frame under ${policy}`, async () => {
        const chat = await endUnread(policy);
        // A later reply that may be stored shows that the first one's time has passed.
        hosted.shop.routes['/plain'] = hosted.page('agent-id="plain"');
        await chat.goto(`${hosted.shop.origin}/plain`);
        const later = await begin(chat);
        await chat.goto(`${hosted.shop.origin}/hats`);
        later.end();
        await until(async () => (await shelved(chat)).length > 0);
        await chat.goto(`${hosted.shop.origin}/plain`);
        await until(async () => (await shelved(chat)).length === 0);
        await chat.goto(`${hosted.shop.origin}/shoes`);
        await chat.shows('Once upon a time');
      });
    }

    it('gives a reply only to the site and the user that asked', async () => {
      const origins = [hosted.shop.origin, stage.site.origin];
      hosted.serveFrame({ origins });
      const chat = await visit();
      await begin(chat);
      const ref = await chat.run(({ threadId, conversation }) => {
        return { userId: 'anonymous', threadId, turnId: conversation.state.turns.at(-1).turn.id };
      });
      const isGiven = (tab, ref) =>
        tab.run(
          (_, ref) =>
            new Promise((resolve) => {
              const { port1, port2 } = new MessageChannel();
              port1.onmessage = ({ data }) => resolve(data.error ?? data.events !== undefined);
              const request = { threadkeepFrame: 1, task: { type: 'read', ref, from: 0 } };
              find('iframe').contentWindow.postMessage(request, '*', [port2]);
            }),
          ref,
        );
      const neighbour = await stage.open(hosted.page());
      expect([
        await isGiven(chat, ref),
        await isGiven(chat, { ...ref, userId: 'other' }),
        await isGiven(neighbour, ref),
      ]).to.eql([true, false, false]);
    });

    it('ends the request when the user changes, and tells the backend only of Stop', async () => {
      const { team } = hosted;
      team.routes['/stop'] = '{}';
      hosted.serveFrame({ endpoints: ['/v1/', '/stop'] });
      hosted.shop.routes['/shoes'] = hosted.page(`stop-url="${team.origin}/stop"`);
      const chat = await visit();
      const first = await begin(chat);
      await chat.run((boundary) => void (boundary.userId = 'next'));
      await until(() => first.isClosed);
      await chat.becomes('idle');
      expect(team.requested).not.to.include('/stop');
      await begin(chat);
      await chat.press('Stop');
      await until(() => team.requested.includes('/stop'));
    });

    it('refuses an endpoint that the frame does not name', async () => {
      hosted.serveFrame({ endpoints: ['/other'] });
      const chat = await visit();
      await chat.ask('Hello');
      await chat.shows('do not name');
      expect(hosted.model.requests).to.eql([]);
    });

    it('marks the reply when the frame’s worker is ended, and does not ask again', async () => {
      const chat = await visit();
      await begin(chat);
      await stopWorkers(chat);
      await chat.shows('interrupted');
      await expectAnswer(chat, 'worker');
      expect(hosted.model.requests).to.have.length(2);
    });

    it('still answers through a frame that may have no worker', async () => {
      const serve = hosted.team.routes['/threadkeep-frame.html'];
      hosted.team.routes['/threadkeep-frame.html'] = (request, response) =>
        serve(request, response.setHeader('content-security-policy', "worker-src 'none'"));
      await expectAnswer(await visit(), 'page');
      expect(warnings.join()).to.contain('allows it no service worker');
    });

    for (const [name, arrange] of [
      ['a policy forbids it', () => setPolicy("frame-src 'none'")],
      [
        'only dist is served',
        () =>
          (hosted.shop.routes['/shoes'] = hosted.page().replace('/threadkeep-frame', '/dist$&')),
      ],
    ]) {
      it(`runs in the page, and says why, if ${name}`, async () => {
        arrange();
        expect(await (await visit()).attribute('mode')).to.equal('page');
        expect(warnings.join()).to.match(/frame.*did not answer\. Serve both files/);
      });
    }
  });

  for (const [way, path] of [
    ['tag', '/dist/threadkeep-worker.js'],
    ['frame', '/threadkeep-frame.html'],
  ]) {
    it(`keeps a reply by the ${way} once ${path} is back from a failure`, async () => {
      hosted = await startHosted(way);
      const { routes } = hosted.team;
      routes[path] = (_, response) => response.writeHead(503).end();
      const chat = await visit();
      expect(await chat.attribute('mode')).to.equal('page');
      delete routes[path];
      if (way === 'frame') hosted.serveFrame();
      await chat.type('Hello');
      await until(async () => (await chat.attribute('mode')) === 'worker');
      await chat.page.keyboard.press('Enter');
      const reply = (await hosted.model.next()).text('Once ');
      await chat.shows('Once');
      await chat.goto(`${hosted.shop.origin}/hats`);
      reply.text('upon a time').end();
      await chat.shows('Once upon a time');
    });
  }

  for (const [index, way] of ['tag', 'frame'].entries()) {
    it(`as the guide has it, by the ${way}, follows the visitor to the next page`, async () => {
      hosted = await startHosted(way);
      const { shop, team, model } = hosted;
      const guide = (await read('docs/support-bubble.md'))
        .split('## A site that hosts no file')[1]
        .replaceAll('https://api.example.com', team.origin)
        .replaceAll('https://shop.example.com', shop.origin);
      const blocks = (language) =>
        guide
          .split(`\`\`\`${language}\n`)
          .slice(1)
          .map((rest) => rest.split('```')[0]);
      if (way === 'frame') {
        const folder = await mkdtemp(join(tmpdir(), 'threadkeep-'));
        await Promise.all([mkdir(join(folder, 'public')), mkdir(join(folder, 'node_modules'))]);
        await symlink(root, join(folder, 'node_modules/threadkeep'));
        await writeFile(join(folder, 'frame.mjs'), blocks('js')[0]);
        execFileSync(process.execPath, ['frame.mjs'], { cwd: folder });
        for (const name of ['threadkeep-frame.html', 'threadkeep-frame.js'])
          team.routes[`/${name}`] = await readFile(join(folder, 'public', name), 'utf8');
        await rm(folder, { recursive: true });
      }
      shop.routes['/shoes'] = shop.routes['/hats'] = blocks('html')[index];
      const chat = new Shell((await stage.tab()).page);
      await chat.page.goto(`${shop.origin}/shoes`);
      await chat.run(() => void (find('agent-chat').open = true));
      await chat.restored();
      const reply = await begin(chat);
      await chat.goto(`${shop.origin}/hats`);
      reply.text('upon a time').end();
      await chat.shows('Once upon a time');
      expect([await chat.attribute('mode'), model.requests.length]).to.eql(['worker', 1]);
    });
  }
});
