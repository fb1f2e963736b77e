import type { ReactiveController, ReactiveElement } from 'lit';
import { boundaryContext } from '../shared/session-context.js';
import { consume } from '../shared/consume.js';

/** Hears drags over its host and over the whole of the host's boundary. */
export class DropController implements ReactiveController {
  readonly #host: ReactiveElement;
  readonly #onDrag: (event: DragEvent) => void;
  #connection: AbortController | undefined;

  constructor(host: ReactiveElement, onDrag: (event: DragEvent) => void) {
    this.#onDrag = onDrag;
    (this.#host = host).addController(this);
    consume(host, boundaryContext, (boundary) => this.#listen(boundary));
  }

  hostConnected(): void {
    this.#connection = new AbortController();
    this.#listen(this.#host);
  }

  hostDisconnected(): void {
    this.#connection?.abort();
  }

  #listen(target: HTMLElement | undefined): void {
    for (const type of ['dragover', 'dragleave', 'drop'] as const) {
      target?.addEventListener(type, this.#onDrag, { signal: this.#connection!.signal });
    }
  }
}
