import { html, render } from 'lit';
import { AsyncDirective, directive } from 'lit/async-directive.js';
import type { ProsePieces, RenderPiece } from '../../markdown/prose-pieces.js';
import { createId } from '../../model/ids.js';
import type { ProseRenderers, ProseTarget } from './prose-renderers.js';

type Piece = ProsePieces[keyof ProsePieces];
type AnyRenderer = (piece: Piece, target: ProseTarget) => unknown;

/** A slot's own content is never shown, but it is what is announced and read aloud. */
const wordsOf = (piece: Piece) =>
  'text' in piece ? piece.text : 'number' in piece ? `[${piece.number}]` : '';

class ProseSlot extends AsyncDirective {
  readonly #slot = createId();
  #shown: Parameters<this['render']> | undefined;
  #mounted: { target: ProseTarget; lifetime: AbortController } | undefined;

  render(host: HTMLElement, renderer: AnyRenderer, piece: Piece, usual: unknown): unknown {
    const [, oldRenderer, old] = this.#shown ?? [];
    this.#shown = [host, renderer, piece, usual] as Parameters<this['render']>;
    if (renderer !== oldRenderer) this.disconnected();
    const isCurrent =
      renderer === oldRenderer &&
      Object.entries(piece).every(([field, value]) => Reflect.get(old!, field) === value);
    if (this.isConnected && !isCurrent) this.#draw();
    return this.#view;
  }

  get #view(): unknown {
    const [, , piece, usual] = this.#shown!;
    return this.#mounted ? html`<slot name=${this.#slot}>${wordsOf(piece)}</slot>` : usual;
  }

  protected override disconnected(): void {
    this.#mounted?.lifetime.abort();
    this.#mounted?.target.element.remove();
    this.#mounted = undefined;
  }

  protected override reconnected(): void {
    this.#draw();
    this.setValue(this.#view);
  }

  #draw(): void {
    const [host, renderer, piece] = this.#shown!;
    const { target } = (this.#mounted ??= this.#mount(host));
    try {
      const output = renderer(piece, target);
      if (output === null || (output === undefined && !target.element.hasChildNodes()))
        this.disconnected();
      else if (output !== undefined) render(output, target.element);
    } catch (error) {
      // One faulty renderer must not take words out of an answer.
      reportError(error);
      this.disconnected();
    }
  }

  #mount(host: HTMLElement) {
    const element = document.createElement('span');
    element.slot = this.#slot;
    host.append(element);
    const lifetime = new AbortController();
    return { target: { element, signal: lifetime.signal }, lifetime };
  }
}

const proseSlot = directive(ProseSlot);

/** Shows a host's own links, images and citations, from an element's light DOM. */
export class ProseViews {
  readonly #host: HTMLElement;
  #renderers: ProseRenderers = {};
  #renderPiece: RenderPiece | undefined;

  constructor(host: HTMLElement) {
    this.#host = host;
  }

  /** The same function for as long as the renderers are, since another has every text drawn again. */
  for({ link, image, citation }: ProseRenderers = {}): RenderPiece | undefined {
    const old = this.#renderers;
    if (link === old.link && image === old.image && citation === old.citation)
      return this.#renderPiece;
    const renderers = (this.#renderers = { link, image, citation });
    return (this.#renderPiece = (kind, piece, usual) => {
      const renderer = renderers[kind] as AnyRenderer | undefined;
      return renderer ? proseSlot(this.#host, renderer, piece, usual) : usual;
    });
  }
}
