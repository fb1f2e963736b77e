import type { JsonValue, MaybePromise } from './json.js';
import type { ChatMessage, Usage } from './message.js';

export interface HistoryThread {
  readonly id: string;
  readonly title?: string | null | undefined;
  /** Milliseconds since the epoch, a `Date`, or a date as text. */
  readonly updatedAt?: number | string | Date | null | undefined;
}

export interface HistoryHit extends HistoryThread {
  /** Plain text from around the match. */
  readonly snippet?: string | null | undefined;
}

/** A message, with what the backend keeps about the answer that it is part of. */
export interface HistoryMessage extends ChatMessage {
  /** `null` is no rating. Where it is missing, the browser keeps the one that it has. */
  readonly feedback?: 'up' | 'down' | null | undefined;
  /** That of an answer's messages is added up. */
  readonly usage?: Usage | null | undefined;
}

export interface HistoryPage {
  /** Leads to the next, older page. Missing on the last. */
  readonly cursor?: string | number | null | undefined;
}

export interface HistoryRequest {
  /** As the page before gave it. Missing for the newest page. */
  readonly cursor?: string | number | undefined;
  readonly signal: AbortSignal;
}

/**
 * The threads that a backend keeps. It is the truth, and the browser's storage is its cache.
 *
 * A function fails by throwing, or by giving the `Response` that was not `ok`. If `list` or `load`
 * fails with a `status` of 401, 403 or 404, the cache stops showing what was asked for.
 */
export interface ChatHistory {
  /** The user's threads, newest first. */
  list(
    request: HistoryRequest,
  ): MaybePromise<Response | (HistoryPage & { readonly threads: readonly HistoryThread[] })>;
  /** A page of a thread, oldest message first, each with an id. None for a thread that is unknown. */
  load(
    threadId: string,
    request: HistoryRequest,
  ): MaybePromise<
    | Response
    | (HistoryPage & {
        readonly messages: MaybePromise<readonly HistoryMessage[]>;
        /** On the newest page: the state that the backend shares, which becomes the last turn's. */
        readonly state?: JsonValue | undefined;
      })
  >;
  /** Gives a new thread the backend's own id, just before its first message is sent. */
  create?(request: Pick<HistoryRequest, 'signal'>): MaybePromise<{ readonly id: string }>;
  rename?(threadId: string, title: string): MaybePromise<unknown>;
  delete?(threadId: string): MaybePromise<unknown>;
  search?(
    query: string,
    request: Pick<HistoryRequest, 'signal'>,
  ): MaybePromise<readonly HistoryHit[] | { readonly threads: readonly HistoryHit[] }>;
}
