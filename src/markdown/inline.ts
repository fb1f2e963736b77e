import { html } from 'lit';
import { guard } from 'lit/directives/guard.js';
import type { MarkedToken, Token } from 'marked';
import { decodeEntities } from './entities.js';
import { footnoteMarkTemplate } from './footnotes.js';
import { growingText } from './growing-text.js';
import { ChatLexer } from './lexer.js';
import { imageTemplate, linkTemplate } from './links.js';
import type { Maths } from './maths-syntax.js';
import { mathsTemplate } from './maths.js';
import type { Links, View } from './options.js';
import type { FootnoteMark } from './syntax.js';

const LABEL_OR_ESCAPE = /\[((?:\\.|[^[\]\\])+)\]|\\./gs;

function tokensTemplate(tokens: Token[], view: View): unknown[] {
  return (tokens as (MarkedToken | Maths | FootnoteMark)[]).map((token) => {
    switch (token.type) {
      case 'text':
        // Marked has decoded only some of the entities in `text`.
        return growingText(decodeEntities(token.raw));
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
        return mathsTemplate(token.tex, token.display);
      case 'footnote-mark':
        return footnoteMarkTemplate(token, view);
      case 'link':
      case 'image': {
        const href = decodeEntities(token.href);
        const title = decodeEntities(token.title ?? '');
        return token.type === 'link'
          ? linkTemplate(href, title, tokensTemplate(token.tokens, view))
          : imageTemplate(view.sourceOf?.(href) ?? href, title, decodeEntities(token.text), view);
      }
      default:
        return growingText(token.raw);
    }
  });
}

/** The definitions that a text names. Marked lists all that it is given, for every text. */
function linksIn(text: string, links: Links): Links {
  const named = Object.create(null) as Links;
  for (const [, written] of text.matchAll(LABEL_OR_ESCAPE)) {
    const label = written?.replace(/\s+/g, ' ').toLowerCase();
    if (label && links[label]) named[label] = links[label];
  }
  return named;
}

/** Only links, images and footnotes depend on the view. */
export const inlineTemplate = (text: string, view: View) =>
  guard([text, text.includes('[') && view], () => {
    const tokens = new ChatLexer(linksIn(text, view.links)).inlineTokens(text);
    return tokensTemplate(tokens, view);
  });
