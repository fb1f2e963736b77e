import { findWords } from '../../core.js';

const HIGHLIGHT = 'threadkeep-found';
const SEARCHED = '.message > :is(.plain, .markdown)';
const UNSEARCHED = 'button:not([part=load-image]), sup, annotation, .unseen';
const OWN_WORDS = 'p, div, h1, h2, h3, h4, h5, h6, th, td, pre, mi, mn, mo, mtext';
/** How many characters apart words may be and still count as together. */
const REACH = 130;

interface Place {
  readonly node: Text;
  readonly start: number;
}

/**
 * Marks a query's words in a turn until `signal` aborts. The marks are highlights, which leave the
 * nodes that Lit manages as they are.
 *
 * @param onDrawn Given the best match, at once and whenever more of a long answer has been drawn.
 */
export function markWords(
  turn: HTMLElement,
  query: string,
  signal: AbortSignal,
  onDrawn: (best: Range | undefined) => void,
): void {
  let drawnLength: number | undefined;
  let marked: Range[] = [];
  const show = (ranges: Range[]) => {
    if (typeof Highlight !== 'function') return;
    // Every list on the page shares the one highlight of this name.
    const highlight = CSS.highlights.get(HIGHLIGHT) ?? new Highlight();
    for (const range of marked) highlight.delete(range);
    for (const range of (marked = ranges)) highlight.add(range);
    CSS.highlights.set(HIGHLIGHT, highlight);
  };
  const mark = () => {
    const { text, places } = textIn(turn);
    const { matches, best } = findWords(text, query, REACH);
    const ranges = toRanges(places, matches);
    show(ranges);
    const { length } = text;
    if (length !== drawnLength) onDrawn(best && ranges[matches.indexOf(best)]);
    drawnLength = length;
  };
  const observer = new MutationObserver(mark);
  observer.observe(turn, { childList: true, subtree: true });
  signal.addEventListener('abort', () => (observer.disconnect(), show([])));
  mark();
}

/** The text of a turn as it is searched, and where in that each of its nodes starts. */
function textIn(turn: HTMLElement) {
  const places: Place[] = [];
  let text = '';
  let line: Element | null = null;
  for (const searched of turn.querySelectorAll(SEARCHED)) {
    const walker = document.createTreeWalker(searched, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const node = walker.currentNode as Text;
      if (!node.data || node.parentElement!.closest(UNSEARCHED)) continue;
      // A word may be bold only in part, and is then in several nodes.
      if (line !== (line = node.parentElement!.closest(OWN_WORDS))) text += '\n';
      places.push({ node, start: text.length });
      text += node.data;
    }
  }
  return { text, places };
}

/** @param stretches In order, as places in the text. */
function toRanges(places: readonly Place[], stretches: readonly { start: number; end: number }[]) {
  let index = 0;
  const pointAt = (position: number, isEnd: boolean): [Text, number] => {
    while ((places[index + 1]?.start ?? Infinity) <= position - Number(isEnd)) index++;
    const { node, start } = places[index]!;
    return [node, position - start];
  };
  return stretches.map(({ start, end }) => {
    const range = new Range();
    range.setStart(...pointAt(start, false));
    range.setEnd(...pointAt(end, true));
    return range;
  });
}
