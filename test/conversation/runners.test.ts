import { expect } from 'chai';
import { SiteRepository } from '../../src/storage/repository/site-repository.js';
import { memorySite } from '../../src/storage/site.js';
import { useBrowser } from './tabs.js';

describe('A return to the tab', () => {
  const browser = useBrowser();

  it('reads no more after 200 threads have been viewed than after two', async () => {
    const site = memorySite();
    let reads = 0;
    for (const name of ['readThread', 'readRecords', 'readBranch', 'readChildren', 'readTurns']) {
      const read = site.entryStore[name].bind(site.entryStore);
      site.entryStore[name] = (...args) => (reads++, read(...args));
    }
    const tab = await browser.open({ repository: new SiteRepository(() => site) });
    // This store answers within the task that asks.
    const settle = () => new Promise((resolve) => setImmediate(resolve));

    async function readsAfterViewing(from, to) {
      for (let index = from; index < to; index++) {
        await tab.show({ threadId: `thread ${index}` });
        if (index % 50 === 0) await tab.exchange('Hello', 'Hi');
      }
      await settle();
      reads = 0;
      tab.link.wake();
      await settle();
      return reads;
    }

    const few = await readsAfterViewing(0, 2);
    expect(few).to.be.within(1, 40);
    expect(await readsAfterViewing(2, 200)).to.equal(few);
  });
});
