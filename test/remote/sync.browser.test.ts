import { expect } from 'chai';
import { createId } from '../../src/model/ids.js';
import { startSync } from '../../src/remote/sync.js';
import { deviceProtector } from '../../src/storage/policy/protectors.js';
import { databaseSite } from '../../src/storage/site.js';
import { begin, turn } from '../storage/store-contract.js';
import { until } from '../support/builders.js';

describe('startSync in a page', () => {
  it('pulls when the network returns, and keeps what the device’s key sealed', async () => {
    const site = databaseSite(createId());
    const { keyId } = await deviceProtector(site.database).protect(new Uint8Array(1), 'place');
    const sealed = turn('secret', 'x', null, 1, { payload: { data: 'AA==', keyId } });
    await site.entryStore.write('ann', [begin('secret', { encrypted: true }), sealed]);
    const [sent, waiting] = [[], []];
    const exchange = async ({ entries }) => {
      sent.push(...entries);
      return { account: 'ann', cursor: '', more: false, entries: waiting.splice(0) };
    };
    let state;
    const adapter = { id: 'fake', exchange };
    const { stop } = startSync({ site, userId: 'ann', adapter, onState: (s) => (state = s) });
    try {
      await until(() => state?.status === 'error');
      expect(state.error.code).to.equal('unsupported');
      waiting.push(begin('t'));
      dispatchEvent(new Event('online'));
      await until(() => site.entryStore.readThread({ userId: 'ann', threadId: 't' }));
      expect(sent).to.eql([]);
    } finally {
      stop();
    }
  });
});
