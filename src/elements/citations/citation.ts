import { html, nothing } from 'lit';
import { AsyncDirective, directive } from 'lit/async-directive.js';
import { targetFor } from '../../markdown/links.js';
import type { ProseCitation } from '../../markdown/prose-pieces.js';
import { CITATION_STRINGS } from '../localize/english/citations.js';
import { fill } from '../localize/locale.js';
import { hasFocusWithin } from '../shared/focus.js';
import type { TranscriptOptions } from '../transcript/options.js';

/** Long enough for a pointer to cross from a number to its card. */
const LINGER_MS = 200;
/** A source may give its whole text as the passage, and a page with no script holds every card. */
const MAX_PASSAGE = 400;

const shortened = (text = '') =>
  text.length > MAX_PASSAGE
    ? `${text.slice(0, MAX_PASSAGE).replace(/[\ud800-\udbff]$/, '')}…`
    : text;

/** A source's name, as a link if it has an address. */
export function renderTitle(
  { url }: ProseCitation,
  kind: string,
  label: unknown,
  { controls }: TranscriptOptions,
) {
  if (!url) return html`<span class=${kind}>${label}</span>`;
  const target = targetFor(url, controls !== undefined);
  return html`<a class=${kind} href=${url} target=${target} rel="noreferrer">${label}</a>`;
}

function renderCard(citation: ProseCitation, options: TranscriptOptions) {
  const { title, site, snippet } = citation;
  const name = title ?? site;
  return [
    name ? renderTitle(citation, 'source-title', html`<bdi>${name}</bdi>`, options) : nothing,
    title && site ? html`<span class="source-site"><bdi>${site}</bdi></span>` : nothing,
    snippet ? html`<span class="source-passage" dir="auto">${shortened(snippet)}</span>` : nothing,
  ];
}

const cardIn = (wrapper: Element) => wrapper.lastElementChild as HTMLElement;

/** A number and its card. The card is a popover, so a press opens it where there is no script too. */
class Citation extends AsyncDirective {
  #shown!: [citation: ProseCitation, id: string, options: TranscriptOptions];
  #isOpen = false;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #opening: AbortController | undefined;

  render(citation: ProseCitation, id: string, options: TranscriptOptions): unknown {
    this.#shown = [citation, id, options];
    const { number, title, site, snippet } = citation;
    const scripted = options.controls !== undefined;
    const source = fill(options.locale.words(CITATION_STRINGS).source, { number: String(number) });
    const label = [source, title ?? site].filter(Boolean).join(': ');
    const hint = scripted ? nothing : [title, site, shortened(snippet)].filter(Boolean).join('\n');
    // A closed card is empty, or it would be announced, read aloud and searched with its sentence.
    const card = this.#isOpen || !scripted ? renderCard(citation, options) : nothing;
    // The brackets are for text that is selected and copied.
    // prettier-ignore
    return html`<span class="citation" @pointerenter=${this} @pointerleave=${this} @focusin=${this} @focusout=${this}><button type="button" part="citation" popovertarget=${id} aria-label=${label} aria-describedby=${id} title=${hint} @click=${this}><i>[</i>${number}<i>]</i></button><span popover id=${id} part="citation-card" @beforetoggle=${this}>${card}</span></span>`;
  }

  handleEvent(event: Event): void {
    const wrapper = (event.currentTarget as Element).closest('.citation')!;
    const { type, relatedTarget, pointerType, newState } = event as PointerEvent & ToggleEvent;
    if (type === 'beforetoggle') return this.#setOpen(newState === 'open', wrapper);
    // A finger leaves as soon as it is lifted, so a tap is heard only as a click.
    if (type.startsWith('pointer') && pointerType === 'touch') return;
    if (wrapper.contains(relatedTarget as Node | null)) return;
    clearTimeout(this.#timer);
    if (type === 'pointerleave' || type === 'focusout') {
      const isInUse = () =>
        hasFocusWithin(wrapper) || (type === 'focusout' && cardIn(wrapper).matches(':hover'));
      this.#timer = setTimeout(() => isInUse() || cardIn(wrapper).togglePopover(false), LINGER_MS);
      return;
    }
    // The hover or focus that comes before a press has opened the card, and the press would close it.
    if (type === 'click') event.preventDefault();
    if (!this.#isOpen)
      cardIn(wrapper).showPopover({ source: wrapper.firstElementChild as HTMLElement });
  }

  protected override disconnected(): void {
    // A popover that leaves the page closes without an event.
    clearTimeout(this.#timer);
    this.#opening?.abort();
    this.#isOpen = false;
  }

  #setOpen(isOpen: boolean, wrapper: Element): void {
    this.#isOpen = isOpen;
    this.#opening?.abort();
    if (!isOpen) {
      // Not at once, since the card may hold the focus that the browser is about to give back.
      setTimeout(() => this.setValue(this.render(...this.#shown)));
      return;
    }
    this.setValue(this.render(...this.#shown));
    const onKeyDown = (event: KeyboardEvent) => {
      if (event.key !== 'Escape') return;
      // A floating chat would close too, wherever in it the focus is.
      event.preventDefault();
      event.stopPropagation();
      if (hasFocusWithin(wrapper)) (wrapper.firstElementChild as HTMLElement).focus();
      cardIn(wrapper).hidePopover();
    };
    const { signal } = (this.#opening = new AbortController());
    addEventListener('keydown', onKeyDown, { capture: true, signal });
  }
}

export const renderCitation = directive(Citation);
