// What a host may draw in a sentence itself. Every address here has been checked.
import type { JsonObject } from '../model/json.js';

export interface ProseLink {
  /** The whole address, which is `http`, `https`, `mailto` or `tel`. */
  readonly href: string;
  /** For a router: the path, query and fragment. Only a link within the site has it. */
  readonly path?: string | undefined;
  /** Its label, without formatting. */
  readonly text: string;
  readonly title?: string | undefined;
}

export interface ProseImage {
  /** Embedded, of an origin in `image-origins`, or one that the visitor has asked to load. */
  readonly src: string;
  readonly alt: string;
  readonly title?: string | undefined;
}

export interface ProseCitation {
  /** The source's place in the answer's list, from 1. */
  readonly number: number;
  /** Missing unless it is `http` or `https`. */
  readonly url?: string | undefined;
  /** The host name in `url`. */
  readonly site?: string | undefined;
  readonly title?: string | undefined;
  /** The passage that is cited at this place. */
  readonly snippet?: string | undefined;
  readonly metadata?: JsonObject | undefined;
}

export interface ProsePieces {
  link: ProseLink;
  image: ProseImage;
  citation: ProseCitation;
}

/** Gives the host's view of a piece, or else the `usual` one. */
export type RenderPiece = <Kind extends keyof ProsePieces>(
  kind: Kind,
  piece: ProsePieces[Kind],
  usual: unknown,
) => unknown;
