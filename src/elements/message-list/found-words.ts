import { findWords } from '../../core.js';

const HIGHLIGHT = 'threadkeep-found';
const SEARCHED = '.message > :is(.plain, .markdown)';
/** How many characters apart words may be and still count as together. */
const REACH = 130;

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
    const nodes = textNodesIn(turn);
    const { matches, best } = findWords(nodes.map(({ data }) => data).join('\n'), query, REACH);
    const ranges = toRanges(nodes, matches);
    show(ranges);
    const length = nodes.reduce((sum, node) => sum + node.length, 0);
    if (length !== drawnLength) onDrawn(best && ranges[matches.indexOf(best)]);
    drawnLength = length;
  };
  const observer = new MutationObserver(mark);
  observer.observe(turn, { childList: true, subtree: true });
  signal.addEventListener('abort', () => (observer.disconnect(), show([])));
  mark();
}

function textNodesIn(turn: HTMLElement): Text[] {
  const nodes: Text[] = [];
  for (const text of turn.querySelectorAll(SEARCHED)) {
    const walker = document.createTreeWalker(text, NodeFilter.SHOW_TEXT);
    while (walker.nextNode()) {
      const node = walker.currentNode as Text;
      if (!node.parentElement?.closest('button, annotation, .unseen')) nodes.push(node);
    }
  }
  return nodes;
}

/** @param stretches In order, as places in the nodes' texts joined by one character. */
function toRanges(nodes: readonly Text[], stretches: readonly { start: number; end: number }[]) {
  let index = 0;
  let offset = 0;
  return stretches.map(({ start, end }) => {
    while (start >= offset + nodes[index]!.length) offset += nodes[index++]!.length + 1;
    const range = new Range();
    range.setStart(nodes[index]!, start - offset);
    range.setEnd(nodes[index]!, end - offset);
    return range;
  });
}
