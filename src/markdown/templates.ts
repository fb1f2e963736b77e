import { html, nothing } from 'lit';
import { guard } from 'lit/directives/guard.js';
import { type Block, type Item, type List, type Paragraph } from './blocks.js';
import { CHUNK_SIZE, chunks } from './chunks.js';
import { codeTemplate, sourceOf } from './code.js';
import { isRightToLeft } from './direction.js';
import { footnoteTemplate } from './footnotes.js';
import { growingText } from './growing-text.js';
import { inlineTemplate } from './inline.js';
import { unmarked } from './marks.js';
import { mathsTemplate } from './maths.js';
import type { View } from './options.js';
import { tableTemplate } from './table.js';

/** `dir="auto"` skips children that have a `dir`, so only outermost blocks are given that. */
type Direction = 'auto' | 'rtl' | typeof nothing;

const HEADINGS: ((content: unknown, dir: Direction) => unknown)[] = [
  (content, dir) => html`<h1 dir=${dir}>${content}</h1>`,
  (content, dir) => html`<h2 dir=${dir}>${content}</h2>`,
  (content, dir) => html`<h3 dir=${dir}>${content}</h3>`,
  (content, dir) => html`<h4 dir=${dir}>${content}</h4>`,
  (content, dir) => html`<h5 dir=${dir}>${content}</h5>`,
  (content, dir) => html`<h6 dir=${dir}>${content}</h6>`,
];

function paragraphTemplate({ parts: [first, ...rest] }: Paragraph, view: View, dir: Direction) {
  const pieces = rest.map((part) =>
    guard([part, view], () => html`<span class="piece">${inlineTemplate(part.text, view)}</span>`),
  );
  return html`<p dir=${dir}>${inlineTemplate(first!.text, view)}${pieces}</p>`;
}

function itemTemplate({ checked, blocks }: Item, view: View) {
  const content = blocksTemplate(blocks, view);
  if (checked === undefined) return html`<li role="listitem">${content}</li>`;
  const label = blocks[0]?.type === 'paragraph' ? unmarked(blocks[0].parts[0]!.text) : nothing;
  return html`<li role="listitem" class="task">
    <input type="checkbox" disabled ?checked=${checked} aria-label=${label} />${content}
  </li>`;
}

/** A long list is several lists for layout, and one for a screen reader. */
function listTemplate({ start, loose, parts }: List, view: View, dir: Direction) {
  // The answer "42." is a sentence, and no list.
  if (start !== undefined && parts.length === 1 && !parts[0]!.blocks.length) {
    return html`<p dir=${dir}>${growingText(`${start}.`)}</p>`;
  }
  const long = parts.length > CHUNK_SIZE;
  const role = long ? 'none' : nothing;
  const groups = chunks(parts, [view, long], (chunk, offset) => {
    const items = chunk.map((item) => guard([item, view], () => itemTemplate(item, view)));
    // prettier-ignore
    return start === undefined
      ? html`<ul role=${role}>${items}</ul>`
      : html`<ol role=${role} start=${start + offset}>${items}</ol>`;
  });
  // The margin must hold the last number.
  const last = (start ?? 0) + parts.length;
  const margin = last > 10_000 ? ' huge' : last > 100 ? ' wide' : '';
  const classes = `list${loose ? ' loose' : ''}${long ? ' long' : ''}${margin}`;
  return html`<div class=${classes} role=${long ? 'list' : nothing} dir=${dir}>${groups}</div>`;
}

function blockTemplate(block: Block, view: View, usual: Direction): unknown {
  const dir = isRightToLeft(block) ? 'rtl' : usual;
  switch (block.type) {
    case 'paragraph':
      return paragraphTemplate(block, view, dir);
    case 'plain':
      return html`<p class="plain" dir=${dir}>${growingText(block.text)}</p>`;
    case 'heading':
      return HEADINGS[block.depth - 1]!(inlineTemplate(block.text, view), dir);
    case 'hr':
      return html`<hr />`;
    case 'maths':
      return html`<p>${mathsTemplate(unmarked(block.text), true)}</p>`;
    case 'quote':
      return html`<blockquote dir=${dir}>${blocksTemplate(block.blocks, view)}</blockquote>`;
    case 'footnote':
      return footnoteTemplate(block.label, blocksTemplate(block.blocks, view), dir);
    case 'list':
      return listTemplate(block, view, dir);
    case 'table':
      return tableTemplate(block, view);
    case 'code':
      return view.renderCode?.(block.language, sourceOf(block.parts)) ?? codeTemplate(block, view);
  }
}

const blocksTemplate = (blocks: Block[], view: View, dir: Direction = nothing) =>
  blocks.map((block) => guard([block, view], () => blockTemplate(block, view, dir)));

export const documentTemplate = (blocks: Block[], view: View) =>
  chunks(
    blocks,
    [view],
    (chunk) => html`<div class="blocks">${blocksTemplate(chunk, view, 'auto')}</div>`,
  );
