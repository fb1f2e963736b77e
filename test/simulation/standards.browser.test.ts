import { expect } from 'chai';
import { openDB, unwrap } from 'idb';
import { ThreadRunGuard } from '../../src/guard/thread-run-guard.js';
import { createId } from '../../src/model/ids.js';
import { withDatabase } from '../../src/storage/database.js';
import { IndexedDbStore } from '../../src/storage/indexeddb-store.js';

const count = (database) => database.count('entries');

describe('A connection that the browser drops', () => {
  it('is opened again after the AbortError that the standard prescribes', async () => {
    const work = async (database, isRetry) => {
      const transaction = database.transaction('entries');
      if (!isRetry) transaction.abort();
      await transaction.done;
      return count(database);
    };
    expect(await withDatabase(createId(), work)).to.equal(0);
  });

  it('is opened again for every kind of reading and writing', async () => {
    const entryStore = new IndexedDbStore(createId());
    const ref = { userId: 'ann', threadId: 't' };
    const calls = [
      [undefined, 'write', 'ann', []],
      [undefined, 'forget', 'ann'],
      [undefined, 'readThread', ref],
      [[], 'listThreads', 'ann', { limit: 1 }],
      [[], 'readBranch', ref, 'a', 1],
      [[[]], 'readChildren', ref, [null]],
      [[], 'readTurns', ref],
      [[], 'readRecords', 'ann', { prefix: '' }],
      [{ entries: [], cursor: 0 }, 'readChanges', 'ann', 0, 1],
    ];
    for (const [expected, method, ...args] of calls) {
      await withDatabase(entryStore.name, async (database) => database.close());
      expect(await entryStore[method](...args), method).to.eql(expected);
    }
  });

  it('leaves none behind to block an upgrade when its close event comes late', async () => {
    const name = createId();
    const dropped = await withDatabase(name, async (database) => (database.close(), database));
    await withDatabase(name, count);
    unwrap(dropped).dispatchEvent(new Event('close'));
    const outcome = await new Promise((resolve) => {
      openDB(name, 2, { blocked: () => resolve('blocked') }).then(({ version }) =>
        resolve(version),
      );
    });
    expect(outcome).to.equal(2);
  });

  it('is replaced once, however late other work on it fails', async () => {
    const name = createId();
    const [reopened, retried] = [Promise.withResolvers(), Promise.withResolvers()];
    const early = withDatabase(name, async (database, isRetry) => {
      if (!isRetry) database.close();
      else await (reopened.resolve(), retried.promise);
      return count(database);
    });
    const late = withDatabase(name, async (database, isRetry) => {
      await (isRetry ? retried.resolve() : reopened.promise);
      return count(database);
    });
    expect(await Promise.all([early, late])).to.eql([0, 0]);
  });
});

describe('A guard whose name begins with a hyphen, which Web Locks reserves', () => {
  it('admits one run, and cancels it', async () => {
    const [first, second] = [0, 1].map(() => new ThreadRunGuard({ name: '-chat' }));
    const lease = await first.acquire('ann', 't', 'a');
    expect(await second.acquire('ann', 't', 'b')).to.equal(null);
    expect(await second.cancel('ann', 't')).to.equal(true);
    await lease.release();
  });
});
