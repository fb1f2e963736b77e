import { ContextProvider } from '@lit/context';
import { html, type PropertyDeclarations } from 'lit';
import {
  handleOf,
  type ChatMessage,
  type Chat,
  type Content,
  type IChatThreadRepository,
  type JsonValue,
  type Mode,
  type OpenConversation,
  type SendOptions,
  type Settings,
  type Status,
  type SyncState,
} from '../../core.js';
import type { ChatAddition } from '../message-list/additions.js';
import { conversationContext } from '../shared/conversation-controller.js';
import { boundaryContext } from '../shared/session-context.js';
import { SessionElement } from '../shared/session-element.js';
import { styles } from './agent-boundary.styles.js';
import { SETTING_PROPERTIES, settingsOf, UNSET } from './agent-settings.js';

/* eslint-disable @typescript-eslint/no-unsafe-declaration-merging, @typescript-eslint/no-empty-object-type
   -- Lit defines a property for each setting, from the same table that this type comes from. */
export interface AgentBoundary extends Omit<Settings, 'threadId' | 'repository'> {}

/**
 * Owns one conversation, restores it when it connects, and gives it to its descendants.
 *
 * @tag agent-boundary
 * @slot - The elements that show and drive the conversation.
 * @attr {Status} status - What the conversation is doing. Set by the element.
 * @attr {Mode} mode - Where runs happen. Set by the element.
 * @attr {SyncState['status']} sync - How syncing stands, where there is a `remote`. Set by the element.
 * @fires {ThreadkeepEvent<'sync'>} threadkeep-sync - `syncState` has changed.
 * @fires {ThreadkeepEvent<'send'>} threadkeep-send - A message is about to be sent. Cancel it to answer by yourself.
 * @fires {ThreadkeepEvent<'restore'>} threadkeep-restore - A thread has been opened and its stored turns replayed.
 * @fires {ThreadkeepEvent<'turn-end'>} threadkeep-turn-end - A turn has ended, in this tab or another.
 * @fires {ThreadkeepEvent<'error'>} threadkeep-error - A turn or a command has failed.
 * @fires {ThreadkeepEvent<'input-request'>} threadkeep-input-request - An approval or a question waits for the visitor. Raised again after a reload.
 * @fires {ThreadkeepEvent<'state'>} threadkeep-state - `agentState` has changed: by the agent, by the page in any tab, or with the thread or branch in view.
 * @fires {ThreadkeepEvent<'data'>} threadkeep-data - The reply has brought a transient data part, which is not stored.
 * @fires {ThreadkeepEvent<'feedback'>} threadkeep-feedback - The visitor has rated an answer.
 * @fires {ThreadkeepEvent<'message'>} threadkeep-message - `appendMessages` has added to one of the agent's threads, in this tab or another.
 * @fires {ThreadkeepEvent<'thread-change'>} threadkeep-thread-change - The chat has switched threads by itself, the first message has been sent in one that it chose, or `history.create` has named this one.
 */
export class AgentBoundary extends SessionElement {
  static override styles = [styles];

  static override properties: PropertyDeclarations = {
    ...SETTING_PROPERTIES,
    agentState: { attribute: false },
    draft: { attribute: false },
  };

  #threadId: string | undefined;

  #repository: IChatThreadRepository | undefined;

  readonly #waiting: ((conversation: OpenConversation) => void)[] = [];

  readonly #provider = new ContextProvider(this, { context: conversationContext });

  /** The chat behind the element, for an interface of your own beside the built-in ones. */
  readonly session = this.createSession({
    settings: () => settingsOf(this, { threadId: this.#threadId, repository: this.#repository }),
    setThreadId: (threadId) => {
      this.threadId = threadId;
      if (this.hasAttribute('thread-id')) this.setAttribute('thread-id', threadId);
    },
    isDormant: () => this.isDormant,
  });

  readonly #handle = handleOf(this.session);
  #additions = this.session.additions;

  constructor() {
    super();
    Object.assign(this, UNSET);
    new ContextProvider(this, { context: boundaryContext, initialValue: this });
    this.session.subscribe(() => this.#reflect(), 'state');
  }

  /** The thread in view. Setting it opens that thread, and clearing it leaves the chat where it is. At first: the agent's current thread, or a new one. */
  set threadId(threadId: string | null | undefined) {
    this.#threadId = threadId || undefined;
    this.requestUpdate();
  }
  get threadId(): string {
    return this.session.threadId;
  }

  /** Where threads are kept. By default, IndexedDB under this element's policies. */
  set repository(repository: IChatThreadRepository | undefined) {
    // A host that sets back what it has read has changed nothing.
    if (repository !== this.repository) this.#repository = repository;
  }
  get repository(): IChatThreadRepository {
    return this.session.repository;
  }

  /** The state and commands behind the elements. It stays the same object when the thread changes. */
  get conversation(): Chat {
    return this.#handle;
  }

  /** What the page and the agent share. It is stored with each turn, and follows the branch in view. */
  set agentState(value: JsonValue | undefined) {
    if (value !== this.agentState) this.#whenOpen((open) => void open.setAgentState(value ?? null));
  }
  get agentState(): JsonValue | undefined {
    return this.session.conversation?.agentState;
  }

  /** The text in the composer. */
  set draft(text: string) {
    this.#whenOpen((open) => open.draft.set(text ?? ''));
  }
  get draft(): string {
    return this.#handle.draft.text;
  }

  /** What the conversation is doing. */
  get status(): Status {
    return this.session.conversation?.state.status ?? 'restoring';
  }

  /** Where runs happen, once restored: `worker`, `page`, `server`, or `memory` when nothing can be stored. */
  get mode(): Mode | undefined {
    return this.session.conversation?.state.mode;
  }

  /** How syncing stands, where there is a `remote`. */
  get syncState(): SyncState | undefined {
    return this.session.syncState;
  }

  /** Sends a message, or during a reply queues it. Resolves once it is stored, or with `false` if it was blank or vetoed. */
  async send(message: string | readonly Content[], given?: SendOptions): Promise<boolean> {
    return this.session.require().send(message ?? '', given);
  }

  /** Stops the reply or tool under way, whichever tab began it. What has arrived is kept. */
  async stop(): Promise<void> {
    return this.session.require().stop();
  }

  /** Runs the last turn again. */
  async retry(): Promise<void> {
    return this.session.require().retry();
  }

  /** Lets a call that needs approval run. Only the first answer counts. */
  approve(approvalId: string): Promise<void> {
    return this.#handle.approve(approvalId);
  }

  /** Rejects a call, or declines a question. The model is told the reason. */
  reject(approvalId: string, reason?: string): Promise<void> {
    return this.#handle.reject(approvalId, reason);
  }

  /** Answers a tool with no `execute`, or an interrupt. Rejects as `invalid` if the value does not fit its `responseSchema`. */
  respond(callId: string, value: JsonValue): Promise<void> {
    return this.#handle.respond(callId, value);
  }

  /** Adds finished messages after any reply under way, once for each `id`: to the thread in view, or to another. */
  appendMessages(messages: readonly ChatMessage[], options?: { threadId?: string }): Promise<void> {
    return this.#handle.appendMessages(messages, options);
  }

  /** Switches to a thread, and to a turn in it if one is given, where the words of `query` are marked. A reply under way goes on. */
  openThread(threadId: string, turnId?: string, query?: string): Promise<void> {
    return this.session.openThread(threadId, turnId, query);
  }

  /** Switches to a new, empty thread. */
  newThread(): Promise<void> {
    return this.session.newThread();
  }

  /** Syncs at once, and tries again whatever the server refused. With `history`, pulls from that. */
  syncNow(): Promise<void> {
    return this.session.syncNow();
  }

  /** Adds tools, renderers or a `beforeSend` to the chat's own, until the function that it returns is called. */
  use(addition: ChatAddition): () => void {
    return this.session.use(addition);
  }

  /** While true, the agent's replies are still followed, but no thread is read. */
  protected get isDormant(): boolean {
    return false;
  }

  protected override updated(): void {
    this.#reflect();
    for (const act of this.#waiting.splice(0)) this.#whenOpen(act);
  }

  protected override render(): unknown {
    return html`<slot></slot>`;
  }

  /** A framework sets properties in any order, so the first thread opens only once they are all set. */
  #whenOpen(act: (conversation: OpenConversation) => void): void {
    const hasUser = this.userId || !this.waitForUser;
    if (this.hasUpdated && hasUser) act(this.session.require());
    else this.#waiting.push(act);
  }

  /** Sets attributes directly: state changes with every token, and must not cost an update. */
  #reflect(): void {
    const { conversation, additions } = this.session;
    this.#provider.setValue(conversation);
    if (additions !== this.#additions) this.requestUpdate();
    this.#additions = additions;
    const { mode, status, syncState } = this;
    for (const [name, value] of Object.entries({ mode, status, sync: syncState?.status })) {
      if (value === undefined) this.removeAttribute(name);
      else if (value !== this.getAttribute(name)) this.setAttribute(name, value);
    }
  }
}
