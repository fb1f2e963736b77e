import { css, html, nothing, type ReactiveController, type ReactiveElement } from 'lit';
import type { OpenConversation } from '../../core.js';
import { quotationIn, toQuotation } from '../../model/quotation.js';
import { BLOCK_STRINGS } from '../localize/english/blocks.js';
import type { Locale } from '../localize/locale.js';
import { composers } from '../shared/text-field.js';
import { passageOf, selectionIn } from './passage.js';
import { hasFocus } from '../shared/focus.js';

export const quoteOfferStyles = css`
  .quote {
    position: absolute;
    z-index: 1;
    border-color: var(--_muted);
    font-size: 0.875em;
    white-space: nowrap;
    box-shadow: 0 2px 8px #0003;
    -webkit-user-select: none;
    user-select: none;
  }

  @media print {
    .quote {
      display: none;
    }
  }
`;

/** In pixels. A finger's selection has handles below it, and the system's menu above. */
const GAP = { mouse: 6, touch: 28 };

/** Offers to ask about the text that is selected in an answer, and puts it in the draft. */
export class QuoteOffer implements ReactiveController {
  readonly #host: ReactiveElement;
  readonly #conversation: () => OpenConversation | undefined;
  #connection: AbortController | undefined;
  #offer: { readonly range: Range; readonly text: string } | undefined;
  /** A button that appeared under a dragging mouse would disturb the selection. */
  #isDragging = false;
  /** A tap on the button may clear the selection before its click comes. */
  #isPressed = false;
  #isTouch = false;
  #wasReached = false;

  constructor(host: ReactiveElement, conversation: () => OpenConversation | undefined) {
    this.#conversation = conversation;
    (this.#host = host).addController(this);
  }

  hostConnected(): void {
    const options = { signal: (this.#connection = new AbortController()).signal, capture: true };
    document.addEventListener('selectionchange', () => this.#look(), options);
    document.addEventListener('keydown', (event) => this.#onKeyDown(event), options);
    for (const type of ['pointerdown', 'pointerup', 'pointercancel'] as const) {
      document.addEventListener(type, (event) => this.#onPointer(event), options);
    }
    this.#host.renderRoot.addEventListener('scroll', () => this.hostUpdated(), options);
  }

  hostDisconnected(): void {
    this.#connection?.abort();
    this.#offer = undefined;
  }

  /** Puts the button under the selection, and inside the list. */
  hostUpdated(): void {
    const button = this.#offer && this.#button;
    if (!button?.offsetParent) return;
    const box = button.offsetParent.getBoundingClientRect();
    const { left, width, top, bottom } = this.#offer!.range.getBoundingClientRect();
    const within = (at: number, room: number) => `${Math.max(4, Math.min(at, room - 4))}px`;
    const { offsetWidth, offsetHeight, style } = button;
    const gap = GAP[this.#isTouch ? 'touch' : 'mouse'];
    style.left = within(left - box.left + (width - offsetWidth) / 2, box.width - offsetWidth);
    style.top = within(bottom - box.top + gap, box.height - offsetHeight);
    style.visibility = bottom <= box.top || top >= box.bottom ? 'hidden' : '';
  }

  render(locale: Locale) {
    // A range collapses when its turn leaves the list.
    if (!this.#offer || this.#offer.range.collapsed || !this.#composer) return nothing;
    return html`<button
      type="button"
      class="button quote"
      part="button quote"
      @mousedown=${keepSelection}
      @click=${() => this.#quote()}
    >
      ${locale.words(BLOCK_STRINGS).askAbout}
    </button>`;
  }

  get #button(): HTMLElement | null {
    return this.#host.renderRoot.querySelector('button.quote');
  }

  /** None unless the visitor can write in it. */
  get #composer(): HTMLElement | undefined {
    const conversation = this.#conversation();
    const composer = conversation && composers.get(conversation);
    const isUsable = composer?.isConnected && !composer.disabled && !conversation?.state.isReadOnly;
    return isUsable ? composer : undefined;
  }

  #look(): void {
    const range = this.#isDragging ? undefined : selectionIn(this.#host.shadowRoot!);
    const text = range && passageOf(range);
    const isInUse = this.#isPressed || (!this.#isDragging && hasFocus(this.#button));
    if (text) this.#show({ range, text });
    else if (!isInUse) this.#show(undefined);
  }

  #show(offer: { range: Range; text: string } | undefined): void {
    if (offer ?? this.#offer) this.#host.requestUpdate();
    if (offer?.text !== this.#offer?.text) this.#wasReached = false;
    this.#offer = offer;
  }

  #onPointer(event: PointerEvent): void {
    const isDown = event.type === 'pointerdown';
    if (isDown) this.#isPressed = event.composedPath().includes(this.#button!);
    this.#isTouch = event.pointerType !== 'mouse';
    // No `pointerup` follows the press that opens a context menu.
    this.#isDragging = isDown && !this.#isTouch && !this.#isPressed && event.button === 0;
    this.#look();
  }

  /** The first Tab after selecting goes to the button, and not to the answer's next link. */
  #onKeyDown(event: KeyboardEvent): void {
    const button = this.#offer && this.#button;
    if (!button) return;
    if (event.key === 'Escape') {
      // It is not also to close a dialog that holds the chat.
      event.stopPropagation();
      this.#show(undefined);
    } else if (event.key === 'Tab' && !event.shiftKey && !this.#wasReached) {
      this.#wasReached = true;
      button.focus({ preventScroll: true });
      if (!hasFocus(button)) return;
    } else return;
    event.preventDefault();
  }

  #quote(): void {
    const [draft, text] = [this.#conversation()?.draft, this.#offer?.text];
    if (!draft || !text) return;
    const others = draft.files.filter((part) => quotationIn(part) !== text);
    draft.set(draft.text, [...others, toQuotation(text)]);
    this.#isPressed = false;
    getSelection()?.removeAllRanges();
    this.#show(undefined);
    this.#composer?.focus();
  }
}

const keepSelection = (event: Event) => event.preventDefault();
