import { expect } from 'chai';
import { ThreadListing } from '../../../src/conversation/threads/listing.js';
import { useBrowser } from '../../conversation/tabs.js';
import { until } from '../../support/builders.js';
import { begin, turn } from '../store-contract.js';

const THREADS = 600;

describe('a first search of many threads', () => {
  const browser = useBrowser();

  it('shows the newest hits after one page of the log, and gives way to the next query', async () => {
    const { link, workspace } = await browser.open();
    const { entryStore } = workspace.site;
    const entries = Array.from({ length: THREADS }, (_, n) => [
      begin(`t${n}`),
      turn(`t${n}`, 'only', null, n + 2, { payload: { data: { text: n ? 'kiwi' : 'plum' } } }),
    ]);
    await entryStore.write('ann', entries.flat());
    let reads = 0;
    const read = entryStore.readChanges.bind(entryStore);
    entryStore.readChanges = (...query) =>
      read(...query).then((page) => ((reads += page.entries.length), page));

    const [life, session] = [new AbortController(), { link }];
    let first;
    const errors = [];
    const listing = new ThreadListing(session, link, await link.owner(), life.signal, () => {
      if (listing.error) errors.push(listing.error);
      if (first || listing.searchedShare === undefined) return;
      first = { reads, ids: listing.hits.map(({ threadId }) => threadId) };
      listing.search('plum');
    });
    try {
      listing.search('kiwi');
      await until(() => first && listing.searchedShare === undefined);
      expect(first.reads).to.be.below(THREADS);
      expect(first.ids).to.eql(Array.from({ length: 20 }, (_, n) => `t${THREADS - 1 - n}`));
      expect([listing.hits.map(({ threadId }) => threadId), errors]).to.eql([['t0'], []]);
      listing.search('kiwi');
      await until(() => listing.hitCount === THREADS - 1);
    } finally {
      life.abort();
    }
  });
});
