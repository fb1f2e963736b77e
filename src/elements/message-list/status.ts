import { html, nothing } from 'lit';
import type { Conversation, ConversationState } from '../../core.js';
import type { ChatMessage } from '../../model/message.js';
import { describeError } from '../localize/describe-error.js';
import { CHAT_STRINGS } from '../localize/english/chat.js';
import type { Locale } from '../localize/locale.js';
import { renderMessage } from '../transcript/message.js';
import type { TranscriptOptions } from '../transcript/options.js';

/** A message that waits for the network, with the means to take it back. */
export function renderQueued(message: ChatMessage, options: TranscriptOptions) {
  const { id = '' } = message;
  const words = options.locale.words(CHAT_STRINGS);
  const view = { turn: { id, parentId: null, at: 0, input: [message], output: [] }, versions: [] };
  const withdraw = html`<button
    class="button"
    part="button"
    @click=${() => options.controls?.conversation.withdraw(id)}
  >
    ${words.withdraw}
  </button>`;
  return html`<div class="queued" part="queued">
    ${renderMessage(message, { view, next: undefined, work: undefined, options })}
    <small>${words.queued} ${options.controls?.isReadOnly ? nothing : withdraw}</small>
  </div>`;
}

/** What is wrong with the thread as a whole, after any other notices. */
export function renderNotices(
  { status, problem, canResume, newestId, isQueuePaused }: ConversationState,
  others: readonly (string | undefined)[],
  locale: Locale,
  conversation: Conversation,
  goToEnd: () => void,
) {
  const fault = problem ?? (status === 'locked' ? { code: status } : undefined);
  const notice = (text: string | undefined, kind = '', button?: unknown) =>
    text && html`<div class="notice ${kind}" part="notice">${text}${button}</div>`;
  const words = locale.words(CHAT_STRINGS);
  const button = (name: string, label: string, onClick: () => unknown) =>
    html`<button class="button" part="button ${name}" @click=${onClick}>${label}</button>`;
  const retry = button('retry', words.retry, () => conversation.resume());
  const show = (id: string) =>
    button('newest', words.showNewest, () => conversation.showVersion(id).then(goToEnd));
  return [
    [...others, isQueuePaused ? words.queuePaused : undefined].map((text) => notice(text)),
    newestId && notice(words.goneOn, '', show(newestId)),
    notice(fault && describeError(fault, locale), 'error', canResume ? retry : undefined),
  ];
}
