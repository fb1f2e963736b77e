import { createHash } from 'node:crypto';
import type { Limits } from './limits.js';
import { Rate } from './rate.js';
import { tooManyRuns } from './refusals.js';
import { Tally } from './tally.js';

/** The callers whom `authorize` does not name have, between them, this many users' allowance. */
const UNNAMED_USERS = 100;

/** Holds a proxy's callers to their limits. Each method gives the function that ends the run. */
export class ProxyAllowance {
  readonly #each: Allowance;
  readonly #unnamed: Allowance;

  constructor({ runsPerUser, questionsPerMinute }: Limits) {
    this.#each = new Allowance(runsPerUser, questionsPerMinute);
    this.#unnamed = new Allowance(runsPerUser * UNNAMED_USERS, questionsPerMinute * UNNAMED_USERS);
  }

  admitUser(userId: string): () => void {
    return this.#each.admit(`user:${userId}`);
  }

  /** Credentials tell honest callers apart. Anyone can vary theirs, so all are also counted as one. */
  admitUnnamed({ headers }: Request): () => void {
    const credentials = JSON.stringify([headers.get('authorization'), headers.get('cookie')]);
    const endOwn = this.#each.admit(createHash('sha256').update(credentials).digest('hex'));
    try {
      const endShared = this.#unnamed.admit('');
      return () => (endOwn(), endShared());
    } catch (error) {
      endOwn();
      throw error;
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
