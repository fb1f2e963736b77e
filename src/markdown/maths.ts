import { html } from 'lit';
import { guard } from 'lit/directives/guard.js';
import { importOnFirstUse } from '../model/on-first-use.js';
import { enhanced } from './enhanced.js';
import { growingText } from './growing-text.js';

const typesetter = importOnFirstUse(() => import('./typeset.js'));

export function mathsTemplate(tex: string, display: boolean) {
  const content = guard([tex, display], () => {
    const source = html`<code>${growingText(tex.trim())}</code>`;
    return enhanced(typesetter, ({ typeset }) => typeset(tex, display) ?? source, source);
  });
  return display
    ? html`<span class="display" dir="ltr" tabindex="0">${content}</span>`
    : html`<span dir="ltr">${content}</span>`;
}
