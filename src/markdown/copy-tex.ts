import { signedTex } from './maths-syntax.js';

/** What each formula on the page was typeset from. */
const sources = new WeakMap<Node, string>();

/**
 * A browser copies MathML as one symbol on each line. So while it copies, the selected formulas
 * give way to their TeX. They are back before the next paint.
 */
function swapForTex(event: ClipboardEvent) {
  const root = (event.composedPath()[0] as Node).getRootNode() as Document | ShadowRoot;
  // Chromium keeps a selection for each shadow root.
  const selection = (root as Partial<Document>).getSelection?.() ?? getSelection();
  if (selection?.type !== 'Range') return;
  const range = selection.getRangeAt(0);
  for (const math of root.querySelectorAll('math')) {
    const source = sources.get(math);
    const { display } = math.style;
    if (!source || display === 'none' || !range.intersectsNode(math)) continue;
    const tex = new Text(source);
    math.before(tex);
    // Half a formula is copied whole.
    if (math.contains(range.startContainer)) range.setStart(tex, 0);
    if (math.contains(range.endContainer)) range.setEndAfter(math);
    math.style.display = 'none';
    requestAnimationFrame(() => {
      tex.remove();
      math.style.display = display;
    });
  }
}

export function copyAsTex(math: Node, tex: string, display: boolean) {
  sources.set(math, signedTex(tex, display));
  // The same listener is added only once.
  document.addEventListener('copy', swapForTex);
}
