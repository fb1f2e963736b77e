import type { EventDetails } from '../../core.js';

/** A `threadkeep-*` event. All bubble out of shadow roots, and `threadkeep-send` can be cancelled. */
export class ThreadkeepEvent<K extends keyof EventDetails> extends CustomEvent<EventDetails[K]> {
  constructor(name: K, detail: EventDetails[K]) {
    super(`threadkeep-${name}`, {
      detail,
      bubbles: true,
      composed: true,
      cancelable: name === 'send',
    });
  }
}

declare global {
  interface GlobalEventHandlersEventMap {
    'threadkeep-send': ThreadkeepEvent<'send'>;
    'threadkeep-restore': ThreadkeepEvent<'restore'>;
    'threadkeep-turn-end': ThreadkeepEvent<'turn-end'>;
    'threadkeep-error': ThreadkeepEvent<'error'>;
    'threadkeep-feedback': ThreadkeepEvent<'feedback'>;
    'threadkeep-message': ThreadkeepEvent<'message'>;
    'threadkeep-input-request': ThreadkeepEvent<'input-request'>;
    'threadkeep-state': ThreadkeepEvent<'state'>;
    'threadkeep-data': ThreadkeepEvent<'data'>;
    'threadkeep-sync': ThreadkeepEvent<'sync'>;
    'threadkeep-thread-change': ThreadkeepEvent<'thread-change'>;
  }
}
