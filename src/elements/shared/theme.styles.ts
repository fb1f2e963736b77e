import { css } from 'lit';

/**
 * The look that every element shares, for a wrapper of class `threadkeep`. The wrapper, which the
 * page's selectors cannot reach as they can the host, drops what the page would hand down. It
 * paints its own background, so its text is readable whatever lies behind.
 */
export const themeStyles = css`
  :host([hidden]),
  .threadkeep [hidden] {
    display: none !important;
  }

  .threadkeep {
    all: initial;
    --_text: var(--threadkeep-text, light-dark(#1b1c1f, #ececef));
    --_surface: var(--threadkeep-surface, light-dark(#fff, #1a1b1e));
    --_accent: var(--threadkeep-accent, light-dark(#2f56d9, #9db4ff));
    --_on-accent: var(--threadkeep-on-accent, var(--_surface));
    --_danger: var(--threadkeep-danger, light-dark(#b3261e, #ffa198));
    --_muted: color-mix(in srgb, var(--_text) 70%, var(--_surface));
    --_border: color-mix(in srgb, var(--_text) 15%, var(--_surface));
    --_raised: color-mix(in srgb, var(--_text) 6%, var(--_surface));
    --_radius: var(--threadkeep-radius, 12px);
    --_mono: var(--threadkeep-mono, ui-monospace, Menlo, Consolas, monospace);
    --_width: var(--threadkeep-width, 48em);
    display: block;
    box-sizing: border-box;
    visibility: inherit;
    pointer-events: inherit;
    -webkit-user-select: text;
    user-select: text;
    color-scheme: inherit;
    -webkit-locale: inherit;
    color: var(--_text);
    background: var(--_surface);
    font: var(--threadkeep-font-size, medium) / 1.6 var(--threadkeep-font, system-ui, sans-serif);
    overflow-wrap: break-word;
    scrollbar-color: var(--_border) transparent;
  }

  :where(.threadkeep *) {
    box-sizing: border-box;
  }

  :focus-visible {
    outline: 2px solid var(--_accent);
    outline-offset: 2px;
  }

  .icon {
    flex: none;
    width: 1.125em;
    height: 1.125em;
    fill: none;
    stroke: currentColor;
    stroke-width: 1.8;
    stroke-linecap: round;
    stroke-linejoin: round;
  }

  .button,
  .icon-button {
    display: inline-flex;
    flex: none;
    align-items: center;
    justify-content: center;
    min-height: 2em;
    padding: 0.25em 1em;
    border: 1px solid var(--_border);
    border-radius: calc(var(--_radius) * 2);
    background: var(--_surface);
    color: var(--_text);
    font: inherit;
    cursor: pointer;
  }

  .icon-button {
    width: 2em;
    padding: 0;
    border-color: transparent;
    background: none;
    color: var(--_muted);
  }

  :is(.button, .icon-button):hover {
    background: var(--_raised);
    color: var(--_text);
  }

  :is(.button, .icon-button).primary {
    border-color: transparent;
    background: var(--_accent);
    color: var(--_on-accent);
  }

  :is(.button, .icon-button):is(:disabled, [aria-disabled='true']) {
    opacity: 0.4;
    cursor: default;
  }

  .icon-button[aria-pressed='true'] .icon {
    color: var(--_accent);
    fill: color-mix(in srgb, currentColor 30%, transparent);
  }

  .unseen {
    position: absolute;
    width: 1px;
    height: 1px;
    overflow: hidden;
    clip-path: inset(50%);
    white-space: nowrap;
  }

  @media (forced-colors: active) {
    [aria-pressed='true'] {
      border: 3px double;
    }
  }

  /* Browsers leave backgrounds off paper, so a dark theme's text would be lost. */
  @media print {
    .threadkeep {
      --_text: #000;
      --_surface: #fff;
      color-scheme: light;
    }
  }
`;
