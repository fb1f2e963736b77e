import type { ReactiveController, ReactiveElement } from 'lit';
import { sizeObserver } from '../shared/layout.js';
import { findControl } from './focus-controller.js';

/** How many pixels from the end count as being there. */
const AT_END = 32;
const BLOCKS = '.answer > .markdown :is(p, li, pre, tr)';

/** How far down the scroller's content an element begins. */
const topOf = ({ offsetTop, offsetParent: parent }: HTMLElement): number =>
  offsetTop + (parent && !parent.matches('.scroller') ? topOf(parent as HTMLElement) : 0);

/** The block at `top`, since a picture that loads higher up in a long answer does not move its turn. */
function blockAt(turn: HTMLElement | undefined, top: number): HTMLElement[] {
  const blocks = turn?.querySelectorAll<HTMLElement>(BLOCKS) ?? [];
  let [above, below] = [-1, blocks.length];
  while (below - above > 1) {
    const middle = (above + below) >> 1;
    if (topOf(blocks[middle]!) <= top) above = middle;
    else below = middle;
  }
  return above < 0 ? [] : [blocks[above]!];
}

/**
 * Keeps the host's `.scroller` at its end or, once the reader has scrolled up, keeps what is being
 * read still. It does its own anchoring, since browsers do theirs differently or not at all.
 */
export class ScrollController implements ReactiveController {
  isFollowing = true;
  /** There is more below than the reader can see. */
  isAway = false;
  /** Whether the last turn drawn is the last there is. Only that one is followed. */
  hasEnd = true;
  readonly #host: ReactiveElement;
  readonly #onSettle: (scroller: HTMLElement) => void;
  #scroller: HTMLElement | undefined;
  #observer: ResizeObserver | undefined;
  #top = 0;
  /** The block at the top and the turns in view, and where each was. The first that remains is held still. */
  #anchors: [HTMLElement, number][] = [];
  /** The control that is held still in their place, by its `data-key`, and where it was on screen. */
  #held: { readonly key: string; readonly top: number } | undefined;

  constructor(host: ReactiveElement, onSettle: (scroller: HTMLElement) => void) {
    this.#onSettle = onSettle;
    (this.#host = host).addController(this);
  }

  hostDisconnected(): void {
    this.#observer?.disconnect();
    this.#scroller = undefined;
  }

  hostConnected(): void {
    this.#host.requestUpdate();
  }

  hostUpdate(): void {
    this.#track();
  }

  hostUpdated(): void {
    if (!this.#scroller && this.#host.isConnected) {
      const scroller = this.#host.renderRoot.querySelector<HTMLElement>('.scroller')!;
      this.#observer = sizeObserver(() => this.#settle());
      for (const box of [scroller, ...scroller.children]) this.#observer?.observe(box);
      this.#scroller = scroller;
      // The observer reports before the first paint. To measure now would lay the page out twice.
      if (this.#top === 0) return;
      // An element that is moved forgets how far it was scrolled.
      scroller.scrollTop = this.#top;
    }
    this.#settle();
  }

  readonly onScroll = (): void => {
    this.#track();
    this.#settle();
  };

  /** A wheel says so before it scrolls, which a reply that grows each frame would undo. */
  readonly onWheel = {
    passive: true,
    handleEvent: ({ deltaY }: WheelEvent) => {
      if (deltaY < 0 && this.#top > 0) this.isFollowing = false;
    },
  };

  /** Keeps a control under the pointer while what is above it changes, until the reader scrolls. */
  hold(control: HTMLElement): void {
    const { key } = control.dataset;
    this.isFollowing = false;
    this.#held = key ? { key, top: control.getBoundingClientRect().top } : undefined;
  }

  scrollTo(top: number): void {
    this.isFollowing = false;
    this.#held = undefined;
    this.#anchors = [];
    this.#scroller?.scrollTo?.(0, top);
    this.#settle();
  }

  /** Learns from where the reader has scrolled since the last look. */
  #track(): void {
    if (!this.#scroller?.clientHeight) return;
    const { scrollTop, scrollHeight, clientHeight } = this.#scroller;
    const below = scrollHeight - clientHeight - scrollTop;
    // Content that shrinks also scrolls up, but stays at the end.
    if (scrollTop < this.#top && below > 1) this.isFollowing = false;
    if (scrollTop > this.#top && below < AT_END && this.hasEnd) this.isFollowing = true;
    if (this.isFollowing || (scrollTop !== this.#top && below > 1)) this.#held = undefined;
    this.#top = scrollTop;
  }

  #settle(): void {
    const scroller = this.#scroller;
    if (!scroller?.clientHeight) return;
    const { scrollHeight, clientHeight } = scroller;
    const end = scrollHeight - clientHeight;
    const isPinned = this.isFollowing && this.hasEnd;
    // Setting it needlessly would end a fling.
    if (isPinned) {
      if (end - scroller.scrollTop >= 1) scroller.scrollTop = end;
    } else this.#keepStill(scroller);

    const top = (this.#top = scroller.scrollTop);
    const turns = isPinned ? [] : scroller.querySelectorAll<HTMLElement>(':scope > * > .turn');
    const inView = [...turns].filter((turn) => turn.offsetTop + turn.offsetHeight > top);
    this.#anchors = [...blockAt(inView[0], top), ...inView].map((each) => [each, topOf(each)]);
    const isAway = end - top > AT_END;
    if (isAway !== this.isAway) queueMicrotask(() => this.#host.requestUpdate());
    this.isAway = isAway;
    this.#onSettle(scroller);
  }

  #keepStill(scroller: HTMLElement): void {
    const held = this.#held;
    const control = held && findControl(scroller, held.key);
    const [anchor, offset = 0] = this.#anchors.find(([each]) => each.offsetParent) ?? [];
    if (control) scroller.scrollTop += control.getBoundingClientRect().top - held.top;
    else if (anchor && topOf(anchor) !== offset)
      scroller.scrollTop = this.#top + topOf(anchor) - offset;
  }
}
