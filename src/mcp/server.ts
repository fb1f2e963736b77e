import type { CallToolResult } from '@modelcontextprotocol/client';
import type { AgentBoundary } from '../elements/agent-boundary/agent-boundary.js';
import type { Tool } from '../model/client.js';
import { contentsOf } from '../model/content.js';
import { hashOf } from '../model/hash.js';
import type { JsonObject } from '../model/json.js';
import { messagesOf } from '../model/turn.js';
import { allowanceOfferedBy, withAllowance, withoutAllowance } from '../transcript/allowances.js';
import { toolNameOf, type Entry } from './catalogue.js';
import type { McpOptions } from './options.js';
import { isForView, toStored } from './results.js';
import type { CallOptions, ServerLink } from './server-link.js';

/** One server as a chat knows it: its tools, and which calls of them this page is running. */
export class ConnectedServer {
  entries: readonly Entry[] = [];
  #isUnreachable = false;
  readonly #running = new Set<string>();
  #calling = new AbortController();
  readonly #listeners = new Set<() => void>();

  constructor(
    readonly chat: AgentBoundary,
    readonly link: ServerLink,
    readonly options: McpOptions,
  ) {}

  /** Calls back when a call starts or ends, or the server goes or comes. Returns the function that stops it. */
  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Aborts once no call is running any more, as after Stop. */
  get whileCalling(): AbortSignal {
    return this.#calling.signal;
  }

  /** Whether its tools could not be listed, and that is being tried again. */
  get isUnreachable(): boolean {
    return this.#isUnreachable;
  }
  set isUnreachable(value: boolean) {
    this.#isUnreachable = value;
    this.#notify();
  }

  /**
   * The names of the calls in view that lack this server: those that wait for one of its tools,
   * and those whose result was stored for a view. With no list of tools, only the thread can tell.
   */
  strandedNames(): string[] {
    const { conversation, session } = this.chat;
    const { turns, work } = conversation.state;
    const messages = messagesOf(turns.map(({ turn }) => turn));
    const results = [...contentsOf(messages, 'tool-result'), ...work.results.values()];
    const withViews = new Set(results.filter(isForView).map(({ callId }) => callId));
    const asked = new Set(
      contentsOf(messages, 'approval-request')
        .filter((request) => allowanceOfferedBy(request)?.startsWith(this.#key))
        .map(({ callId }) => callId),
    );
    const offersAllowances = this.options.needsApproval === undefined;
    const isOurs = (callId: string) =>
      withViews.has(callId) ||
      (work.waiting.has(callId) && (asked.has(callId) || !offersAllowances));
    const names = contentsOf(messages, 'tool-call')
      .filter(({ callId }) => isOurs(callId))
      .map(({ name }) => name);
    return [...new Set(names)].filter(
      (name) =>
        name.startsWith(toolNameOf('', this.options)) &&
        !session.settings.tools?.some((tool) => tool.name === name),
    );
  }

  isRunning(callId: string): boolean {
    return this.#running.has(callId);
  }

  /**
   * Names this server's tool, for the visitor to allow it for a chat. There is none where the host
   * says which calls need approval.
   */
  allowanceOf({ tool }: Entry): string | undefined {
    if (this.options.needsApproval !== undefined) return undefined;
    return this.#key + tool.name;
  }

  /** The address is hashed, since it may hold a token. */
  get #key(): string {
    const { href } = new URL(this.options.url, document.baseURI);
    return `${(hashOf(href) >>> 0).toString(36)}/`;
  }

  /** The tool as the chat takes it. */
  toTool(entry: Entry): Tool {
    const { name, tool, viewUri } = entry;
    // The server must not be able to name an allowance, such as one given to another tool.
    const { parameters = {} } = withoutAllowance({
      name,
      parameters: tool.inputSchema as JsonObject,
    });
    const allowance = this.allowanceOf(entry);
    return {
      name,
      title: entry.title,
      description: tool.description,
      // It acts on its server, and not on the page.
      anywhere: true,
      parameters: allowance ? withAllowance(parameters, allowance) : parameters,
      needsApproval:
        typeof this.options.needsApproval === 'function'
          ? entry.needsApproval
          : entry.needsApproval({}),
      execute: async (input, { callId, signal, report }) =>
        toStored(await this.call(callId, entry, input, { signal, report }), viewUri !== undefined),
    };
  }

  /** @param callId The call in the transcript that this is, or whose view asks for it. */
  async call(
    callId: string,
    { tool }: Entry,
    input: JsonObject,
    options: CallOptions,
  ): Promise<CallToolResult> {
    this.#running.add(callId);
    this.#notify();
    try {
      return await this.link.callTool(tool.name, input, options);
    } finally {
      this.#running.delete(callId);
      if (this.#running.size === 0) {
        this.#calling.abort();
        this.#calling = new AbortController();
      }
      this.#notify();
    }
  }

  #notify(): void {
    for (const listener of this.#listeners) listener();
  }
}
