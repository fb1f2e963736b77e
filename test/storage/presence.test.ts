import { expect } from 'chai';
import { MemoryStore } from '../../src/storage/memory-store.js';
import { NoticeBus } from '../../src/storage/notices.js';
import { markPresent, readPresence } from '../../src/storage/presence.js';

describe('Whose cookies a device takes itself to hold', () => {
  let entryStore;
  const page = () => ({ entryStore, bus: new NoticeBus() });
  const longAgo = Date.now() - 60_000;

  async function present() {
    const found = ['ann', 'bob'].map((user) => readPresence(page(), user, 'agent'));
    const [ann, bob] = await Promise.all(found);
    return [ann.isPresent && 'ann', bob.isPresent && 'bob'].filter(Boolean);
  }

  beforeEach(() => void (entryStore = new MemoryStore()));

  it('is in doubt when a page reaches storage after the next user’s, until somebody acts', async () => {
    await markPresent(page(), 'bob', 'agent', 'opened');
    await markPresent(page(), 'ann', 'agent', 'opened', longAgo);
    expect(await present()).to.eql([]);
    await markPresent(page(), 'bob', 'agent', 'acted');
    expect(await present()).to.eql(['bob']);
  });

  it('is not in doubt when one page has seen both users come', async () => {
    const site = page();
    await markPresent(site, 'bob', 'agent', 'opened', longAgo);
    await markPresent(site, 'ann', 'agent', 'opened', longAgo);
    expect(await present()).to.eql(['ann']);
  });
});
