import type { OpenConversation, Turn } from '../../core.js';
import { NOT_LOADED } from '../../model/turn.js';
import { wasKeyJustPressed } from '../shared/text-field.js';

/** The rest of a long thread is read this long after it opens, so that opening stays quick. */
const READ_AFTER_MS = 3000;
/** Few enough turns to be decoded well within a frame on a slow phone. */
const PAGE = 25;
/** How soon to look again while a reply or the visitor's keys need the page. */
const BUSY_MS = 500;

/** The turns on one side of the window, oldest first, and why some are missing if they are. */
export interface Side {
  readonly turns: readonly Turn[];
  readonly gap?: 'unread' | 'unfetched' | undefined;
}

/**
 * Holds the turns of the branch in view, for what cannot wait for storage. It reads each of them
 * once, a page at a time, while the chat is at rest.
 */
export class BranchCopy {
  readonly #conversation: OpenConversation;
  readonly #onRead: (turns: readonly Turn[]) => void;
  /** By a turn's id, the turn before it, or `null` if this browser has none. */
  readonly #before = new Map<string, Turn | null>();
  #leaf: Turn | undefined;
  #window = '';
  #timer: ReturnType<typeof setTimeout> | undefined;
  #reading: AbortController | undefined;
  /** The visitor is waiting for the reading that is under way. */
  #isUrgent = false;

  constructor(conversation: OpenConversation, onRead: (turns: readonly Turn[]) => void) {
    this.#conversation = conversation;
    this.#onRead = onRead;
  }

  /** Call whenever the conversation's state may have changed. */
  follow(): void {
    const { turns, hasOlder, hasNewer, status } = this.#conversation.state;
    const first = turns[0]?.turn;
    const last = turns.findLast(({ open }) => !open)?.turn;
    // A turn that is added beyond the window shows only in the status.
    const window = [first?.id, first?.parentId, last?.id, hasNewer && status].join();
    if (window === this.#window) return;
    this.#window = window;
    if (!hasOlder && !hasNewer) return this.clear();
    this.#link(turns.flatMap(({ turn, open }) => (open ? [] : turn)));
    if (first && this.#before.get(first.id)?.id !== first.parentId) this.#before.delete(first.id);
    this.#leaf = hasNewer ? undefined : last;
    this.#readIn(READ_AFTER_MS);
  }

  /** Stops reading, and lets go of every turn. */
  clear(): void {
    this.#stop();
    this.#before.clear();
    this.#leaf = undefined;
  }

  /** What is held on each side of the window. Whatever is missing is looked for again at once. */
  take(): { older: Side; newer: Side } {
    const { turns, hasOlder, hasNewer } = this.#conversation.state;
    const [first, last] = [turns[0]?.turn, turns.at(-1)?.turn];
    const path = first && hasOlder ? this.#pathTo(first) : [];
    const older = { turns: path.slice(0, -1), gap: this.#gapIn(path, null) };
    const rest = this.#leaf && hasNewer ? this.#pathTo(this.#leaf, last?.id) : [];
    const gap = hasNewer && rest.length === 0 ? 'unread' : this.#gapIn(rest, last?.id);
    if ((older.gap ?? gap) && !this.#isUrgent) {
      // Sync or the backend may have brought it since.
      for (const { id, parentId } of [...path, ...rest])
        if (this.#before.get(id)?.id !== parentId) this.#before.delete(id);
      this.#readIn(0);
      this.#isUrgent = true;
    }
    return { older, newer: { turns: rest, gap } };
  }

  #gapIn(path: readonly Turn[], startId: string | null | undefined): Side['gap'] {
    const cut = path.find(({ parentId }, at) => parentId !== (path[at - 1]?.id ?? startId));
    return (
      cut && (cut.parentId === NOT_LOADED || this.#before.has(cut.id) ? 'unfetched' : 'unread')
    );
  }

  /** The turns that are known to lead to `last`, with it, from after the one with `afterId`. */
  #pathTo(last: Turn, afterId?: string): Turn[] {
    const path: Turn[] = [];
    let turn: Turn | null | undefined = last;
    for (; turn && turn.id !== afterId; turn = this.#before.get(turn.id)) path.push(turn);
    return path.reverse();
  }

  #link(turns: readonly Turn[]): void {
    for (const [at, turn] of turns.entries()) if (at > 0) this.#before.set(turn.id, turns[at - 1]!);
  }

  #stop(): void {
    clearTimeout(this.#timer);
    this.#reading?.abort();
    this.#isUrgent = false;
  }

  #readIn(milliseconds: number): void {
    this.#stop();
    const { signal } = (this.#reading = new AbortController());
    // After a failure, the paper says that turns are left out, and printing tries again.
    const end = () => void (signal.aborted || this.#stop());
    this.#timer = setTimeout(() => void this.#read(signal).then(end, end), milliseconds);
  }

  async #read(signal: AbortSignal): Promise<void> {
    const readPage = async (beforeId?: string) => {
      while (!this.#isUrgent && !signal.aborted && this.#isBusy())
        await new Promise((resolve) => setTimeout(resolve, BUSY_MS));
      signal.throwIfAborted();
      const page = await this.#conversation.getTurns({ beforeId, limit: PAGE });
      signal.throwIfAborted();
      this.#link(page);
      this.#onRead(page);
      return page.at(-1);
    };
    const leaf = (this.#leaf ??= await readPage());
    if (!leaf) return;
    let oldest = this.#pathTo(leaf)[0]!;
    while (oldest.parentId !== null && !this.#before.has(oldest.id)) {
      this.#before.set(oldest.id, (await readPage(oldest.id)) ?? null);
      oldest = this.#pathTo(oldest)[0]!;
    }
    // What is no longer on the branch may have been deleted.
    const ids = new Set(this.#pathTo(leaf).map(({ id }) => id));
    for (const id of this.#before.keys()) if (!ids.has(id)) this.#before.delete(id);
  }

  #isBusy(): boolean {
    return this.#conversation.state.status === 'streaming' || wasKeyJustPressed();
  }
}
