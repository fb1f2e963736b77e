import { expect } from 'chai';
import { walkBack } from '../../src/agent/walk-back.js';
import { plainCodec } from '../../src/storage/codec.js';
import { memorySite } from '../../src/storage/site.js';
import { ThreadStore } from '../../src/storage/thread-store.js';
import { useBrowser } from '../conversation/tabs.js';
import { begin, turn } from '../storage/store-contract.js';
import { until } from '../support/builders.js';

/** Counts the turns that are read of a site, and those who listen to it. */
function watch({ entryStore, bus }) {
  const counts = { turns: 0, listeners: 0 };
  const [read, listen] = [entryStore.readBranch.bind(entryStore), bus.listen.bind(bus)];
  entryStore.readBranch = (...query) =>
    read(...query).then((all) => ((counts.turns += all.length), all));
  bus.listen = (...given) => {
    const stop = listen(...given);
    counts.listeners++;
    return () => (counts.listeners--, stop());
  };
  return counts;
}

async function storeOf(site, threadId, length) {
  const turns = Array.from({ length }, (_, n) => turn(threadId, `${n}`, n ? `${n - 1}` : null, n));
  await site.entryStore.write('ann', [begin(threadId), ...turns]);
  return new ThreadStore(site, plainCodec, { userId: 'ann', threadId });
}

async function walk(store, leafId) {
  const ids = [];
  for await (const { id } of walkBack(store, leafId)) ids.push(id);
  return ids;
}

describe('the turns that are kept for the next request', () => {
  const browser = useBrowser();

  it('are read once by walks that overlap, and for only so many threads', async () => {
    const site = memorySite();
    const [store, counts] = [await storeOf(site, 'a', 120), watch(site)];
    const [one, other] = await Promise.all([walk(store, '119'), walk(store, '119')]);
    expect([one.length, other, await walk(store, '119')]).to.eql([120, one, one]);
    expect(counts.turns).to.equal(120 + 2);
    for (let n = 0; n < 40; n++) await walk(await storeOf(site, `t${n}`, 1), '0');
    expect(counts.listeners).to.equal(16);
  });

  it('go, with their channel, at a deletion, a sign-out or pagehide', async () => {
    const page = new EventTarget();
    globalThis.addEventListener = page.addEventListener.bind(page);
    const post = (store, type) => store.site.bus.post({ type, userId: 'ann' });
    const causes = [
      () => page.dispatchEvent(new Event('pagehide')),
      (store) => post(store, 'user-removed'),
      (store) => post(store, 'halted'),
      (store) => store.entryStore.forget('ann', 'a').then(() => post(store, 'changed')),
    ];
    try {
      for (const cause of causes) {
        const site = memorySite();
        const [store, counts] = [await storeOf(site, 'a', 3), watch(site)];
        await walk(store, '2');
        expect(counts.listeners).to.equal(1);
        await cause(store);
        await until(() => counts.listeners === 0);
      }
    } finally {
      delete globalThis.addEventListener;
    }
  });

  it('are read while the visitor types, and go when the page passes to another user', async () => {
    const tab = await browser.open();
    const { site } = tab.workspace;
    await storeOf(site, 'long', 200);
    await tab.show({ threadId: 'long' });
    const counts = watch(site);
    tab.draft.set('Hi');
    await until(() => counts.turns >= 200);
    counts.turns = 0;
    await tab.conversation.send();
    await tab.answer('Hello');
    expect(counts.turns).to.be.below(50);
    const { listeners } = counts;
    await tab.halt();
    expect(counts.listeners).to.be.below(listeners);
  });
});
