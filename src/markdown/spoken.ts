// What is drawn, as a voice should say it. It goes by the page, which has the host's own views and
// is all that a server's form has of an answer.
import { linearMaths, type Wording } from './linear-maths.js';

/** Words for what the eye takes from position or style. */
export interface Speech extends Wording {
  task(text: string, isDone: boolean): string;
  struck(text: string): string;
  image(text: string): string;
  note(label: string): string;
}

const SILENT = '.bar, [popover], [hidden], [aria-hidden=true], style, script';
const OWN_LINE = 'p, div, h1, h2, h3, h4, h5, h6, pre, ul, ol, br';

const oneLine = (text: string) => text.trim().replace(/\s*\n\s*/g, ' ');

/** One line for each paragraph, item, row or line of code. */
export function spokenText(elements: Iterable<Element>, speech: Speech): string {
  const sayAll = (nodes: Iterable<Node>): string => Array.from(nodes, say).join('');

  function say(node: Node): string {
    if (node instanceof Text) return node.data;
    if (!(node instanceof HTMLElement) || node.matches(SILENT)) return '';
    const { tex } = node.dataset;
    if (tex !== undefined) return linearMaths(tex, speech);
    if (node instanceof HTMLSlotElement) return sayAll(node.assignedNodes({ flatten: true }));
    if (node instanceof HTMLTableElement) return sayTable(node);
    if (node instanceof HTMLImageElement) return node.alt && ` ${speech.image(node.alt)} `;
    if (node.matches('.citation')) return ` (${node.querySelector('button')?.ariaLabel}) `;
    const text = sayAll(node.childNodes);
    switch (node.localName) {
      case 'del':
        return `(${speech.struck(text)})`;
      case 'sup':
        return ` (${speech.note(text)}) `;
      case 'li':
        return `\n${sayItem(node, text.trim())}\n`;
    }
    if (node.matches('.note')) return `\n${speech.note(text.trim().replace(/\s+/, ': '))}\n`;
    return node.matches(OWN_LINE) ? `\n${text}\n` : text;
  }

  function sayItem(item: HTMLElement, text: string): string {
    const box = item.querySelector<HTMLInputElement>(':scope > input');
    const said = box ? speech.task(text, box.checked) : text;
    const list = item.parentElement;
    if (!(list instanceof HTMLOListElement)) return said;
    return `${list.start + [...list.children].indexOf(item)}. ${said}`;
  }

  /** A listener cannot look up to see which column a cell is in. */
  function sayTable({ rows }: HTMLTableElement): string {
    const [head = [], ...body] = Array.from(rows, ({ cells }) =>
      Array.from(cells, (cell) => oneLine(say(cell))),
    );
    const named = (cell: string, column: number) =>
      cell && head[column] ? `${head[column]}: ${cell}` : cell;
    // Each heading is said, even one whose column is empty.
    const lines = [head, ...body.map((cells) => cells.map(named))];
    return `\n${lines.map((cells) => cells.filter(Boolean).join('; ')).join('\n')}\n`;
  }

  return Array.from(elements, say)
    .join('\n')
    .split('\n')
    .map((line) => line.replace(/\s+/g, ' ').trim())
    .filter(Boolean)
    .join('\n');
}
