// An answer away from the screen, made from the tokens that the screen is. The repository searches
// with this, so nothing that it imports may use Lit.
import type { MarkedToken, Token } from 'marked';
import { EMBEDDED_IMAGE, LINK_SCHEME, parseAddress } from './addresses.js';
import { textOf, type Block, type Item } from './blocks.js';
import { isRightToLeft } from './direction.js';
import { decodeEntities } from './entities.js';
import { GrowingDocument } from './growing-document.js';
import { ChatLexer, linksIn } from './lexer.js';
import { linearMaths } from './linear-maths.js';
import { signedTex, type Maths } from './maths-syntax.js';
import { takePictures, withPicture } from './pictures.js';
import { isFootnoteMark, type FootnoteMark } from './syntax.js';

type Attributes = Record<string, string | number | false | null | undefined>;

interface Form {
  text(text: string): string;
  element(tag: string, content: string, attributes?: Attributes): string;
  maths(tex: string, display: boolean): string;
}

/** A text with none of these needs no lexing, which is most of what indexing it would cost. */
const MAY_HAVE_MARKS = /[*_~`[<$\\&\n]|:\/\//;

function write(whole: string, form: Form): string {
  const { text, pictures } = takePictures(whole);
  const document = new GrowingDocument();
  document.update(text, false);
  const { blocks, links } = document;

  const writeTokens = (all: Token[]) =>
    (all as (MarkedToken | Maths | FootnoteMark)[]).map(writeToken).join('');

  function writeToken(token: MarkedToken | Maths | FootnoteMark): string {
    switch (token.type) {
      case 'text':
        return form.text(decodeEntities(token.raw));
      case 'escape':
        return form.text(token.text);
      case 'strong':
      case 'em':
      case 'del':
        return form.element(token.type, writeTokens(token.tokens));
      case 'codespan':
        return form.element('code', form.text(token.text));
      case 'br':
        return form.element('br', '');
      case 'maths':
        return form.maths(token.tex, token.display);
      case 'footnote-mark':
        return isFootnoteMark(token, links)
          ? form.element('sup', form.text(token.label))
          : form.text(token.raw);
      case 'link':
        return form.element('a', writeTokens(token.tokens), { href: decodeEntities(token.href) });
      case 'image': {
        const href = withPicture(decodeEntities(token.href), pictures);
        return form.element('img', form.text(decodeEntities(token.text)), { href });
      }
      default:
        return form.text(token.raw);
    }
  }

  const inline = (source: string) =>
    MAY_HAVE_MARKS.test(source)
      ? writeTokens(new ChatLexer(linksIn(source, links)).inlineTokens(source))
      : form.text(source);

  /** The blocks of an item or a note, whose first paragraph is on the line of its `sign`. */
  function opened(sign: string, { blocks }: Item): string {
    const [first, ...rest] = blocks;
    if (first?.type !== 'paragraph') return sign + writeBlocks(blocks);
    return `${sign}${lineOf(first)}\n${writeBlocks(rest)}`.trimEnd();
  }

  const writeItem = (item: Item) =>
    form.element('li', opened(item.checked === undefined ? '' : item.checked ? '☑ ' : '☐ ', item));

  const lineOf = ({ parts }: { parts: { text: string }[] }) =>
    parts.map((part) => inline(part.text)).join('');

  function writeBlock(block: Block): string {
    const element = (tag: string, content: string, attributes?: Attributes) =>
      form.element(tag, content, { ...attributes, dir: isRightToLeft(block) && 'rtl' });
    switch (block.type) {
      case 'paragraph':
        return element('p', lineOf(block));
      case 'plain':
        return element('pre', form.text(block.text));
      case 'heading':
        return element(`h${block.depth}`, inline(block.text));
      case 'hr':
        return element('hr', '');
      case 'maths':
        return element('p', form.maths(block.text, true));
      case 'quote':
        return element('blockquote', writeBlocks(block.blocks));
      case 'footnote':
        return element('div', opened(form.element('sup', `${form.text(block.label)} `), block));
      case 'code':
        return element('pre', form.element('code', form.text(textOf(block.parts))));
      case 'list': {
        const { start, parts } = block;
        if (start !== undefined && parts.length === 1 && !parts[0]!.blocks.length)
          return element('p', `${start}.`);
        return element(start === undefined ? 'ul' : 'ol', parts.map(writeItem).join(''), { start });
      }
      case 'table': {
        const row = (cells: string[], tag: string) => {
          const cell = (source: string, column: number) =>
            form.element(tag, inline(source), { align: block.align[column] });
          return form.element('tr', cells.map(cell).join(''));
        };
        const rows = row(block.head, 'th') + block.parts.map((cells) => row(cells, 'td')).join('');
        return element('table', rows, { border: 1, cellspacing: 0, cellpadding: 4 });
      }
    }
  }

  const writeBlocks = (all: Block[]) => all.map(writeBlock).join('');
  return writeBlocks(blocks);
}

const WITHIN_A_LINE = /^(?:strong|em|del|code|a|img)$/;

const PLAIN: Form = {
  text: (text) => text,
  element: (tag, content) =>
    tag === 'sup' ? '' : WITHIN_A_LINE.test(tag) ? content : `${content}\n`,
  maths: (tex) => linearMaths(tex),
};

/** The words that Markdown shows, with no marks and none of the addresses behind them. */
export const plainText = (markdown: string) => write(markdown, PLAIN);

const escape = (text: string) => text.replace(/[&<>"]/g, (sign) => `&#${sign.charCodeAt(0)};`);

function toHtml(tag: string, content: string, attributes: Attributes = {}): string {
  const written = Object.entries(attributes).map(([name, value]) =>
    value || value === 0 ? ` ${name}="${escape(String(value))}"` : '',
  );
  return `<${tag}${written.join('')}>${/^[bh]r$/.test(tag) ? '' : `${content}</${tag}>`}`;
}

/**
 * Markdown as HTML for the clipboard, and never for the page.
 *
 * @param base What relative addresses are relative to.
 */
export const richText = (markdown: string, base: string) =>
  write(markdown, {
    text: escape,
    element(tag, content, attributes) {
      if (tag !== 'a' && tag !== 'img') return toHtml(tag, content, attributes);
      const href = String(attributes?.href);
      if (tag === 'img' && EMBEDDED_IMAGE.test(href))
        return `<img src="${escape(href)}" alt="${content}">`;
      // Any other image becomes a link, since an editor would fetch it unasked.
      const url = parseAddress(href, base);
      if (!url || !LINK_SCHEME.test(url.protocol)) return content;
      return toHtml('a', content || escape(url.host), { href: url.href });
    },
    // Most editors drop MathML, or run its symbols together.
    maths: (tex, display) => escape(signedTex(tex, display)),
  });
