import { css } from 'lit';

/** The bubble, the drawer and their launcher. */
export const floatingStyles = css`
  .threadkeep.floating {
    --_edge: var(--threadkeep-offset, 1.25em);
    --_side: calc(var(--_edge) + max(env(safe-area-inset-left), env(safe-area-inset-right)));
    --_foot: calc(var(--_edge) + env(safe-area-inset-bottom));
    /* As tall as what can be seen of the window, which an on-screen keyboard shortens. */
    position: fixed;
    z-index: var(--threadkeep-z-index, 1000);
    inset: var(--_top, 0) 0 auto;
    height: var(--_height, 100%);
    background: none;
    pointer-events: none;
  }

  .floating > * {
    position: absolute;
    pointer-events: auto;
  }

  .launcher {
    inset-block-end: var(--_foot);
    inset-inline-end: var(--_side);
    display: grid;
    place-items: center;
    width: 3.5em;
    height: 3.5em;
    padding: 0;
    border: 1px solid transparent;
    border-radius: calc(var(--_radius) * 2.5);
    background: var(--_accent);
    box-shadow: 0 4px 16px #0003;
    color: var(--_on-accent);
    font: inherit;
    cursor: pointer;
  }

  .launcher .icon {
    font-size: 1.4em;
  }

  :is(.drawer, .full):not(.closed) .launcher,
  .closed .panel {
    visibility: hidden;
  }

  .unread {
    position: absolute;
    inset-block-start: -0.1em;
    inset-inline-end: -0.1em;
    border: 0.4em solid var(--_danger);
    border-radius: 50%;
    outline: 0.15em solid var(--_surface);
  }

  .floating .panel {
    position: absolute;
    inset-block: auto calc(var(--_foot) + 4.25em);
    inset-inline: auto var(--_side);
    max-width: none;
    max-height: none;
    margin: 0;
    padding: 0;
    outline: 0;
    color: inherit;
    width: min(var(--threadkeep-panel-width, 25em), 100% - 2 * var(--_side));
    height: min(44em, 100% - var(--_foot) - 4.25em - var(--_edge));
    border: 1px solid var(--_border);
    border-radius: calc(var(--_radius) * 1.5);
    box-shadow: 0 12px 48px #0003;
  }

  /* Or the page behind would scroll on when the messages reach their end. */
  .floating ::part(scroller) {
    overscroll-behavior: contain;
  }

  .floating:is(.drawer, .full) .panel {
    inset-block: 0;
    inset-inline-end: 0;
    width: min(var(--threadkeep-panel-width, 28em), 100%);
    height: auto;
    padding-block: env(safe-area-inset-top) env(safe-area-inset-bottom);
    border-width: 0;
    border-inline-start-width: 1px;
    border-radius: 0;
  }

  .floating.floating.full .panel {
    position: fixed;
    inset-block: var(--_top, 0) auto;
    width: 100%;
    height: var(--_height, 100%);
    padding-right: env(safe-area-inset-right);
    padding-left: env(safe-area-inset-left);
    border: 0;
  }

  .panel::backdrop {
    background: none;
  }

  @media (prefers-reduced-motion: no-preference) {
    .launcher {
      transition: scale 0.15s;
    }

    .launcher:hover {
      scale: 1.05;
    }

    .floating .panel {
      transition:
        opacity 0.15s,
        translate 0.15s;
    }

    .closed .panel {
      opacity: 0;
      translate: 0 0.5em;
    }
  }

  @media print {
    .threadkeep.closed,
    .launcher,
    .sidebar,
    .scrim,
    .header > :not(h2),
    message-input {
      display: none;
    }

    .panel,
    .main {
      display: block;
    }

    /* An open chat follows its page, which it would otherwise cover on every sheet. */
    .threadkeep.floating:not(.closed) {
      position: static;
      display: block;
      flex: 100%;
      grid-column: 1 / -1;
      height: auto;
    }

    .threadkeep.floating.floating .panel.panel {
      position: static;
      width: 100%;
      height: auto;
      border: 0;
      box-shadow: none;
    }
  }
`;
