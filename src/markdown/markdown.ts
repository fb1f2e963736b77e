import { noChange } from 'lit';
import { AsyncDirective, directive, type Part } from 'lit/async-directive.js';
import { guard } from 'lit/directives/guard.js';
import { isAtOnce } from './at-once.js';
import { GrowingDocument } from './growing-document.js';
import { Marks } from './marks.js';
import type { MarkdownOptions, View } from './options.js';
import { takePictures, withPicture } from './pictures.js';
import { documentTemplate } from './templates.js';

export type { MarkdownOptions };

/** How many new characters are drawn in one frame. More than this follows in the next frames. */
const FRAME_LENGTH = 6000;
/**
 * A reply that streams has about this many new characters drawn in a frame, unless very many are
 * waiting. Otherwise one slow frame leaves more for the next, which is then slower still.
 */
const STREAM_LENGTH = 1500;
const CATCH_UP_FRAMES = 32;

class MarkdownDirective extends AsyncDirective {
  #frame = 0;
  /** The latest text, while some of it waits for a frame. */
  #rest?: [text: string, options: MarkdownOptions];
  #hasStreamed = false;
  readonly #document = new GrowingDocument();
  readonly #marks = new Marks();
  #pictures: readonly string[] = [];
  #view?: View;

  /**
   * Only a server calls this. Each step of the lexing is a part of its own, which the renderer
   * reaches in its turn, so that the server can answer other requests in between.
   */
  render(text: string, options: MarkdownOptions): unknown {
    const steps = this.#document.updateInSteps(this.#sourceOf(text, options), options.streaming);
    const next = (): unknown =>
      steps.next().done ? this.#template(options, false) : [guard([], next)];
    return next();
  }

  override update(_part: Part, [text, options]: Parameters<this['render']>) {
    const source = this.#sourceOf(text, options);
    // The frame that is due draws this too. A hidden tab gets no frames.
    if (this.#rest && !isAtOnce() && !document.hidden && this.#document.isStartOf(source)) {
      this.#rest = [source, options];
      return noChange;
    }
    return this.#draw(source, options);
  }

  protected override disconnected() {
    cancelAnimationFrame(this.#frame);
  }

  protected override reconnected() {
    if (this.#rest) this.#frame = requestAnimationFrame(this.#drawRest);
  }

  readonly #drawRest = () => this.#rest && this.setValue(this.#draw(...this.#rest));

  /** The text to lex. */
  #sourceOf(whole: string, { marks }: MarkdownOptions): string {
    const { text, pictures } = takePictures(this.#marks.writeInto(whole, marks));
    this.#pictures = pictures;
    return text;
  }

  #draw(text: string, options: MarkdownOptions): unknown {
    cancelAnimationFrame(this.#frame);
    const drawn = this.#document.length;
    this.#document.rewindFor(text);
    // A mark may arrive long after its sentence, and what is on the page must not go meanwhile.
    const start = options.marks?.length ? drawn : this.#document.length;
    const end = isAtOnce() ? text.length : start + this.#stepFor(text.length - start);
    this.#hasStreamed ||= options.streaming;
    const hasRest = text.length > end;
    this.#rest = hasRest ? [text, options] : undefined;
    if (hasRest && this.isConnected) this.#frame = requestAnimationFrame(this.#drawRest);
    this.#document.update(text.slice(0, end), options.streaming || hasRest);
    return this.#template(options, true);
  }

  #stepFor(waiting: number): number {
    if (!this.#hasStreamed || document.hidden) return FRAME_LENGTH;
    return Math.min(FRAME_LENGTH, Math.max(STREAM_LENGTH, Math.ceil(waiting / CATCH_UP_FRAMES)));
  }

  #template(options: MarkdownOptions, scripted: boolean) {
    const { labels, imageOrigins, renderCode, renderPiece } = options;
    const renderMark = this.#marks.render;
    const { blocks, links } = this.#document;
    const sourceOf = (href: string) => withPicture(href, this.#pictures);

    const view = {
      labels,
      imageOrigins,
      links,
      scripted,
      renderCode,
      renderPiece,
      renderMark,
      sourceOf,
    };
    const old = this.#view;
    // Compared by value, as callers may make new options for each render.
    const isSame = (name: 'labels' | 'imageOrigins' | 'links') =>
      view[name] === old?.[name] || JSON.stringify(view[name]) === JSON.stringify(old?.[name]);
    const hasSameViews = renderCode === old?.renderCode && renderPiece === old?.renderPiece;
    if (!hasSameViews || !isSame('labels') || !isSame('imageOrigins') || !isSame('links'))
      this.#view = view;
    return documentTemplate(blocks, this.#view!);
  }
}

/**
 * Renders untrusted Markdown. Call it again with the longer text as a reply grows: only the
 * unfinished end is lexed and drawn again. On a server it leaves out controls that need script.
 *
 * @example
 * html`<div class="markdown">${markdown(text, { streaming, labels })}</div>`
 */
export const markdown = directive(MarkdownDirective);
