import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { createServer } from 'node:http';
import { extname } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { history, LAST_WORD } from './content.js';

const FOLDERS = {
  dist: new URL('../../../dist/', import.meta.url),
  pages: new URL('pages/', import.meta.url),
  built: new URL('dist/built/', import.meta.url),
  'deep-chat': new URL('node_modules/deep-chat/dist/', import.meta.url),
};
const TYPES = { '.js': 'text/javascript', '.css': 'text/css', '.html': 'text/html' };
const TICK_MS = 4;
const HISTORY_PAGE = 30;

/** The clock that pages share, as `probe.now()`. */
export const now = () => performance.timeOrigin + performance.now();

/** How each endpoint wraps a delta, and what it ends with. */
const FORMATS = {
  '/v1/chat/completions': {
    delta: (content) => ({ choices: [{ delta: { content } }] }),
    end: [{ choices: [{ delta: {}, finish_reason: 'stop' }] }],
  },
  '/v1/responses': {
    delta: (delta) => ({ type: 'response.output_text.delta', output_index: 0, delta }),
    end: [{ type: 'response.completed', response: { id: 'resp_1' } }],
  },
  '/v1/deep-chat': { delta: (text) => ({ text }), end: [] },
};

/** One answer. It keeps its pace, in deltas a second, however slowly the page reads. */
export class Reply {
  /** When each delta was written. */
  sentAt = [];
  request;
  askedAt;
  isEnding = false;
  finished = new Promise((resolve) => (this.finish = resolve));

  constructor({ deltas, elements = [] }, { pace, delay = 100 }) {
    Object.assign(this, { deltas, elements, pace, delay });
  }

  get text() {
    return `${this.deltas.slice(0, this.sentAt.length).join('')}\n\n${LAST_WORD}`;
  }

  async stream(response, format) {
    const write = (events) =>
      response.write(events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join(''));
    const { deltas, sentAt } = this;
    response.writeHead(200, { 'content-type': 'text/event-stream', 'cache-control': 'no-store' });
    response.flushHeaders();
    await sleep(this.delay);
    const start = now();
    while (sentAt.length < deltas.length && !this.isEnding && !response.destroyed) {
      const due = deltas.slice(sentAt.length, 1 + ((now() - start) * this.pace) / 1000);
      sentAt.push(...due.map(now));
      if (due.length > 0) write(due.map(format.delta));
      await sleep(TICK_MS);
    }
    write([format.delta(`\n\n${LAST_WORD}`), ...format.end]);
    response.end();
    this.finish();
  }
}

/**
 * Serves every page, its history and its replies. Each site is a name under `localhost`, and so
 * has a process, a cache and storage of its own.
 */
export async function startServer() {
  const sites = new Map();
  const threads = new Map();
  const zipped = new Map();

  function historyOf(query) {
    const count = Number(query.get('messages'));
    if (!threads.has(count)) threads.set(count, history(count));
    if (!query.has('page')) return threads.get(count);
    const end = Math.max(0, count - query.get('page') * HISTORY_PAGE);
    return threads.get(count).slice(Math.max(0, end - HISTORY_PAGE), end);
  }

  async function handle(request, response) {
    const { pathname, searchParams, origin } = new URL(
      request.url,
      `http://${request.headers.host}`,
    );
    const site = sites.get(origin);
    if (pathname in FORMATS) {
      site.reply.askedAt = now();
      site.reply.request = JSON.parse(Buffer.concat(await request.toArray()));
      return site.reply.stream(response, FORMATS[pathname]);
    }
    if (pathname === '/history') {
      site.historyRequests++;
      if (searchParams.has('latency')) await sleep(Number(searchParams.get('latency')));
      return response.end(JSON.stringify(historyOf(searchParams)));
    }
    const [, folder, ...path] = pathname.split('/');
    const content = await readFile(new URL(`./${path.join('/')}`, FOLDERS[folder]));
    if (pathname.endsWith('.js')) site.scripts.set(pathname, content);
    if (site.isCompressed && !zipped.has(pathname))
      zipped.set(pathname, gzipSync(content, { level: 9 }));
    response.writeHead(200, {
      ...(site.isCompressed && { 'content-encoding': 'gzip' }),
      'content-type': `${TYPES[extname(pathname)]}; charset=utf-8`,
      'cache-control': 'max-age=3600',
    });
    response.end(site.isCompressed ? zipped.get(pathname) : content);
  }

  const server = createServer((request, response) =>
    handle(request, response).catch(() => response.writeHead(404).end()),
  );
  await once(server.listen(0, '127.0.0.1'), 'listening');
  return {
    /** A site that no page has visited. `scripts` gathers what its pages load. */
    addSite() {
      const origin = `http://site${sites.size}.localhost:${server.address().port}`;
      sites.set(origin, { origin, scripts: new Map(), reply: undefined, historyRequests: 0 });
      return sites.get(origin);
    },
    close() {
      server.close();
      server.closeAllConnections();
    },
  };
}
