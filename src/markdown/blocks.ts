import type { MarkedToken, Token, Tokens } from 'marked';
import { cellsOf } from './cells.js';
import { ChatLexer } from './lexer.js';
import type { Indented } from './loose-indent.js';
import type { Maths } from './maths-syntax.js';
import type { Links } from './options.js';
import { piecesOf } from './pieces.js';
import { isMarkdown, SAMPLE_PART, type Footnote } from './syntax.js';

export interface Item {
  checked?: boolean;
  blocks: Block[];
}

/** A line of code, or a piece of a paragraph. */
export interface Line {
  text: string;
}

export interface List {
  type: 'list';
  start?: number;
  loose: boolean;
  parts: Item[];
}

export interface Table {
  type: 'table';
  head: string[];
  align: Tokens.Table['align'];
  parts: string[][];
}

export interface Code {
  type: 'code';
  language: string;
  parts: Line[];
}

export interface Paragraph {
  type: 'paragraph';
  parts: Line[];
}

/** Inline text stays unlexed, since a link definition far below can change what it means. */
export type Block =
  | List
  | Table
  | Code
  | Paragraph
  | { type: 'plain' | 'maths' | 'hr'; text: string }
  | { type: 'heading'; depth: number; text: string }
  | { type: 'quote'; blocks: Block[] }
  | { type: 'footnote'; label: string; blocks: Block[] };

/** The parts that were taken out of a source, by the number in the mark that stands for them. */
export type Folds = Line[][];

const FOLD_MARK = /^[\s>]*\0(\d+)\0[ \t>]*\n?/;

function partsOf(text: string, folds: Folds, split: (text: string) => string[]): Line[] {
  const [mark = '', id] = FOLD_MARK.exec(text) ?? [];
  const parts = split(text.slice(mark.length)).map((text) => ({ text }));
  return folds[Number(id)]?.concat(parts) ?? parts;
}

const linesOf = (text: string) => text.replace(/\n$/, '').split('\n');

/** A fence inside a Markdown sample is one part, so that it is never folded while half open. */
const samplePartsOf = (text: string) =>
  (text.match(SAMPLE_PART) ?? ['']).map((part) => part.replace(/\n$/, ''));

export const textOf = (parts: Line[]) => parts.map(({ text }) => text).join('\n');

const texts = (cells: Tokens.TableCell[]) => cells.map((cell) => cell.text);

/** For a block that has taken in a folded one, as a formula can once it closes. */
const unfolded = (text: string, folds: Folds) =>
  text.replace(/\0(\d+)\0/g, (_, id) => textOf(folds[Number(id)] ?? []));

export function toBlocks(tokens: Token[], folds: Folds = []): Block[] {
  return (tokens as (MarkedToken | Maths | Footnote | Indented)[]).flatMap(
    (token): Block | Block[] => {
      switch (token.type) {
        case 'space':
        case 'def':
        case 'checkbox':
          return [];
        case 'paragraph':
        case 'text': {
          // In a loose list, marked leaves a task's box in its text.
          const box = token.tokens?.[0]?.raw ?? '';
          const text = token.text.slice(box.length).trim();
          return text ? { type: 'paragraph', parts: partsOf(text, folds, piecesOf) } : [];
        }
        case 'heading':
          return { type: 'heading', depth: token.depth, text: token.text };
        case 'hr':
          return { type: 'hr', text: '' };
        case 'maths':
          return { type: 'maths', text: unfolded(token.tex, folds) };
        case 'indented':
          return toBlocks(token.tokens, folds);
        case 'blockquote':
          return { type: 'quote', blocks: toBlocks(token.tokens, folds) };
        case 'footnote':
          return { type: 'footnote', label: token.label, blocks: toBlocks(token.tokens, folds) };
        case 'code': {
          const language = token.lang?.split(/\s/)[0] ?? '';
          const split = isMarkdown(language) ? samplePartsOf : linesOf;
          return { type: 'code', language, parts: partsOf(token.text, folds, split) };
        }
        case 'list':
          return {
            type: 'list',
            start: token.start === '' ? undefined : token.start,
            loose: token.loose,
            parts: token.items.map(({ checked, tokens }) => ({
              checked,
              blocks: toBlocks(tokens, folds),
            })),
          };
        case 'table': {
          const rows = token.raw.split('\n').slice(2);
          return {
            type: 'table',
            head: texts(token.header),
            align: token.align,
            parts: token.rows.map((cells, index) => cellsOf(rows[index]!, texts(cells))),
          };
        }
        default:
          return { type: 'plain', text: unfolded(token.raw, folds) };
      }
    },
  );
}

export interface Lexed {
  tokens: Token[];
  /** Where each token starts in the source. */
  starts: number[];
  links: Links;
}

export function lexBlocks(source: string): Lexed {
  const lexer = new ChatLexer();
  try {
    const tokens = lexer.blockTokens<Token[]>(source, []);
    const starts = lexer.remaining.map((length) => source.length - length);
    return { tokens, starts, links: lexer.tokens.links };
  } catch {
    // A pattern can overflow the stack on one enormous block.
    return { tokens: [{ type: 'plain', raw: source }], starts: [0], links: {} };
  }
}
