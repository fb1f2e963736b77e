import type { ChatResponseUpdate } from '../model/message.js';
import { addParts } from './reducer.js';

/** Adds an update to a batch, as part of the one before it where that comes to the same. */
export function pushJoined(batch: ChatResponseUpdate[], update: ChatResponseUpdate): void {
  const last = batch.at(-1);
  const { contents, role, messageId, ...rest } = update;
  const continues = last && last.role === role && last.messageId === messageId;
  if (!continues || Object.keys(rest).length > 0) batch.push(update);
  else batch[batch.length - 1] = { ...last, contents: addParts(last.contents, contents) };
}
