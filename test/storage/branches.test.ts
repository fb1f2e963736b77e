import { expect } from 'chai';
import { readAncestors } from '../../src/storage/branches.js';
import { MemoryStore } from '../../src/storage/memory-store.js';
import { begin, turn } from './store-contract.js';

describe('readAncestors', () => {
  it('crosses a gap to what came before it, and not to another version', async () => {
    const entryStore = new MemoryStore();
    const edited = turn('t', 'edited', 'missing', 5);
    await entryStore.write('ann', [
      begin('t'),
      turn('t', 'root', null, 1),
      turn('t', 'asked', 'missing', 3),
      turn('t', 'followed', 'asked', 4),
      edited,
    ]);
    const ref = { userId: 'ann', threadId: 't' };
    const ancestors = await readAncestors(entryStore, ref, edited, Infinity);
    expect(ancestors.map(({ id }) => id)).to.eql(['root']);
  });
});
