import type { ChildPart } from 'lit';
import { AsyncDirective, directive } from 'lit/async-directive.js';
import type { LateModule } from '../model/on-first-use.js';
import { isAtOnce } from './at-once.js';

/** How long enhancing may hold the main thread before the rest waits for another task. */
const SLICE_MS = 6;

let spent = 0;
let queued = 0;
let queue = Promise.resolve();

function timed(work: () => unknown) {
  const start = performance.now();
  if (!spent) setTimeout(() => (spent = 0));
  const result = work();
  spent += performance.now() - start + 0.01;
  return result;
}

function holdsSelection(node: Node) {
  // Chromium keeps a selection for each shadow root.
  const selection = (node.getRootNode() as Partial<Document>).getSelection?.() ?? getSelection();
  return selection?.type === 'Range' && selection.containsNode(node, true);
}

class Enhanced extends AsyncDirective {
  #state: 'plain' | 'waiting' | 'enhanced' = 'plain';
  #enhance!: () => unknown;

  render(_load: LateModule<unknown>, _enhance: (module: unknown) => unknown, fallback: unknown) {
    return fallback;
  }

  override update(part: ChildPart, [load, enhance, fallback]: Parameters<this['render']>) {
    this.#enhance = () => enhance(load.value);
    if (this.#state === 'plain') {
      if (load.value && (isAtOnce() || (!queued && spent < SLICE_MS))) this.#state = 'enhanced';
      else this.#wait(load, part);
    }
    return this.#state === 'enhanced' ? timed(this.#enhance) : fallback;
  }

  #wait(load: LateModule<unknown>, part: ChildPart) {
    this.#state = 'waiting';
    queued++;
    queue = queue.then(async () => {
      try {
        await load();
        if (spent > SLICE_MS) await new Promise((resolve) => setTimeout(resolve));
        if (holdsSelection(part.parentNode)) {
          document.addEventListener('selectionchange', () => this.#wait(load, part), {
            once: true,
          });
        } else {
          this.#state = 'enhanced';
          timed(() => this.setValue(this.#enhance()));
        }
      } catch {
        // Without the module the plain form stays, and the next change tries again.
        this.#state = 'plain';
      }
      queued--;
    });
  }
}

/** Shows `fallback` until `load` has loaded, and then what `enhance` makes with it. */
export const enhanced = directive(Enhanced) as <T>(
  load: LateModule<T>,
  enhance: (module: T) => unknown,
  fallback: unknown,
) => unknown;
