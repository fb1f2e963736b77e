import { ThreadkeepError, toThreadkeepError } from '../model/errors.js';
import { createId } from '../model/ids.js';
import type { ChatMessage } from '../model/message.js';
import { importOnFirstUse } from '../model/on-first-use.js';
import { DEFAULT_USER_ID } from '../model/thread.js';
import type { AccountFollower } from '../remote/account-follower.js';
import { DEFAULT_DATABASE } from '../storage/database.js';
import { standInForGuest } from '../storage/guest.js';
import { CONTEXT, type SiteRepository } from '../storage/repository/site-repository.js';
import { databaseSite, type Site } from '../storage/site.js';
import { ConversationStore } from './conversation-store.js';
import { announceEnd } from './events.js';
import { checkedMessages } from './host-input.js';
import { HostWriter } from './host-writer.js';
import type { ThreadChoice } from './open-thread.js';
import type { Embedder, RemoteOptions, WorkspaceOptions } from './options.js';
import { PageHost, type PageNotice } from './page-host.js';
import { isHidden, onPage } from './page.js';
import { Queue } from './queue.js';
import type { SyncLink } from './sync-link.js';
import { TurnLauncher } from './turn-launcher.js';
import { openWorkspace } from './workspace.js';

const loadServerLauncher = importOnFirstUse(() => import('./server/server-launcher.js'));
const loadSyncLink = importOnFirstUse(() => import('./sync-link.js'));

/** An element, or a call of `createConversation`. All of it is read afresh whenever it is needed. */
export interface OwnerSettings extends Omit<Embedder, 'userId' | 'sync'> {
  /** Nothing while no thread is to be opened. */
  workspace(): WorkspaceOptions | undefined;
  remote?(): RemoteOptions;
  /** The thread that the host names, if it does. */
  threadId(): string | undefined;
  /** While true, no thread is opened until a call needs one. */
  isDormant?(): boolean;
  /** Called when a backend has given the thread in view its own id. */
  onMove?(threadId: string): void;
  /** Called when the conversation is replaced, and when its state or that of sync changes. */
  onChange(): void;
}

/** Keeps a host, a conversation and sync in step with some settings, and with the page's life. */
export class ConversationOwner {
  readonly writer = new HostWriter();
  readonly #settings: OwnerSettings;
  readonly #embedder: Embedder;
  readonly #listeners = new Set<() => void>();
  /** Keeps in order what is added to each thread that is not in view. */
  readonly #deliveries = new Map<string, Queue>();
  #options: WorkspaceOptions | undefined;
  #hosting: Promise<PageHost> | undefined;
  #host: PageHost | undefined;
  #choice: ThreadChoice = {};
  #newChat: ThreadChoice | undefined;
  #store: ConversationStore | undefined;
  #unsubscribe: (() => void)[] = [];
  #sync: SyncLink | undefined;
  #connection: AbortController | undefined;
  #isActive = false;
  /** The server whose account is the user, while the page names none. */
  #serverId: string | undefined;
  #account: Promise<AccountFollower> | undefined;
  /** The user that the account has been found to be. */
  #accountUserId: string | undefined;
  /** Somebody else may have signed in since the account was found. */
  #wasAway = false;
  #endStandIn: (() => void) | undefined;

  constructor(settings: OwnerSettings) {
    this.#settings = settings;
    this.#embedder = {
      agent: () => settings.agent(),
      userId: () => {
        const userId = settings.workspace()?.userId;
        return (userId === DEFAULT_USER_ID && this.#accountUserId) || userId;
      },
      sync: () => this.loadSync(),
      emit: (name, detail) => settings.emit(name, detail),
    };
  }

  /** As of the last `update`. */
  get conversation(): ConversationStore | undefined {
    return this.#store;
  }

  get threadId(): string {
    return this.#settings.threadId() ?? this.#store?.threadId ?? '';
  }

  /** Where threads are kept: IndexedDB, unless it has been found that it cannot be used. */
  get site(): Site {
    return this.#host?.workspace.site ?? databaseSite(DEFAULT_DATABASE);
  }

  get sync(): SyncLink | undefined {
    return this.#sync;
  }

  /** Calls back when the conversation is replaced, and when its state or draft changes. */
  subscribe(listener: () => void): () => void {
    this.#listeners.add(listener);
    return () => this.#listeners.delete(listener);
  }

  /** Follows the page from now on. While it is hidden away or frozen, nothing is held or begun. */
  connect(): void {
    this.#connection?.abort();
    const { signal } = (this.#connection = new AbortController());
    // An open channel would keep the page out of the back/forward cache. A frozen tab still hears
    // notices, and a read that it began would hold up every tab's writes.
    onPage(['pagehide', 'freeze'], () => this.#setActive(false), signal);
    onPage(['pagehide'], () => (this.#wasAway = true), signal);
    onPage(['pageshow', 'resume'], () => this.#setActive(true), signal);
    // A page that died between a write and its notice has told nobody.
    onPage(['visibilitychange'], () => isHidden() || this.#host?.wake(), signal);
    this.#setActive(true);
  }

  disconnect(): void {
    this.#connection?.abort();
    this.#setActive(false);
    this.#endStandIn?.();
    this.#wasAway = true;
  }

  /** Call when the settings may have changed. */
  update(): void {
    this.#follow();
    if (this.#hosting && !this.#store && !this.#settings.isDormant?.()) this.#replace(this.#choice);
    this.#store?.reconsider();
    const { remote, remoteAdapter } = this.#settings.remote?.() ?? {};
    if (!this.#sync && (remote || remoteAdapter)) this.loadSync().catch(this.#raise);
    this.#sync?.follow(this.#isActive ? this.#hosting : undefined);
  }

  /** The conversation for the settings as they are this instant. */
  require(): ConversationStore {
    this.#follow();
    if (!this.#store) this.#replace(this.#choice, true);
    if (this.#store) return this.#store;
    throw new ThreadkeepError('invalid', 'No thread is open yet.');
  }

  /** Opens a thread as the agent's current one. */
  open(threadId: string): void {
    this.#follow();
    if (threadId !== this.threadId) this.#replace({ threadId }, true);
  }

  /** Adds to the thread in view, or to any other of the agent's without opening it. */
  async appendMessages(given: readonly ChatMessage[], threadId?: string): Promise<void> {
    this.#follow();
    const hosting = this.#hosting;
    if (threadId === undefined || threadId === this.#store?.threadId || !hosting) {
      return this.require().appendMessages(given, { threadId });
    }
    const messages = checkedMessages(given);
    if (typeof threadId !== 'string' || !threadId) {
      throw new ThreadkeepError('invalid', 'threadId is a text that is not empty.');
    }
    const deliveries = this.#deliveries.get(threadId) ?? new Queue();
    this.#deliveries.set(threadId, deliveries);
    await deliveries.add(async () => {
      const host = await hosting;
      await (await host.backend)?.adopt(threadId);
      await host.execute({ type: 'append', threadId, messages, anchor: undefined, isNews: true });
    });
  }

  /** An id that, once it is opened, stands for a new chat. */
  createThreadId(): string {
    const threadId = createId();
    this.#newChat = { threadId, newChat: { after: this.threadId } };
    return threadId;
  }

  async loadSync(): Promise<SyncLink> {
    const { SyncLink } = await loadSyncLink();
    this.#sync ??= new SyncLink({
      remote: () => this.#settings.remote?.() ?? {},
      account: () => this.#account,
      onError: this.#raise,
      onState: (state) => {
        this.#settings.onChange();
        if (state) this.#embedder.emit('sync', state);
      },
    });
    this.#sync.follow(this.#isActive ? this.#hosting : undefined);
    return this.#sync;
  }

  #follow(): void {
    const options = this.#settings.workspace();
    const threadId = this.#settings.threadId();
    const before = this.#options;
    const keys = Object.keys({ ...before, ...options }) as (keyof WorkspaceOptions)[];
    const serverId = this.#findServerId(options);
    const isNewServer = serverId !== this.#serverId;
    const isNewHost = isNewServer || keys.some((key) => options?.[key] !== before?.[key]);
    if (isNewHost) {
      this.#serverId = serverId;
      this.#account = options && serverId !== undefined ? this.#followAccount(options) : undefined;
      const isNewUser = isNewServer || options?.userId !== before?.userId;
      this.#rehost(options, isNewUser, isNewUser || options?.agentId !== before?.agentId);
    }
    const fixedId = this.#choice.isFixed ? this.#choice.threadId : undefined;
    if (isNewHost || threadId !== fixedId) {
      this.#replace({ threadId, isFixed: threadId !== undefined });
    }
  }

  #findServerId(options: WorkspaceOptions | undefined): string | undefined {
    const { remote, remoteAdapter } = this.#settings.remote?.() ?? {};
    const isOwnStore = options?.thread ?? (options?.repository && !(CONTEXT in options.repository));
    if (options?.userId !== DEFAULT_USER_ID || isOwnStore) return undefined;
    return remoteAdapter?.id ?? (remote || undefined);
  }

  #followAccount(options: WorkspaceOptions): Promise<AccountFollower> {
    const onChange = () => {
      if (this.#account !== account) return;
      this.#rehost(this.#options && { ...this.#options }, true, true);
      this.#replace(this.#choice.isFixed ? this.#choice : {});
      this.update();
    };
    const account = Promise.all([loadSyncLink(), openWorkspace(options)]).then(
      ([{ followAccount }, workspace]) =>
        followAccount(workspace, () => this.#settings.remote?.() ?? {}, onChange),
    );
    return account;
  }

  #rehost(options: WorkspaceOptions | undefined, isNewUser: boolean, isOpening: boolean): void {
    this.#host?.setActive(false);
    if (isNewUser) this.#hosting?.then((host) => host.halt()).catch(ignore);
    this.#options = options;
    this.#host = undefined;
    this.#accountUserId = undefined;
    this.#hosting = options && this.#openHost(options, isOpening);
    this.#endStandIn?.();
    const own = (options?.repository as SiteRepository | undefined)?.[CONTEXT]?.().site;
    const found = this.#account && this.#hosting?.then((host) => host.options.userId);
    this.#endStandIn = found && standInForGuest(own ?? this.site, found);
    // The conversation reports a host that fails to open.
    this.#hosting?.catch(ignore);
  }

  async #openHost(given: WorkspaceOptions, isOpening: boolean): Promise<PageHost> {
    const [workspace, onServer, account] = await Promise.all([
      openWorkspace(given),
      given.runs === 'server' && loadServerLauncher(),
      this.#account,
    ]);
    const options = account ? { ...given, userId: await account.userId() } : given;
    if (account && given === this.#options) this.#accountUserId = options.userId;
    const launcher = () =>
      new (class extends TurnLauncher {
        // The cookie may have changed unnoticed, and the question would be the wrong account's.
        override async start(...args: Parameters<TurnLauncher['start']>): Promise<boolean> {
          await account?.confirm(options.userId);
          return super.start(...args);
        }
      })(workspace, options, this.#embedder);
    const host = onServer
      ? onServer.hostOnServer(workspace, options, this.#embedder)
      : new PageHost(workspace, options, this.#embedder, account && launcher());
    if (isOpening) await host.markPresent('opened');
    if (given !== this.#options) return host;
    // Storage may have been found unusable, and the threads are then on another site.
    if (account) {
      this.#endStandIn?.();
      this.#endStandIn = standInForGuest(workspace.site, Promise.resolve(options.userId));
    }
    this.#host = host;
    host.subscribe((notice) => this.#hearOfOthers(host, notice));
    host.setActive(this.#isActive);
    return host;
  }

  #replace(choice: ThreadChoice, isNeeded = !this.#settings.isDormant?.()): void {
    for (const unsubscribe of this.#unsubscribe) unsubscribe();
    this.#store?.dispose();
    this.#choice = choice;
    const isNewChat = choice.threadId !== undefined && choice.threadId === this.#newChat?.threadId;
    const wanted = isNewChat ? { ...this.#newChat, ...choice } : choice;
    const hosting = isNeeded ? this.#hosting : undefined;
    const store = hosting && new ConversationStore(hosting, wanted, this.#embedder, this.writer);
    const onState = () => (this.#settings.onChange(), this.#tell());
    this.#store = store;
    this.#unsubscribe = store
      ? [store.subscribe(onState, 'state'), store.subscribe(this.#tell, 'draft')]
      : [];
    onState();
  }

  #setActive(active: boolean): void {
    if (active === this.#isActive) return;
    this.#isActive = active;
    if (active && this.#wasAway && this.#account && this.#options) {
      this.#account = this.#followAccount(this.#options);
      this.#rehost({ ...this.#options }, false, true);
      this.#replace(this.#choice.isFixed ? this.#choice : {});
    }
    if (active) this.#wasAway = false;
    if (!active) void this.#store?.drafts.flush();
    this.#host?.setActive(active);
    this.#sync?.follow(active ? this.#hosting : undefined);
  }

  /** Raises the events that a conversation does not: those of threads not in view, above all. */
  #hearOfOthers(host: PageHost, notice: PageNotice): void {
    const { threadId } = notice;
    if (!threadId) return;
    if (notice.type === 'appended' && notice.agentId === host.options.agentId) {
      this.#embedder.emit('message', { threadId, messages: notice.messages });
    }
    if (notice.type === 'moved' && notice.to === this.#store?.threadId) {
      this.#settings.onMove?.(notice.to);
      this.#embedder.emit('thread-change', { threadId: notice.to });
    }
    if (threadId === this.#store?.threadId) return;
    if (notice.type === 'fault') {
      this.#raise(new ThreadkeepError(notice.error.code, notice.error.detail), threadId);
    }
    // With no thread in view, as in a closed bubble, every reply of the agent's is news.
    if (notice.type !== 'ended' || notice.agentId !== host.options.agentId) return;
    if (this.#store && !notice.isOwn) return;
    const { turn, unsaved } = notice;
    const kept = unsaved ? host.spill(threadId, unsaved, [], turn) : Promise.resolve();
    kept.then(() => announceEnd(this.#embedder, threadId, turn), this.#raise);
  }

  readonly #raise = (cause: unknown, threadId = this.threadId): void => {
    this.#embedder.emit('error', { threadId, turnId: undefined, error: toThreadkeepError(cause) });
  };

  readonly #tell = (): void => {
    for (const listener of [...this.#listeners]) listener();
  };
}

const ignore = () => undefined;
