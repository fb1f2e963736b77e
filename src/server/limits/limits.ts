/** The same on every handler. `Infinity` lifts a limit. */
export interface RunLimits {
  /** The replies that one user may have under way at once. 10 by default. */
  readonly runsPerUser?: number;
  /** The questions that one user may put to one handler in a minute. 120 by default. */
  readonly questionsPerMinute?: number;
  /** The characters of one question, with a text file counted by its bytes. 1,000,000 by default. */
  readonly questionLength?: number;
  /** Milliseconds that one question may take, tools included. An hour by default. */
  readonly runTime?: number;
  /** The live channels, or growing pages, that one user may have to one handler. 20 by default. */
  readonly watchersPerUser?: number;
  /** The live channels, or growing pages, of one handler. 10,000 by default. */
  readonly watchers?: number;
}

export type Limits = Required<RunLimits>;

const DEFAULT_LIMITS: Limits = {
  runsPerUser: 10,
  questionsPerMinute: 120,
  questionLength: 1_000_000,
  runTime: 3_600_000,
  watchersPerUser: 20,
  watchers: 10_000,
};

/** About 24 days. A timer for longer would fire at once. */
export const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Fills in the defaults. Throws for a limit that would silently do nothing. */
export function readLimits(limits: RunLimits = {}): Limits {
  for (const [name, value] of Object.entries(limits)) {
    if (!Object.hasOwn(DEFAULT_LIMITS, name)) {
      throw new TypeError(`limits.${name} is none of ${Object.keys(DEFAULT_LIMITS).join(', ')}.`);
    }
    if (typeof value !== 'number' || !(value > 0)) {
      throw new TypeError(`limits.${name} must be a number above zero.`);
    }
  }
  return { ...DEFAULT_LIMITS, ...limits };
}
