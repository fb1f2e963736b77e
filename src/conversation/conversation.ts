import { toErrorInfo, toThreadkeepError } from '../model/errors.js';
import type { JsonValue } from '../model/json.js';
import { Listeners } from '../model/listeners.js';
import type { ChatMessage, ChatResponseUpdate } from '../model/message.js';
import { messagesOf } from '../model/turn.js';
import type { ThreadChoice } from './current-thread.js';
import type { Draft } from './draft.js';
import { Drafts } from './drafts.js';
import { toMessages } from './host-input.js';
import type { HostWriter, Writable } from './host-writer.js';
import { loadThreadCode } from './load-thread-code.js';
import type { OpenThread } from './open-thread.js';
import type { OwnerLink } from './owner-link.js';
import { RESTORING } from './restoring.js';
import { Sender, type Message } from './sender.js';
import type { Settings } from './settings.js';
import { ThreadCommands, type ThreadStep } from './thread-commands.js';
import type { Conversation, ConversationState, Feedback, SendOptions } from './types.js';
import type { WorkspaceHost } from './workspace.js';

/** What a session gives each of its conversations. */
export interface ConversationParts {
  readonly link: Promise<OwnerLink>;
  readonly choice: ThreadChoice;
  readonly host: Omit<WorkspaceHost, 'userId'>;
  readonly writer: HostWriter;
}

/** One thread in view. It takes commands at once, and runs them in order once it is restored. */
export class OpenConversation implements Conversation {
  readonly drafts: Drafts;
  /** @internal Resolves once the thread has been restored. */
  readonly opened: Promise<OpenThread>;
  readonly #parts: ConversationParts;
  readonly #commands: ThreadCommands;
  readonly #sender: Sender;
  readonly #stateListeners = new Listeners();
  readonly #lifetime = new AbortController();
  #thread: OpenThread | undefined;
  #state = RESTORING;
  /** What the page last set, until that has been stored. */
  #unsaved: Pick<ConversationState, 'agentState'> | undefined;

  /** @internal */
  constructor(parts: ConversationParts) {
    const { choice, host, writer } = (this.#parts = parts);
    const { signal } = this.#lifetime;
    const found = parts.link.then(async (link) => {
      const code = await loadThreadCode();
      return { code, link, threadId: await code.resolveChoice(link.workspace, choice) };
    });
    const stored = found.then(
      ({ code, link, threadId }) => new code.StoredDrafts(link.workspace, threadId),
    );
    const drafts = (this.drafts = new Drafts(stored, signal));
    this.opened = found.then(async ({ code, ...place }) => {
      const thread = new code.OpenThread({ ...place, choice, drafts, signal, onState: this.#show });
      this.#thread = thread;
      await thread.restore();
      this.#sender.prepareWith(code.FEATURES.map((join) => join(thread)));
      return thread;
    });
    const commands = (this.#commands = new ThreadCommands(this.opened));
    const isStreaming = () => this.#state.status === 'streaming';
    this.#sender = new Sender({ commands, host, writer, isStreaming });
    this.opened.catch((cause: unknown) => {
      this.#show({ ...RESTORING, status: 'error', problem: toErrorInfo(cause) });
      const error = toThreadkeepError(cause);
      host.emit('error', { threadId: this.threadId, turnId: undefined, error });
    });
  }

  get state(): ConversationState {
    return this.#state;
  }

  get threadId(): string {
    return this.#thread?.threadId ?? this.#parts.choice.threadId ?? '';
  }

  get draft(): Draft {
    return this.drafts.composer;
  }

  /** The chat's settings as they are now, with all that `use` has added. */
  get settings(): Settings {
    return this.#parts.host.settings();
  }

  /** Unlike `state.agentState`, it has what the page has set even before that is stored. */
  get agentState(): JsonValue | undefined {
    return (this.#unsaved ?? this.#state).agentState;
  }

  /** The latest that the service gave on the branch. */
  get conversationId(): string | undefined {
    const { leaf, turns = [] } = this.#thread?.viewer.view.snapshot ?? {};
    const given = turns.findLast(({ turn }) => turn.conversationId)?.turn;
    return leaf?.conversationId ?? given?.conversationId;
  }

  /** @param only `state` changes with every token, and `draft` with every key. */
  subscribe(listener: () => void, only?: 'state' | 'draft'): () => void {
    const stopState = only === 'draft' ? undefined : this.#stateListeners.add(listener);
    const stopDraft = only === 'state' ? undefined : this.drafts.subscribe(listener);
    return () => (stopState?.(), stopDraft?.());
  }

  /** @internal Stops following the thread. Commands that have been given still take effect. */
  dispose(): void {
    this.#lifetime.abort();
  }

  async send(message?: Message, given?: SendOptions): Promise<boolean> {
    const isSent = await this.#sender.ask(message ?? this.draft, given);
    if (isSent) this.#thread?.makeCurrent();
    return isSent;
  }

  /** Without a message, sends the question's edit box. */
  async edit(turnId: string, message?: Message): Promise<boolean> {
    const isSent = await this.#sender.ask(message ?? this.drafts.editOf(turnId) ?? '', {}, turnId);
    if (isSent && message === undefined) this.drafts.endEdit(turnId);
    return isSent;
  }

  regenerate(turnId: string): Promise<void> {
    return this.#commands.act((thread) => this.#sender.regenerate(thread, turnId));
  }

  retry(): Promise<void> {
    return this.#commands.act(async (thread) => {
      const { state, snapshot } = thread.viewer.view;
      if (state.canResume) await thread.resume({ isAsked: true });
      else if (snapshot?.leaf) await this.#sender.regenerate(thread, snapshot.leaf.id);
    });
  }

  resume(): Promise<void> {
    return this.#commands.act((thread) => thread.resume({ isAsked: true }));
  }

  stop(): Promise<void> {
    // A send may be waiting for the host's `upload`, `headers` or `beforeSend`.
    this.#sender.abort();
    this.#thread?.offers.abort();
    return this.#commands.actUrgently((thread, code) => code.stop(thread));
  }

  answerApproval(approvalId: string, approved: boolean, reason?: string): Promise<void> {
    return this.#commands.act((thread, code) =>
      code.answer(thread, { approvalId, approved, reason }),
    );
  }

  approve(approvalId: string): Promise<void> {
    return this.answerApproval(approvalId, true);
  }

  reject(approvalId: string, reason?: string): Promise<void> {
    return this.answerApproval(approvalId, false, reason);
  }

  respond(callId: string, value: JsonValue): Promise<void> {
    return this.#commands.queue.add(() =>
      this.#commands.run((thread, code) => code.respond(thread, callId, value)),
    );
  }

  async setAgentState(given: JsonValue): Promise<void> {
    const agentState = JSON.parse(JSON.stringify(given ?? null)) as JsonValue;
    const unsaved = (this.#unsaved = { agentState });
    const save: ThreadStep = (thread, code) => code.setAgentState(thread, agentState);
    const { callouts, stateWrites } = this.#thread?.workspace ?? {};
    // What a tool sets has to be stored before the turn that follows its result opens.
    const saved = callouts?.isPending
      ? callouts.writes.add(() => this.#commands.runReporting(save))
      : this.#commands.actUrgently(save);
    stateWrites?.add(saved);
    await saved.finally(() => stateWrites?.delete(saved));
    if (this.#unsaved === unsaved) this.#unsaved = undefined;
  }

  choose(name: string, value: string | boolean): Promise<void> {
    return this.#commands.act((thread, code) => code.choose(thread, name, value));
  }

  rate(turnId: string, feedback: Feedback | undefined): Promise<void> {
    return this.#commands.act((thread, code) => code.rate(thread, turnId, feedback));
  }

  withdraw(messageId: string): Promise<void> {
    return this.#commands.actUrgently((thread, code) => code.withdraw(thread, messageId));
  }

  async appendMessages(given: readonly ChatMessage[], options?: { threadId?: string | undefined }) {
    const [checking, isNews] = [toMessages(given), options?.threadId !== undefined];
    const yieldToStop = () => this.#state.status === 'streaming' && this.#commands.queue.holdUp();
    const append = async ({ link, threadId, viewer }: OpenThread) => {
      const messages = await checking;
      const { anchor } = viewer.view.snapshot ?? {};
      yieldToStop();
      return link
        .execute(threadId, { type: 'append', messages, anchor, isNews })
        .finally(this.#stateListeners.add(yieldToStop));
    };
    await this.#commands.queue.add(() => this.#commands.run(append));
  }

  getMessageHistory(): Promise<readonly ChatMessage[]> {
    return this.#read(async (thread) => {
      const source = await thread.link.chosen?.source?.();
      return source?.getMessageHistory() ?? messagesOf(await thread.readBranch());
    });
  }

  async getTurns({ beforeId, limit }: Parameters<Conversation['getTurns']>[0]) {
    const [thread, { readTurn }] = await Promise.all([this.opened, loadThreadCode()]);
    return thread.readBranch(limit, await readTurn(thread, beforeId));
  }

  getUpdates(): Promise<readonly ChatResponseUpdate[]> {
    return this.#read(async (thread, { toUpdates }) => {
      const source = await thread.link.chosen?.source?.();
      return source?.getUpdates() ?? (await thread.readBranch()).flatMap(toUpdates);
    });
  }

  /** The messages to offer under a turn. `make` is asked once for a `key`, and its answer is kept. */
  async followUps(key: string, make: () => Promise<readonly string[]>) {
    return this.#commands.whenOpen((thread, code) => code.followUps(thread, key, make));
  }

  showVersion(turnId: string): Promise<void> {
    return this.#commands.look((thread, code) => code.showVersion(thread, turnId));
  }

  reveal(turnId: string, query?: string): Promise<void> {
    return this.#commands.look((thread, code) => code.reveal(thread, turnId, query));
  }

  loadOlder(): Promise<void> {
    return this.#commands.page(({ viewer, pulls }) =>
      viewer.move('older').finally(() => pulls.older()),
    );
  }

  loadNewer(): Promise<void> {
    return this.#commands.page(({ viewer }) => viewer.move('newer'));
  }

  showLatest(): Promise<void> {
    return this.#commands.page(({ viewer }) => viewer.move('latest'));
  }

  /** @internal */
  get writable(): Writable {
    return this.#sender.writable;
  }

  /** A read waits its turn, unless the commands before it may be waiting for the code that asks. */
  async #read<T>(read: ThreadStep<T>): Promise<T> {
    const run = () =>
      this.#commands.whenOpen((thread, code) => thread.viewer.before(() => read(thread, code)));
    const opening = this.#parts.writer.openingIn(this.writable);
    if (opening) return opening.then(run);
    return this.#thread?.workspace.callouts.isPending ? run() : this.#commands.queue.add(run);
  }

  readonly #show = (state: ConversationState): void => {
    this.#state = state;
    this.#stateListeners.tell();
  };
}
