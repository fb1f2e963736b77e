import { Lexer, type Token } from 'marked';
import { looselyIndented } from './loose-indent.js';
import { blockMaths, inlineMaths } from './maths-syntax.js';
import type { Links } from './options.js';
import { unspacedBold, footnote, footnoteMark, literalName } from './syntax.js';
import { ChatTokenizer } from './tokenizer.js';

/** Quotes, lists and emphasis nested deeper than this are shown as written. */
const MAX_DEPTH = 24;
/** A paragraph, heading or cell longer than this is shown as written. */
const MAX_INLINE_LENGTH = 50_000;
/** How many characters one call may search in vain before the rest is shown as written. */
const MAX_SEARCH = 2_000_000;
/** Marked takes quadratic time over a run of spaces, which a page shows as one anyway. */
const LONG_GAP = / {64,}/g;
const OPENING_MARK = /^(?:[*_~`[!<$\\]|http|www)/;

/** The indent in which Marked turns tabs into spaces. A tab after a list's own indent is code's. */
const INDENT = /^(?! {2,}\t)[ \t]+/;
/** What ends an item such as "1. a". A bullet with two spaces before it is meant to be within it. */
const NEXT_AFTER_NUMBER = /^(?: ?[*+-]| {0,2}\d{1,9}[.)])(?:[ \t]|$)/;
let patterns: ChatTokenizer['rules']['other'] | undefined;

/** The lexer reads none of the fields that are for rendering. */
type Extensions = NonNullable<Lexer['options']['extensions']>;

const plain = (raw: string): Token => ({ type: 'plain', raw });

const LABEL_OR_ESCAPE = /\[((?:\\.|[^[\]\\])+)\]|\\./gs;

/** The definitions that a text names. Marked lists all that it is given, for every text. */
export function linksIn(text: string, links: Links): Links {
  const named = Object.create(null) as Links;
  for (const [, name] of text.matchAll(LABEL_OR_ESCAPE)) {
    const label = name?.replace(/\s+/g, ' ').toLowerCase();
    if (label && links[label]) named[label] = links[label];
  }
  return named;
}

/** Marked's lexer with the chat syntax, and with bounds on its depth and its work. */
export class ChatLexer extends Lexer {
  /** For each top-level block, the length of the source from its start to the end. */
  readonly remaining: number[] = [];
  #depth = 0;
  #searched = 0;
  /** What the search for the latest mark's partner may have cost. */
  #lastSearch = 0;

  constructor(links?: Links) {
    const tokenizer = new ChatTokenizer();
    super({ gfm: true, breaks: true, tokenizer });
    const { other } = tokenizer.rules;
    tokenizer.rules.other = patterns ??= {
      ...other,
      leadingSpaceTab: INDENT,
      nextBulletRegex: (indent) =>
        indent === 3 ? NEXT_AFTER_NUMBER : other.nextBulletRegex(indent),
    };
    if (links) this.tokens.links = links;
    this.options.extensions = {
      block: [(source, tokens) => this.#block(source, tokens)],
      inline: [(source, tokens) => this.#inline(source, tokens)],
      startInline: [(source) => source.indexOf('$')],
    } as Extensions;
  }

  override blockTokens<T extends Token[]>(source: string, tokens?: T, clipped?: boolean): T {
    return this.#nested(() => super.blockTokens(source, tokens, clipped) as T);
  }

  override inlineTokens(source: string, tokens?: Token[]): Token[] {
    if (source.length > MAX_INLINE_LENGTH) return [plain(source)];
    return this.#nested(() => super.inlineTokens(source.replace(LONG_GAP, '  '), tokens));
  }

  #nested<T>(lex: () => T): T {
    this.#depth++;
    const tokens = lex();
    this.#depth--;
    return tokens;
  }

  #exhausted(search: number) {
    return (this.#searched += search) > MAX_SEARCH || this.#depth > MAX_DEPTH;
  }

  #block(source: string, tokens: Token[]) {
    if (this.#depth === 1) this.remaining[tokens.length] = source.length;
    // Marked looks as far as the next blank line for an underline or a closing bracket.
    const blank = source.indexOf('\n\n');
    if (this.#exhausted(blank < 0 ? source.length : blank)) return plain(source);
    return blockMaths(source) ?? footnote(source, this) ?? looselyIndented(source, this);
  }

  #inline(source: string, tokens: Token[]) {
    const last = tokens.at(-1);
    const before = last?.raw.at(-1) ?? '';
    const wasted = last?.type === 'text' || last?.type === 'escape' ? this.#lastSearch : 0;
    const opens = OPENING_MARK.test(source) && !(source[0] === '_' && /\w/.test(before));
    this.#lastSearch = opens ? source.length : 0;
    if (this.#exhausted(wasted)) return plain(source);
    if (!opens) return;
    const name = literalName(source, last?.raw ?? '');
    if (name) return plain(name);
    return (
      inlineMaths(source, before) ?? footnoteMark(source) ?? unspacedBold(source, before, this)
    );
  }
}
