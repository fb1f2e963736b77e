import type { ReactiveController, ReactiveElement } from 'lit';
import { sizeObserver } from '../shared/layout.js';
import { hasFocusWithin } from '../shared/focus.js';

// TypeScript's own library lacks it.
declare class CloseWatcher extends EventTarget {
  destroy(): void;
}

/** The narrowest panel, in ems, that has its threads beside the conversation. */
const WIDE_EMS = 48;

/** Shows the threads as a sidebar in a wide panel, and on request as an overlay in a narrow one. */
export class SidebarController implements ReactiveController {
  isWide = false;
  /** Another panel is open, beside the conversation or over it. */
  isCrowded = false;

  readonly #host: ReactiveElement;
  readonly #observer = sizeObserver(([entry]) => entry && this.#measure(entry));
  #panel: Element | null = null;
  #closeWatcher: CloseWatcher | undefined;
  #isCollapsed = false;
  #wasCollapsed = false;
  #isOverlaid = false;
  #hadFocus = false;
  #hasToggled = false;

  constructor(host: ReactiveElement) {
    (this.#host = host).addController(this);
  }

  get isShown(): boolean {
    return this.isWide ? !this.#isCollapsed : this.#isOverlaid;
  }

  get isOverlay(): boolean {
    return this.#isOverlaid;
  }

  readonly toggle = (): void => {
    if (this.isWide) this.#isCollapsed = !this.#isCollapsed;
    else this.#isOverlaid = !this.#isOverlaid;
    this.#hasToggled = true;
    this.#host.requestUpdate();
  };

  /** Collapses the sidebar while another panel is open, and then puts it back as it was. */
  readonly makeRoom = (isCrowded: boolean): void => {
    if (isCrowded === this.isCrowded) return;
    if (isCrowded) this.#wasCollapsed = this.#isCollapsed;
    this.#isCollapsed = isCrowded || this.#wasCollapsed;
    this.isCrowded = isCrowded;
    this.#host.requestUpdate();
  };

  /** Closes the overlay for a caller that will place focus itself. */
  dismiss(): void {
    this.#isOverlaid = false;
    this.#host.requestUpdate();
  }

  hostConnected(): void {
    this.#host.requestUpdate();
  }

  hostDisconnected(): void {
    this.#observer?.disconnect();
    this.#panel = null;
    this.#watchForClose(false);
  }

  hostUpdate(): void {
    this.#hadFocus = hasFocusWithin(this.#find('.sidebar'));
  }

  hostUpdated(): void {
    const panel = this.#host.isConnected ? this.#find('.panel') : null;
    if (panel !== this.#panel) this.#observer?.disconnect();
    if (panel && panel !== this.#panel) this.#observer?.observe(panel);
    this.#panel = panel;
    this.#watchForClose(this.isOverlay && panel?.inert === false);
    if (this.#hasToggled && this.isOverlay) this.#find('.sidebar')?.focus();
    else if (!this.isShown && (this.#hadFocus || this.#hasToggled)) {
      this.#find('.threads-toggle')?.focus();
    }
    this.#hasToggled = false;
  }

  /** Has a phone's Back close the overlay, where the browser can. */
  #watchForClose(isWatching: boolean): void {
    if (!isWatching) {
      this.#closeWatcher?.destroy();
      this.#closeWatcher = undefined;
    } else if (!this.#closeWatcher && typeof CloseWatcher === 'function') {
      this.#closeWatcher = new CloseWatcher();
      this.#closeWatcher.addEventListener('close', this.toggle);
    }
  }

  #measure({ target, contentRect }: ResizeObserverEntry): void {
    const isWide = contentRect.width >= WIDE_EMS * parseFloat(getComputedStyle(target).fontSize);
    if (isWide === this.isWide) return;
    this.isWide = isWide;
    this.dismiss();
  }

  #find(selector: string): HTMLElement | null {
    return this.#host.renderRoot.querySelector(selector);
  }
}
