import { once } from 'node:events';
import { createServer } from 'node:http';
import { expect } from 'chai';
import { ServerLink } from '../../src/mcp/server-link.js';
import { toNodeListener } from '../../src/server/node-listener.js';
import { until } from '../support/builders.js';
import { said, ShopServer } from './shop-server.js';

describe('the link to an MCP server', () => {
  const { signal } = new AbortController();
  let shop, http, link, lists;

  async function connect(handler, options = {}) {
    http = createServer(toNodeListener(handler)).listen(0, '127.0.0.1');
    await once(http, 'listening');
    const url = `http://127.0.0.1:${http.address().port}/mcp`;
    link = new ServerLink({ url, ...options }, { onTools: (tools) => lists.push(tools) });
    return link.listTools();
  }

  beforeEach(() => ([shop, lists] = [new ShopServer(), []]));
  afterEach(async () => {
    await link.close();
    http.close().closeAllConnections();
  });

  for (const era of ['legacy', 'modern']) {
    it(`lists and calls the tools of a ${era} server, with progress and Stop`, async () => {
      let isCancelled = false;
      shop.extend = (server) =>
        server.registerTool('wait', {}, async ({ mcpReq }) => {
          const params = { ...mcpReq._meta, progress: 1, message: 'Packing' };
          await mcpReq.notify({ method: 'notifications/progress', params });
          isCancelled = Boolean(await once(mcpReq.signal, 'abort'));
          return said('Stopped.');
        });
      expect(await connect(shop[era])).to.have.length(5);
      expect((await link.callTool('buy', {}, { signal })).content).to.eql(said('Bought.').content);

      const stop = new AbortController();
      const report = (text) => stop.abort(text);
      await link.callTool('wait', {}, { signal: stop.signal, report }).catch(() => undefined);
      expect(stop.signal.reason).to.equal('Packing');
      await until(() => isCancelled);
    });
  }

  for (const status of [404, 400]) {
    it(`begins a new session after a restart and a ${status}, lists anew, and runs each call once`, async () => {
      await connect(shop.legacy);
      shop.sessions.clear();
      shop.unknownSession = status;
      shop.extend = (server) => server.registerTool('return', {}, () => said('Returned.'));
      await Promise.all(['buy', 'count'].map((name) => link.callTool(name, {}, { signal })));
      expect([shop.calls.sort(), shop.sessions.size]).to.eql([['buy', 'count'], 1]);
      expect(lists.map((tools) => tools.at(-1).name)).to.eql(['return']);
      await link.close();
      expect(shop.sessions.size).to.equal(0);
    });
  }

  it('does not repeat a call that got a 400 in a session that is still known', async () => {
    await connect(async (request) => {
      const isCall = (await request.clone().text()).includes('tools/call');
      const response = await shop.legacy(request);
      return isCall ? new Response(await response.text(), { status: 400 }) : response;
    });
    const error = await link.callTool('buy', {}, { signal }).catch((error) => error);
    expect([error.status, shop.calls, shop.sessions.size]).to.eql([400, ['buy'], 1]);
  });

  it('does not repeat a call whose answer was lost', async () => {
    await connect(async (request) => {
      const response = await shop.modern(request);
      return shop.calls.length > 0 ? new Response('Bad gateway', { status: 502 }) : response;
    });
    const error = await link.callTool('buy', {}, { signal }).catch((error) => error);
    expect([error.status, shop.calls]).to.eql([502, ['buy']]);
  });

  it('asks for fresh headers after a 401', async () => {
    let token = 'old';
    const headers = ({ refresh }) => ({ authorization: refresh ? (token = 'new') : token });
    const guarded = (request) =>
      request.headers.get('authorization') === 'new'
        ? shop.modern(request)
        : new Response(null, { status: 401 });
    expect(await connect(guarded, { headers })).to.have.length(4);
  });

  it('hears of a change in the tools', async () => {
    await connect(shop.legacy);
    const [{ server }] = shop.sessions.values();
    server.registerTool('return', {}, () => said('Returned.'));
    // The stream that carries such news opens a moment after the session.
    await until(async () => {
      server.sendToolListChanged();
      return until(() => lists.length, 600).catch(() => false);
    });
    expect(lists[0].map(({ name }) => name)).to.include('return');
  });
});
