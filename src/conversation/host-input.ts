// Takes what the host gives. The validator loads late, since a question in words needs none.
import type { Content } from '../model/content.js';
import { createId } from '../model/ids.js';
import type { MaybePromise } from '../model/json.js';
import type { ChatMessage } from '../model/message.js';
import { importOnFirstUse } from '../model/on-first-use.js';
import type * as Checks from './input-checks.js';

export const loadChecks = importOnFirstUse(() => import('./input-checks.js'));

/**
 * Checks and copies a value now, so that a mistake is refused at once and later changes do not
 * count. Until the validator has come it only copies, and the command has to await the rest.
 */
export function checked<Given, Result>(
  given: Given,
  check: (checks: typeof Checks, given: Given) => Result,
): MaybePromise<Result> {
  if (loadChecks.value) return check(loadChecks.value, given);
  const copy = copyOf(given);
  const checking = loadChecks().then((checks) => check(checks, copy));
  // The command rejects when its turn comes.
  checking.catch(() => undefined);
  return checking;
}

/** Copies that are fit to store, each with an id. */
export const toMessages = (given: readonly ChatMessage[]) =>
  checked(given, ({ checkedMessages }, messages) => checkedMessages(messages));

/** The input of a turn that asks this. No message at all if it is blank. */
export function toQuestion(message: string | readonly Content[]): MaybePromise<ChatMessage[]> {
  if (typeof message === 'string') return asking([{ type: 'text', text: message }]);
  return checked(message, ({ checkedContents }, contents) => asking(checkedContents(contents)));
}

function asking(parts: readonly Content[]): ChatMessage[] {
  const contents = parts.filter((part) => part.type !== 'text' || part.text.trim());
  return contents.length > 0 ? [{ role: 'user', contents, id: createId() }] : [];
}

/** Unlike JSON, it keeps what is malformed for the validator to name. */
function copyOf<T>(value: T): T {
  if (Array.isArray(value)) return value.map(copyOf) as T;
  if (!value || Object.getPrototypeOf(value) !== Object.prototype) return value;
  return Object.fromEntries(Object.entries(value).map(([key, each]) => [key, copyOf(each)])) as T;
}
