import { css } from 'lit';

export const citationStyles = css`
  .markdown .citation > button,
  .sources .number {
    display: inline-block;
    flex: none;
    min-width: 1.6em;
    padding: 0 0.4em;
    border: 0;
    border-radius: 0.8em;
    background: color-mix(in srgb, var(--_text) 10%, var(--_surface));
    color: var(--_text);
    font-size: 0.75em;
    font-style: normal;
    font-weight: 550;
    line-height: 1.6;
    text-align: center;
  }

  .markdown .citation > button {
    position: relative;
    margin-inline-start: 0.2em;
    vertical-align: 0.15em;
    -webkit-user-select: text;
    user-select: text;
  }

  /* A finger needs more to aim at than the number shows. */
  .citation > button::after {
    content: '';
    position: absolute;
    inset: -0.5em -0.15em;
  }

  .markdown .citation > button:is(:hover, :has(+ :popover-open)) {
    background: var(--_accent);
    color: var(--_on-accent);
  }

  .markdown .citation > button:focus-visible {
    outline-offset: 1px;
  }

  /* No line may break between a word and its number. */
  .citation {
    white-space: nowrap;
  }

  .citation::before {
    content: '\\2060';
  }

  .citation i {
    font-size: 0;
  }

  .citation > [popover] {
    width: max-content;
    max-width: min(22rem, 100vw - 1.5rem);
    padding: 0.75em 1em;
    border: 1px solid var(--_border);
    border-radius: var(--_radius);
    background: var(--_surface);
    box-shadow: 0 6px 24px #0003;
    color: var(--_text);
    font-size: calc(var(--threadkeep-font-size, 1rem) * 0.875);
    font-style: normal;
    font-weight: 400;
    line-height: 1.45;
    text-align: start;
    white-space: normal;
  }

  /* Elsewhere the card stays where a popover is by default, in the middle of the window. */
  @supports (position-area: block-end) {
    .citation > [popover] {
      inset: auto;
      margin: 0.375rem 0.75rem;
      position-anchor: auto;
      position-area: block-end span-all;
      position-try-fallbacks: flip-block;
    }
  }

  .citation > [popover] > * {
    display: block;
  }

  .markdown .source-title {
    color: inherit;
    font-weight: 600;
    text-decoration: none;
  }

  .markdown a.source-title {
    color: var(--_accent);
  }

  .markdown a.source-title:hover {
    text-decoration: underline;
  }

  .source-site {
    color: var(--_muted);
    font-size: 0.9em;
  }

  * + .source-passage {
    margin-top: 0.5em;
  }

  @media (forced-colors: active) {
    .markdown .citation > button {
      border: 1px solid;
    }
  }
`;
