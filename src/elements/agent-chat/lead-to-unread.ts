import { findUnread } from '../../core.js';
import type { ChatElement } from './chat-element.js';

/**
 * Shows the reply that the launcher's dot is for. Call it as the chat opens.
 *
 * @param unreadIds Those that are known. A press may come before the marks have been read.
 */
export async function leadToUnread(chat: ChatElement, unreadIds: readonly string[]): Promise<void> {
  const { session } = chat;
  const knownId = unreadIds.find((id) => id === chat.threadId) ?? unreadIds[0];
  const wasInView = session.conversation && knownId === chat.threadId;
  if (knownId) void chat.openThread(knownId);
  await chat.updateComplete;
  const shown = session.conversation;
  // The conversation says what is wrong with storage.
  const unread = await findUnread(session, knownId).catch(() => undefined);
  if (!unread || !chat.open || shown !== session.conversation) return;
  const { threadId, turnId } = unread;
  await chat.openThread(threadId);
  const isLast = session.conversation?.state.turns.at(-1)?.turn.id === turnId;
  // A thread that was in view may have been left scrolled up.
  if (
    turnId &&
    threadId === chat.threadId &&
    (wasInView || !isLast) &&
    chat.status !== 'streaming'
  ) {
    // If it cannot be read, the conversation's state says why.
    await chat.openThread(threadId, turnId).catch(() => undefined);
  }
}
