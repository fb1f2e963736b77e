import { css, html, nothing, type ReactiveElement } from 'lit';
import type { ConversationState, OpenConversation } from '../../core.js';
import { PAGING_STRINGS } from '../localize/english/paging.js';
import type { Locale } from '../localize/locale.js';
import { findTurn } from './announcer.js';
import { FirstScreen } from './first-screen.js';
import { markWords } from './found-words.js';
import { ReadingPlace } from './reading-place.js';
import type { ScrollController } from './scroll-controller.js';

/** In pixels: how near an edge asks for more turns, and the room left above a revealed one. */
const NEAR_EDGE = 600;
const HEADROOM = 32;
/** With more turns than this, a page that is loaded at one edge pushes turns out at the other. */
const NEARLY_FULL = 75;
const REVEAL_MS = 2500;

export const pagerStyles = css`
  .page {
    display: flex;
    margin: 0.5em auto;
    font-size: 0.875em;
  }

  .revealed {
    border-radius: var(--_radius);
    outline: 2px solid var(--_accent);
    outline-offset: 0.4em;
  }

  ::highlight(threadkeep-found) {
    background-color: Mark;
    color: MarkText;
  }
`;

/** Moves the window on a thread that is too long to draw whole. */
export class Pager {
  /** The turn at the edge where more were last asked for, so that a failure is not a loop. */
  #edge: unknown;
  #revealed: ConversationState['revealed'];
  #marking: AbortController | undefined;
  readonly #place: ReadingPlace;
  readonly firstScreen: FirstScreen;

  constructor(
    readonly conversation: OpenConversation,
    readonly scroll: ScrollController,
    host: ReactiveElement,
  ) {
    this.#place = new ReadingPlace(host, conversation, scroll);
    this.firstScreen = new FirstScreen(host);
  }

  /** Call when the list goes on to another thread. */
  leave(): void {
    this.#place.leave();
  }

  /** For the keyboard and screen readers, and for when loading has failed. */
  renderButton(command: 'loadOlder' | 'loadNewer', state: ConversationState, locale: Locale) {
    if (!(command === 'loadOlder' ? state.hasOlder : state.hasNewer)) return nothing;
    const load = () => this.conversation[command]();
    return html`<button class="button page" part="button" data-key=${command} @click=${load}>
      ${locale.words(PAGING_STRINGS)[command]}
    </button>`;
  }

  /** Call whenever the list has been drawn, scrolled or resized. */
  follow(scroller: HTMLElement, state: ConversationState): void {
    if (this.firstScreen.isPartial) {
      const isElsewhere = state.revealed || state.hasNewer || this.#place.isRemembered;
      return isElsewhere ? this.firstScreen.showAll() : this.firstScreen.fill(scroller);
    }
    if (this.#place.follow(scroller, state)) return;
    const { revealed, turns } = state;
    const turn = revealed !== this.#revealed && revealed && findTurn(scroller, revealed.turnId);
    if (turn) {
      this.#revealed = revealed;
      turn.classList.add('revealed');
      setTimeout(() => turn.classList.remove('revealed'), REVEAL_MS);
      this.#marking?.abort();
      this.scroll.scrollTo(turn.offsetTop - HEADROOM);
      if (revealed.query) this.#mark(scroller, turn, revealed.query);
      return;
    }

    const { scrollTop, scrollHeight, clientHeight } = scroller;
    // Folded turns take no room. With both edges near, each load would call for the opposite one.
    if (turns.length > NEARLY_FULL && scrollHeight - clientHeight < 2 * NEAR_EDGE) return;
    const wantsOlder = state.hasOlder && scrollTop < NEAR_EDGE;
    const wantsNewer = state.hasNewer && scrollHeight - clientHeight - scrollTop < NEAR_EDGE;
    const edge = wantsOlder ? turns[0] : wantsNewer && turns.at(-1);
    if (edge && edge !== this.#edge)
      void this.conversation[wantsOlder ? 'loadOlder' : 'loadNewer']();
    this.#edge = edge;
  }

  /** Marks a search's words, and keeps the best of them in view until the reader takes over. */
  #mark(scroller: HTMLElement, turn: HTMLElement, query: string): void {
    const marking = (this.#marking = new AbortController());
    const { signal } = marking;
    let isSteering = true;
    for (const type of ['wheel', 'pointerdown', 'keydown']) {
      scroller.addEventListener(type, () => (isSteering = false), { signal, passive: true });
    }
    const removal = new MutationObserver(() => turn.isConnected || marking.abort());
    removal.observe(turn.parentNode!, { childList: true });
    signal.addEventListener('abort', () => removal.disconnect());
    markWords(turn, query, signal, (best) => {
      if (best && isSteering) this.#showRange(scroller, best);
    });
  }

  #showRange(scroller: HTMLElement, range: Range): void {
    if (!scroller.clientHeight) return;
    const word = range.getBoundingClientRect();
    const view = scroller.getBoundingClientRect();
    // Code and tables scroll sideways by themselves.
    for (
      let box = range.startContainer.parentElement;
      box && box !== scroller;
      box = box.parentElement
    ) {
      const { left, right } = box.getBoundingClientRect();
      const { x, width } = range.getBoundingClientRect();
      if (x < left || x + width > right) box.scrollBy(x + width / 2 - (left + right) / 2, 0);
    }
    if (word.top >= view.top && word.bottom <= view.bottom - HEADROOM) return;
    this.scroll.scrollTo(scroller.scrollTop + word.top - view.top - view.height / 3);
  }
}
