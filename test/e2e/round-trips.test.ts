import { readdir, readFile } from 'node:fs/promises';
import { expect } from 'chai';
import { until } from '../support/builders.js';
import { scenes } from './support/scenes.js';
import { Shell, shellPage } from './support/shell.js';
import { useStage } from './support/stage.js';

const DIST = new URL('../../dist/', import.meta.url);
/** A page that has asked for nothing new in this long is waiting for what it has asked for. */
const QUIET_MS = 700;

describe('the script tag', () => {
  const stage = useStage();
  const { exchange } = scenes(stage);

  /** Holds back every chunk. `answer` ends one round trip: it serves all that is asked for so far. */
  async function holdChunks() {
    const held = [];
    let askedAt = 0;
    for (const file of await readdir(new URL('chunks', DIST))) {
      stage.site.routes[`/dist/chunks/${file}`] = (_, response) => {
        held.push({ file, response });
        askedAt = Date.now();
      };
    }
    async function answer() {
      await until(() => held.length > 0 && Date.now() - askedAt > QUIET_MS);
      for (const { file, response } of held.splice(0)) {
        response.writeHead(200, { 'content-type': 'text/javascript' });
        response.end(await readFile(new URL(`chunks/${file}`, DIST)));
      }
    }
    return answer;
  }

  const fetched = (chat) =>
    chat.run(() =>
      performance
        .getEntriesByType('resource')
        .map(({ name }) => name)
        .join(),
    );
  const has = (chat, selector) => until(() => chat.run((_, wanted) => !!find(wanted), selector));

  async function visit(html) {
    stage.site.routes['/'] = html;
    const page = await stage.browser.newPage();
    await page.goto(stage.site.origin, { waitUntil: 'domcontentloaded' });
    return page;
  }

  async function typeIn(page, text) {
    const field = await page.waitForSelector('agent-chat >>> textarea', { visible: true });
    await field.type(text);
  }

  it('takes text after one round trip, and sends it after two', async () => {
    const answer = await holdChunks();
    const page = await visit(shellPage('allow-attachments'));
    await typeIn(page, 'Early\n');
    await answer();
    expect((await stage.model.next()).lines).to.eql(['user: Early']);
    await page.close();
  });

  it('takes text one round trip after a press on the launcher', async () => {
    await holdChunks();
    const html = shellPage('layout="bubble"').replace('threadkeep.js', 'threadkeep-launcher.js');
    const page = await visit(html);
    await (await page.waitForSelector('agent-chat >>> button', { visible: true })).click();
    await typeIn(page, 'Early');
    await page.close();
  });

  it('keeps what was typed while the thread’s code could not be had', async () => {
    const files = await readdir(new URL('chunks', DIST));
    const path = `/dist/chunks/${files.find((file) => file.startsWith('thread-'))}`;
    stage.site.routes[path] = (_, response) => response.writeHead(503).end();
    const page = await visit(shellPage());
    await page.waitForSelector('agent-chat[status=error]');
    await page.waitForSelector('agent-chat >>> .notices ::-p-text(could not load)');
    await typeIn(page, 'Kept');
    await page.waitForNetworkIdle({ idleTime: 100 });
    delete stage.site.routes[path];
    await page.evaluate(() => dispatchEvent(new Event('online')));
    await page.waitForSelector('agent-chat[status=idle]');
    await typeIn(page, '\n');
    expect((await stage.model.next()).lines).to.eql(['user: Kept']);
    await page.close();
  });

  for (const attributes of ['', 'worker="off"', 'redact="email" user-id="ann"']) {
    it(`shows a restored chat with Markdown after two ${attributes}`, async () => {
      const chat = await Shell.open(stage, shellPage(attributes));
      await chat.ask('Hi');
      (await stage.model.next()).text('**Bold**').end();
      await has(chat, '.answer strong');
      await chat.becomes('idle');

      const answer = await holdChunks();
      await chat.page.setCacheEnabled(false);
      await chat.page.reload({ waitUntil: 'domcontentloaded' });
      await answer();
      await has(chat, '.answer strong');
    });
  }

  it('fetches the importer for an empty chat only when the visitor reaches for it', async () => {
    const chat = await Shell.open(stage, shellPage());
    await has(chat, '[part=transfer]');
    await chat.page.waitForNetworkIdle({ idleTime: 100 });
    expect(await fetched(chat))
      .to.include('/threads-')
      .and.not.include('/transfer-');
    await chat.run(() => find('[part=transfer]').focus());
    await until(async () => (await fetched(chat)).includes('/transfer-'));
  });

  it('is one kit under any query', async () => {
    const page = shellPage().replace('threadkeep.js', 'threadkeep.js?v=2');
    const chat = await Shell.open(stage, page);
    await exchange(chat, 'Hi', 'Hello');
    expect(await fetched(chat)).not.to.match(/threadkeep\.js(,|$)/);
    const isSame = await chat.page.evaluate(`import('/dist/threadkeep.js?try=1').then((kit) => {
      kit.setStrings('en', { newChat: 'Afresh' });
      return kit.AgentChat === customElements.get('agent-chat');
    })`);
    expect(isSame).to.equal(true);
    // The thread list is drawn by a chunk.
    await until(() => chat.run(() => find('[part=new-thread]').textContent.includes('Afresh')));
  });
});
