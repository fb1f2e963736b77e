import { untilAborted } from '../model/abort.js';
import type { StreamOptions } from '../model/client.js';
import { fromErrorInfo, ThreadkeepError, toErrorInfo } from '../model/errors.js';
import { createId } from '../model/ids.js';
import { BUILT_IN_PROTOCOLS } from '../protocols/built-in.js';
import { clientOf } from '../protocols/client-of.js';
import { isSocketUrl } from '../protocols/socket.js';
import type { Call, FrameReply, Need, ReplyEvent, StartTask, Supply } from './messages.js';

/** A read is answered well before the page would take the worker for dead. */
const READ_MS = 3000;

/** The frame's cookies go only where the site's own `fetch` would have sent them. */
export function asSite(site: string, { connection }: Call, credentials: Call['credentials']) {
  const isOwn = new URL(connection.endpoint).origin === site;
  // The site's own WebSocket would have carried them to any origin.
  const isSocket =
    isSocketUrl(connection.endpoint) || BUILT_IN_PROTOCOLS[connection.protocol]?.usesSockets;
  return credentials === 'include' || isOwn || isSocket ? credentials : 'omit';
}

/** One reply, kept from its start for whichever of the site's pages reads it next. */
export class HeldReply {
  readonly events: ReplyEvent[] = [];
  readonly finished: Promise<void>;
  readonly #controller = new AbortController();
  readonly #readers = new Set<() => void>();
  #waiting: { readonly need: Need; resolve(supply: Supply): void } | undefined;

  constructor(site: string, task: StartTask) {
    this.finished = this.#run(site, task).then(
      () => this.#add({ isEnd: true }),
      (error: unknown) => this.#add({ isEnd: true, error: toErrorInfo(error) }),
    );
  }

  /** Aborts when the reply is dropped. */
  get signal(): AbortSignal {
    return this.#controller.signal;
  }

  /** With a negative `from`, it only shows that the reply is here. */
  async read(from: number): Promise<FrameReply> {
    if (from < 0) return { events: [] };
    if (from >= this.events.length && !this.#waiting) {
      const more = new Promise<void>((resolve) => this.#readers.add(resolve));
      await untilAborted(more, AbortSignal.timeout(READ_MS));
    }
    return { events: this.events.slice(from), need: this.#waiting?.need };
  }

  supply(id: string, supply: Supply): void {
    if (this.#waiting?.need.id !== id) return;
    this.#waiting.resolve(supply);
    this.#waiting = undefined;
  }

  drop(): void {
    this.#controller.abort(new ThreadkeepError('cut-short'));
  }

  async #run(site: string, task: StartTask): Promise<void> {
    const { request, connection, rejoin } = task;
    let requests = 0;
    const options: StreamOptions = {
      connection,
      signal: this.signal,
      onWait: (milliseconds) => this.#add({ retryAt: Date.now() + milliseconds }),
      onRunId: (runId) => this.#add({ runId }),
      clear: async () => {
        const { credentials } = requests++ === 0 ? task : await this.#ask('clearance');
        return asSite(site, task, credentials);
      },
      ...(task.refreshesHeaders && {
        refreshHeaders: async () => (await this.#ask('headers')).headers,
      }),
    };
    const client = clientOf(connection);
    const updates = rejoin
      ? client.rejoin?.(request, { ...options, ...rejoin })
      : client.stream(request, options);
    for await (const update of updates ?? []) this.#add({ update });
  }

  /** Waits for a page to read the reply, since only the site knows who its user is by now. */
  async #ask(kind: Need['kind']): Promise<Supply> {
    const supplied = new Promise<Supply>((resolve) => {
      this.#waiting = { need: { id: createId(), kind }, resolve };
    });
    this.#wakeReaders();
    const supply = (await untilAborted(supplied, this.signal)) ?? {};
    this.signal.throwIfAborted();
    if (supply.error) throw fromErrorInfo(supply.error);
    return supply;
  }

  #add(event: ReplyEvent): void {
    this.events.push(event);
    this.#wakeReaders();
  }

  #wakeReaders(): void {
    for (const wake of this.#readers) wake();
    this.#readers.clear();
  }
}
