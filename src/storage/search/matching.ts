// Which words a query finds. The index, the snippets and the marks in a transcript all go by this.
import { isPrefix, termsOf, wordsOf, type Word } from './words.js';

/** Later words of a query are ignored. */
const MAX_QUERY_TERMS = 32;
/** A word is found inside a compound, as `Bahnhof` is in `Hauptbahnhof`, if both parts are this long. */
export const COMPOUND = { head: 4, part: 5 };
/** Chinese and Japanese. Where their words end is a guess, so they are indexed by pairs of characters. */
const PAIRED = /[\p{sc=Han}\p{sc=Hira}]/u;
/** Arabic's "the", with any prefixes before it, where enough is left to be a word. */
const ARABIC_ARTICLE = /^[وف]?(?:[بك]?ال|لل)(?=...)/;

export interface Match {
  readonly start: number;
  readonly end: number;
  /** The query's terms that it has. */
  readonly found: readonly string[];
}

export function queryTermsOf(query: string): string[] {
  const terms = wordsOf(query).map(({ term }) => term.replace(ARABIC_ARTICLE, ''));
  return [...new Set(terms.filter(Boolean))].slice(0, MAX_QUERY_TERMS);
}

/** The keys under which the index keeps a word. */
export function keysOf({ term, respelt, following = '' }: Word): string[] {
  if (PAIRED.test(term + following.slice(0, 2))) {
    const letters = [...(term + following.slice(0, 2))];
    return [term, ...[...term].map((letter, at) => letter + (letters[at + 1] ?? ''))];
  }
  return respelt ? [term, respelt] : termsOf(term);
}

/** The keys that a passage must have if it is to hold a term of a query. */
export function keysFor(wanted: string): string[] {
  const letters = [...wanted];
  if (letters.length < 2 || !PAIRED.test(wanted)) return [wanted];
  return letters.slice(1).map((letter, at) => letters[at] + letter);
}

export function isFoundIn(key: string, wanted: string): boolean {
  if (!isPrefix(wanted)) return key === wanted;
  return (
    key.startsWith(wanted) ||
    (wanted.length >= COMPOUND.part && key.includes(wanted, COMPOUND.head))
  );
}

/** The words that a query's terms find, in order. A term that spans several makes one match of them. */
export function matchesIn(words: readonly Word[], query: readonly string[]): Match[] {
  const matches: Match[] = [];
  const isPaired = query.map((wanted) => PAIRED.test(wanted));
  for (const [index, word] of words.entries()) {
    const keys = keysOf(word);
    let last = index;
    const found = query.filter((wanted, number) => {
      if (!isPaired[number]) return keys.some((key) => isFoundIn(key, wanted));
      const at = (word.term + (word.following ?? '')).indexOf(wanted);
      if (at < 0 || at >= word.term.length) return false;
      last = Math.max(last, lastSpanned(words, index, at + wanted.length));
      return true;
    });
    if (found.length === 0) continue;
    const end = words[last]!.end;
    const before = word.start < (matches.at(-1)?.end ?? 0) ? matches.pop() : undefined;
    matches.push(
      before
        ? {
            start: before.start,
            end: Math.max(before.end, end),
            found: [...new Set([...before.found, ...found])],
          }
        : { start: word.start, end, found },
    );
  }
  return matches;
}

/** The index of the word in which `length` characters end, counted from the word at `first`. */
function lastSpanned(words: readonly Word[], first: number, length: number): number {
  let last = first;
  for (let left = length - words[first]!.term.length; left > 0;) left -= words[++last]!.term.length;
  return last;
}

/** How many different terms some matches have between them. */
export function varietyOf(matches: readonly Match[]): number {
  return new Set(matches.flatMap(({ found }) => found)).size;
}

/** The first match from which the most different terms lie within `reach` characters. */
export function bestMatch(matches: readonly Match[], reach: number): Match | undefined {
  const most = varietyOf(matches);
  let best: Match | undefined;
  let bestVariety = 0;
  for (const [index, first] of matches.entries()) {
    const near = matches
      .slice(index, index + reach)
      .filter((match) => match === first || match.end <= first.start + reach);
    if (varietyOf(near) > bestVariety) [best, bestVariety] = [first, varietyOf(near)];
    if (bestVariety === most) break;
  }
  return best;
}

/**
 * Where a query's words stand in a text, as a search finds them.
 *
 * @param reach How many characters apart words may be and still count as together, for `best`.
 */
export function findWords(text: string, query: string, reach: number) {
  const matches = matchesIn(wordsOf(text), queryTermsOf(query));
  return { matches, best: bestMatch(matches, reach) };
}
