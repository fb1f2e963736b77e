import axe from 'axe-core';
import { expect } from 'chai';
import { fork } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { engine } from '../../scripts/browsers.js';
import { seal } from '../../src/elements/agent-form-boundary/seal.js';
import { createId } from '../../src/model/ids.js';
import { useDirectories } from '../server/support.js';
import { until } from '../support/builders.js';
import { startSite } from './support/site.js';
import { launch } from './support/stage.js';

// Puppeteer turns script off only in Chromium.
(engine === 'chromium' ? describe : describe.skip)('form mode', () => {
  let browser, site, model, server, page, faults;
  // The server must have gone before its folder is removed.
  after(() => server && kill());
  const pathOf = useDirectories();
  let port = 0;

  async function start() {
    const file = new URL('support/form-server.ts', import.meta.url);
    const args = [pathOf('threads'), `${site.origin}/v1/chat/completions`, port];
    server = fork(file, args, { execArgv: ['--import=tsx'] });
    [port] = await once(server, 'message');
  }
  async function kill() {
    server.kill('SIGKILL');
    await once(server, 'exit');
  }
  const restart = () => kill().then(start);
  // These poll from outside, as a page with no script runs no observers or timers.
  const read = (...args) => page.evaluate(...args).catch(() => undefined);
  const text = async () => (await read(() => document.body.innerText)) ?? '';
  const shows = (words) => until(async () => (await text()).includes(words));
  const has = (selector) =>
    until(() =>
      read(
        (query) => document.readyState === 'complete' && !!document.querySelector(query),
        selector,
      ),
    );
  const ready = () => has('textarea:read-write');
  const value = () => read(() => document.querySelector('textarea').value);
  const isFocused = () => read(() => document.activeElement.localName === 'textarea');
  async function click(selector, options = {}) {
    const { x, y } = await until(() =>
      read((query) => {
        const { x, y, width, height } = document.querySelector(query).getBoundingClientRect();
        return width && { x: x + width / 2, y: y + height / 2 };
      }, selector),
    );
    await page.mouse.click(x, y, options);
  }
  async function ask(words, options = {}) {
    await ready();
    await click('textarea');
    await page.keyboard.type(words);
    await click('.send', options);
    return model.next();
  }
  async function finish(reply, words) {
    reply.text(words).end();
    await shows(words);
    await has('.column > .turn:last-child .answer');
    await ready();
  }
  async function attach(name, content) {
    writeFileSync(pathOf(name), content);
    await (await page.$('[type=file]')).uploadFile(pathOf(name));
  }
  const notice = () => read(() => document.querySelector('form-message-input').innerText.trim());
  const says = (words) => until(async () => (await notice()) === words);
  const open = (path = '/form') => page.goto(`http://127.0.0.1:${port}${path}`);

  before(async () => {
    [browser, site] = await Promise.all([launch(), startSite()]);
    model = site.model;
    await start();
  });
  after(async () => {
    site?.close();
    await browser?.close();
  });
  beforeEach(async () => {
    faults = [];
    await browser.setCookie({ name: 'user', value: createId(), domain: '127.0.0.1' });
    page = await browser.newPage();
    page.on('pageerror', ({ message }) => faults.push(message));
    page.on(
      'console',
      (line) => /Security Policy|Trusted/.test(line.text()) && faults.push(line.text()),
    );
  });
  afterEach(async () => {
    await page.close();
    expect(faults).to.eql([]);
  });

  describe('with no script', () => {
    beforeEach(async () => {
      await page.setJavaScriptEnabled(false);
      await open();
    });

    it('numbers citations, and opens their cards', async () => {
      const sources = [
        { url: 'https://tides.test/', title: 'The moon', snippet: 'It pulls the sea.' },
      ];
      const reply = (await ask('Why?')).event({ search_results: sources, choices: [] });
      await finish(reply.text('Tides rise [1]. '), 'And fall.');
      expect(await text()).not.to.include('It pulls the sea.');
      await click('[part=citation]');
      await shows('It pulls the sea.');
    });

    it('holds several turns, a file and an approval through a restart', async () => {
      await attach('menu.txt', 'Soup of the day');
      const first = await ask('What is good?');
      expect(JSON.stringify(first.body)).to.include('Soup of the day');
      first.text('The **soup**');
      await shows('The **soup**');
      expect(
        await read(() => document.querySelectorAll('textarea, .composer input:enabled').length),
      ).to.equal(0);
      await finish(first, ' is good.');
      expect((await text()).match(/soup/g)).to.eql(['soup']);
      await until(isFocused);

      (await ask('Book it')).call('c1', 'book_table', { guests: 2 }).end('tool_calls');
      await has('[value="approve:c1"]:enabled');
      await restart();
      await ready();
      await attach('list.txt', 'Guests');
      await click('[value="approve:c1"]:enabled');
      const last = await model.next();
      expect(last.lines.at(-1)).to.equal('tool: Booked');
      await finish(last, 'See you at eight.');
      await says('Not sent yet, so choose again: list.txt');
      await open();
      expect(await text()).to.match(/good\?.*menu.txt.*is good.*Book it.*Approved.*at eight/s);
    });

    it('shows each step of a tool loop in place of the one before', async () => {
      const first = (await ask('When?')).text('Let me look.');
      await shows('Let me look.');
      expect(await read(() => document.querySelector('.typing').checkVisibility())).to.equal(false);
      first.call('c1', 'clock').end('tool_calls');
      const second = (await model.next()).text('I have no');
      await shows('I have no');
      expect((await text()).match(/When|Let me look|clock/g)).to.eql([
        'When',
        'Let me look',
        'clock',
      ]);
      await finish(second, ' watch.');
    });

    it('never sends twice, yet sends a new message from a form reached by Back', async () => {
      const before = model.requests.length;
      await finish(await ask('One', { count: 2 }), 'First');
      await page.reload();
      await page.goBack();
      await read(() => (document.querySelector('textarea').value = ''));
      const second = await ask('Two');
      expect(second.lines).to.eql(['user: One', 'assistant: First', 'user: Two']);
      await finish(second, 'Second');
      expect(model.requests.length - before).to.equal(2);
    });

    it('refuses a post without the token, and keeps the text', async () => {
      await read(() => document.querySelector('[name=AntiforgeryToken]').remove());
      await click('textarea');
      await page.keyboard.type('Hello');
      const [response] = await Promise.all([page.waitForNavigation(), click('.send')]);
      expect([response.status(), await value()]).to.eql([403, 'Hello']);
      await finish(await ask(''), 'Hi');
    });

    it('keeps the text when an upload is larger than a post may be', async () => {
      await attach('film.txt', Buffer.alloc(60 * 2 ** 20, 'x'));
      await click('textarea');
      await page.keyboard.type('Watch this');
      await click('.send');
      await shows('film.txt is too large. The limit is 10 MB.');
      await ready();
      await click('.dismiss');
      await says('');
      expect(await value()).to.equal('Watch this');
    });

    it('stops, retries, shows a run that died as interrupted, and starts anew', async () => {
      const first = (await ask('Tell me')).text('Once upon');
      await shows('Once upon');
      await click('.stop');
      await until(() => first.isClosed);
      await shows('The reply was stopped.');
      await ready();
      await click('.retry');
      (await model.next()).text('Long ago');
      await shows('Long ago');
      const [, thread] = page.url().split('thread=');
      await until(() =>
        readdirSync(pathOf('threads')).some((user) => {
          const path = pathOf(`threads/${user}/chat/${thread}.records.ndjson`);
          return existsSync(path) && readFileSync(path, 'utf8').includes('Long ago');
        }),
      );
      await kill();
      const isWarned = () =>
        read(() =>
          [...document.querySelectorAll('.pulse a')].some((link) =>
            link.checkVisibility({ visibilityProperty: true }),
          ),
        );
      expect(await isWarned()).to.equal(false);
      // As if the time for the server's next sign of life had passed.
      await read(() => [...document.querySelectorAll('.pulse')].at(-1).getAnimations()[0].finish());
      await until(isWarned);
      await start();
      await Promise.all([page.waitForNavigation(), click('.pulse:not(:has(~ .pulse)) a')]);
      expect(await text()).to.match(/Tell me\s+Long ago\s+The reply was interrupted.\s+Retry/);
      await Promise.all([page.waitForNavigation(), click('.toolbar a')]);
      expect(await text()).not.to.include('Tell me');
    });

    it('lands at the newest message, and shares no styles with the host’s page', async () => {
      await open('/shop/help');
      const reply = (await ask('Count')).text('Line\n\n'.repeat(80));
      await finish(reply, 'The end');
      await open('/shop/help');
      const seen = await read(() => {
        const [host, last] = [
          document.querySelector('p'),
          [...document.querySelectorAll('.answer p')].at(-1),
        ];
        const gap =
          document.querySelector('.scroller').getBoundingClientRect().bottom -
          last.getBoundingClientRect().bottom;
        return [getComputedStyle(host).display, getComputedStyle(last).color, gap > 0 && gap < 60];
      });
      expect(seen).to.eql(['block', 'rgb(27, 28, 31)', true]);
    });
  });

  describe('with script, under Trusted Types', () => {
    beforeEach(async () => {
      await open();
      await has('[role=status]');
      await has('[enterkeyhint]');
      await read(() => (window.isSamePage = true));
    });
    afterEach(async () => expect(await read(() => window.isSamePage)).to.equal(true));

    it('streams Markdown and takes an approval, with no page load and focus kept', async () => {
      await attach('menu.txt', 'Soup');
      await click('textarea');
      await page.keyboard.type('Book it\n');
      const reply = (await model.next()).text('At **once**');
      await has('.growing strong');
      await has('textarea:read-only');
      expect([await value(), await isFocused()]).to.eql(['', true]);
      reply.call('c1', 'book_table', { guests: 2 }).end('tool_calls');
      await has('[status=awaiting-input]');
      for (const scheme of ['light', 'dark']) {
        await page.emulateMediaFeatures([{ name: 'prefers-color-scheme', value: scheme }]);
        await page.evaluate(axe.source);
        expect((await page.evaluate(() => window.axe.run())).violations).to.eql([]);
      }
      await page.keyboard.type('Next');
      await click('[value="approve:c1"]');
      await finish(await model.next(), 'Booked for two.');
      expect([await value(), await isFocused()]).to.eql(['Next', true]);
      expect(await read(() => document.querySelector('[role=status]').textContent)).to.equal(
        'Booked for two.',
      );
      expect((await text()).match(/Book it|menu.txt/g)).to.eql(['Book it', 'menu.txt']);
    });

    it('keeps what came before through each step of a tool loop', async () => {
      await finish(await ask('Hello'), 'Welcome');
      const first = (await ask('When?')).text('Let me look.');
      await shows('Let me look.');
      first.call('c1', 'clock').end('tool_calls');
      const second = (await model.next()).text('I have no');
      await shows('I have no');
      const words = ['Hello', 'Welcome', 'When', 'Let me look', 'clock'];
      expect((await text()).match(new RegExp(words.join('|'), 'g'))).to.eql(words);
      await finish(second, ' watch.');
      expect((await text()).match(/Hello|When|watch\./g).slice(0, 3)).to.eql([
        'Hello',
        'When',
        'watch.',
      ]);
    });

    it('draws Markdown after a reload mid-reply, and then takes the form over again', async () => {
      const reply = (await ask('What is good?')).text('The **soup** is');
      await shows('The soup is');
      await read(() => void ((document.body.id = 'old'), location.reload()));
      await until(() => read(() => !document.body.id && !!document.querySelector('.live strong')));
      reply.text(' *very*');
      await shows('The soup is very');
      expect(await text()).not.to.include('*');
      await finish(reply, ' good.');
      await has('[enterkeyhint]');
      await read(() => (window.isSamePage = true));
      await finish(await ask('Thanks'), 'Enjoy');
      expect((await text()).match(/soup/g)).to.eql(['soup']);
    });

    it('keeps a refused message, stops, retries, and notices a restart', async () => {
      await attach('a.zip', 'PK');
      await click('textarea');
      await page.keyboard.type('Hi\n');
      await shows('a.zip is not a type');
      await click('.dismiss');
      await says('');
      expect(await value()).to.equal('Hi');
      await read(() => (document.querySelector('[type=file]').value = ''));
      (await ask('')).text('Hel');
      await shows('Hel');
      await click('.stop');
      await click('.retry');
      (await model.next()).text('Again');
      await shows('Again');
      await kill();
      await shows('Could not reach the assistant');
      await has('[status=error]');
      await start();
      await shows('The reply was interrupted.');
      await ready();
      await says('');
    });

    it('takes Retry as soon as it is offered, though the answer to Stop is slow', async () => {
      (await ask('Hi')).text('Hel');
      await shows('Hel');
      await read(() => {
        // The next answer is held for some round trips, so that the reply's end can overtake it.
        const listen = EventTarget.prototype.addEventListener;
        XMLHttpRequest.prototype.addEventListener = function (type, listener) {
          delete XMLHttpRequest.prototype.addEventListener;
          listen.call(this, type, async () => {
            for (let trip = 0; trip < 5; trip++) await (await fetch(this.responseURL)).text();
            listener();
          });
        };
        new MutationObserver((_, observer) => {
          const retry = document.querySelector('.retry');
          if (retry) observer.disconnect();
          retry?.click();
        }).observe(document.body, { childList: true, subtree: true });
      });
      await click('.stop');
      await finish(await model.next(), 'Again');
    });

    it('goes on showing a reply if Stop does not reach the server', async () => {
      const reply = (await ask('Hi')).text('Hel');
      await shows('Hel');
      await page.setRequestInterception(true);
      page.on('request', (sent) => (sent.method() === 'POST' ? sent.abort() : sent.continue()));
      await click('.stop');
      await says('That did not go through. Try again.');
      reply.text('lo');
      await shows('Hello');
      await finish(reply, ' there');
      await says('');
    });

    it('says that another reply is being written only until it ends', async () => {
      await read(() => {
        const form = document.querySelector('form');
        const body = new FormData(form);
        body.set('UserMessage', 'From another tab');
        return fetch(form.action, { method: 'POST', body, redirect: 'manual' });
      });
      const reply = await model.next();
      await click('textarea');
      await page.keyboard.type('Mine\n');
      await shows('Another reply is being written');
      await finish(reply, 'Theirs');
      await says('The message was not sent.');
      expect(await value()).to.equal('Mine');
    });

    it('leaves alone what replaces a message during its slow post', async () => {
      let held;
      await page.setRequestInterception(true);
      page.on('request', (sent) => (sent.method() === 'POST' ? (held = sent) : sent.continue()));
      await click('textarea');
      await page.keyboard.type('no\n');
      await until(() => held);
      await page.keyboard.press('Backspace');
      await page.keyboard.press('Backspace');
      await page.keyboard.type('I do not know');
      await held.continue();
      await finish(await model.next(), 'Noted');
      expect(await value()).to.equal('I do not know');
    });

    it('keeps a file that is chosen during a slow post, and says that a lost one was not sent', async () => {
      let held;
      await page.setRequestInterception(true);
      page.on('request', (sent) => (sent.method() === 'POST' ? (held = sent) : sent.continue()));
      const nextPost = () => until(() => held).finally(() => (held = undefined));
      const chosen = () =>
        read(() => [...document.querySelector('[type=file]').files].map(({ name }) => name));
      await attach('one.txt', 'One');
      await click('textarea');
      await page.keyboard.type('First\n');
      await (await nextPost()).abort();
      await says('The message was not sent.');
      await page.keyboard.press('Enter');
      const slow = await nextPost();
      await attach('two.txt', 'Two');
      await slow.continue();
      await finish(await model.next(), 'Got one');
      expect([await value(), await chosen(), await notice()]).to.eql(['', ['two.txt'], '']);
    });
  });

  describe('unsent text, with script', () => {
    const enhanced = () => has('[role=status]');
    const reload = () => page.reload().then(enhanced);
    const stored = () => read(() => JSON.stringify({ ...sessionStorage, ...localStorage }));
    async function type(words) {
      const before = await stored();
      await click('textarea');
      await page.keyboard.sendCharacter(words);
      await until(async () => (await stored()) !== before);
    }
    beforeEach(() => open().then(enhanced));

    it('outlasts a reload, sealed, for its own user alone, until it is sent', async () => {
      await attach('menu.txt', 'Soup');
      await until(async () => (await stored()) !== '{}');
      await type('To ann@example.com');
      await reload();
      expect(await value()).to.equal('To ann@example.com');
      await says('Not sent yet, so choose again: menu.txt');
      expect(await stored()).not.to.match(/example\.com|menu\.txt/);

      const own = await browser.cookies();
      await browser.setCookie({ name: 'user', value: createId(), domain: '127.0.0.1' });
      await reload();
      expect(await value()).to.equal('');
      await browser.setCookie(...own);
      await reload();
      expect(await value()).to.equal('To ann@example.com');

      const duplicate = await stored();
      await finish(await ask(''), 'Noted');
      expect(await stored()).to.equal('{}');
      await read((copy) => void Object.assign(sessionStorage, JSON.parse(copy)), duplicate);
      await reload();
      expect(await value()).to.equal('');
    });

    it('is restored from the form in which earlier builds left it', async () => {
      const [name, key] = (await read(() => document.querySelector('.draft-key').value)).split('.');
      const posted = { id: createId(), text: 'Lost', fileNames: ['menu.txt'] };
      const typed = { id: createId(), text: 'Lost, and more', fileNames: ['menu.txt'] };
      const traced = [{ text: 'Lost', sentAs: posted.id }, { text: ', and more' }];
      for (const left of [
        { typed, posted, traced },
        { typed, posted },
      ]) {
        await type('Other');
        const entry = [JSON.stringify(['threadkeep', 'form', name]), await seal(key, left)];
        await read((entry) => sessionStorage.setItem(...entry), entry);
        await reload();
        expect(await value()).to.equal('Lost, and more');
        await says('Not sent yet, so choose again: menu.txt');
      }
    });

    it('includes what is half entered on a card, until the card is answered', async () => {
      (await ask('Book')).call('call-1', 'book_table', {}).end('tool_calls');
      await click('.approval details:nth-of-type(2) summary');
      await click('.reason');
      await page.keyboard.sendCharacter('Too late');
      await until(async () => (await stored()).includes('form-answers'));
      await reload();
      expect(await read(() => document.querySelector('.reason').value)).to.equal('Too late');
      expect(await stored()).not.to.include('Too late');
      await click('[part~=reject]');
      const reply = await model.next();
      expect(reply.lines.at(-1)).to.include('Too late');
      await finish(reply, 'Noted');
      expect(await stored()).to.equal('{}');
    });

    it('does not come back if the page is reloaded before its post is answered', async () => {
      await read(() => void (XMLHttpRequest.prototype.addEventListener = () => undefined));
      await type('Sent');
      await page.keyboard.press('Enter');
      (await model.next()).text('Heard').end();
      await type('Next');
      expect(await value()).to.equal('SentNext');
      await reload();
      expect([await value(), (await text()).match(/Sent|Heard/g)]).to.eql([
        'Next',
        ['Sent', 'Heard'],
      ]);
    });
  });
});
