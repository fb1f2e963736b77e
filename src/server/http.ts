import type { HeaderRecord } from '../model/client.js';
import { toThreadkeepError, type ErrorCode } from '../model/errors.js';
import type { JsonObject, MaybePromise } from '../model/json.js';
import type { Logger } from '../model/policy.js';
import type { RunLimits } from './limits/limits.js';
import { LimitError } from './limits/refusals.js';

/** A Fetch-API handler. It does not look at the path, so it can be mounted anywhere. */
export type Handler = (request: Request) => Promise<Response>;

export interface HandlerOptions {
  /** Other origins whose pages may call, with cookies. None by default. */
  readonly allowedOrigins?: readonly string[];
  /** The size of the largest request body, in bytes. 96 MiB by default, or 50 MiB for a form. */
  readonly maxBodyBytes?: number;
  /** What one user may spend. */
  readonly limits?: RunLimits;
  /** Told of faults on the server, whose details no visitor sees. The console by default. */
  readonly logger?: Logger;
}

export const DEFAULT_MAX_BODY_BYTES = 96 * 2 ** 20;

/** The headers by which an answer says whether, and when, to send its request again. */
export const RETRY_HEADERS = ['retry-after', 'retry-after-ms', 'x-should-retry'];

/** A refusal that the caller may read. */
export class HttpError extends Error {
  constructor(
    readonly status: number,
    readonly code: ErrorCode,
    detail: string,
    readonly headers: HeaderRecord = {},
  ) {
    super(detail);
  }
}

/**
 * Lets through only JSON posted from an allowed origin, and turns what is thrown into JSON.
 *
 * @param mayGet Says which GET requests pass too.
 */
export function jsonPostHandler(
  { allowedOrigins = [], logger = console }: HandlerOptions,
  handle: (request: Request) => MaybePromise<Response>,
  mayGet?: (request: Request) => boolean,
): Handler {
  const origins = new Set(allowedOrigins.map((origin) => new URL(origin).origin));
  // Any sandboxed frame can claim this one.
  origins.delete('null');

  async function answer(request: Request, isAllowed: boolean): Promise<Response> {
    const { method, headers } = request;
    if (!isAllowed && isCrossOrigin(request)) {
      throw new HttpError(403, 'unauthorized', 'Pages of this origin may not call here.');
    }
    if (method === 'OPTIONS' && isAllowed) return preflight(request);
    if (method === 'GET' && mayGet?.(request)) return handle(request);
    if (method !== 'POST') throw new HttpError(405, 'unsupported', 'Use POST.', { allow: 'POST' });
    // A page elsewhere cannot send this type without asking first.
    if (!/^application\/json\s*(;|$)/i.test(headers.get('content-type') ?? '')) {
      throw new HttpError(415, 'unsupported', 'Send application/json.');
    }
    return handle(request);
  }

  return async (request) => {
    const origin = request.headers.get('origin') ?? '';
    const response = await answer(request, origins.has(origin)).catch((error: unknown) => {
      if (error instanceof HttpError) return errorResponse(error);
      if (error instanceof LimitError) {
        // A chat that tried again by itself would keep the cause from the visitor.
        const advice = { 'x-should-retry': 'false' };
        return errorResponse(new HttpError(error.status, error.code, error.detail ?? '', advice));
      }
      if (!request.signal.aborted) logger.warn('A request failed.', error);
      const isFull = toThreadkeepError(error).code === 'storage-full';
      return errorResponse(
        isFull
          ? new HttpError(507, 'storage-full', 'The server’s storage is full.')
          : new HttpError(500, 'server-error', 'The server’s log has the cause.'),
      );
    });
    response.headers.set('cache-control', 'no-store, no-transform');
    response.headers.set('x-content-type-options', 'nosniff');
    if (origins.has(origin)) {
      response.headers.set('access-control-allow-origin', origin);
      response.headers.set('access-control-allow-credentials', 'true');
      response.headers.set('access-control-expose-headers', RETRY_HEADERS.join(', '));
    }
    return response;
  };
}

/** Whether a browser sent this on behalf of another origin's page. */
export function isCrossOrigin({ headers, url }: Request): boolean {
  const site = headers.get('sec-fetch-site');
  if (site) return site !== 'same-origin' && site !== 'none';
  // Browsers leave that header out on plain HTTP.
  const origin = headers.get('origin');
  if (!origin) return false;
  const hosts = [headers.get('x-forwarded-host'), headers.get('host'), new URL(url).host];
  return !URL.canParse(origin) || !hosts.includes(new URL(origin).host);
}

/** Stops reading as soon as the body is known to be too large. */
export async function readBody(request: Request, maxBytes: number): Promise<Buffer<ArrayBuffer>> {
  const check = (size: number) => {
    if (size <= maxBytes) return;
    throw new HttpError(413, 'too-large', `A request may have at most ${maxBytes} bytes.`);
  };
  check(Number(request.headers.get('content-length')) || 0);
  const chunks: Uint8Array[] = [];
  let size = 0;
  // Cancelling would drop the connection before the refusal is sent.
  for await (const chunk of request.body?.values({ preventCancel: true }) ?? []) {
    check((size += chunk.length));
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function readJson(bytes: Uint8Array): JsonObject {
  try {
    return Object(JSON.parse(new TextDecoder().decode(bytes))) as JsonObject;
  } catch {
    throw new HttpError(400, 'invalid', 'The body is not JSON.');
  }
}

function preflight({ headers }: Request): Response {
  return new Response(null, {
    status: 204,
    headers: {
      'access-control-allow-methods': 'POST',
      'access-control-allow-headers': headers.get('access-control-request-headers') ?? '',
      'access-control-max-age': '600',
    },
  });
}

function errorResponse({ status, code, message, headers }: HttpError): Response {
  // Clients of model APIs look for `message`.
  return Response.json({ error: { code, detail: message, message } }, { status, headers });
}
