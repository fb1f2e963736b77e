import { createHash } from 'node:crypto';
import type { Limits } from './limits.js';
import { Rate } from './rate.js';
import { LimitError, tooManyRuns } from './refusals.js';
import { Tally } from './tally.js';

/** The callers whom `authorize` does not name have, between them, this many users' allowance. */
const UNNAMED_USERS = 100;

/** Who is calling. Credentials tell apart the honest callers whom `authorize` does not name. */
export function callerOf(user: string | true, { headers }: Request): string {
  if (typeof user === 'string') return `user:${user}`;
  const credentials = JSON.stringify([headers.get('authorization'), headers.get('cookie')]);
  return createHash('sha256').update(credentials).digest('hex');
}

/**
 * What a guest's own limits count by. Guests may all send the same cookie, so the address that a
 * reverse proxy reports is added. With none of these, every guest would count as one user.
 */
function guestKey(caller: string, headers: Headers): string | undefined {
  const address = headers.get('x-forwarded-for');
  const isKnown = address ?? headers.get('authorization') ?? headers.get('cookie');
  return isKnown ? `${caller} ${address}` : undefined;
}

/** Holds a proxy's callers to their limits. */
export class ProxyAllowance {
  readonly #each: Allowance;
  readonly #unnamed: Allowance;

  constructor({ runsPerUser, questionsPerMinute }: Limits) {
    this.#each = new Allowance(runsPerUser, questionsPerMinute);
    this.#unnamed = new Allowance(runsPerUser * UNNAMED_USERS, questionsPerMinute * UNNAMED_USERS);
  }

  /** Gives what ends the run. Anyone can vary their headers, so the unnamed also count as one. */
  admit(caller: string, isNamed: boolean, headers: Headers): () => void {
    if (isNamed) return this.#each.admit(caller);
    const key = guestKey(caller, headers);
    const endOwn = key === undefined ? () => undefined : this.#each.admit(key);
    try {
      const endShared = this.#unnamed.admit('');
      return () => (endOwn(), endShared());
    } catch {
      endOwn();
      throw new LimitError('rate-limited', 'This server is answering all the guests that it may.');
    }
  }
}

class Allowance {
  readonly #runs = new Tally();
  readonly #rate: Rate;

  constructor(
    private readonly maxRuns: number,
    perMinute: number,
  ) {
    this.#rate = new Rate(perMinute);
  }

  admit(key: string): () => void {
    if (this.#runs.of(key) >= this.maxRuns) throw tooManyRuns(this.maxRuns);
    this.#rate.take(key);
    return this.#runs.add(key);
  }
}
