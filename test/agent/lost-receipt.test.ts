import { expect } from 'chai';
import { enqueue } from '../../src/agent/outbox.js';
import { ThreadRunner } from '../../src/agent/runner.js';
import { plainCodec } from '../../src/storage/codec.js';
import { memorySite } from '../../src/storage/site.js';
import { ThreadStore } from '../../src/storage/thread-store.js';
import { question } from '../support/builders.js';

describe('A queue behind an interrupted reply', () => {
  /** The turns that a runner offers before it rests, once sync has brought the turn `storedId`. */
  async function offeredAfter(storedId) {
    const store = new ThreadStore(memorySite(), plainCodec, { userId: 'ann', threadId: 't' });
    const thread = { store, agentId: 'default' };
    const input = [question('Hi')];
    await enqueue(thread, { turnId: 'mine', parentId: null, input }, undefined);
    const turn = { id: storedId, parentId: null, at: 1, input, output: [] };
    await store.write([await store.turnEntry(0, { ...turn, finishReason: 'interrupted' })]);
    const offered = [];
    await new Promise((onRest, report) => {
      const start = async ({ turnId }) => (offered.push(turnId), runner.suspend(), true);
      const runner = new ThreadRunner(thread, { start, allows: async () => true, report, onRest });
      void runner.execute({ type: 'resume' });
    });
    return offered;
  }

  it('waits for the visitor', async () => expect(await offeredAfter('another')).to.eql([]));

  it('settles a message that the server had taken, whose reply that is', async () =>
    expect(await offeredAfter('mine')).to.eql(['mine']));
});
