import type { Connection, HeaderRecord, StreamOptions } from '../model/client.js';
import { hasCode, ThreadkeepError } from '../model/errors.js';
import { isObject, type JsonObject, type JsonValue } from '../model/json.js';
import { maskCredentials, placeHeaders } from './credentials.js';
import { responseError, retryDelay } from './failures.js';
import {
  DEFAULT_RETRIES,
  DEFAULT_STALL_TIMEOUT,
  MAX_DETAIL_LENGTH,
  MAX_ERROR_BODY_LENGTH,
  MAX_RETRY_WAIT,
} from './limits.js';
import type { ProtocolService, Talk } from './protocol.js';
import { serialize } from './request-body.js';
import { fetchBySocket } from './socket.js';
import { Transport } from './transport.js';
import { parseJson } from './wire.js';

const BASE_HEADERS = { accept: 'text/event-stream, application/json' };

/** What each request of a turn has to ask of its host. */
export type Access = Pick<StreamOptions, 'refreshHeaders' | 'clear'>;

export interface Answer {
  readonly status: number;
  readonly chunks: AsyncIterable<string>;
}

interface Sending {
  readonly body?: JsonObject;
  readonly headers?: HeaderRecord | undefined;
  readonly expected?: number[] | undefined;
  readonly talk?: Talk | undefined;
}

/** Makes the requests of one turn. A request is sent again only after the server has refused it. */
export class Service implements ProtocolService {
  readonly endpoint: string;
  readonly stallTimeout: number;
  readonly #transport: Transport;
  #hostHeaders: HeaderRecord | undefined;

  constructor(
    private readonly connection: Connection,
    private readonly protocolHeaders: HeaderRecord | undefined,
    private readonly access: Access,
    private readonly options: StreamOptions,
  ) {
    this.endpoint = connection.endpoint;
    this.stallTimeout = connection.stallTimeout ?? DEFAULT_STALL_TIMEOUT;
    this.#transport = new Transport(options.signal, this.stallTimeout);
    this.#hostHeaders = connection.headers;
  }

  /** Resolves once the server has accepted the request, or has given a status that is `expected`. */
  async open(method: string, url: string | URL, sending: Sending): Promise<Answer> {
    const transport = this.#transport;
    const { expected } = sending;
    const { maxRetries = DEFAULT_RETRIES } = this.connection;
    let { refreshHeaders } = this.access;
    for (let attempt = 0; ;) {
      const response = await this.#send(method, url, sending);
      const { status } = response;
      const chunks = transport.read(response);
      if (response.ok || expected?.includes(status)) return { status, chunks };

      const text = await readErrorBody(chunks);
      if (status === 401 && refreshHeaders) {
        const fresh = await transport.race(refreshHeaders());
        refreshHeaders = undefined;
        this.#hostHeaders = fresh ?? this.#hostHeaders;
        if (fresh) continue;
      }
      const error = responseError(response, text);
      const delay = attempt < maxRetries ? retryDelay(response, error, attempt++) : undefined;
      if (delay === undefined || delay > MAX_RETRY_WAIT) throw error;
      this.options.onWait(delay);
      await transport.sleep(delay);
    }
  }

  async call(
    method: string,
    url: string | URL,
    body?: JsonObject,
    expected?: number[],
  ): Promise<JsonValue | undefined> {
    const answer = await this.open(method, url, { body, expected });
    const text = await readAll(answer);
    return expected?.includes(answer.status) ? undefined : parseJson(text);
  }

  async talk(url: string | URL, talk: Talk): Promise<unknown> {
    return readAll(await this.open('GET', url, { talk }));
  }

  sleep(milliseconds: number): Promise<void> {
    return this.#transport.sleep(milliseconds);
  }

  /** Errors are stored, and credentials never are. */
  withoutCredentials(error: unknown): unknown {
    if (!(error instanceof ThreadkeepError) || (!error.detail && !error.body)) return error;
    const mask = (text: string) => maskCredentials(text, this.endpoint, this.#hostHeaders);
    const { code, status, retryAt } = error;
    // Cutting first could leave half of a key.
    const detail = error.detail && mask(error.detail).slice(0, MAX_DETAIL_LENGTH);
    const body = error.body && mapTexts(error.body, mask);
    return new ThreadkeepError(code, detail, { status, body, retryAt });
  }

  close(): void {
    this.#transport.close();
  }

  async #send(method: string, given: string | URL, { body, headers, talk }: Sending) {
    const { connection, access } = this;
    const { url, rest } = placeHeaders(given, this.#hostHeaders);
    const credentials = access.clear ? await access.clear() : connection.credentials;
    if (talk && credentials === 'omit') {
      if (connection.credentials !== 'omit') throw new ThreadkeepError('other-user');
      throw new ThreadkeepError('unsupported', 'A WebSocket cannot omit its cookies.');
    }
    if (talk)
      return this.#transport.request((signal) => fetchBySocket(new URL(url), talk, rest, signal));
    const bodyHeaders = body && { 'content-type': 'application/json' };
    return this.#transport.fetch(url, {
      method,
      headers: mergeHeaders([bodyHeaders, BASE_HEADERS, this.protocolHeaders, rest, headers]),
      body: body && serialize(body),
      credentials,
      // The cache would hold a second tab's request back until the first one's stream had ended.
      ...(!body && { cache: 'no-store' }),
    });
  }
}

async function readAll({ chunks }: Answer): Promise<string> {
  let text = '';
  for await (const chunk of chunks) text += chunk;
  return text;
}

/** A copy in which every string and every key has been changed. */
function mapTexts(value: JsonValue, change: (text: string) => string): JsonValue {
  if (typeof value === 'string') return change(value);
  if (Array.isArray(value)) return value.map((item: JsonValue) => mapTexts(item, change));
  if (!isObject(value)) return value;
  return Object.fromEntries(
    Object.entries(value).map(([key, item]) => [change(key), mapTexts(item ?? null, change)]),
  );
}

function mergeHeaders(layers: readonly (HeaderRecord | undefined)[]): Headers {
  const headers = new Headers();
  for (const [name, value] of layers.flatMap((layer) => Object.entries(layer ?? {}))) {
    try {
      headers.set(name, value);
    } catch {
      // The platform's message quotes the value, which may be a key, and errors are stored.
      throw new ThreadkeepError('invalid', `The header “${name}” cannot be sent.`);
    }
  }
  return headers;
}

async function readErrorBody(chunks: AsyncIterable<string>): Promise<string> {
  let text = '';
  try {
    for await (const chunk of chunks) if ((text += chunk).length > MAX_ERROR_BODY_LENGTH) break;
  } catch (error) {
    // The status still tells what went wrong.
    if (!hasCode(error, 'cut-short', 'stalled')) throw error;
  }
  return text;
}
