import { around } from './layout.js';

/** The element that has focus, however deep in shadow roots. */
export function focusedElement(): HTMLElement | undefined {
  let focused = document.activeElement;
  while (focused?.shadowRoot?.activeElement) focused = focused.shadowRoot.activeElement;
  return focused && focused !== document.body ? (focused as HTMLElement) : undefined;
}

/** Under jsdom the selector alone throws, once a chat has been removed with focus in it. */
export const hasFocus = (element: Element | null | undefined): boolean =>
  Boolean(document.activeElement && element?.matches(':focus'));

/** Unlike Chromium's `:focus-within`, this sees into an open popover or a modal dialog. */
export function hasFocusWithin(element: Element | null | undefined): boolean {
  let box: Element | undefined = focusedElement();
  if (!hasFocus(box)) return false;
  while (box && box !== element) box = around(box);
  return box !== undefined;
}
