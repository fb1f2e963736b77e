import { expect } from 'chai';
import { ThreadRunner } from '../../src/agent/runner.js';
import { ThreadkeepError } from '../../src/model/errors.js';
import { plainCodec } from '../../src/storage/codec.js';
import { memorySite } from '../../src/storage/site.js';
import { ThreadStore } from '../../src/storage/thread-store.js';
import { question, until } from '../support/builders.js';

describe('A runner whose work has failed', () => {
  it('tries again when the thread has moved on, and not at any other change', async () => {
    const store = new ThreadStore(memorySite(), plainCodec, { userId: 'ann', threadId: 't' });
    const arrive = async (id, at) => {
      const turn = { id, parentId: null, at, input: [], output: [], finishReason: 'stop' };
      await store.write([await store.turnEntry(0, turn)]);
    };
    await store.write(store.beginning(undefined, 'agent'));
    await arrive('a', 1);
    const queued = { input: [question('Next')], value: { turnId: 'next', afterId: 'a' } };
    await store.putRecord('outbox/1', queued, { local: true });
    let [tries, rests] = [0, 0];
    const runner = new ThreadRunner(
      { store, agentId: 'agent' },
      {
        start: () => (tries++, Promise.reject(new ThreadkeepError('storage'))),
        allows: async () => true,
        report() {},
        onRest: () => rests++,
      },
    );
    await runner.execute({ type: 'resume' });
    await until(() => rests === 1, 5000);
    expect(tries).to.equal(1);
    await arrive('b', 2);
    runner.hear({ type: 'changed', isPulled: true });
    await until(() => tries === 2, 5000);
    runner.suspend();
  }).timeout(10_000);
});
