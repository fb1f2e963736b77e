import type { ReactiveController } from 'lit';
import { TabMemory } from '../../model/tab-memory.js';
import type { ChatElement } from './chat-element.js';
import { focusedElement } from './focused-element.js';

export interface ToggleDetail {
  readonly open: boolean;
}

declare global {
  interface GlobalEventHandlersEventMap {
    'threadkeep-toggle': CustomEvent<ToggleDetail>;
  }
}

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
    if (this.isFloating && !chat.open && this.#memory.read()) {
      chat.open = true;
      this.#takesFocus = false;
    }
    chat.addController(this);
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
    this.#hadFocus = this.#chat.matches(':focus-within');
    this.#focused = focusedElement();
  }

  hostUpdated(): void {
    const { open } = this.#chat;
    const hasChanged = open !== this.#wasOpen;
    this.#wasOpen = open;
    if (!this.isFloating) return;
    this.#memory.write(open ? 'open' : null);
    if (!hasChanged) return;
    if (open) this.#takeFocus();
    else if (this.#hadFocus || this.#takesFocus) this.#returnFocus();
    this.#takesFocus = undefined;
    const detail: ToggleDetail = { open };
    this.#chat.dispatchEvent(
      new CustomEvent('threadkeep-toggle', { detail, bubbles: true, composed: true }),
    );
  }

  get #memory(): TabMemory {
    return new TabMemory('open', this.#chat.agentId ?? '');
  }

  #takeFocus(): void {
    const focused = this.#focused;
    // A host that opens the chat in answer to a click wants focus there. One with a timer does not.
    const isAsked = navigator.userActivation.isActive && !focused?.matches(':read-write');
    this.#opener = this.#hadFocus ? undefined : focused;
    if (this.#takesFocus ?? isAsked) this.#focusInside();
  }

  #returnFocus(): void {
    const opener = this.#opener?.checkVisibility() ? this.#opener : undefined;
    (opener ?? this.#chat.renderRoot.querySelector<HTMLElement>('.launcher'))?.focus();
  }
}
