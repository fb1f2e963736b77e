import { expect } from 'chai';
import { begin, turn } from '../storage/store-contract.js';
import { localServer } from './local-server.js';
import { newDevice } from './support.js';

describe('Retention', () => {
  it('keeps sync from storing anything while it drops a thread', async () => {
    const { site, guard, repository, write, sync } = newDevice(localServer().adapter);
    await write(begin('t'), turn('t', 'a', null, 1));
    await sync();
    const forget = site.entryStore.forget.bind(site.entryStore);
    let lease;
    site.entryStore.forget = async (...args) => {
      lease = await guard.acquire('ann', '', 'sync');
      return forget(...args);
    };
    expect(await repository.applyRetention('ann', { maxThreads: 0 })).to.have.length(1);
    expect(lease).to.equal(null);
  });
});
