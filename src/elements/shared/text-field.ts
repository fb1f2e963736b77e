import { css } from 'lit';
import type { OpenConversation } from '../../core.js';
import type { Content } from '../../model/content.js';
import { mediaQuery } from './layout.js';
import { hasFocus } from './focus.js';

/** What came of some files: the parts of those that were taken, and why each other was not. */
export interface Admission {
  readonly taken: readonly Content[];
  readonly refusals: readonly string[];
}

interface Composer extends HTMLElement {
  readonly sendOnEnter?: boolean;
  readonly disabled?: boolean;
  admitFrom?(event: ClipboardEvent | DragEvent): Promise<Admission> | undefined;
}

/** Each conversation's composer, where focus goes when the control that held it is removed. */
export const composers = new WeakMap<OpenConversation, Composer>();

/** About the gap between the keys of someone who types fast. */
const KEY_GAP_MS = 100;
let pressedAt = -Infinity;

/** Whether a key was pressed in one of the kit's fields a moment ago. */
export const wasKeyJustPressed = () => performance.now() - pressedAt < KEY_GAP_MS;

/** Whether a key belongs to an IME. Safari ends the composition first, and leaves only the code. */
export const isComposing = (event: KeyboardEvent) => event.isComposing || event.keyCode === 229;

/** A field's `enterkeyhint`. A phone has no Shift+Enter, so there Enter makes a new line. */
export const enterKeyHint = (composer: Composer | undefined) =>
  !composer?.sendOnEnter && mediaQuery('(pointer:coarse)')?.matches ? 'enter' : 'send';

/** Enter does what the field's hint shows on it. A tablet's keyboard can still send, by a chord. */
export const isSendKey = (event: KeyboardEvent) =>
  event.key === 'Enter' &&
  !event.shiftKey &&
  !isComposing(event) &&
  (event.metaKey || event.ctrlKey || (event.target as HTMLElement).enterKeyHint !== 'enter');

/**
 * Keeps typing from the page's shortcuts, which see only the host and cannot tell that it is a
 * text field. Escape, Tab and chords go through. AltGr, which types, is Control with Alt.
 */
export function containTyping(element: EventTarget): void {
  for (const type of ['keydown', 'keypress', 'keyup']) {
    element.addEventListener(type, contain as EventListener);
  }
}

function contain(event: KeyboardEvent): void {
  // What Enter sends has to show at once.
  if (event.type === 'keydown') pressedAt = event.key === 'Enter' ? -Infinity : performance.now();
  const isChord = event.metaKey || (event.ctrlKey && !event.altKey);
  const isForPage = isChord || event.key === 'Escape' || event.key === 'Tab';
  if (!isForPage || isComposing(event)) event.stopPropagation();
}

/** Undo and redo outlive a new `value`. Browsers drop them only when the field leaves the page. */
export function clearUndoHistory(field: HTMLTextAreaElement | HTMLInputElement | null): void {
  if (!field) return;
  const hadFocus = hasFocus(field);
  field.parentNode?.insertBefore(field, field.nextSibling);
  if (hadFocus) field.focus({ preventScroll: true });
}

/** Without `field-sizing`, a `.field` grows with a hidden copy of its text, from `data-value`. */
export const fieldStyles = css`
  .field {
    display: grid;
    flex: 1;
    min-width: 0;
  }

  .field::after {
    content: attr(data-value) ' ';
    visibility: hidden;
    overflow: hidden;
  }

  .field::after,
  .field textarea {
    grid-area: 1 / 1;
    box-sizing: border-box;
    min-width: 0;
    max-height: min(14em, 35dvh);
    margin: 0;
    padding: 0.25em 0.5em;
    border: 0;
    outline: 0;
    background: none;
    color: inherit;
    font: inherit;
    line-height: 1.5;
    /* One direction for the whole, or an empty line of Arabic has its caret on the left. */
    unicode-bidi: isolate;
    white-space: pre-wrap;
    resize: none;
  }

  @supports (field-sizing: content) {
    .field::after {
      content: none;
    }

    .field textarea {
      field-sizing: content;
    }
  }

  .field ::placeholder {
    color: var(--_muted);
    opacity: 1;
  }
`;
