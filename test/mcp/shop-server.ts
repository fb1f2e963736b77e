import { randomUUID } from 'node:crypto';
import {
  createMcpHandler,
  McpServer,
  WebStandardStreamableHTTPServerTransport,
} from '@modelcontextprotocol/server';
import { z } from 'zod';

const VIEW_URI = 'ui://shop/basket.html';

/** A view that keeps what it is told in `heard`, and has `ask(method, params)` for a test to use. */
const VIEW = `<!doctype html><h1>Basket</h1><script>
  const heard = (window.heard = {});
  const waiting = new Map();
  const tell = (message) => parent.postMessage({ jsonrpc: '2.0', ...message }, '*');
  window.ask = (method, params) => new Promise((resolve) => {
    waiting.set(waiting.size, resolve);
    tell({ id: waiting.size - 1, method, params });
  });
  addEventListener('message', ({ data }) => {
    if (data.method) heard[data.method.split('/').at(-1)] = data.params;
    else waiting.get(data.id)(data.result ?? data.error.message);
  });
  const appInfo = { name: 'basket', version: '1' };
  ask('ui/initialize', { appInfo, appCapabilities: {}, protocolVersion: '2026-01-26' }).then((host) => {
    heard.host = host;
    tell({ method: 'ui/notifications/initialized' });
    tell({ method: 'ui/notifications/size-changed', params: { height: 90 } });
  });
</script>`;

export const said = (text) => ({ content: [{ type: 'text', text }] });

/** An MCP server made with the official SDK. `calls` lists what has run. */
export class ShopServer {
  calls = [];
  csp;
  /** What the view declares in `resources/list`. */
  listed;
  /** The status for a session that is not known. The SDK's own examples have said 400. */
  unknownSession = 404;
  isViewMissing = false;
  /** Registers more tools on each `McpServer`. */
  extend;
  /** By session id. */
  sessions = new Map();

  /** Speaks the revision of 2026, which has no sessions. */
  modern = createMcpHandler(() => this.#create(), { legacy: 'reject' }).fetch;

  /** Speaks the revision of 2025, with sessions. */
  legacy = async (request) => {
    const id = request.headers.get('mcp-session-id');
    if (id) {
      const transport = this.sessions.get(id)?.transport;
      return (
        transport?.handleRequest(request) ??
        new Response('No such session', { status: this.unknownSession })
      );
    }
    const server = this.#create();
    const transport = new WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (id) => void this.sessions.set(id, { transport, server }),
      onsessionclosed: (id) => void this.sessions.delete(id),
    });
    await server.connect(transport);
    return transport.handleRequest(request);
  };

  #create() {
    const server = new McpServer({ name: 'shop', version: '1' });
    const add = (name, settings, result) =>
      server.registerTool(
        name,
        { inputSchema: z.object({ item: z.string().optional() }), ...settings },
        (input) => (this.calls.push(name), result(input)),
      );
    const readOnly = { annotations: { readOnlyHint: true } };
    add('basket', { title: 'Basket', _meta: { ui: { resourceUri: VIEW_URI } } }, ({ item }) => ({
      ...said('One item.'),
      structuredContent: { items: [item] },
      _meta: { receipt: 'for the view alone' },
    }));
    add('buy', { title: 'Buy' }, () => said('Bought.'));
    add('count', { ...readOnly, _meta: { ui: { visibility: ['app'] } } }, () => said('1'));
    add('margin', { ...readOnly, _meta: { ui: { visibility: ['model'] } } }, () => said('40%'));
    server.registerResource('basket', VIEW_URI, { _meta: { ui: this.listed } }, () => {
      if (this.isViewMissing) throw new Error('The view is being rebuilt.');
      const view = { uri: VIEW_URI, mimeType: 'text/html;profile=mcp-app', text: VIEW };
      return { contents: [{ ...view, _meta: this.csp && { ui: { csp: this.csp } } }] };
    });
    this.extend?.(server);
    return server;
  }
}
