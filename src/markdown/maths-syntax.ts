// Where a formula starts and ends, and how it is told from a price.

export interface Maths {
  type: 'maths';
  raw: string;
  tex: string;
  display: boolean;
}

// None of these reads past the next opener of its kind, so a text full of openers takes linear
// time. Each also matches a formula that is still open where the text ends.
const DOLLARS = /^ {0,3}\$\$(?<tex>(?:\\[^]|[^\\$`])*)(?:(?<end>\$\$)(?![$\d])|[$\\]?$)/;
const BRACKETS = /^ {0,3}\\\[(?<tex>(?:\\[^[\]]|[^\\`])*)(?:(?<end>\\\])|\\?$)/;
const ENVIRONMENT =
  /^ {0,3}(?<tex>\\begin(\{(?:(?:align|gather)(?:ed|at)?|equation|multline|cases|array|[pbv]?matrix)\*?\})(?:(?!\\begin\2)[^`])*?(?:(?<end>\\end\2)|$))/;
const INLINE = /^(?:\$((?:\\.|[^\\$`\n])+)\$(?![$\d])|\\\(([^`]+?)\\\))/;

/** What lies between two currency signs, as in "$5 or 6$", "$5/$" and "$$, $$". */
const PRICE = /^\d[\d.,]*[kKmM]?(?:[,.;]? +\p{L}{2}|[\p{sc=Han}，、。]|[-–/]$)|^[\s,/–-]*$|[([]$/u;
/** What escaped brackets hold when they mean brackets, as in "\[1\]" and "\[see note\]". */
const ASIDE = /^(?:\d+|\s*\p{L}{2}[\p{L}\s]*)$/u;
/** No price or variable starts so, so it may touch a word, as in "H$_2$O" and "$\mu$m". */
const COMMAND = /^(?:\\[a-z]|[_^][\d{])/i;
/** A word that follows "$" is a variable, as in "$HOME/$USER", unless it is an ending like "th". */
const VARIABLE = /^(?!(?:th|st|nd|rd|s)\b)\w/;
/** Spaces inside both signs are taken for maths around one letter, an equation or a command. */
const PADDED = /^ (?=.* $)(?:[a-z](?: $| ?[=(])|.*(?:\\[a-z]|\^|_[\d{]))/i;

function displayAt(source: string) {
  const match = DOLLARS.exec(source) ?? BRACKETS.exec(source) ?? ENVIRONMENT.exec(source);
  if (!match || /\n[ \t]*\n/.test(match[0])) return;
  const { tex = '', end } = match.groups!;
  const token: Maths = { type: 'maths', raw: match[0], tex, display: true };
  return { token, isClosed: Boolean(end) };
}

/**
 * A formula that has its line to itself, or takes several. Until it closes it is shown as written,
 * so that its "+" and "-" lines never show as bullets.
 */
export function blockMaths(source: string): Maths | { type: 'plain'; raw: string } | undefined {
  const found = displayAt(source);
  if (!found) return;
  const { raw, tex } = found.token;
  const hasLines = raw.includes('\n');
  if (!found.isClosed) return hasLines ? { type: 'plain', raw } : undefined;
  return tex && (hasLines || /^[ \t]*(?:\n|$)/.test(source.slice(raw.length)))
    ? found.token
    : undefined;
}

export function inlineMaths(source: string, before: string): Maths | undefined {
  if (!/^[$\\]/.test(source)) return;
  const display = displayAt(source);
  const [raw = '', dollars, parentheses] = INLINE.exec(source) ?? [];
  const token: Maths = display?.isClosed
    ? display.token
    : { type: 'maths', raw, tex: dollars ?? parentheses ?? '', display: false };
  const { tex } = token;
  if (!tex || (token.display && ASIDE.test(tex))) return;
  if (dollars && /^\s|\s$/.test(tex) && !PADDED.test(tex)) return;
  const touchesWord =
    /[a-z\d$]/i.test(before) || (dollars && VARIABLE.test(source.slice(raw.length)));
  if (source[0] === '$' && ((touchesWord && !COMMAND.test(tex)) || PRICE.test(tex))) return;
  return token;
}

/** A formula as it is copied. */
export function signedTex(tex: string, display: boolean): string {
  const signs = display ? '$$' : '$';
  return signs + tex.trim() + signs;
}

/** A quick guess, made without lexing. */
export const mayHaveMaths = (text: string) => /\$\$|\\[([]|\\begin|\$[^$\n]*[^\s$]\$/.test(text);
