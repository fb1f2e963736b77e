import { html, nothing } from 'lit';
import { importOnFirstUse } from '../model/on-first-use.js';
import { textOf, type Code, type Line } from './blocks.js';
import { chunks } from './chunks.js';
import { COPIED_MS, copyText, NOT_COPIED_MS } from './clipboard.js';
import { enhanced } from './enhanced.js';
import { growingText } from './growing-text.js';
import type { Run } from './highlight.js';
import { unmarked } from './marks.js';
import type { View } from './options.js';

const highlighter = importOnFirstUse(() => import('./highlight.js'));
/** The comment or string that is still open after a chunk's last line. */
const openAfter = new WeakMap<Line, string>();

export const sourceOf = (lines: Line[]) => unmarked(textOf(lines));

const runs = (all: Run[]) =>
  all.map(([kind, text]) => html`<span class=${kind || nothing}>${growingText(text)}</span>`);

function linesTemplate({ language, parts }: Code, lines: Line[], offset: number) {
  const text = sourceOf(lines) + '\n';
  const plain = runs([['', text]]);
  const coloured = ({ highlight }: typeof import('./highlight.js')) => {
    const result = highlight(text, language, openAfter.get(parts[offset - 1]!));
    openAfter.set(lines.at(-1)!, result.open);
    return runs(result.runs);
  };
  const content = language ? enhanced(highlighter, coloured, plain) : plain;
  return html`<span class="lines">${content}</span>`;
}

async function copy(button: HTMLElement, { parts }: Code) {
  const isCopied = await copyText(sourceOf(parts));
  const outcome = (button.className = isCopied ? 'copied' : 'not-copied');
  setTimeout(() => button.classList.remove(outcome), isCopied ? COPIED_MS : NOT_COPIED_MS);
}

export function codeTemplate(code: Code, { labels, scripted }: View) {
  const onClick = (event: Event) => copy(event.currentTarget as HTMLElement, code);
  const button = html`<button type="button" part="code-copy" aria-live="polite" @click=${onClick}>
    <span>${labels.copyCode}</span><span>${labels.copied}</span><span>${labels.notCopied}</span>
  </button>`;
  const lines = chunks(code.parts, [], (chunk, offset) => linesTemplate(code, chunk, offset));
  return html`<div class="code" part="code-block" dir="ltr">
    <div class="bar" part="code-header">
      <span>${growingText(code.language)}</span>${scripted ? button : nothing}
    </div>
    <pre part="code" tabindex="0" role="group" aria-label=${labels.code}><code>${lines}</code></pre>
  </div>`;
}
