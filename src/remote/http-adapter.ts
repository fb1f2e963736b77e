import * as v from 'valibot';
import type { HeaderSource } from '../model/client.js';
import { hasCode, ThreadkeepError, type ErrorCode } from '../model/errors.js';
import { Transport } from '../protocols/transport.js';
import type { RemoteAdapter, SyncRequest, SyncResponse } from './adapter.js';
import { ErrorSchema } from './wire.js';

/** Milliseconds of silence after which a request fails, and more for each byte that it sends. */
const PATIENCE = { base: 30_000, perByte: 0.1 };

const CODES_BY_STATUS: Record<number, ErrorCode> = {
  401: 'unauthorized',
  403: 'unauthorized',
  409: 'unauthorized',
  413: 'too-large',
};

/** A proxy's words for a server that is away, or a server's for shutting down. */
const AWAY = [502, 503, 504];

export interface HttpAdapterOptions {
  /** Where `createThreadHandler`, or a server like it, answers. */
  readonly url: string;
  readonly headers?: HeaderSource | undefined;
  /** Asked for each request, once its headers are known. */
  readonly credentials?: () => Promise<RequestCredentials | undefined>;
}

/** Posts to a thread server: sync, commands, and requests for the live channel. */
export class HttpAdapter implements RemoteAdapter {
  readonly id: string;
  readonly #url: URL;
  readonly #options: HttpAdapterOptions;
  #live = false;

  constructor(options: HttpAdapterOptions) {
    this.#options = options;
    // Resolved once, as a relative URL would move when the page does.
    this.#url = new URL(options.url, globalThis.document?.baseURI);
    // The query is left out, as the id is stored and a query may hold a credential.
    this.id = this.#url.origin + this.#url.pathname;
  }

  /** Whether the server keeps a live channel open, as its last answer to sync said. */
  get live(): boolean {
    return this.#live;
  }

  async exchange(request: SyncRequest, signal: AbortSignal): Promise<SyncResponse> {
    const answer = (await readJson(this.post(request, signal, { isSync: true }))) as SyncResponse;
    this.#live = answer.live === true;
    return answer;
  }

  call(request: object, signal: AbortSignal): Promise<unknown> {
    return readJson(this.post(request, signal));
  }

  /** The text of a successful answer, as it arrives. */
  async *post(
    request: object,
    signal: AbortSignal,
    { isSync = false, patience = PATIENCE.base } = {},
  ): AsyncGenerator<string> {
    const body = JSON.stringify(request);
    const transport = new Transport(signal, patience + body.length * PATIENCE.perByte);
    try {
      let response = await this.#fetch(body, transport, false);
      if (response.status === 401 && typeof this.#options.headers === 'function') {
        response = await this.#fetch(body, transport, true);
      }
      const text = transport.read(response);
      if (response.ok) return yield* text;
      throw failure(response.status, await readJson(text).catch(() => undefined), isSync);
    } catch (error) {
      if (!hasCode(error, 'stalled', 'cut-short')) throw error;
      throw new ThreadkeepError('network', undefined, { cause: error });
    } finally {
      transport.close();
    }
  }

  async #fetch(body: string, transport: Transport, refresh: boolean): Promise<Response> {
    const { headers: source } = this.#options;
    const headers = new Headers(typeof source === 'function' ? await source({ refresh }) : source);
    headers.set('content-type', 'application/json');
    const credentials = await this.#options.credentials?.();
    return transport.fetch(this.#url.href, { method: 'POST', headers, credentials, body });
  }
}

async function readJson(pieces: AsyncIterable<string>): Promise<unknown> {
  let text = '';
  try {
    for await (const piece of pieces) text += piece;
  } catch (error) {
    // As it stands, this would say that the request was too large.
    throw text && hasCode(error, 'too-large') ? new ThreadkeepError('sync', error.detail) : error;
  }
  try {
    return Object(JSON.parse(text)) as object;
  } catch {
    throw new ThreadkeepError('sync', 'The thread server answered 200, but not with JSON.');
  }
}

/** Sync goes by the status alone. A command's refusal keeps the server's own code. */
function failure(status: number, answer: unknown, isSync: boolean): ThreadkeepError {
  const told = v.safeParse(v.object({ error: ErrorSchema }), answer);
  const { code = 'sync', detail } = told.success ? told.output.error : {};
  // A page would take `storage-full` for its own disk's, and go on in memory.
  const refusal = status === 507 ? 'server-error' : code;
  const own = isSync ? 'sync' : AWAY.includes(status) ? 'network' : refusal;
  const reason = detail ?? `The thread server answered ${status}.`;
  return new ThreadkeepError(CODES_BY_STATUS[status] ?? own, reason || undefined);
}
