import { html, nothing } from 'lit';
import type { Content, TextContent } from '../../model/content.js';
import type { ChatMessage } from '../../model/message.js';
import { CHAT_STRINGS } from '../localize/english/chat.js';
import { repeat } from '../shared/repeat.js';
import type { AnswerLayout, TurnContext } from './options.js';

/** These show elsewhere: with their call, in a timeline, or as the turn's sources. */
const SHOWN_ELSEWHERE = ['tool-result', 'approval-response', 'citation', 'step'];

const isShownElsewhere = (part: Content) =>
  SHOWN_ELSEWHERE.includes(part.type) || (part.subagentId !== undefined && 'text' in part);

/**
 * A part to draw, and its place in the message, which stays the same as others come and go. A joined
 * text also has the parts that it is made of.
 */
type Piece = readonly [part: Content, place: number, joined?: readonly TextContent[]];

/** The parts to draw in place. Text that only a citation divided is one text again. */
function piecesOf({ role, contents }: ChatMessage, layout?: AnswerLayout): Piece[] {
  const pieces: Piece[] = [];
  for (const [place, part] of role === 'system' ? [] : contents.entries()) {
    const [last, lastPlace = 0, joined] = pieces.at(-1) ?? [];
    if (layout?.standIns.has(part)) pieces.push([part, place]);
    else if (isShownElsewhere(part)) continue;
    else if (part.type === 'text' && last?.type === 'text' && !last.subagentId) {
      const parts = [...(joined ?? [last]), part];
      pieces[pieces.length - 1] = [{ type: 'text', text: last.text + part.text }, lastPlace, parts];
    } else pieces.push([part, place]);
  }
  return pieces;
}

export const isQuestion = (message: ChatMessage) =>
  message.role === 'user' && piecesOf(message).length > 0;

export function renderMessage(message: ChatMessage, context: TurnContext) {
  const { view, options, layout } = context;
  const all = piecesOf(message, layout);
  const pieces = all.filter(([part]) => !layout?.folded.has(part) || layout.standIns.has(part));
  if (pieces.length === 0) return nothing;
  const { you, assistant } = options.locale.words(CHAT_STRINGS);
  const isUser = message.role === 'user';
  const kind = isUser ? 'question' : 'answer';
  const author = message.author?.name ? message.author : undefined;
  const isGrowing = Boolean(view.open) && message === view.turn.output.at(-1);
  const renderPiece = ([part, , joined]: Piece) => {
    const standIn = layout?.standIns.get(part);
    if (standIn) return standIn();
    const isStreaming = isGrowing && part === all.at(-1)?.[0];
    if (part.type !== 'text') return options.blocks?.renderBlock(part, context, message);
    if (!isUser && options.prose)
      return options.prose.renderProse(
        part.text,
        isStreaming,
        options,
        options.blocks?.codeRendererFor(message, context),
        context.cited?.marksIn(joined ?? [part]),
      );
    return html`<p class="plain" part="${kind}-text" dir="auto">${part.text}</p>`;
  };
  return html`<article
    class="message ${kind}"
    part="message ${kind}"
    aria-label=${author?.name ?? (isUser ? you : assistant)}
  >
    ${author ? html`<bdi class="author" part="author">${options.blocks?.renderAvatar(author)}${author.name}</bdi>` : nothing}
    ${repeat(pieces, ([, place]) => place, renderPiece)}
  </article>`;
}
