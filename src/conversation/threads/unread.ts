import { Listeners } from '../../model/listeners.js';
import { Queue } from '../../model/queue.js';
import { RECORDS } from '../../storage/records.js';
import type { MessageDetail, TurnEndDetail } from '../events.js';
import type { LinkNotice, OwnerLink } from '../owner-link.js';
import { isHidden } from '../page.js';
import type { Session } from '../session.js';
import type { UnreadMarks } from './unread-marks.js';

/**
 * Knows which of a session's threads are unread. A reply may end while no page is open, so its
 * thread is marked when it begins. Whichever tab has the end in sight takes the mark away.
 */
export class UnreadThreads {
  readonly #session: Session;
  readonly #isClosed: () => boolean;
  readonly #listeners = new Listeners();
  readonly #tasks = new Queue();
  #link: OwnerLink | undefined;
  #marks: UnreadMarks | undefined;
  #stopHearing: (() => void) | undefined;
  #marked = new Set<string>();
  /** The threads that have had a mark since their last turn ended. It may be seen before that is heard of. */
  readonly #markedSinceEnd = new Set<string>();
  #ready: readonly string[] = [];
  /** The thread in view, while it has a reply on its way or a message queued. */
  #awaitedId: string | undefined;
  #willRead = false;

  /** @param isClosed Whether the thread in view is hidden away. Call `update` when that changes. */
  constructor(session: Session, signal: AbortSignal, isClosed = () => false) {
    this.#session = session;
    this.#isClosed = isClosed;
    const stop = session.subscribe(this.update, 'state');
    signal.addEventListener('abort', () => (stop(), this.#follow(undefined)));
    session.on('turn-end', this.#onTurnEnd, signal);
    session.on('message', this.#onMessage, signal);
    this.update();
  }

  /** The unread threads, the latest first. */
  get threadIds(): readonly string[] {
    return this.#ready.filter((id) => id !== this.#awaitedId && !this.#isInSight(id));
  }

  /** Calls back when `threadIds` may have changed. Returns the function that stops it. */
  readonly subscribe = this.#listeners.add;

  readonly update = (): void => {
    const { link, threadId, conversation } = this.#session;
    const status = conversation?.state.status;
    if (link !== this.#link) this.#follow(link);
    const wasAwaited = this.#awaitedId === threadId;
    this.#awaitedId = status === 'streaming' || status === 'queued' ? threadId : undefined;
    // A stored mark comes with its turn, and may be read before the view has heard of that turn.
    const hasEnded = wasAwaited || this.#ready.includes(threadId) || !this.#marks?.isStored;
    const isSeen = hasEnded && this.#marked.has(threadId) && this.#isInSight(threadId);
    if (this.#awaitedId) {
      if (!wasAwaited) this.#mark(threadId, true);
    } else if (isSeen) this.#mark(threadId, false);
    else if (wasAwaited) this.#read();
  };

  #isInSight(threadId: string): boolean {
    const { status = 'restoring' } = this.#session.conversation?.state ?? {};
    const isShown = !this.#isClosed() && !isHidden() && status !== 'restoring';
    return isShown && threadId === this.#session.threadId;
  }

  #follow(link: OwnerLink | undefined): void {
    this.#stopHearing?.();
    this.#link?.unreadWatchers.delete(this);
    link?.unreadWatchers.add(this);
    this.#link = link;
    this.#awaitedId = undefined;
    this.#show([], []);
    this.#marks = link?.unreadMarks;
    this.#stopHearing = link?.subscribe((notice) => concernsMarks(notice) && this.#read());
    this.#read();
  }

  readonly #onTurnEnd = (detail: TurnEndDetail): void => {
    const { threadId, finishReason } = detail;
    const wasMarked = this.#markedSinceEnd.delete(threadId);
    if (threadId === this.#awaitedId) return void this.#markedSinceEnd.add(threadId);
    // Whoever stops a reply has seen as much of it as they want to.
    if (finishReason === 'stopped') this.#mark(threadId, false);
    // A page with no launcher or list marks nothing, and the reply may have begun in one.
    else if (!wasMarked) this.#mark(threadId, true);
    else this.#read();
  };

  readonly #onMessage = (detail: MessageDetail): void => {
    const isNews = detail.messages.some(({ role }) => role === 'assistant');
    if (!isNews || detail.threadId === this.#awaitedId) return;
    if (this.#isInSight(detail.threadId)) this.#mark(detail.threadId, false);
    // A stored mark is written with the messages themselves.
    else if (this.#marks?.isStored === false) this.#mark(detail.threadId, true);
  };

  #mark(threadId: string, isMarked: boolean): void {
    const marks = this.#marks;
    if (!marks) return;
    const others = (ids: Iterable<string>) => [...ids].filter((id) => id !== threadId);
    this.#show([...others(this.#marked), ...(isMarked ? [threadId] : [])], others(this.#ready));
    this.#tasks
      .add(() => (isMarked ? marks.add(threadId) : marks.remove(threadId)))
      .then(() => this.#read(), ignore);
  }

  /** Calls made before the reading starts share it. */
  #read(): void {
    if (this.#willRead) return;
    this.#willRead = true;
    const read = async () => {
      this.#willRead = false;
      const marks = this.#marks;
      // A read that a frozen page began would hold up every tab's writes.
      if (!marks || !this.#link?.isActive) return;
      const marked = await marks.read();
      const readiness = await Promise.all(marked.map((id) => marks.isReady(id)));
      if (marks !== this.#marks) return;
      const ready = marked.filter((_, index) => readiness[index]);
      this.#show(marked, ready);
      this.update();
    };
    this.#tasks.add(read).catch(ignore);
  }

  #show(marked: readonly string[], ready: readonly string[]): void {
    this.#marked = new Set(marked);
    for (const threadId of marked) this.#markedSinceEnd.add(threadId);
    this.#ready = ready;
    this.#listeners.tell();
  }
}

const SHOWING_MARKS = [RECORDS.unread, RECORDS.outbox, RECORDS.work];

function concernsMarks(notice: LinkNotice): boolean {
  if (notice.type !== 'changed') return notice.type === 'ended' || notice.type === 'woken';
  const isShowing = (name: string) => SHOWING_MARKS.some((prefix) => name.startsWith(prefix));
  return notice.records?.some(isShowing) ?? true;
}

// The conversation says what is wrong with storage.
const ignore = () => undefined;
