import { createContext } from '@lit/context';
import type { ReactiveController, ReactiveElement } from 'lit';
import type { Session } from '../../core.js';
import { consume } from './consume.js';

/** What an `<agent-boundary>` is to the elements inside it. */
export type Boundary = ReactiveElement & { readonly session: Session };

// A string, not a symbol, so that two copies of the kit on one page agree.
export const boundaryContext = createContext<Boundary | undefined>('threadkeep-boundary');

/** Finds the nearest boundary, and calls back when its session changes in any way but typing. */
export class SessionConsumer implements ReactiveController {
  readonly #consumer: { readonly value?: Boundary | undefined };
  #unsubscribe: (() => void) | undefined;

  constructor(host: ReactiveElement, onChange?: () => void) {
    host.addController(this);
    this.#consumer = consume(host, boundaryContext, (boundary) => {
      this.#unsubscribe?.();
      this.#unsubscribe = onChange && boundary?.session.subscribe(onChange, 'state');
    });
  }

  get boundary(): Boundary | undefined {
    return this.#consumer.value;
  }

  hostDisconnected(): void {
    this.#unsubscribe?.();
  }
}
