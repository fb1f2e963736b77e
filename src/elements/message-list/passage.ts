// Reads what the visitor has selected in a list's answers.
import { signedTex } from '../../markdown/maths-syntax.js';

const LEFT_OUT = '.turn > :not(.answer), .queued, button, .author, .unseen, [part~=code-header]';

// Unicode keeps these two for a program's own use. They mark a block's edge, and a space that collapses.
const [EDGE, SPACE] = ['\uFDD0', '\uFDD1'];

/** The selection, if it begins inside `root`. */
export function selectionIn(root: ShadowRoot): Range | undefined {
  const [selected] = getSelection()?.getComposedRanges?.({ shadowRoots: [root] }) ?? [];
  if (!selected || selected.collapsed || !root.contains(selected.startContainer)) return undefined;
  const range = new Range();
  range.selectNodeContents(root);
  range.setStart(selected.startContainer, selected.startOffset);
  if (root.contains(selected.endContainer)) range.setEnd(selected.endContainer, selected.endOffset);
  return range;
}

/**
 * The words of answers that a range covers. A selection's own text would have the labels of buttons
 * in it, and each symbol of a formula on a line of its own.
 */
export function passageOf(range: Range): string {
  const read = (node: Node): string => {
    if (!range.intersectsNode(node)) return '';
    if (node instanceof Text) {
      const start = node === range.startContainer ? range.startOffset : 0;
      const text = node.data.slice(start, node === range.endContainer ? range.endOffset : Infinity);
      const parent = node.parentElement;
      if (!parent?.closest('.answer')) return '';
      const isKept = getComputedStyle(parent).whiteSpace.startsWith('pre');
      return isKept ? text : text.replace(/[\n\t ]+/g, SPACE);
    }
    if (!(node instanceof Element) || node.matches(LEFT_OUT)) return '';
    const { display } = getComputedStyle(node);
    if (display === 'none') return '';
    const tex = node.getAttribute('data-tex');
    const text = tex
      ? signedTex(tex, node.matches('.display'))
      : Array.from(node.childNodes, read).join('');
    if (node.matches('br')) return '\n';
    if (node.matches('td, th')) return node.nextElementSibling ? `${text} | ` : text;
    const isInline = /^(inline|contents)/.test(display);
    return isInline || !text ? text : EDGE + text + EDGE;
  };
  // The edges of blocks that meet make one line break.
  return Array.from((range.startContainer.getRootNode() as ShadowRoot).children, read)
    .join('')
    .replace(/\uFDD1+/g, SPACE)
    .replace(/[\n\uFDD1]?\uFDD0[\uFDD0\uFDD1]*/g, '\n')
    .replaceAll(SPACE, ' ')
    .replace(/^\n+/, '')
    .trimEnd();
}
