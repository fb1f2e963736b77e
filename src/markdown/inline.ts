import { html } from 'lit';
import { guard } from 'lit/directives/guard.js';
import type { MarkedToken, Token } from 'marked';
import { decodeEntities } from './entities.js';
import { footnoteMarkTemplate } from './footnotes.js';
import { growingText } from './growing-text.js';
import { ChatLexer, linksIn } from './lexer.js';
import { imageTemplate, linkTemplate } from './links.js';
import { hasMarks, splitAtMarks, unmarked } from './marks.js';
import type { Maths } from './maths-syntax.js';
import { mathsTemplate } from './maths.js';
import type { View } from './options.js';
import type { FootnoteMark } from './syntax.js';

/** The start of a link, an image or a footnote, or a bare address. */
const MAY_LINK = /[[@<]|:\/\/|www\./i;

function textTemplate(text: string, { renderMark }: View) {
  const parts = renderMark && hasMarks(text) ? splitAtMarks(text) : [text];
  return parts.map((part) =>
    typeof part === 'string' ? growingText(decodeEntities(part)) : renderMark?.(part),
  );
}

const written = (text: string) => unmarked(decodeEntities(text));

/** A link's label as plain text. One that holds a picture or a formula has none. */
function labelOf(tokens: Token[]): string | undefined {
  const parts = (tokens as (MarkedToken | Maths)[]).map((token) => {
    if (token.type === 'image' || token.type === 'maths') return undefined;
    if (token.type === 'codespan' || token.type === 'escape') return unmarked(token.text);
    if (token.type === 'br') return ' ';
    return 'tokens' in token && token.tokens ? labelOf(token.tokens) : written(token.raw);
  });
  return parts.includes(undefined) ? undefined : parts.join('');
}

function tokensTemplate(tokens: Token[], view: View): unknown[] {
  return (tokens as (MarkedToken | Maths | FootnoteMark)[]).map((token) => {
    switch (token.type) {
      case 'text':
        // Marked has decoded only some of the entities in `text`.
        return textTemplate(token.raw, view);
      case 'escape':
        return growingText(token.text);
      case 'strong':
        return html`<strong>${tokensTemplate(token.tokens, view)}</strong>`;
      case 'em':
        return html`<em>${tokensTemplate(token.tokens, view)}</em>`;
      case 'del':
        return html`<del>${tokensTemplate(token.tokens, view)}</del>`;
      // With no direction of its own, `--force` would read `force--` in Arabic.
      case 'codespan':
        return html`<code dir="auto">${growingText(token.text)}</code>`;
      // The line feed parts the words in `textContent`.
      case 'br':
        return html`<br />${'\n'}`;
      case 'maths':
        return mathsTemplate(unmarked(token.tex), token.display);
      case 'footnote-mark':
        return footnoteMarkTemplate(token, view);
      case 'link':
      case 'image': {
        const href = written(token.href);
        const title = written(token.title ?? '');
        if (token.type === 'image')
          return imageTemplate(view.sourceOf?.(href) ?? href, title, written(token.text), view);
        // A mark is a control, which cannot stand within another.
        const content = tokensTemplate(token.tokens, { ...view, renderMark: undefined });
        return linkTemplate(href, title, content, view, view.renderPiece && labelOf(token.tokens));
      }
      default:
        return growingText(token.raw);
    }
  });
}

/** Only links, images, footnotes and marks depend on the view. */
export const inlineTemplate = (text: string, view: View) =>
  guard([text, (MAY_LINK.test(text) || hasMarks(text)) && view], () => {
    const tokens = new ChatLexer(linksIn(text, view.links)).inlineTokens(text);
    return tokensTemplate(tokens, view);
  });
