// Under jsdom, once a chat has been removed with focus in it, there is no active element and these
// selectors throw.

export const hasFocus = (element: Element | null | undefined): boolean =>
  Boolean(document.activeElement && element?.matches(':focus'));

export const hasFocusWithin = (element: Element | null | undefined): boolean =>
  Boolean(document.activeElement && element?.matches(':focus-within'));
