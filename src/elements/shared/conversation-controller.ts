import { createContext } from '@lit/context';
import type { ReactiveController, ReactiveElement } from 'lit';
import type { OpenConversation } from '../../core.js';
import { consume } from './consume.js';

// A string, not a symbol, so that two copies of the kit on one page agree.
export const conversationContext = createContext<OpenConversation | undefined>(
  'threadkeep-conversation',
);

/** Finds the conversation of the nearest boundary, and calls back when it or its state changes. */
export class ConversationController implements ReactiveController {
  readonly #consumer: { readonly value?: OpenConversation | undefined };
  #unsubscribe: (() => void) | undefined;

  constructor(host: ReactiveElement, onChange = () => host.requestUpdate()) {
    host.addController(this);
    this.#consumer = consume(host, conversationContext, (conversation) => {
      this.#unsubscribe?.();
      this.#unsubscribe = conversation?.subscribe(onChange, 'state');
    });
  }

  get value(): OpenConversation | undefined {
    return this.#consumer.value;
  }

  hostDisconnected(): void {
    this.#unsubscribe?.();
  }
}
