import type { ProseCitation, ProseImage, ProseLink } from '../../markdown/prose-pieces.js';

/** The place of one piece of a sentence. */
export interface ProseTarget {
  /** An empty `<span>` in the light DOM, so the page's CSS reaches what goes in it. */
  readonly element: HTMLElement;
  /** Aborts when the piece leaves the page. */
  readonly signal: AbortSignal;
}

/**
 * Called when a piece appears and whenever it changes. Returns a Node, a Lit template or a string,
 * or fills `target.element` itself. If it returns `null`, draws nothing or throws, the kit's own
 * view is shown.
 */
export type ProseRenderer<Piece> = (piece: Piece, target: ProseTarget) => unknown;

export interface ProseRenderers {
  /** It is not called for an unsafe link, or one whose label holds an image or a formula. */
  readonly link?: ProseRenderer<ProseLink> | undefined;
  /** It is not called for an image that still waits for the visitor's consent. */
  readonly image?: ProseRenderer<ProseImage> | undefined;
  readonly citation?: ProseRenderer<ProseCitation> | undefined;
}
