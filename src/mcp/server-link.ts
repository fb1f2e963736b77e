import {
  Client,
  SdkErrorCode,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type CallToolResult,
  type ElicitRequestFormParams,
  type ElicitResult,
  type ReadResourceResult,
  type Resource,
  type Tool as ServerTool,
} from '@modelcontextprotocol/client';
import { RESOURCE_MIME_TYPE } from '@modelcontextprotocol/ext-apps/app-bridge';
import type { JsonObject } from '../model/json.js';
import type { McpOptions } from './options.js';

export const HOST_INFO = { name: 'threadkeep', version: '1' };

/** How long a call may go without a result or a word of progress. The visitor can stop it sooner. */
const SILENCE_MS = 600_000;

export interface CallOptions {
  readonly signal: AbortSignal;
  readonly report?: (progress: string) => void;
}

export interface LinkListener {
  onTools(tools: readonly ServerTool[]): void;
  /** The server asks the visitor something in the middle of a call. */
  onQuestion(question: ElicitRequestFormParams, signal: AbortSignal): Promise<ElicitResult>;
}

interface Session {
  readonly client: Client;
  readonly transport: StreamableHTTPClientTransport;
  /** How many requests are under way. */
  uses: number;
}

/** The status with which a server refused to take a request. */
const refusalIn = (error: unknown) =>
  error instanceof SdkHttpError && error.code === SdkErrorCode.ClientHttpNotImplemented
    ? error.status
    : undefined;

/** Whether a request was refused for its session, so that nothing has run. */
async function isForgotten({ client, transport }: Session, error: unknown): Promise<boolean> {
  const status = transport.sessionId === undefined ? undefined : refusalIn(error);
  if (status !== 400) return status === 404;
  // The specification says 404, but many servers say 400. A ping tells that from a bad request.
  return client.ping().then(
    () => false,
    (refusal: unknown) => [400, 404].includes(refusalIn(refusal) ?? 0),
  );
}

const toolsOf = async (client: Client) =>
  client.getServerCapabilities()?.tools ? (await client.listTools()).tools : [];

/** The connection to one MCP server. It begins a new session when the server has forgotten it. */
export class ServerLink {
  readonly #options: McpOptions;
  readonly #listener: LinkListener;
  #session: Promise<Session> | undefined;
  #isClosed = false;
  #isDown = false;
  /** The server has restarted since its tools were listed, perhaps with others. */
  #isStale = false;

  constructor(options: McpOptions, listener: LinkListener) {
    this.#options = options;
    this.#listener = listener;
  }

  /** Whether the latest request got no answer, or one that says to try later. */
  get isDown(): boolean {
    return this.#isDown;
  }

  listTools(): Promise<ServerTool[]> {
    return this.#use(toolsOf);
  }

  async listResources(signal: AbortSignal): Promise<Resource[]> {
    return (await this.#use((client) => client.listResources(undefined, { signal }))).resources;
  }

  callTool(name: string, input: JsonObject, options: CallOptions): Promise<CallToolResult> {
    const { signal, report } = options;
    return this.#use((client) =>
      client.callTool(
        { name, arguments: input },
        {
          signal,
          timeout: SILENCE_MS,
          resetTimeoutOnProgress: true,
          onprogress: ({ message }) => message && report?.(message),
        },
      ),
    );
  }

  readResource(uri: string, signal: AbortSignal): Promise<ReadResourceResult> {
    return this.#use((client) => client.readResource({ uri }, { signal }));
  }

  /** Ends this session's calls, and leaves the next request to begin another. */
  async leaveSession(): Promise<void> {
    const left = this.#session;
    this.#session = undefined;
    // The server is not told, since the credentials may be another user's by now.
    await (await left?.catch(() => undefined))?.client.close();
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    const session = await this.#session?.catch(() => undefined);
    // A server that cannot be told lets the session expire.
    await session?.transport.terminateSession().catch(() => undefined);
    await session?.client.close();
  }

  async #use<T>(request: (client: Client) => Promise<T>, isRepeat = false): Promise<T> {
    const opening = this.#currentSession();
    const session = await opening;
    session.uses++;
    try {
      return await request(session.client);
    } catch (error) {
      if (isRepeat || !(await isForgotten(session, error))) throw error;
      if (this.#session === opening) {
        this.#session = undefined;
        this.#isStale = true;
      }
    } finally {
      // Not sooner, since each request of a forgotten session has to hear its own refusal.
      if (--session.uses === 0 && this.#session !== opening) void session.client.close();
    }
    return this.#use(request, true);
  }

  #currentSession(): Promise<Session> {
    if (this.#isClosed) return Promise.reject(new Error('The MCP connection is closed.'));
    if (this.#session) return this.#session;
    const opening = this.#open().catch((error: unknown) => {
      if (this.#session === opening) this.#session = undefined;
      throw error;
    });
    return (this.#session = opening);
  }

  async #open(): Promise<Session> {
    const onChanged = (error: Error | null, tools: ServerTool[] | null) =>
      tools ? this.#listener.onTools(tools) : reportError(error);
    const client = new Client(HOST_INFO, {
      capabilities: {
        elicitation: { form: {} },
        extensions: { 'io.modelcontextprotocol/ui': { mimeTypes: [RESOURCE_MIME_TYPE] } },
      },
      versionNegotiation: { mode: 'auto' },
      listChanged: { tools: { onChanged } },
    });
    client.setRequestHandler('elicitation/create', ({ params }, { mcpReq }) =>
      params.mode === 'url'
        ? { action: 'decline' }
        : this.#listener.onQuestion(params, mcpReq.signal),
    );
    const url = new URL(this.#options.url, globalThis.document?.baseURI);
    const transport = new StreamableHTTPClientTransport(url, { fetch: this.#fetch });
    await client.connect(transport);
    if (this.#isStale) {
      await toolsOf(client).then(
        (tools) => ((this.#isStale = false), this.#listener.onTools(tools)),
        (error: unknown) => console.warn('The MCP server did not list its tools again:', error),
      );
    }
    return { client, transport, uses: 0 };
  }

  readonly #fetch = async (url: string | URL, init?: RequestInit): Promise<Response> => {
    const { headers: source, credentials } = this.#options;
    const send = async (refresh: boolean) => {
      const headers = new Headers(
        typeof source === 'function' ? await source({ refresh }) : source,
      );
      new Headers(init?.headers).forEach((value, name) => headers.set(name, value));
      const sent = fetch(url, { ...init, headers, credentials });
      const status = await sent.then(({ status }) => status).catch(() => undefined);
      if (init?.method === 'POST') this.#isDown = !status || status === 429 || status >= 500;
      return sent;
    };
    const response = await send(false);
    return response.status === 401 && typeof source === 'function' ? send(true) : response;
  };
}
