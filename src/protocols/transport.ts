import { ThreadkeepError, type ErrorCode } from '../model/errors.js';
import { checkLimit, MAX_RESPONSE_BYTES } from './limits.js';

// Longer delays overflow, and fire at once.
const LONGEST_TIMER = 2 ** 31 - 1;

/** The network steps of one turn. Each ends when the turn is stopped or the server goes silent. */
export class Transport {
  readonly #signal: AbortSignal;
  readonly #stallTimeout: number;
  /** Ends the latest request, whose silence must not end those that follow. */
  #controller = new AbortController();

  constructor(signal: AbortSignal, stallTimeout: number) {
    signal.throwIfAborted();
    this.#signal = signal;
    this.#stallTimeout = Math.min(stallTimeout > 0 ? stallTimeout : Infinity, LONGEST_TIMER);
    signal.addEventListener('abort', this.#stop);
  }

  fetch(url: string | URL, init: RequestInit): Promise<Response> {
    return this.request((signal) => fetch(url, { ...init, signal }));
  }

  request(send: (signal: AbortSignal) => Promise<Response>): Promise<Response> {
    this.#signal.throwIfAborted();
    this.#controller.abort();
    const { signal } = (this.#controller = new AbortController());
    return this.#watch(send(signal), 'network');
  }

  async *read({ body }: Response): AsyncGenerator<string, void> {
    if (!body) return;
    const reader = body.getReader();
    const decoder = new TextDecoder();
    try {
      for (let size = 0; ;) {
        const { done, value } = await this.#watch(reader.read(), 'cut-short');
        if (done) return;
        checkLimit((size += value.length), MAX_RESPONSE_BYTES, 'bytes');
        yield decoder.decode(value, { stream: true });
      }
    } finally {
      reader.cancel().catch(() => {});
    }
  }

  /** Waits for something other than the server, unless the turn is stopped first. */
  async race<T>(promise: Promise<T>): Promise<T> {
    const signal = this.#signal;
    signal.throwIfAborted();
    const stopped = new Promise<never>((_, reject) =>
      signal.addEventListener('abort', () => reject(signal.reason as Error)),
    );
    return Promise.race([promise, stopped]);
  }

  async sleep(milliseconds: number): Promise<void> {
    let timer;
    try {
      await this.race(new Promise((resolve) => (timer = setTimeout(resolve, milliseconds))));
    } finally {
      clearTimeout(timer);
    }
  }

  close(): void {
    this.#signal.removeEventListener('abort', this.#stop);
    this.#controller.abort();
  }

  readonly #stop = (): void => this.#controller.abort(this.#signal.reason);

  async #watch<T>(step: Promise<T>, code: ErrorCode): Promise<T> {
    const controller = this.#controller;
    const stall = () => controller.abort(new ThreadkeepError('stalled'));
    const timer = setTimeout(stall, this.#stallTimeout);
    try {
      return await step;
    } catch (error) {
      controller.signal.throwIfAborted();
      if (error instanceof ThreadkeepError) throw error;
      throw new ThreadkeepError(code, undefined, { cause: error });
    } finally {
      clearTimeout(timer);
    }
  }
}
