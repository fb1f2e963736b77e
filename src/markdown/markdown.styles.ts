import { css } from 'lit';

export const markdownStyles = css`
  .markdown {
    min-width: 0;
    line-height: 1.6;
    overflow-wrap: break-word;
  }
  /* Space goes above a block, so that adding one never restyles another. */
  .markdown :where(p, blockquote, .list, .code, .table) {
    margin: 0.75em 0 0;
  }
  .markdown :where(h1, h2, h3, h4, h5, h6) {
    margin: 1.3em 0 0;
    font-size: 1em;
    font-weight: 650;
    line-height: 1.3;
  }
  .markdown h1 {
    font-size: 1.4em;
  }
  .markdown h2 {
    font-size: 1.22em;
  }
  .markdown h3 {
    font-size: 1.08em;
  }
  .markdown hr {
    margin: 1.4em 0;
    border: 0;
    border-top: 1px solid var(--_border);
  }
  .markdown :is(.blocks:first-child, blockquote, li, .note > div) > :first-child:not(input),
  .markdown .task > input + p {
    margin-top: 0;
  }
  .markdown :is(.blocks, .lines, .piece, .long > *) {
    contain: content;
    overflow-clip-margin: 4px;
  }
  .markdown :is(p, th, td) {
    overflow-wrap: anywhere;
    unicode-bidi: plaintext;
  }
  .markdown p[dir='rtl'] {
    unicode-bidi: isolate;
  }
  .markdown .piece {
    display: block;
  }
  .markdown .plain {
    white-space: pre-wrap;
  }
  .markdown strong {
    font-weight: 650;
  }
  .markdown a {
    color: var(--_accent);
    text-underline-offset: 0.15em;
  }
  .markdown :focus-visible {
    outline: 2px solid var(--_accent);
    outline-offset: -2px;
  }
  .markdown a:focus-visible {
    outline-offset: 1px;
  }
  .markdown img {
    max-width: 100%;
    border-radius: var(--_radius);
    vertical-align: middle;
  }
  .markdown blockquote {
    padding-inline-start: 1em;
    border-inline-start: 3px solid var(--_border);
    color: var(--_muted);
  }

  .markdown :is(ul, ol) {
    margin: 0;
    padding: 0;
    padding-inline-start: 1.75em;
  }
  .markdown :is(.long, .wide) > ol {
    padding-inline-start: 3.25em;
  }
  .markdown .huge > ol {
    padding-inline-start: 6.5em;
  }
  .markdown li {
    padding-top: 0.25em;
  }
  .markdown .loose > * > li {
    padding-top: 0.6em;
  }
  .markdown .list > :first-child > li:first-child {
    padding-top: 0;
  }
  .markdown li > .list {
    margin-top: 0.25em;
  }
  .markdown li::marker {
    color: var(--_muted);
  }
  .markdown .task {
    list-style: none;
  }
  .markdown .task > input {
    float: inline-start;
    width: 1em;
    height: 1em;
    margin: 0.3em 0 0;
    margin-inline-start: -1.5em;
    font: inherit;
  }

  .markdown code {
    font: 0.875em/1.55 var(--_mono);
  }
  .markdown :not(pre) > code {
    padding: 0.1em 0.35em;
    border-radius: 0.35em;
    background: var(--_raised);
  }
  .markdown :is(.code, .table) {
    border: 1px solid var(--_border);
    border-radius: var(--_radius);
  }
  .markdown .code {
    background: var(--_raised);
    color: var(--_text);
  }
  .markdown .bar {
    display: flex;
    align-items: center;
    justify-content: space-between;
    padding: 0.3em 0.4em 0 1.1em;
    color: var(--_muted);
    font-size: 0.8em;
    overflow-wrap: anywhere;
    user-select: none;
  }
  .markdown pre {
    margin: 0;
    padding: 0.4em 0 0.8em;
    overflow-x: auto;
    font: inherit;
    tab-size: 4;
  }
  .markdown pre > code {
    display: block;
  }
  .markdown .lines {
    display: block;
    width: max-content;
    padding: 0 1em;
  }
  .markdown .keyword {
    color: light-dark(#a3206b, #ff9ac8);
  }
  .markdown .string {
    color: light-dark(#0f6634, #8fdca4);
  }
  .markdown .class {
    color: light-dark(#8a4600, #f5c07a);
  }
  .markdown :is(.property, .entity) {
    color: light-dark(#1253ad, #92c1ff);
  }
  .markdown :is(.comment, small) {
    color: var(--_muted);
  }
  .markdown button {
    padding: 0.25em 0.7em;
    border: 1px solid var(--_border);
    border-radius: var(--_radius);
    background: var(--_surface);
    color: inherit;
    font: inherit;
    cursor: pointer;
  }
  .markdown .bar button {
    flex: none;
    border-color: transparent;
    background: none;
  }
  .markdown button:hover {
    border-color: var(--_muted);
    color: var(--_text);
  }
  .markdown .bar button:not(.copied) > :nth-child(2),
  .markdown .bar button:not(.not-copied) > :last-child,
  .markdown :is(.copied, .not-copied) > :first-child {
    display: none;
  }
  .markdown .not-copied > * {
    color: var(--_danger);
  }

  .markdown sup {
    margin-inline-start: 0.2em;
    line-height: 0;
  }
  .markdown sup button {
    padding: 0 0.3em;
    color: var(--_accent);
    line-height: 1.1;
  }
  .markdown .note {
    display: flex;
    gap: 0.6em;
    padding-top: 0.4em;
    color: var(--_muted);
    font-size: 0.875em;
  }
  .markdown .note > span {
    max-width: 30%;
  }
  .markdown .note > div {
    flex: 1;
    min-width: 0;
  }
  .markdown :not(.note) + .note {
    margin-top: 1em;
    border-top: 1px solid var(--_border);
  }

  /* Each side has a shadow that stays put, under a cover that scrolls away with the content. */
  .markdown :is(.table, .scrolls) {
    overflow-x: auto;
    background:
      linear-gradient(
          to right,
          var(--_surface) 2em,
          #0000 4em calc(100% - 4em),
          var(--_surface) calc(100% - 2em)
        )
        local,
      linear-gradient(to right, var(--_shade), #0000 1em calc(100% - 1em), var(--_shade))
        var(--_surface);
    --_shade: color-mix(in srgb, var(--_text) 25%, #0000);
  }
  .markdown table {
    width: 100%;
    border-spacing: 0;
    font-size: 0.94em;
    font-variant-numeric: tabular-nums;
  }
  /* Each cell reads in its own direction, but a column lines up by the table's. */
  .markdown table:dir(ltr) {
    --_start: left;
    --_end: right;
  }
  .markdown table:dir(rtl) {
    --_start: right;
    --_end: left;
  }
  .markdown :is(th, td) {
    padding: 0.45em 0.8em;
    text-align: var(--_start);
    vertical-align: top;
    overflow-wrap: break-word;
  }
  .markdown table:not(.long) :is(th, td):not(.phrase, .sentence) {
    word-break: keep-all;
  }
  .markdown .phrase {
    min-width: 9em;
  }
  .markdown .sentence {
    min-width: 14em;
  }
  .markdown th {
    background: color-mix(in srgb, var(--_text) 6%, #0000);
    font-weight: 600;
  }
  .markdown td {
    border-top: 1px solid var(--_border);
  }
  .markdown .center {
    text-align: center;
  }
  .markdown .right {
    text-align: var(--_end);
  }
  .markdown table.long {
    display: block;
  }
  .markdown table.long > * {
    display: table;
    width: 100%;
    table-layout: fixed;
  }
  .markdown .w0 {
    width: 7ch;
  }
  .markdown .w1 {
    width: 13ch;
  }
  .markdown .w2 {
    width: 19ch;
  }
  .markdown .w3 {
    width: 27ch;
  }
  .markdown .w4 {
    width: 36ch;
  }

  .markdown .display {
    display: block;
    padding: 0.25em 0;
    overflow: auto hidden;
  }
  /* A formula in a sentence breaks after its operators. A part that cannot break scrolls. */
  @supports not (-moz-appearance: none) {
    .markdown .formula:has(math) {
      display: inline-flex;
      max-width: 100%;
      margin-block: -0.1em;
      padding-block: 0.25em;
      overflow: auto hidden;
    }
    .markdown .formula > math {
      display: inline-flex;
      flex-wrap: wrap;
      align-items: baseline;
      row-gap: 0.4em;
    }
  }
  /* Firefox breaks a formula by itself, and lays it out wrongly in a flex box. */
  @supports (-moz-appearance: none) {
    .markdown :is(p, h1, h2, h3, h4, h5, h6):where(:has(.formula)) {
      overflow: auto hidden;
    }
  }
  /* Noto Sans Math comes last, since its older releases cannot stretch a bracket. */
  .markdown math {
    font-family:
      'Cambria Math', 'STIX Two Math', 'Latin Modern Math', 'DejaVu Math TeX Gyre', math,
      'Noto Sans Math';
    font-size: 1.1em;
    /* Chromium would narrow a matrix by breaking its numbers, and show only their first digits. */
    overflow-wrap: normal;
  }

  /* Nothing scrolls on paper. */
  @media print {
    .markdown :is(.blocks, .lines, .piece, .long > *, .table, pre, p, [data-tex][dir]) {
      overflow: visible;
      contain: none;
    }
    .markdown :is(.table, .scrolls) {
      background: none;
    }
    .markdown .lines {
      width: auto;
      white-space: pre-wrap;
      overflow-wrap: anywhere;
    }
    .markdown .table table :is(th, td) {
      width: auto;
      min-width: 0;
      overflow-wrap: anywhere;
    }
    .markdown tr {
      break-inside: avoid;
    }
    .markdown .bar button {
      display: none;
    }
  }
`;
