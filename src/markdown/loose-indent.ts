// Models fence their code, and indent other things as they please. CommonMark takes whatever is
// indented by four spaces for code, or for more of the paragraph before it.
import type { Lexer, Token } from 'marked';

/** Blocks that are read as if they had no indent. */
export interface Indented {
  type: 'indented';
  raw: string;
  tokens: Token[];
}

/** The start of a list or a fence, which may follow a line of text with no blank one between. */
export const INDENTED_OPENER = /^(?: {4,}|\t+)(?:(?:[-*+]|\d{1,3}[.)]) +\S|```)/;
/** A heading, a quote, a table, a formula, a bold label, or a sentence in any script. */
const PROSE =
  /^[ \t]+(?:#{2,6} |> |\|.*\| *$|\$\$|\\\[|\*\*[^\s*].*\*\*|(?![a-z])\p{L}[^\n=;{}<>]*(?: [^\n=;{}<>]*[.!?:؟।]|[。！？：]) *$)/u;
/** A fence runs to its closing line, however little the code in it is indented. */
const FENCE = /^[ \t]+(`{3,})[^`\n]*(?:$|\n(?:[^]*?\n)??[ \t]*\1`* *(?=\n|$)|\n[^]*)/;
const INDENTED_LINES = /^.+(?:\n(?:[ \t]*\n)*(?: {4}|\t).*)*/;

export function looselyIndented(source: string, lexer: Lexer): Indented | undefined {
  const indent = /^(?: {4,}|\t+)(?=\S)/.exec(source)?.[0];
  if (!indent || !(INDENTED_OPENER.test(source) || PROSE.test(source.split('\n', 1)[0]!))) return;
  const [raw] = FENCE.exec(source) ?? INDENTED_LINES.exec(source)!;
  const text = raw.replace(new RegExp(`^${indent[0]}{1,${indent.length}}`, 'gm'), '');
  return { type: 'indented', raw, tokens: lexer.blockTokens(text, []) };
}
