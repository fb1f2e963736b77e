import { expect } from 'chai';
import { markPresent } from '../../src/storage/presence.js';
import { newSite } from '../remote/support.js';

describe('Persistence', () => {
  afterEach(() => delete globalThis.navigator);

  for (const [browser, vendor, expected] of [
    ['Chromium', 'Google Inc.', 1],
    ['Safari', 'Apple Computer, Inc.', 1],
    ['Firefox, which would prompt', '', 0],
  ]) {
    it(`is asked for ${expected ? 'once, with the first message,' : 'never'} in ${browser}`, async () => {
      let asked = 0;
      const value = { vendor, storage: { persist: async () => ++asked > 0 } };
      Object.defineProperty(globalThis, 'navigator', { value, configurable: true });
      const site = { ...newSite(), database: 'threadkeep' };
      await markPresent(site, 'ann', 'agent', 'opened');
      expect(asked).to.equal(0);
      await markPresent(site, 'ann', 'agent', 'acted');
      await markPresent(site, 'ann', 'agent', 'acted');
      expect(asked).to.equal(expected);
    });
  }
});
