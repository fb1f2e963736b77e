import { html } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { toErrorInfo } from '../../model/errors.js';
import type { JsonValue } from '../../model/json.js';
import { fieldsOf, type Entries } from '../../schema/fields.js';
import { describeError } from '../localize/describe-error.js';
import type { Locale } from '../localize/locale.js';
import { containTyping } from '../shared/text-field.js';
import { checkEntries, NO_FIELD, type Problems } from './check.js';
import { entriesIn, renderQuestion, type Question } from './question.js';

export interface FormListener {
  respond(answer: JsonValue): Promise<unknown>;
  decline(): unknown;
  /** The visitor has changed a control. */
  onInput?(entries: Entries): void;
  /** The form needs drawing again. */
  onChange(): void;
}

/** A question's form in a page with script. The controls themselves hold what is entered. */
export class LiveForm {
  readonly #question: Question;
  readonly #listener: FormListener;
  /** What the controls are given when they are made. */
  #entries: Entries | undefined;
  #timesFilled = 0;
  #problems: Problems | undefined;

  constructor(question: Question, listener: FormListener) {
    this.#question = question;
    this.#listener = listener;
  }

  /** Shows what was entered earlier, or in another tab. */
  fill(entries: Entries): void {
    if (JSON.stringify(entries) === JSON.stringify(this.#entries)) return;
    this.#entries = entries;
    this.#timesFilled++;
    this.#listener.onChange();
  }

  render(locale: Locale, isEarly = false): unknown {
    const filling = { entries: this.#entries, problems: this.#problems, isEarly, isLive: true };
    const form = html`<form
      novalidate
      autocomplete="off"
      @focusin=${({ currentTarget }: Event) => containTyping(currentTarget!)}
      @input=${({ currentTarget }: Event) => this.#onInput(currentTarget as HTMLFormElement, locale)}
      @submit=${(event: SubmitEvent) => this.#onSubmit(event, locale)}
    >
      ${renderQuestion(this.#question, filling, locale)}
    </form>`;
    // A control that has been touched no longer follows its attributes, so new ones are made.
    return keyed(this.#timesFilled, form);
  }

  #check(form: HTMLFormElement, locale: Locale) {
    const { approvalId, responseSchema = {} } = this.#question;
    const fields = fieldsOf(responseSchema) ?? [];
    const data = new FormData(form);
    const valuesOf = (name: string) => data.getAll(name) as string[];
    this.#entries = entriesIn(approvalId, fields, valuesOf);
    // A time that is half typed, or a number with letters in it, would otherwise read as empty.
    const isGarbled = (name: string) =>
      (form.elements.namedItem(name) as Partial<HTMLInputElement> | null)?.validity?.badInput;
    const entries = entriesIn(approvalId, fields, (name) =>
      isGarbled(name) ? ['?'] : valuesOf(name),
    );
    return checkEntries(responseSchema, fields, entries, { locale, clock: 'local' });
  }

  #onInput(form: HTMLFormElement, locale: Locale): void {
    const { problems } = this.#check(form, locale);
    this.#listener.onInput?.(this.#entries!);
    if (!this.#problems?.size) return;
    // A problem goes as soon as it is mended. A new one waits for Submit.
    this.#problems = new Map([...problems].filter(([index]) => this.#problems?.has(index)));
    this.#listener.onChange();
  }

  async #onSubmit(event: SubmitEvent, locale: Locale): Promise<void> {
    event.preventDefault();
    const form = event.currentTarget as HTMLFormElement;
    if (event.submitter?.part.contains('reject')) return void this.#listener.decline();
    const { answer, problems } = this.#check(form, locale);
    this.#problems = problems;
    try {
      if (answer !== undefined) await this.#listener.respond(answer);
    } catch (error) {
      this.#problems = new Map([[NO_FIELD, describeError(toErrorInfo(error), locale)]]);
    }
    this.#listener.onChange();
    // Once the problems are drawn, so that a screen reader says the first with its field. And after
    // that frame, in which the list follows the taller form to its end and would undo the scrolling.
    const showFirst = () => form.querySelector<HTMLElement>('[aria-invalid]')?.focus();
    requestAnimationFrame(() => setTimeout(showFirst));
  }
}
