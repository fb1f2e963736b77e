import type { ProseTarget } from '../message-list/prose-renderers.js';
import type { Renderer, Renderers } from '../message-list/renderers.js';

/**
 * The list draws the host's views in its own light DOM, which here is in a shadow root. These
 * renderers move each view out to the chat's light DOM, and leave a slot in its place.
 */
export class RendererRelay {
  readonly #chat: HTMLElement;
  /** The list draws a block again when its renderer is another function. */
  readonly #relays = new WeakMap<object, unknown>();

  constructor(chat: HTMLElement) {
    this.#chat = chat;
  }

  for(renderers: Renderers | undefined): Renderers | undefined {
    return this.#once(renderers, ({ tools, blocks, code, error, prose, ownControls }) => ({
      tools: this.#table(tools),
      blocks: this.#table(blocks),
      code: code && this.#table(code),
      error: error && this.#relay(error),
      prose: prose && {
        link: prose.link && this.#relay(prose.link),
        image: prose.image && this.#relay(prose.image),
        citation: prose.citation && this.#relay(prose.citation),
      },
      ownControls,
    }));
  }

  #table<T>(table: Readonly<Record<string, Renderer<T>>> = {}): Record<string, Renderer<T>> {
    return Object.fromEntries(
      Object.entries(table).map(([name, renderer]) => [name, this.#relay(renderer)]),
    );
  }

  #relay<T, Target extends ProseTarget>(renderer: Renderer<T, Target>): Renderer<T, Target> {
    return this.#once(renderer, (): Renderer<T, Target> => (block, target) => {
      const { element, signal } = target;
      if (element.parentNode !== this.#chat) {
        const slot = document.createElement('slot');
        slot.name = slot.slot = element.slot;
        element.replaceWith(slot);
        this.#chat.append(element);
        signal.addEventListener('abort', () => slot.remove());
      }
      return renderer(block, target);
    });
  }

  #once<T extends object | undefined>(original: T, make: (original: T & object) => T): T {
    if (!original) return original;
    if (!this.#relays.has(original)) this.#relays.set(original, make(original));
    return this.#relays.get(original) as T;
  }
}
