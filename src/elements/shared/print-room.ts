import { css } from 'lit';
import { around } from './layout.js';

const MARK = 'data-threadkeep-print';

const styles = css`
  @media print {
    [data-threadkeep-print] {
      height: auto !important;
      min-height: fit-content !important;
      max-height: none !important;
      overflow: visible !important;
      contain: none !important;
      grid-template-rows: none !important;
    }

    [data-threadkeep-print~='pinned'] {
      position: relative !important;
      inset: auto !important;
    }

    [data-threadkeep-print~='covered'] > :not([data-threadkeep-print]),
    message-input,
    thread-list {
      display: none !important;
    }
  }
`;

/**
 * Lets a box run over as many sheets of paper as it needs, until the printing ends. The boxes round
 * it are often as tall as the window, and no style of the kit's own reaches the host's.
 */
export function makeRoomToPrint(inner: Element): void {
  const sheet = styles.styleSheet!;
  const roots = new Set<Document | ShadowRoot>();
  const marks = new Map<Element, string>();
  let isCovered = false;
  for (let box: Element | undefined = inner; box; box = around(box)) {
    const isPinned = /fixed|absolute/.test(getComputedStyle(box).position);
    marks.set(box, `${isPinned ? 'pinned' : ''} ${isCovered ? 'covered' : ''}`);
    // A modal dialog stays out of the page's flow, and would be printed on top of it.
    isCovered ||= box.matches(':modal');
    roots.add(box.getRootNode() as Document | ShadowRoot);
  }
  for (const [box, mark] of marks) box.setAttribute(MARK, mark);
  for (const root of roots) root.adoptedStyleSheets.push(sheet);
  const undo = () => {
    for (const box of marks.keys()) box.removeAttribute(MARK);
    for (const root of roots)
      root.adoptedStyleSheets = root.adoptedStyleSheets.filter((each) => each !== sheet);
  };
  addEventListener('afterprint', undo, { once: true });
}
