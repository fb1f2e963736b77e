import { css, html } from 'lit';

/** @param button Removes it, where it has yet to be sent. */
export const renderQuotation = (text: string, button?: unknown) =>
  html`<div class="quotation" part="quotation">
    <blockquote dir="auto" tabindex="0">${text}</blockquote>
    ${button}
  </div>`;

export const quotationStyles = css`
  .quotation {
    display: flex;
    align-items: start;
    gap: 0.25em;
    max-width: 100%;
    font-size: 0.875em;
  }

  /* It ends part way down a line, which shows that there is more. */
  .quotation blockquote {
    flex: auto;
    min-width: 0;
    max-height: 5.4em;
    margin: 0.25em 0;
    padding-inline: 0.75em;
    overflow: auto;
    border-inline-start: 3px solid var(--_accent);
    outline-offset: -2px;
    color: var(--_muted);
    overflow-wrap: anywhere;
    white-space: pre-wrap;
  }

  :is(.question, .editor) > .quotation {
    order: -1;
  }

  @media print {
    .quotation blockquote {
      max-height: none;
    }
  }
`;
