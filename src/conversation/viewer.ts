import { openWorkOf, type ThreadSnapshot } from '../agent/snapshot.js';
import { toErrorInfo } from '../model/errors.js';
import { Queue } from '../model/queue.js';
import { later } from '../model/timers.js';
import type { NoticeBody } from '../storage/notices.js';
import { RECORDS } from '../storage/records.js';
import type { WindowMove } from '../storage/window.js';
import type { OwnerLink } from './owner-link.js';
import type { TabMemory } from '../model/tab-memory.js';
import type { View } from './facts.js';
import { readFollowing, type Bearing } from './following.js';
import { FIRST_VIEW, reduceView, type ViewEvent } from './view.js';

/** How long a thread that is at work may be silent before it is read again. */
const QUIET_MS = 2000;
const ASKER_MS = 1500;

/** Records that change often and that no snapshot shows. */
const UNSHOWN = [RECORDS.unsent, RECORDS.draft, RECORDS.branch];

/**
 * Keeps one tab's view of a thread in step with storage, and is the only caller of `reduceView`.
 * It decides when to read, and it only reads: it begins no work.
 */
export class Viewer {
  readonly #link: OwnerLink;
  readonly #threadId: string;
  readonly #onChange: (view: View, before: View) => void;
  /** The branch in view belongs to the tab, and outlives a reload. */
  readonly #memory: TabMemory;
  #bearing: Bearing | undefined;
  readonly #reads = new Queue();
  #view = FIRST_VIEW;
  #refreshing: Promise<void> | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #askersTurn: ReturnType<typeof setTimeout> | undefined;
  #askedAboutId: string | undefined;
  #isClosed = false;

  constructor(link: OwnerLink, threadId: string, onChange: (view: View, before: View) => void) {
    this.#link = link;
    this.#threadId = threadId;
    this.#onChange = onChange;
    this.#memory = link.workspace.tabMemory('anchor', threadId);
    this.#bearing = (JSON.parse(this.#memory.read() ?? 'null') as Bearing | null) ?? undefined;
  }

  get view(): View {
    return this.#view;
  }

  tell(event: ViewEvent): void {
    const before = this.#view;
    const view = (this.#view = reduceView(before, event));
    if (view !== before) this.#show(view, before);
    // A write that fails may have taken effect, and then no notice tells of it.
    if (event.type === 'woken' || event.type === 'faulted') void this.#refresh();
  }

  /** @param isOwn The notice concerns a turn that this page began. */
  hear(notice: NoticeBody, isOwn = false): void {
    if (notice.type === 'ended' && !isOwn) this.#leaveToAsker();
    const before = this.#view.live.turn?.id;
    this.tell({ type: 'heard', notice });
    const isStale =
      notice.type === 'changed'
        ? !notice.records?.every((name) => UNSHOWN.some((prefix) => name.startsWith(prefix)))
        : notice.type === 'ended' || notice.type === 'moved' || this.#view.live.turn?.id !== before;
    if (isStale) void this.#refresh();
  }

  /** Call when the page's address may have changed. */
  checkPlace(): void {
    this.tell({ type: 'navigated', awayFrom: this.#awayFrom(this.#view.snapshot) });
  }

  /** Resolves once the view shows all that has been heard of so far. */
  settled(): Promise<void> {
    return this.#reads.add(() => undefined);
  }

  /** Runs `work` on a view that is up to date. If storage cannot be read, the view says why. */
  async before<T>(work: () => Promise<T> | T): Promise<T> {
    await this.#refresh();
    return work();
  }

  /**
   * Resolves once the view shows what `work` has done. Notices cannot be relied on for that, since
   * the worker's may come after its answer.
   *
   * @param isShown Saves a reading where the notices have come first.
   */
  async after<T>(work: Promise<T>, isShown?: (view: View) => boolean): Promise<T> {
    try {
      return await work;
    } finally {
      if (isShown) await this.settled();
      if (!isShown?.(this.#view)) await this.#refresh();
    }
  }

  /** Moves the window: for `around`, to the branch through `turnId`. Rejects if it cannot read. */
  move(move: WindowMove, turnId?: string): Promise<void> {
    return this.#reads.add(() => this.#read(move, turnId));
  }

  /** Commands that were given before may still read, but nothing is read unasked. */
  close(): void {
    this.#isClosed = true;
    clearTimeout(this.#timer);
  }

  #refresh(): Promise<void> {
    // Calls made before the reading starts share it.
    return (this.#refreshing ??= this.#reads.add(async () => {
      this.#refreshing = undefined;
      await Promise.allSettled([this.#read('stay')]);
    }));
  }

  async #read(move: WindowMove, soughtId?: string): Promise<void> {
    const { snapshot: previous, live } = this.#view;
    const { workspace } = this.#link;
    const anchor = soughtId === undefined ? this.#bearing : { turnId: soughtId, since: Infinity };
    try {
      const { snapshot, bearing, newestId } = await readFollowing(
        workspace.storeOf(this.#threadId),
        { anchor, move, previous, soughtId },
        workspace.hasToolFor(this.#threadId),
      );
      // A turn that is not there is no reason to leave the branch in view.
      if (soughtId !== undefined && previous && !snapshot.hasSought) return;
      this.#bearing = bearing;
      if (!this.#isClosed) this.#memory.write(bearing ? JSON.stringify(bearing) : null);
      const awayFrom = this.#awayFrom(snapshot);
      this.tell({ type: 'read', snapshot, heardId: live.turn?.id, awayFrom, newestId });
    } catch (error) {
      this.tell({ type: 'unreadable', error: toErrorInfo(error) });
      throw error;
    }
  }

  /** The tab that asked may be in the right place, and is then about to run the turn's calls. */
  #leaveToAsker(): void {
    clearTimeout(this.#askersTurn);
    this.#askersTurn = later(ASKER_MS, () => {
      this.#askersTurn = undefined;
      if (!this.#isClosed) this.checkPlace();
    });
  }

  #awayFrom(snapshot: ThreadSnapshot | undefined): string | undefined {
    const { whereabouts } = this.#link.workspace;
    const order = snapshot && openWorkOf(snapshot)?.order;
    if (this.#askersTurn || !order || whereabouts.isAt(this.#threadId, order)) return undefined;
    return whereabouts.nameOf(this.#threadId, order.place) ?? '';
  }

  #show(view: View, before: View): void {
    this.#watchForSilence();
    this.#onChange(view, before);
    const [id, idBefore] = [view.live.turn?.id, before.live.turn?.id];
    // If the answer was about another turn than the stored one, asking again would never end.
    const hasAsked =
      id === idBefore ? before.live.isBehind : id !== undefined && id === this.#askedAboutId;
    if (!view.live.isBehind || hasAsked) return;
    this.#askedAboutId = id;
    this.#link.workspace.storeOf(this.#threadId).post({ type: 'catch-up' });
  }

  /** A page that died between a write and its notice has told nobody, and storage may come back. */
  #watchForSilence(): void {
    const { state, live, unreadable } = this.#view;
    const isExpecting = state.status === 'streaming' || live.turn || unreadable?.code === 'storage';
    clearTimeout(this.#timer);
    if (!isExpecting || this.#isClosed) return;
    this.#timer = later(QUIET_MS, () => {
      if (this.#link.isActive) void this.#refresh();
    });
  }
}
