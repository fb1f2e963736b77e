import { html, nothing } from 'lit';
import type { Content } from '../../model/content.js';
import type { ChatMessage } from '../../model/message.js';
import { CHAT_STRINGS } from '../localize/english/chat.js';
import type { TurnContext } from './options.js';

/** These show elsewhere: with their call, or as the turn's sources. */
const SHOWN_ELSEWHERE = ['tool-result', 'approval-response', 'citation', 'step'];

/** The parts to draw in place. Text that only a citation divided is one text again. */
function piecesOf({ role, contents }: ChatMessage): Content[] {
  const pieces: Content[] = [];
  for (const part of role === 'system' ? [] : contents) {
    if (part.subagentId && 'text' in part) continue;
    const last = pieces.at(-1);
    if (part.type === 'text' && last?.type === 'text') {
      pieces[pieces.length - 1] = { type: 'text', text: last.text + part.text };
    } else if (!SHOWN_ELSEWHERE.includes(part.type)) pieces.push(part);
  }
  return pieces;
}

export const isQuestion = (message: ChatMessage) =>
  message.role === 'user' && piecesOf(message).length > 0;

export function renderMessage(message: ChatMessage, context: TurnContext) {
  const { view, options } = context;
  const pieces = piecesOf(message);
  if (pieces.length === 0) return nothing;
  const { you, assistant } = options.locale.words(CHAT_STRINGS);
  const isUser = message.role === 'user';
  const kind = isUser ? 'question' : 'answer';
  const author = message.author?.name ? message.author : undefined;
  const isGrowing = Boolean(view.open) && message === view.turn.output.at(-1);
  const renderPiece = (part: Content, index: number) => {
    const isStreaming = isGrowing && index === pieces.length - 1;
    if (part.type !== 'text')
      return options.blocks?.renderBlock(part, context, isStreaming, message);
    if (!isUser && options.prose)
      return options.prose.renderProse(
        part.text,
        isStreaming,
        options,
        options.blocks?.codeRendererFor(message, context),
      );
    return html`<p class="plain" part="${kind}-text" dir="auto">${part.text}</p>`;
  };
  return html`<article
    class="message ${kind}"
    part="message ${kind}"
    aria-label=${author?.name ?? (isUser ? you : assistant)}
  >
    ${author ? html`<bdi class="author" part="author">${options.blocks?.renderAvatar(author)}${author.name}</bdi>` : nothing}
    ${pieces.map(renderPiece)}
  </article>`;
}
