import { html, nothing, type PropertyDeclarations } from 'lit';
import type { Control, ConversationState, OpenConversation } from '../../core.js';
import type { Content } from '../../model/content.js';
import { importOnFirstUse } from '../../model/on-first-use.js';
import { CHAT_STRINGS } from '../localize/english/chat.js';
import { LocalizeController } from '../localize/localize-controller.js';
import { guardDoubleClicks } from '../shared/double-click.js';
import { ARROW_UP, iconButton, PLUS, STOP } from '../shared/icons.js';
import { InputElement } from '../shared/input-element.js';
import { describeRefusal, isOutdated, refusalOf, type Refusal } from '../shared/refusal.js';
import {
  clearUndoHistory,
  composers,
  containTyping,
  enterKeyHint,
  fieldStyles,
  isSendKey,
  type Admission,
} from '../shared/text-field.js';
import { themeStyles } from '../shared/theme.styles.js';
import { useModule } from '../shared/use-module.js';
import { Controls, controlStyles } from './controls.js';
import type { Dictation } from './dictation.js';
import { DraftController } from './draft-controller.js';
import { DropController } from './drop-controller.js';
import { DEFAULT_MAX_FILE_SIZE } from './limits.js';
import { messageInputStyles } from './message-input.styles.js';
import type { Trigger, Triggers } from './triggers.js';

const attachments = importOnFirstUse(() => import('./attachments.js'));
const triggering = importOnFirstUse(() => import('./triggers.js'));
const dictating = importOnFirstUse(() => import('./dictation.js'));

/** What the composer shows of a conversation's state. */
const SHOWN = ['status', 'uploads', 'options'] as const;

/**
 * The composer. What it holds is kept with the thread until it has been sent.
 *
 * @tag message-input
 * @slot actions - The host's own controls, in the row under the text.
 * @fires {InputEvent} input - The visitor changed the text.
 *
 * @csspart base - The wrapper that has the background and the font.
 * @csspart composer - The box round the text, files and buttons.
 * @csspart textarea - The text field.
 * @csspart controls - The row under the text, with the `controls` and the `actions` slot.
 * @csspart control - Each of the `controls`.
 * @csspart picker - One that has choices, with its label.
 * @csspart select - A picker's `<select>`.
 * @csspart switch - One that is on or off.
 * @csspart checked - A switch that is on.
 * @csspart triggers - The list that a trigger opens.
 * @csspart trigger-item - One of its choices.
 * @csspart attachment - A file that is about to be sent.
 * @csspart quotation - A passage that the message asks about.
 * @csspart progress - How far a file's upload has come.
 * @csspart retry - The button that tries an upload again.
 * @csspart refusal - Says why a message or a file was refused.
 * @csspart icon-button - Every button.
 * @csspart attach - The button that picks files.
 * @csspart dictate - The microphone button.
 * @csspart send - The Send button.
 * @csspart stop - The same button during a reply.
 *
 * @cssprop --threadkeep-accent - The Send button and focus rings.
 * @cssprop --threadkeep-on-accent - The icon on the Send button.
 * @cssprop --threadkeep-text - Text. Borders and fills are mixed from it and the surface.
 * @cssprop --threadkeep-surface - The background.
 * @cssprop --threadkeep-danger - Refusals.
 * @cssprop [--threadkeep-radius=12px] - How round corners are.
 * @cssprop --threadkeep-font - The font family.
 * @cssprop [--threadkeep-font-size=medium] - The size that all else scales with.
 * @cssprop [--threadkeep-width=48em] - The widest that the composer gets.
 */
export class MessageInput extends InputElement {
  static override styles = [themeStyles, fieldStyles, messageInputStyles, controlStyles];

  static override properties: PropertyDeclarations = {
    placeholder: {},
    disabled: { type: Boolean, reflect: true },
    allowAttachments: { type: Boolean, attribute: 'allow-attachments' },
    accept: {},
    maxFileSize: { type: Number, attribute: 'max-file-size' },
    sendOnEnter: { type: Boolean, attribute: 'send-on-enter' },
    dictation: { type: Boolean },
    triggers: { attribute: false },
    value: { attribute: false },
  };

  /** Shown while there is no text. The default is in the page's language. */
  placeholder: string | undefined;

  /** Stops typing and sending. A reply can still be stopped. */
  disabled = false;

  /** Takes files by picker, paste and drop. */
  allowAttachments = false;

  /** The kinds of file to take, written as for a file input. */
  accept = '';

  /** The most bytes that one file may have. 10 MiB by default. */
  maxFileSize = DEFAULT_MAX_FILE_SIZE;

  /** Enter sends on a touch screen too, where it otherwise makes a new line. */
  sendOnEnter = false;

  /** Adds a microphone button, where the browser has speech recognition. */
  dictation = false;

  /** Characters, such as `@` and `/`, that open a list of choices. */
  triggers: readonly Trigger[] | undefined;

  readonly #localize = new LocalizeController(this);
  readonly #draft = new DraftController(
    this,
    () => this.conversation,
    () => clearUndoHistory(this.shadowRoot?.querySelector('textarea') ?? null),
  );
  readonly #controls = new Controls(this);
  #dictation: Dictation | undefined;
  #triggers: Triggers | undefined;
  #shown: OpenConversation | undefined;
  #state: ConversationState | undefined;
  #offered: readonly Control[] | undefined;
  #refusals: readonly string[] = [];
  /** Why the last send was not taken. */
  #refusal: Refusal | undefined;
  #isDropping = false;
  #wasReadOnly = false;
  /** Settles once the files given so far have been taken or refused. */
  #attaching: Promise<void> | undefined;

  constructor() {
    super();
    containTyping(this);
    guardDoubleClicks(this);
    new DropController(this, (event) => this.#onDrag(event));
  }

  /** The text being written. */
  get value(): string {
    return this.#draft.text;
  }

  set value(text: string) {
    this.#draft.set(text ?? '');
  }

  /** Puts the caret in the text field. */
  override focus(options?: FocusOptions): void {
    const focus = () => this.shadowRoot?.querySelector('textarea')?.focus(options);
    if (this.hasUpdated) focus();
    else void this.updateComplete.then(focus);
  }

  /** @internal Judges the files of a paste or a drop by this composer's rules, as for an Edit box. */
  admitFrom(event: ClipboardEvent | DragEvent): Promise<Admission> | undefined {
    const isPaste = 'clipboardData' in event && event.type === 'paste';
    const data = isPaste ? event.clipboardData : (event as DragEvent).dataTransfer;
    // Office programs put a picture of the copied text beside it.
    const isText = isPaste && data?.types.includes('text/html') && data.getData('text/plain');
    if (!this.#takesFiles || !data?.files.length || isText) return undefined;
    event.preventDefault();
    const entries = Array.from(data.items, (item) => item.webkitGetAsEntry());
    const folders = entries.flatMap((entry) => (entry?.isDirectory ? entry.name : []));
    return this.#admit([...data.files], folders);
  }

  protected override conversationChanged(): void {
    const { state, settings } = this.conversation ?? {};
    const hasChanged = SHOWN.some((name) => state?.[name] !== this.#state?.[name]);
    if (hasChanged || settings?.controls !== this.#offered) this.requestUpdate();
    if (this.#isReadOnly !== this.#wasReadOnly) this.requestUpdate();
  }

  protected override willUpdate(): void {
    const { conversation } = this;
    if (conversation !== this.#shown || isOutdated(this.#refusal, conversation)) this.#refuse();
    // Loaded before it is needed, since the network or the file may have gone by then.
    if (this.allowAttachments) useModule(this, attachments);
    if (conversation?.settings.userId !== this.#shown?.settings.userId) this.#triggers?.forget();
    this.#shown = conversation;
    this.#wasReadOnly = this.#isReadOnly;
    this.#state = conversation?.state;
    this.#offered = conversation?.settings.controls;
    if (conversation) composers.set(conversation, this);
    const lists = this.triggers && useModule(this, triggering);
    if (lists) this.#triggers ??= new lists.Triggers(this, this.#draft);
    const voice = this.dictation && useModule(this, dictating);
    if (voice) this.#dictation ??= new voice.Dictation(this, (reason) => this.#refuse(reason));
  }

  protected override render() {
    if (this.#wasReadOnly) return nothing;
    const { locale } = this.#localize;
    const { text, shownFiles: files, isBlank } = this.#draft;
    const { disabled } = this;
    const words = locale.words(CHAT_STRINGS);
    const { status, uploads } = this.#state ?? {};
    const isBusy = status === 'streaming';
    const send = iconButton(ARROW_UP, words.send, this.#onSend, {
      name: 'primary send',
      disabled: disabled || isBlank,
    });
    const chips = files.length > 0 && useModule(this, attachments);
    const refusals =
      chips === undefined && attachments.failedAt
        ? [words.notLoaded]
        : [...this.#refusals, ...(chips ? chips.describeFailures(uploads, locale) : [])];
    return html`<div class="threadkeep" part="base">
      <div class="refusals" role="alert">
        ${this.#refusals[0] && this.allowAttachments ? attachments.value?.renderDismiss(locale, () => (this.#refuse(), this.focus())) : nothing}
        ${refusals.map((reason) => html`<p part="refusal">${reason}</p>`)}
      </div>
      <div class="composer ${this.#isDropping ? 'dropping' : ''}" part="composer">
        ${chips ? chips.renderFiles(files, uploads, locale, (part) => this.#remove(part)) : nothing}
        ${this.#triggers?.render(locale)}
        <div class="row">
          ${
            this.allowAttachments
              ? html`${iconButton(PLUS, words.attach, this.#pick, { name: 'attach', disabled })}
                  <input
                    type="file"
                    multiple
                    hidden
                    accept=${this.accept}
                    @change=${this.#onPick}
                  />`
              : nothing
          }
          <div class="field" data-value=${text}>
            <textarea
              part="textarea"
              rows="1"
              dir=${text ? 'auto' : nothing}
              enterkeyhint=${enterKeyHint(this)}
              aria-label=${words.message}
              placeholder=${this.placeholder ?? words.placeholder}
              ?disabled=${disabled}
              @input=${this.#onInput}
              @keydown=${this.#onKeyDown}
              @paste=${this.#onPaste}
            ></textarea>
          </div>
          ${this.dictation ? this.#dictation?.render(locale) : nothing}
          ${isBusy && !isBlank && this.#state?.canQueue ? send : nothing}
          ${isBusy ? iconButton(STOP, words.stop, this.#onStop, { name: 'primary stop' }) : send}
        </div>
        <div class="controls" part="controls">
          ${this.#controls.render(this.conversation, disabled)}<slot name="actions"></slot>
        </div>
      </div>
    </div>`;
  }

  protected override updated(): void {
    // Not a binding: writing even the same text back would end a composition.
    const field = this.renderRoot.querySelector('textarea');
    if (field && field.value !== this.value) field.value = this.value;
  }

  #refuse(...reasons: string[]): void {
    this.#refusals = reasons;
    this.#refusal = undefined;
    this.requestUpdate();
  }

  #onInput(event: Event): void {
    this.value = (event.target as HTMLTextAreaElement).value;
  }

  #onKeyDown(event: KeyboardEvent): void {
    if (!isSendKey(event)) return;
    event.preventDefault();
    void this.#send();
  }

  #onSend(): void {
    this.focus();
    void this.#send();
  }

  #onStop({ detail: clicks }: MouseEvent): void {
    this.focus();
    // The second half of a double click on Send.
    if (clicks < 2) void this.conversation?.stop();
  }

  async #send(): Promise<void> {
    if (this.disabled) return;
    const { conversation } = this;
    const { locale } = this.#localize;
    const known = this.#refusals;
    if (this.#attaching) await this.#attaching;
    // The visitor has yet to see that a file will not go with the message.
    if (this.#refusals[0] && this.#refusals !== known) return;
    if (conversation !== this.conversation || this.#draft.isBlank) return;
    // A second press, while the first is still being taken.
    if (conversation?.draft.isTaken) return;
    this.#dictation?.cancel();
    this.#refuse();
    const refusal: Refusal | undefined = conversation
      ? await refusalOf(conversation, conversation.send())
      : { error: { code: 'no-endpoint' } };
    // A file that has failed says so by itself.
    const isTold = conversation?.state.uploads?.some(({ error }) => error);
    if (!refusal || isTold || conversation !== this.conversation) return;
    this.#refuse(describeRefusal(refusal, locale));
    this.#refusal = refusal;
  }

  #remove(part: Content | undefined): void {
    this.#draft.set(
      this.value,
      this.#draft.files.filter((other) => other !== part),
    );
    this.focus();
  }

  /** From the settings, which are known before any thread is open. */
  get #isReadOnly(): boolean {
    return Boolean(this.session.settings.readOnly);
  }

  get #takesFiles(): boolean {
    return this.allowAttachments && !this.disabled && !this.#isReadOnly;
  }

  #pick(): void {
    this.renderRoot.querySelector('input')?.click();
  }

  #onPick(event: Event): void {
    const input = event.target as HTMLInputElement;
    this.#attach(this.#admit([...(input.files ?? [])]));
    input.value = '';
  }

  #onPaste(event: ClipboardEvent): void {
    this.#attach(this.admitFrom(event));
  }

  #onDrag(event: DragEvent): void {
    // An Edit box takes its own, and the host may have a drop zone or a file input in the boundary.
    const isTaken = event.defaultPrevented || (event.target as Element).matches('[type=file]');
    if (!this.#takesFiles || !event.dataTransfer?.types.includes('Files')) return;
    if (event.type !== 'dragover' || !isTaken) this.#isDropping = event.type === 'dragover';
    this.requestUpdate();
    if (isTaken) return;
    event.preventDefault();
    if (event.type === 'drop') this.#attach(this.admitFrom(event));
  }

  async #admit(files: readonly File[], folders: readonly string[] = []): Promise<Admission> {
    const { accept, maxFileSize, conversation } = this;
    const { locale } = this.#localize;
    const module = await attachments().catch(() => undefined);
    if (!module) return { taken: [], refusals: [locale.words(CHAT_STRINGS).notLoaded] };
    const protocol = module.protocolOf(conversation?.settings);
    return module.admit(files, { accept, maxFileSize, folders }, protocol, locale);
  }

  #attach(admitting: Promise<Admission> | undefined): void {
    if (!admitting) return;
    const { conversation } = this;
    this.#attaching = Promise.all([admitting, this.#attaching]).then(([{ taken, refusals }]) => {
      if (conversation !== this.conversation) return;
      this.#draft.attach(taken);
      this.#refuse(...refusals);
    });
  }
}
