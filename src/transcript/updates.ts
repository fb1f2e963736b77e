import { defined } from '../model/defined.js';
import type { ChatMessage, ChatResponseUpdate } from '../model/message.js';
import type { Turn } from '../model/turn.js';

export function toUpdate({ id, ...message }: ChatMessage): ChatResponseUpdate {
  return defined({ ...message, messageId: id });
}

/** The fewest updates that rebuild a turn: one for each message, the outcome on the last. */
export function toUpdates(turn: Turn): ChatResponseUpdate[] {
  const { id, parentId, at, input, output, omitted, workEndedAt, ...outcome } = turn;
  const reply = output.map(toUpdate);
  const last = reply.pop() ?? { role: 'assistant', contents: [] };
  return [...input.map(toUpdate), ...reply, { ...last, ...outcome }];
}
