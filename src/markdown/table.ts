import { html, nothing } from 'lit';
import { guard } from 'lit/directives/guard.js';
import type { Table } from './blocks.js';
import { CHUNK_SIZE, chunks } from './chunks.js';
import { inlineTemplate } from './inline.js';
import type { View } from './options.js';

/** The longest text that each of the style sheet's column widths is meant for, in several lines. */
const TEXT_LENGTHS = [6, 12, 24, 48, Infinity];
/** The longest word that each of them holds without breaking it. */
const WORD_LENGTHS = [6, 12, 18, 26, Infinity];
/** A cell with more characters than these is given room for a phrase, or for a sentence. */
const [SHORT_TEXT, LONG_TEXT] = [12, 32];
/** Past this many empty cells, the end of a row is left out. */
const MAX_PADDING = 8;

const withoutPadding = (cells: string[]) =>
  cells.slice(0, cells.findLastIndex(Boolean) + 1 + MAX_PADDING);

/** By row, the longest word of each column up to there. With it, each row is measured only once. */
const longestWords = new WeakMap<string[], number[]>();

function longestWordsIn(rows: string[][]): number[] {
  const measured = rows.findLastIndex((row) => longestWords.has(row));
  let longest = longestWords.get(rows[measured]!) ?? [];
  for (const row of rows.slice(measured + 1)) {
    longest = row.map((text, column) =>
      text.split(' ').reduce((most, { length }) => Math.max(most, length), longest[column] ?? 0),
    );
    longestWords.set(row, longest);
  }
  return longest;
}

const widthFor = (length: number, limits: number[]) => limits.findIndex((most) => length <= most);

/**
 * A browser sizes columns from every cell, each time a row is added. So a long table takes its
 * widths from its first rows and its longest words, and each group of rows is laid out alone. Roles
 * are explicit because that changes `display`.
 */
export function tableTemplate({ head, align, parts }: Table, view: View) {
  const long = parts.length > CHUNK_SIZE;
  const sample = long ? [head, ...parts.slice(0, CHUNK_SIZE)] : [];
  const words = long ? longestWordsIn(parts) : [];
  const classes = align.map((side, column) => {
    const text = Math.max(...sample.map((row) => row[column]!.length));
    const width = Math.max(widthFor(text, TEXT_LENGTHS), widthFor(words[column]!, WORD_LENGTHS));
    return `${side ?? ''} ${long ? `w${width}` : ''}`.trim() || nothing;
  });
  const key = [view, ...classes];

  // Left to itself, a browser narrows a column to its longest word before it lets a table scroll.
  const classOf = (text: string, column: number) =>
    long || text.length <= SHORT_TEXT
      ? classes[column]
      : `${align[column] ?? ''} ${text.length > LONG_TEXT ? 'sentence' : 'phrase'}`;
  const heading = (text: string, column: number) =>
    html`<th role="columnheader" class=${classOf(text, column)}>${inlineTemplate(text, view)}</th>`;
  const cell = (text: string, column: number) =>
    html`<td role="cell" class=${classOf(text, column)}>${inlineTemplate(text, view)}</td>`;
  // prettier-ignore
  const row = (cells: string[]) =>
    guard([cells, ...key], () => html`<tr role="row">${withoutPadding(cells).map(cell)}</tr>`);
  // prettier-ignore
  const groups = chunks(parts, key, (rows) => html`<tbody role="rowgroup">${rows.map(row)}</tbody>`);

  return html`<div
    class="table"
    dir="auto"
    tabindex="0"
    role="group"
    aria-label=${view.labels.table}
  >
    <table part="table" role="table" class=${long ? 'long' : nothing}>
      <thead role="rowgroup">
        <tr role="row">
          ${head.map(heading)}
        </tr>
      </thead>
      ${groups}
    </table>
  </div>`;
}
