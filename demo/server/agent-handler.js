import { createProxyHandler } from 'threadkeep/server';
import { answer } from '../agent/agent.js';
import { Fault } from '../agent/scenes.js';
import { refuse } from './http.js';
import { identify } from './visitors.js';

const frame = (event) => Buffer.from(`data: ${JSON.stringify(event)}\n\n`);

/** Serves the scripted agent as server-sent events, in one of the wire formats. */
export function createScriptedHandler(format) {
  async function* frames(updates, signal) {
    try {
      for await (const event of format.write(updates)) yield frame(event);
      yield Buffer.from('data: [DONE]\n\n');
    } catch (error) {
      if (!signal.aborted && error.code !== 'cut-short') yield frame(format.error(error.message));
    }
  }

  return async (request) => {
    let updates, first;
    try {
      updates = answer(format.read(await request.json()), request.signal);
      // A refusal needs its status, so nothing is sent until the agent has begun.
      first = await updates.next();
    } catch (error) {
      return error instanceof Fault
        ? refuse(429, error.message, { 'retry-after': error.retryAfter })
        : refuse(400, 'The body is not a chat request.');
    }
    const all = (async function* () {
      yield first.value;
      yield* updates;
    })();
    return new Response(ReadableStream.from(frames(all, request.signal)), {
      headers: { 'content-type': 'text/event-stream' },
    });
  };
}

/** Relays Chat Completions to a provider. The server, not the page, has the key and names the model. */
export function createProviderHandler({ endpoint, headers, model }) {
  const proxy = createProxyHandler({
    upstream: endpoint,
    headers,
    models: [model],
    // The demo listens on loopback only, and its static pages have no sign-in.
    authorize: (request) => identify(request) ?? true,
  });
  return async (request) => {
    const body = await request.json().catch(() => undefined);
    if (!body?.messages) return refuse(400, 'The body is not a chat request.');
    const { url, method, headers, signal } = request;
    return proxy(
      new Request(url, { method, headers, signal, body: JSON.stringify({ ...body, model }) }),
    );
  };
}
