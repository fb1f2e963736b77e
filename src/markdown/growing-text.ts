import { Directive, directive, type Part } from 'lit/directive.js';
import { unmarked } from './marks.js';

class GrowingText extends Directive {
  #node?: Text;
  #text = '';

  render(text: string): unknown {
    return unmarked(text);
  }

  override update(_part: Part, [marked]: [string]) {
    const text = unmarked(marked);
    if (this.#node && text === this.#text) return this.#node;
    this.#text = text;
    // A page translator rewrites the node, or puts a copy in its place, which a new node replaces.
    const node = this.#node?.parentNode ? this.#node : (this.#node = new Text());
    const old = node.data;
    let same = text.slice(0, old.length) === old ? old.length : 0;
    while (same < old.length && old[same] === text[same]) same++;
    node.replaceData(same, old.length - same, text.slice(same));
    return node;
  }
}

/** Text that changes only where it differs. Lit sets a node's data whole, which ends a selection. */
export const growingText = directive(GrowingText);
