// A transport and a protocol that are written outside `src`, on the public API alone.
import { expect } from 'chai';
import { once } from 'node:events';
import { mkdtemp, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { build } from 'vite';
import { WebSocketServer } from 'ws';
import { root } from '../../scripts/run.js';
import { until } from '../support/builders.js';
import { stopWorkers } from './support/faults.js';
import { SCRIPT } from './support/site.js';
import { useStage } from './support/stage.js';

const guide = await readFile(join(root, 'docs/protocols.md'), 'utf8');
const [, CLIENT] = /```js\n(\/\/ socket-client\.js\n.*?)```/s.exec(guide);

const PROTOCOL = `const jobs = {
  keepsThread: true,
  encode: ({ replacesMessageId }) => ({ type: 'ask', replacesMessageId }),
  route: async (body, request, { endpoint }) => ({ url: endpoint + '/start', body }),
  async *decode(events) {
    for await (const { text, done } of events)
      yield { contents: text ? [{ type: 'text', text }] : [], ...(done && { finishReason: 'stop' }) };
  },
  runs: {
    identify: ({ runId }) => ({ runId }),
    locate: ({ runId }, { endpoint }) => runId && { url: endpoint + '/join?runId=' + runId },
    stop: (run, service) => service.call('POST', service.endpoint + '/stop', { type: 'stop', ...run }),
    isAlwaysStopped: true,
  },
};`;

/** Bundles a worker as a team would. */
async function workerOf(code) {
  const folder = await mkdtemp(join(tmpdir(), 'threadkeep-transport-'));
  const entry = join(folder, 'worker.js');
  await writeFile(entry, `import { startWorker } from 'threadkeep/worker';\n${code}`);
  const [{ output }] = await build({
    configFile: false,
    logLevel: 'warn',
    resolve: { alias: { 'threadkeep/worker': join(root, 'src/entries/worker.ts') } },
    build: { write: false, minify: false, lib: { entry, formats: ['iife'], name: 'worker' } },
  }).finally(() => rm(folder, { recursive: true }));
  return output[0].code;
}

/** A backend whose reply goes on with nobody listening. It is reached by a socket or by HTTP. */
class Backend {
  heard = [];
  #events = [];
  #listeners = [];

  sent(type) {
    return this.heard.filter((message) => message.type === type);
  }

  say(event) {
    this.#events.push(event);
    for (const { send } of this.#listeners) send(event);
    if (event.done) for (const { close } of this.#listeners.splice(0)) close();
  }

  hear(message, send, close) {
    this.heard.push(message);
    if (message.type === 'ask') this.#events = [{ runId: `run-${this.sent('ask').length}` }];
    if (message.type === 'stop') this.#events = [];
    const isOver = this.#events.length === 0 || this.#events.at(-1).done;
    if (isOver) return close();
    this.#events.forEach(send);
    this.#listeners.push({ send, close });
  }

  serve = async (request, response) => {
    const body = Buffer.concat(await request.toArray()).toString();
    const runId = new URL(request.url, 'http://site').searchParams.get('runId');
    this.hear(
      { ...(body ? JSON.parse(body) : { type: 'join', runId }), ...request.headers },
      (event) => response.write(`data: ${JSON.stringify(event)}\n\n`),
      () => (response.headersSent ? response : response.writeHead(204)).end(),
    );
  };
}

describe('A host’s own', () => {
  const stage = useStage();
  let backend, sockets;

  beforeEach(async () => {
    backend = new Backend();
    sockets = new WebSocketServer({ host: '127.0.0.1', port: 0 });
    sockets.on('connection', (socket) =>
      socket.on('message', (data) =>
        backend.hear(
          JSON.parse(data),
          (event) => socket.send(JSON.stringify(event)),
          () => socket.close(),
        ),
      ),
    );
    await once(sockets, 'listening');
    for (const path of ['start', 'join', 'stop'])
      stage.site.routes[`/jobs/${path}`] = backend.serve;
  });

  afterEach(() => {
    for (const socket of sockets.clients) socket.terminate();
    sockets.close();
  });

  const socketUrl = () => `endpoint="http://127.0.0.1:${sockets.address().port}"`;
  const JOBS = 'endpoint="/jobs" protocol="jobs"';
  const SETUPS = {
    'transport in the page': {
      attributes: socketUrl,
      script: `${CLIENT}; boundary.client = socketClient;`,
    },
    'transport in the worker': {
      attributes: () => `${socketUrl()} resume`,
      worker: `${CLIENT}; startWorker({ client: socketClient });`,
    },
    'protocol in the page': {
      attributes: () => `${JOBS} resume`,
      script: `${PROTOCOL}; boundary.protocols = { jobs };`,
    },
    'protocol in the worker': {
      attributes: () => `${JOBS} resume`,
      worker: `${PROTOCOL}; startWorker({ protocols: { jobs } });`,
    },
  };

  async function midReply({ attributes, script = '', worker }) {
    if (worker) stage.site.routes['/worker.js'] = await workerOf(worker);
    const chat = await stage.open(`
      <agent-boundary ${attributes()} ${worker ? 'worker="/worker.js"' : ''}>
        <message-list></message-list><message-input></message-input>
      </agent-boundary>
      <script type="module">
        const boundary = document.querySelector('agent-boundary');
        boundary.headers = { authorization: 'Bearer ann' };
        ${script.replace('threadkeep/worker', '/dist/threadkeep.js')}
      </script>${SCRIPT}`);
    await chat.ask('Tell me');
    await until(() => backend.sent('ask')[0]);
    backend.say({ text: 'alpha ' });
    await until(async () => (await chat.dump()).includes('alpha'));
    expect(await chat.attribute('mode')).to.equal(worker ? 'worker' : 'page');
    return chat;
  }

  /** Ends whatever was reading the reply, and waits until it is read again. */
  async function cutOff(chat, { worker }) {
    if (worker) await stopWorkers(chat);
    await chat.reload();
    backend.say({ text: 'beta ' });
    await chat.shows('alpha beta');
  }

  for (const [name, setup] of Object.entries(SETUPS)) {
    describe(name, () => {
      it('rejoins its reply, with each word once and one call to the model', async () => {
        const chat = await midReply(setup);
        await cutOff(chat, setup);
        expect(await chat.attribute('status')).to.equal('streaming');
        backend.say({ text: 'gamma' });
        backend.say({ done: true });
        await chat.becomes('idle');
        await chat.shows('alpha beta gamma');
        expect(await chat.count('alpha')).to.equal(1);
        expect(await chat.history()).to.eql(['user: Tell me', 'assistant: alpha beta gamma']);
        expect([backend.sent('ask').length, backend.sent('stop').length]).to.eql([1, 0]);
        expect(backend.sent('join')[0]).to.include({ runId: 'run-1', authorization: 'Bearer ann' });
      });

      it('hears Stop after a reload', async () => {
        const chat = await midReply(setup);
        await cutOff(chat, setup);
        await chat.press('Stop');
        const stop = await until(() => backend.sent('stop')[0]);
        expect(stop).to.include({ runId: 'run-1', authorization: 'Bearer ann' });
        await chat.becomes('idle');
        expect(await chat.history()).to.eql(['user: Tell me', 'assistant: alpha beta ']);
      });
    });
  }

  it('protocol in the worker hears Stop without `resume`, and which question is replaced', async () => {
    const chat = await midReply({ ...SETUPS['protocol in the worker'], attributes: () => JOBS });
    await chat.press('Stop');
    await until(() => backend.sent('stop')[0]);
    const questionId = await chat.run(
      async (boundary) => (await boundary.getMessageHistory())[0].id,
    );
    await chat.press('Regenerate');
    expect((await until(() => backend.sent('ask')[1])).replacesMessageId).to.equal(questionId);
  });
});
