import { html } from 'lit';
import { guard } from 'lit/directives/guard.js';
import { importOnFirstUse, preload } from '../model/on-first-use.js';
import { enhanced } from './enhanced.js';
import { growingText } from './growing-text.js';
import { mayHaveMaths } from './maths-syntax.js';

const typesetter = importOnFirstUse(() => import('./typeset.js'));

/** Fetches the typesetter for a text that will have to be drawn at once. */
export function preloadFor(text: string): void {
  if (!typesetter.value && mayHaveMaths(text)) preload(typesetter);
}

export function mathsTemplate(tex: string, display: boolean) {
  const content = guard([tex, display], () => {
    const source = html`<code>${growingText(tex.trim())}</code>`;
    return enhanced(typesetter, ({ typeset }) => typeset(tex, display) ?? source, source);
  });
  return display
    ? html`<span class="display" dir="ltr" tabindex="0" data-tex=${tex}>${content}</span>`
    : html`<span class="formula" dir="ltr" data-tex=${tex}>${content}</span>`;
}
