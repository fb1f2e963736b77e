// A team's tests run the elements in jsdom, which lays nothing out and lacks all that depends on
// layout. There the elements act as on a screen that never changes.

/** Gives nothing where no box has a size. */
export const sizeObserver = (onResize: ResizeObserverCallback): ResizeObserver | undefined =>
  globalThis.ResizeObserver && new ResizeObserver(onResize);

/** Gives nothing where there is no screen. */
export const mediaQuery = (query: string): MediaQueryList | undefined =>
  globalThis.matchMedia?.(query);

/** The next box out, through slots and shadow roots. */
export const around = (element: Element): Element | undefined =>
  element.assignedSlot ?? element.parentElement ?? (element.parentNode as ShadowRoot | null)?.host;

/** A selector for an attribute's exact value, whatever characters that holds. */
export function withAttribute(name: string, value: string): string {
  const escape = (character: string) => `\\${character.charCodeAt(0).toString(16)} `;
  return `[${name}="${value.replace(/["\\\n\r\f]/g, escape)}"]`;
}
