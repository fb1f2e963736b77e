import type { Tool as ServerTool } from '@modelcontextprotocol/client';
import type { ReactiveController } from 'lit';
import type { AgentBoundary } from '../elements/agent-boundary/agent-boundary.js';
import type { Renderer } from '../elements/message-list/renderers.js';
import { define } from '../elements/shared/define.js';
import type { ToolView } from '../elements/transcript/tool-view.js';
import type { Tool } from '../model/client.js';
import { ThreadkeepError } from '../model/errors.js';
import { CALL_TAG, CallElement } from './call-element.js';
import { catalogueOf } from './catalogue.js';
import type { McpConnection, McpOptions } from './options.js';
import { elicit, QUESTION_TAG, QuestionElement } from './question-element.js';
import { ServerLink } from './server-link.js';
import { ConnectedServer } from './server.js';

/** The wait before a server that is down is tried again. It doubles each time, up to the longest. */
const FIRST_WAIT_MS = 1000;
const LONGEST_WAIT_MS = 30_000;

/**
 * Gives a chat the tools of an MCP server, and shows their MCP Apps. Resolves once the chat has
 * them, or once the server proves to be down: it is then tried until it is back. Rejects, leaving
 * the chat as it was, if the server refuses or a name is taken.
 *
 * @param chat An `<agent-chat>` or an `<agent-boundary>`.
 * @example
 * const connection = await connectMcp(chat, { url: '/mcp' });
 */
export async function connectMcp(chat: AgentBoundary, options: McpOptions): Promise<McpConnection> {
  if (!['agent-chat', 'agent-boundary'].includes(chat?.localName) && !chat?.conversation) {
    throw new ThreadkeepError('invalid', 'connectMcp takes an <agent-chat> or <agent-boundary>.');
  }
  if (!options?.url) throw new ThreadkeepError('invalid', 'connectMcp needs the server’s `url`.');
  define(CALL_TAG, CallElement);
  define(QUESTION_TAG, QuestionElement);
  await customElements.whenDefined(chat.localName);
  const connection = new Connection(chat, options);
  await connection.open();
  return {
    get isUnreachable() {
      return connection.isUnreachable;
    },
    close: () => connection.close(),
  };
}

/** Keeps a chat's tools and renderers in step with a server. */
class Connection implements ReactiveController {
  readonly #server: ConnectedServer;
  /** By the place in the transcript where each is shown. */
  readonly #elements = new WeakMap<HTMLElement, CallElement>();
  #tools: readonly Tool[] = [];
  #remove: (() => void) | undefined;
  #userId: string | undefined;
  #isClosed = false;
  /** Ends the wait for a server that is down, and takes away the notices of that. */
  #stopWaiting: (() => void) | undefined;

  constructor(chat: AgentBoundary, options: McpOptions) {
    const link = new ServerLink(options, {
      onTools: (tools) => this.#follow(tools),
      onQuestion: (question, signal) =>
        elicit(chat, question, AbortSignal.any([signal, this.#server.whileCalling])),
    });
    this.#server = new ConnectedServer(chat, link, options);
    this.#userId = chat.userId;
    chat.addController(this);
  }

  get isUnreachable(): boolean {
    return this.#server.isUnreachable;
  }

  hostUpdate(): void {
    const { userId } = this.#server.chat;
    if (userId !== this.#userId) void this.#changeUser(userId);
  }

  async open(): Promise<void> {
    const { link, options } = this.#server;
    try {
      const tools = await link.listTools().catch((cause: unknown) => {
        const reason = cause instanceof Error ? cause.message : String(cause);
        const detail = `The MCP server at ${String(options.url)} gave no tools: ${reason}`;
        if (!link.isDown) throw new ThreadkeepError('unknown', detail, { cause });
        console.warn(`${detail}. It is down, or does not allow CORS, and will be tried again.`);
      });
      if (tools) this.#offer(tools);
      else this.#waitForServer();
    } catch (error) {
      await this.close();
      throw error;
    }
  }

  async close(): Promise<void> {
    if (this.#isClosed) return;
    this.#isClosed = true;
    this.#server.chat.removeController(this);
    this.#stopWaiting?.();
    this.#remove?.();
    await this.#server.link.close();
  }

  /** A session, and the tools that it was shown, belong to the user who began it. */
  async #changeUser(userId: string | undefined): Promise<void> {
    const { link } = this.#server;
    this.#userId = userId;
    this.#stopWaiting?.();
    const [listed] = await Promise.allSettled([link.leaveSession().then(() => link.listTools())]);
    if (this.#isClosed || this.#userId !== userId) return;
    if (listed.status === 'fulfilled') return this.#follow(listed.value);
    console.warn('The MCP server gave the chat’s new user no tools:', listed.reason);
    this.#follow([]);
    if (link.isDown) this.#waitForServer();
  }

  /** Tries the server until it lists its tools. Meanwhile, each call that lacks it says so. */
  #waitForServer(): void {
    const server = this.#server;
    const { chat, link } = server;
    this.#stopWaiting?.();
    const waiting = new AbortController();
    const { signal } = waiting;
    const marks = new Map<string, () => void>();
    const mark = () => {
      for (const name of server.strandedNames()) {
        if (marks.has(name)) continue;
        // Noted first, since adding a renderer tells the chat's listeners, this one among them.
        marks.set(name, () => undefined);
        marks.set(name, chat.use({ renderers: { tools: { [name]: this.#draw } } }));
      }
    };
    let timer: ReturnType<typeof setTimeout>;
    const tryAfter = (wait: number) => {
      clearTimeout(timer);
      const again = () => tryAfter(Math.min(wait * 2 || FIRST_WAIT_MS, LONGEST_WAIT_MS));
      const attempt = () =>
        link.listTools().then(
          (tools) => signal.aborted || this.#follow(tools),
          () => signal.aborted || again(),
        );
      timer = setTimeout(() => void attempt(), wait);
    };
    const unsubscribe = chat.session.subscribe(mark, 'state');
    addEventListener('online', () => tryAfter(0), { signal });
    this.#stopWaiting = () => {
      this.#stopWaiting = undefined;
      waiting.abort();
      clearTimeout(timer);
      unsubscribe();
      for (const remove of marks.values()) remove();
      server.isUnreachable = false;
    };
    server.isUnreachable = true;
    tryAfter(FIRST_WAIT_MS);
    mark();
  }

  /** The chat keeps the tools that it has if the server's new ones cannot be used. */
  #follow(tools: readonly ServerTool[]): void {
    try {
      if (!this.#isClosed) this.#offer(tools);
    } catch (error) {
      reportError(error);
    }
    this.#stopWaiting?.();
  }

  #offer(listed: readonly ServerTool[]): void {
    const server = this.#server;
    const entries = catalogueOf(listed, server.options);
    const offered = entries.filter(({ isForModel }) => isForModel);
    const others = server.chat.session.settings.tools?.filter(
      (tool) => !this.#tools.includes(tool),
    );
    const taken = offered.find(({ name }) => others?.some((tool) => tool.name === name));
    if (taken) {
      const detail = `The chat already has a tool named “${taken.name}”. Give connectMcp a \`prefix\`.`;
      throw new ThreadkeepError('invalid', detail);
    }
    server.entries = entries;
    const tools = (this.#tools = offered.map((entry) => server.toTool(entry)));
    const drawn = offered
      .filter(({ viewUri }) => viewUri)
      .map(({ name }) => [name, this.#draw] as const);
    // The new ones are added first, so that the chat is never without a tool that stays.
    const removeEarlier = this.#remove;
    this.#remove = server.chat.use({ tools, renderers: { tools: Object.fromEntries(drawn) } });
    removeEarlier?.();
  }

  readonly #draw: Renderer<ToolView> = (call, { element }) => {
    const shown = this.#elements.get(element) ?? (document.createElement(CALL_TAG) as CallElement);
    this.#elements.set(element, shown);
    shown.show(this.#server, call);
    return shown;
  };
}
