import {
  Client,
  SdkHttpError,
  StreamableHTTPClientTransport,
  type CallToolResult,
  type ElicitRequestFormParams,
  type ElicitResult,
  type ReadResourceResult,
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
}

/** The connection to one MCP server. It begins a new session when the server has forgotten it. */
export class ServerLink {
  readonly #options: McpOptions;
  readonly #listener: LinkListener;
  #session: Promise<Session> | undefined;
  #isClosed = false;

  constructor(options: McpOptions, listener: LinkListener) {
    this.#options = options;
    this.#listener = listener;
  }

  listTools(): Promise<ServerTool[]> {
    return this.#use(async (client) =>
      client.getServerCapabilities()?.tools ? (await client.listTools()).tools : [],
    );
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

  async #use<T>(request: (client: Client) => Promise<T>): Promise<T> {
    const opening = this.#currentSession();
    const { client, transport } = await opening;
    try {
      return await request(client);
    } catch (error) {
      // This is how a server refuses a session that it does not know, so nothing has run.
      const isForgotten = error instanceof SdkHttpError && error.status === 404;
      if (!isForgotten || transport.sessionId === undefined) throw error;
      if (this.#session === opening) this.#session = undefined;
      return request((await this.#currentSession()).client);
    }
  }

  #currentSession(): Promise<Session> {
    if (this.#isClosed) return Promise.reject(new Error('The MCP connection is closed.'));
    return (this.#session ??= this.#open().catch((error: unknown) => {
      this.#session = undefined;
      throw error;
    }));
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
    return { client, transport };
  }

  readonly #fetch = async (url: string | URL, init?: RequestInit): Promise<Response> => {
    const { headers: source, credentials } = this.#options;
    const send = async (refresh: boolean) => {
      const headers = new Headers(
        typeof source === 'function' ? await source({ refresh }) : source,
      );
      new Headers(init?.headers).forEach((value, name) => headers.set(name, value));
      return fetch(url, { ...init, headers, credentials });
    };
    const response = await send(false);
    return response.status === 401 && typeof source === 'function' ? send(true) : response;
  };
}
