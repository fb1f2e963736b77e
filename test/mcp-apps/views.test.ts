import { expect } from 'chai';
import { MCP_SANDBOX_PAGE } from 'threadkeep/mcp';
import { toNodeListener } from 'threadkeep/server';
import { z } from 'zod';
import { startSite } from '../e2e/support/site.js';
import { useStage } from '../e2e/support/stage.js';
import { said, ShopServer } from '../mcp/shop-server.js';
import { until } from '../support/builders.js';
import { bundle, faultsIn, viewIn } from './support.js';

const PAGE = `<agent-boundary endpoint="/v1/chat/completions">
  <message-list></message-list>
  <message-input></message-input>
</agent-boundary>
<script type="module">
  import 'threadkeep';
  import { connectMcp } from 'threadkeep/mcp';
  window.connectMcp = connectMcp;
</script>`;

describe('MCP views', () => {
  const stage = useStage();
  let routes, shop;

  before(async () => {
    routes = await bundle(PAGE);
  });
  beforeEach(() => {
    shop = new ShopServer();
    Object.assign(stage.site.routes, routes, { '/mcp': toNodeListener(shop.modern) });
  });

  const connect = (chat, options = {}) =>
    chat.run(async (boundary, options) => {
      window.connection = await window.connectMcp(boundary, { url: '/mcp', ...options });
    }, options);

  async function ask(options?, tool = 'basket') {
    const chat = await stage.open();
    await connect(chat, options);
    await chat.ask('My basket');
    const reply = await stage.model.next();
    reply.call('call-1', tool, { item: 'hat' }).end('tool_calls');
    return { chat, offered: reply.body.tools.map((each) => each.function.name) };
  }

  async function finish(chat) {
    const reply = await stage.model.next();
    reply.text('There.').end();
    await chat.shows('There.');
    await chat.becomes('idle');
    return reply.lines.at(-1);
  }

  const asks = (view, method, params) =>
    view.evaluate((method, params) => window.ask(method, params), method, params);
  const heard = (view, name) => until(() => view.evaluate((name) => window.heard?.[name], name));

  it('start only once approved, and then get no more than the model would', async () => {
    const { chat, offered } = await ask();
    expect(offered).to.eql(['basket', 'buy', 'margin']);
    await chat.becomes('awaiting-input');
    await chat.reload();
    await connect(chat);
    await until(() => chat.run(() => Boolean(find('[part=view]'))));
    expect([chat.page.frames().length, shop.calls]).to.eql([1, []]);
    await chat.press('Approve');
    expect(await finish(chat)).to.equal('tool: One item.');
    const view = await viewIn(chat);
    expect(await heard(view, 'tool-input')).to.eql({ arguments: { item: 'hat' } });
    const { structuredContent, _meta } = await heard(view, 'tool-result');
    expect([structuredContent, _meta.receipt]).to.eql([{ items: ['hat'] }, 'for the view alone']);

    const counted = asks(view, 'tools/call', { name: 'count' });
    await chat.shows('Allow this view to use count?');
    await chat.press('Approve');
    expect((await counted).content[0].text).to.equal('1');
    expect(await asks(view, 'tools/call', { name: 'margin' })).to.include('no tool named margin');
    expect(await asks(view, 'ui/open-link', { url: 'javascript:void 0' })).to.eql({
      isError: true,
    });
    const refusals = [
      ['tools/call', { name: 'buy' }, 'The visitor did not allow the call.'],
      ['ui/message', { role: 'user', ...said('<b>Buy it all</b>') }, { isError: true }],
    ];
    for (const [method, params, refusal] of refusals) {
      const answer = asks(view, method, params);
      await chat.shows(params.name ? 'Allow this view to use Buy?' : '<b>Buy it all</b>');
      await chat.press('Reject');
      expect(await answer).to.eql(refusal);
    }
    expect([shop.calls, stage.model.requests.length]).to.eql([['basket', 'count'], 2]);
  });

  async function callAgain(chat, tool, callId) {
    await chat.ask('Again');
    const reply = await stage.model.next();
    reply.call(callId, tool, {}).end('tool_calls');
    return reply;
  }
  async function answer(chat, words) {
    (await stage.model.next()).text(words).end();
    await chat.shows(words);
    await chat.becomes('idle');
  }

  it('ask about a read-only tool, until it is allowed for that chat and that server', async () => {
    const { chat } = await ask({}, 'margin');
    await chat.becomes('awaiting-input');
    expect([shop.calls, await faultsIn(chat)]).to.eql([[], []]);
    await chat.press('Allow for this chat');
    (await stage.model.next()).call('call-2', 'margin', {}).end('tool_calls');
    await answer(chat, 'Twice.');
    await chat.reload();
    await connect(chat);
    await chat.shows('Allowed for this chat: margin');
    const { body } = await callAgain(chat, 'margin', 'call-3');
    await answer(chat, 'Thrice.');
    expect(JSON.stringify(body)).not.to.match(/allow/i);

    async function isAskedAbout(tool, callId) {
      await callAgain(chat, tool, callId);
      await chat.becomes('awaiting-input');
      await chat.press('Reject');
      await answer(chat, `Not ${callId}.`);
    }
    await isAskedAbout('buy', 'other-tool');
    stage.site.routes['/other'] = stage.site.routes['/mcp'];
    await chat.run(() => window.connection.close());
    await connect(chat, { url: '/other' });
    await isAskedAbout('margin', 'other-server');
    await chat.run(() => window.connection.close());
    await connect(chat, { needsApproval: true });
    await isAskedAbout('margin', 'host-insists');
    await chat.run(() => window.connection.close());
    await connect(chat);
    await chat.run((boundary) => void (boundary.threadId = 'another'));
    await until(async () => !(await chat.text()).includes('Thrice.'));
    await chat.becomes('idle');
    await isAskedAbout('margin', 'other-thread');
    expect(shop.calls).to.eql(['margin', 'margin', 'margin']);
  });

  it('call unasked what the visitor has allowed, on the model’s card or on their own', async () => {
    const { chat } = await ask();
    await chat.press('Allow for this chat');
    await finish(chat);
    let view = await viewIn(chat);
    await asks(view, 'tools/call', { name: 'basket' });

    // An approval that waits meanwhile must outlast the view's allowance.
    await callAgain(chat, 'buy', 'call-2');
    await chat.becomes('awaiting-input');
    const counted = asks(view, 'tools/call', { name: 'count' });
    await chat.shows('Allow this view to use count?');
    await chat.run(() => find('[part~=allow]', find('threadkeep-mcp-call')).click());
    await counted;
    await asks(view, 'tools/call', { name: 'count' });
    await chat.press('Approve');
    await answer(chat, 'Bought.');
    await chat.shows('Allowed for this chat: count');

    await chat.reload();
    await connect(chat);
    await until(() => chat.run(() => Boolean(find('[part=view]'))));
    await chat.run(() => find('threadkeep-mcp-call').scrollIntoView());
    view = await viewIn(chat);
    await asks(view, 'tools/call', { name: 'count' });
    expect(shop.calls).to.eql(['basket', 'basket', 'count', 'count', 'buy', 'count']);
    await chat.ask('Thanks');
    expect((await stage.model.next()).lines.slice(-2)).to.eql([
      'assistant: Bought.',
      'user: Thanks',
    ]);
  });

  it('do not lend one user’s session, or its tools, to the next', async () => {
    stage.site.routes['/mcp'] = toNodeListener(shop.legacy);
    const chat = await stage.open();
    await connect(chat);
    shop.extend = (server) => server.registerTool('bobs', {}, () => said('His.'));
    await chat.run((boundary) => void (boundary.userId = 'bob'));
    await until(() =>
      chat.run((boundary) => boundary.session.settings.tools.some(({ name }) => name === 'bobs')),
    );
    expect(shop.sessions.size).to.equal(2);
  });

  it('have an origin of their own, and reach only what they declare, under a strict CSP too', async () => {
    const [declared, other] = await Promise.all([startSite({ '/data': 'Data' }), startSite()]);
    try {
      shop.listed = {
        csp: { connectDomains: [declared.origin] },
        permissions: { camera: {}, clipboardWrite: {} },
      };
      const policy = "default-src 'self'; require-trusted-types-for 'script'";
      stage.site.routes['/'] = {
        body: routes['/'],
        headers: { 'content-security-policy': policy },
      };
      stage.site.routes['/sandbox.html'] = MCP_SANDBOX_PAGE;
      const { chat } = await ask({ needsApproval: false, sandbox: '/sandbox.html' });
      await finish(chat);
      const view = await viewIn(chat);
      expect(await view.evaluate(() => origin)).to.equal('null');
      const { permissions, csp } = (await heard(view, 'host')).hostCapabilities.sandbox;
      expect([permissions, csp.connectDomains]).to.eql([{ clipboardWrite: {} }, [declared.origin]]);
      await chat.shows('This view cannot use the camera');
      // Only Chromium has a policy for the clipboard.
      const allowed = await view.evaluate(() => document.featurePolicy?.allowedFeatures());
      if (allowed) expect(allowed).to.include('clipboard-write').and.not.include('camera');
      const reaches = ({ origin }) =>
        view.evaluate(
          (url) => fetch(url, { mode: 'no-cors' }).then(Boolean, () => false),
          `${origin}/data`,
        );
      expect(await Promise.all([declared, other, stage.site].map(reaches))).to.eql([
        true,
        false,
        false,
      ]);

      const sandbox = view.parentFrame();
      await sandbox.evaluate(() => {
        document.onsecuritypolicyviolation = (event) => (window.blocked = event.effectiveDirective);
      });
      await view.evaluate((url) => void (location.href = url), `${other.origin}/away`);
      expect(await until(() => sandbox.evaluate(() => window.blocked))).to.equal('frame-src');
      expect(other.requested).to.eql([]);
    } finally {
      for (const site of [declared, other]) site.close();
    }
  });

  it('give the model context, follow the theme, and outlast the host’s own settings', async () => {
    const { chat } = await ask({ needsApproval: false, trustViews: true });
    await finish(chat);
    const view = await viewIn(chat);
    await asks(view, 'ui/update-model-context', said('Two hats'));
    await chat.run((boundary) => {
      boundary.tools = [{ name: 'own', execute: () => 1 }];
      boundary.beforeSend = (request) => ({ ...request, model: 'mine' });
      find('message-list').renderers = { blocks: {} };
      document.documentElement.style.colorScheme = 'dark';
    });
    expect(await heard(view, 'host-context-changed')).to.eql({ theme: 'dark' });

    await chat.type('Unsent');
    await asks(view, 'ui/message', { role: 'user', ...said('Check out') });
    const { body, lines } = await stage.model.next();
    expect(lines.at(-1)).to.match(/^user: \[From the view "Basket".*\n"Two hats"\s+Check out$/);
    expect([body.model, body.tools.length, await chat.draft()]).to.eql(['mine', 4, 'Unsent']);
    expect(await chat.dump()).not.to.include('Two hats');

    const refusal = await connect(chat).catch(({ message }) => message);
    expect(refusal).to.include('already has a tool named “basket”');
    await chat.run(() => window.connection.close());
    await until(() => chat.page.frames().length === 1);
    expect(await chat.run(({ tools }) => tools.map(({ name }) => name))).to.eql(['own']);
  });

  it('say that their server is down at a reload, as does an approved call, and both recover', async () => {
    const { chat } = await ask();
    await chat.press('Approve');
    await finish(chat);
    await callAgain(chat, 'buy', 'call-2');
    await chat.becomes('awaiting-input');
    const { routes } = stage.site;
    const working = routes['/mcp'];
    routes['/mcp'] = (request) => request.socket.destroy();
    await chat.reload();
    await connect(chat);
    expect(await chat.run(() => window.connection.isUnreachable)).to.equal(true);
    await chat.press('Approve');
    await chat.shows('It will appear once the service is back.');
    await chat.shows('it will run when the service is back.');
    await chat.shows('Waiting for a page that can run it');
    routes['/mcp'] = working;
    await answer(chat, 'Bought.');
    await chat.run(() => find('threadkeep-mcp-call').scrollIntoView());
    await heard(await viewIn(chat), 'tool-result');
    expect(await chat.text()).not.to.include('cannot be reached');
    expect(shop.calls).to.eql(['basket', 'buy']);

    routes['/mcp'] = (_, response) => response.writeHead(403).end();
    expect(await connect(chat).catch(({ message }) => message)).to.include('gave no tools');
  });

  it('show a call’s arguments by their titles, and say when an approved message was not sent', async () => {
    const inputSchema = z.object({ eur: z.number().meta({ title: 'Amount' }) });
    shop.extend = (server) => server.registerTool('tip', { inputSchema }, () => said('Thanks.'));
    const { chat } = await ask();
    await chat.press('Approve');
    await finish(chat);
    const view = await viewIn(chat);
    const tipped = asks(view, 'tools/call', { name: 'tip', arguments: { eur: 2 } });
    await chat.shows('Amount');
    await chat.press('Reject');
    await tipped;
    await chat.run((boundary) => void (boundary.beforeSend = () => false));
    const sent = asks(view, 'ui/message', { role: 'user', ...said('Check out') });
    await chat.shows('Check out');
    await chat.press('Approve');
    expect(await sent).to.eql({ isError: true });
    await chat.shows('This view’s message was not sent.');
  });

  it('say why they cannot be shown, and can be tried again', async () => {
    shop.isViewMissing = true;
    const { chat } = await ask({ needsApproval: false });
    await finish(chat);
    await chat.shows('This view could not be shown.');
    await chat.shows('The view is being rebuilt.');
    shop.isViewMissing = false;
    await chat.press('Retry');
    await heard(await viewIn(chat), 'tool-result');
    expect(shop.calls).to.eql(['basket']);
  });

  for (const [button, told] of [
    ['Submit', 'accept Ada'],
    ['Decline', 'decline'],
  ]) {
    it(`show a server’s question as a form, and pass on ${button}`, async () => {
      stage.site.routes['/mcp'] = toNodeListener(shop.legacy);
      shop.extend = (server) =>
        server.registerTool('greet', {}, async ({ mcpReq }) => {
          const requestedSchema = {
            type: 'object',
            properties: { name: { type: 'string' } },
            required: ['name'],
          };
          const { action, content } = await mcpReq.elicitInput({
            mode: 'form',
            message: 'Who is it for?',
            requestedSchema,
          });
          return said(`${action} ${content?.name ?? ''}`.trim());
        });
      const { chat } = await ask({ needsApproval: false }, 'greet');
      await until(() => chat.run(() => find('dialog[open] input:focus')?.type));
      expect(await faultsIn(chat)).to.eql([]);
      await chat.page.keyboard.type('Ada');
      await chat.press(button);
      expect((await stage.model.next()).lines.at(-1)).to.equal(`tool: ${told}`);
      expect(await chat.run(() => findAll('dialog').length)).to.equal(0);
    });
  }
});
