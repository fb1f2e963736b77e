import { css } from 'lit';

export const timelineStyles = css`
  .run {
    color: var(--_muted);
    font-size: 0.875em;
  }

  .run small {
    font-size: 1em;
  }

  .work > summary,
  .timeline .heading {
    position: relative;
    display: flex;
    align-items: center;
    gap: 0.5em;
    width: fit-content;
    max-width: 100%;
    min-height: 2em;
    padding: 0;
    border-radius: calc(var(--_radius) / 2);
    list-style: none;
  }

  .work summary {
    cursor: pointer;
  }

  .work summary:hover {
    color: var(--_text);
  }

  .work summary::-webkit-details-marker {
    display: none;
  }

  .work summary > .icon:last-child {
    width: 1em;
  }

  .work summary:dir(rtl) > .icon:last-child {
    rotate: 180deg;
  }

  .work[open] > summary > .icon:last-child {
    rotate: 90deg;
  }

  .work .now {
    min-width: 0;
    font-weight: 500;
  }

  .work[data-live] .now {
    overflow: hidden;
    color: var(--_text);
    text-overflow: ellipsis;
    white-space: nowrap;
  }

  .work[data-live] > summary::before {
    content: '';
    flex: none;
    margin-inline: 0.3125em;
    border: 0.25em solid var(--_accent);
    border-radius: 50%;
  }

  .work :is(summary, .heading) .note {
    color: var(--_muted);
    display: grid;
    flex: 1 1 0;
    min-width: 0;
  }

  .work .note bdi {
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }

  .work .note:has(bdi:empty) {
    display: none;
  }

  .work summary .state {
    flex: none;
  }

  .thought {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 0.6em;
    margin-top: 0.25em;
    padding-inline-start: 1em;
    border-inline-start: 2px solid var(--_border);
  }

  .work .markdown {
    color: inherit;
  }

  .timeline,
  .failures,
  .plan ol {
    margin: 0;
    padding: 0;
    outline: none;
    list-style: none;
  }

  .timeline > li {
    --_indent: calc(var(--_depth, 0) * 1.625em);
    position: relative;
    padding-block-end: 0.4em;
    padding-inline-start: var(--_indent);
  }

  .timeline > [data-depth='1'] {
    --_depth: 1;
  }

  .timeline > [data-depth='2'] {
    --_depth: 2;
  }

  .timeline > [data-depth='3'] {
    --_depth: 3;
  }

  /* One line joins a row's mark to the next, and another runs beside a sub-agent's rows. */
  .timeline > li:not(:last-child)::before,
  .timeline > li:not([data-depth='0'])::after {
    content: '';
    position: absolute;
    inset-block: 1.75em -0.25em;
    inset-inline-start: calc(var(--_indent) + 0.5625em - 0.5px);
    border-inline-start: 1px solid var(--_border);
  }

  .timeline > li:not([data-depth='0'])::after {
    inset-block-start: 0;
    inset-inline-start: calc(0.5625em - 0.5px);
  }

  .timeline > li:not([data-depth='0']):has(+ [data-depth='0'])::before {
    display: none;
  }

  .timeline .heading .name {
    min-width: 0;
    color: var(--_text);
    font-weight: 400;
    overflow-wrap: anywhere;
  }

  .timeline > [part~='subagent'] .heading .name {
    font-weight: 600;
  }

  .timeline .tool > :is(small, pre),
  .timeline :is(.cause, .extra) {
    margin: 0 0 0.4em;
    margin-inline-start: 1.625em;
    overflow-wrap: anywhere;
  }

  .timeline .decision {
    padding: 0;
    font-size: 1em;
  }

  .words,
  .failures li,
  .plan li {
    position: relative;
    display: grid;
    grid-template-columns: auto minmax(0, 1fr);
    gap: 0 0.5em;
    padding-block: 0.2em;
    overflow-wrap: anywhere;
  }

  :is(.words, .failures li, .plan li) > .icon {
    height: 1.6em;
  }

  .words > .icon {
    fill: currentColor;
    stroke: none;
  }

  .failures li,
  .timeline .heading[data-state='error'] > :is(:first-child, .state) {
    color: var(--_danger);
  }

  .failures .doubt,
  .failures .doubt small {
    color: inherit;
  }

  .failures small {
    display: block;
    width: fit-content;
    color: var(--_muted);
  }

  .work[open] + .failures {
    display: none;
  }

  .run > .needs-page {
    display: grid;
    justify-items: start;
    gap: 0.4em;
    margin-top: 0.5em;
    padding: 1em;
    color: var(--_text);
    font-size: 1em;
    overflow-wrap: anywhere;
  }

  .turn-page {
    margin-block: 0.3em;
  }

  .plan {
    padding: 0.75em 1em;
  }

  .plan > div {
    display: flex;
    justify-content: space-between;
    gap: 1em;
    margin-bottom: 0.25em;
    overflow-wrap: anywhere;
  }

  .plan strong {
    font-weight: 600;
  }

  .plan > div small {
    flex: none;
  }

  .plan li bdi {
    justify-self: start;
  }

  .plan [data-state='pending'] .icon,
  .plan [data-state='done'] {
    color: var(--_muted);
  }

  .plan :is([data-state='running'], [data-state='done']) .icon {
    color: var(--_accent);
  }

  @media (prefers-reduced-motion: no-preference) {
    :is(.timeline .heading, .plan li)[data-state='running'] > .icon:first-child {
      animation: threadkeep-spin 1s linear infinite;
    }

    .work[data-live] > summary::before {
      animation: threadkeep-pulse 0.8s infinite alternate;
    }
  }
`;
