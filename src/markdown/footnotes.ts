import { html } from 'lit';
import { growingText } from './growing-text.js';
import type { View } from './options.js';
import { footnoteKey, isFootnoteMark, type FootnoteMark } from './syntax.js';

/** A link to an id would not reach into a shadow root, and every reply has a note 1. */
function showNote({ currentTarget }: Event) {
  const mark = currentTarget as HTMLButtonElement;
  const note = `[data-note="${CSS.escape(mark.value)}"]`;
  mark.closest('.markdown')?.querySelector<HTMLElement>(note)?.focus();
}

export function footnoteMarkTemplate(mark: FootnoteMark, { links, scripted }: View): unknown {
  if (!isFootnoteMark(mark, links)) return growingText(mark.raw);
  const { label } = mark;
  const key = footnoteKey(label);
  return links[key] && scripted
    ? html`<sup><button type="button" value=${key} @click=${showNote}>${label}</button></sup>`
    : html`<sup>${label}</sup>`;
}

export const footnoteTemplate = (label: string, content: unknown, dir: unknown) =>
  html`<div class="note" role="note" tabindex="-1" dir=${dir} data-note=${footnoteKey(label)}>
    <span>${label}</span>
    <div>${content}</div>
  </div>`;
