import type { ReactiveController, ReactiveElement } from 'lit';
import { mediaQuery } from '../shared/layout.js';

/** Where a bubble or drawer has no room to float: a phone either way up, or a zoomed window. */
const SMALL_SCREEN = '(max-width: 36em), (max-height: 30em)';

/** Tells a floating panel whether to fill the screen, and how much of it a keyboard covers. */
export class ViewportController implements ReactiveController {
  readonly #host: ReactiveElement;
  readonly #small = mediaQuery(SMALL_SCREEN);
  // A sheet, since a strict Content-Security-Policy is meant to see no style attribute.
  readonly #sheet = new CSSStyleSheet();
  #connection: AbortController | undefined;
  #rule = '';

  constructor(host: ReactiveElement) {
    host.shadowRoot?.adoptedStyleSheets?.push(this.#sheet);
    (this.#host = host).addController(this);
  }

  get isSmall(): boolean {
    return this.#small?.matches ?? false;
  }

  hostConnected(): void {
    const { signal } = (this.#connection = new AbortController());
    this.#small?.addEventListener('change', () => this.#host.requestUpdate(), { signal });
    globalThis.visualViewport?.addEventListener('resize', this.#measure, { signal });
    globalThis.visualViewport?.addEventListener('scroll', this.#measure, { signal });
    this.#measure();
  }

  hostDisconnected(): void {
    this.#connection?.abort();
  }

  readonly #measure = (): void => {
    const { visualViewport } = globalThis;
    if (!visualViewport) return;
    const { offsetTop, height, scale } = visualViewport;
    // A pinch shrinks the viewport too, and then the panel should stay as it is.
    const rule =
      Math.abs(scale - 1) < 0.01 ? `.threadkeep{--_top:${offsetTop}px;--_height:${height}px}` : '';
    if (rule !== this.#rule) this.#sheet.replaceSync((this.#rule = rule));
  };
}
