import type { ConversationState } from '../../core.js';
import { messagesOf } from '../../model/turn.js';
import { Lazy } from '../shared/lazy.js';

export const prose = new Lazy(() => import('../transcript/prose.js'));
export const richContent = new Lazy(() => import('./rich-content.js'));
export const paging = new Lazy(() => import('./pager.js'));
export const reading = new Lazy(() => import('./read-aloud.js'));

export function loadSpareParts(): void {
  // Firefox would remember the failure until the next reload.
  if (navigator.onLine) for (const part of [prose, richContent, paging]) void part.load();
}

/** The parts that a state cannot be drawn properly without. */
export function partsFor(state: ConversationState): Lazy<object>[] {
  const messages = [...messagesOf(state.turns.map(({ turn }) => turn)), ...state.queued];
  const isRich =
    state.waitingUntil ||
    state.typing ||
    state.turns.some(({ turn }) => turn.omitted) ||
    messages.some(
      ({ contents, author }) => author?.avatar || contents.some(({ type }) => type !== 'text'),
    );
  return [
    messages.some(({ role }) => role === 'assistant') && prose,
    isRich && richContent,
    (state.hasOlder || state.hasNewer || state.revealed) && paging,
  ].filter((part) => !!part);
}
