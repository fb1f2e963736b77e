import { textOf, type Content } from '../model/content.js';
import { ThreadkeepError, toErrorInfo, toThreadkeepError } from '../model/errors.js';
import type { JsonValue, MaybePromise } from '../model/json.js';
import { Listeners } from '../model/listeners.js';
import type { ChatMessage, ChatResponseUpdate } from '../model/message.js';
import { messagesOf } from '../model/turn.js';
import { CommandQueue } from './command-queue.js';
import type { ThreadChoice } from './current-thread.js';
import type { Draft, Taken } from './draft.js';
import { Drafts } from './drafts.js';
import type { SendDetail } from './events.js';
import type { PrepareMessage } from './feature.js';
import { toMessages, toQuestion } from './host-input.js';
import type { HostWriter, Writable } from './host-writer.js';
import { loadThreadCode, type ThreadCode } from './load-thread-code.js';
import { readMoment, type Moment } from './moment.js';
import type { OpenThread } from './open-thread.js';
import type { OwnerLink } from './owner-link.js';
import { RESTORING } from './restoring.js';
import type { Submitted } from './send.js';
import { checkWritable, type Settings } from './settings.js';
import type { Conversation, ConversationState, Feedback, SendOptions } from './types.js';
import type { WorkspaceHost } from './workspace.js';

/** What a session gives each of its conversations. */
export interface ConversationParts {
  readonly link: Promise<OwnerLink>;
  readonly choice: ThreadChoice;
  readonly host: Omit<WorkspaceHost, 'userId'>;
  readonly writer: HostWriter;
}

type Message = string | readonly Content[];

type Command<T = unknown> = (thread: OpenThread, code: ThreadCode) => Promise<T>;

interface Sending {
  readonly moment: MaybePromise<Moment>;
  readonly draft: Draft | undefined;
  readonly taken: Taken | undefined;
  readonly replacesId: string | undefined;
}

/** One thread in view. It takes commands at once, and runs them in order once it is restored. */
export class OpenConversation implements Conversation {
  readonly drafts: Drafts;
  /** @internal Resolves once the thread has been restored. */
  readonly opened: Promise<OpenThread>;
  readonly #parts: ConversationParts;
  readonly #commands = new CommandQueue();
  readonly #stateListeners = new Listeners();
  readonly #lifetime = new AbortController();
  #thread: OpenThread | undefined;
  #preparers: readonly PrepareMessage[] = [];
  #preparing: AbortController | undefined;
  #state = RESTORING;
  /** What the page last set, until that has been stored. */
  #unsaved: Pick<ConversationState, 'agentState'> | undefined;

  /** @internal */
  constructor(parts: ConversationParts) {
    const { choice, host } = (this.#parts = parts);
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
      this.#preparers = code.FEATURES.map((join) => join(thread));
      return thread;
    });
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
    const isSent = await this.#ask(message ?? this.draft, given);
    if (isSent) this.#thread?.makeCurrent();
    return isSent;
  }

  /** Without a message, sends the question's edit box. */
  async edit(turnId: string, message?: Message): Promise<boolean> {
    const isSent = await this.#ask(message ?? this.drafts.editOf(turnId) ?? '', {}, turnId);
    if (isSent && message === undefined) this.drafts.endEdit(turnId);
    return isSent;
  }

  regenerate(turnId: string): Promise<void> {
    return this.#act((thread) => this.#regenerate(thread, turnId));
  }

  retry(): Promise<void> {
    return this.#act(async (thread) => {
      const { state, snapshot } = thread.viewer.view;
      if (state.canResume) await thread.resume({ isAsked: true });
      else if (snapshot?.leaf) await this.#regenerate(thread, snapshot.leaf.id);
    });
  }

  resume(): Promise<void> {
    return this.#act((thread) => thread.resume({ isAsked: true }));
  }

  stop(): Promise<void> {
    // A send may be waiting for the host's `upload`, `headers` or `beforeSend`.
    this.#preparing?.abort();
    this.#thread?.offers.abort();
    return this.#actUrgently((thread, code) => code.stop(thread));
  }

  answerApproval(approvalId: string, approved: boolean, reason?: string): Promise<void> {
    return this.#act((thread, code) => code.answer(thread, { approvalId, approved, reason }));
  }

  approve(approvalId: string): Promise<void> {
    return this.answerApproval(approvalId, true);
  }

  reject(approvalId: string, reason?: string): Promise<void> {
    return this.answerApproval(approvalId, false, reason);
  }

  respond(callId: string, value: JsonValue): Promise<void> {
    return this.#commands.add(() =>
      this.#run((thread, code) => code.respond(thread, callId, value)),
    );
  }

  async setAgentState(given: JsonValue): Promise<void> {
    const agentState = JSON.parse(JSON.stringify(given ?? null)) as JsonValue;
    const unsaved = (this.#unsaved = { agentState });
    const save: Command = (thread, code) => code.setAgentState(thread, agentState);
    const { callouts, stateWrites } = this.#thread?.workspace ?? {};
    // What a tool sets has to be stored before the turn that follows its result opens.
    const saved = callouts?.isPending
      ? callouts.writes.add(() => this.#runReporting(save))
      : this.#actUrgently(save);
    stateWrites?.add(saved);
    await saved.finally(() => stateWrites?.delete(saved));
    if (this.#unsaved === unsaved) this.#unsaved = undefined;
  }

  choose(name: string, value: string | boolean): Promise<void> {
    return this.#act((thread, code) => code.choose(thread, name, value));
  }

  rate(turnId: string, feedback: Feedback | undefined): Promise<void> {
    return this.#act((thread, code) => code.rate(thread, turnId, feedback));
  }

  withdraw(messageId: string): Promise<void> {
    return this.#actUrgently((thread, code) => code.withdraw(thread, messageId));
  }

  async appendMessages(given: readonly ChatMessage[], options?: { threadId?: string | undefined }) {
    const [checking, isNews] = [toMessages(given), options?.threadId !== undefined];
    const yieldToStop = () => this.#state.status === 'streaming' && this.#commands.holdUp();
    const append = async ({ link, threadId, viewer }: OpenThread) => {
      const messages = await checking;
      const { anchor } = viewer.view.snapshot ?? {};
      yieldToStop();
      return link
        .execute(threadId, { type: 'append', messages, anchor, isNews })
        .finally(this.#stateListeners.add(yieldToStop));
    };
    await this.#commands.add(() => this.#run(append));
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
    return this.#whenOpen((thread, code) => code.followUps(thread, key, make));
  }

  showVersion(turnId: string): Promise<void> {
    return this.#look((thread, code) => code.showVersion(thread, turnId));
  }

  reveal(turnId: string, query?: string): Promise<void> {
    return this.#look((thread, code) => code.reveal(thread, turnId, query));
  }

  loadOlder(): Promise<void> {
    return this.#page(({ viewer, pulls }) => viewer.move('older').finally(() => pulls.older()));
  }

  loadNewer(): Promise<void> {
    return this.#page(({ viewer }) => viewer.move('newer'));
  }

  showLatest(): Promise<void> {
    return this.#page(({ viewer }) => viewer.move('latest'));
  }

  /** @internal */
  readonly writable: Writable = {
    open: (input) =>
      this.#commands.add(async () => {
        const [message] = await input;
        return this.#onFreshView((thread, code) => code.openForHost(thread, message!));
      }),
    finish: (ending) => {
      const finished = this.#whenOpen((thread, code) => code.finishForHost(thread, ending));
      void this.#commands.add(() => finished.catch(ignore));
      return finished;
    },
  };

  async #ask(
    message: Message | Draft,
    given: SendOptions = {},
    replacesId?: string,
  ): Promise<boolean> {
    checkWritable(this.settings);
    const draft = typeof message === 'object' && 'take' in message ? message : undefined;
    const taken = draft?.take();
    if (draft && !taken) return false;
    let isSent = false;
    try {
      const contents = taken?.contents ?? (message as Message);
      const asked = toQuestion(taken && draft?.files.length === 0 ? textOf([taken]) : contents);
      const parts = typeof contents === 'string' ? [] : contents;
      const sending = { draft, taken, replacesId, moment: readMoment(this.settings, given) };
      const command = () => this.#prepareAndSubmit(asked, parts, sending);
      const submitted = await this.#commands.add(command);
      return (isSent = await submitted.isSent);
    } finally {
      taken?.settle(isSent);
    }
  }

  async #prepareAndSubmit(
    asked: MaybePromise<readonly ChatMessage[]>,
    parts: readonly Content[],
    { draft, taken, replacesId, moment: reading }: Sending,
  ): Promise<Submitted> {
    const [question, moment, source] = await Promise.all([
      asked,
      reading,
      taken?.source,
      this.opened,
    ]);
    const { signal } = (this.#preparing = new AbortController());
    let input = question;
    for (const prepare of this.#preparers) {
      const preparing = prepare(parts, { draft, signal });
      if (!preparing) continue;
      this.#commands.holdUp();
      parts = (await preparing) ?? [];
      input = await toQuestion(parts);
    }
    return this.#onFreshView(async (thread, { readTurn, submit }) => {
      const replaces = await readTurn(thread, replacesId);
      const trigger = replaces ? 'edit' : 'send';
      const turnId = taken?.revision;
      return submit(thread, { trigger, input, replaces, source, turnId, moment }, this.#offer);
    });
  }

  async #regenerate(thread: OpenThread, turnId: string): Promise<void> {
    const { readTurn, submit } = await loadThreadCode();
    const replaces = await readTurn(thread, turnId);
    const input = replaces?.input ?? [];
    const { isSent } = await submit(thread, { trigger: 'retry', input, replaces }, this.#offer);
    Promise.resolve(isSent).catch((error: unknown) => thread.refuse(error));
  }

  readonly #offer = (detail: SendDetail): Submitted | undefined => {
    const { host, writer } = this.#parts;
    const { message } = detail;
    // A host that is still writing one reply could not take this send over.
    if (writer.openingIn(this.writable) && this.#state.status === 'streaming')
      throw new ThreadkeepError('busy');
    // What a listener asks for is part of this send, and so comes before any later command.
    return this.#commands.within(() => {
      const isAllowed = host.emit('send', detail);
      if (isAllowed && !host.writesReplies) return undefined;
      const opens = isAllowed && !writer.hasOpened(message);
      return { isSent: !opens || writer.open(this.writable, message).then(() => true) };
    });
  };

  async #whenOpen<T>(command: Command<T>): Promise<T> {
    return command(await this.opened, await loadThreadCode());
  }

  #onFreshView<T>(command: Command<T>): Promise<T> {
    return this.#whenOpen((thread, code) => {
      thread.viewer.tell({ type: 'commanded' });
      return thread.viewer.before(() => command(thread, code));
    });
  }

  /** A command starts from a view that is up to date, and ends once the view shows what it did. */
  #run<T>(command: Command<T>): Promise<T> {
    return this.#onFreshView((thread, code) => thread.viewer.after(command(thread, code)));
  }

  /** As `#run`, for a command that reports a fault in the state and does not reject. */
  #runReporting(command: Command): Promise<void> {
    return this.#report(this.#run(command));
  }

  #act(command: Command): Promise<void> {
    return this.#commands.add(() => this.#runReporting(command));
  }

  /** For what must not be kept waiting by a turn, such as Stop and Withdraw. */
  #actUrgently(command: Command): Promise<void> {
    return this.#commands.addUrgent(() => this.#runReporting(command));
  }

  /** For a change of what is in view, which does its own reading. */
  #look(move: Command): Promise<void> {
    return this.#commands.addUrgent(() => this.#report(this.#whenOpen(move)));
  }

  /** The view says why a page could not be read. */
  async #page(move: Command): Promise<void> {
    await this.#whenOpen(move).catch(ignore);
  }

  /** A read waits its turn, unless the commands before it may be waiting for the code that asks. */
  async #read<T>(read: Command<T>): Promise<T> {
    const run = () =>
      this.#whenOpen((thread, code) => thread.viewer.before(() => read(thread, code)));
    const opening = this.#parts.writer.openingIn(this.writable);
    if (opening) return opening.then(run);
    return this.#thread?.workspace.callouts.isPending ? run() : this.#commands.add(run);
  }

  async #report(outcome: Promise<unknown>): Promise<void> {
    // The state says why a thread did not open.
    const thread = this.opened.catch(ignore);
    await outcome.catch(async (error: unknown) => (await thread)?.refuse(error));
  }

  readonly #show = (state: ConversationState): void => {
    this.#state = state;
    this.#stateListeners.tell();
  };
}

const ignore = () => undefined;
