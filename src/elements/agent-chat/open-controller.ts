import type { ReactiveController } from 'lit';
import { TabMemory } from '../../model/tab-memory.js';
import type { ChatElement } from './chat-element.js';
import { focusedElement, hasFocusWithin } from '../shared/focus.js';

export interface ToggleDetail {
  readonly open: boolean;
}

declare global {
  interface GlobalEventHandlersEventMap {
    'threadkeep-toggle': CustomEvent<ToggleDetail>;
  }
}

/** Marks markup whose `open` is what the chat once was, and not what the page's author wrote. */
const REFLECTED = 'data-open-reflected';

/** Opens and closes a bubble or drawer: remembers it for the tab, moves focus and tells the host. */
export class OpenController implements ReactiveController {
  readonly #chat: ChatElement;
  readonly #focusInside: () => void;
  #wasOpen: boolean;
  #hadFocus = false;
  /** Before the update, in which a modal dialog takes focus. */
  #focused: HTMLElement | undefined;
  /** Whether the next opening is one that takes focus, if that is known. */
  #takesFocus: boolean | undefined;
  #opener: HTMLElement | undefined;

  constructor(chat: ChatElement, focusInside: () => void) {
    this.#chat = chat;
    this.#focusInside = focusInside;
    this.#wasOpen = chat.open;
    // On Back, Turbo and htmx put in a copy of the markup that the page had.
    if (!chat.open || chat.hasAttribute(REFLECTED)) this.#followTab();
    chat.addController(this);
  }

  hostConnected(): void {
    addEventListener('pageshow', this.#onPageShow);
  }

  hostDisconnected(): void {
    removeEventListener('pageshow', this.#onPageShow);
  }

  get isFloating(): boolean {
    return this.#chat.layout === 'bubble' || this.#chat.layout === 'drawer';
  }

  get isClosed(): boolean {
    return this.isFloating && !this.#chat.open;
  }

  /** For the chat's own controls. */
  readonly toggle = (): void => {
    this.#takesFocus = true;
    this.#chat.open = !this.#chat.open;
  };

  hostUpdate(): void {
    this.#hadFocus = hasFocusWithin(this.#chat);
    this.#focused = focusedElement();
  }

  hostUpdated(): void {
    const { open } = this.#chat;
    const hasChanged = open !== this.#wasOpen;
    this.#wasOpen = open;
    if (!this.isFloating) return;
    this.#memory.write(open ? 'open' : null);
    this.#chat.toggleAttribute(REFLECTED, open);
    if (!hasChanged) return;
    if (open) this.#takeFocus();
    else if (this.#hadFocus || this.#takesFocus) this.#returnFocus();
    this.#takesFocus = undefined;
    const detail: ToggleDetail = { open };
    this.#chat.dispatchEvent(
      new CustomEvent('threadkeep-toggle', { detail, bubbles: true, composed: true }),
    );
  }

  /** A page from the back/forward cache is as it was left, whatever the visitor has done since. */
  readonly #onPageShow = ({ persisted }: PageTransitionEvent): void => {
    if (persisted) this.#followTab();
  };

  #followTab(): void {
    const isOpen = this.#memory.read() !== null;
    if (!this.isFloating || isOpen === this.#chat.open) return;
    this.#chat.open = isOpen;
    this.#takesFocus = false;
  }

  get #memory(): TabMemory {
    return new TabMemory('open', this.#chat.agentId ?? '');
  }

  #takeFocus(): void {
    const focused = this.#focused;
    // A host that opens the chat in answer to a click wants focus there. One with a timer does not.
    const isAsked = navigator.userActivation?.isActive && !focused?.matches(':read-write');
    this.#opener = this.#hadFocus ? undefined : focused;
    if (this.#takesFocus ?? isAsked) this.#focusInside();
  }

  #returnFocus(): void {
    const opener = this.#opener?.checkVisibility?.() ? this.#opener : undefined;
    (opener ?? this.#chat.renderRoot.querySelector<HTMLElement>('.launcher'))?.focus();
  }
}
