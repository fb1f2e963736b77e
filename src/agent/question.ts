import { circumstancesOf } from '../model/circumstances.js';
import type { ChatMessage } from '../model/message.js';
import type { ThreadStore } from '../storage/thread-store.js';
import type { Opening } from './commands.js';
import { walkBack } from './walk-back.js';

/** The question among a turn's input, with its id and its circumstances but without its words. */
export function questionIn(input: readonly ChatMessage[]): ChatMessage | undefined {
  const question = input.findLast(({ role }) => role === 'user');
  return question && { role: 'user', id: question.id, contents: [], ...circumstancesOf(question) };
}

/** The same for the question that a turn answers, however many steps ago it was asked. */
export async function readQuestion(
  store: ThreadStore,
  { input, parentId }: Pick<Opening, 'input' | 'parentId'>,
): Promise<ChatMessage | undefined> {
  const own = questionIn(input);
  if (own) return own;
  for await (const turn of walkBack(store, parentId)) {
    const question = questionIn(turn.input);
    if (question) return question;
  }
  return undefined;
}
