import { css } from 'lit';
import { inputStyles, scoped } from '../form-message-input/form-message-input.styles.js';
import { messageInputStyles } from '../message-input/message-input.styles.js';
import { staticStyles } from '../transcript/static.js';
import { MAX_SILENCE_MS } from './silence.js';

const layout = css`
  :where(:scope) {
    height: min(80dvh, 800px);
  }

  .threadkeep {
    position: relative;
    display: flex;
    flex-direction: column;
    height: 100%;
    padding: 0;
  }

  .toolbar,
  .column {
    width: min(100%, var(--_width));
    margin-inline: auto;
    padding: 0.5em 1em;
  }

  .toolbar {
    display: flex;
    justify-content: end;
  }

  .button:any-link,
  .retry {
    gap: 0.35em;
    font-size: 0.875em;
    text-decoration: none;
  }

  /* Reversed, it opens at its end and stays there as the reply grows, with no script. */
  .scroller {
    display: flex;
    flex: 1;
    flex-direction: column-reverse;
    min-height: 0;
    overflow: hidden auto;
    outline-offset: -2px;
  }

  .column {
    flex: none;
    margin-bottom: auto;
    padding-bottom: 1em;
  }

  .more {
    display: flex;
    width: fit-content;
    margin: 0.5em auto;
  }

  .retry {
    margin-top: 0.4em;
  }

  .growing:has(.markdown) {
    white-space: normal;
  }

  /* Stop must arrive before the reply does, and yet show below it. */
  .stand-in {
    order: 1;
    padding-bottom: 1em;
  }

  .stand-in .composer {
    display: flex;
    gap: 0.4em;
    background: var(--_raised);
  }

  .stand-in input {
    flex: 1;
    min-width: 0;
    padding: 0.25em 0.5em;
    border: 0;
    background: none;
    font: inherit;
  }

  .stand-in ::placeholder {
    color: var(--_muted);
  }

  /* Shows over the stand-in, unless the server sends another in time. */
  .pulse {
    position: absolute;
    z-index: 1;
    inset: auto 0 0;
    display: flex;
    align-items: center;
    justify-content: center;
    min-height: 5.5em;
    padding: 0.5em 1em;
    background: var(--_surface);
    white-space: normal;
    animation: threadkeep-unseen ${MAX_SILENCE_MS}ms;
  }

  .pulse a {
    color: var(--_danger);
  }

  .pulse a::before {
    content: attr(data-words);
  }

  @keyframes threadkeep-unseen {
    from,
    to {
      visibility: hidden;
    }
  }

  /* Chromium matches no :last-child until its parent has all arrived. */
  .live:has(+ *),
  .turn:has(+ .growing > :not(.pulse)) .typing,
  .growing:has(.markdown) > span,
  .pulse:has(~ .pulse),
  :scope[status='error'] .typing,
  .stand-in:has(~ form-message-input) {
    display: none;
  }

  @media print {
    :scope {
      height: auto !important;
    }

    .threadkeep,
    .scroller {
      display: block;
      overflow: visible;
    }

    .toolbar,
    .stand-in,
    .retry,
    form-message-input {
      display: none;
    }
  }
`;

/** The style sheet that the form handler serves. */
export const formStyles =
  scoped(
    'agent-form-boundary',
    [...staticStyles, messageInputStyles, layout],
    'form-message-input > *',
  ) + inputStyles;
