import { isBlank, openWorkOf } from '../agent/snapshot.js';
import {
  fromErrorInfo,
  hasCode,
  ThreadkeepError,
  toErrorInfo,
  toThreadkeepError,
  type ErrorInfo,
} from '../model/errors.js';
import { jsonSchemaOf } from '../model/tool-schema.js';
import type { Turn } from '../model/turn.js';
import { moveToMemory } from '../storage/move-to-memory.js';
import { RECORDS } from '../storage/records.js';
import { toUpdates } from '../transcript/updates.js';
import { Announcer } from './announcer.js';
import { areControls } from './controls.js';
import { CurrentThread, type ThreadChoice } from './current-thread.js';
import type { Drafts } from './drafts.js';
import { announceEnd } from './events.js';
import type { View } from './facts.js';
import { Offers } from './opening.js';
import type { LinkNotice, OwnerLink } from './owner-link.js';
import { onNavigation } from './page.js';
import { Pulls } from './pulls.js';
import type { ConversationState } from './types.js';
import { Viewer } from './viewer.js';
import type { Workspace } from './workspace.js';

interface Parts {
  readonly link: OwnerLink;
  readonly threadId: string;
  readonly choice: ThreadChoice;
  readonly drafts: Drafts;
  /** Aborts when the thread leaves the view. */
  readonly signal: AbortSignal;
  readonly onState: (state: ConversationState) => void;
}

/** Restores the thread in view, and passes what is heard of it to its viewer and its drafts. */
export class OpenThread {
  readonly link: OwnerLink;
  readonly workspace: Workspace;
  readonly drafts: Drafts;
  readonly signal: AbortSignal;
  readonly viewer: Viewer;
  readonly pulls: Pulls;
  readonly offers = new Offers();
  readonly #parts: Parts;
  readonly #current: CurrentThread | undefined;
  readonly #announcer: Announcer;
  #isRestored = false;
  #unsavedFor: ErrorInfo | undefined;

  constructor(parts: Parts) {
    const { link, threadId, choice, drafts, signal } = parts;
    this.#parts = parts;
    this.link = link;
    this.workspace = link.workspace;
    this.drafts = drafts;
    this.signal = signal;
    this.#current = choice.isFixed ? undefined : new CurrentThread(link.workspace);
    this.#announcer = new Announcer(link.workspace, threadId);
    const viewer = new Viewer(link, threadId, (view, before) => this.#onChange(view, before));
    this.viewer = viewer;
    // An id that this browser made, for a new chat or as the agent's first thread, is known nowhere else.
    const isGiven = choice.threadId !== undefined && !choice.newChat;
    const isNamed = () => isGiven && (choice.isFixed === true || !viewer.view.snapshot?.row);
    const onError = (error: unknown) => this.raise(error);
    this.pulls = new Pulls({ link, threadId, viewer, isNamed, signal, onError });
    link.subscribe((notice) => this.#hear(notice), signal);
    link.runners.watch(threadId, signal);
    onNavigation(() => this.#setUp(), signal);
    if (signal.aborted) viewer.close();
    signal.addEventListener('abort', () => viewer.close());
  }

  get threadId(): string {
    return this.workspace.idOf(this.#parts.threadId);
  }

  get store() {
    return this.workspace.storeOf(this.threadId);
  }

  async restore(): Promise<void> {
    const { workspace, threadId, viewer, drafts, signal } = this;
    this.#setUp();
    const chosen = this.link.owner();
    const pulled = viewer.before(() => this.pulls.newest());
    // A pull meets the same failure, and shows it.
    await Promise.allSettled([chosen, viewer.settled()]);
    // What is stored shows at once. With nothing, an empty chat might not be true.
    if (!viewer.view.snapshot?.anchor || !this.link.chosen) await pulled;
    this.#isRestored = true;
    this.#setUp();
    const { snapshot, unreadable } = viewer.view;
    if (!snapshot || unreadable || signal.aborted) return;
    const { writesReplies, emit } = workspace.host;
    const turns = writesReplies ? await this.readBranch() : snapshot.turns.map(({ turn }) => turn);
    emit('restore', { threadId, turnId: snapshot.leaf?.id, updates: turns.flatMap(toUpdates) });
    void this.resume();
    this.#takeReturned();
    const { newChat } = this.#parts.choice;
    if (newChat) drafts.takeLeft(newChat.after).catch(ignore);
  }

  /** Has the runner take up what is left to do on the branch in view. */
  async resume({ isAsked = false } = {}): Promise<void> {
    const { link, threadId, viewer } = this;
    if (isAsked) await this.workspace.markPresent('acted');
    if (isAsked && viewer.view.stale) void this.pulls.newest();
    viewer.tell({ type: 'resumed' });
    await link.execute(threadId, { type: 'resume', anchor: viewer.view.snapshot?.anchor });
  }

  makeCurrent(): void {
    if (!this.signal.aborted) void this.#current?.set(this.threadId);
  }

  /** Says why a command was not carried out. */
  refuse(error: unknown): void {
    this.viewer.tell({ type: 'refused', error: toErrorInfo(error) });
    this.raise(error);
  }

  raise(cause: unknown): void {
    const [turnId, error] = [this.viewer.view.live.turn?.id, toThreadkeepError(cause)];
    this.workspace.host.emit('error', { threadId: this.threadId, turnId, error });
  }

  /** The last committed turns of the branch in view, or those before one. By default, all. */
  async readBranch(limit = Infinity, before?: Turn): Promise<Turn[]> {
    if (!(limit >= 1) || limit !== Math.floor(limit))
      throw new ThreadkeepError('invalid', '`limit` is a whole number of 1 or more.');
    const { snapshot, unreadable } = this.viewer.view;
    if (unreadable) throw new ThreadkeepError(unreadable.code, unreadable.detail);
    if (before) return this.store.readAncestors(before, limit);
    const leaf = snapshot?.leaf;
    return leaf ? [...(await this.store.readAncestors(leaf, limit - 1)), leaf] : [];
  }

  /**
   * Leaves a disk that has failed behind, with any turn that it holds open, so that the chat goes
   * on. Throws any other error again.
   *
   * @param refused A turn that has ended, and that the disk did not take.
   */
  async goOnInMemory(cause: unknown, refused?: Turn): Promise<void> {
    const { workspace, threadId, viewer } = this;
    const isDisks = refused !== undefined || hasCode(cause, 'storage', 'storage-full');
    if (!isDisks || !workspace.site.fallback || workspace.isInMemory(threadId)) throw cause;
    const { snapshot, live } = viewer.view;
    const shown = snapshot?.turns.map(({ turn }) => turn) ?? [];
    if (live.turn) shown.push({ finishReason: 'interrupted', ...live.turn });
    await moveToMemory(this.store, workspace.agentId, toErrorInfo(cause), { shown, refused });
    this.#setUp();
    workspace.host.emit('error', { threadId, turnId: undefined, error: toThreadkeepError(cause) });
    await viewer.settled();
  }

  #setUp(): void {
    const { link, workspace, threadId, viewer } = this;
    const { settings, site, storage, host } = workspace;
    const owner = link.chosen;
    const hasAgent = Boolean(settings.endpoint ?? settings.client ?? settings.runs);
    const before = viewer.view.state.status;
    viewer.tell({
      type: 'set-up',
      setup: {
        isRestored: this.#isRestored,
        mode: owner?.modeOf(threadId),
        canBranch: owner?.can('branch'),
        canQueue: owner?.can('queue') && hasAgent && !host.writesReplies,
        tools: settings.tools?.map((tool) => ({
          name: tool.name,
          title: tool.title,
          isTied: Boolean(tool.execute) && !tool.anywhere,
          parameters: () => jsonSchemaOf(tool),
        })),
        controls: areControls(settings.controls) ? settings.controls : undefined,
        model: settings.model,
        isReadOnly: settings.readOnly,
        encrypts: storage.codec.encrypts,
        typing: settings.typing,
        isHeld: link.runners.isHeld,
        unsavedFor: this.#unsavedFor,
        inMemoryFor: site.fallback?.causeOf(this.store.ref),
      },
    });
    viewer.checkPlace();
    // A tool that was waited for has come, or the tab is back where its call was asked for.
    if (before === 'awaiting-input' && viewer.view.state.status === 'streaming') void this.resume();
  }

  #hear(notice: LinkNotice): void {
    const { threadId, viewer, drafts } = this;
    if (notice.type === 'changed' && notice.records?.includes(RECORDS.returned))
      this.#takeReturned();
    if (this.workspace.idOf(notice.threadId ?? threadId) !== threadId) return;
    switch (notice.type) {
      case 'sync':
        return;
      case 'set-up':
        return this.#setUp();
      case 'unsaved':
        if (notice.error && !this.#unsavedFor) this.raise(fromErrorInfo(notice.error));
        this.#unsavedFor = notice.error;
        return this.#setUp();
      case 'woken':
        return this.#wake();
      case 'fault':
        if (notice.threadId)
          void this.#onFault(new ThreadkeepError(notice.error.code, notice.error.detail));
        return;
    }
    viewer.hear(notice, notice.isOwn);
    drafts.hear(notice);
    this.#announcer.hear(notice);
    if (notice.type === 'moved') this.makeCurrent();
    if (notice.type === 'ended') void this.#onEnded(notice);
    if (notice.type === 'present' && viewer.view.stale?.code === 'other-user')
      void this.pulls.newest();
  }

  async #onFault(error: ThreadkeepError): Promise<void> {
    const { viewer } = this;
    // A dead run's turn that cannot be committed would keep the thread busy for good.
    if (viewer.view.live.turn && (await this.goOnInMemory(error).then(() => true, ignore))) return;
    if (viewer.view.fault?.code !== error.code) this.raise(error);
    viewer.tell({ type: 'faulted', error: toErrorInfo(error) });
  }

  async #onEnded({ turn, unsaved }: Extract<LinkNotice, { type: 'ended' }>): Promise<void> {
    if (unsaved) {
      await this.goOnInMemory(new ThreadkeepError(unsaved.code, unsaved.detail), turn).catch(
        ignore,
      );
      void this.resume();
    }
    await this.viewer.settled();
    // A worker that went silent may have given way to the page.
    this.#setUp();
    if (turn.finishReason === 'stopped') this.offers.abort(turn.id);
    announceEnd(this.workspace.host.emit, this.threadId, turn);
    await this.pulls.newest();
  }

  #wake(): void {
    this.viewer.tell({ type: 'woken' });
    this.#setUp();
    void this.pulls.newest();
    this.drafts.catchUp().catch(ignore);
    this.#takeReturned();
  }

  #takeReturned(): void {
    this.drafts.takeReturned().then((hasTaken) => {
      if (hasTaken) this.viewer.tell({ type: 'lost' });
    }, ignore);
  }

  #onChange(view: View, before: View): void {
    const { snapshot } = view;
    const { choice, onState } = this.#parts;
    const isLive = (row = snapshot?.row) => row !== undefined && !row.buried;
    if (before.snapshot?.row && isLive(before.snapshot.row) && !isLive()) this.#current?.forget();
    onState(view.state);
    this.#announcer.compare(view, before);
    if (!snapshot || snapshot === before.snapshot) return;
    this.drafts.follow({
      // A host that names a thread comes back to it by itself.
      isUnlisted: isBlank(snapshot) && Boolean(choice.newChat ?? !choice.isFixed),
      askingIds: [openWorkOf(snapshot) && snapshot.leaf?.id, view.live.turn?.id],
    });
    // A deletion takes the thread out of memory.
    if (view.setup.inMemoryFor) this.#setUp();
  }
}

// The view says why a thread cannot be read.
const ignore = () => undefined;
