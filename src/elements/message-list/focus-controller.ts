import type { ReactiveController, ReactiveElement } from 'lit';
import { withAttribute } from '../shared/layout.js';

/** A control keeps its `data-key` when it is drawn anew. */
export const findControl = (root: ParentNode, key: string) =>
  root.querySelector<HTMLElement>(withAttribute('data-key', key));

const CHANGES = { childList: true, subtree: true, attributeFilter: ['disabled'] };

/**
 * When the control that has focus is removed or disabled, passes focus on. It never takes it. A
 * host's card changes when it likes, so the page is watched and not only the list's own updates.
 */
export class FocusController implements ReactiveController {
  readonly #host: ReactiveElement;
  readonly #composer: () => HTMLElement | undefined;
  #focused: HTMLElement | undefined;
  #observer: MutationObserver | undefined;

  constructor(host: ReactiveElement, composer: () => HTMLElement | undefined) {
    this.#composer = composer;
    (this.#host = host).addController(this);
  }

  hostConnected(): void {
    // Moves within the shadow root are not seen from outside it, and slotted cards' are seen in it.
    this.#host.renderRoot.addEventListener('focusin', this.#watch);
    this.#host.renderRoot.addEventListener('focusout', this.#checkSoon);
  }

  hostUpdated(): void {
    this.#check();
  }

  readonly #watch = (event: Event): void => {
    this.#focused = event.composedPath()[0] as HTMLElement;
    this.#observer ??= new MutationObserver(this.#check);
    for (const root of [this.#host, this.#host.renderRoot, this.#focused.getRootNode()])
      this.#observer.observe(root, CHANGES);
  };

  /** Chromium reports a removal before it happens. */
  readonly #checkSoon = (): void => queueMicrotask(this.#check);

  readonly #check = (): void => {
    const focused = this.#focused;
    if (!focused) return;
    const isGone = !focused.isConnected || focused.matches(':disabled');
    const hasFocus = (focused.getRootNode() as ShadowRoot).activeElement === focused;
    if (hasFocus && !isGone) return;
    this.#focused = undefined;
    this.#observer?.disconnect();
    const { activeElement, body } = this.#host.ownerDocument;
    if (isGone && (hasFocus || activeElement === body)) this.#passOn(focused.dataset.key);
  };

  #passOn(key: string | undefined): void {
    const root = this.#host.shadowRoot!;
    const twin = key && findControl(root, key);
    const scroller = root.querySelector<HTMLElement>('.scroller');
    // The composer may be missing or disabled.
    for (const heir of [twin, key?.startsWith('load') && scroller, this.#composer(), scroller]) {
      if (!heir) continue;
      heir.focus({ preventScroll: true });
      if (root.activeElement === heir || heir.shadowRoot?.activeElement) return;
    }
  }
}
