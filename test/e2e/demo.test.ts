import axe from 'axe-core';
import { expect } from 'chai';
import { mkdtemp, readdir, readFile, rm } from 'node:fs/promises';
import { request } from 'node:http';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { startDemo } from '../../demo/server/server.js';
import { readSettings } from '../../demo/server/settings.js';
import { root, run } from '../../scripts/run.js';
import { until } from '../support/builders.js';
import { Chat, PAGE_HELPERS } from './support/chat.js';
import { useStage } from './support/stage.js';

const SITE_DIR = join(root, 'demo/dist');
const KEY = 'sk-demo-0123456789';

/** Most of the demo's pages have an `<agent-chat>`, whose parts load after it does. */
class DemoChat extends Chat {
  run(fn, ...values) {
    return this.page.evaluate(
      `${PAGE_HELPERS}; (${fn})(find('agent-chat, agent-boundary'), ...${JSON.stringify(values)})`,
    );
  }

  async restored() {
    await until(() => this.run(() => Boolean(find('textarea'))));
    return super.restored();
  }
}

describe('the demo', () => {
  const stage = useStage();
  let folder, demo;

  before(async () => {
    folder = await mkdtemp(join(tmpdir(), 'threadkeep-demo-'));
    expect((await run('node scripts/build-demo.js --site')).code).to.equal(0);
  });
  after(() => rm(folder, { recursive: true, force: true }));
  afterEach(async () => {
    await demo?.close();
    demo = undefined;
  });

  async function serve(env = {}) {
    const settings = readSettings({ PORT: '0', DATA_DIR: folder, ...env });
    demo = await startDemo(settings, SITE_DIR);
  }

  const tab = async (profile?) => new DemoChat((await stage.tab(profile)).page);
  const visit = async (path) => (await tab()).goto(demo.url + path);

  /** Puts the built files on the stage's plain server, under a sub-path. */
  async function publish() {
    for (const name of await readdir(SITE_DIR, { recursive: true })) {
      if (!name.includes('.')) continue;
      const path = `/some/where/${name}`;
      const body = await readFile(join(SITE_DIR, name));
      stage.site.routes[path] = name.endsWith('.html')
        ? (_, response) => response.writeHead(200, { 'content-type': 'text/html' }).end(body)
        : { body, headers: name.endsWith('.svg') ? { 'content-type': 'image/svg+xml' } : {} };
      stage.site.routes[path.replace('index.html', '')] = stage.site.routes[path];
    }
  }

  const openPublished = async () => (await tab()).goto(`${stage.site.origin}/some/where/`);

  async function reloadMidReply(chat) {
    await chat.press('Start a long reply');
    await chat.shows('Reload the page now.');
    await chat.reload();
    expect(await chat.attribute('mode')).to.equal('worker');
    expect(await chat.attribute('status')).to.equal('streaming');
    await chat.shows('Her apprentice');
    await chat.shows('The book could.');
    await chat.shows('That is the end of the story.');
    await chat.becomes('idle');
    expect(await chat.count('Reload the page now.')).to.equal(1);
    expect(await chat.history()).to.have.length(2);
  }

  async function play(chat, chip, ending) {
    await chat.press(chip);
    await chat.shows(ending);
    await chat.becomes('idle');
  }

  /** Sends exactly this path and these headers, which `fetch` would tidy. */
  const statusOf = (path, { body = undefined, ...options } = {}) =>
    new Promise((resolve, reject) => {
      request(demo.url, { path, ...options }, (response) => resolve(response.resume().statusCode))
        .on('error', reject)
        .end(body);
    });

  for (const [how, open] of Object.entries({
    served: async () => (await serve(), visit),
    static: async () => (await publish(), openPublished),
  })) {
    it(`shows an agent at work, the same after a reload and in a second tab: ${how}`, async () => {
      const openTab = await open();
      const chat = await openTab('/');
      const report = (tab) => tab.run(() => textIn(find('[part=artifact-text]') ?? new Text()));
      await chat.page.setViewport({ width: 1600, height: 900 });
      await chat.press('An agent at work');
      await chat.shows('Look into tides and waves');
      await chat.reload();
      await until(() => chat.run(() => Boolean(find('threadkeep-artifact-card'))), 30_000);
      await chat.press('Power from the sea');
      await until(async () => (await report(chat)).includes('Tides and waves both'));
      expect(await report(chat)).not.to.contain('Verdict');
      await chat.reload();
      await until(async () => (await report(chat)).includes('small plants.'), 30_000);
      await chat.shows('The report has the comparison.');
      await chat.becomes('idle');
      const second = await openTab('/');
      await second.shows('The report has the comparison.');
      const turnsOf = (tab) => tab.run(({ conversation }) => conversation.state.turns);
      const turns = await turnsOf(second);
      expect(turns).to.eql(await turnsOf(chat));
      const parts = turns.flatMap(({ turn }) => turn.output.flatMap(({ contents }) => contents));
      expect(parts.filter(({ subagent }) => subagent)).to.have.length(2);
      expect(parts.filter(({ type }) => type === 'tool-call')).to.have.length(12);
    }).timeout(90_000);
  }

  describe('served', () => {
    it('goes on with a reply through a reload', async () => {
      await serve();
      await reloadMidReply(await visit('/'));
    });

    it('carries tool loops, approvals, blocks and faults over HTTP', async () => {
      await serve();
      const chat = await visit('/');
      await play(chat, 'Parallel calls', 'three tool calls');
      expect(await chat.count('(sample data)')).to.equal(2);
      await chat.press('An approval');
      await chat.becomes('awaiting-input');
      await chat.reload();
      await play(chat, 'Approve', 'Nothing was really booked.');
      await play(chat, 'A greeting', 'Front desk');
      await chat.press('A cut stream');
      await chat.shows('The reply was interrupted.');
      await play(chat, 'Retry', 'Retry gets you the rest.');
    });

    it('answers the plain snippet, and counts an attachment’s bytes', async () => {
      await serve();
      const chat = await visit('/snippet');
      await chat.run((boundary) => {
        const blob = new Blob(['%PDF-1.4'], { type: 'application/pdf' });
        return boundary.send([{ type: 'data', name: 'plan.pdf', blob }]);
      });
      await chat.shows('plan.pdf, 8 bytes');
    });

    it('holds an approval at /form with no script, through a restart', async () => {
      await serve();
      const { page } = await tab();
      await page.setJavaScriptEnabled(false);
      const follow = (selector) => Promise.all([page.waitForNavigation(), page.click(selector)]);
      await page.goto(`${demo.url}/form`);
      await page.type('textarea', 'Book a table');
      await follow('form-message-input [type=submit]');
      await demo.close();
      await serve({ PORT: new URL(demo.url).port });
      await follow('[value^=approve]');
      expect(await page.content()).to.include('Nothing was really booked.');
    });

    it('streams /form in place where script runs, and leads back to earlier chats', async () => {
      await serve();
      const { page } = await tab(await stage.browser.createBrowserContext());
      const follow = (selector) => Promise.all([page.waitForNavigation(), page.click(selector)]);
      await page.goto(`${demo.url}/form`);
      await page.waitForSelector('agent-form-boundary [role=status]');
      await page.waitForSelector('[enterkeyhint]');
      await page.evaluate(() => (window.isSamePage = true));
      await page.type('textarea', 'Some <b>markdown\n');
      await page.waitForSelector('.growing .markdown');
      await page.waitForSelector('[status=idle] .answer table');
      expect(await page.evaluate(() => window.isSamePage)).to.equal(true);
      await follow('.toolbar a');
      expect(await page.$('.answer')).to.equal(null);
      await page.click('main > details summary');
      expect(await page.$eval('main li', (item) => item.textContent)).to.equal('Some <b>markdown');
      await follow('main li a');
      await page.waitForSelector('.answer table');
      await follow('[href$="script=off"]');
      expect(await page.$('script')).to.equal(null);
    });

    it('gives back the text of a post to /form that has no cookie', async () => {
      await serve();
      const body = new URLSearchParams({ UserMessage: 'Keep me' });
      const response = await fetch(`${demo.url}/form`, { method: 'POST', body });
      expect([response.status, response.headers.has('set-cookie')]).to.eql([403, true]);
      expect(await response.text()).to.include('Keep me</textarea>');
    });

    it('keeps visitors apart at /sync until they pair, and after they unpair', async () => {
      await serve();
      const newVisitor = async () =>
        (await tab(await stage.browser.createBrowserContext())).goto(`${demo.url}/sync`);
      const first = await newVisitor();
      await first.run((chat) => chat.send('Draw a lighthouse'));
      await first.shows('hills at dusk');
      await first.becomes('idle');
      await first.run((chat) => chat.syncNow());
      const code = await first.page.$eval('details code', ({ textContent }) => textContent);

      const second = await newVisitor();
      const titles = () =>
        second.run(async (chat) => {
          await chat.syncNow();
          return (await chat.repository.getThreads(chat.userId)).threads.map(({ title }) => title);
        });
      const submit = async (selector) => {
        await Promise.all([second.page.waitForNavigation(), second.page.click(selector)]);
        await second.restored();
        return second.page.$eval('main', ({ innerText }) => innerText);
      };
      const enter = async (typed) => {
        await second.page.$eval('[name=code]', (input, typed) => (input.value = typed), typed);
        return submit('details button');
      };
      await second.run((chat) =>
        chat.appendMessages([{ role: 'user', contents: [{ type: 'text', text: 'My own' }] }]),
      );
      expect(await titles()).to.eql(['My own']);
      await second.page.click('summary');
      expect(await enter((code[0] === '0' ? '1' : '0') + code.slice(1)))
        .to.include('No browser has that code')
        .and.include('hides this browser’s own chats');
      expect(await titles()).to.eql(['My own']);
      expect(await enter(code)).to.include('This browser is paired');
      expect(await titles()).to.eql(['Draw a lighthouse']);
      expect(await submit('[name=unpair]')).not.to.include('This browser is paired');
      expect(await titles()).to.eql(['My own']);
    });

    it('refuses a request once with a 429, and a malformed one with a 400', async () => {
      await serve();
      const body = JSON.stringify({ messages: [{ role: 'user', content: 'rate limit' }] });
      const post = (body) => statusOf('/v1/chat/completions', { method: 'POST', body });
      expect([await post(body), await post(body), await post('{}')]).to.eql([429, 200, 400]);
    });

    it('serves no file from outside its folders', async () => {
      await serve();
      expect(await statusOf('/dist/threadkeep.js')).to.equal(200);
      for (const path of ['/dist/../', '/dist/..%2f', '/dist/%2e%2e/', '/dist/..\\']) {
        expect(await statusOf(`${path}eslint.config.js`), path).to.be.oneOf([400, 404]);
      }
    });
  });

  it('publishes the manual under a sub-path, with whole links and a search', async () => {
    await publish();
    const base = `${stage.site.origin}/some/where/`;
    const files = await readdir(SITE_DIR, { recursive: true });
    const markupOf = (name) => readFile(join(SITE_DIR, name), 'utf8');
    const names = files.filter((name) => /^manual.*\.html$/.test(name));
    const docs = (await readdir(join(root, 'docs'))).filter((name) => name.endsWith('.md'));
    expect(names.length).to.be.above(docs.length);
    const broken = [];
    for (const name of names) {
      const links = (await markupOf(name)).matchAll(
        / (?:href|src|action)="(?!https?:|mailto:)(.*?)"/g,
      );
      for (const [, link] of links) {
        const [file, anchor] = new URL(link, base + name).href.replace(base, '').split('#');
        const isWhole =
          files.includes(file) &&
          (!anchor || (await markupOf(file)).includes(` id="${decodeURI(anchor)}"`));
        if (!isWhole) broken.push(`${name}: ${link}`);
      }
    }
    expect(broken).to.eql([]);

    const { page } = await tab();
    await page.setViewport({ width: 320, height: 640 });
    await page.goto(`${base}manual/`);
    await page.type('[name=q]', 'IndexedDB');
    await Promise.all([page.waitForNavigation(), page.keyboard.press('Enter')]);
    await page.waitForSelector('#results mark');
    await Promise.all([page.waitForNavigation(), page.click('#results a')]);
    expect(await page.$eval('main', (main) => main.textContent)).to.include('IndexedDB');
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).to.be.at.most(320);
  });

  describe('with a provider', () => {
    const provider = () => ({
      OPENAI_BASE_URL: `${stage.site.origin}/v1/`,
      OPENAI_API_KEY: KEY,
      OPENAI_MODEL: 'small-1',
    });

    it('keeps the key on the server, and says who answers', async () => {
      await serve(provider());
      const chat = await visit('/');
      await chat.ask('Hello');
      const reply = await stage.model.next();
      reply.text('From upstream.').end();
      await chat.shows('From upstream.');
      expect(reply.headers.authorization).to.equal(`Bearer ${KEY}`);
      expect(reply.body.model).to.equal('small-1');
      expect(await chat.page.content()).to.include('Replies come from small-1');
      expect(await chat.dump())
        .to.include('Hello')
        .and.not.include(KEY);
      for (const path of ['/', '/config.json', '/snippet']) {
        expect(await (await fetch(demo.url + path)).text()).not.to.include(KEY);
      }
    });

    it('lets no other site spend the key', async () => {
      await serve(provider());
      const body = JSON.stringify({ messages: [] });
      for (const stranger of [{ origin: stage.site.origin }, { host: 'other.example' }]) {
        const headers = { 'content-type': 'application/json', ...stranger };
        const options = { method: 'POST', headers, body };
        expect(await statusOf('/v1/chat/completions', options)).to.equal(403);
      }
      expect(stage.model.requests).to.eql([]);
    });

    it('names what is missing or wrong in the settings', () => {
      const read = (env) => () => readSettings(env);
      expect(read({ OPENAI_API_KEY: KEY })).to.throw('Set OPENAI_BASE_URL and OPENAI_MODEL');
      expect(read({ ...provider(), OPENAI_BASE_URL: 'host/v1' })).to.throw('http or https URL');
      expect(read({ PORT: 'eighty' })).to.throw('PORT must be a number');
    });
  });

  describe('as plain files under a sub-path', () => {
    it('goes on with a reply through a reload, and asks for nothing outside its folder', async () => {
      await publish();
      const chat = await tab();
      const urls = [];
      chat.page.on('request', (request) => urls.push(request.url()));
      const base = `${stage.site.origin}/some/where/`;
      await reloadMidReply(await chat.goto(base));
      expect(urls.filter((url) => !url.startsWith(base) && !url.startsWith('data:'))).to.eql([]);
    });

    it('runs the agent in the page where there is no worker', async () => {
      await publish();
      delete stage.site.routes['/some/where/scripted-worker.js'];
      const chat = await openPublished();
      await play(chat, 'A tool’s own card', 'in its own way');
      expect(await chat.attribute('mode')).to.equal('page');
    });

    it('passes axe in each theme, light and dark, and puts the choices in the snippet', async () => {
      await publish();
      const chat = await openPublished();
      const { page } = chat;
      await play(chat, 'A tool’s own card', 'in its own way');
      await page.evaluate(axe.source);
      await page.click('#own summary');
      for (const scheme of ['light', 'dark']) {
        await page.click(`[name=scheme][value=${scheme}]`);
        for (const theme of ['default', 'paper', 'terminal', 'berry']) {
          await page.click(`[name=theme][value=${theme}]`);
          const faults = await chat.run(async () => {
            const animations = findAll('*').flatMap((element) => element.getAnimations());
            for (const animation of animations) animation.finish();
            const { violations } = await window.axe.run();
            return violations.map(({ id, nodes }) => `${id}: ${nodes.map(({ html }) => html)}`);
          });
          expect(faults, `${theme}, ${scheme}`).to.eql([]);
        }
      }
      await page.select('[name=lang]', 'ar');
      await chat.reload();
      expect(await chat.attribute('dir')).to.equal('rtl');
      expect(await page.$eval('#snippet', ({ textContent }) => textContent))
        .to.include('lang="ar"')
        .and.include('--threadkeep-radius: 24px;');
    });

    it('has a snippet that sets what the preview has and needs no tool, and controls that no bubble covers', async () => {
      await publish();
      const chat = await openPublished();
      const { page } = chat;
      await page.setViewport({ width: 1280, height: 800 });
      await page.select('[name=lang]', 'ar');
      await page.select('[name=dir]', 'ltr');
      const pasted = await chat.run((live) => {
        const { textContent } = find('#snippet');
        const copy = new DOMParser().parseFromString(textContent, 'text/html');
        const valuesOf = (chat) =>
          ['heading', 'agent-id', 'dir', 'lang'].map((name) => chat.getAttribute(name));
        const hasViewport = Boolean(copy.querySelector('meta[name=viewport]'));
        return [valuesOf(copy.querySelector('agent-chat')), valuesOf(live), hasViewport];
      });
      expect(pasted[0]).to.eql(pasted[1]).and.not.include(null);
      expect(pasted[2]).to.equal(true);
      const snippet = () => page.$eval('#snippet', ({ textContent }) => textContent);
      expect(await snippet())
        .to.include(`suggestions='["Tell me a long story","Show me Markdown, code and maths"]'`)
        .and.include('/dist/threadkeep.js');
      await page.select('[name=dir]', '');
      await page.click('[name=layout][value=bubble]');
      expect(await snippet()).to.include('/dist/threadkeep-launcher.js');
      await chat.run((chat) => void (chat.open = true));
      const edges = await until(() =>
        chat.run(
          () =>
            find('dialog[open]') &&
            [find('dialog'), find('#options')].map((each) => each.getBoundingClientRect().toJSON()),
        ),
      );
      expect(edges[0].right).to.be.below(edges[1].left);
    });

    it('has a shop whose every question waits through a reload and in a second tab', async () => {
      await publish();
      const url = `${stage.site.origin}/some/where/shop.html`;
      const chat = await (await tab()).goto(url);
      const other = await tab();
      const audit = async () => {
        await chat.page.evaluate(axe.source);
        const { violations } = await chat.run(() =>
          window.axe.run({ resultTypes: ['violations'] }),
        );
        expect(violations.map(({ id }) => id)).to.eql([]);
      };
      const waitsAt = async (words) => {
        await chat.shows(words);
        await chat.becomes('awaiting-input');
        await (await other.goto(url)).shows(words);
        await chat.page.bringToFront();
        await (await chat.reload()).shows(words);
        await audit();
      };
      const hasBasket = (shopper, words) =>
        until(() => shopper.run((_, words) => textIn(find('#basket')).includes(words), words));
      await chat.page.bringToFront();
      await chat.press('Show me your jackets');
      await waitsAt('Tarn down');
      await chat.press('Choose Moss fleece');
      await waitsAt('Delivery date');
      await until(() => chat.run(() => Boolean(find('[type=radio]:enabled'))));
      await chat.run(() => {
        find('[type=radio]').click();
        const calendar = Object.assign(find('[type=date]'), { value: '2099-03-04' });
        calendar.dispatchEvent(new Event('input', { bubbles: true }));
      });
      await chat.press('Submit');
      await chat.shows('Your total is €75.');
      await hasBasket(other, 'Size S · 4 Mar');
      await chat.press('When can you deliver?');
      await chat.shows('Delivery is free');
      await chat.becomes('idle');
      await chat.type('/ref');
      await until(() => chat.run(() => findAll('[part~=trigger-item]').length === 1));
      await chat.page.keyboard.press('Enter');
      await until(async () => (await chat.draft()).startsWith('/refund'));
      await chat.page.keyboard.press('Enter');
      await waitsAt('Amount in euros');
      await hasBasket(chat, 'Basket (1)');
      await chat.press('Approve');
      await chat.shows('R-FS-2041');
      await chat.becomes('idle');
      expect((await chat.history()).join().match(/tool-result/g)).to.have.length(4);
    });

    describe('has a shop whose basket', () => {
      const DAY_MS = 86_400_000;
      const basketOf = (chat) => chat.run(() => findAll('#basket strong').map(textIn).join());
      const holds = (chat, names) =>
        until(async () => (await basketOf(chat)) === names).catch(async () =>
          expect(await basketOf(chat), await chat.text()).to.equal(names),
        );

      async function openShop(products, hasTouch = false) {
        await publish();
        const chat = await tab();
        await chat.page.setViewport({ width: 1280, height: 800, hasTouch });
        await chat.goto(`${stage.site.origin}/some/where/shop.html`);
        await chat.run((shop, products) => {
          const basket = products.map((product) => ({ product, size: 'M', date: '2099-01-01' }));
          shop.agentState = { basket };
        }, products);
        await until(() => basketOf(chat));
        return chat;
      }

      async function fillIn(chat, date = '2099-03-04') {
        await until(() => chat.run(() => Boolean(find('[type=radio]:enabled'))));
        await chat.run((_, date) => {
          find('[type=radio]').click();
          const calendar = Object.assign(find('[type=date]'), { value: date });
          calendar.dispatchEvent(new Event('input', { bubbles: true }));
        }, date);
      }

      const ORDER = '[@Moss fleece: id "fleece"]';

      /** Presses Submit, and then a button as soon as the reply has reached `moment`. */
      const submitAndPress = (chat, name, moment) =>
        chat.run(
          async (shop, name, moment) => {
            const { conversation } = shop;
            const call = () =>
              conversation.state.turns.findLast(({ turn }) =>
                JSON.stringify(turn.output).includes('add_to_basket'),
              );
            const hasCome = {
              submitted: () => conversation.state.status === 'streaming',
              called: () => call() && !call().open,
              added: () => shop.agentState.basket.length > 1,
            }[moment];
            const come = new Promise((resolve) => {
              const stop = conversation.subscribe(() => hasCome() && resolve(stop()));
            });
            find('[part~=respond]').click();
            await come;
            if (name === 'Reload') return;
            const named = () =>
              findAll('button').find((button) =>
                (button.ariaLabel ?? textIn(button)).trim().startsWith(name),
              );
            while (!named()) await new Promise(requestAnimationFrame);
            named().click();
          },
          name,
          moment,
        );

      for (const moment of ['submitted', 'called', 'added']) {
        async function order(name) {
          const chat = await openShop(['down']);
          await chat.ask('Hello');
          await chat.shows('I am a script');
          await chat.becomes('idle');
          await chat.run((shop, order) => {
            const { conversation } = shop;
            return conversation.edit(conversation.state.turns[0].turn.id, order);
          }, ORDER);
          await fillIn(chat);
          await submitAndPress(chat, name, moment);
          return chat;
        }

        for (const [away, back] of [
          ['Previous version', 'Next version'],
          ['New chat', 'Hello'],
        ]) {
          it(`is right after ${away}, once the order is ${moment}`, async () => {
            const chat = await order(away);
            await chat.shows(away === 'New chat' ? 'Looking for something' : 'I am a script');
            await until(() =>
              chat.run(async ({ repository }) => {
                const found = await repository.search('shopper', 'total');
                return JSON.stringify(found).includes('total is');
              }),
            );
            await holds(chat, away === 'New chat' ? '' : 'Tarn down');
            await chat.press(back);
            await chat.shows('is in your basket');
            await holds(chat, 'Tarn down,Moss fleece');
          });
        }

        it(`is right after Remove, once the order is ${moment}`, async () => {
          const chat = await order('Remove Tarn');
          await chat.shows('is in your basket');
          await chat.becomes('idle');
          await holds(await chat.reload(), 'Moss fleece');
        });

        for (const name of ['Stop', 'Reload']) {
          it(`agrees with the chat after ${name}, once the order is ${moment}`, async () => {
            const chat = await order(name);
            if (name === 'Reload') await chat.reload();
            await chat.becomes('idle');
            await (await chat.reload()).shows('good choice');
            const isAdded = (await chat.text()).includes('Added to your basket');
            await holds(chat, isAdded ? 'Tarn down,Moss fleece' : 'Tarn down');
          });
        }
      }

      it('loses one line to a double tap on Remove', async () => {
        const chat = await openShop(['down', 'fleece', 'down'], true);
        const { x, y } = await (await chat.page.$('#basket button')).clickablePoint();
        await chat.page.touchscreen.tap(x, y);
        await holds(chat, 'Moss fleece,Tarn down');
        await chat.page.touchscreen.tap(x, y);
        await holds(await chat.reload(), 'Moss fleece,Tarn down');
      });

      it('takes nothing for a day that has passed while the form waited', async () => {
        const chat = await openShop(['down']);
        await chat.ask(ORDER);
        await fillIn(chat, new Date(Date.now() + 3 * DAY_MS).toLocaleDateString('en-CA'));
        await chat.run((_, wait) => {
          window.Date = new Proxy(Date, {
            construct: (Real, given) => new Real(...(given.length ? given : [Real.now() + wait])),
          });
        }, 5 * DAY_MS);
        await chat.press('Submit');
        await chat.shows('We can no longer deliver on that day.');
        expect(await basketOf(chat)).to.equal('Tarn down');
      });
    });

    it('keeps Redaction on when a second tab chooses a theme', async () => {
      await publish();
      const [first, second] = [await openPublished(), await openPublished()];
      const choose = async ({ page }, selector) => {
        await page.bringToFront();
        await page.click(selector);
      };
      await choose(first, '[name=redact]');
      await until(() => second.attribute('redact'));
      await choose(second, '[name=theme][value=paper]');
      await first.reload();
      const chosen = await first.run(() =>
        findAll('#options :checked').map(({ name, value }) => `${name}=${value}`),
      );
      expect(chosen).to.include.members(['redact=on', 'attachments=on', 'theme=paper']);
    });

    it('talks to the visitor’s endpoint, and never stores the key', async () => {
      await publish();
      const chat = await openPublished();
      await chat.page.click('#own summary');
      await chat.page.type('[name=endpoint]', `${stage.site.origin}/v1/chat/completions`);
      await chat.page.type('#key', KEY);
      await chat.press('Connect');
      await chat.restored();
      await chat.ask('Hello');
      const reply = await stage.model.next();
      reply.text('From your own.').end();
      await chat.shows('From your own.');
      expect(reply.headers.authorization).to.equal(`Bearer ${KEY}`);
      expect(await chat.dump())
        .to.include('/v1/chat/completions')
        .and.not.include(KEY);
      expect(await chat.page.content()).not.to.include(KEY);
    });
  });
});
