import type { ReactiveController, ReactiveElement } from 'lit';
import { withAttribute } from '../shared/layout.js';

/** The `data-key` of the button after the last row. */
export const MORE_KEY = 'more';

/**
 * Keeps focus on a control, known by its `data-key`, when an update moves it, and hands focus to
 * the row that takes its place when an update removes it.
 */
export class FocusKeeper implements ReactiveController {
  readonly #host: ReactiveElement;
  #wanted: string | undefined;
  #held: { key: string | undefined; row: number } | undefined;

  constructor(host: ReactiveElement) {
    (this.#host = host).addController(this);
  }

  /** Focuses a control after the next update. */
  moveTo(key: string): void {
    this.#wanted = key;
    this.#host.requestUpdate();
  }

  hostUpdate(): void {
    const focused = this.#host.shadowRoot?.activeElement as HTMLElement | null;
    const row = this.#rows().findIndex((row) => row.contains(focused));
    this.#held = focused ? { key: focused.dataset.key, row } : undefined;
  }

  hostUpdated(): void {
    const wanted = this.#wanted;
    this.#wanted = undefined;
    const rows = this.#rows();
    // New rows push Show more out of view, so the first of them takes focus from it.
    const isPushedAway = this.#held?.key === MORE_KEY && this.#held.row < rows.length - 1;
    const isLost = this.#held && !this.#host.shadowRoot?.activeElement;
    if (!wanted && !isLost && !isPushedAway) return;
    const row = rows[Math.min(this.#held?.row ?? -1, rows.length - 1)];
    const key = wanted ?? (isPushedAway ? undefined : this.#held?.key);
    const heir = this.#find(key) ?? row?.querySelector('button') ?? this.#find('new');
    heir?.focus();
    if (!wanted) return;
    if (heir instanceof HTMLInputElement) heir.select();
  }

  #find(key = ''): HTMLElement | null {
    return this.#host.renderRoot.querySelector(withAttribute('data-key', key));
  }

  #rows(): Element[] {
    return [...this.#host.renderRoot.querySelectorAll('.row')];
  }
}

/** Moves focus among `items` if the key is an arrow, Home or End. */
export function moveAmong(items: readonly HTMLElement[], index: number, event: KeyboardEvent) {
  const to = { ArrowDown: index + 1, ArrowUp: index - 1, Home: 0, End: -1 }[event.key];
  if (to === undefined || event.altKey || event.ctrlKey || event.metaKey) return;
  event.preventDefault();
  items.at(to % items.length)?.focus();
}
