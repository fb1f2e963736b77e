import { isAnswering, nextAction } from '../agent/next-action.js';
import { backoff } from '../model/backoff.js';
import { hasCode, toErrorInfo } from '../model/errors.js';
import { Queue } from '../model/queue.js';
import { later } from '../model/timers.js';
import type { Pulled } from '../owners/owner.js';
import type { OwnerLink } from './owner-link.js';
import { isOnline } from './page.js';
import type { Viewer } from './viewer.js';

/** While the thread's end may yet change, the owner is asked again this often. */
const RETRIES = 8;
const BACKOFF = { first: 750, longest: 60_000 };

interface PullsParts {
  readonly link: OwnerLink;
  readonly threadId: string;
  readonly viewer: Viewer;
  /** Whether the id came from outside this browser. */
  readonly isNamed: () => boolean;
  /** Aborts when the thread leaves the view. */
  readonly signal: AbortSignal;
  readonly onError: (error: unknown) => void;
}

/** Asks the owner for the pages of the thread in view, one at a time. The view says why that fails. */
export class Pulls {
  readonly #parts: PullsParts;
  readonly #queue = new Queue();
  #waiting: Promise<void> | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;

  constructor(parts: PullsParts) {
    this.#parts = parts;
    parts.signal.addEventListener('abort', () => clearTimeout(this.#timer));
  }

  newest(attempt = 0): Promise<void> {
    clearTimeout(this.#timer);
    // Calls made before the pull starts share it.
    return (this.#waiting ??= this.#queue.add(async () => {
      this.#waiting = undefined;
      await this.#parts.viewer.settled();
      const { isUnsettled } = this.#isTimeToAsk ? await this.#pull() : { isUnsettled: false };
      if (!isUnsettled || attempt === RETRIES || this.#parts.signal.aborted || this.#waiting)
        return;
      this.#timer = later(backoff(attempt, BACKOFF), () => void this.newest(attempt + 1));
    }));
  }

  /** Call after the window has moved back, to check and extend what it shows. */
  async older(): Promise<void> {
    const { viewer } = this.#parts;
    const [oldest] = viewer.view.snapshot?.turns ?? [];
    if (!oldest) return;
    if (viewer.view.stale) await this.newest();
    const { hasGrown } = await this.#queue.add(() => this.#pull(oldest.turn.at));
    if (hasGrown) await viewer.move('older');
  }

  /** The end of a reply is the time to ask again, and what is cached has to do while offline. */
  get #isTimeToAsk(): boolean {
    const { link, viewer, signal } = this.#parts;
    const { snapshot, unreadable } = viewer.view;
    if (!snapshot || unreadable || signal.aborted || !link.isActive) return false;
    const { leaf, open, work } = snapshot;
    const isAtWork = open ?? (work?.order && isAnswering(nextAction(snapshot, () => true)));
    return !isAtWork && (!leaf || isOnline());
  }

  async #pull(before?: number): Promise<Pulled> {
    const { link, threadId, viewer, isNamed, signal, onError } = this.#parts;
    try {
      const owner = await link.owner();
      const page = { before, anchor: viewer.view.snapshot?.anchor, isNamed: isNamed(), signal };
      const pulled = await owner.pull(link.workspace.idOf(threadId), page);
      await viewer.settled();
      viewer.tell({ type: 'pulled' });
      return pulled;
    } catch (error) {
      if (signal.aborted) return {};
      const isNews = !viewer.view.stale && !hasCode(error, 'other-user');
      await viewer.settled();
      viewer.tell({ type: 'pulled', error: toErrorInfo(error) });
      if (isNews) onError(error);
      return { isUnsettled: true };
    }
  }
}
