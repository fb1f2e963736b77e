import type { ReactiveController, ReactiveElement } from 'lit';
import type { ConversationState, OpenConversation } from '../../core.js';
import { TabMemory } from '../../model/tab-memory.js';
import { findTurn } from './announcer.js';
import type { ScrollController } from './scroll-controller.js';

/** The turn at the top of the view, and how many pixels of it are above that. */
type Place = readonly [turnId: string, offset: number];

const READERS_EVENTS = ['wheel', 'pointerdown', 'keydown'];

/** Brings a reader who had scrolled up back to their place after a reload. */
export class ReadingPlace implements ReactiveController {
  readonly #host: ReactiveElement;
  readonly #conversation: OpenConversation;
  readonly #scroll: ScrollController;
  /** Missing until the thread has been drawn. */
  #memory: TabMemory | undefined;
  #scroller: HTMLElement | undefined;
  /** The place to go back to, until it is reached or the reader goes elsewhere. */
  #wanted: Place | undefined;
  #isReading = false;
  #hasScrolled = false;
  #isScrolling = false;

  constructor(host: ReactiveElement, conversation: OpenConversation, scroll: ScrollController) {
    this.#conversation = conversation;
    this.#scroll = scroll;
    (this.#host = host).addController(this);
  }

  /** Whether the page before this one left a place to go back to. */
  get isRemembered(): boolean {
    return this.#findMemory().read() !== null;
  }

  hostConnected(): void {
    // A phone may end a hidden page without a `pagehide`.
    document.addEventListener('visibilitychange', this.#save);
    addEventListener('pagehide', this.#save);
    for (const type of READERS_EVENTS)
      this.#host.addEventListener(type, this.#giveUp, { passive: true });
  }

  hostDisconnected(): void {
    document.removeEventListener('visibilitychange', this.#save);
    removeEventListener('pagehide', this.#save);
    for (const type of READERS_EVENTS) this.#host.removeEventListener(type, this.#giveUp);
  }

  /** A thread that is chosen again later opens at its end. */
  leave(): void {
    this.hostDisconnected();
    this.#host.removeController(this);
    this.#memory?.write(null);
  }

  /** Call whenever the list has been drawn, scrolled or resized. Says whether it is on its way back. */
  follow(scroller: HTMLElement, state: ConversationState): boolean {
    if (state.status === 'restoring' || this.#isScrolling) return this.#isScrolling;
    if (!this.#memory) this.#recall(scroller, state);
    if (state.revealed || (this.#hasScrolled && this.#scroll.isFollowing)) this.#giveUp();
    if (!this.#wanted) return false;
    const [turnId, offset] = this.#wanted;
    const turn = findTurn(scroller, turnId);
    if (!turn) return this.#isReading;
    const top = turn.offsetTop + Math.min(offset, turn.offsetHeight);
    this.#hasScrolled = this.#isScrolling = true;
    this.#scroll.scrollTo(top);
    this.#isScrolling = false;
    // A long answer is drawn over several frames, so the place may not be there yet.
    if (offset <= turn.offsetHeight && Math.abs(scroller.scrollTop - top) <= 1) this.#giveUp();
    return false;
  }

  #recall(scroller: HTMLElement, { hasOlder }: ConversationState): void {
    this.#scroller = scroller;
    this.#memory = this.#findMemory();
    this.#wanted = (JSON.parse(this.#memory.read() ?? 'null') as Place | null) ?? undefined;
    this.#memory.write(null);
    const [turnId] = this.#wanted ?? [];
    if (turnId === undefined || findTurn(scroller, turnId)) return;
    if (!hasOlder) return this.#giveUp();
    this.#isReading = true;
    // The view says why if the turns cannot be read.
    const moved = this.#conversation.opened.then(({ viewer }) => viewer.move('around', turnId));
    void Promise.allSettled([moved]).then(() => {
      this.#isReading = false;
      if (!this.#conversation.state.turns.some(({ turn }) => turn.id === turnId)) this.#giveUp();
    });
  }

  #findMemory(): TabMemory {
    return new TabMemory('reading', this.#conversation.threadId);
  }

  readonly #giveUp = (): void => {
    this.#wanted = undefined;
  };

  readonly #save = (): void => {
    const place = this.#wanted ?? this.#measure();
    this.#memory?.write(place ? JSON.stringify(place) : null);
  };

  #measure(): Place | undefined {
    const scroller = this.#scroller;
    if (!scroller?.clientHeight || (!this.#scroll.isAway && this.#scroll.hasEnd)) return undefined;
    const turn = [...scroller.querySelectorAll<HTMLElement>('.column > .turn')].find(
      ({ offsetTop, offsetHeight }) => offsetTop + offsetHeight > scroller.scrollTop,
    );
    return turn && [turn.dataset.turn!, scroller.scrollTop - turn.offsetTop];
  }
}
