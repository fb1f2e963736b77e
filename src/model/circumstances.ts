import { defined } from './defined.js';
import { ThreadkeepError } from './errors.js';
import type { JsonObject, JsonValue } from './json.js';

/** What the page knew when the visitor sent a question. It is stored with the question. */
export interface Circumstances {
  /** The host's facts for the model and for tools, such as the project in view. */
  readonly context?: JsonValue;
  /** What the visitor chose. `model` is the request's model, and the rest is laid over its body. */
  readonly options?: JsonObject;
  /** A hash of the page's address, which tells whether a tool is still where it was asked for. */
  readonly place?: string;
}

/** The characters of JSON that a question's context and options may have together. */
export const MAX_CIRCUMSTANCES_LENGTH = 200_000;

export function circumstancesOf({ context, options, place }: Circumstances = {}): Circumstances {
  return defined({ context, options, place });
}

export function lengthOfCircumstances({ context, options }: Circumstances): number {
  return (JSON.stringify(context)?.length ?? 0) + (JSON.stringify(options)?.length ?? 0);
}

export function checkCircumstances(circumstances: Circumstances): void {
  const length = lengthOfCircumstances(circumstances);
  if (length <= MAX_CIRCUMSTANCES_LENGTH) return;
  const detail = `The message’s context and options have ${length} characters. The limit is ${MAX_CIRCUMSTANCES_LENGTH}.`;
  throw new ThreadkeepError('invalid', detail);
}
