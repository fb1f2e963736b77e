import { once } from 'node:events';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import {
  createFormHandler,
  createThreadHandler,
  FileChatThreadRepository,
  PostgresChatThreadRepository,
  toNodeListener,
} from 'threadkeep/server';
import { scriptedClient } from '../agent/agent.js';
import { tools } from '../agent/tools.js';
import { createProviderHandler, createScriptedHandler } from './agent-handler.js';
import { aiSdk, chatCompletions } from './formats.js';
import { page, refuse, refuseOtherSites, serveFile } from './http.js';
import { AGENT_ID, createInbox, createOperator } from './operator.js';
import {
  describeAgent,
  formPage,
  operatorPage,
  PAGE_TOOL,
  runsPage,
  snippetPage,
  syncPage,
} from './pages.js';
import { createPairing } from './pairing.js';
import { identify, readSecret, withVisitor } from './visitors.js';

/** What is served as it is, by the first segment of its path. */
const FOLDERS = new Map(
  Object.entries({ dist: '../../dist', agent: '../agent', desk: '../desk' }).map(([name, path]) => [
    name,
    fileURLToPath(new URL(path, import.meta.url)),
  ]),
);

async function openStorage({ databaseUrl, dataDir }) {
  if (!databaseUrl) return { repository: new FileChatThreadRepository({ root: () => dataDir }) };
  const { default: pg } = await import('pg');
  const pool = new pg.Pool({ connectionString: databaseUrl });
  pool.on('error', console.error);
  await pool.query('select 1').catch((cause) => {
    throw new Error(`DATABASE_URL cannot be reached: ${cause.message || cause.code}`, { cause });
  });
  return { repository: new PostgresChatThreadRepository({ pool }), pool };
}

/** With `?script=off` the page loads no script, as if the browser ran none. */
async function createForm({ provider, dataDir }, repository) {
  const options = {
    repository,
    identify,
    tools,
    secret: await readSecret(dataDir),
    agent: { id: 'form', ...provider },
    client: provider ? undefined : scriptedClient,
    async page(parts, request) {
      const { threads } = await repository.getThreads(identify(request), { agentId: 'form' });
      return formPage(provider, parts, { threads, hasScript: hasScript(request) });
    },
  };
  const hasScript = ({ url }) => new URL(url).searchParams.get('script') !== 'off';
  const plain = createFormHandler(options);
  const scripted = createFormHandler({ ...options, script: '/dist/threadkeep.js' });
  const handler = withVisitor((request) => (hasScript(request) ? scripted : plain)(request));
  const close = (how) => Promise.all([plain.close(how), scripted.close(how)]);
  return Object.assign(handler, { close });
}

/** Syncs every page's threads, and runs the replies of `/runs`. */
function createThreads({ provider }, repository, { onMessage }) {
  return createThreadHandler({
    repository,
    identify,
    onMessage,
    agent: { id: AGENT_ID, ...provider },
    client: provider ? undefined : scriptedClient,
    tools: tools.filter(({ name }) => name !== PAGE_TOOL),
  });
}

async function createRoutes(settings, { repository, threads, inbox }) {
  const { provider } = settings;
  const form = await createForm(settings, repository);
  const sync = createPairing(provider, repository, syncPage);
  const runs = createPairing(provider, repository, runsPage);
  const desk = createPairing(provider, repository, operatorPage);
  const operator = createOperator({ repository, threads, inbox });
  const connection = provider
    ? { endpoint: '/v1/chat/completions', protocol: 'openai-chat' }
    : { endpoint: '/api/chat', protocol: 'ai-sdk' };
  const config = { connection, isScripted: !provider, notice: describeAgent(provider) };
  return {
    'GET /config.json': () => Response.json(config),
    'GET /manual': () => new Response(null, { status: 308, headers: { location: '/manual/' } }),
    'GET /snippet': () => page(snippetPage(provider)),
    'GET /form': form,
    'POST /form': form,
    'GET /sync': withVisitor(sync.show),
    'POST /sync': withVisitor(sync.pair),
    'GET /runs': withVisitor(runs.show),
    'POST /runs': withVisitor(runs.pair),
    'GET /operator': withVisitor(desk.show),
    'POST /operator': withVisitor(desk.pair),
    'GET /operator/chat': withVisitor(operator.describe),
    'POST /operator/chat': withVisitor(operator.act),
    'GET /operator/events': withVisitor(operator.events),
    'POST /threads': threads,
    'POST /api/chat': createScriptedHandler(aiSdk),
    'POST /v1/chat/completions': provider
      ? createProviderHandler(provider)
      : createScriptedHandler(chatCompletions),
  };
}

/** Serves the demo on loopback. `siteDir` holds the built static demo. */
export async function startDemo(settings, siteDir) {
  const { repository, pool } = await openStorage(settings);
  const inbox = createInbox();
  const threads = createThreads(settings, repository, inbox);
  const routes = await createRoutes(settings, { repository, threads, inbox });

  function route(request) {
    const { pathname } = new URL(request.url);
    const method = request.method === 'HEAD' ? 'GET' : request.method;
    const handler = routes[`${method} ${pathname}`];
    if (handler) return handler(request);
    if (method !== 'GET') return refuse(404, 'There is nothing here.');
    const [, name] = pathname.split('/');
    if (FOLDERS.has(name)) return serveFile(FOLDERS.get(name), pathname.slice(name.length + 1));
    return serveFile(siteDir, pathname.replace(/\/$/, '/index.html'));
  }

  const server = createServer(
    toNodeListener(async (request) => {
      const response = refuseOtherSites(request) ?? (await route(request));
      response.headers.set('x-content-type-options', 'nosniff');
      response.headers.set('x-frame-options', 'SAMEORIGIN');
      if (!response.headers.has('cache-control')) response.headers.set('cache-control', 'no-cache');
      return response;
    }),
  );
  await once(server.listen(settings.port, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${server.address().port}`,
    async close() {
      await Promise.all([threads, routes['POST /form']].map((each) => each.close({ deadline: 0 })));
      server.close();
      server.closeAllConnections();
      await pool?.end();
    },
  };
}
