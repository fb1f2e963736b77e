import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { contentsOf } from '../../src/model/content.js';
import { BUILT_IN_PROTOCOLS } from '../../src/protocols/built-in.js';
import { createHttpClient } from '../../src/protocols/http-client.js';
import { pendingWork } from '../../src/transcript/pending.js';
import { reduceTurn } from '../../src/transcript/reducer.js';
import { question } from '../support/builders.js';

/** Those whose turn is one request. The others have tests of their own. */
export const PROTOCOLS = Object.keys(BUILT_IN_PROTOCOLS).filter(
  (name) => !BUILT_IN_PROTOCOLS[name].route,
);

export const requestOf = (fields = {}) => ({
  threadId: 'thread',
  turnId: 'turn',
  model: 'model',
  messages: [question('Hi', 'q')],
  tools: [],
  ...fields,
});

/** A request's body, as the server would parse it. */
export const encode = async (protocol, fields) =>
  JSON.parse(JSON.stringify(await BUILT_IN_PROTOCOLS[protocol].encode(requestOf(fields))));

/** Runs one turn. What the client throws is returned as `thrown`, beside what had arrived. */
export async function runTurn(
  protocol,
  endpoint,
  {
    request,
    connection,
    refresh,
    page,
    signal = new AbortController().signal,
    onWait = () => {},
    onUpdate = () => {},
  } = {},
) {
  const client = createHttpClient(
    BUILT_IN_PROTOCOLS[protocol] ?? protocol,
    { endpoint, protocol, ...connection },
    refresh,
  );
  let turn = { id: 'turn', parentId: null, at: 0, input: [], output: [] };
  let thrown;
  try {
    for await (const update of client.stream(requestOf(request), { ...page, signal, onWait })) {
      turn = reduceTurn(turn, update);
      onUpdate(update);
    }
  } catch (error) {
    thrown = error;
  }
  const parts = (type) => contentsOf(turn.output, type);
  const joined = (type) =>
    parts(type)
      .map(({ text }) => text)
      .join('');
  const calls = pendingWork(turn).calls.map((call) => ({
    id: call.callId,
    name: call.name,
    arguments: call.arguments,
  }));
  return { ...turn, thrown, parts, calls, text: joined('text'), reasoning: joined('reasoning') };
}

/** Runs a turn whose body arrives in exactly these chunks, which a socket would not promise. */
export function replay(protocol, chunks, request?) {
  const iterator = (typeof chunks === 'string' ? [chunks] : chunks)[Symbol.iterator]();
  const body = new ReadableStream({
    pull(controller) {
      const { done, value } = iterator.next();
      if (done) controller.close();
      else controller.enqueue(typeof value === 'string' ? Buffer.from(value) : value);
    },
  });
  return withFetch(
    async () => new Response(body),
    () => runTurn(protocol, 'http://127.0.0.1/', { request }),
  );
}

/** Runs `action` with `replacement` as the global `fetch`. */
export async function withFetch(replacement, action) {
  const { fetch } = globalThis;
  globalThis.fetch = replacement;
  try {
    return await action();
  } finally {
    globalThis.fetch = fetch;
  }
}

export const sse = (...events) =>
  events
    .map((event) => `data: ${typeof event === 'string' ? event : JSON.stringify(event)}\n\n`)
    .join('');

export const chatDelta = (delta, finish_reason?) => ({
  choices: [{ index: 0, delta, finish_reason }],
});

/** Gives a function that starts loopback servers, each closed after its test. */
export function useServers() {
  const servers = [];
  afterEach(() => {
    for (const server of servers.splice(0)) server.close().closeAllConnections();
  });
  return async (handle) => {
    const requests = [];
    const server = createServer(async (request, response) => {
      const body = JSON.parse(Buffer.concat(await request.toArray()).toString());
      requests.push({ headers: request.headers, body });
      await handle(response, body, requests.length);
    });
    servers.push(server);
    await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
    return { url: `http://127.0.0.1:${server.address().port}/`, requests, server };
  };
}

/** The recorded replies under THREADKEEP_STREAMS, or none. */
export function recordings() {
  const root = process.env.THREADKEEP_STREAMS;
  if (!root || !existsSync(root)) return [];
  return PROTOCOLS.flatMap((protocol) =>
    readdirSync(join(root, protocol))
      .filter((file) => file.endsWith('.sse'))
      .map((file) => {
        const path = join(root, protocol, file.slice(0, -4));
        const expected = JSON.parse(readFileSync(`${path}.expected.json`, 'utf8'));
        return {
          protocol,
          name: `${protocol}/${file.slice(0, -4)}`,
          bytes: readFileSync(`${path}.sse`),
          expected,
        };
      }),
  );
}
