import { AsyncResource } from 'node:async_hooks';
import type { MaybePromise } from '../model/json.js';
import { HttpError } from './http.js';

/** How long an answer of `identify` holds for a response that stays open. */
const TRUST_MS = 4000;

/** Gives the id of the user who is signed in, or nothing to refuse the request. */
export type Identify = (request: Request) => MaybePromise<string | null | undefined>;

/** Who made a request. */
export interface Caller {
  readonly userId: string;
  /** Ask before sending anything new. It calls `identify` only if its last answer is old. */
  readonly isSignedIn: () => Promise<boolean>;
}

/** Gives nothing if nobody is signed in. */
export async function findCaller(
  identify: Identify,
  request: Request,
): Promise<Caller | undefined> {
  let askedAt = performance.now();
  const userId = await identify(request);
  if (!userId) return undefined;
  // Every object would otherwise be the same user.
  if (typeof userId !== 'string') throw new TypeError('identify must give a string.');
  // Frameworks keep a request's session in its asynchronous context.
  const askAgain = AsyncResource.bind(async () => (await identify(request)) === userId);
  let answer = Promise.resolve(true);
  return {
    userId,
    isSignedIn() {
      const now = performance.now();
      if (now - askedAt >= TRUST_MS) [askedAt, answer] = [now, askAgain()];
      return answer;
    },
  };
}

export const signedOut = () => new HttpError(401, 'unauthorized', 'Nobody is signed in.');
