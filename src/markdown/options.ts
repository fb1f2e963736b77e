import type { Mark } from './marks.js';
import type { RenderPiece } from './prose-pieces.js';

export interface MarkdownOptions {
  /** Whether more text may follow. */
  streaming: boolean;
  /** Origins whose images load unasked. Any other image waits for a click. */
  imageOrigins?: readonly string[];
  /** Draws a block of code in place of the usual, unless it gives nothing. */
  renderCode?: ((language: string, source: string) => unknown) | undefined;
  /** Draws links and images. Another function has the whole text drawn again. */
  renderPiece?: RenderPiece | undefined;
  /** In the order of their places. */
  marks?: readonly Mark[] | undefined;
  labels: Record<'copyCode' | 'copied' | 'notCopied' | 'loadImage' | 'table' | 'code', string>;
}

/** Link reference definitions by label. */
export type Links = Record<string, { href: string; title?: string | null }>;

/** What templates depend on besides their own block. A new view redraws finished blocks too. */
export interface View extends Omit<MarkdownOptions, 'streaming' | 'marks'> {
  links: Links;
  /** False on a server, where controls that need script are left out. */
  scripted: boolean;
  /** The whole address of an image, whose bytes may have been kept out of the text. */
  sourceOf?(href: string): string;
  renderMark?: ((index: number) => unknown) | undefined;
}
