import { html, nothing } from 'lit';
import { keyed } from 'lit/directives/keyed.js';
import { BLOCK_STRINGS } from '../elements/localize/english/blocks.js';
import { MCP_STRINGS } from '../elements/localize/english/mcp.js';
import { fill, type Locale } from '../elements/localize/locale.js';
import { renderValue } from '../elements/transcript/tools.js';
import { renderValues } from '../elements/transcript/values.js';
import type { Wish } from './view-requests.js';

/** How many of a view's wishes may wait for the visitor at once. */
const MAX_WAITING = 8;

interface Waiting {
  readonly wish: Wish;
  readonly settle: (isAllowed: boolean) => void;
}

/** What a view has asked to do. The visitor answers one at a time, outside the view's frame. */
export class Wishes {
  readonly #waiting = new Set<Waiting>();
  readonly #onChange: () => void;

  constructor(onChange: () => void) {
    this.#onChange = onChange;
  }

  get first(): Wish | undefined {
    return [...this.#waiting][0]?.wish;
  }

  /** Gives `false` too if the view stops waiting. */
  readonly confirm = (wish: Wish, signal: AbortSignal): Promise<boolean> =>
    new Promise((resolve) => {
      if (this.#waiting.size >= MAX_WAITING) throw new Error('Too many requests are waiting.');
      signal.throwIfAborted();
      const waiting: Waiting = {
        wish,
        settle: (isAllowed) => {
          resolve(isAllowed);
          if (this.#waiting.delete(waiting)) this.#onChange();
        },
      };
      signal.addEventListener('abort', () => waiting.settle(false));
      this.#waiting.add(waiting);
      this.#onChange();
    });

  render(locale: Locale): unknown {
    const [waiting] = this.#waiting;
    if (!waiting) return nothing;
    const { wish, settle } = waiting;
    const words = locale.words({ ...BLOCK_STRINGS, ...MCP_STRINGS });
    const [question, text] =
      wish.type === 'call'
        ? [fill(words.viewCalls, { name: wish.title }), undefined]
        : [wish.type === 'link' ? words.viewOpens : words.viewSends, wish.text];
    // The second press of a double click must not answer the wish that has taken this one's place.
    const answer = (isAllowed: boolean) => (event: MouseEvent) =>
      event.detail < 2 && settle(isAllowed);
    const allow = (event: MouseEvent) => {
      if (event.detail > 1 || wish.type !== 'call') return;
      wish.allow?.();
      for (const other of this.#waiting) {
        if (other.wish.type === 'call' && other.wish.allowance === wish.allowance)
          other.settle(true);
      }
    };
    return keyed(
      waiting,
      html`<div class="card approval" part="approval" role="group" aria-label=${question}>
        <strong>${question}</strong>
        ${
          wish.type === 'call'
            ? html`${renderValues(wish.input, locale, wish)}
                <details>
                  <summary><small>${words.rawCall}</small></summary>
                  ${renderValue(wish.title, wish.input)}
                </details>`
            : html`<pre dir="auto" tabindex="0">${text}</pre>`
        }
        <div class="choices">
          <button class="button primary" part="button approve" @click=${answer(true)}>
            ${words.approve}
          </button>
          ${
            wish.type === 'call' && wish.allow
              ? html`<button class="button" part="button allow" @click=${allow}>
                  ${words.allowForChat}
                </button>`
              : nothing
          }
          <button class="button" part="button reject" @click=${answer(false)}>
            ${words.reject}
          </button>
        </div>
      </div>`,
    );
  }
}
