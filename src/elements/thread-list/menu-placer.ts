import type { ReactiveController, ReactiveElement } from 'lit';

/** The pixels left between a menu and the window's edge. */
const MARGIN = 8;

/** Shows the host's `.menu` in the top layer, beside its row and wholly inside the window. */
export class MenuPlacer implements ReactiveController {
  readonly #host: ReactiveElement;
  // A sheet, since a strict Content-Security-Policy is meant to see no style attribute.
  readonly #sheet = new CSSStyleSheet();
  #shown: AbortController | undefined;

  constructor(host: ReactiveElement) {
    host.shadowRoot?.adoptedStyleSheets?.push(this.#sheet);
    (this.#host = host).addController(this);
  }

  hostUpdated(): void {
    this.#shown?.abort();
    const menu = this.#host.renderRoot.querySelector<HTMLElement>('.menu');
    if (!menu?.isConnected) return;
    menu.togglePopover?.(true);
    const place = () => this.#place(menu);
    const options = { signal: (this.#shown = new AbortController()).signal, capture: true };
    addEventListener('resize', place, options);
    addEventListener('scroll', place, options);
    // A scroll does not leave its shadow root.
    this.#host.renderRoot.addEventListener('scroll', place, options);
    place();
  }

  hostDisconnected(): void {
    this.#shown?.abort();
  }

  #place(menu: HTMLElement): void {
    const row = menu.parentElement?.getBoundingClientRect();
    if (!row) return;
    const within = (start: number, size: number, room: number) =>
      Math.max(MARGIN, Math.min(start, room - size - MARGIN));
    const { offsetWidth: width, offsetHeight: height } = menu;
    const fitsBelow = row.bottom + height + MARGIN <= innerHeight;
    const top = within(fitsBelow ? row.bottom : row.top - height, height, innerHeight);
    const left = within(
      menu.matches(':dir(rtl)') ? row.left : row.right - width,
      width,
      innerWidth,
    );
    this.#sheet.replaceSync(`.menu{--_menu-top:${top}px;--_menu-left:${left}px}`);
  }
}
