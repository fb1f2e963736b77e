import temml from 'temml';
import { copyAsTex } from './copy-tex.js';
import { fit } from './fit-maths.js';

/** A longer formula is shown as its source. */
const MAX_LENGTH = 5000;

interface MathNode {
  attributes?: Record<string, string>;
  style?: Record<string, string>;
  children?: MathNode[];
  toNode(): Element;
}

const { __renderToMathMLTree: toTree } = temml as unknown as {
  __renderToMathMLTree: (tex: string, options: object) => MathNode;
};

/** What Temml leaves to its style sheet. It is set here, so that it loads only with maths. */
const STYLES = {
  '.tml-left': { 'text-align': '-webkit-left' },
  '.tml-right': { 'text-align': '-webkit-right' },
  '.tml-jot mtd': { 'padding-top': '0.5ex', 'padding-bottom': '0.5ex' },
  '.tml-overline': { 'border-top': '0.065em solid' },
  '.tml-underline': { 'border-bottom': '0.065em solid' },
  '.tml-fbox': { padding: '3pt', border: '1px solid' },
  '.tml-cancel': { display: 'none' },
  'menclose:has(> .tml-cancel)': {
    background: 'linear-gradient(to top left, #0000 47%, currentColor 0 53%, #0000 0)',
  },
};

function decorate(math: Element) {
  for (const [selector, styles] of Object.entries(STYLES)) {
    for (const { style } of math.querySelectorAll<MathMLElement>(selector)) {
      for (const [name, value] of Object.entries(styles)) {
        if (!style.getPropertyValue(name)) style.setProperty(name, value);
      }
    }
  }
}

/** A strict policy refuses `style` attributes, and ids would clash with the page's. */
function confine(node: MathNode) {
  if ('href' in node) throw new Error('A formula may not link.');
  const { style, id, ...attributes } = node.attributes ?? {};
  if (style) {
    const [name = '', value = ''] = style.split(/[:;]/);
    node.style = { ...node.style, [name]: value };
  }
  node.attributes = attributes;
  node.children?.forEach(confine);
}

/** MathML for `tex`, or nothing if it is not valid. */
export function typeset(tex: string, displayMode: boolean): Node | undefined {
  if (tex.length > MAX_LENGTH) return;
  try {
    const tree = toTree(tex, { displayMode, wrap: 'tex', throwOnError: true, maxSize: [20, 200] });
    confine(tree);
    const math = tree.toNode();
    decorate(math);
    fit(math);
    copyAsTex(math, tex, displayMode);
    return math;
  } catch {
    return undefined;
  }
}
