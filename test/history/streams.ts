// Backends that keep no threads, but whose replies can be rejoined.
import { once } from 'node:events';
import { createServer } from 'node:http';
import { until } from '../support/builders.js';

/** A reply's events, which go on whether or not anybody is connected. */
class Log {
  events = [];
  isOver = false;
  /** Each connection, and how it wants an event written. */
  #readers = new Map();

  add(event) {
    this.events.push(event);
    for (const [reader, write] of this.#readers) reader.write(write(event));
    return this;
  }

  attach(response, from, write) {
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    response.write(this.events.slice(from).map(write).join(''));
    if (this.isOver) response.end();
    else this.#readers.set(response, write);
  }

  drop({ isClean = false } = {}) {
    for (const [reader] of this.#readers) isClean ? reader.end() : reader.destroy();
    this.#readers.clear();
    return this;
  }

  close() {
    this.isOver = true;
    return this.drop({ isClean: true });
  }
}

class Server {
  replies = [];
  /** Each request, as its method, its URL and any `Last-Event-ID`. */
  log = [];
  /** Gives a status to refuse a request with. */
  before = () => undefined;

  async start() {
    const server = createServer(async (request, response) => {
      const { method, url, headers } = request;
      const sent = Buffer.concat(await request.toArray()).toString();
      this.log.push([method, url, headers['last-event-id'] ?? []].flat().join(' '));
      const refusal = this.before();
      if (refusal) return response.writeHead(refusal).end();
      this.handle(request, response, sent && JSON.parse(sent));
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    this.origin = `http://127.0.0.1:${server.address().port}`;
    this.close = () => server.close().closeAllConnections();
    return this;
  }

  first() {
    return until(() => this.replies[0]);
  }
}

class ModelResponse extends Log {
  status = 'queued';
  #text = '';

  constructor(id, body) {
    super();
    Object.assign(this, { id, body });
    this.#emit('created', { response: this.json });
    this.#emit('queued', { response: this.json });
    this.status = 'in_progress';
    this.#emit('in_progress', { response: this.json });
    this.#emit('output_item.added', { output_index: 0, item: this.#item });
  }

  get json() {
    const { id, status, error = null, body } = this;
    const output = status === 'completed' ? [this.#item] : [];
    return {
      id,
      object: 'response',
      status,
      error,
      background: !!body.background,
      metadata: body.metadata,
      output,
    };
  }

  say(delta) {
    this.#text += delta;
    const place = { item_id: 'msg_1', output_index: 0, content_index: 0 };
    return this.#emit('output_text.delta', { ...place, delta, logprobs: [] });
  }

  end() {
    this.status = 'completed';
    this.#emit('output_item.done', { output_index: 0, item: this.#item });
    return this.#emit('completed', { response: this.json }).close();
  }

  fail(message) {
    Object.assign(this, { status: 'failed', error: { code: 'server_error', message } });
    return this.#emit('failed', { response: this.json }).close();
  }

  /** `ResponseStreamEvent` has no event for this. */
  cancel() {
    this.status = 'cancelled';
    return this.close();
  }

  get #item() {
    const content = this.#text ? [{ type: 'output_text', text: this.#text, annotations: [] }] : [];
    return { type: 'message', id: 'msg_1', role: 'assistant', status: this.status, content };
  }

  #emit(name, fields) {
    return this.add({ type: `response.${name}`, sequence_number: this.events.length, ...fields });
  }
}

/** Deltas are padded at random, and so differ each time that they are sent. */
function writeResponseEvent(event) {
  const padding = 'delta' in event && { obfuscation: Math.random().toString(36).slice(2) };
  return `event: ${event.type}\ndata: ${JSON.stringify({ ...event, ...padding })}\n\n`;
}

/** `create`, `retrieve` and `cancel` of the Responses API, as `openai` 6.49 describes them. */
export class Responses extends Server {
  path = '/v1/responses';
  /** As a gateway may, which passes on no query that it does not know. */
  ignoresCursor = false;

  handle(request, response, body) {
    const { pathname, searchParams } = new URL(request.url, this.origin);
    const [id, action] = pathname.slice(this.path.length + 1).split('/');
    const json = (value, status = 200) => response.writeHead(status).end(JSON.stringify(value));
    const refuse = (message, status = 400) =>
      json({ error: { type: 'invalid_request_error', message } }, status);
    if (!id) {
      if (body.background && body.store === false) return refuse('Background needs `store`.');
      const made = new ModelResponse(`resp_${this.replies.length}`, body);
      this.replies.push(made);
      return made.attach(response, 0, writeResponseEvent);
    }
    const found = this.replies.find((reply) => reply.id === id);
    if (!found?.body.background) return refuse(`Response with id '${id}' not found.`, 404);
    if (request.method !== (action === 'cancel' ? 'POST' : 'GET')) return refuse('Method', 405);
    if (action === 'cancel')
      return found.status === 'completed' ? refuse('It is completed.') : json(found.cancel().json);
    if (searchParams.get('stream') !== 'true') return json(found.json);
    const cursor = searchParams.get('starting_after');
    if (cursor !== null && !/^\d+$/.test(cursor)) return refuse('Invalid `starting_after`.');
    const from = cursor === null || this.ignoresCursor ? 0 : Number(cursor) + 1;
    found.attach(response, from, writeResponseEvent);
  }
}

class Completion extends Log {
  say(content, finish_reason?) {
    return this.add({ at: this.events.length, choices: [{ delta: { content }, finish_reason }] });
  }

  end() {
    return this.say('', 'stop').add({ at: this.events.length }).close();
  }
}

/** Chat Completions as server-sent events with ids. Any GET is for the latest reply. */
export class EventStream extends Server {
  path = '/chat';
  /** The `id:` of the event at a position, if it has one. */
  idAt = (at) => `e${at}`;
  /** Where a replay begins, given the position of the event that the client named. */
  resumeAt = (named) => named + 1;

  handle(request, response) {
    if (request.method === 'POST') this.replies.push(new Completion());
    const reply = this.replies.at(-1);
    const lastId = request.headers['last-event-id'];
    const named = reply.events.findIndex(({ at }) => lastId && this.idAt(at) === lastId);
    reply.attach(response, named < 0 ? 0 : this.resumeAt(named), ({ at, choices }) => {
      const id = this.idAt(at);
      return `${id ? `id: ${id}\n` : ''}data: ${choices ? JSON.stringify({ choices }) : '[DONE]'}\n\n`;
    });
  }
}
