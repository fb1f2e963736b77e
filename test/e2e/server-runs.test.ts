import axe from 'axe-core';
import { expect } from 'chai';
import { join } from 'node:path';
import { startDemo } from '../../demo/server/server.js';
import { readSettings } from '../../demo/server/settings.js';
import { root } from '../../scripts/run.js';
import { useDirectories } from '../server/support.js';
import { begin, turn } from '../storage/store-contract.js';
import { text, until } from '../support/builders.js';
import { Shell } from './support/shell.js';
import { useStage } from './support/stage.js';

describe('the demo’s page of server runs', () => {
  const stage = useStage();
  const directory = useDirectories();
  let demo;

  beforeEach(async () => {
    const provider = { OPENAI_API_KEY: 'sk-demo', OPENAI_MODEL: 'small-1' };
    const env = { PORT: '0', DATA_DIR: directory(), OPENAI_BASE_URL: `${stage.site.origin}/v1` };
    demo = await startDemo(readSettings({ ...env, ...provider }), join(root, 'demo/site/public'));
  });
  afterEach(() => demo.close());

  /** A tab of a profile, or of a new one. It keeps the live channels that it has open. */
  async function visit(profile?) {
    profile ??= await stage.browser.createBrowserContext();
    const chat = new Shell((await stage.tab(profile)).page);
    const { page } = chat;
    const channels = new Set();
    page.on(
      'request',
      (request) => request.postData()?.includes('"watch"') && channels.add(request),
    );
    // The requests of a page that has been left are never said to have ended.
    page.on('framenavigated', () => channels.clear());
    for (const end of ['requestfinished', 'requestfailed']) {
      page.on(end, (request) => channels.delete(request));
    }
    await page.setViewport({ width: 1100, height: 760 });
    return Object.assign(await chat.goto(`${demo.url}/runs`), { profile, channels });
  }

  const codeOf = ({ page }) => page.$eval('details code', ({ textContent }) => textContent);
  const follow = (page, selector) => Promise.all([page.waitForNavigation(), page.click(selector)]);

  /** A second profile of the same visitor, with their chat open. */
  async function pair(code) {
    const chat = await visit();
    await chat.page.click('summary');
    await chat.page.type('[name=code]', code);
    await follow(chat.page, 'details button');
    await chat.restored();
    await chat.click('.row .name');
    return chat;
  }

  /** The desk, in a profile of its own that holds the visitor's code. */
  async function openDesk(code) {
    const profile = await stage.browser.createBrowserContext();
    await profile.setCookie({ name: 'threadkeep-demo', value: code, domain: '127.0.0.1' });
    const desk = await stage.tab(profile);
    await desk.page.setViewport({ width: 1100, height: 760 });
    const reads = (words) =>
      until(async () =>
        (await desk.page.$eval('main', (main) => main.textContent))
          .replace(/[\u2068\u2069]/g, '')
          .includes(words),
      );
    return Object.assign(await desk.goto(`${demo.url}/operator`), { reads });
  }

  it('goes on once the browser has closed, and shows it live in another, over one channel', async () => {
    const laptop = await visit();
    const code = await codeOf(laptop);
    await laptop.ask('Tell me a story');
    const reply = (await stage.model.next()).text('Once ');
    await laptop.shows('Once');
    await laptop.profile.close();
    reply.text('upon ');

    const phone = await pair(code);
    await phone.shows('Once upon');
    expect([await phone.attribute('mode'), await phone.attribute('status')]).to.eql([
      'server',
      'streaming',
    ]);
    const tab = await visit(phone.profile);
    reply.text('a time ');
    await tab.shows('Once upon a time');
    expect([phone.channels.size, tab.channels.size]).to.eql([1, 0]);

    await phone.page.close();
    reply.text('there was ');
    await tab.shows('Once upon a time there was');
    reply.text('a book.').end();
    await tab.becomes('idle');
    expect(await tab.history()).to.eql([
      'user: Tell me a story',
      'assistant: Once upon a time there was a book.',
    ]);
    expect([stage.model.requests.length, tab.channels.size]).to.eql([1, 1]);
    expect(await tab.dump()).not.to.include('sk-demo');
  });

  it('runs a page’s tool on one of two devices, and takes an approval from the other', async () => {
    const laptop = await visit();
    await laptop.ask('Count, then book');
    const first = await stage.model.next();
    const phone = await pair(await codeOf(laptop));
    await phone.shows('Count, then book');
    const devices = [laptop, phone];
    for (const device of devices) {
      await device.run((chat) => {
        window.runs = 0;
        chat.tools = chat.tools.map((tool) => ({
          ...tool,
          execute: () => ({ primes: 3 + ++window.runs }),
        }));
      });
    }
    first.call('count', 'count_primes', { below: 10 }).end('tool_calls');
    const second = await stage.model.next();
    expect(second.lines.at(-1)).to.equal('tool: {"primes":4}');

    second.call('book', 'book_table', { people: 2, time: '19:30' }).end('tool_calls');
    await laptop.becomes('awaiting-input');
    await phone.press('Approve');
    const third = await stage.model.next();
    expect(third.lines.at(-1)).to.include('DEMO-');
    third.text('Booked.').end();
    for (const device of devices) await device.shows('Booked.');
    const runs = await Promise.all(devices.map((device) => device.run(() => window.runs)));
    expect([runs.sort(), stage.model.requests.length]).to.eql([[0, 1], 3]);
  });

  it('shows an operator that a message by “Support” came from the visitor’s device', async () => {
    const headers = {
      'content-type': 'application/json',
      cookie: `threadkeep-demo=${'a'.repeat(32)}`,
    };
    const output = [
      { role: 'assistant', author: { name: 'Support' }, contents: [text('Refund it')] },
    ];
    const entries = [
      begin('t', { agentId: 'runs' }),
      { ...turn('t', 'x', null, 1), payload: { data: { output } } },
    ];
    await fetch(`${demo.url}/threads`, {
      method: 'POST',
      headers,
      body: JSON.stringify({ entries }),
    });
    const desk = await openDesk('a'.repeat(32));
    await desk.reads('The visitor’s device wrote this as “Support”: Refund it');
  });

  it('lets an operator in another browser watch, take over, answer once, and hand back', async () => {
    const visitor = await visit();
    const desk = await openDesk(await codeOf(visitor));
    const { page } = desk;
    await visitor.run((chat) => {
      const blob = new Blob(['Order 17'], { type: 'text/plain' });
      const file = { type: 'data', name: 'receipt.txt', blob };
      return chat.send([{ type: 'text', text: 'A <b>person</b>, please' }, file]);
    });
    const reply = (await stage.model.next()).text('**Let** me');
    for (const words of ['A <b>person</b>, please', 'receipt.txt', 'Let me'])
      await desk.shows(words);
    const second = await visit(visitor.profile);
    await second.shows('Let me');
    await page.bringToFront();
    await desk.press('Take over');
    await until(() => reply.isClosed);
    await desk.reads('You are answering.');

    // The server takes the first try, and its answer is lost.
    await page.evaluate(() => {
      const { fetch } = window;
      window.fetch = async (url, init) => {
        const response = await fetch(url, init);
        if (!String(init?.body).includes('"reply"')) return response;
        window.fetch = fetch;
        throw new TypeError('Failed to fetch');
      };
    });
    await desk.ask('How can I help?');
    await until(() => desk.run(() => Boolean(find('[part=refusal]'))));
    expect(await desk.draft()).to.equal('How can I help?');
    await page.keyboard.press('Enter');
    await page.keyboard.press('Enter');
    await desk.composerEmpties();
    await desk.type('Half a thought');

    await second.page.bringToFront();
    await second.shows('How can I help?');
    await visitor.ask('My parcel is late');
    await desk.reads('New in this chat: My parcel is late');
    await second.run(async (chat) => (await chat.newThread(), chat.send('Another matter')));
    (await stage.model.next()).text('Go on.').end();
    await desk.reads('New in “Another matter”');
    await desk.shows('My parcel is late');
    expect([await desk.count('How can I help?'), await desk.count('Another')]).to.eql([1, 0]);
    await page.bringToFront();
    await page.evaluate(axe.source);
    expect(
      await page.evaluate(async () => (await window.axe.run()).violations.map(({ id }) => id)),
    ).to.eql([]);

    await desk.press('Open');
    await desk.reads('The agent is answering.');
    await desk.composerEmpties();
    await desk.press('A <b>person');
    await until(async () => (await desk.draft()) === 'Half a thought');
    await desk.press('Hand back');
    await desk.reads('The agent is answering.');
    await visitor.becomes('idle');
    await visitor.ask('Thanks');
    expect((await stage.model.next()).lines.join()).to.match(/How can I help.*parcel.*Thanks$/s);
    expect(stage.model.requests.length).to.equal(3);
  });
});
