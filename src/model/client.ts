import type { JsonObject, JsonValue, MaybePromise } from './json.js';
import type { ChatMessage, ChatResponseUpdate } from './message.js';
import { jsonSchemaOf, type ToolSchema } from './tool-schema.js';
import type { Turn } from './turn.js';

/** What the model is told about a tool. */
export interface ToolDefinition {
  readonly name: string;
  /** What the visitor sees in place of `name`. */
  readonly title?: string;
  readonly description?: string;
  /** A JSON Schema for the arguments. */
  readonly parameters?: JsonObject;
  /** Ask the visitor before each call. */
  readonly needsApproval?: boolean;
  /** A JSON Schema for the visitor's answer, which is the result of a tool with no `execute`. */
  readonly responseSchema?: JsonObject;
}

/** A tool as the engine knows it. */
export interface OfferedTool extends ToolDefinition {
  /** Its `needsApproval` is a function, which whoever has the tool must be asked to call. */
  readonly canWaive?: boolean;
}

export interface ToolContext {
  readonly callId: string;
  readonly threadId: string;
  /** Aborts when the visitor presses Stop. */
  readonly signal: AbortSignal;
  /** Shows a line of progress beside the call. */
  readonly report: (progress: string) => void;
  /** The context of the question that led to the call, whatever the page shows by now. */
  readonly context: JsonValue | undefined;
  /** The shared state of the branch that made the call, whichever is in view. */
  readonly getState: () => JsonValue | undefined;
  /** Changes that state. The call's result waits until this is stored. */
  readonly setState: (state: JsonValue) => Promise<void>;
}

export interface Tool extends Omit<ToolDefinition, 'needsApproval' | 'parameters'> {
  /** A JSON Schema for the arguments, or a Standard Schema, whose output the functions then get. */
  readonly parameters?: ToolSchema;
  /** Ask the visitor before each call, or before each for which this does not give `false`. */
  readonly needsApproval?: boolean | ((input: JsonObject) => MaybePromise<boolean>);
  /** Run unasked on any page that has the tool, and not only where the question was asked. */
  readonly anywhere?: boolean;
  /**
   * Returns the result, as JSON. What it throws goes to the model as an error. Without it, a call
   * waits until `respond` gives its result.
   */
  execute?(input: JsonObject, context: ToolContext): unknown;
}

/** A tool as plain data. */
export function toDefinition(tool: Tool): OfferedTool {
  const { name, title, description, needsApproval, responseSchema = {} } = tool;
  const parameters = jsonSchemaOf(tool);
  return {
    ...{ name, title, description, parameters, needsApproval: Boolean(needsApproval) },
    ...(tool.execute
      ? typeof needsApproval === 'function' && { canWaive: true }
      : { responseSchema }),
  };
}

/** One model call, in no protocol's shape. */
export interface ChatRequest {
  readonly threadId: string;
  readonly turnId: string;
  /**
   * Oldest first. Each message has an id, and each call that the page was to run has its result
   * in the `tool` message that follows. With a `conversationId`, only what is new.
   */
  readonly messages: readonly ChatMessage[];
  readonly tools: readonly ToolDefinition[];
  readonly instructions?: string;
  readonly model?: string;
  /** The context of the question that is being answered. Each question in `messages` has its own. */
  readonly context?: JsonValue;
  /** That question's options. In a page they have been applied to `model` and `body` already. */
  readonly options?: JsonObject;
  /** Whether the service is asked to keep the history. */
  readonly stateful?: boolean;
  readonly conversationId?: string;
  /** The latest shared state on this branch. */
  readonly state?: JsonValue;
  /** The top-level fields of `state` that the page has changed since the backend last gave it. */
  readonly changedState?: JsonObject;
  /** The turn answers a question anew, beside an earlier answer. */
  readonly regenerate?: boolean;
  /** If the backend keeps the thread: the id of the question that is edited or answered anew. */
  readonly replacesMessageId?: string;
  /** The turn that this one is another version of, after an edit, Regenerate or Retry. */
  readonly replaced?: Pick<Turn, 'output' | 'finishReason'>;
  /** The backend is relied on to remember what `messages` leaves out. */
  readonly isRemembered?: boolean;
  /** If the backend keeps the thread: the id of the last message of the version that this follows. */
  readonly followsMessageId?: string;
  /** The questions after that message which an edit has replaced, if the edit may not have arrived. */
  readonly supersededIds?: readonly string[];
  /** Laid over the top level of the request body, except that its `tools` join the others. */
  readonly body?: JsonObject;
}

/** Returns another request to change it, `false` to veto it, or nothing to let it go. */
export type BeforeSend = (request: ChatRequest) => MaybePromise<ChatRequest | false | void>;

export interface StreamOptions {
  readonly signal: AbortSignal;
  /** Call when about to wait before trying again, so that the visitor is told. */
  readonly onWait: (milliseconds: number) => void;
  /**
   * Call with the backend's own name for the reply, which is stored and given to `rejoin` and
   * `stop`. An empty one says that the backend has given the reply up.
   */
  readonly onRunId?: (runId: string) => void;
  /** The page's `endpoint` and `headers`, if it has an endpoint. A client in the worker needs them. */
  readonly connection?: Connection | undefined;
  /** Asks a live page for new headers, after a 401. Missing unless its `headers` is a function. */
  readonly refreshHeaders?: (() => Promise<HeaderRecord | undefined>) | undefined;
  /**
   * Call before each request over `connection`, for its `credentials`. It rejects if the browser's
   * cookies may by now be another user's.
   */
  readonly clear?: (() => Promise<RequestCredentials | undefined>) | undefined;
}

export interface RejoinOptions extends StreamOptions {
  /** What `onRunId` was last given for the reply that is shown in part, if there is one. */
  readonly runId: string | undefined;
  /** The reply is thought to be running, so a failure to connect is worth waiting out. */
  readonly isExpected: boolean;
}

/** A thread's latest reply, as far as this device knows it. */
export interface RunRef {
  readonly threadId: string;
  /** The backend's own name for it. */
  readonly runId?: string | undefined;
}

/** Answers requests. It throws to fail the turn; what it had yielded is kept. */
export interface ChatClient {
  stream(request: ChatRequest, options: StreamOptions): AsyncIterable<ChatResponseUpdate>;
  /**
   * Gives the reply that the backend is writing in the request's thread, from its start, or no
   * update if there is none. It must not send the request. Words that are already shown are not
   * shown again. An empty first update shows that there is a reply before it has any words.
   */
  rejoin?(request: ChatRequest, options: RejoinOptions): AsyncIterable<ChatResponseUpdate>;
  /** Ends a reply at the backend. Only the visitor's Stop calls it; `signal` aborts for more causes. */
  stop?(run: RunRef, options: StreamOptions): Promise<void>;
  /** The backend keeps the thread, so requests say which question they replace. */
  readonly keepsThread?: boolean | undefined;
}

export type HeaderRecord = Readonly<Record<string, string>>;

/** A function is called for each request, and once more after a 401, then with `refresh`. */
export type HeaderSource =
  HeaderRecord | ((context: { readonly refresh: boolean }) => MaybePromise<HeaderRecord>);

/** How to reach an endpoint. Plain data, so that it can cross to the worker; never stored. */
export interface Connection {
  /** An absolute URL. */
  readonly endpoint: string;
  readonly protocol: string;
  readonly headers?: HeaderRecord;
  readonly credentials?: RequestCredentials;
  /** How often a request that was refused before any output is tried again. */
  readonly maxRetries?: number;
  /** Milliseconds of silence after which the reply fails. */
  readonly stallTimeout?: number;
  /** Rejoin a reply whose connection drops: in the protocol's own way, or at this absolute URL. */
  readonly resume?: boolean | string;
  /** An absolute URL that gets a POST at Stop. In both URLs, `{threadId}` is replaced. */
  readonly stopUrl?: string;
}
