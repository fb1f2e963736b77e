import { expect } from 'chai';
import { until } from '../support/builders.js';
import { Chat } from './support/chat.js';
import { scenes } from './support/scenes.js';
import { chatPage, SCRIPT, startSite } from './support/site.js';
import { useStage } from './support/stage.js';

const INTRANET = 'intranet.test';
const withScript = (script, attributes = '') => chatPage(attributes).replace(SCRIPT, script);

describe('the chat on any site', () => {
  const stage = useStage({
    args: [`--host-resolver-rules=MAP ${INTRANET} 127.0.0.1`, '--no-proxy-server'],
  });
  const { begin, exchange, journaled, expectInterrupted, expectSurvival } = scenes(stage);

  /** What decides how each element inside the chat looks. */
  const looks = (chat) =>
    chat.run(() =>
      ['message-list', 'message-input']
        .flatMap((tag) => findAll('[part], p, pre, code, code *, td, math', find(tag)))
        .map((element) => {
          const style = getComputedStyle(element);
          const names = `display color background-color font-family font-size font-weight font-style
            line-height letter-spacing text-align text-transform padding border-radius box-sizing`;
          const values = names.split(/\s+/).map((name) => style.getPropertyValue(name));
          return `${element.localName} ${element.part}: ${values.join(', ')}`;
        }),
    );

  async function showRichAnswer(chat) {
    await chat.ask('Show me');
    const answer =
      '```js\nconst x = 1;\n```\n\n| a |\n|--:|\n| b |\n\n$$\\boxed{\\color{red}x^2}$$\n\nEnd';
    (await stage.model.next()).text(answer).end();
    await chat.becomes('idle');
    await drawn(chat);
  }

  const drawn = (chat) =>
    until(() =>
      chat.run(() => !!(find('math') && find('pre code span') && find('[part~=actions]'))),
    );

  /** The same thread on a page with no rules of its own. */
  async function plainLooks() {
    const plain = await stage.open(chatPage(), '/plain');
    await drawn(plain);
    return looks(plain);
  }

  it('works fully styled under a strict policy with Trusted Types', async () => {
    const policy = `default-src 'none'; script-src 'self'; connect-src 'self'; worker-src 'self';
      img-src 'self' blob:; require-trusted-types-for 'script'; trusted-types lit-html threadkeep`;
    stage.site.routes['/watch.js'] = `window.violations = [];
      addEventListener('securitypolicyviolation', (event) =>
        violations.push(event.violatedDirective + ' ' + event.blockedURI + ' ' + event.sample));`;
    const chat = await stage.open({
      body: `<script src="/watch.js"></script>${chatPage()}`,
      headers: { 'content-security-policy': policy.replace(/\s+/g, ' ') },
    });
    await expectSurvival(chat);
    await showRichAnswer(chat);
    // The policy allows no third party, so contacting one would be a violation too.
    expect(await chat.run(() => violations)).to.eql([]);
    await drawn(await chat.reload());
    expect(await looks(chat)).to.eql(await plainLooks());
    expect(await chat.run(() => violations)).to.eql([]);
  });

  it('runs in the page where the policy forbids workers', async () => {
    const headers = { 'content-security-policy': "worker-src 'none'" };
    const chat = await stage.open({ body: chatPage(), headers });
    await exchange(chat);
    expect(await chat.attribute('mode')).to.equal('page');
  });

  for (const [how, second] of [
    ['by two addresses', '/dist/threadkeep.js?again'],
    ['as two separate copies', '/copy/dist/threadkeep.js'],
  ]) {
    it(`sends once when included twice ${how}`, async () => {
      const chat = await stage.open(withScript(SCRIPT + SCRIPT.replace(/\/dist[^"]+/, second)));
      await expectSurvival(chat);
      expect(stage.site.requested).to.include(second.split('?')[0]);
    });
  }

  describe('from another origin', () => {
    let cdn;
    before(async () => (cdn = await startSite()));
    after(() => cdn.close());
    const script = () => SCRIPT.replace('/dist', `${cdn.origin}/dist`);

    it('runs in a shared worker', async () => {
      await expectSurvival(await stage.open(withScript(script())));
    });

    it('runs in the page with no worker, and keeps a partial reply through a reload', async () => {
      const chat = await stage.open(withScript(script(), 'worker="off"'));
      await begin(chat);
      await journaled(chat);
      await expectInterrupted(await chat.reload());
      expect(await chat.attribute('mode')).to.equal('page');
    });

    it('runs in the worker, given the one-line file', async () => {
      stage.site.routes['/chat-worker.js'] =
        `importScripts('${cdn.origin}/dist/threadkeep-worker.js');`;
      await expectSurvival(await stage.open(withScript(script(), 'worker="/chat-worker.js"')));
    });

    it('loads by the classic loader', async () => {
      const loader = `<script src="${cdn.origin}/dist/threadkeep-loader.js"></script>`;
      await exchange(await stage.open(withScript(loader)));
    });
  });

  it('runs in the worker by the classic loader', async () => {
    const loader = '<script src="/dist/threadkeep-loader.js"></script>';
    await expectSurvival(await stage.open(withScript(loader)));
  });

  it('asks for nothing outside its sub-path', async () => {
    stage.site.routes['/shop/v1/chat/completions'] = (...call) => stage.model.handle(...call);
    const relative = chatPage().replaceAll('="/', '="../');
    await expectSurvival(await stage.open(relative, '/shop/help/'));
    const outside = stage.site.requested.filter((path) => !/^\/(shop\/|favicon)/.test(path));
    expect(outside).to.eql([]);
  });

  it('leaves the host’s own service worker every request', async () => {
    stage.site.routes['/host-worker.js'] = `
      onactivate = (event) => event.waitUntil(clients.claim());
      onfetch = (event) => {
        if (event.request.url.endsWith('/who')) event.respondWith(new Response('host'));
      };`;
    const register = `<script>navigator.serviceWorker.register('/host-worker.js')</script>`;
    const chat = await stage.open(chatPage('', register));
    await until(() => chat.run(() => !!navigator.serviceWorker.controller));
    await expectSurvival(chat);
    const seen = await chat.run(async () => [
      new URL(navigator.serviceWorker.controller.scriptURL).pathname,
      ...(await Promise.all(['/who', '/dist/who'].map(async (url) => (await fetch(url)).text()))),
    ]);
    expect(seen).to.eql(['/host-worker.js', 'host', 'host']);
  });

  it('works in memory in a sandboxed frame', async () => {
    stage.site.routes['/frame'] = chatPage();
    stage.site.routes['/'] =
      '<iframe sandbox="allow-scripts" src="/frame" width="600" height="500"></iframe>';
    // The frame has no origin, so its requests are cross-origin.
    stage.site.routes['/v1/chat/completions'] = (request, response) => {
      response.setHeader('access-control-allow-origin', '*');
      response.setHeader('access-control-allow-headers', '*');
      return request.method === 'POST' ? stage.model.handle(request, response) : response.end();
    };
    const { page } = await stage.tab();
    await page.goto(stage.site.origin);
    const frame = await (await page.$('iframe')).contentFrame();
    const chat = await new Chat({
      evaluate: (code) => frame.evaluate(code),
      bringToFront: () => page.focus('iframe'),
      keyboard: page.keyboard,
    }).restored();
    await exchange(chat, 'Earlier', 'Before');
    expect(await exchange(chat)).to.have.length(3);
    expect(await chat.attribute('mode')).to.equal('memory');
  });

  describe('on plain HTTP', () => {
    async function openInsecure(attributes = '') {
      stage.site.routes['/'] = chatPage(attributes);
      const chat = await (await stage.tab()).goto(stage.site.origin.replace('127.0.0.1', INTRANET));
      expect(await chat.run(() => isSecureContext)).to.equal(false);
      return chat;
    }

    it('runs in the page, live in a second tab, and keeps a partial reply', async () => {
      const chat = await openInsecure();
      const reply = await begin(chat, 'Earlier', 'Before');
      const second = await openInsecure();
      await second.run((boundary) => boundary.send('Too'));
      const queued = await second.run((boundary) => boundary.conversation.state.queued.length);
      expect([queued, await second.attribute('mode')]).to.eql([1, 'page']);
      reply.text('and after').end();
      await second.shows('Before and after');
      (await stage.model.next()).text('Then this').end();
      await second.shows('Then this');
      await second.becomes('idle');
      await begin(chat);
      await journaled(chat);
      await expectInterrupted(await chat.reload());
      await second.shows('whole');
    });

    it('refuses to be confidential, with the reason', async () => {
      const chat = await openInsecure('confidential');
      await chat.ask('Secret');
      await until(() => chat.run(() => find('[part=refusal]')?.textContent.includes('HTTPS')));
      expect([await chat.draft(), stage.model.requests]).to.eql(['Secret', []]);
    });
  });

  it('catches up when it comes out of the back/forward cache', async () => {
    const watch = '<script>onpageshow = (event) => (window.isBack = event.persisted)</script>';
    stage.site.routes['/other'] = '<p>Elsewhere';
    const chat = await stage.open(chatPage('', watch));
    const reply = await begin(chat);
    let visits = 0;
    // The browser drops a page that was left in the middle of a read, which is then loaded afresh.
    await until(async () => {
      await journaled(chat);
      await chat.page.goto(`${stage.site.origin}/other`);
      reply.text(`away${++visits} `);
      await journaled(chat, `away${visits}`);
      await chat.page.goBack();
      await chat.shows(`away${visits}`);
      return chat.run(() => window.isBack);
    });
    reply.text('gamma').end();
    await chat.shows(`away${visits} gamma`);
    await chat.becomes('idle');
    expect(await exchange(chat)).to.have.length(3);
  });

  it('keeps typing from the host’s one-key shortcuts', async () => {
    const shortcuts = `<script>
      window.fired = [];
      for (const type of ['keydown', 'keypress', 'keyup'])
        document.addEventListener(type, (event) => (fired.push(event.key), event.preventDefault()));
    </script>`;
    const chat = await stage.open(chatPage('', shortcuts));
    await exchange(chat, 's/ j k?');
    await chat.page.keyboard.press('Escape');
    expect(await chat.run(() => fired)).to.eql(['Escape', 'Escape']);
  });

  it('looks the same under broad host rules, and adds none of its own', async () => {
    const rules = `<style>
      * { margin: 0; padding: 0; box-sizing: content-box; line-height: 3; letter-spacing: 4px }
      body { color: lime; font: italic bold 40px/3 cursive; text-align: center; text-transform: uppercase }
      div, p, pre, code, table, button, textarea { display: none !important; background: red !important }
    </style>`;
    const chat = await stage.open(chatPage('', rules));
    await showRichAnswer(chat);
    await drawn(await chat.reload());
    expect(await looks(chat)).to.eql(await plainLooks());
    expect(
      await chat.run(() => document.styleSheets.length + document.adoptedStyleSheets.length),
    ).to.equal(1);
  });
});
