import { ThreadRunGuard } from '../../../src/guard/thread-run-guard.js';
import { ThreadkeepError } from '../../../src/model/errors.js';
import { createThreadHandler } from '../../../src/server/thread-handler.js';
import { MemoryStore } from '../../../src/storage/memory-store.js';
import { NoticeBus } from '../../../src/storage/notices.js';
import { SiteRepository } from '../../../src/storage/repository/site-repository.js';
import { sleep, TOOLS } from './model.js';

const never = () => new Promise(() => {});

/** The real thread handler, on a store that outlasts it and can fill up, behind a slow network. */
export class Server {
  disk = new MemoryStore();
  isFull = false;
  #world;
  #life;

  constructor(world) {
    this.#world = world;
    this.start();
  }

  get isUp() {
    return !this.#life.signal.aborted;
  }

  start() {
    const life = (this.#life = new AbortController());
    const use = (name, args) => {
      if (life.signal.aborted) return never();
      const isRefused = name === 'write' && this.isFull;
      return isRefused
        ? Promise.reject(new ThreadkeepError('storage-full'))
        : this.disk[name](...args);
    };
    const get = (disk, name) => disk[name] && ((...args) => use(name, args));
    const site = { entryStore: new Proxy(this.disk, { get }), bus: new NoticeBus() };
    const guard = new ThreadRunGuard({ shared: false });
    this.repository = new SiteRepository(() => site, { guard });
    this.name = `server ${Date.now()}`;
    const { owner, model } = this.#world;
    this.handler = createThreadHandler({
      ...(owner === 'server' && { client: model.clientOf(this.name), agent: { tools: TOOLS } }),
      repository: this.repository,
      identify: () => 'ann',
      logger: { warn: (...words) => this.#world.log(`  The server warns: ${words.join(' ')}`) },
    });
  }

  /** Its connections break, and nothing more that it does has any effect. */
  kill() {
    this.#life.abort(new TypeError('fetch failed'));
  }

  async fetch(url, init) {
    const { random } = this.#world;
    const signal = AbortSignal.any([this.#life.signal, init.signal].filter(Boolean));
    const cut = new Promise((_, reject) => {
      if (signal.aborted) reject(signal.reason);
      signal.addEventListener('abort', () => reject(signal.reason));
    });
    const late = (promise) =>
      Promise.race([
        cut,
        promise.then((value) => sleep(random.pick([5, 20, 150])).then(() => value)),
      ]);
    await late(Promise.resolve());
    const response = await late(this.handler(new Request(url, { ...init, signal })));
    const reader = response.body?.getReader();
    signal.addEventListener('abort', () => reader?.cancel().catch(() => {}));
    const pull = async (controller) => {
      const { done, value } = await late(reader.read());
      if (done) controller.close();
      else controller.enqueue(value);
    };
    return new Response(reader && new ReadableStream({ pull }), response);
  }
}
