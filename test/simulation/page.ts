import { Whereabouts } from '../../src/conversation/whereabouts.js';

export const ADDRESSES = ['https://app.test/projects/1', 'https://app.test/projects/2'];

export const MODELS = ['fast', 'smart'];

export const CONTROLS = [
  { name: 'model', label: 'Model', choices: MODELS.map((value) => ({ value, label: value })) },
];

/** The real thing, with the address and the presses of one of the pages that share this frame. */
export class PageWhereabouts extends Whereabouts {
  #process;

  constructor(process, memory) {
    super(
      memory,
      (threadId) => [threadId],
      () => process.address,
    );
    this.#process = process;
  }

  lead(...args) {
    const { addEventListener } = globalThis;
    globalThis.addEventListener = (type, listener) =>
      type === 'pointerdown' && this.#process.onPress.push(listener);
    try {
      return super.lead(...args);
    } finally {
      globalThis.addEventListener = addEventListener;
    }
  }
}
