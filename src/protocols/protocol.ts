import type { ChatRequest, HeaderRecord, RunRef } from '../model/client.js';
import type { JsonObject, JsonValue, MaybePromise } from '../model/json.js';
import type { ChatResponseUpdate } from '../model/message.js';

/** A wire format: JSON goes out by POST, and server-sent events that hold JSON come back. */
export interface Protocol {
  /** Sent with every request, unless the host sets the same header. */
  readonly headers?: HeaderRecord;
  /** Builds the request's body. */
  encode(request: ChatRequest): MaybePromise<JsonObject>;
  /**
   * Reads a reply, which is cut short unless some update has a `finishReason`. `[DONE]` and the end
   * of a plain JSON reply arrive as `{ type: 'done' }`. Error events throw before they get here.
   */
  decode(events: AsyncIterable<JsonObject>, exchange: Exchange): AsyncIterable<ChatResponseUpdate>;
  /** The events that a plain JSON reply stands for. By default it is one event. */
  toEvents?(reply: JsonObject): readonly JsonObject[];
  /** The backend keeps the thread, so requests say which question they replace. */
  readonly keepsThread?: boolean;
  /** `encode` sends `context` itself. Otherwise it is put before the words of each question. */
  readonly carriesContext?: boolean;
  /** How to rejoin and stop a reply. By default it is rejoined as `EventSource` would. */
  readonly runs?: Runs;
  /** For a request that depends on what the service holds: where it goes, and its body made whole. */
  route?(body: JsonObject, request: ChatRequest, service: ProtocolService): MaybePromise<Route>;
  /** `route` and `runs` give each request a `talk`, so a `wss:` endpoint is left to them. */
  readonly usesSockets?: boolean;
  /** For a stream whose events are told apart by their names: the event for a name and its data. */
  toEvent?(name: string | undefined, data: JsonValue): JsonObject;
}

export interface Route {
  readonly url: string | URL;
  readonly body: JsonObject;
  /** Takes the place of the POST. */
  readonly talk?: Talk;
  /** The reply's name, if that is the client's to choose. */
  readonly runId?: string;
}

/** An open WebSocket. Iterating gives its messages, and throws if it is lost. */
export interface Socket extends AsyncIterable<string> {
  send(message: JsonObject): void;
}

/**
 * A request over WebSockets to its URL, which are closed afterwards. It yields each event as text.
 * It must send the host's `headers` in some way, or throw, since the handshake cannot.
 */
export type Talk = (
  open: () => Promise<Socket>,
  headers: HeaderRecord,
) => AsyncGenerator<string, void, void>;

export interface Exchange {
  readonly request: ChatRequest;
  /** The body as it was sent. */
  readonly body: JsonObject;
  /** Makes another request within the turn, for a service that pauses and asks to be resumed. */
  readonly send: (body: JsonObject) => AsyncIterable<JsonObject>;
}

/** Makes a protocol's other requests, with the connection's headers, retries and time limits. */
export interface ProtocolService {
  readonly endpoint: string;
  /** A request whose answer is JSON. Gives nothing if it is not, or if its status is `expected`. */
  call(
    method: string,
    url: string | URL,
    body?: JsonObject,
    expected?: number[],
  ): Promise<JsonValue | undefined>;
  /** Holds a talk to its end, and ignores its events. */
  talk(url: string | URL, talk: Talk): Promise<unknown>;
}

export interface RunPosition extends RunRef {
  /** The last event that was received. Missing if the reply is wanted from its start. */
  readonly lastEventId?: string | undefined;
}

export interface StreamAddress {
  readonly url: string | URL;
  /** Takes the place of the GET. One with no event says that no reply is running. */
  readonly talk?: Talk;
  /** Sent as `Last-Event-ID`. */
  readonly lastEventId?: string | undefined;
}

/** How to reach a reply that goes on at the backend after its connection has closed. */
export interface Runs {
  /** Laid over a request's body, to ask for a reply that can be rejoined. */
  readonly fields?: JsonObject;
  /** What an event says of the reply's id, and of its own if that is not in its `id:` field. */
  identify?(event: JsonObject): Omit<RunPosition, 'threadId'>;
  /** Gives nothing if no reply is running. */
  locate(run: RunPosition, service: ProtocolService): MaybePromise<StreamAddress | undefined>;
  /** Where to get the reply's `status`, for a stream that may close at its end with no last event. */
  address?(run: RunRef, service: ProtocolService): MaybePromise<URL | undefined>;
  stop?(run: RunRef, service: ProtocolService): Promise<unknown>;
  /** `stop` is needed even without `resume`, as the backend never ends a reply by itself. */
  readonly isAlwaysStopped?: boolean;
  /** `resume` is on unless the host turns it off. */
  readonly isResumedByDefault?: boolean;
}
