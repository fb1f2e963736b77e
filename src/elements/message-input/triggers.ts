import { html, nothing, type ReactiveController, type ReactiveElement } from 'lit';
import type { MaybePromise } from '../../model/json.js';
import { spellingOf, toPart } from '../../model/mention.js';
import { TRIGGER_STRINGS } from '../localize/english/triggers.js';
import type { Locale } from '../localize/locale.js';
import { isComposing } from '../shared/text-field.js';
import type { DraftController } from './draft-controller.js';
import { Mentions } from './mentions.js';
import { findQuery, fits, type Query } from './trigger-query.js';
import { hasFocus } from '../shared/focus.js';

export { styles } from './triggers.styles.js';

const MAX_ITEMS = 50;

export interface TriggerItem {
  readonly id: string;
  readonly label: string;
  readonly description?: string;
}

/** A character that opens a list of choices: `/` at the start of a message, any other at a word's. */
export interface Trigger {
  readonly character: string;
  /**
   * Called as the visitor types, and gives up to 50 items. Once `query` has a space, only those
   * whose `label` has all its words are shown. `signal` aborts at the next key.
   */
  search(
    query: string,
    context: { readonly signal: AbortSignal },
  ): MaybePromise<readonly TriggerItem[]>;
}

type Host = ReactiveElement & { readonly triggers: readonly Trigger[] | undefined };

/** Makes the composer a combobox. What is chosen goes into the text, and its id into the draft. */
export class Triggers implements ReactiveController {
  readonly #host: Host;
  readonly #draft: DraftController;
  #mentions: Mentions;
  #query: Query<Trigger> | undefined;
  #search: AbortController | undefined;
  /** Missing while the host has yet to answer. */
  #items: readonly TriggerItem[] | undefined;
  #hasFailed = false;
  #active = 0;
  /** A query that had a space and found nothing. What goes on from it is the visitor's sentence. */
  #spent: string | undefined;
  /** Where the query begins whose list was closed by Escape. */
  #dismissedAt: number | undefined;

  constructor(host: Host, draft: DraftController) {
    this.#draft = draft;
    this.#mentions = new Mentions(draft);
    (this.#host = host).addController(this);
    const root = host.renderRoot;
    // Captured, to come before the field's own listener, for which Enter sends.
    root.addEventListener('keydown', (event) => this.#onKeyDown(event as KeyboardEvent), true);
    root.addEventListener('input', (event) => this.#mentions.follow(event as InputEvent));
    for (const type of ['input', 'keyup', 'click']) root.addEventListener(type, () => this.#look());
    root.addEventListener('focusout', () => this.#open(undefined));
  }

  /** Call when the user changes, since the next must not get this one's ids by pasting. */
  forget(): void {
    this.#mentions = new Mentions(this.#draft);
  }

  hostUpdate(): void {
    const query = this.#query;
    // The text has been sent, or the thread has changed.
    if (query && this.#draft.text !== this.#field?.value) this.#open(undefined);
  }

  /** ARIA allows a textarea no other role, so its wrapper is the combobox. */
  hostUpdated(): void {
    const field = this.#field;
    const isOn = Boolean(this.#host.triggers?.length);
    const controls = this.#items?.length ? 'choices' : null;
    setAttributes(field?.parentElement, {
      role: isOn ? 'combobox' : null,
      'aria-label': isOn ? (field?.ariaLabel ?? null) : null,
      'aria-expanded': isOn ? String(Boolean(controls)) : null,
      'aria-controls': controls,
    });
    setAttributes(field, {
      'aria-autocomplete': isOn ? 'list' : null,
      'aria-controls': controls,
      'aria-activedescendant': controls && `choice-${this.#active}`,
    });
    this.#host.renderRoot
      .querySelector('[aria-selected=true]')
      ?.scrollIntoView?.({ block: 'nearest' });
  }

  render(locale: Locale) {
    const words = locale.words(TRIGGER_STRINGS);
    if (this.#hasFailed)
      return html`<div class="triggers" part="triggers">
        <p role="alert">${words.triggerFailed}</p>
      </div>`;
    if (!this.#items?.length) return nothing;
    const renderItem = (item: TriggerItem, index: number) =>
      html`<div
        id="choice-${index}"
        role="option"
        part="trigger-item"
        aria-selected=${index === this.#active}
        @click=${() => this.#choose(item)}
      >
        <bdi>${item.label}</bdi
        >${item.description ? html`<small><bdi>${item.description}</bdi></small>` : nothing}
      </div>`;
    return html`<div
      id="choices"
      class="triggers"
      part="triggers"
      role="listbox"
      aria-label=${words.triggerChoices}
      @mousedown=${keepFocus}
    >
      ${this.#items.map(renderItem)}
    </div>`;
  }

  get #field(): HTMLTextAreaElement | null {
    return this.#host.renderRoot.querySelector('textarea');
  }

  #look(): void {
    const field = this.#field;
    if (!field || !hasFocus(field)) return;
    const found = findQuery(field.value.slice(0, field.selectionEnd), this.#host.triggers ?? []);
    if (!found) this.#dismissedAt = this.#spent = undefined;
    const isOver =
      !found ||
      found.start === this.#dismissedAt ||
      (this.#spent !== undefined && found.text.startsWith(this.#spent)) ||
      this.#mentions.opens(found.trigger.character + found.text);
    const query = isOver ? undefined : found;
    if (query?.start !== this.#query?.start || query?.text !== this.#query?.text) this.#open(query);
  }

  #open(query: Query<Trigger> | undefined): void {
    if (!query && !this.#query) return;
    this.#search?.abort();
    // The last list stays until the next is here, so that it does not flicker with each key.
    const isSame = query && query.start === this.#query?.start;
    this.#items = isSame ? this.#items?.filter((item) => fits(item, query.text)) : undefined;
    this.#active = 0;
    this.#query = query;
    this.#hasFailed = false;
    this.#host.requestUpdate();
    if (query) void this.#find(query, (this.#search = new AbortController()).signal);
  }

  async #find({ trigger, text }: Query<Trigger>, signal: AbortSignal): Promise<void> {
    let items: readonly TriggerItem[] | undefined;
    try {
      const found = await trigger.search(text, { signal });
      items = found.filter((item) => fits(item, text)).slice(0, MAX_ITEMS);
    } catch (error) {
      if (!signal.aborted) console.error(error);
    }
    if (signal.aborted) return;
    // A host may trim nothing, so a space that ends the query is no proof.
    if (!items?.length && /\s\S/.test(text)) this.#spent = text;
    [this.#items, this.#hasFailed, this.#active, this.#search] = [items, !items, 0, undefined];
    this.#host.requestUpdate();
  }

  #onKeyDown(event: KeyboardEvent): void {
    const items = this.#items ?? [];
    if (!this.#query || isComposing(event) || event.shiftKey) return;
    if (event.key === 'Escape' && (items.length > 0 || this.#hasFailed)) this.#dismiss();
    else if (items.length === 0) return;
    else if (event.key === 'ArrowDown') this.#active = (this.#active + 1) % items.length;
    else if (event.key === 'ArrowUp') this.#active = (this.#active || items.length) - 1;
    else if (event.key !== 'Enter' && event.key !== 'Tab') return;
    // A list that is about to be replaced would give a choice for what was typed before.
    else if (!this.#search) this.#choose(items[this.#active]!);
    event.preventDefault();
    event.stopPropagation();
    this.#host.requestUpdate();
  }

  #dismiss(): void {
    this.#dismissedAt = this.#query?.start;
    this.#open(undefined);
  }

  #choose({ id, label }: TriggerItem): void {
    const [field, query] = [this.#field, this.#query];
    if (!field || !query) return;
    const mention = { character: query.trigger.character, id: String(id), label: String(label) };
    const end = query.start + mention.character.length + query.text.length;
    this.#mentions.choose(toPart(mention), () => {
      field.setSelectionRange(query.start, end);
      // No other way of writing in a field can be undone.
      document.execCommand('insertText', false, `${spellingOf(mention)} `);
    });
    this.#open(undefined);
  }
}

const keepFocus = (event: Event) => event.preventDefault();

function setAttributes(element: Element | null | undefined, values: Record<string, string | null>) {
  for (const [name, value] of Object.entries(values)) {
    if (value === null) element?.removeAttribute(name);
    else if (value !== element?.getAttribute(name)) element?.setAttribute(name, value);
  }
}
