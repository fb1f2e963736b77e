import type { ReactiveController, ReactiveElement } from 'lit';
import { withAttribute } from '../shared/layout.js';

/** A control keeps its `data-key` when it is drawn anew. */
export const findControl = (root: ParentNode, key: string) =>
  root.querySelector<HTMLElement>(withAttribute('data-key', key));

/** When an update removes the control that has focus, passes focus on. It never takes it. */
export class FocusController implements ReactiveController {
  readonly #host: ReactiveElement;
  readonly #composer: () => HTMLElement | undefined;
  #focused: HTMLElement | null | undefined;

  constructor(host: ReactiveElement, composer: () => HTMLElement | undefined) {
    this.#composer = composer;
    (this.#host = host).addController(this);
  }

  hostUpdate(): void {
    this.#focused = this.#host.shadowRoot?.activeElement as HTMLElement | null;
  }

  hostUpdated(): void {
    const root = this.#host.shadowRoot;
    if (!root || !this.#focused || this.#focused.isConnected || root.activeElement) return;
    const { key } = this.#focused.dataset;
    const twin = key && findControl(root, key);
    const scroller = root.querySelector<HTMLElement>('.scroller');
    // The composer may be missing or disabled.
    for (const heir of [twin, key?.startsWith('load') && scroller, this.#composer(), scroller]) {
      if (!heir) continue;
      heir.focus({ preventScroll: true });
      if (root.activeElement || heir.shadowRoot?.activeElement) return;
    }
  }
}
