// A formula on one line, for a voice or a snippet. The text of its MathML would not do, since a half
// reads "12" there.
import { decodeEntities } from './entities.js';

/** How to put what a line cannot show by position. */
export interface Wording {
  fraction(top: string, bottom: string): string;
  power(exponent: string): string;
}

const SIGNS: Wording = {
  fraction: (top, bottom) => `${top}/${bottom}`,
  power: (exponent) => `^${exponent}`,
};

/** The commands whose names are not those of HTML's entities. Each is followed by its sign. */
const SYMBOLS = new Map(
  (
    'cdot × ast × div ÷ pm ± mp ∓ leq ≤ geq ≥ neq ≠ approx ≈ sim ∼ propto ∝ infty ∞ int ∫ prod ∏ ' +
    'partial ∂ nabla ∇ to → rightarrow → leftarrow ← Rightarrow ⇒ implies ⇒ iff ⇔ in ∈ notin ∉ ' +
    'subset ⊂ subseteq ⊆ cup ∪ cap ∩ forall ∀ exists ∃ neg ¬ circ ° dots … ldots … cdots … mid | ' +
    'lfloor ⌊ rfloor ⌋ lceil ⌈ rceil ⌉ langle ⟨ rangle ⟩ lvert | rvert |'
  )
    .match(/\S+ \S+/g)!
    .map((pair) => pair.split(' ') as [string, string]),
);
const TOKEN = /\\[a-z]+\*?|\\?[^]/giu;
const WORDS = /^\\(?:text(?!style|color)|mbox|operatorname)/;
/** These change only how what follows them looks. */
const LOOKS = /^\\(?:math|big|bold|boxed|left$|right$|middle|.*style$|.*limits$|nonumber|hline|!)/i;
/** Nothing of their argument is shown. */
const SETTINGS = /^\\(?:begin|end|label|(?:text)?color|[hv]space|[hv]?phantom)\*?$/;
const SPACE = /^(?:\\(?:q?quad|[ ,:;])|[~&\s])$/;
/** What stands above these is a limit, and no exponent. */
const HAS_LIMITS = /[∑∏∫][^\s]*$/;
/** Groups that are nested deeper than this are run together. */
const MAX_DEPTH = 50;

const bracketed = (text: string) => (/^[\p{L}\p{N}.]*$/u.test(text) ? text : `(${text})`);

export function linearMaths(tex: string, wording = SIGNS): string {
  const tokens = (tex.match(TOKEN) ?? []).reverse();
  let [depth, isWords] = [0, false];

  function until(closer?: string): string {
    let line = '';
    while (tokens.length > 0 && tokens.at(-1) !== closer) line += next(line.slice(-40));
    tokens.pop();
    return line;
  }

  function argument(): string {
    while (tokens.at(-1) === ' ') tokens.pop();
    return next().trim();
  }

  function next(before = ''): string {
    const token = tokens.pop() ?? '';
    if (depth > MAX_DEPTH) return token;
    depth++;
    const text = read(token, before);
    depth--;
    return text;
  }

  function read(token: string, before: string): string {
    if (token === '{') return until('}');
    if (token === '\\\\') return '; ';
    if (token === '&' && !/^[ =<>]*[=<>]/.test(tokens.slice(-2).reverse().join(''))) return ', ';
    if (SPACE.test(token)) return ' ';
    // A voice passes over a hyphen.
    if (token === '-' && !isWords) return '−';
    if (token === '_') {
      const index = argument();
      return HAS_LIMITS.test(before) ? `(${index.replaceAll(' ', '')})` : ` ${bracketed(index)} `;
    }
    if (token === '^') {
      const above = argument();
      if (HAS_LIMITS.test(before)) return `…${bracketed(above)} `;
      return /^[°′*]$/.test(above) ? above : `${wording.power(bracketed(above))} `;
    }
    if (/^\\[cdt]?frac$/.test(token))
      return ` ${wording.fraction(bracketed(argument()), bracketed(argument()))} `;
    if (/^\\[dt]?binom$/.test(token)) return ` C(${argument()}, ${argument()})`;
    if (token === '\\sqrt') {
      const degree = tokens.at(-1) === '[' && tokens.pop() && until(']');
      const root = bracketed(argument());
      return degree
        ? `${root}${wording.power(`(${wording.fraction('1', degree)})`)} `
        : `√${root} `;
    }
    if (WORDS.test(token)) {
      isWords = true;
      const words = argument();
      isWords = false;
      return ` ${words} `;
    }
    if (SETTINGS.test(token)) {
      if (argument() === 'array' && token === '\\begin') argument();
      return ' ';
    }
    if (LOOKS.test(token)) {
      // A full stop stands for a bracket that is not drawn.
      if (tokens.at(-1) === '.') tokens.pop();
      return '';
    }
    if (!/^\\[a-z]/i.test(token)) return token.replace('\\', '');
    const name = token.slice(1);
    return SYMBOLS.get(name) ?? decodeEntities(`&${name};`).replace(/^&(.+);$/, ' $1 ');
  }

  return until()
    .replace(/\s+/g, ' ')
    .replace(/ (?=[,;)^])|(?<=\() /g, '')
    .trim();
}
