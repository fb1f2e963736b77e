import { expect } from 'chai';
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
    const root = createId();
    const repository = new MemoryThreadRepository({ root: () => root });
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
