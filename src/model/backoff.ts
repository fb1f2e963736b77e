/** The bounds of a growing wait, in milliseconds. */
export interface Backoff {
  readonly first: number;
  readonly longest: number;
}

/**
 * How long to wait before trying again, when `retries` tries have already followed the first. The
 * wait doubles each time. Up to half is taken off at random, so that clients which failed together
 * do not come back together.
 */
export function backoff(retries: number, { first, longest }: Backoff): number {
  return Math.min(first * 2 ** retries, longest) * (1 - Math.random() / 2);
}
