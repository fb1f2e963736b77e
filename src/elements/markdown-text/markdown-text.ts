import { css, html, nothing, type PropertyDeclarations } from 'lit';
import { LocalizeController } from '../localize/localize-controller.js';
import { prose } from '../message-list/late-prose.js';
import { richContent } from '../message-list/lazy-parts.js';
import type { ProseViews } from '../message-list/prose-views.js';
import type { Renderers } from '../message-list/renderers.js';
import { DeferrableElement } from '../shared/deferrable-element.js';
import { themeStyles } from '../shared/theme.styles.js';
import { useModule } from '../shared/use-module.js';

/** It stands among a page's own text, on a background that it cannot know. */
const styles = css`
  :host {
    display: block;
    min-width: 0;
  }

  .threadkeep {
    --_text: currentColor;
    --_surface: transparent;
    --_muted: color-mix(in srgb, currentColor 85%, transparent);
    color: inherit;
    font: inherit;
  }

  .threadkeep .markdown :is(.table, .scrolls) {
    background: none;
  }

  .written {
    white-space: pre-wrap;
  }
`;

/**
 * Shows untrusted Markdown as the chat shows a reply. It needs no boundary, and takes its font and
 * colour from the page.
 *
 * @tag markdown-text
 *
 * @csspart base - The wrapper.
 * @csspart link - A link.
 * @csspart image - An image.
 * @csspart load-image - The button that loads a remote image.
 * @csspart table - A table.
 * @csspart code-block - A block of code with its header.
 * @csspart code-header - The row above a block of code.
 * @csspart code-copy - The button that copies code.
 * @csspart code - The code itself.
 *
 * @cssprop --threadkeep-accent - Links and focus rings.
 * @cssprop [--threadkeep-radius=12px] - How round corners are.
 * @cssprop --threadkeep-mono - The font family of code.
 */
export class MarkdownText extends DeferrableElement {
  static override styles = [themeStyles, styles];

  static override properties: PropertyDeclarations = {
    text: {},
    streaming: { type: Boolean },
    imageOrigins: { attribute: 'image-origins' },
    renderers: { attribute: false },
  };

  /** The Markdown. Set it again as it grows, and only its unfinished end is drawn again. */
  text = '';

  /** More text may follow, so marks that are still open at its end are hidden. */
  streaming = false;

  /** Origins, separated by spaces, whose images load without a click. */
  imageOrigins = '';

  /** The host's own views of links and images. */
  renderers: Pick<Renderers, 'prose'> | undefined;

  readonly #localize = new LocalizeController(this);
  #views: ProseViews | undefined;
  #isDrawn = false;

  protected override render() {
    return html`<div class="threadkeep" part="base">${this.#renderText()}</div>`;
  }

  #renderText(): unknown {
    // A removed attribute is null, and a framework sets a prop that is left out to undefined.
    const text = this.text ?? '';
    const own = this.renderers?.prose;
    const markdown = useModule(this, prose);
    const rich = own && useModule(this, richContent);
    if (!markdown)
      return prose.failedAt ? html`<div class="written" dir="auto">${text}</div>` : nothing;
    if (own && !rich && !richContent.failedAt && !this.#isDrawn) return nothing;
    this.#isDrawn = true;
    this.#views ??= rich && new rich.ProseViews(this);
    return markdown.renderProse(text, Boolean(this.streaming), {
      locale: this.#localize.locale,
      imageOrigins: this.imageOrigins?.match(/[^\s,]+/g) ?? [],
      renderPiece: this.#views?.for(own),
    });
  }
}
