import { ThreadkeepError } from '../model/errors.js';
import { createId } from '../model/ids.js';
import { Listeners } from '../model/listeners.js';
import type { ChatMessage, ChatResponseUpdate } from '../model/message.js';
import { Queue } from '../model/queue.js';
import type { IChatThreadRepository } from '../model/repository.js';
import type { SyncState } from '../remote/sync.js';
import { loadOperations, SiteRepository } from '../storage/repository/site-repository.js';
import { withAdditions, type Addition } from './additions.js';
import { OpenConversation } from './conversation.js';
import type { ThreadChoice } from './current-thread.js';
import type { Emit, EventDetails } from './events.js';
import { toMessages } from './host-input.js';
import { HostWriter } from './host-writer.js';
import { loadThreadCode } from './load-thread-code.js';
import { policiesIn } from './open-storage.js';
import { announceOutOfView } from './out-of-view.js';
import type { LinkNotice, OwnerLink } from './owner-link.js';
import { PageLife } from './page-life.js';
import { settingsCheck } from './renewals.js';
import { namedThreadId, withUser, type Settings } from './settings.js';
import { ThreadName } from './thread-name.js';
import { UserLink } from './user-link.js';

/** The element or program that a session works for. */
export interface SessionHost {
  /** Read afresh whenever they are needed. Call `update` once they may have changed. */
  settings(this: void): Settings;
  readonly emit: Emit;
  /** Called when the chat leaves the thread that `threadId` names, for a host that can change it. */
  setThreadId?(threadId: string): void;
  /** While true, the agent's replies are followed, but no thread is opened until a call needs one. */
  isDormant?(): boolean;
  /** There is no agent: a sent message opens a turn, and the host writes the reply. */
  readonly writesReplies?: boolean;
}

/**
 * A chat with no interface: the threads of one user with one agent, the one in view, and what `use`
 * has added. It follows its host's settings and the page's life. Making one opens nothing.
 */
export class Session {
  /** @internal The repository for settings that give none. */
  readonly ownRepository: IChatThreadRepository;
  readonly #host: SessionHost;
  readonly #user: UserLink;
  readonly #pageLife: PageLife;
  readonly #writer = new HostWriter();
  readonly #stateListeners = new Listeners();
  readonly #draftListeners = new Listeners();
  readonly #events = new Listeners<{ name: keyof EventDetails; detail: unknown }>();
  /** Keeps in order what is added to each thread that is not in view. */
  readonly #deliveries = new Map<string, Queue>();
  readonly #name = new ThreadName();
  readonly #checkSettings = settingsCheck();
  #additions: readonly Addition[] = [];
  #choice: ThreadChoice = {};
  #newChat: ThreadChoice | undefined;
  #conversation: OpenConversation | undefined;
  #stopFollowing: (() => void)[] = [];
  #syncState: SyncState | undefined;

  constructor(host: SessionHost) {
    this.#host = host;
    this.#user = new UserLink(this.#asHost, {
      onReopen: () => {
        this.#name.follow(namedThreadId(host.settings()));
        const threadId = this.#name.reopen();
        // A sign of sync that went away for a moment would lose the focus.
        this.#syncState &&= { status: 'syncing', refused: [] };
        this.#show({ threadId, isFixed: threadId !== undefined });
      },
      onNotice: (notice, link) => this.#hear(notice, link),
    });
    this.#pageLife = new PageLife(this.#user, {
      onRest: () => void this.#conversation?.drafts.flush(),
      onOnline: () => this.#retryOpening(),
    });
    this.ownRepository = new SiteRepository(() => this.#user.site, {
      policies(agentId) {
        const settings = withUser(host.settings());
        return settings?.agentId === agentId ? policiesIn(settings) : {};
      },
    });
  }

  /** The thread in view, as of the last `update`. */
  get conversation(): OpenConversation | undefined {
    return this.#conversation;
  }

  /** Empty until the agent's current thread is known. */
  get threadId(): string {
    const named = namedThreadId(this.#host.settings());
    return named !== undefined && named !== this.#name.followed ? named : this.#inViewId;
  }

  /** @internal The `threadId` of the settings, as of the last `update`. */
  get followedId(): string | undefined {
    return this.#name.followed;
  }

  /** The host's settings, with all that `use` has added. */
  get settings(): Settings {
    return withAdditions(this.#host.settings(), this.#additions);
  }

  /** A new list after each change. */
  get additions(): readonly Addition[] {
    return this.#additions;
  }

  /** The `repository` of the settings, or else IndexedDB under their policies. */
  get repository(): IChatThreadRepository {
    return this.#host.settings().repository ?? this.ownRepository;
  }

  /** How syncing stands, where there is a `remote`. */
  get syncState(): SyncState | undefined {
    const { remote, remoteAdapter } = this.#host.settings();
    return (remote || remoteAdapter) && this.#user.opening ? this.#syncState : undefined;
  }

  /** @internal Missing until the user is known and their storage has been opened. */
  get link(): OwnerLink | undefined {
    return this.#user.link;
  }

  /**
   * Calls back when the thread in view, its state, its draft or anything above changes. Returns the
   * function that stops it.
   *
   * @param only With `state`, typing does not count.
   */
  subscribe(listener: () => void, only?: 'state'): () => void {
    const stopState = this.#stateListeners.add(listener);
    const stopDraft = only ? undefined : this.#draftListeners.add(listener);
    return () => (stopState(), stopDraft?.());
  }

  /** Hears one kind of the events that the host is given, until `signal` aborts. */
  on<Name extends keyof EventDetails>(
    name: Name,
    listener: (detail: EventDetails[Name]) => void,
    signal: AbortSignal,
  ): void {
    this.#events.add((event) => event.name === name && listener(event.detail as never), signal);
  }

  /** Follows the page from now on. While it is hidden away or frozen, nothing is held or begun. */
  connect(): void {
    this.#pageLife.connect();
  }

  /** Commands still take effect, and it may be connected again. */
  disconnect(): void {
    this.#pageLife.disconnect();
  }

  /** Call when the settings may have changed. */
  update(): void {
    this.#user.follow();
    const settings = this.#host.settings();
    this.#checkSettings(settings);
    const named = namedThreadId(settings);
    if (this.#name.follow(named)) this.#showNamed(named);
    const isDue = this.#user.opening && !this.#conversation && !this.#host.isDormant?.();
    if (isDue) this.#show(this.#choice);
    // Signing out must work offline too. If this fails, the call that needs it tries again.
    if (settings.userId) loadOperations().catch(ignore);
  }

  /** The thread in view for the settings as they are this instant. Throws while there is no user. */
  require(): OpenConversation {
    this.update();
    this.#retryOpening();
    if (!this.#conversation) this.#show(this.#choice, true);
    if (this.#conversation) return this.#conversation;
    throw new ThreadkeepError('invalid', 'No thread is open yet.');
  }

  /** Adds to the chat's own settings, until the function that it returns is called. */
  use(addition: Addition): () => void {
    const entry = { ...addition };
    const change = (additions: readonly Addition[]) => {
      this.#additions = additions;
      if (this.#user.opening) this.update();
      this.#stateListeners.tell();
    };
    change([...this.#additions, entry]);
    return () => change(this.#additions.filter((other) => other !== entry));
  }

  /** Switches to a thread, and to a turn in it if one is given, where the words of `query` are marked. */
  async openThread(threadId: string, turnId?: string, query?: string): Promise<void> {
    checkId(threadId);
    this.update();
    if (threadId !== this.threadId) {
      if (this.#host.settings().thread)
        throw new ThreadkeepError('invalid', '`thread` holds one thread, so change `thread`.');
      this.#show({ threadId }, true);
      this.#announceThread(threadId);
    }
    const conversation = this.require();
    // The state says why a thread did not open.
    await (turnId ? conversation.reveal(turnId, query) : conversation.opened.catch(ignore));
  }

  /** Switches to a new, empty thread. */
  newThread(): Promise<void> {
    const threadId = createId();
    this.#newChat = { threadId, newChat: { after: this.threadId } };
    return this.openThread(threadId);
  }

  /** Adds to the thread in view, or to any other of the agent's without opening it. */
  async appendMessages(given: readonly ChatMessage[], options?: { threadId?: string }) {
    const { threadId } = options ?? {};
    this.update();
    const { opening } = this.#user;
    if (threadId === undefined || threadId === this.#conversation?.threadId || !opening) {
      return this.require().appendMessages(given, options);
    }
    const checking = toMessages(given);
    const command = { anchor: undefined, isNews: true, isNamed: true };
    const deliveries = this.#deliveries.get(checkId(threadId)) ?? new Queue();
    this.#deliveries.set(threadId, deliveries);
    await deliveries.add(async () =>
      (await opening).execute(threadId, { type: 'append', messages: await checking, ...command }),
    );
  }

  /** Opens a turn whose reply the host writes. Rejects as `busy` while the thread has a run. */
  async appendUserMessage(message: ChatMessage): Promise<void> {
    return this.#writer.open(this.require().writable, message);
  }

  appendUpdate(update: ChatResponseUpdate): Promise<void> {
    return this.#writer.append(update);
  }

  completeTurn(): Promise<void> {
    return this.#writer.complete();
  }

  /** Compares everything with the threads' owner at once, and tries again whatever it refused. */
  async syncNow(): Promise<void> {
    this.update();
    const { opening } = this.#user;
    // The state says why a thread did not open.
    const owner = await opening?.then((link) => link.owner()).catch(ignore);
    await owner?.execute({ type: 'sync' });
    // The server may have named another account, whose sync is then the one to wait for.
    if (opening !== this.#user.opening) return this.syncNow();
    await (await this.#conversation?.opened.catch(ignore))?.pulls.newest();
  }

  #emit<Name extends keyof EventDetails>(name: Name, detail: EventDetails[Name]): boolean {
    if (name === 'send') this.#name.noteSend(detail as EventDetails['send']);
    this.#events.tell({ name, detail });
    return this.#host.emit(name, detail);
  }

  get #asHost() {
    const [emit, { writesReplies }] = [this.#emit.bind(this), this.#host];
    return {
      emit,
      writesReplies,
      settings: () => this.settings,
      repository: () => this.repository,
    };
  }

  get #inViewId(): string {
    return this.#conversation?.threadId || (this.#choice.threadId ?? '');
  }

  /** A name that catches up with the chat, or that is taken away, leaves the thread open as it is. */
  #showNamed(named: string | undefined): void {
    const threadId = this.#inViewId;
    if (named !== undefined && named !== threadId)
      return this.#show({ threadId: named, isFixed: true });
    if (named === undefined && threadId) {
      this.#choice = { threadId };
      // A reload of a page that names no thread has to come back to this one too.
      const remember = async ({ workspace }: OwnerLink) =>
        new (await loadThreadCode()).CurrentThread(workspace).set(threadId);
      this.#user.opening?.then(remember).catch(ignore);
    }
    this.#stateListeners.tell();
  }

  #show(given: ThreadChoice, isNeeded = !this.#host.isDormant?.()): void {
    for (const stop of this.#stopFollowing) stop();
    this.#conversation?.dispose();
    this.#choice = given;
    const isNewChat = given.threadId !== undefined && given.threadId === this.#newChat?.threadId;
    const choice = isNewChat ? { ...this.#newChat, ...given } : given;
    const link = isNeeded ? this.#user.opening : undefined;
    const parts = { choice, host: this.#asHost, writer: this.#writer };
    const conversation = (this.#conversation = link && new OpenConversation({ ...parts, link }));
    this.#stopFollowing = conversation
      ? [
          conversation.subscribe(this.#stateListeners.tell, 'state'),
          conversation.subscribe(this.#draftListeners.tell, 'draft'),
          conversation.subscribe(() => {
            if (this.#name.isDue(conversation)) this.#announceThread(conversation.threadId);
          }, 'state'),
        ]
      : [];
    this.#stateListeners.tell();
  }

  /** What was typed while the code was missing is in memory only, and has to be carried over. */
  #retryOpening(): void {
    const draft = this.#conversation?.draft;
    if (this.#user.retry() && draft && !draft.isBlank) this.#conversation?.draft.add(draft);
  }

  #announceThread(threadId: string): void {
    this.#name.tell(threadId);
    if (this.#name.followed !== undefined) this.#host.setThreadId?.(threadId);
    this.#emit('thread-change', { threadId });
  }

  /** Raises the events that a conversation does not: those of threads not in view, above all. */
  #hear(notice: LinkNotice, { workspace }: OwnerLink): void {
    const { emit } = workspace.host;
    if (notice.type === 'sync') this.#syncState = notice.state;
    if (notice.type === 'sync' || notice.type === 'set-up') this.#stateListeners.tell();
    if (notice.type === 'sync') emit('sync', notice.state);
    const inViewId = this.#conversation?.threadId;
    const { threadId = this.threadId } = notice;
    const isOurs = 'agentId' in notice && notice.agentId === workspace.agentId;
    if (notice.type === 'appended' && isOurs)
      emit('message', { threadId, messages: notice.messages });
    if (notice.type === 'moved' && notice.to === inViewId) this.#announceThread(notice.to);
    if (!notice.threadId || notice.threadId !== inViewId)
      announceOutOfView(workspace, threadId, notice, this.#conversation !== undefined);
  }
}

function checkId(threadId: unknown): string {
  if (typeof threadId === 'string' && threadId) return threadId;
  throw new ThreadkeepError('invalid', 'A thread’s id is a string that is not empty.');
}

const ignore = () => undefined;
