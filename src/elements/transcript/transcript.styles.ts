import { css } from 'lit';

export const transcriptStyles = css`
  .turn,
  .message {
    display: grid;
    grid-template-columns: minmax(0, 1fr);
    gap: 0.6em;
  }

  .turn {
    padding-block: 0.3em;
  }

  /* All that this turn did is in the timeline of an earlier one. */
  .turn:not(:has(> *)) {
    padding: 0;
  }

  .question {
    justify-items: end;
    margin-block: 0.75em;
    margin-inline-start: 12%;
  }

  .plain {
    max-width: 100%;
    margin: 0;
    white-space: pre-wrap;
  }

  .question .plain {
    padding: 0.55em 1em;
    border: 1px solid transparent;
    border-radius: calc(var(--_radius) * 1.5);
    background: var(--_raised);
  }

  .author {
    font-size: 0.875em;
    font-weight: 600;
  }

  .actions {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    margin: -0.3em -0.45em 0;
    color: var(--_muted);
  }

  .actions small {
    font-size: 0.8em;
  }

  .actions [part='usage'] {
    margin-inline: 0.5em;
  }

  .actions .not-copied {
    margin-inline: 0.5em;
    color: var(--_danger);
  }

  .step:dir(rtl) {
    scale: -1 1;
  }

  .of-question {
    justify-content: end;
    margin: -1.25em 0 -0.6em;
  }

  @media (hover: hover) {
    .turn:not(:hover) .of-question:not(:focus-within) {
      opacity: 0;
    }
  }

  .notice {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    justify-content: space-between;
    gap: 0.5em 1em;
    padding: 0.6em 1em;
    border: 1px solid var(--_border);
    border-radius: var(--_radius);
    color: var(--_muted);
    font-size: 0.875em;
    overflow-wrap: anywhere;
  }

  .notice.caution {
    border-color: var(--_danger);
    color: inherit;
  }

  .notice.error {
    border-color: color-mix(in srgb, var(--_danger) 35%, transparent);
    background: color-mix(in srgb, var(--_danger) 6%, transparent);
    color: var(--_danger);
  }

  .typing {
    display: flex;
    align-items: center;
    gap: 0.3em;
    height: 1.6em;
  }

  .typing i {
    border: 0.2em solid var(--_muted);
    border-radius: 50%;
  }

  @media (prefers-reduced-motion: no-preference) {
    .typing i {
      animation: threadkeep-pulse 0.6s var(--_delay, 0s) infinite alternate;
    }
  }

  .typing i + i {
    --_delay: 0.2s;
  }

  .typing i + i + i {
    --_delay: 0.4s;
  }

  @keyframes threadkeep-pulse {
    to {
      opacity: 0.2;
    }
  }

  @media print {
    /* Firefox moves a row of a grid to the next sheet rather than divide it. */
    .turn,
    .answer {
      display: block;
    }

    .actions,
    .typing,
    .turn .button,
    .queued .button {
      display: none;
    }
  }
`;
