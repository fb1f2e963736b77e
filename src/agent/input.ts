import type { ChatMessage } from '../model/message.js';
import type { ThreadStore } from '../storage/thread-store.js';
import type { Opening } from './commands.js';
import { questionIn, readQuestion } from './question.js';
import type { ThreadSnapshot } from './snapshot.js';
import { closingMessage } from './closing-message.js';
import { isOurs, unansweredName } from './work.js';

export interface CompletedInput {
  readonly input: readonly ChatMessage[];
  /** How many model calls the question will have led to, this one included. */
  readonly step: number;
  /** The circumstances of that question. */
  readonly question: ChatMessage | undefined;
}

/**
 * An opening's input as the model is to get it: after the answers to whatever its parent left
 * pending, and unmasked if it repeats a question that was never answered.
 */
export async function completeInput(
  store: ThreadStore,
  { work, records }: ThreadSnapshot,
  { turnId, parentId, input, replacesId, regenerate }: Opening,
): Promise<CompletedInput> {
  if (regenerate && replacesId) {
    const original = (await store.decodeRecords(records, unansweredName(replacesId))).get('');
    input = original?.input ?? input;
  }
  const question =
    questionIn(input) ?? work?.question ?? (await readQuestion(store, { input, parentId }));
  const step = replacesId || input.length > 0 ? 1 : (work?.order?.step ?? 0) + 1;
  if (!work || !isOurs(work) || input[0]?.role === 'tool') return { input, step, question };
  return { input: [closingMessage(work, `${turnId}-answers`), ...input], step, question };
}
