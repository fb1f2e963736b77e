import type { Command, Opening } from '../agent/commands.js';
import { hasCode, ThreadkeepError, toErrorInfo } from '../model/errors.js';
import { Listeners } from '../model/listeners.js';
import { onFirstUse } from '../model/on-first-use.js';
import type { Ability, Owner, OwnerNotice, Review, ThreadCommand } from '../owners/owner.js';
import type { Notice } from '../storage/notices.js';
import { onPage } from './page.js';
import { Runners } from './runners.js';
import { checkWritable } from './settings.js';
import { marksOf, type UnreadMarks } from './threads/unread-marks.js';
import type { Workspace } from './workspace.js';

export type LinkNotice =
  /** With `isOwn`, it concerns a turn that this page began. */
  | (Notice & { readonly isOwn?: boolean })
  | OwnerNotice
  /** The owner, the settings, or whether work is held has changed. */
  | { readonly type: 'set-up'; readonly threadId?: undefined };

/** Why an owner that lacks an ability refuses a command. */
const REFUSALS = {
  branch: 'This thread has no branches, so only its last turn can be tried again.',
  append: 'Add the messages to your own thread instead.',
  review: 'The request is built elsewhere, so `beforeSend` would never see it.',
  rename: 'These threads cannot be renamed.',
  delete: 'These threads cannot be deleted.',
} satisfies Partial<Record<Ability, string>>;

/**
 * A page's line to the owner of a workspace's threads, whether they are in view or not. Commands go
 * out by it, and it passes on all that is heard from storage and from the owner.
 */
export class OwnerLink {
  readonly runners: Runners;
  readonly unreadMarks: UnreadMarks;
  /** Those who show the marks. With none, nothing is marked, since nobody would take a mark away. */
  readonly unreadWatchers = new Set<object>();
  readonly #listeners = new Listeners<LinkNotice>();
  readonly #choose: () => Promise<Owner>;
  /** The turns that this page has begun, until it hears of their end. */
  readonly #started = new Set<string>();
  #load: () => Promise<Owner>;
  #chosen: Owner | undefined;
  #stopHearingOwner: (() => void) | undefined;
  #activity: AbortController | undefined;
  #wasReadOnly = false;

  constructor(
    readonly workspace: Workspace,
    choose: () => Promise<Owner>,
  ) {
    this.unreadMarks = marksOf(workspace);
    this.#choose = choose;
    this.#load = this.#loader();
    this.runners = new Runners(workspace, {
      send: (threadId, opening) => this.send(threadId, opening),
      carryOut: async (threadId, command) => this.#toOwner(threadId, command),
      report: (threadId, error) => this.#report(threadId, error),
      onHeld: () => this.#listeners.tell({ type: 'set-up' }),
    });
  }

  /** The owner, once `owner()` has first given it. */
  get chosen(): Owner | undefined {
    return this.#chosen;
  }

  get isActive(): boolean {
    return this.#activity !== undefined;
  }

  readonly subscribe = this.#listeners.add;

  /** Rejects as `not-loaded` if the owner's code cannot be had. The next call tries again. */
  owner(): Promise<Owner> {
    return this.#load();
  }

  /** Call when settings that choose the owner have changed. */
  chooseAgain(): void {
    this.#load = this.#loader();
  }

  /** Call when any settings have changed. A command that needs what this fetches tries again. */
  async prepare(): Promise<void> {
    const { readOnly = false } = this.workspace.settings;
    if (this.#wasReadOnly && !readOnly) this.wake();
    this.#wasReadOnly = readOnly;
    this.#listeners.tell({ type: 'set-up' });
    await Promise.allSettled([this.owner().then((owner) => owner.execute({ type: 'prepare' }))]);
  }

  /** Has a turn run. Resolves once its question is stored, or with `false` if it was vetoed. */
  async send(threadId: string, opening: Opening, signal?: AbortSignal): Promise<boolean> {
    checkWritable(this.workspace.settings);
    const { beforeSend } = this.workspace.settings;
    if (beforeSend) await this.require('review');
    if (!opening.isUnasked) await this.workspace.markPresent('acted');
    this.#started.add(opening.turnId);
    const review: Review | undefined = beforeSend && ((request) => beforeSend(request));
    const isNews = this.unreadMarks.isStored && this.unreadWatchers.size > 0;
    const marked = isNews ? { ...opening, isNews } : opening;
    return this.#toOwner(threadId, { type: 'send', opening: marked, review }, signal);
  }

  async execute(
    threadId: string,
    command: Exclude<Command | ThreadCommand, { type: 'send' }>,
  ): Promise<boolean> {
    const { type } = command;
    // A runner begins nothing in a read-only chat, and a user who leaves still has their runs halted.
    if (type !== 'resume' && type !== 'stop-all') checkWritable(this.workspace.settings);
    if (type === 'append' || type === 'rename' || type === 'delete') await this.require(type);
    if (type === 'enqueue' || type === 'answer') await this.workspace.markPresent('acted');
    switch (type) {
      // These leave something for the thread's runner to do.
      case 'enqueue':
      case 'append':
      case 'resume':
      case 'withdraw':
      case 'answer':
        return this.runners.execute(threadId, command);
      default:
        return this.#toOwner(threadId, command);
    }
  }

  async require(ability: keyof typeof REFUSALS): Promise<void> {
    if (!(await this.owner()).can(ability))
      throw new ThreadkeepError('unsupported', REFUSALS[ability]);
  }

  /** An inactive link holds no channel and no timer. It still carries out commands. */
  setActive(active: boolean): void {
    this.#activity?.abort();
    this.#activity = active ? new AbortController() : undefined;
    this.#hearOwner();
    if (!this.#activity) return this.runners.suspend();
    const { signal } = this.#activity;
    const { site, userId } = this.workspace;
    const stopHearing = site.bus.listen((notice) => notice.userId === userId && this.#hear(notice));
    signal.addEventListener('abort', stopHearing);
    onPage(['online'], () => this.wake(), signal);
    this.wake();
  }

  /** Call when notices may have been missed, or when what had failed may now work. */
  wake(): void {
    if (!this.isActive) return;
    this.runners.wake();
    this.#listeners.tell({ type: 'woken' });
  }

  #loader(): () => Promise<Owner> {
    const load = onFirstUse(async () => {
      const owner = await this.#choose();
      if (load !== this.#load) return owner;
      const isReplacement = this.#chosen !== undefined;
      this.#chosen = owner;
      this.#hearOwner();
      this.#listeners.tell({ type: 'set-up' });
      if (isReplacement) this.wake();
      return owner;
    });
    return load;
  }

  async #toOwner(givenId: string, command: ThreadCommand, signal?: AbortSignal): Promise<boolean> {
    const owner = await this.owner();
    return owner.execute({ ...command, threadId: this.workspace.idOf(givenId) }, signal);
  }

  #hearOwner(): void {
    this.#stopHearingOwner?.();
    this.#stopHearingOwner =
      this.#activity &&
      this.#chosen?.subscribe((notice) =>
        notice.type === 'woken' ? this.wake() : this.#listeners.tell(notice),
      );
  }

  #hear(notice: Notice): void {
    const { workspace, runners } = this;
    const { threadId = '' } = notice;
    // What is left under a thread's old id is only being cleared away.
    if (workspace.idOf(threadId) !== threadId) return;
    if (notice.type === 'moved') workspace.noteNewId(threadId, notice.to);
    if (notice.type === 'present' && runners.isHeld) this.wake();
    const isOwn = 'turn' in notice && this.#started.has(notice.turn.id);
    if (notice.type === 'ended') this.#started.delete(notice.turn.id);
    this.#listeners.tell({ ...notice, isOwn });
    runners.hear(notice, isOwn);
  }

  #report(threadId: string, error: unknown): void {
    // The page has passed to another user, whom this does not concern.
    if (hasCode(error, 'other-user')) return;
    this.#listeners.tell({ type: 'fault', threadId, error: toErrorInfo(error) });
  }
}
