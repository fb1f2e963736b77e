import { css, html, nothing, type ReactiveElement } from 'lit';
import type { OpenConversation } from '../../core.js';
import { hashOf } from '../../model/hash.js';
import type { JsonValue, MaybePromise } from '../../model/json.js';
import type { ChatMessage } from '../../model/message.js';
import { BLOCK_STRINGS } from '../localize/english/blocks.js';
import type { Locale } from '../localize/locale.js';

const MAX_FOLLOW_UPS = 8;
/** A page may set the state at every key, and each asking may cost a call to a model. */
const STATE_REST_MS = 300;

/**
 * Gives up to eight things that the visitor might say next. They are stored, so a reload does not
 * ask again. `signal` aborts once the conversation has moved on.
 */
export type FollowUpSource = (
  messages: readonly ChatMessage[],
  context: { readonly signal: AbortSignal },
) => MaybePromise<readonly string[] | undefined>;

export const followUpStyles = css`
  .follow-ups {
    display: flex;
    flex-wrap: wrap;
    gap: 0.5em;
    margin-block: 0.5em;
    font-size: 0.875em;
  }

  .follow-ups .button {
    flex: 0 1 auto;
    min-height: 2.4em;
    text-align: start;
  }
`;

/** Offers follow-ups under the last answer. The host is asked once for each answer and shared state. */
export class FollowUps {
  readonly #host: ReactiveElement;
  #conversation: OpenConversation | undefined;
  #turnId: string | undefined;
  #agentState: JsonValue | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #asking: AbortController | undefined;
  #offered: readonly string[] = [];

  constructor(host: ReactiveElement) {
    this.#host = host;
  }

  follow(conversation: OpenConversation, source: FollowUpSource | undefined): void {
    const { status, turns, hasNewer, isReadOnly, agentState } = conversation.state;
    const last =
      source && status === 'idle' && !hasNewer && !isReadOnly ? turns.at(-1)?.turn : undefined;
    const isAnswer = last?.output.length && (last.finishReason ?? 'stop') === 'stop';
    const turnId = isAnswer ? last.id : undefined;
    const isSameAnswer = conversation === this.#conversation && turnId === this.#turnId;
    if (isSameAnswer && agentState === this.#agentState) return;
    this.forget();
    [this.#conversation, this.#turnId, this.#agentState] = [conversation, turnId, agentState];
    if (!source || turnId === undefined) return;
    const { signal } = (this.#asking = new AbortController());
    const key =
      agentState === undefined ? turnId : `${turnId} ${hashOf(JSON.stringify(agentState))}`;
    const find = () =>
      void conversation
        .followUps(key, () => ask(conversation, source, signal))
        .then(
          (found) => signal.aborted || this.#offer(found),
          (error: unknown) => signal.aborted || reportError(error),
        );
    if (isSameAnswer) this.#timer = setTimeout(find, STATE_REST_MS);
    else find();
  }

  forget(): void {
    this.#asking?.abort();
    clearTimeout(this.#timer);
    this.#turnId = undefined;
    this.#offered = [];
  }

  render(locale: Locale) {
    if (this.#offered.length === 0) return nothing;
    const { followUps } = locale.words(BLOCK_STRINGS);
    const offer = (text: string) =>
      html`<button
        class="button"
        part="button follow-up"
        dir="auto"
        @click=${() => this.#send(text)}
      >
        ${text}
      </button>`;
    return html`<div class="follow-ups" role="group" aria-label=${followUps}>
      ${this.#offered.map(offer)}
    </div>`;
  }

  #offer(texts: readonly string[]): void {
    this.#offered = texts;
    this.#host.requestUpdate();
  }

  async #send(text: string): Promise<void> {
    const conversation = this.#conversation;
    this.#offer([]);
    const isSent = await conversation?.send(text).catch(() => false);
    // From the composer the visitor can send it again, and is told why if that fails too.
    if (!isSent) conversation?.draft.add({ text, files: [] });
  }
}

async function ask(
  conversation: OpenConversation,
  source: FollowUpSource,
  signal: AbortSignal,
): Promise<readonly string[]> {
  const messages = await conversation.getMessageHistory();
  signal.throwIfAborted();
  const given = (await source(messages, { signal })) ?? [];
  if (!Array.isArray(given) || given.some((text) => typeof text !== 'string'))
    throw new TypeError('followUps gives a list of strings.');
  const texts = [...new Set(given as string[])]
    .filter((text) => text.trim())
    .slice(0, MAX_FOLLOW_UPS);
  signal.throwIfAborted();
  return texts;
}
