import { backoff } from '../model/backoff.js';
import { hasCode, ThreadkeepError, type ErrorCode } from '../model/errors.js';
import type { JsonObject, JsonValue } from '../model/json.js';
import { asObject, asObjects, asString, parseJson, stringify } from './wire.js';

const BACKOFF = { first: 500, longest: 8000 };
const WEB_PAGE = /<(!doctype|html|body)\b/i;
/** How Anthropic and OpenAI name a refused key, for an error in a stream, which has no status. */
const BAD_KEY = /authentication_error|permission_error|invalid_api_key/;
/** Gemini refuses a key with a 400. */
const BAD_GOOGLE_KEY = /API_KEY_(INVALID|EXPIRED)|API key (not valid|expired)/;
/** In an error's type or code, such as OpenAI's `insufficient_quota` or Anthropic's `billing_error`. */
const SPENT_KIND = /quota|billing|credit|(spend|usage)_limit/i;
/** Anthropic reports these as a request that is not valid. */
const SPENT_WORDS = /credit balance is too low|reached your specified .{0,20}usage limits/i;
/** A date further off than this is a server's mistake. */
const LONGEST_ADVICE = 400 * 86_400_000;

export const isMarkup = (text: string): boolean => /^\s*</.test(text) || WEB_PAGE.test(text);

export function webPageError(status: number): ThreadkeepError {
  return new ThreadkeepError('bad-response', `It was a web page (HTTP ${status}).`, { status });
}

/** The error for a response whose status is not a success. */
export function responseError({ status, headers }: Response, text: string): ThreadkeepError {
  const body = parseJson(text);
  const isPage = body === undefined && isMarkup(text);
  const report = Array.isArray(body) ? (body[0] as JsonValue) : body;
  const { code, detail } = reportedError(
    isPage ? {} : typeof report === 'object' ? asObject(report) : { error: report ?? text },
    status,
  );
  // A page with a status such as 404 or 405 means that the endpoint is not a chat's.
  if (isPage && code === 'refused') return webPageError(status);
  // Gemini names a wait of seconds even when the quota is the day's.
  const wait = waitInHeaders(headers) ?? (code === 'quota' ? undefined : waitInBody(text));
  const retryAt = wait && wait <= LONGEST_ADVICE ? Math.round(Date.now() + wait) : undefined;
  return new ThreadkeepError(code, detail, { status, body, retryAt });
}

export function isErrorEvent({ type, object, error }: JsonObject): boolean {
  return type === 'error' || object === 'error' || (!type && !!error);
}

/** The error that a service describes, in any of the shapes in use. */
export function reportedError(report: JsonObject, httpStatus?: number): ThreadkeepError {
  const error = { ...report, ...asObject(report.error) };
  // OpenRouter's own message says only that a provider failed.
  const { raw } = asObject(error.metadata);
  const message = [raw, error.message, error.errorText, error.error, error.detail]
    .map((field) => describe(field).trim())
    .find((text) => text && !WEB_PAGE.test(text));
  return new ThreadkeepError(
    codeOf(httpStatus ?? (Number(stringify(error.code)) || 0), error, message),
    message ?? (httpStatus ? `HTTP ${httpStatus}` : undefined),
    { body: report },
  );
}

/** The words in a field. Gateways and Mastra nest an error as JSON, and FastAPI lists the fields at fault. */
function describe(field: JsonValue | undefined): string {
  const {
    error,
    message,
    detail = asString(message) || field,
  } = asObject(parseJson(asString(field)) ?? field);
  const faults = asObjects(detail)
    .filter(({ msg }) => msg)
    .map(({ loc = 'body', msg }) => `${[loc].flat().map(stringify).join('.')}: ${asString(msg)}`);
  return asString(asObject(error).message) || faults.join('; ') || asString(detail);
}

function codeOf(status: number, error: JsonObject, message = ''): ErrorCode {
  // These two are how Threadkeep's own proxy names them.
  if (error.code === 'out-of-service' || error.code === 'conversation-expired') return error.code;
  const kind = [error.type, error.code].map(asString).join();
  const whole = stringify(error);
  if ((kind + asString(error.param)).includes('previous_response')) return 'conversation-expired';
  if (status === 402 || SPENT_KIND.test(kind) || SPENT_WORDS.test(message)) return 'quota';
  if (isSpentAtGoogle(whole)) return 'quota';
  if (status === 401 || status === 403 || BAD_KEY.test(kind)) return 'unauthorized';
  if (BAD_GOOGLE_KEY.test(whole)) return 'unauthorized';
  if (status === 429 || kind.includes('rate_limit')) return 'rate-limited';
  if (status === 413) return 'too-large';
  if (status >= 500 || status === 408) return 'server-error';
  return status >= 400 || kind.includes('invalid_request') ? 'refused' : 'server-error';
}

/** Gemini has the same words for a minute's limit as for a day's. Only its details differ. */
function isSpentAtGoogle(report: string): boolean {
  if (!report.includes('RESOURCE_EXHAUSTED')) return false;
  if (/per ?day/i.test(report)) return true;
  return report.includes('exceeded your current quota') && !/PerMinute|retryDelay/.test(report);
}

function waitInHeaders(headers: Headers): number | undefined {
  const after = headers.get('retry-after') ?? '';
  const wait = [
    parseFloat(headers.get('retry-after-ms') ?? ''),
    parseFloat(after) * 1000,
    Date.parse(after) - Date.now(),
  ].find((value) => !Number.isNaN(value));
  return wait === undefined ? wait : Math.max(0, wait);
}

/** Gemini sends no header, and gives the wait among the error's details. */
function waitInBody(text: string): number | undefined {
  const [, seconds] = /"retryDelay\\?":\s*\\?"(\d+(?:\.\d+)?)s/.exec(text) ?? [];
  return seconds === undefined ? undefined : Number(seconds) * 1000;
}

/** How long to wait before trying a refused request again, or `undefined` if it is pointless. */
export function retryDelay(
  { status, headers }: Response,
  error: ThreadkeepError,
  attempt: number,
): number | undefined {
  const { retryAt } = error;
  if (hasCode(error, 'quota', 'unauthorized', 'out-of-service')) return undefined;
  const advice = headers.get('x-should-retry');
  const isPassing = status >= 500 || [408, 409, 429].includes(status);
  if (advice ? advice !== 'true' : !isPassing) return undefined;
  const wait = waitInHeaders(headers) ?? (retryAt && Math.max(0, retryAt - Date.now()));
  return wait ?? backoff(attempt, BACKOFF);
}
