import type { SearchHit } from '../../model/repository.js';
import { bestMatch, matchesIn, varietyOf } from './matching.js';
import { wordsOf } from './words.js';

const LEAD = 30;
const LENGTH = 160;

/** The stretch of `source` that shows the most of a query's terms, if it has them all. */
export function snippetOf(
  source: string,
  query: readonly string[],
): Pick<SearchHit, 'snippet' | 'ranges'> | undefined {
  const text = source.replace(/\s+/g, ' ').trim();
  const words = wordsOf(text);
  const matches = matchesIn(words, query);
  const best = bestMatch(matches, LENGTH - LEAD);
  if (!best || varietyOf(matches) < query.length) return undefined;

  // Cutting between words never parts a surrogate pair or an accent from its letter.
  const { start: anchor, end: least } = best;
  const from = anchor <= LEAD ? 0 : words.find(({ start }) => start >= anchor - LEAD)!.start;
  const limit = Math.max(from + LENGTH, least);
  const to = text.length <= limit ? text.length : words.findLast(({ end }) => end <= limit)!.end;
  const prefix = from > 0 ? '…' : '';
  const shift = prefix.length - from;
  return {
    snippet: prefix + text.slice(from, to) + (to < text.length ? '…' : ''),
    ranges: matches
      .filter(({ start, end }) => start >= from && end <= to)
      .map(({ start, end }) => [start + shift, end + shift]),
  };
}
