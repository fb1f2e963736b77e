import { expect } from 'chai';
import { onFirstUse } from '../../src/model/on-first-use.js';

describe('onFirstUse', () => {
  it('loads once, and again only after a failure', async () => {
    let loads = 0;
    const get = onFirstUse(async () => (++loads === 1 ? Promise.reject('offline') : loads));
    expect(loads).to.equal(0);
    expect(await get().catch(String)).to.equal('offline');
    expect([await get(), await get()]).to.eql([2, 2]);
  });
});
