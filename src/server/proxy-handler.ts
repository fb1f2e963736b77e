import type { HeaderSource } from '../model/client.js';
import type { ErrorCode } from '../model/errors.js';
import type { JsonObject, MaybePromise } from '../model/json.js';
import { later } from '../model/timers.js';
import { maskCredentials } from '../protocols/credentials.js';
import { responseError } from '../protocols/failures.js';
import { MAX_DETAIL_LENGTH, MAX_ERROR_BODY_LENGTH } from '../protocols/limits.js';
import {
  DEFAULT_MAX_BODY_BYTES,
  HttpError,
  jsonPostHandler,
  readBody,
  readJson,
  RETRY_HEADERS,
  type Handler,
  type HandlerOptions,
} from './http.js';
import { lengthOfRequest } from './limits/length.js';
import { LONGEST_TIMER_MS, readLimits } from './limits/limits.js';
import { callerOf, ProxyAllowance } from './limits/proxy-allowance.js';
import { checkLength } from './limits/refusals.js';
import { forVisitor, UNREACHABLE } from './provider-faults.js';
import { checkHandles, withOwnerIfStored } from './proxy-handles.js';
import { jobOf, relayJob, type Relay } from './proxy-jobs.js';

export interface ProxyHandlerOptions extends HandlerOptions {
  /** The one URL that every question is posted to. */
  readonly upstream: string | URL;
  /** Sent upstream, such as the provider's key. None of the visitor's headers are. */
  readonly headers?: HeaderSource;
  /**
   * Gives the id of the request's user, by which `limits` count, or nothing to refuse. With `true`,
   * all such callers together have 100 users' allowance. Each has one user's, where cookies,
   * `authorization` or `x-forwarded-for` tell them apart.
   */
  readonly authorize: (request: Request) => MaybePromise<string | boolean | null | undefined>;
  /** The models that a request may name. */
  readonly models: readonly string[] | 'any';
}

/**
 * Relays chat requests to a provider, so that its key stays on the server. A redirect, a refused
 * key, a used-up quota or a failed connection becomes a 502 that the chat does not retry. Any other
 * refusal keeps only its status, its wait and its message.
 */
export function createProxyHandler(options: ProxyHandlerOptions): Handler {
  checkOptions(options);
  const { headers: source, authorize, models, logger = console } = options;
  const { maxBodyBytes = DEFAULT_MAX_BODY_BYTES } = options;
  const upstream = new URL(options.upstream);
  const limits = readLimits(options.limits);
  const allowance = new ProxyAllowance(limits);
  // Counted apart, so that a user who is at their limit can still press Stop.
  const jobAllowance = new ProxyAllowance(limits);

  async function readQuestion(request: Request, caller: string, ask: Relay): Promise<string> {
    const json = readJson(await readBody(request, maxBodyBytes));
    checkLength('A question', lengthOfRequest(json), limits.questionLength);
    if (models !== 'any') checkModel(json, models);
    await checkHandles(json, caller, upstream, ask);
    // Written anew, since a provider may read a field that is given twice in another way.
    return JSON.stringify(withOwnerIfStored(json, caller, upstream));
  }

  async function relay(
    method: string,
    url: URL,
    signal: AbortSignal,
    body?: BodyInit,
  ): Promise<Response> {
    const own = new Headers(
      typeof source === 'function' ? await source({ refresh: false }) : source,
    );
    const headers = new Headers(own);
    if (body) headers.set('content-type', 'application/json');
    // A redirect would carry the key elsewhere.
    const init = { method, headers, body, signal, redirect: 'error' } as const;
    const answer = await fetch(url, init).catch((error: unknown) => {
      if (signal.reason instanceof HttpError) throw signal.reason;
      if (!signal.aborted) logger.warn(`Could not reach ${upstream.origin}.`, error);
      throw badGateway(UNREACHABLE);
    });
    if (answer.ok) {
      // Without the last header, nginx holds a stream back.
      const passed = { ...pick(answer.headers, ['content-type']), 'x-accel-buffering': 'no' };
      return new Response(answer.body, { status: answer.status, headers: passed });
    }
    const refusal = responseError(answer, answer.body ? await readRefusal(answer.body) : '');
    const { code, detail = '', retryAt } = forVisitor(refusal);
    if (code === 'out-of-service') {
      logger.warn(`${upstream.origin} answered ${answer.status}. ${detail}`);
      throw badGateway(detail, code);
    }
    const reason = maskCredentials(detail, upstream.href, Object.fromEntries(own));
    throw new HttpError(answer.status, code, reason.slice(0, MAX_DETAIL_LENGTH), {
      // The provider may have named the wait in its body, which the visitor does not get.
      ...(retryAt && { 'retry-after': String(Math.ceil((retryAt - Date.now()) / 1000)) }),
      ...pick(answer.headers, RETRY_HEADERS),
    });
  }

  async function handle(request: Request): Promise<Response> {
    const user = await authorize(request);
    if (!user) throw new HttpError(401, 'unauthorized', 'This request is not authorized.');
    const caller = callerOf(user, request);
    const job = jobOf(request);
    const isNamed = typeof user === 'string';
    const endRun = (job ? jobAllowance : allowance).admit(caller, isNamed, request.headers);
    const run = new AbortController();
    const timer = later(Math.min(limits.runTime, LONGEST_TIMER_MS), () => run.abort(tooSlow()));
    const end = () => {
      clearTimeout(timer);
      endRun();
    };
    const leave = () => run.abort();
    run.signal.addEventListener('abort', end);
    request.signal.addEventListener('abort', leave);
    try {
      request.signal.throwIfAborted();
      const ask: Relay = (method, url) => relay(method, url, run.signal);
      const response = job
        ? await relayJob(job, caller, upstream, ask)
        : await relay('POST', upstream, run.signal, await readQuestion(request, caller, ask));
      if (!response.body) return (end(), response);
      const { readable, writable } = new TransformStream<Uint8Array, Uint8Array>();
      // This settles however the reply ends: whole, broken, or left by its reader.
      response.body.pipeTo(writable).then(end, end);
      return new Response(readable, response);
    } catch (error) {
      end();
      throw error;
    }
  }

  return jsonPostHandler(options, handle, (request) => jobOf(request) !== undefined);
}

function checkOptions({ authorize, models }: ProxyHandlerOptions): void {
  if (typeof authorize !== 'function') {
    throw new TypeError('authorize must be a function that gives the id of a request’s user.');
  }
  const isName = (name: unknown) => typeof name === 'string' && name !== '';
  if (models !== 'any' && !(Array.isArray(models) && models.length > 0 && models.every(isName))) {
    throw new TypeError('models must be a list of the models that may be asked, or "any".');
  }
}

/** Some providers ignore the case of a field's name, and some take fallbacks in `models`. */
function checkModel(body: JsonObject, models: readonly string[]): void {
  const others = Object.entries(body).filter(([field]) => /^models?$/iu.test(field));
  const named = [body.model, ...others.flatMap(([, value]) => value as unknown)];
  if (named.every((name) => typeof name === 'string' && models.includes(name))) return;
  throw new HttpError(400, 'refused', `The model must be one of: ${models.join(', ')}.`);
}

function tooSlow(): HttpError {
  const detail = 'The model’s provider took too long.';
  return new HttpError(504, 'time-limit', detail, { 'x-should-retry': 'false' });
}

/** Clients retry a 502 unless told not to, and the provider may have read the request already. */
function badGateway(detail: string, code: ErrorCode = 'server-error'): HttpError {
  return new HttpError(502, code, detail, { 'x-should-retry': 'false' });
}

const pick = (headers: Headers, names: readonly string[]) =>
  Object.fromEntries([...headers].filter(([name]) => names.includes(name)));

async function readRefusal(body: NonNullable<Response['body']>): Promise<string> {
  let text = '';
  try {
    for await (const piece of body.pipeThrough(new TextDecoderStream())) {
      if ((text += piece).length > MAX_ERROR_BODY_LENGTH) break;
    }
  } catch {
    // The status still tells what went wrong.
  }
  return text;
}
