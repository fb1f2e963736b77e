import { expect } from 'chai';
import { once } from 'node:events';
import { WebSocket, WebSocketServer } from 'ws';
import { clientOf } from '../../src/protocols/client-of.js';
import { MAX_EVENT_LENGTH } from '../../src/protocols/limits.js';
import { until } from '../support/builders.js';
import { requestOf, runTurn } from './support.js';

const chunk = (content, finish_reason?) =>
  JSON.stringify({ choices: [{ delta: { content }, finish_reason }] }, null, 1);
const WHOLE = [chunk('one '), chunk('one '), chunk('two', 'stop')];
const sendAll = (socket, events) => events.forEach((event) => socket.send(event));
const OPTIONS = { signal: new AbortController().signal, onWait() {} };

describe('A WebSocket endpoint', () => {
  const native = globalThis.WebSocket;
  let server, endpoint, heard, urls, answer;

  beforeEach(async () => {
    globalThis.WebSocket = WebSocket;
    [heard, urls] = [[], []];
    server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
    server.on('connection', (socket, { url }) => {
      urls.push(url);
      socket.on('message', (data) => {
        const message = JSON.parse(data);
        heard.push(message);
        if (message.type !== 'start') answer(socket, message);
      });
    });
    await once(server, 'listening');
    endpoint = `ws://127.0.0.1:${server.address().port}/chat`;
  });

  afterEach(() => {
    globalThis.WebSocket = native;
    for (const socket of server.clients) socket.terminate();
    server.close();
  });

  const run = (connection = {}, options = {}) =>
    runTurn('openai-chat', connection.endpoint ?? endpoint, { connection, ...options });
  const kinds = () => heard.map(({ type = 'body' }) => type);
  /** Drops the connection once these events have left. */
  const dropAfter = (socket, events) => {
    sendAll(socket, events);
    socket.send('', () => socket.terminate());
  };

  for (const [how, end] of Object.entries({
    '[DONE]': (socket) => socket.send('[DONE]'),
    'a close': (socket) => socket.close(),
    'its last event': () => {},
  })) {
    it(`gets the bare body, and carries a reply that ends with ${how}`, async () => {
      answer = (socket) => (sendAll(socket, ['', Buffer.from(chunk('½ ')), ...WHOLE]), end(socket));
      expect(await run()).to.include({ text: '½ one one two', thrown: undefined });
      expect(heard.map(({ model }) => model)).to.eql(['model']);
      await until(() => server.clients.size === 0);
    });
  }

  it('is given headers in a message, but for one that its query names', async () => {
    answer = (socket) => sendAll(socket, [...WHOLE, '[DONE]']);
    const headers = { Authorization: 'Bearer a&b', 'x-team': 'red' };
    await run({ headers });
    await run({ headers, endpoint: `${endpoint}?token={authorization}` });
    expect(urls).to.eql(['/chat', '/chat?token=Bearer%20a%26b']);
    expect([heard[0].headers, heard[2].headers]).to.eql([headers, { 'x-team': 'red' }]);
  });

  it('refuses with a close code, after which headers are asked for once', async () => {
    answer = (socket) => socket.close(4401, 'Not fresh-token-1');
    const refresh = async () => ({ key: 'fresh-token-1' });
    const { thrown } = await run({ headers: { key: 'old' } }, { refresh });
    expect(thrown).to.include({ code: 'unauthorized', status: 401, detail: 'Not [secret]' });
    expect(heard.flatMap(({ headers }) => headers?.key ?? [])).to.eql(['old', 'fresh-token-1']);
  });

  for (const seen of [0, 1, 2]) {
    it(`is asked once if it is lost after ${seen} events, and resumed only with \`resume\``, async () => {
      answer = (socket) => dropAfter(socket, WHOLE.slice(0, seen));
      const lost = await run();
      expect([lost.thrown.code, lost.text]).to.eql(['cut-short', 'one '.repeat(seen)]);
      expect(kinds()).to.eql(['body']);

      heard = [];
      answer = (socket) =>
        heard.length < 4
          ? dropAfter(socket, WHOLE.slice(0, seen))
          : sendAll(socket, [...WHOLE, '[DONE]']);
      expect(await run({ resume: true })).to.include({ text: 'one one two', thrown: undefined });
      expect(kinds()).to.eql(['start', 'body', 'resume', 'resume']);
      expect(heard[3]).to.include({ threadId: 'thread', runId: heard[0].runId });
    });
  }

  it('is rejoined and stopped by the name that was stored, and may have nothing to rejoin', async () => {
    answer = (socket, { type, runId }) => {
      if (type === 'resume' && runId === 'run') sendAll(socket, WHOLE);
      socket.close();
    };
    const client = clientOf({ endpoint, protocol: 'openai-chat', resume: true });
    const rejoin = async (runId) => {
      let text;
      for await (const { contents } of client.rejoin(requestOf(), { ...OPTIONS, runId }))
        text = (text ?? '') + (contents[0]?.text ?? '');
      return text;
    };
    expect([await rejoin('run'), await rejoin('other')]).to.eql(['one one two', undefined]);
    await client.stop({ threadId: 'thread', runId: 'run' }, OPTIONS);
    expect(heard.at(-1)).to.eql({ type: 'stop', threadId: 'thread', runId: 'run', headers: {} });
  });

  it('is closed at Stop', async () => {
    answer = (socket) => socket.send(WHOLE[0]);
    const stop = new AbortController();
    const { thrown } = await run({}, { signal: stop.signal, onUpdate: () => stop.abort() });
    expect(thrown.name).to.equal('AbortError');
    await until(() => server.clients.size === 0);
  });

  it('fails as HTTP does on silence, errors, garbage and excess', async () => {
    for (const [events, code, stallTimeout] of [
      [[], 'stalled', 30],
      [['{"error":{"message":"Busy"}}'], 'server-error'],
      [['{"choices":'], 'bad-response'],
      [[chunk('x'.repeat(MAX_EVENT_LENGTH))], 'too-large'],
    ]) {
      answer = (socket) => sendAll(socket, events);
      expect((await run({ stallTimeout })).thrown.code).to.equal(code);
    }
    server.close();
    expect((await run()).thrown.code).to.equal('network');
  });

  it('is not opened for what it could not honour', async () => {
    const connection = { endpoint, protocol: 'openai-chat' };
    const codeOf = async (updates) => (await updates.next().catch((error) => error)).code;
    const asNextUser = { ...OPTIONS, connection, clear: async () => 'omit' };
    expect(await codeOf(clientOf(connection).stream(requestOf(), asNextUser))).to.equal(
      'other-user',
    );
    expect((await run({ credentials: 'omit' })).thrown.detail).to.include('cookies');
    expect((await runTurn('langgraph', endpoint)).thrown.detail).to.include('HTTP endpoint');
    const cloudflare = clientOf({ endpoint, protocol: 'cloudflare-agents', headers: { key: 'k' } });
    const refusal = await cloudflare.stop({ threadId: 't' }, OPTIONS).catch((error) => error);
    expect(refusal.detail).to.include('?token={key}');
    expect(urls).to.eql([]);
  });
});
