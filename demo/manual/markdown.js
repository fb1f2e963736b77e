// Turns one page of Markdown into markup, and into the sections that search finds.
import { Marked, Renderer } from 'marked';
import { SugarHigh, tokenize } from 'sugar-high/core';
import { lang, languages } from 'sugar-high/lang';

const COLOURED = new Set(['keyword', 'string', 'class', 'property', 'entity', 'comment']);

export const escape = (text) => text.replace(/[&<>"]/g, (char) => `&#${char.charCodeAt(0)};`);

/** The words of a token, without its markup or its addresses. */
export function textOf(token) {
  if (token.type === 'html') return '';
  const cells = token.type === 'table' && [token.header, ...token.rows].flat();
  const blocks = cells || token.items || (token.type === 'list_item' && token.tokens);
  if (blocks)
    return blocks
      .map(textOf)
      .filter(Boolean)
      .join(cells ? ' · ' : ' ');
  return token.tokens?.map(textOf).join('') ?? token.text ?? ' ';
}

/** As GitHub makes them, so that one link works in both places. */
function anchorOf(heading, taken) {
  const slug = heading
    .toLowerCase()
    .replace(/[^\p{L}\p{N}_ -]/gu, '')
    .replaceAll(' ', '-');
  let anchor = slug;
  for (let count = 1; taken.has(anchor); count++) anchor = `${slug}-${count}`;
  taken.add(anchor);
  return anchor;
}

function colour(code, language = '') {
  const id = lang(language);
  const found = id !== 'plaintext' && languages.find((each) => each.id === id);
  const tokens = found ? tokenize(code, found.config) : [];
  // Colour is a guess, but the text must be exact.
  if (tokens.map(([, text]) => text).join('') !== code) return escape(code);
  return tokens
    .map(([type, text]) => [SugarHigh.TokenTypes[type], escape(text)])
    .map(([kind, text]) => (COLOURED.has(kind) ? `<span class="${kind}">${text}</span>` : text))
    .join('');
}

/**
 * Gives the page's `html`, its `sections`, and its `links` with the heading that each is under.
 *
 * @param resolve Gives the address that a link has once published, or nothing if it has none.
 */
export function readMarkdown(source, resolve) {
  const sections = [];
  const links = [];
  const taken = new Set();
  const marked = new Marked({
    renderer: {
      heading({ depth, tokens, anchor }) {
        const words = this.parser.parseInline(tokens);
        const isLinked = depth > 1 && !words.includes('<a ');
        return `<h${depth} id="${anchor}">${isLinked ? `<a href="#${anchor}">${words}</a>` : words}</h${depth}>\n`;
      },
      code: ({ text, lang: language }) =>
        `<pre tabindex="0"><code>${colour(text, language)}</code></pre>\n`,
      table(token) {
        const table = Renderer.prototype.table.call(this, token);
        // A header cell with no words would be announced as one.
        return `<div class="table" tabindex="0">${table.replaceAll('<th></th>', '<td></td>')}</div>\n`;
      },
      link(token) {
        const href = resolve(token.href);
        if (href === undefined) return this.parser.parseInline(token.tokens);
        return Renderer.prototype.link.call(this, { ...token, href });
      },
      image(token) {
        return Renderer.prototype.image.call(this, { ...token, href: resolve(token.href) ?? '' });
      },
      html: ({ text }) =>
        text.replace(
          /\b(src|href)="([^"]*)"/g,
          (_, name, url) => `${name}="${resolve(url) ?? ''}"`,
        ),
    },
  });
  const tokens = marked.lexer(source);
  marked.walkTokens(tokens, (token) => {
    if (token.type === 'heading') token.anchor = anchorOf(textOf(token), taken);
  });
  for (const token of tokens) {
    const { type, depth, anchor } = token;
    const section = sections.at(-1);
    if (type === 'heading') sections.push({ depth, anchor, heading: textOf(token), text: '' });
    else if (section) section.text += `${textOf(token)} `.replace(/\s+/g, ' ');
    marked.walkTokens([token], (inner) => {
      if (inner.type !== 'link') return;
      const under = sections.findLast((each) => each.depth === 2)?.heading;
      links.push({ href: inner.href, text: textOf(inner), under });
    });
  }
  return { html: marked.parser(tokens), sections, links };
}
