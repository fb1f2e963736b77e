import { defined } from './defined.js';
import { ERROR_MESSAGES } from './error-messages.js';
import type { JsonValue } from './json.js';

export { ERROR_MESSAGES };

export type ErrorCode = keyof typeof ERROR_MESSAGES;

/** Characters of JSON. A longer body is left out whole, since a part of it would mislead. */
export const MAX_KEPT_BODY_LENGTH = 8192;

/** What an error keeps of the server's answer. */
export interface ErrorAnswer {
  /** The HTTP status. An error within a stream has none. */
  readonly status?: number | undefined;
  /** The server's JSON, if it has at most 8,192 characters. Untrusted data. */
  readonly body?: JsonValue | undefined;
  /** When the server said to try again, in milliseconds since the epoch. */
  readonly retryAt?: number | undefined;
}

/** An error as plain data, fit to store and to post between contexts. */
export interface ErrorInfo extends ErrorAnswer {
  readonly code: ErrorCode;
  /** The particulars, such as the server's own reason. Untrusted text. */
  readonly detail?: string;
}

export class ThreadkeepError extends Error implements ErrorInfo {
  override readonly name = 'ThreadkeepError';
  readonly status: number | undefined;
  readonly body: JsonValue | undefined;
  readonly retryAt: number | undefined;

  constructor(
    readonly code: ErrorCode,
    readonly detail?: string,
    options?: ErrorOptions & ErrorAnswer,
  ) {
    const summary = ERROR_MESSAGES[code] ?? code;
    super(detail ? `${summary} ${detail}` : summary, options);
    const json = JSON.stringify(options?.body) as string | undefined;
    const isKept = json !== undefined && json.length <= MAX_KEPT_BODY_LENGTH;
    this.status = options?.status;
    this.body = isKept ? (JSON.parse(json) as JsonValue) : undefined;
    this.retryAt = options?.retryAt;
  }
}

export const fromErrorInfo = (info: ErrorInfo) => new ThreadkeepError(info.code, info.detail, info);

export function toThreadkeepError(error: unknown, code: ErrorCode = 'unknown'): ThreadkeepError {
  if (error instanceof ThreadkeepError) return error;
  const detail = error instanceof Error ? error.message : String(error);
  return new ThreadkeepError(code, detail, { cause: error });
}

export function toErrorInfo(error: unknown): ErrorInfo {
  const { code, detail, status, body, retryAt } = toThreadkeepError(error);
  return defined({ code, detail: detail || undefined, status, body, retryAt });
}

export function hasCode(error: unknown, ...codes: ErrorCode[]): error is ThreadkeepError {
  return error instanceof ThreadkeepError && codes.includes(error.code);
}
