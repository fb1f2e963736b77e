import type { ReactiveController, ReactiveElement } from 'lit';
import { focusedElement, hasFocusWithin } from '../shared/focus.js';

export type DialogState = 'closed' | 'beside' | 'modal';

/** Keeps the `<dialog>` of a bubble or drawer in its state. A modal one holds the page still. */
export class DialogController implements ReactiveController {
  readonly #host: ReactiveElement;
  readonly #wanted: () => DialogState;
  // A sheet leaves the page's own attributes alone, and suits a strict Content-Security-Policy.
  readonly #scrollLock = new CSSStyleSheet();

  constructor(host: ReactiveElement, wanted: () => DialogState) {
    this.#wanted = wanted;
    (this.#host = host).addController(this);
  }

  /** A dialog that is moved stops being modal. */
  hostConnected(): void {
    this.#host.requestUpdate();
  }

  hostDisconnected(): void {
    this.#lockScroll(false);
  }

  hostUpdated(): void {
    if (!this.#host.isConnected) return;
    const dialog = this.#host.renderRoot.querySelector('dialog');
    const wanted = dialog ? this.#wanted() : 'closed';
    this.#lockScroll(wanted === 'modal');
    if (!dialog || stateOf(dialog) === wanted) return;
    const focused = hasFocusWithin(dialog) ? focusedElement() : undefined;
    if (dialog.matches(':modal')) dialog.close();
    // Unlike `show()`, this takes no focus.
    dialog.open = wanted === 'beside';
    if (wanted === 'modal') {
      dialog.showModal();
      // Not a control, so that a page that loads with the chat open raises no keyboard.
      dialog.querySelector<HTMLElement>('.main:not([inert]), .overlay')?.focus();
    }
    if (wanted !== 'closed') focused?.focus();
  }

  #lockScroll(isLocked: boolean): void {
    const sheets = document.adoptedStyleSheets ?? [];
    if (isLocked === sheets.includes(this.#scrollLock)) return;
    if (!isLocked) return void sheets.splice(sheets.indexOf(this.#scrollLock), 1);
    // The window takes its overflow from the body unless the root has its own.
    const isRootSet = getComputedStyle(document.documentElement).overflow !== 'visible';
    this.#scrollLock.replaceSync(`${isRootSet ? 'html' : 'body'}{overflow:hidden!important}`);
    sheets.push(this.#scrollLock);
  }
}

function stateOf(dialog: HTMLDialogElement): DialogState {
  if (dialog.matches(':modal')) return 'modal';
  return dialog.open ? 'beside' : 'closed';
}
