import { expect } from 'chai';
import { spawn } from 'node:child_process';
import { mkdir, mkdtemp, readdir, readFile, rm, symlink, writeFile } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { root } from '../../scripts/run.js';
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
    const page = (await pageOf('first-chat')).replace('http://localhost:11434', stage.site.origin);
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
    expect(reply.lines.join()).to.include('is on /shoes.').and.include('Sizes?');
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

  it('to the composer sends a mention’s id, and offers follow-ups', async () => {
    const chat = await Shell.open(stage, await pageOf('composer'));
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
    const agent = `export async function* answer(rows) { yield 'Heard '; yield rows.length + ' rows'; }`;
    const url = await serve({ 'index.html': page, 'server.mjs': server, 'agent.mjs': agent });
    const laptop = await visit(url);
    await laptop.ask('My parcel');
    await laptop.shows('Heard 1 rows');
    const threadId = await laptop.run((chat) => chat.threadId);
    const staff = (text?) =>
      fetch(`${url}/api/staff`, {
        method: 'POST',
        body: JSON.stringify({ threadId, name: 'Support', text }),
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
