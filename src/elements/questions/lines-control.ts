import { html, nothing } from 'lit';
import { unsafeHTML } from 'lit/directives/unsafe-html.js';
import { escapeHtml } from '../../model/escape-html.js';
import type { FieldState } from './date-control.js';

export function renderLines({ name, entered, problem, isLive }: FieldState, isRequired: boolean) {
  const [text = ''] = entered;
  if (!isLive) {
    const id = escapeHtml(name);
    const states = `aria-required="${isRequired}"${problem ? ' aria-invalid="true"' : ''}`;
    // A parser drops the line break that follows the tag.
    return unsafeHTML(
      `<textarea id="${id}" name="${id}" rows="3" dir="auto" ${states} aria-describedby="${id}-notes">\n${escapeHtml(text)}</textarea>`,
    );
  }
  return html`<textarea
    id=${name}
    name=${name}
    rows="3"
    dir="auto"
    aria-required=${isRequired}
    aria-invalid=${problem ? 'true' : nothing}
    aria-describedby="${name}-notes"
    .defaultValue=${text}
  ></textarea>`;
}
