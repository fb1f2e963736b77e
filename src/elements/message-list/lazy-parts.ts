import type { ConversationState, TurnView } from '../../core.js';
import { importOnFirstUse, type LateModule } from '../../model/on-first-use.js';
import { messagesOf } from '../../model/turn.js';
import { prose } from './late-prose.js';

export const citations = importOnFirstUse(() => import('../citations/citations.js'));
export const richContent = importOnFirstUse(() => import('./rich-content.js'));
export const timeline = importOnFirstUse(() => import('../timeline/timeline.js'));

const WORK = ['reasoning', 'tool-call', 'step', 'custom'];

/** A backend's shared state may hold a plan. */
const hasWork = ({ turn }: TurnView) =>
  turn.output.some(({ contents }) => contents.some(({ type }) => WORK.includes(type))) ||
  (typeof turn.state === 'object' && turn.state !== null && 'todos' in turn.state);

/** The parts that a state cannot be drawn properly without. */
export function partsFor(state: ConversationState): LateModule<object>[] {
  const messages = [...messagesOf(state.turns.map(({ turn }) => turn)), ...state.queued];
  const isRich =
    state.waitingUntil ||
    state.typing ||
    state.hasOlder ||
    state.hasNewer ||
    state.revealed ||
    state.turns.some(({ turn }) => turn.omitted) ||
    messages.some(
      ({ contents, author }) => author?.avatar || contents.some(({ type }) => type !== 'text'),
    );
  return [
    messages.some(({ role }) => role === 'assistant') && prose,
    isRich && richContent,
    state.turns.some(hasWork) && timeline,
    messages.some(({ contents }) => contents.some(({ type }) => type === 'citation')) && citations,
  ].filter((part) => !!part);
}
