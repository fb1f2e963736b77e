import { mock } from 'node:test';
import { setImmediate as nextTask } from 'node:timers/promises';
import { expect } from 'chai';
import { ThreadListing } from '../../src/conversation/threads/listing.js';
import { until } from '../support/builders.js';
import { useBrowser } from './tabs.js';

const THREADS = 40;

describe('a list of threads', () => {
  const browser = useBrowser();

  it('is read a few times while threads are saved without a pause, and then shows them all', async () => {
    const { link, repository } = await browser.open();
    const life = new AbortController();
    const listing = new ThreadListing({ link }, link, await link.owner(), life.signal, () => {});
    await until(() => listing.threads);
    let [saved, readings] = [0, 0];
    const save = () =>
      repository.saveThread('ann', { id: `t${saved++}`, agentId: 'agent', title: 'A thread' });
    const getThreads = repository.getThreads.bind(repository);
    // As in IndexedDB, a write that waited for a reading lands before that has ended.
    repository.getThreads = async (userId, options) => {
      const page = await getThreads(userId, options);
      if (options.pinned) return page;
      readings++;
      if (saved < THREADS) await save().then(() => nextTask());
      return page;
    };
    mock.timers.enable({ apis: ['setTimeout'] });
    try {
      await save();
      while (saved < THREADS) {
        const before = saved;
        // The writer goes on by itself only once the list has come to rest.
        for (let task = 0; task < 3; task++) await nextTask();
        if (saved === before) await save();
      }
      expect(readings).to.be.below(10);
      mock.timers.runAll();
      mock.timers.reset();
      await until(() => listing.threads.length === THREADS);
    } finally {
      mock.timers.reset();
      life.abort();
    }
  });
});
