// Where chat Markdown departs from GFM, besides maths.
import type { Lexer, Token, Tokens } from 'marked';
import { INDENTED_OPENER } from './loose-indent.js';
import { blockMaths } from './maths-syntax.js';
import type { Links } from './options.js';

export interface Footnote {
  type: 'footnote';
  raw: string;
  label: string;
  tokens: Token[];
}

export interface FootnoteMark {
  type: 'footnote-mark';
  raw: string;
  label: string;
}

const BOLD = /^\*\*(?![\s*])((?:`[^`\n]*`|[^*`\n]|\*(?!\*))+)(?<!\s)\*\*(?!\*)/;
const CJK = /[\p{scx=Han}\p{scx=Hira}\p{scx=Kana}\p{scx=Hang}\uff00-\uffef]/u;

/**
 * CommonMark wants a space outside `**` where there is punctuation inside. CJK has no spaces, and
 * models leave it out after a label, as in "**Note:**this".
 */
export function unspacedBold(source: string, before: string, lexer: Lexer): Token | undefined {
  const [raw, text] = BOLD.exec(source) ?? [];
  if (!raw || !text) return;
  const edges = before + text[0] + text.at(-1) + source.charAt(raw.length);
  if (!CJK.test(edges) && !text.endsWith(':')) return;
  return { type: 'strong', raw, text, tokens: lexer.inlineTokens(text) };
}

/** Python's special names, which CommonMark would make bold. */
const SPECIAL_NAME = /^__(?:init|main|name|file|all|doc|dict|class|str|repr|call|pycache|proto)__/;
/** What follows a drive's letter, unless the model has doubled its backslashes as Markdown asks. */
const WINDOWS_PATH = /^\\\w[\w.\\$-]*/;

/** A name or a path that is to be shown as written. `before` is the text that leads up to it. */
export function literalName(source: string, before: string): string | undefined {
  const followsDrive = source[0] === '\\' && /\b[a-z]:$/i.test(before.slice(-3));
  return (followsDrive ? WINDOWS_PATH : SPECIAL_NAME).exec(source)?.[0];
}

/** A note runs on through the indented lines after it. */
const FOOTNOTE = /^ {0,3}\[\^([^\s[\]]{1,64})\]:(.*(?:\s*\n(?: {2}|\t).*)*)/;
const FOOTNOTE_MARK = /^\[\^([^\s[\]]{1,64})\](?!\()/;

/** Notes are listed among the link definitions, in brackets, which no link's label can hold. */
export const footnoteKey = (label: string) => `[${label.toLowerCase()}]`;

export function footnote(source: string, lexer: Lexer): Footnote | undefined {
  const [raw, label = '', text = ''] = FOOTNOTE.exec(source) ?? [];
  if (!raw) return;
  lexer.tokens.links[footnoteKey(label)] = { href: '' };
  const tokens = lexer.blockTokens(text.replace(/^(?: {1,4}|\t)/gm, ''), []);
  return { type: 'footnote', raw, label, tokens };
}

export function footnoteMark(source: string): FootnoteMark | undefined {
  const [raw, label = ''] = FOOTNOTE_MARK.exec(source) ?? [];
  return raw ? { type: 'footnote-mark', raw, label } : undefined;
}

/** A number is a mark before its note arrives. Without a note, "[^a-z]" is only a pattern. */
export const isFootnoteMark = ({ label }: FootnoteMark, links: Links) =>
  Boolean(links[footnoteKey(label)]) || /^[1-9]\d*$/.test(label);

export const isMarkdown = (language = '') => /^(?:markdown|md)(?!\S)/i.test(language);

/** One line of a Markdown sample, or the whole of a fence in it that names a language. */
export const SAMPLE_PART = / *```+\w[^`\n]*(?=\n)[^]*?(?:\n *```+ *(?:\n|$)|$)|[^\n]*\n|[^\n]+/g;

/**
 * Models quote a README in three backticks, as they do the code inside it. By CommonMark the first
 * inner block would close the outer one.
 */
export function markdownFence(source: string): Tokens.Code | undefined {
  const [opener, indent, lang] = /^( {0,3})```(\w+) *\n/.exec(source) ?? [];
  if (!opener || !isMarkdown(lang)) return;
  let [body, closer] = ['', ''];
  for (const [part] of source.slice(opener.length).matchAll(SAMPLE_PART)) {
    closer = /^ {0,3}```+ *(?=\n|$)/.exec(part)?.[0] ?? '';
    if (closer) break;
    body += part;
  }
  const text = body.replace(new RegExp(`^${indent}`, 'gm'), '');
  return { type: 'code', raw: opener + body + closer, lang, text };
}

/** What may start a formula, a note or an indented block. It passes over "\\" and a formula of one line. */
const OPENER = /\\\\|\$\$.*?\$\$|(\$\$|\\\[|\\begin|^\[\^|^(?: {4}|\t))/gm;
/** Within a line, as in "Price: $$", an opener needs a closing mark that has a line to itself. */
const FENCED = /^\S\S *\n[^]*\n *(?:\$\$|\\\])$/;

/**
 * Where a note, an indented list or fence, or a formula of several lines starts in `raw`, which is the block that Marked
 * found at the start of `source`. With `atMargin`, only one that is not indented counts.
 */
export function interruption(raw: string, source: string, atMargin = false): number | undefined {
  // Most blocks have none, and a search costs less than an iterator.
  if (raw.search(OPENER) < 0) return;
  let passed = 1;
  for (const { index, 1: opener } of raw.matchAll(OPENER)) {
    if (!opener || index < passed) continue;
    const rest = source.slice(index);
    if (FOOTNOTE.test(rest) || (!atMargin && INDENTED_OPENER.test(rest))) return index;
    if (!opener.trim()) continue;
    const formula = blockMaths(rest);
    if (!formula?.raw.includes('\n')) continue;
    const before = raw.slice(raw.lastIndexOf('\n', index) + 1, index);
    if (atMargin ? !before : !before.trim() || FENCED.test(formula.raw)) return index;
    passed = index + formula.raw.length;
  }
  return undefined;
}
