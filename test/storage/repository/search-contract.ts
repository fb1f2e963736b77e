import { expect } from 'chai';
import { dump, newProtector, siteOf, thread, turn } from './support.js';

export function searchContract(world) {
  const about = (id, at, text, fields = {}) =>
    thread(id, 0, { turns: [turn('t1', null, at, text)], ...fields });
  const found = async (query, options?, repository = world.repository) =>
    (await repository.search('ann', query, options)).map(({ threadId }) => threadId);

  describe('search', () => {
    it('names the thread and turn, on any branch, for this user alone', async () => {
      const { repository } = world;
      const turns = [turn('old', null, 1, 'Hi', 'Try Lisbon.'), turn('new', null, 2, 'Hi', 'Oslo')];
      await repository.saveThread('ann', thread('a', 0, { turns }));
      await repository.saveThread('bob', about('b', 1, 'Lisbon'));
      expect(await repository.search('ann', 'lisb')).to.eql([
        {
          threadId: 'a',
          turnId: 'old',
          at: 1,
          title: 'Title a',
          snippet: 'Hi Try Lisbon.',
          ranges: [[7, 13]],
        },
      ]);
    });

    it('follows what others add, rename, delete and drop, and moves no watermark', async () => {
      const other = await world.open();
      await other.saveThread('ann', about('a', 1, 'kiwi', { title: 'kiwi' }));
      await other.updateWatermarks('ann', 'a', { indexing: 'host’s own' });
      expect(await found('kiwi')).to.eql(['a']);
      await other.saveThread('ann', about('b', 2, 'kiwi', { agentId: 'other' }));
      await other.saveThread('ann', about('c', 3, 'plum'));
      await other.renameThread('ann', 'c', 'Kiwi jam');
      expect(await found('kiwi')).to.eql(['c', 'b', 'a']);
      expect(await found('kiwi', { agentId: 'agent', limit: 2 })).to.eql(['c', 'a']);
      expect((await other.getThread('ann', 'a')).watermarks).to.eql({ indexing: 'host’s own' });
      await other.deleteThread('ann', 'b');
      await other.applyRetention('ann', { maxThreads: 1 });
      expect(await found('kiwi')).to.eql(['c']);
    });

    it('reads only what is new', async () => {
      await world.repository.saveThread('ann', about('a', 1, 'kiwi'));
      await found('kiwi');
      await world.repository.saveThread('ann', about('b', 2, 'kiwi'));
      const { entryStore } = siteOf(world.repository);
      const readChanges = entryStore.readChanges.bind(entryStore);
      const read = new Set();
      entryStore.readChanges = async (...args) => {
        const changes = await readChanges(...args);
        for (const { threadId } of changes.entries) read.add(threadId);
        return changes;
      };
      expect(await found('kiwi').finally(() => delete entryStore.readChanges)).to.eql(['b', 'a']);
      expect([...read]).to.eql(['b']);
    });

    it('starts again after the user is forgotten, and leaves nothing of them', async () => {
      const other = await world.open();
      await other.saveThread('ann', about('a', 1, 'kiwi'));
      await found('kiwi');
      await other.forgetUser('ann');
      await other.saveThread('ann', about('b', 1, 'kiwi'));
      expect(await found('kiwi')).to.eql(['b']);
      await other.deleteUser('ann');
      expect([await found('kiwi'), await dump(other, 'ann')]).to.eql([[], []]);
    });

    it('finds sealed text only while it has the key, and stores none of it', async () => {
      const protector = await newProtector();
      const agents = [{ id: 'agent', confidential: true }];
      const keyed = await world.open({ agents, protector });
      for (const id of 'abcde') await keyed.saveThread('ann', about(id, 1, `kiwi ${id}`));
      expect(await found('kiwi')).to.eql([]);
      expect(await found('kiwi', { includeEncrypted: false }, keyed)).to.eql([]);
      expect(protector.opened).to.equal(0);
      const { unprotect } = protector;
      const refuse = () => Promise.reject(new Error('No key.'));
      for (const [open, count] of [
        [refuse, 0],
        [unprotect, 5],
        [refuse, 0],
      ]) {
        protector.unprotect = open;
        expect(await found('kiwi', {}, keyed)).to.have.length(count);
      }
      expect(JSON.stringify(await dump(keyed, 'ann'))).not.to.include('kiwi');
    });

    it('finds nothing that was masked', async () => {
      const redactor = { redact: (text) => text.replaceAll('kiwi', '[fruit]') };
      const masking = await world.open({ redactor });
      await masking.saveThread('ann', about('a', 1, 'kiwi'));
      expect(await found('kiwi', {}, masking)).to.eql([]);
      expect(await found('fruit', {}, masking)).to.eql(['a']);
    });
  });
}
