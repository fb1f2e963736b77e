import { css } from 'lit';
import { authorStyles } from './authors.js';
import { chipStyles } from '../shared/file-chip.js';
import { quotationStyles } from '../shared/quotation.js';

export const blockStyles = css`
  ${chipStyles}
  ${quotationStyles}

  .tool > summary {
    display: flex;
    align-items: center;
    gap: 0.5em;
    border-radius: var(--_radius);
    list-style: none;
    cursor: pointer;
  }

  .tool > summary::-webkit-details-marker {
    display: none;
  }

  .tool > summary .icon:last-child {
    color: var(--_muted);
  }

  .tool > summary:dir(rtl) .icon:last-child {
    rotate: 180deg;
  }

  .tool[open] > summary .icon:last-child {
    rotate: 90deg;
  }

  .card {
    border: 1px solid var(--_border);
    border-radius: var(--_radius);
    font-size: 0.875em;
  }

  :is(.card, .tool) pre {
    max-height: 16em;
    margin: 0;
    padding: 0.5em 0.75em;
    overflow: auto;
    border-radius: calc(var(--_radius) / 2);
    background: var(--_raised);
    font: 0.93em / 1.5 var(--_mono);
    white-space: pre-wrap;
  }

  :is(.card, .decision) small {
    color: var(--_muted);
    font-size: 0.93em;
  }

  .tool > summary {
    padding: 0.6em 0.9em;
  }

  .tool > summary small {
    flex: 1 1 auto;
    min-width: 0;
  }

  .tool > small {
    display: block;
    margin: 0 1em 0.25em;
  }

  .tool > pre {
    margin: 0 1em 1em;
  }

  .tool .name {
    min-width: 0;
    font-weight: 600;
  }

  .tool[data-state='error'] summary > :is(:first-child, small) {
    color: var(--_danger);
  }

  @media (prefers-reduced-motion: no-preference) {
    .tool[data-state='running'] .icon:first-child {
      animation: threadkeep-spin 1s linear infinite;
    }
  }

  .approval {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 0.4em;
    padding: 1em;
    border-color: var(--_accent);
  }

  .approval summary {
    width: fit-content;
    min-height: 24px;
    color: var(--_muted);
    cursor: pointer;
  }

  .reason {
    width: 100%;
    padding: 0.4em 0.6em;
    border: 1px solid var(--_muted);
    border-radius: calc(var(--_radius) * 0.7);
    background: none;
    color: inherit;
    font: inherit;
    /* A phone zooms in on a field with smaller text. */
    font-size: max(1em, 16px);
  }

  .values {
    display: grid;
    grid-template-columns: fit-content(40%) minmax(0, 1fr);
    gap: 0.2em 1.25em;
    margin: 0.25em 0;
    overflow-wrap: anywhere;
  }

  p.values {
    display: block;
  }

  .values dt {
    color: var(--_muted);
  }

  .values dd {
    margin: 0;
    white-space: pre-wrap;
  }

  .answered {
    padding: 0.75em 1em;
  }

  .button.action {
    margin-inline: 0.3em;
    font-size: 0.8em;
  }

  .answered strong,
  .memory {
    margin: 0.5em 0;
    color: var(--_muted);
    font-size: 0.8125em;
    overflow-wrap: anywhere;
  }

  .memory.edge {
    display: flex;
    align-items: center;
    gap: 0.75em;
    margin-block: 1em 0;
    text-align: center;
  }

  .memory.edge::before,
  .memory.edge::after {
    content: '';
    flex: 1 0 1em;
    border-top: 1px solid var(--_border);
  }

  .choices,
  .decision,
  .sources {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    gap: 0.5em;
  }

  .choices {
    margin-top: 0.5em;
  }

  .decision {
    padding-inline: 1em;
    color: var(--_muted);
    font-size: 0.875em;
  }

  .sources {
    margin: 0;
    padding: 0;
    list-style: none;
  }

  .sources li {
    max-width: min(100%, 22em);
  }

  .sources .chip {
    min-height: 2em;
  }

  .sources small {
    max-width: 50%;
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }

  a.chip:hover {
    background: var(--_raised);
  }

  ${authorStyles}

  .picture {
    width: fit-content;
    max-width: 100%;
    border-radius: var(--_radius);
  }

  .picture img {
    display: block;
    max-width: 100%;
    max-height: 20em;
    border-radius: inherit;
  }

  @keyframes threadkeep-spin {
    to {
      rotate: 1turn;
    }
  }
`;
