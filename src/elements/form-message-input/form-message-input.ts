import type { PropertyDeclarations } from 'lit';
import { InputElement } from '../shared/input-element.js';
import { importOnFirstUse } from '../../model/on-first-use.js';
import type { FieldController } from './field-controller.js';

const behaviour = importOnFirstUse(() => import('./field-controller.js'));

/**
 * A native textarea and submit button, in light DOM. It adopts a textarea that it is given, or
 * makes its own. With a conversation it sends there; otherwise it submits the form around it.
 *
 * @tag form-message-input
 * @fires {InputEvent} input - The visitor changed the text.
 *
 * @cssprop --threadkeep-accent - The Send button and focus rings.
 * @cssprop --threadkeep-text - Text. Borders and fills are mixed from it and the surface.
 * @cssprop --threadkeep-surface - The background.
 * @cssprop [--threadkeep-width=48em] - The widest that the composer gets.
 */
export class FormMessageInput extends InputElement {
  static override properties: PropertyDeclarations = {
    name: {},
    placeholder: {},
    disabled: { type: Boolean, reflect: true },
    required: { type: Boolean },
    sendOnEnter: { type: Boolean, attribute: 'send-on-enter' },
  };

  /** The name under which the text is posted. */
  name = 'UserMessage';

  /** Shown while there is no text. The default is in the page's language. */
  placeholder: string | undefined;

  /** Stops typing and sending, and leaves the text out of the form. */
  disabled = false;

  /** The form is invalid while there is no text. */
  required = false;

  /** Enter sends on a touch screen too, where it otherwise makes a new line. */
  sendOnEnter = false;

  #field: FieldController | undefined;
  #early: string | undefined;

  /** The text being written. */
  get value(): string {
    return this.#field?.value ?? this.#early ?? this.querySelector('textarea')?.value ?? '';
  }

  set value(text: string) {
    if (this.#field) this.#field.value = text;
    else this.#early = text;
  }

  /** Puts the caret in the text field. */
  override focus(options?: FocusOptions): void {
    const focus = () => this.querySelector('textarea')?.focus(options);
    if (this.#field) focus();
    else void this.updateComplete.then(focus);
  }

  protected override createRenderRoot() {
    return this;
  }

  protected override async scheduleUpdate(): Promise<void> {
    const module = await behaviour().catch(() => undefined);
    this.#field ??= await module?.attach(this, () => this.conversation);
    if (this.#field && this.#early) [this.value, this.#early] = [this.#early, undefined];
    await super.scheduleUpdate();
  }
}
