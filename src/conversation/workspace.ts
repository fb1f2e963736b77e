import type { GuardedThread } from '../agent/admission.js';
import type { FindTool } from '../agent/tools.js';
import type { HasTool } from '../agent/work.js';
import type { Tool } from '../model/client.js';
import { ThreadkeepError } from '../model/errors.js';
import type { IChatThreadRepository } from '../model/repository.js';
import type { IThreadRunGuard } from '../model/run-guard.js';
import { markPresent, readPresence, type Presence } from '../storage/presence.js';
import { guardOf } from '../storage/site-guard.js';
import type { Site } from '../storage/site.js';
import { ThreadStore } from '../storage/thread-store.js';
import { Callouts } from './callouts.js';
import type { Emit } from './events.js';
import type { OpenedStorage } from './open-storage.js';
import type { Settings, UserSettings } from './settings.js';
import { TabMemory } from '../model/tab-memory.js';
import { Whereabouts } from './whereabouts.js';

/** What the host is to a workspace. */
export interface WorkspaceHost {
  /** As they are this instant, so they may already be the next user's. */
  settings(this: void): Settings;
  /** Whose page it is this instant. */
  userId(this: void): string | undefined;
  repository(this: void): IChatThreadRepository;
  readonly emit: Emit;
  /** There is no agent: a sent message opens a turn, and the host writes the reply. */
  readonly writesReplies?: boolean | undefined;
}

/** One user's threads with one agent, as this page reaches them. An owner does its work in one. */
export class Workspace {
  readonly userId: string;
  readonly agentId: string;
  readonly site: Site;
  readonly guard: IThreadRunGuard;
  readonly repository: IChatThreadRepository;
  readonly callouts = new Callouts();
  /** The page's changes of the shared state that are on their way to storage. */
  readonly stateWrites = new Set<Promise<void>>();
  readonly whereabouts: Whereabouts;
  readonly #shown: Site;
  /** The ids that a backend has given to new threads, by those that they had. */
  readonly #newIds = new Map<string, string>();

  /** @param opened The settings that it was opened with. Those that reopen are read from these. */
  constructor(
    readonly opened: UserSettings,
    readonly storage: OpenedStorage,
    readonly host: WorkspaceHost,
  ) {
    this.userId = opened.userId;
    this.agentId = opened.agentId;
    this.site = storage.site;
    this.guard = storage.guard ?? guardOf(storage.site);
    this.repository = host.repository();
    this.whereabouts = new Whereabouts(this.tabMemory('trail'), (id) => [id, this.idOf(id)]);
    // The copies are out of date in a page that does not follow the server's runs.
    this.#shown = { ...storage.site, showsCopies: opened.runs === 'server' };
  }

  get settings(): Settings {
    return this.host.settings();
  }

  /** Whether the page is still this user's. */
  get isCurrent(): boolean {
    return this.host.userId() === this.userId;
  }

  /** The host's functions give the credentials of whoever is its user by the time they return. */
  checkUser(): void {
    if (!this.isCurrent) throw new ThreadkeepError('other-user');
  }

  readPresence(): Promise<Presence> {
    return readPresence(this.site, this.userId, this.agentId);
  }

  /** A failure to note this leaves work waiting, which is the safe side. */
  async markPresent(cause: 'opened' | 'acted', knownAt?: number): Promise<void> {
    if (!this.isCurrent) return;
    await Promise.allSettled([markPresent(this.site, this.userId, this.agentId, cause, knownAt)]);
  }

  /** The id that a thread has now. */
  idOf(threadId: string): string {
    return this.#newIds.get(threadId) ?? threadId;
  }

  noteNewId(threadId: string, newId: string): void {
    this.#newIds.set(threadId, newId);
  }

  /** A thread as it is shown. */
  storeOf(threadId: string): ThreadStore {
    return this.#store(this.#shown, threadId);
  }

  /** A thread for whoever is to take its lock, and so must see only this browser's own runs. */
  threadOf(threadId: string): GuardedThread {
    return { store: this.#store(this.site, threadId), agentId: this.agentId, guard: this.guard };
  }

  /** Whether nothing of a thread outlasts the page. */
  isInMemory(threadId: string): boolean {
    const { volatile, fallback } = this.site;
    return Boolean(volatile ?? fallback?.causeOf(this.storeOf(threadId).ref));
  }

  /** A value of this user's that belongs to this tab. */
  tabMemory(kind: string, ...parts: string[]): TabMemory {
    return new TabMemory(kind, this.userId, ...parts);
  }

  hasToolFor(threadId: string): HasTool {
    return (name, origin) => this.toolsFor(threadId)(name, origin) !== undefined;
  }

  /** Finds the page's tools for a thread's calls. Each runs as one of the `callouts`. */
  toolsFor(threadId: string): FindTool {
    const { whereabouts, callouts } = this;
    return (name, origin = {}) => {
      const tool = this.settings.tools?.find((each) => each.name === name);
      if (!tool?.execute) return tool;
      const isAway = () => !tool.anywhere && !whereabouts.isAt(threadId, origin);
      if (isAway()) return undefined;
      const execute: Tool['execute'] = async (input, context) => {
        // The tool would start from the state before the page's change, and undo it.
        if (this.stateWrites.size > 0) await Promise.allSettled(this.stateWrites);
        context.signal.throwIfAborted();
        // The call's claim has been stored since, which takes time.
        if (isAway()) throw new Error('The tool was not run, since the visitor has left the page.');
        const run = () => callouts.make(() => tool.execute?.(input, context), context.signal);
        return whereabouts.lead(threadId, origin, run);
      };
      return { ...tool, execute };
    };
  }

  #store(site: Site, threadId: string): ThreadStore {
    const ref = { userId: this.userId, threadId: this.idOf(threadId) };
    return new ThreadStore(site, this.storage.codec, ref);
  }
}
