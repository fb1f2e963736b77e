import { createId } from '../../../src/model/ids.js';
import { sleep } from './model.js';

/** A team's backend, which keeps one line of messages: those of the last request, and its reply. */
export class Backend {
  rows = [];
  isUp = true;
  isFull = false;
  #world;

  constructor(world) {
    this.#world = world;
  }

  history = {
    list: () => this.#answer(() => ({ threads: this.rows.length ? [{ id: 'thread' }] : [] })),
    load: () => this.#answer(() => ({ messages: structuredClone(this.rows) })),
  };

  clientOf(name) {
    const client = this.#world.model.clientOf(name);
    return { stream: (request, options) => this.#stream(client, request, options) };
  }

  start() {
    this.isUp = true;
  }

  kill() {
    this.isUp = false;
  }

  async *#stream(client, request, options) {
    await this.#answer(() => {});
    if (this.isFull) throw new Error('No room');
    const rows = (this.rows = structuredClone(request.messages));
    const reply = { id: createId(), role: 'assistant', contents: [] };
    for await (const update of client.stream(request, options)) {
      if (!this.isUp) throw new TypeError('fetch failed');
      if (reply.contents.length === 0) rows.push(reply);
      reply.contents.push(...update.contents);
      yield { ...update, messageId: reply.id };
    }
  }

  async #answer(read) {
    await sleep(this.#world.random.pick([5, 20, 150]));
    if (!this.isUp) throw new TypeError('fetch failed');
    return read();
  }
}
