// A backend keeps messages, and the cache keeps turns. They are compared by the exchange: a question
// with all that answered it, or a message that came unasked.
import { contentsOf, textOf, type Content } from '../../model/content.js';
import type { ChatMessage } from '../../model/message.js';
import { messagesOf, type Turn } from '../../model/turn.js';
import { pack } from '../../storage/codec.js';

export interface Exchange {
  readonly question: ChatMessage | undefined;
  readonly reply: readonly ChatMessage[];
}

export interface CachedExchange extends Exchange {
  readonly turns: readonly Turn[];
  /** The backend has been seen to hold just these messages. */
  readonly isConfirmed: boolean;
}

const isQuestion = ({ role }: ChatMessage) => role === 'user';

export const askedIn = ({ question }: Exchange) => textOf(question ? [question] : []).trim();

/** Without white space, since a backend may divide or join the same words otherwise. */
export const saidIn = ({ reply }: Exchange) =>
  textOf(reply.filter(({ role }) => role === 'assistant')).replace(/\s/g, '');

export const messagesIn = ({ question, reply }: Exchange) =>
  question ? [question, ...reply] : reply;

/** Equal for messages that are stored alike. */
export function signatureOf(messages: readonly ChatMessage[]): string {
  // What a question was sent with is known here, and seldom to the backend.
  const input = messages.map(({ context, options, place, ...message }) => message);
  const { data, files = [] } = pack({ input });
  return JSON.stringify([data, files.map(({ size }) => size)]);
}

/** @param branch Oldest first. */
export function groupTurns(
  branch: readonly Turn[],
  isConfirmed: (turn: Turn) => boolean,
): CachedExchange[] {
  const groups: Turn[][] = [];
  for (const turn of branch) {
    const last = groups.at(-1);
    // A reply that was rejoined on another device follows its question as a turn with no input.
    const isLateReply = !turn.output[0]?.author && last?.at(-1)?.output.length === 0;
    const goesOn = turn.input.length > 0 ? !turn.input.some(isQuestion) : isLateReply;
    if (last && goesOn) last.push(turn);
    else groups.push([turn]);
  }
  return groups.map((turns) => {
    const messages = messagesOf(turns);
    const asked = messages.findIndex(isQuestion);
    const reply = messages.slice(asked + 1);
    return { turns, question: messages[asked], reply, isConfirmed: turns.every(isConfirmed) };
  });
}

/** @param cached An unasked message that is an exchange of its own there stays one. */
export function groupMessages(
  messages: readonly ChatMessage[],
  cached: readonly CachedExchange[],
): Exchange[] {
  const unasked = cached.filter(({ question }) => !question);
  const ids = new Set(unasked.map(({ reply }) => reply[0]?.id));
  const texts = new Set(
    unasked.flatMap(({ isConfirmed, reply }) =>
      isConfirmed ? [] : textOf(reply.slice(0, 1)) || [],
    ),
  );
  const exchanges: { question: ChatMessage | undefined; reply: ChatMessage[] }[] = [];
  for (const message of messages) {
    const last = exchanges.at(-1);
    const before = last?.reply.at(-1);
    const isOtherAuthor = before && before.author?.name !== message.author?.name;
    const isPushed = before && texts.has(textOf([message]));
    if (isQuestion(message)) exchanges.push({ question: message, reply: [] });
    else if (!last || isOtherAuthor || ids.has(message.id) || isPushed) {
      exchanges.push({ question: undefined, reply: [message] });
    } else last.reply.push(message);
  }
  return exchanges;
}

/**
 * Gives a function that takes out of a backend's reply whatever some turns of ours hold too. The
 * two sides divide messages otherwise: a question here opens with the results that it passed over.
 */
export function apartFrom(cached: readonly (CachedExchange | undefined)[]) {
  const turns = cached.flatMap((exchange) => exchange?.turns ?? []);
  const ids = new Set(messagesOf(turns).map(({ id }) => id));
  const opening = cached.flatMap((exchange) => exchange?.turns[0]?.input ?? []);
  const callIds = new Set(contentsOf(opening, 'tool-result').map(({ callId }) => callId));
  const isOurs = (part: Content) => part.type === 'tool-result' && callIds.has(part.callId);
  const apart = (message: ChatMessage): ChatMessage[] => {
    if (ids.has(message.id)) return [];
    if (!message.contents.some(isOurs)) return [message];
    const contents = message.contents.filter((part) => !isOurs(part));
    return contents.length > 0 ? [{ ...message, contents }] : [];
  };
  return ({ question, reply }: Exchange): Exchange => ({ question, reply: reply.flatMap(apart) });
}
