import { textOf } from '../../../src/model/content.js';
import { createId } from '../../../src/model/ids.js';
import { text } from '../../support/builders.js';

export const sleep = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** Answers quickly, slowly, with a call, or not at all, as the seed has it. */
export class Model {
  /** The replies that are being written: whose client asked for each. */
  writing = new Set<{ by: string }>();
  /** The words of each reply that came to its end, by the first of them. */
  finished = new Map();
  isReliable = false;
  #count = 0;
  #random;

  constructor(random) {
    this.#random = random;
  }

  clientOf(by) {
    return { stream: (request, options) => this.#stream(by, request, options) };
  }

  async *#stream(by, { messages }, { signal }) {
    const [random, name, reply] = [this.#random, `r${++this.#count}`, { by }];
    const isAsked = textOf(messages.slice(-1)) !== '';
    const kinds = ['quick', 'quick', 'slow', 'failing', isAsked ? 'call' : 'quick'];
    const kind = this.isReliable ? 'quick' : random.pick(kinds);
    const words = Array.from({ length: kind === 'slow' ? 16 : 3 }, (_, at) => `${name}.${at} `);
    const end = () => this.writing.delete(reply);
    this.writing.add(reply);
    signal.addEventListener('abort', end);
    try {
      for (const word of words) {
        await sleep(kind === 'slow' ? 500 : 100);
        signal.throwIfAborted();
        yield { contents: [text(word)] };
      }
      if (kind === 'failing') throw new Error('Out of order');
      const tool = random.pick(['look', 'pay']);
      const call = { type: 'tool-call', callId: createId(), name: tool, arguments: {} };
      if (kind === 'call') yield { contents: [call] };
      this.finished.set(words[0], { by, words: words.join('') });
    } finally {
      end();
    }
  }
}

export const TOOLS = [
  { name: 'look', execute: () => 'Seen' },
  { name: 'pay', needsApproval: true, execute: () => 'Paid' },
];
