import { expect } from 'chai';
import { backoff } from '../../src/model/backoff.js';

describe('backoff', () => {
  const bounds = { first: 100, longest: 1000 };

  for (const [retries, most] of [
    [0, 100],
    [1, 200],
    [3, 800],
    [4, 1000],
    [5000, 1000],
  ]) {
    it(`spreads the wait after ${retries} retries from ${most / 2} to ${most} ms`, () => {
      const waits = Array.from({ length: 500 }, () => backoff(retries, bounds));
      expect(Math.min(...waits)).to.be.within(most * 0.5, most * 0.6);
      expect(Math.max(...waits)).to.be.within(most * 0.9, most);
    });
  }
});
