import { css } from 'lit';

export const styles = css`
  :host {
    display: contents;
  }

  .threadkeep {
    display: flex;
    flex: 1.3;
    flex-direction: column;
    min-width: 0;
    border-inline-start: 1px solid var(--_border);
    outline: 0;
  }

  .threadkeep.over {
    position: absolute;
    z-index: 3;
    inset: 0;
    padding-block: env(safe-area-inset-top) env(safe-area-inset-bottom);
    border: 0;
  }

  .header {
    display: flex;
    flex-wrap: wrap;
    align-items: center;
    justify-content: end;
    gap: 0 0.125em;
    min-height: 3.5em;
    padding: 0.25em 0.625em;
    border-bottom: 1px solid color-mix(in srgb, var(--_border) 60%, var(--_surface));
  }

  .header h2 {
    flex: 1 1 6em;
    min-width: 0;
    margin: 0 0.375em;
    overflow: hidden;
    font: inherit;
    font-weight: 600;
    text-overflow: ellipsis;
    white-space: nowrap;
  }

  .header small {
    color: var(--_muted);
  }

  h2 + small:not(:empty) {
    margin-inline: 0.5em;
    font-weight: 600;
  }

  .step:dir(rtl) .icon {
    scale: -1 1;
  }

  .body {
    flex: 1;
    min-height: 0;
    padding: 1.25em max(1.25em, 50% - 23em);
    overflow: auto;
    overscroll-behavior: contain;
    outline-offset: -2px;
  }

  iframe {
    flex: 1;
    width: 100%;
    border: 0;
    background: #fff;
    color-scheme: light;
  }
`;
