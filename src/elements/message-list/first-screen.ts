import type { ReactiveElement } from 'lit';
import type { TurnView } from '../../core.js';
import { isContinuation } from '../../model/turn.js';

/** So many turns are drawn first, and then twice as many until they fill the screen. */
const FIRST_TURNS = 4;
/** Long enough for the first screen to be painted, and too short for the reader to scroll. */
const REST_AFTER_MS = 50;

/** Has the end of a thread painted before the turns above it are drawn. */
export class FirstScreen {
  readonly #host: ReactiveElement;
  #count = FIRST_TURNS;
  #isPartial = false;

  constructor(host: ReactiveElement) {
    this.#host = host;
  }

  get isPartial(): boolean {
    return this.#isPartial;
  }

  /** The turns to draw now. They begin where an answer does. */
  of(turns: readonly TurnView[]): readonly TurnView[] {
    // To hold back only a few would save less than drawing twice costs.
    const isLong = turns.length > 2 * this.#count;
    const start = turns.findLastIndex(
      ({ turn }, index) => isLong && index <= turns.length - this.#count && !isContinuation(turn),
    );
    if (start > 0 && !this.#isPartial) setTimeout(() => this.showAll(), REST_AFTER_MS);
    this.#isPartial = start > 0;
    if (this.#isPartial) return turns.slice(start);
    // What has been drawn stays, however the thread grows.
    if (turns.length > 0) this.#count = Infinity;
    return turns;
  }

  /** Call once some of the turns have been laid out. */
  fill({ scrollHeight, clientHeight }: HTMLElement): void {
    if (scrollHeight <= clientHeight) this.#show(2 * this.#count);
  }

  /** Call it sooner for a reader who is to be shown another place than the end. */
  showAll(): void {
    this.#show(Infinity);
  }

  #show(count: number): void {
    this.#count = count;
    queueMicrotask(() => this.#host.requestUpdate());
  }
}
