import { css } from 'lit';

export const styles = css`
  :host {
    display: flex;
    flex-direction: column;
    min-height: 0;
  }

  nav.threadkeep {
    --_hover: color-mix(in srgb, var(--_text) 5%, transparent);
    --_corner: calc(var(--_radius) * 0.75);
    display: flex;
    flex: auto;
    flex-direction: column;
    min-height: 0;
    line-height: 1.4;
  }

  p,
  ul {
    margin: 0;
    padding: 0;
    list-style: none;
  }

  .top,
  .bottom {
    position: relative;
    display: flex;
    align-items: center;
    gap: 0.25em;
    padding: 0.625em 0.5em;
  }

  .bottom {
    padding-block: 0.375em;
    border-top: 1px solid color-mix(in srgb, var(--_border) 60%, transparent);
  }

  .item {
    display: flex;
    flex: 1;
    align-items: center;
    gap: 0.7em;
    min-width: 0;
    min-height: 2.6em;
    padding: 0.4em 0.75em;
    border: 0;
    border-radius: var(--_corner);
    outline-offset: -2px;
    background: none;
    color: inherit;
    font: inherit;
    font-size: 0.875em;
    text-align: start;
    cursor: pointer;
  }

  .item .icon {
    font-size: 1.1em;
  }

  .top .item {
    font-weight: 500;
  }

  .row:hover,
  :not(.row) > .item:hover {
    background: var(--_hover);
  }

  .search {
    display: flex;
    align-items: center;
    gap: 0.55em;
    margin-inline: 0.5em;
    padding-inline: 0.6em;
    border: 1px solid var(--_border);
    border-radius: var(--_corner);
    background: var(--_surface);
    color: var(--_muted);
  }

  input {
    flex: 1;
    width: 0;
    min-height: 2.6em;
    padding: 0;
    border: 0;
    background: none;
    color: var(--_text);
    font: inherit;
    font-size: 0.875em;
  }

  .search input {
    outline: 0;
  }

  input::placeholder {
    color: var(--_muted);
    opacity: 1;
  }

  .search:focus-within,
  .name-field {
    outline: 2px solid var(--_accent);
    outline-offset: -2px;
  }

  .name-field {
    padding-inline: 0.75em;
    border-radius: inherit;
    background: var(--_surface);
  }

  .scroller {
    flex: auto;
    margin-top: 0.25em;
    padding: 0 0.5em 0.5em;
    overflow: hidden auto;
    scrollbar-width: thin;
  }

  .group,
  .note {
    padding: 1.4em 0.875em 0.4em;
    color: var(--_muted);
    font-size: 0.75em;
    font-weight: 500;
  }

  .group::first-letter {
    text-transform: uppercase;
  }

  .note {
    padding: 1.25em 0.75em;
    font-size: 0.875em;
    font-weight: normal;
  }

  progress.searched {
    display: block;
    inline-size: calc(100% - 1.3em);
    margin: -0.5em auto 0.5em;
  }

  .quiet {
    color: var(--_muted);
  }

  .danger {
    color: var(--_danger);
  }

  .row {
    position: relative;
    display: flex;
    align-items: center;
    border-radius: var(--_corner);
  }

  .row.current {
    background: color-mix(in srgb, var(--_text) 9%, transparent);
    font-weight: 500;
  }

  .name {
    max-width: 100%;
    /* Room for a first letter that hangs over, as a J may. */
    margin-inline-start: -0.1em;
    padding-inline-start: 0.1em;
    overflow: hidden;
    text-overflow: ellipsis;
    white-space: nowrap;
  }

  .name:has(~ .news) {
    font-weight: 600;
  }

  .sign {
    display: flex;
    flex: none;
    color: var(--_accent);
  }

  .name + .sign {
    margin-inline-start: auto;
  }

  .sign.unsent {
    color: var(--_muted);
  }

  .sign.failed {
    color: var(--_danger);
  }

  .news {
    border: 0.3em solid;
    border-radius: 50%;
  }

  .pulse {
    padding: 0.25em;
    border: 0.15em solid;
    border-radius: 50%;
  }

  .row .options {
    border-radius: var(--_corner);
    outline-offset: -2px;
    background: none;
  }

  .options .icon {
    stroke-width: 3;
  }

  .hit {
    flex-direction: column;
    align-items: start;
    gap: 0.15em;
    padding-block: 0.6em;
  }

  .snippet {
    display: -webkit-box;
    overflow: hidden;
    color: var(--_muted);
    font-size: 0.93em;
    overflow-wrap: anywhere;
    -webkit-box-orient: vertical;
    -webkit-line-clamp: 3;
  }

  mark {
    border-radius: 0.2em;
    background: color-mix(in srgb, var(--_accent) 22%, transparent);
    color: var(--_text);
  }

  .menu {
    inset: var(--_menu-top, 0) auto auto var(--_menu-left, 0);
    display: grid;
    width: max-content;
    max-width: calc(100% - 16px);
    max-height: calc(100% - 16px);
    margin: 0;
    overscroll-behavior: contain;
    color: var(--_text);
    padding: 0.3em;
    border: 1px solid var(--_border);
    border-radius: var(--_radius);
    background: var(--_surface);
    box-shadow: 0 6px 20px #0002;
    font-weight: normal;
  }

  .question {
    grid-template-columns: 1fr 1fr;
    gap: 0.75em 0.5em;
    width: 18em;
    padding: 0.9em;
    font-size: 0.875em;
  }

  .question p {
    grid-column: 1 / -1;
  }

  .question .button.danger {
    background: var(--_danger);
    color: var(--_surface);
  }

  .report {
    display: flex;
    align-items: center;
    gap: 0.25em;
    margin: 0.5em;
    padding-block: 0.5em;
    padding-inline: 0.75em 0.25em;
    border: 1px solid var(--_border);
    border-radius: var(--_corner);
    background: var(--_surface);
    font-size: 0.875em;
  }

  .report > :first-child {
    flex: 1;
    min-width: 0;
  }

  progress {
    display: block;
    width: 100%;
    accent-color: var(--_accent);
  }

  @media (hover: hover) {
    .row:not(:hover, :focus-within, :has([popover])) .options {
      position: absolute;
      inset-inline-end: 0;
      opacity: 0;
    }
  }

  @media (pointer: coarse) {
    .item {
      min-height: 3.1em;
    }

    /* iOS zooms in on a field whose text is under 16 pixels. */
    input {
      font-size: 1em;
    }
  }

  @media (prefers-reduced-motion: no-preference) {
    .pulse {
      animation: pulse 0.9s ease-in-out infinite alternate;
    }
  }

  @keyframes pulse {
    to {
      opacity: 0.35;
    }
  }

  @media (forced-colors: active) {
    .current {
      outline: 1px solid Highlight;
      outline-offset: -1px;
    }
  }
`;
