import { expect } from 'chai';
import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { root } from '../../scripts/run.js';
import { createThreadHandler, toNodeListener } from '../../src/entries/server.js';
import { createId } from '../../src/model/ids.js';
import { MemoryThreadRepository } from '../../src/storage/repository/memory-thread-repository.js';
import { until } from '../support/builders.js';
import { Shell } from './support/shell.js';
import { useStage } from './support/stage.js';

const LAUNCHER = '<script type="module" src="/dist/threadkeep-launcher.js"></script>';
const bubble = (attributes = '', more = '', inside = '') => `${LAUNCHER}
<meta name="viewport" content="width=device-width">
<agent-chat layout="bubble" endpoint="/v1/chat/completions" ${attributes}>${inside}</agent-chat>${more}`;

describe('The launcher script', () => {
  const stage = useStage();
  const scripts = () => stage.site.requested.filter((path) => path.endsWith('.js'));
  const isLoaded = (chat) => chat.run(() => Boolean(find('.launcher')));

  async function visit(body?, path = '/') {
    if (body) stage.site.routes[path] = body;
    const chat = new Shell((await stage.tab()).page);
    await chat.page.goto(stage.site.origin + path);
    await chat.sees('[part=launcher]');
    return chat;
  }

  const looks = (chat) =>
    chat.run(() => {
      const button = find('button[part=launcher]');
      const { backgroundColor, color, borderRadius, boxShadow } = getComputedStyle(button);
      const boxes = [button, find('svg', button)].map((each) => each.getBoundingClientRect());
      const places = boxes.flatMap(({ x, y, width }) => [x, y, width].map(Math.round));
      return [button.ariaLabel, backgroundColor, color, borderRadius, boxShadow, ...places];
    });

  it('draws a closed bubble alone, just where the kit will, and loads that on focus', async () => {
    const theme =
      '<style>agent-chat { --threadkeep-accent: teal; --threadkeep-offset: 2em }</style>';
    const chat = await visit(bubble('lang="ar" dir="rtl"', theme));
    await chat.audit();
    const before = await looks(chat);
    expect(scripts()).to.eql(['/dist/threadkeep-launcher.js']);
    expect(await chat.run(() => indexedDB.databases())).to.eql([]);
    await chat.keys('Tab');
    await until(() => chat.run(() => find('.launcher:focus')?.ariaLabel === 'فتح المحادثة'));
    expect(await looks(chat)).to.eql(before);
    expect(await chat.run(() => findAll('button').length)).to.equal(1);
  });

  it('opens on a press that outlasts the loading, with the properties that were set early', async () => {
    const early = `<script>document.querySelector('agent-chat').instructions = 'Be brief.'</script>`;
    const chat = await visit(bubble('', early, '<b slot="launcher">Help</b>'));
    expect([await chat.isVisible('b'), await chat.isVisible('svg')]).to.eql([true, false]);
    const { x, y } = await chat.box('button');
    await chat.page.mouse.move(x + 20, y + 20);
    await chat.page.mouse.down();
    await until(() => isLoaded(chat));
    await chat.page.mouse.up();
    await chat.focuses('Message');
    await chat.ask('Hi');
    expect((await stage.model.next()).lines).to.eql(['system: Be brief.', 'user: Hi']);
    await chat.page.reload();
    await chat.sees('textarea');
  });

  it('carries out early calls in order, and follows `open`', async () => {
    const chat = await visit(bubble());
    await chat.run(async (chat) => {
      const contents = [{ type: 'text', text: 'Welcome' }];
      await Promise.all([chat.appendMessages([{ role: 'assistant', contents }]), chat.send('Hi')]);
    });
    expect((await stage.model.next()).lines).to.eql(['assistant: Welcome', 'user: Hi']);
    const other = await visit(bubble('agent-id="other"'), '/other');
    await other.run((chat) => void (chat.open = true));
    await other.sees('textarea');
  });

  it('loads for a reply that is running or unread, of its own agent and user alone', async () => {
    const first = await visit(bubble());
    const waiting = await visit();
    await first.run((chat) => chat.send('Hi'));
    const reply = (await stage.model.next()).text('Half');
    const joined = await visit();
    await until(() => isLoaded(joined));
    reply.end();
    await waiting.sees('[part=unread]');
    await (await visit()).sees('[part=unread]');
    for (const attributes of ['agent-id="other"', 'user-id="bob"']) {
      const other = await visit(bubble(attributes), '/other');
      // This read is queued behind the launcher's own.
      await other.dump();
      expect(await other.run(() => customElements.get('agent-chat') === undefined)).to.equal(true);
    }
  });

  it('sends a message that was left in the queue', async () => {
    const chat = await visit(bubble());
    await chat.run((chat) => chat.getMessageHistory());
    await chat.page.setOfflineMode(true);
    await chat.run((chat) => chat.send('Later'));
    await chat.page.close();
    await visit();
    expect((await stage.model.next()).lines).to.eql(['user: Later']);
  });

  it('says that the kit did not load, and tries again', async () => {
    stage.site.routes['/dist/threadkeep.js'] = (_, response) => response.writeHead(503).end();
    const chat = await visit(bubble());
    await chat.click('[part=launcher]');
    await until(() => chat.run(() => textIn(find('[role=alert]')).includes('Press again')));
    delete stage.site.routes['/dist/threadkeep.js'];
    await chat.click('[part=launcher]');
    await chat.focuses('Message');
  });

  it('says why `open` did nothing, and opens when it is set again', async () => {
    stage.site.routes['/dist/threadkeep.js'] = (_, response) => response.writeHead(503).end();
    const chat = await visit(bubble());
    await chat.run((chat) => void (chat.open = true));
    await until(() => chat.run(() => textIn(find('[role=alert]')).includes('did not load')));
    expect(await chat.run((chat) => [chat.open, find('button').ariaBusy])).to.eql([false, null]);
    delete stage.site.routes['/dist/threadkeep.js'];
    await chat.run((chat) => void (chat.open = true));
    await chat.sees('textarea');
  });

  it('takes `use`, and its remover, without loading the kit', async () => {
    const chat = await visit(bubble());
    await chat.run((chat) => {
      const add = (name) => chat.use({ tools: [{ name, execute: () => 1 }] });
      add('gone')();
      add('kept');
      window.remove = add('later');
    });
    await chat.dump();
    expect(scripts()).to.eql(['/dist/threadkeep-launcher.js']);
    for (const names of [['kept', 'later'], ['kept']]) {
      await chat.run((chat) => chat.send('Hi'));
      const reply = await stage.model.next();
      expect(reply.body.tools.map((each) => each.function.name)).to.eql(names);
      reply.text('Hello').end();
      await chat.becomes('idle');
      await chat.run(() => window.remove());
    }
  });

  it('is all that the classic loader fetches for a closed bubble', async () => {
    const loader = '<script src="/dist/threadkeep-loader.js"></script>';
    const chat = await visit(bubble().replace(LAUNCHER, loader));
    await chat.dump();
    expect(scripts()).to.eql(['/dist/threadkeep-loader.js', '/dist/threadkeep-launcher.js']);
    await chat.click('[part=launcher]');
    await chat.focuses('Message');
  });

  it('finds an unread reply under the account that is signed in, and shows it to no other', async () => {
    let user = 'ann';
    const id = createId();
    const repository = new MemoryThreadRepository({ root: () => id });
    const threads = createThreadHandler({ repository, identify: () => user });
    stage.site.routes['/threads'] = toNodeListener(threads);
    const first = await visit(bubble('remote="/threads"'));
    await first.run((chat) => chat.send('Hi'));
    (await stage.model.next()).text('For Ann').end();
    await first.sees('[part=unread]');
    await first.page.close();
    const ann = await visit();
    await ann.sees('[part=unread]');
    await ann.page.close();
    user = 'bob';
    const bob = await visit();
    await until(async () => (await bob.attribute('sync')) === 'synced');
    await bob.dump();
    expect(await bob.isVisible('[part=unread]')).to.equal(false);
    await bob.click('.launcher');
    await bob.becomes('idle');
    expect(await bob.history()).to.eql([]);
  });

  const pushTo = (chat, threadId, text) =>
    chat.run(
      (chat, threadId, text) =>
        chat.appendMessages([{ role: 'assistant', contents: [{ type: 'text', text }] }], {
          threadId,
        }),
      threadId,
      text,
    );

  it('leads to the unread reply from a press that comes before the kit', async () => {
    const first = await visit(bubble());
    await pushTo(first, 'elsewhere', 'Your refund');
    await first.sees('[part=unread]');
    await first.page.close();
    let release;
    const held = new Promise((resolve) => (release = resolve));
    stage.site.routes['/dist/threadkeep.js'] = (_, response) =>
      held.then(() => response.writeHead(302, { location: '/dist/threadkeep.js?held' }).end());
    const chat = await visit();
    await chat.click('[part=launcher]');
    release();
    delete stage.site.routes['/dist/threadkeep.js'];
    await chat.sees('textarea');
    await chat.shows('Your refund');
  });

  it('leads to the unread reply past the list of threads, and from far up the thread', async () => {
    const chat = await visit(bubble('open'));
    await chat.becomes('idle');
    const threadId = await chat.run((chat) => chat.threadId);
    await pushTo(chat, threadId, 'A line\n\n'.repeat(80));
    await chat.shows('A line');
    await chat.run(() => find('[part=scroller]').scrollTo({ top: 0, behavior: 'instant' }));
    await chat.sees('[part~=jump]');
    await chat.click('.threads-toggle');
    await chat.sees('.sidebar.overlay');
    await chat.click('.launcher');
    await pushTo(chat, threadId, 'Your refund');
    await chat.sees('.launcher [part=unread]');
    await chat.click('.launcher');
    await chat.focuses('Message');
    await until(() =>
      chat.run(() => {
        const boxes = [findAll('[part~=answer]').at(-1), find('[part=scroller]')];
        const [answer, scroller] = boxes.map((each) => each.getBoundingClientRect());
        return textIn(boxes[0]).includes('Your refund') && answer.top < scroller.bottom;
      }),
    );
  });

  it('leads to an unread reply on another branch than this tab’s', async () => {
    const chat = await visit(bubble('open'));
    await chat.becomes('idle');
    await chat.ask('Hi');
    (await stage.model.next()).text('First').end();
    await chat.shows('First');
    await chat.becomes('idle');
    await chat.run((chat) => chat.retry());
    (await stage.model.next()).text('Other').end();
    await chat.shows('Other');
    await chat.becomes('idle');
    await chat.click('[part~=step]');
    await chat.shows('First');
    await chat.click('.launcher');
    const other = await visit();
    await other.becomes('idle');
    await other.shows('First');
    await other.press('Next version');
    await other.shows('Other');
    await other.ask('More');
    const reply = await stage.model.next();
    await other.click('.launcher');
    reply.text('Second').end();
    await chat.page.bringToFront();
    await chat.sees('.launcher [part=unread]');
    expect((await chat.history()).join()).to.include('First');
    await chat.click('.launcher');
    await chat.shows('Second');
  });

  it('stays closed when Back brings a page, or a copy of one, on which it was open', async () => {
    const watch = '<script>onpageshow = (event) => (window.isBack = event.persisted)</script>';
    stage.site.routes['/next'] = bubble();
    const chat = await visit(bubble('', watch));
    const isOpen = () => chat.run((chat) => chat.open);
    let copy;
    // The browser drops a page that was left in the middle of a read, which is then loaded afresh.
    await until(async () => {
      await chat.click('[part=launcher]');
      await chat.becomes('idle');
      copy = await chat.run((chat) => chat.outerHTML);
      await chat.page.goto(`${stage.site.origin}/next`);
      await chat.becomes('idle');
      await chat.click('.launcher');
      await chat.sees('.closed .launcher');
      await chat.page.goBack();
      return chat.run(() => window.isBack);
    });
    expect(await isOpen()).to.equal(false);
    // Turbo and htmx put back the markup that the page had.
    await chat.run((chat, copy) => void (chat.outerHTML = copy), copy);
    await chat.sees('.launcher');
    expect(await isOpen()).to.equal(false);
  });

  it('says so in place of the list when the list’s file does not load', async () => {
    const files = readdirSync(join(root, 'dist/chunks')).filter((file) =>
      file.startsWith('threads-'),
    );
    const paths = files.map((file) => `/dist/chunks/${file}`);
    for (const path of paths)
      stage.site.routes[path] = (_, response) => response.writeHead(503).end();
    const chat = await visit(bubble());
    await chat.click('[part=launcher]');
    await chat.focuses('Message');
    expect(await chat.run(() => findAll('[aria-busy=true][part=launcher]').length)).to.equal(0);
    await chat.click('.threads-toggle');
    await chat.sees('.not-loaded [role=alert]');
    await chat.audit();
    for (const path of paths) delete stage.site.routes[path];
    await chat.click('.not-loaded button.button');
    await chat.sees('nav');
  });

  it('loads at once for a chat in the page, even one that is added later', async () => {
    const chat = await visit(bubble());
    await chat.run(() => document.body.append(document.createElement('agent-chat')));
    await chat.sees('textarea');
  });
});

describe('A set-up that gives less than the promise', () => {
  const stage = useStage();
  const page = (attributes, code = '') => `<script>${code}</script>
    <script type="module" src="/dist/threadkeep.js"></script>
    ${`<agent-boundary endpoint="/chat" ${attributes}></agent-boundary>`.repeat(2)}`;
  const NO_STORAGE = `indexedDB.open = () => { throw new DOMException('No', 'SecurityError') }`;
  const CLIENT = `<script>for (const each of document.querySelectorAll('agent-boundary')) each.client = {}</script>`;

  for (const [name, body, words] of [
    ['a missing worker', page('worker="/gone.js"'), /gone\.js did not answer\. Serve/],
    ['a worker elsewhere', page('worker="https://cdn.example/w.js"'), /another origin\. Serve/],
    ['a client', page('') + CLIENT, /client cannot cross.*startWorker/],
    ['blocked storage', page('', NO_STORAGE), /in memory.*Allow site data/],
    ['a worker that is off', page('worker="off"'), undefined],
    ['the usual set-up', page(''), undefined],
  ]) {
    it(`is ${words ? 'named once' : 'not blamed'} for ${name}`, async () => {
      stage.site.routes['/'] = body;
      const chat = await stage.tab();
      const warnings = [];
      chat.page.on('console', (line) => line.type() === 'warn' && warnings.push(line.text()));
      await chat.goto(stage.site.origin);
      await until(() => chat.run(() => findAll('agent-boundary').every(({ mode }) => mode)));
      expect(warnings).to.have.length(words ? 1 : 0);
      if (words) expect(warnings[0]).to.match(words);
    });
  }
});
