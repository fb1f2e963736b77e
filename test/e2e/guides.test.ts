import { expect } from 'chai';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdir, mkdtemp, readdir, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { WebSocket } from 'ws';
import { root } from '../../scripts/run.js';
import { forward } from '../server/runs/cluster/cluster.js';
import { until } from '../support/builders.js';
import { Shell } from './support/shell.js';
import { startSite } from './support/site.js';
import { useStage } from './support/stage.js';
import { texts } from './support/visitor.js';

async function examplesIn(name, language) {
  const page = await readFile(join(root, 'docs', `${name}.md`), 'utf8');
  return Array.from(
    page.matchAll(new RegExp(`\`\`\`${language}\n(.*?)\`\`\``, 'gs')),
    ([, code]) => code,
  );
}

describe('The guide', () => {
  const stage = useStage();
  const pageOf = async (name) => (await examplesIn(name, 'html'))[0];
  let folder, child;

  afterEach(async () => {
    child?.kill('SIGKILL');
    if (folder) await rm(folder, { recursive: true, force: true });
    folder = child = undefined;
  });

  /** Runs `server.mjs` in a folder where the package is installed. Gives its address. */
  async function serve(files, env = {}) {
    await mkdir(join(root, '.data'), { recursive: true });
    folder = await mkdtemp(join(root, '.data/guide-'));
    await mkdir(join(folder, 'node_modules'));
    await symlink(root, join(folder, 'node_modules/threadkeep'));
    for (const [name, code] of Object.entries(files)) await writeFile(join(folder, name), code);
    const spare = await startSite();
    spare.close();
    const options = {
      cwd: folder,
      env: { ...process.env, PORT: new URL(spare.origin).port, ...env },
    };
    child = spawn(process.execPath, ['server.mjs'], { ...options, stdio: 'inherit' });
    await until(() => fetch(spare.origin).then(Boolean, () => false));
    return spare.origin;
  }

  const visit = async (url, profile?) => {
    const chat = new Shell((await stage.tab(profile)).page);
    await chat.page.setViewport({ width: 1100, height: 720 });
    return chat.goto(url);
  };

  it('to a first chat goes on through a reload', async () => {
    const page = (await pageOf('README')).replace('http://localhost:11434', stage.site.origin);
    const chat = await Shell.open(stage, page);
    await chat.ask('A story');
    const reply = (await stage.model.next()).text('Once ');
    expect([reply.body.model, reply.lines[0]]).to.eql(['llama3.2', 'system: Answer briefly.']);
    await chat.reload();
    reply.text('upon a time').end();
    await chat.shows('Once upon a time');
  });

  it('to a support bubble follows the visitor to the next page', async () => {
    stage.site.routes['/shoes'] = stage.site.routes['/hats'] = await pageOf('support-bubble');
    const chat = new Shell((await stage.tab()).page);
    await chat.page.goto(`${stage.site.origin}/shoes`);
    await chat.page.click('#help');
    await chat.sees('textarea');
    await chat.ask('Sizes?');
    const reply = (await stage.model.next()).text('From 36 ');
    expect(JSON.stringify(reply.body.messages)).to.include('/shoes').and.include('Sizes?');
    await chat.page.goto(`${stage.site.origin}/hats`);
    await chat.sees('textarea');
    reply.text('to 47').end();
    await chat.shows('From 36 to 47');
  });

  it('to tools asks, has a dear item approved, and keeps the basket', async () => {
    const chat = await Shell.open(stage, await pageOf('tools'));
    await chat.ask('A coat');
    (await stage.model.next()).call('a', 'ask_size').end('tool_calls');
    await chat.click('[type=radio]:enabled');
    await chat.run(() => {
      const field = Object.assign(find('[type=date]'), { value: '2031-01-06' });
      field.dispatchEvent(new Event('input', { bubbles: true }));
    });
    await chat.press('Submit');
    const second = await stage.model.next();
    expect(second.lines.at(-1)).to.equal('tool: {"size":"S","day":"2031-01-06"}');
    second.call('b', 'add_to_basket', { item: 'Coat', price: 150 }).end('tool_calls');
    await chat.press('Approve');
    (await stage.model.next()).text('Done').end();
    await chat.shows('Done');
    const basket = (words) => until(async () => `${await texts(chat, 'output')}` === words);
    await chat.reload();
    await basket('Coat');
    await chat.press('New chat');
    await basket('');
  });

  it('to tools puts an item in the basket of the chat that asked for it', async () => {
    const chat = await Shell.open(stage, await pageOf('tools'));
    await chat.ask('A hat');
    const reply = await stage.model.next();
    await chat.press('New chat');
    await until(async () => !(await chat.text()).includes('A hat'));
    reply.call('a', 'add_to_basket', { item: 'Hat', price: 20 }).end('tool_calls');
    (await stage.model.next()).text('Done').end();
    expect(await chat.run(({ agentState }) => agentState)).to.equal(undefined);
    await chat.press('A hat');
    await until(async () => `${await texts(chat, 'output')}` === 'Hat');
  });

  it('to context archives the project that was asked about', async () => {
    const { routes, requested, origin } = stage.site;
    routes['/projects/1'] = routes['/projects/2'] = await pageOf('context');
    routes['/api/projects/1/archive'] = '';
    const chat = await visit(`${origin}/projects/1`);
    await chat.click('[role=switch]');
    const [use, send] = await examplesIn('context', 'js');
    await chat.run(`(chat) => { ${use} }`);
    await chat.ask('Archive this');
    const reply = await stage.model.next();
    expect(reply.body).to.include({ model: 'gpt-4o-mini', store: true });
    expect(JSON.stringify(reply.body.messages)).to.match(/<page_context>.*project.*1.*selection/);
    await chat.goto(`${origin}/projects/2`);
    reply.call('a', 'archive_project').end('tool_calls');
    await chat.shows('You asked for this on another page.');
    await chat.press('Approve');
    (await stage.model.next()).text('Done').end();
    expect(requested.filter((path) => path.startsWith('/api'))).to.eql(['/api/projects/1/archive']);
    await chat.run(`async (chat) => { ${send} }`);
    const { body } = await stage.model.next();
    expect(body).to.include({ model: 'gpt-4o', store: true });
    expect(JSON.stringify(body.messages.at(-1))).to.match(/project\W+7/);
  });

  it('to context lets a server decide which options count', async () => {
    const server = (await examplesIn('context', 'js')).at(-1);
    const files = { 'server.mjs': server, 'session.js': `export const findUserId = () => 'ann';` };
    const env = { MODEL_URL: `${stage.site.origin}/v1/chat/completions`, DATA_DIR: '.' };
    const url = await serve({ ...files, 'package.json': '{"type":"module"}' }, env);
    stage.site.routes['/threads'] = (...exchange) => forward(url, ...exchange);
    const attributes = 'remote="/threads" runs="server" user-id="ann"';
    const page = (await pageOf('context')).replace(/endpoint=".*?"/, attributes);
    const chat = await Shell.open(stage, page);
    await chat.click('[role=switch]');
    await chat.run((chat) => chat.send('Hi', { options: { model: 'gpt-4o', n: 9 } }));
    const reply = await stage.model.next();
    expect(reply.body).to.include({ model: 'gpt-4o', store: true }).and.not.have.property('n');
    reply.text('Hello').end();
    await chat.shows('Hello');
    await chat.becomes('idle');
    const refusal = await chat.run((chat) =>
      chat.send('Hi', { options: { model: 'dear' } }).catch(({ code }) => code),
    );
    expect([refusal, stage.model.requests.length]).to.eql(['unsupported', 1]);
  });

  it('to the composer sends a mention’s id, and offers follow-ups', async () => {
    const chat = await Shell.open(stage, await pageOf('conversation'));
    await chat.sees('[role=combobox]');
    await chat.type('Where is @bl');
    await chat.click('[role=option]');
    await chat.keys('Enter');
    const reply = await stage.model.next();
    expect(JSON.stringify(reply.body.messages)).to.include('[@Blue jacket: id \\"o-17\\"]');
    reply.text('On its way').end();
    await chat.shows('Print');
    await chat.press('Track it');
    expect((await stage.model.next()).lines.at(-1)).to.equal('user: Track it');
  });

  it('to a brand colours the chat, and keeps it readable', async () => {
    const chat = await Shell.open(stage, await pageOf('styling'));
    await chat.shows('Looking for a book?');
    await chat.ask('Hi');
    (await stage.model.next()).text('Hello').end();
    await chat.shows('Hello');
    const colour = await chat.run(
      () => getComputedStyle(find('[part=question-text]')).backgroundColor,
    );
    expect(colour).to.equal('rgb(154, 61, 18)');
    await chat.audit();
  });

  describe('to workspaces', () => {
    const tokensSeen = () => stage.site.requested.filter((path) => path.startsWith('/token/'));

    /** Leaves Acme's tab with a reply under way and a message queued behind it. */
    async function queueAtAcme(change = (code) => code) {
      const [server] = await examplesIn('signing-in', 'js');
      const session = `export const enter = (request, workspace) => workspace;
        export const findSession = async (token) =>
          (await fetch('${stage.site.origin}/token/' + token), { person: 'ann', workspace: token });`;
      const env = { MODEL_URL: `${stage.site.origin}/v1/chat/completions`, MODEL_KEY: 'sk-1' };
      const url = await serve({ 'server.mjs': change(server), 'session.mjs': session }, env);
      const profile = await stage.browser.createBrowserContext();
      const enter = (workspace) => visit(`${url}/w/${workspace}`, profile);
      const acme = await enter('acme');
      await acme.ask('First');
      const first = (await stage.model.next()).text('One ');
      await acme.shows('One');
      await acme.ask('Acme’s secret');
      await acme.shows('Waiting to send');
      return { acme, first, enter };
    }

    it('sends a queued message with its own cookie, while the other tab chats', async () => {
      const { acme, first, enter } = await queueAtAcme();
      const globex = await enter('globex');
      await globex.ask('Hello');
      expect((await stage.model.next()).lines).to.eql(['user: Hello']);
      stage.site.requested.length = 0;
      first.end();
      const queued = await stage.model.next();
      expect([queued.lines.at(-1), tokensSeen()]).to.eql(['user: Acme’s secret', ['/token/acme']]);
      queued.text('Two').end();
      await acme.page.bringToFront();
      await acme.shows('Two');
      expect(await globex.text()).not.to.include('secret');
    });

    it('keeps a queued message for its workspace when the page switches to another', async () => {
      const { acme, enter } = await queueAtAcme();
      await acme.run(async (chat) => {
        await fetch('/w/globex');
        Object.assign(chat, {
          userId: 'globex/ann',
          agentId: 'globex',
          endpoint: '/w/globex/chat',
        });
        await chat.send('Hello');
      });
      expect((await stage.model.next()).lines).to.eql(['user: Hello']);
      stage.site.requested.length = 0;
      await enter('acme');
      expect((await stage.model.next()).lines.at(-1)).to.equal('user: Acme’s secret');
      expect(tokensSeen()).to.eql(['/token/acme', '/token/acme']);
    });

    it('holds it under one shared cookie, and refuses it if the visitor insists', async () => {
      const { acme, first, enter } = await queueAtAcme((code) =>
        code.replace(/path: `.*?`/, "path: '/'").replace(/agent-id=".*?"/, ''),
      );
      await enter('globex');
      stage.site.requested.length = 0;
      first.end();
      await acme.page.bringToFront();
      await acme.shows('nothing more was sent');
      expect(tokensSeen()).to.eql([]);
      await acme.press('Retry');
      await acme.shows('refused access');
      expect(stage.model.requests).to.have.length(1);
      await acme.reload();
      await acme.press('Retry');
      expect((await stage.model.next()).lines.at(-1)).to.equal('user: Acme’s secret');
    });
  });

  const exampleWith = async (name, words) =>
    (await examplesIn(name, 'html')).find((code) => code.includes(words));

  it('to errors draws Upgrade for a 402, through a reload, and leaves the rest to the chat', async () => {
    const chat = await Shell.open(stage, await exampleWith('answers', 'Upgrade'));
    await chat.ask('Hi');
    (await stage.model.next()).fail(402, { plan: 'free' });
    await chat.shows('Your free plan is used up. Upgrade');
    await chat.reload();
    await chat.sees('agent-chat a[href="/billing"]');
    expect(await chat.isVisible('.notice')).to.equal(false);
    await chat.audit();
    await chat.click('agent-chat > div button');
    (await stage.model.next()).fail(429, '<html>Slow down', { 'retry-after': '10800' });
    await chat.shows('Too many requests. Retry in 3 hours');
    expect(await chat.isVisible('.notice .button')).to.equal(true);
    expect(await chat.isVisible('a[href="/billing"]')).to.equal(false);
    expect(stage.model.requests).to.have.length(2);
  });

  it('to a shared link shows a conversation with only Copy', async () => {
    const say = (id, role, text) => ({ id, role, contents: [{ type: 'text', text }] });
    const answer = { ...say('a', 'assistant', 'Lisbon'), usage: { totalTokens: 12 } };
    const messages = [say('q', 'user', 'Where to?'), answer];
    stage.site.routes['/shared/trip'] = (_, response) => response.end(JSON.stringify({ messages }));
    const chat = await Shell.open(stage, await exampleWith('conversation', 'read-only'));
    await chat.shows('Lisbon');
    await chat.run((chat) => chat.setAttribute('show-usage', ''));
    await chat.shows('12 tokens');
    const controls = () => findAll('button, textarea, input').map(({ ariaLabel }) => ariaLabel);
    expect(await chat.run(controls)).to.eql(['Copy']);
  });

  it('to production keeps the key on the server, under a strict policy', async () => {
    const [server] = await examplesIn('production', 'js');
    const session = `export const findUserId = ({ headers }) => headers.get('cookie') === 'user=ann' && 'ann';`;
    const env = { MODEL_URL: `${stage.site.origin}/v1/chat/completions`, MODEL_KEY: 'sk-1' };
    const url = await serve({ 'server.mjs': server, 'session.mjs': session }, env);
    const chat = await visit(url, await stage.browser.createBrowserContext());
    await chat.ask('Hi');
    await chat.shows('refused access');
    await chat.run(() => void (document.cookie = 'user=ann'));
    await chat.press('Retry');
    const reply = await stage.model.next();
    reply.text('Hello').end();
    await chat.shows('Hello');
    expect([reply.headers.authorization, await chat.attribute('mode')]).to.eql([
      'Bearer sk-1',
      'worker',
    ]);
    const { headers } = await fetch(`${url}/dist/threadkeep-worker.js`);
    expect(headers.get('cache-control')).to.equal('no-cache');
  });

  it('to a backend of your own shows its rows once, anywhere, and a person’s replies', async () => {
    const page = await pageOf('own-backend');
    expect(page.trim().split('\n').length).to.be.below(30);
    const [server] = await examplesIn('own-backend', 'js');
    const app = `
      export async function* answer(rows) { yield 'Heard '; yield rows.length + ' rows'; }
      export const userOf = ({ headers }) => headers.cookie ?? 'ann';
      export const isStaff = () => true;`;
    const url = await serve({ 'index.html': page, 'server.mjs': server, 'app.mjs': app });
    const stranger = new WebSocket(`${url}/api/live`, { origin: url, headers: { cookie: 'bob' } });
    const overheard = once(stranger, 'message');
    await once(stranger, 'open');
    const laptop = await visit(url);
    await laptop.run((chat) => {
      const { beforeSend } = chat;
      chat.beforeSend = (request) => (window.sent = beforeSend(request));
    });
    await laptop.ask('My parcel');
    await laptop.shows('Heard 1 rows');
    const sent = {
      ...(await laptop.run(() => window.sent.body)),
      messages: [{ content: 'My parcel' }],
    };
    const repeat = { method: 'POST', body: JSON.stringify(sent) };
    expect(await (await fetch(`${url}/api/chat`, repeat)).text()).to.include('1 rows');
    const threadId = await laptop.run((chat) => chat.threadId);
    const staff = (text?, user = 'ann') =>
      fetch(`${url}/api/staff`, {
        method: 'POST',
        body: JSON.stringify({ user, threadId, name: 'Support', text }),
      });
    await staff();
    await laptop.shows('Support is typing');
    await staff('It is on its way');
    await laptop.shows('It is on its way');

    const phone = await visit(url, await stage.browser.createBrowserContext());
    await phone.lists(['My parcel']);
    await staff('It has arrived');
    await phone.signs({ 'My parcel': 'New reply' });
    await phone.press('My parcel');
    const rows = ['My parcel', 'Heard 1 rows', 'It is on its way', 'It has arrived'];
    for (const device of [phone, await laptop.reload()]) {
      await device.shows('Heard 1 rows');
      await device.shows('It has arrived');
      expect((await device.history()).map((line) => line.split(': ')[1])).to.eql(rows);
    }
    await staff('For Bob', 'bob');
    expect(String(await overheard)).to.include('For Bob');
    stranger.close();
  });
});

describe('The manual', () => {
  it('links only to pages and headings that exist', async () => {
    const pages = [
      'README.md',
      'SECURITY.md',
      ...(await readdir(join(root, 'docs'))).map((name) => `docs/${name}`),
    ];
    const read = (path) =>
      readFile(join(root, path), 'utf8').catch(({ code }) => (code === 'EISDIR' ? '' : undefined));
    const slugOf = (heading) =>
      heading
        .toLowerCase()
        .replace(/[^\w -]/g, '')
        .replaceAll(' ', '-');
    const broken = [];
    for (const page of pages.filter((name) => name.endsWith('.md'))) {
      const prose = (await read(page)).replace(/```.*?```|`[^`\n]*`/gs, '');
      for (const [link, file, anchor] of prose.matchAll(/\]\((?!https?:)([^)#]*)#?([^)]*)\)/g)) {
        const target = await read(file ? join(dirname(page), file) : page);
        const slugs = Array.from(target?.matchAll(/^#+ (.*)/gm) ?? [], ([, heading]) =>
          slugOf(heading),
        );
        if (target === undefined || (anchor && !slugs.includes(anchor)))
          broken.push(`${page}: ${link}`);
      }
    }
    expect(broken).to.eql([]);
  });
});
