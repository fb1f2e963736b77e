import { backoff } from '../model/backoff.js';
import { ThreadkeepError, type ErrorCode } from '../model/errors.js';
import type { JsonObject, JsonValue } from '../model/json.js';
import { asObject, asObjects, asString, parseJson, stringify } from './wire.js';

const BACKOFF = { first: 500, longest: 8000 };
const WEB_PAGE = /<(!doctype|html|body)\b/i;
/** How Anthropic and OpenAI name a refused key, for an error in a stream, which has no status. */
const BAD_KEY = /authentication_error|permission_error|invalid_api_key/;

export const isMarkup = (text: string): boolean => /^\s*</.test(text) || WEB_PAGE.test(text);

export function webPageError(status: number): ThreadkeepError {
  return new ThreadkeepError('bad-response', `It was a web page (HTTP ${status}).`);
}

/** The error for a response whose status is not a success. */
export function responseError(status: number, text: string): ThreadkeepError {
  const json = parseJson(text);
  if (json === undefined && isMarkup(text)) return webPageError(status);
  const report = Array.isArray(json) ? (json[0] as JsonValue) : json;
  return reportedError(
    typeof report === 'object' ? asObject(report) : { error: report ?? text },
    status,
  );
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
  const kind = [error.type, error.code, error.param].map(asString).join();
  return new ThreadkeepError(
    codeOf(httpStatus ?? (Number(stringify(error.code)) || 0), kind),
    message ?? (httpStatus ? `HTTP ${httpStatus}` : undefined),
  );
}

/** The words in a field. A gateway nests an error as JSON, and FastAPI lists the fields at fault. */
function describe(field: JsonValue | undefined): string {
  const { error, detail = field } = asObject(parseJson(asString(field)) ?? field);
  const faults = asObjects(detail)
    .filter(({ msg }) => msg)
    .map(({ loc = 'body', msg }) => `${[loc].flat().map(stringify).join('.')}: ${asString(msg)}`);
  return asString(asObject(error).message) || faults.join('; ') || asString(detail);
}

function codeOf(status: number, kind: string): ErrorCode {
  if (kind.includes('previous_response')) return 'conversation-expired';
  if (status === 401 || status === 403 || BAD_KEY.test(kind)) return 'unauthorized';
  if (status === 429 || kind.includes('rate_limit')) return 'rate-limited';
  if (status === 413) return 'too-large';
  if (status >= 500 || status === 408) return 'server-error';
  return status >= 400 || kind.includes('invalid_request') ? 'refused' : 'server-error';
}

/** How long to wait before trying a refused request again, or `undefined` if it is pointless. */
export function retryDelay(
  { status, headers }: Response,
  text: string,
  attempt: number,
): number | undefined {
  const advice = headers.get('x-should-retry');
  const isPassing = status >= 500 || [408, 409, 429].includes(status);
  if (advice ? advice !== 'true' : !isPassing || text.includes('insufficient_quota')) return;
  const after = headers.get('retry-after') ?? '';
  const delay = [
    parseFloat(headers.get('retry-after-ms') ?? ''),
    parseFloat(after) * 1000,
    Date.parse(after) - Date.now(),
  ].find((value) => !Number.isNaN(value));
  return Math.max(0, delay ?? backoff(attempt, BACKOFF));
}
