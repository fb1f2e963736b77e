import { html, render, type ReactiveController, type ReactiveElement } from 'lit';
import type { OpenConversation } from '../../core.js';
import { FIELDS } from '../agent-form-boundary/fields.js';
import { untilParsed } from '../agent-form-boundary/parsed.js';
import { CHAT_STRINGS } from '../localize/english/chat.js';
import { LocalizeController } from '../localize/localize-controller.js';
import { DraftController } from '../message-input/draft-controller.js';
import { keepElements } from '../shared/morph.js';
import { describeRefusal, isOutdated, refusalOf, type Refusal } from '../shared/refusal.js';
import {
  clearUndoHistory,
  composers,
  containTyping,
  enterKeyHint,
  isSendKey,
} from '../shared/text-field.js';
import { renderComposer, renderStop, showRefusals } from './composer.js';
import { inputStyles } from './form-message-input.styles.js';
import { hasFocus } from '../shared/focus.js';

/** What it needs of `<form-message-input>`. */
interface FieldElement extends ReactiveElement {
  readonly name: string;
  readonly placeholder: string | undefined;
  readonly disabled: boolean;
  readonly required: boolean;
  readonly sendOnEnter: boolean;
}

const sheet = new CSSStyleSheet();
sheet.replaceSync(inputStyles);

export async function attach(host: FieldElement, current: () => OpenConversation | undefined) {
  await untilParsed();
  return new FieldController(host, current);
}

function build(template: unknown): Element {
  const holder = document.createElement('div');
  render(template, holder);
  return holder.firstElementChild!;
}

/** Keeps native controls in step with their element, and adds what script can to them. */
export class FieldController implements ReactiveController {
  readonly #host: FieldElement;
  readonly #current: () => OpenConversation | undefined;
  readonly #localize: LocalizeController;
  readonly #draft: DraftController;
  readonly #textarea: HTMLTextAreaElement;
  readonly #send: HTMLButtonElement | null;
  readonly #stop: Element;
  /** What an adopted textarea came with. */
  readonly #given: Pick<HTMLTextAreaElement, 'name' | 'placeholder' | 'required'> | undefined;
  #connection: AbortController | undefined;
  #isSending = false;
  #refusal: Refusal | undefined;

  constructor(host: FieldElement, current: () => OpenConversation | undefined) {
    this.#host = host;
    this.#current = current;
    this.#localize = new LocalizeController(host);
    const { locale } = this.#localize;
    const given = host.querySelector('textarea');
    if (given)
      this.#given = { name: given.name, placeholder: given.placeholder, required: given.required };
    else
      host.append(build(renderComposer(locale, html`<textarea rows="1" dir="auto"></textarea>`)));
    this.#textarea = host.querySelector('textarea')!;
    this.#send = host.querySelector('button:not([type]), [type=submit]');
    this.#stop = build(renderStop(locale));
    this.#draft = new DraftController(host, current, () => clearUndoHistory(this.#textarea));
    if (this.value) this.#draft.set(this.value);
    containTyping(host);
    keepElements(host, (element) => element !== host);
    this.#textarea.addEventListener('input', () => this.#draft.set(this.value));
    this.#textarea.addEventListener('keydown', (event) => this.#onKeyDown(event));
    this.#send?.addEventListener('click', (event) => this.#onSend(event));
    this.#stop.addEventListener('click', (event) => this.#onStop(event as MouseEvent));
    host.addController(this);
  }

  get value(): string {
    return this.#textarea.value;
  }

  set value(text: string) {
    this.#textarea.value = text;
    this.#draft.set(this.value);
  }

  hostConnected(): void {
    const root = this.#host.getRootNode() as Document | ShadowRoot;
    if (!root.adoptedStyleSheets?.includes(sheet)) root.adoptedStyleSheets?.push(sheet);
    this.#connection = new AbortController();
    // The event comes before the controls are reset.
    const onReset = () => setTimeout(() => this.#current() ?? this.#draft.set(this.value));
    root.addEventListener('reset', onReset, { signal: this.#connection.signal });
    this.#host.requestUpdate();
  }

  hostDisconnected(): void {
    this.#connection?.abort();
  }

  hostUpdated(): void {
    const { name, placeholder, disabled, required } = this.#host;
    const [textarea, given, conversation] = [this.#textarea, this.#given, this.#current()];
    const words = this.#localize.locale.words(CHAT_STRINGS);
    const isBusy = this.#isBusy;
    if (isOutdated(this.#refusal, conversation)) this.#refuse(undefined);
    if (conversation) composers.set(conversation, this.#host);
    // The conversation keeps the draft. The browser's own copy would be on disk in the clear.
    if (conversation) textarea.autocomplete = 'off';
    // Writing even the same text back would end a composition.
    if (conversation && this.value !== this.#draft.text) textarea.value = this.#draft.text;
    Object.assign(textarea, {
      name: name && name !== FIELDS.text ? name : given?.name || FIELDS.text,
      placeholder: placeholder ?? (given?.placeholder || words.placeholder),
      required: required || Boolean(given?.required),
      disabled,
      enterKeyHint: enterKeyHint(this.#host),
      // Disabling it during a reply would take its focus, and close a phone's keyboard.
      readOnly: isBusy,
      ariaDisabled: isBusy ? 'true' : null,
    });
    textarea.closest('.field')?.setAttribute('data-value', this.value);
    for (const picker of this.#host.querySelectorAll<HTMLInputElement>('input:not(.refusals *)'))
      picker.disabled = disabled || isBusy;
    label(this.#stop, words.stop);
    if (!given) label(this.#send, words.send);
    if (!given || !(textarea.labels.length || textarea.ariaLabel))
      textarea.ariaLabel = words.message;
    if (this.#send) this.#send.disabled = disabled;
    this.#showButton(isBusy);
  }

  get #isBusy(): boolean {
    const boundary = this.#host.closest('agent-form-boundary');
    return (this.#current()?.state.status ?? boundary?.getAttribute('status')) === 'streaming';
  }

  #showButton(isBusy: boolean): void {
    const [shown, gone] = isBusy ? [this.#stop, this.#send] : [this.#send, this.#stop];
    if (!shown || !gone || !this.#host.contains(gone)) return;
    if (hasFocus(gone)) this.#textarea.focus();
    gone.replaceWith(shown);
  }

  #onKeyDown(event: KeyboardEvent): void {
    if (!isSendKey(event)) return;
    event.preventDefault();
    if (this.#isBusy) return;
    if (this.#current()) void this.#sendToConversation();
    else this.#textarea.form?.requestSubmit(this.#send);
  }

  #onSend(event: Event): void {
    this.#textarea.focus();
    if (!this.#current()) return;
    event.preventDefault();
    void this.#sendToConversation();
  }

  #onStop(event: MouseEvent): void {
    const conversation = this.#current();
    // The second half of a double click on Send.
    const isStray = event.detail > 1;
    this.#textarea.focus();
    if (conversation || isStray) event.preventDefault();
    if (!isStray) void conversation?.stop();
  }

  async #sendToConversation(): Promise<void> {
    const conversation = this.#current();
    // Script may have written to the textarea itself, which raises no event.
    this.#draft.set(this.value);
    if (!conversation || this.#isSending || !this.#textarea.reportValidity()) return;
    if (this.#draft.isBlank) return;
    this.#isSending = true;
    this.#refuse(await refusalOf(conversation, conversation.send()));
    this.#isSending = false;
  }

  #refuse(refusal: Refusal | undefined): void {
    this.#refusal = refusal;
    const { locale } = this.#localize;
    showRefusals(this.#host, refusal ? [describeRefusal(refusal, locale)] : [], locale);
  }
}

function label(button: Element | null, text: string): void {
  for (const name of ['title', 'aria-label']) button?.setAttribute(name, text);
}
