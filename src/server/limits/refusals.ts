import { ThreadkeepError } from '../../model/errors.js';

/** A limit's refusal. Every handler shows it to the visitor, with its cause. */
export class LimitError extends ThreadkeepError {
  declare readonly status: number;

  constructor(code: 'rate-limited' | 'too-large', detail: string) {
    super(code, detail, { status: code === 'too-large' ? 413 : 429 });
  }
}

export const tooManyRuns = (limit: number) =>
  new LimitError(
    'rate-limited',
    `Too many of your chats are being answered at once. The limit is ${limit}.`,
  );

export function checkLength(subject: string, length: number, limit: number): void {
  if (length <= limit) return;
  throw new LimitError('too-large', `${subject} may have at most ${limit} characters.`);
}
