import { expect } from 'chai';
import { createId } from '../../../src/model/ids.js';
import { RECORDS } from '../../../src/storage/records.js';
import { rejection, until } from '../../support/builders.js';
import { lifecycleContract } from './lifecycle-contract.js';
import { policyContract } from './policy-contract.js';
import { searchContract } from './search-contract.js';
import { dump, ids, siteOf, storeOf, thread, turn, useWorld } from './support.js';
import { transferContract } from './transfer-contract.js';

/**
 * @param create Makes a repository from `RepositoryOptions`. `root` gives a fresh name of letters
 *   and digits for each test; repositories made with one name must share their storage.
 */
export function repositoryContract(create) {
  const world = useWorld(create);

  describe('roots', () => {
    it('fails at construction without a resolver', async () => {
      expect(await rejection(world.open({ root: undefined }))).to.be.instanceOf(TypeError);
    });

    it('asks for the root as each operation starts', async () => {
      const [first, second] = [`r${createId()}`, `r${createId()}`];
      let root = first;
      const repository = await world.open({ root: () => root });
      const saving = repository.saveThread('ann', thread('a'));
      root = second;
      await saving;
      expect(ids(await repository.getThreads('ann'))).to.eql([]);
      root = first;
      expect(ids(await repository.getThreads('ann'))).to.eql(['a']);
    });
  });

  describe('saving and loading', () => {
    it('keeps every branch and field', async () => {
      const saved = thread('a', 0, {
        channel: 'discord_chat',
        createdAt: 5,
        pinned: true,
        instructions: 'Be brief.',
        feedback: { t2: 'up' },
        watermarks: { summary: 't1' },
        turns: [turn('t1', null, 10), turn('t2', 't1', 20), turn('t3', 't1', 30)],
      });
      await world.repository.saveThread('ann', saved);
      const loaded = await world.repository.getThread('ann', 'a');
      expect(loaded).to.eql({ ...saved, updatedAt: 30, encrypted: false });
    });

    it('stores each channel under its stable name', async () => {
      for (const channel of [undefined, 'web_chat', 'discord_chat', 'telegram_chat']) {
        const threadId = createId();
        await world.repository.saveThread('ann', thread(threadId, 1, { channel }));
        const row = await siteOf(world.repository).entryStore.readThread({
          userId: 'ann',
          threadId,
        });
        expect(row.channel).to.equal(channel ?? 'web_chat');
      }
    });

    it('adds turns to a saved thread, and never changes one', async () => {
      const { repository } = world;
      await repository.saveThread('ann', thread('a', 10, { pinned: true }));
      const turns = [turn('t2', 't1', 20), turn('t1', null, 10, 'Rewritten')];
      await repository.saveThread('ann', { id: 'a', agentId: 'agent', pinned: false, turns });
      expect(await repository.getThread('ann', 'a')).to.deep.include({
        title: 'Title a',
        pinned: false,
        turns: [turn('t1', null, 10), turn('t2', 't1', 20)],
      });
    });

    it('puts a turn after its parent whatever its clock said', async () => {
      const turns = [turn('z', null, 10), turn('y', 'z', 10), turn('x', 'y', 3)];
      await world.repository.saveThread('ann', thread('a', 0, { turns }));
      const loaded = await world.repository.getThread('ann', 'a');
      expect(loaded.turns.map(({ id, at }) => id + at)).to.eql(['z10', 'y11', 'x12']);
    });

    it('refuses what is not a tree of turns, and stores none of it', async () => {
      for (const [turns, cause] of [
        [[turn('x', 'gone', 1)], 'missing'],
        [[turn('x', 'y', 1), turn('y', 'x', 2)], 'itself'],
        [[turn('x', null, 1), turn('x', null, 2)], 'twice'],
        [[{ ...turn('x', null, 1), input: 'Hi' }], 'turns.0.input'],
      ]) {
        const error = await rejection(
          world.repository.saveThread('ann', thread('a', 0, { turns })),
        );
        expect(error.code).to.equal('invalid');
        expect(error.detail).to.include(cause);
      }
      expect(await dump(world.repository, 'ann')).to.eql([]);
    });

    it('keeps users apart', async () => {
      const { repository } = world;
      await repository.saveThread('ann', thread('a'));
      await repository.saveSessionState('ann', 'a', 'state');
      await repository.markCurrentThread('ann', 'agent', 'a');
      for (const other of ['Ann', 'an', 'anna']) {
        expect(ids(await repository.getThreads(other))).to.eql([]);
        expect(await repository.getThread(other, 'a')).to.equal(undefined);
        expect(await repository.getSessionState(other, 'a')).to.equal(undefined);
        expect(await repository.getCurrentThread(other, 'agent')).to.equal(undefined);
      }
    });

    it('never takes a missing id to mean all', async () => {
      const { repository } = world;
      await repository.saveThread('ann', thread('a'));
      for (const id of [undefined, '', null]) {
        expect((await rejection(repository.deleteAgent('ann', id))).code).to.equal('invalid');
        expect((await rejection(repository.deleteThread('ann', id))).code).to.equal('invalid');
      }
      expect(ids(await repository.getThreads('ann'))).to.eql(['a']);
    });
  });

  describe('listing', () => {
    it('pages, newest first, through threads of equal age', async () => {
      const { repository } = world;
      for (const [id, at] of Object.entries({ a: 1, b: 5, c: 5, d: 5, e: 9, f: 0 })) {
        await repository.saveThread('ann', thread(id, at, { agentId: id < 'c' ? 'x' : 'y' }));
      }
      const pages = [];
      let cursor;
      do {
        const page = await repository.getThreads('ann', { limit: 2, cursor });
        pages.push(ids(page).join(''));
        cursor = page.cursor;
      } while (cursor);
      expect(pages).to.eql(['ed', 'cb', 'af']);
      expect(ids(await repository.getThreads('ann', { agentId: 'x' }))).to.eql(['b', 'a']);
    });

    it('lists pinned threads however old', async () => {
      const { repository } = world;
      for (const [at, id] of [...'abcd'].entries())
        await repository.saveThread('ann', thread(id, at));
      for (const id of 'abc') await repository.pinThread('ann', id, true);
      await repository.pinThread('ann', 'c', false);
      const first = await repository.getThreads('ann', { pinned: true, limit: 1 });
      const rest = await repository.getThreads('ann', { pinned: true, cursor: first.cursor });
      expect([ids(first), ids(rest)]).to.eql([['b'], ['a']]);
      expect(ids(await repository.getThreads('ann', { pinned: false }))).to.eql(['d', 'c']);
    });

    it('shows a new title and an open turn, in the same place', async () => {
      const { repository } = world;
      await repository.saveThread('ann', thread('a', 7));
      await repository.renameThread('ann', 'a', '<b>Trip</b>');
      await storeOf(repository, 'ann', 'a').putRecord(RECORDS.open, {}, { local: true });
      expect((await repository.getThreads('ann')).threads).to.eql([
        {
          id: 'a',
          agentId: 'agent',
          channel: 'web_chat',
          createdAt: 7,
          updatedAt: 7,
          title: '<b>Trip</b>',
          watermarks: {},
          pinned: false,
          encrypted: false,
          locked: false,
          answering: true,
        },
      ]);
    });

    it('skips and logs a malformed row', async () => {
      const { repository } = world;
      for (const id of 'abc') await repository.saveThread('ann', thread(id));
      const { entryStore } = siteOf(repository);
      const list = entryStore.listThreads.bind(entryStore);
      entryStore.listThreads = async (...args) =>
        (await list(...args)).map((row) => (row.threadId === 'b' ? { ...row, agentId: 7 } : row));
      const page = await repository.getThreads('ann').finally(() => delete entryStore.listThreads);
      expect(ids(page)).to.eql(['c', 'a']);
      expect(world.warnings.map(([, threadId]) => threadId)).to.eql(['b']);
    });

    it('tells a subscriber of the user’s changes, but not of typing', async () => {
      const { repository } = world;
      const heard = [];
      const subscription = new AbortController();
      await repository.subscribe('ann', (id) => heard.push(id), subscription.signal);
      await repository.saveThread('bob', thread('other'));
      await storeOf(repository, 'ann', 'typed').putRecord(RECORDS.draft, {}, { local: true });
      await repository.saveThread('ann', thread('a'));
      await repository.renameThread('ann', 'a', 'New');
      await repository.deleteThread('ann', 'a');
      await repository.forgetUser('ann');
      await until(() => heard.length === 4);
      subscription.abort();
      await repository.saveThread('ann', thread('b'));
      expect(heard).to.eql(['a', 'a', 'a', undefined]);
    });
  });

  describe('beside a thread', () => {
    it('saves, loads and deletes session state', async () => {
      const { repository } = world;
      const early = await rejection(repository.saveSessionState('ann', 'a', '{}'));
      expect(early.code).to.equal('invalid');
      await repository.saveThread('ann', thread('a'));
      for (const state of ['{"step":1}', '']) {
        await repository.saveSessionState('ann', 'a', state);
        expect(await repository.getSessionState('ann', 'a')).to.equal(state);
      }
      await repository.deleteSessionState('ann', 'a');
      expect(await repository.getSessionState('ann', 'a')).to.equal(undefined);
      expect((await repository.getThread('ann', 'a')).turns).to.have.length(1);
    });

    it('marks and clears each agent’s current thread', async () => {
      const { repository } = world;
      await repository.markCurrentThread('ann', 'help', 'a');
      await repository.markCurrentThread('ann', 'helpdesk', 'b');
      expect(await repository.getCurrentThread('ann', 'help')).to.equal('a');
      await repository.clearCurrentThread('ann', 'help');
      expect(await repository.getCurrentThread('ann', 'help')).to.equal(undefined);
      expect(await repository.getCurrentThread('ann', 'helpdesk')).to.equal('b');
    });

    it('moves each watermark alone', async () => {
      const { repository } = world;
      await repository.saveThread('ann', thread('a'));
      await repository.updateWatermarks('ann', 'a', { indexing: 0, summary: 't1' });
      await repository.updateWatermarks('ann', 'a', { summary: 't2', reflection: 9 });
      const [{ watermarks }] = (await repository.getThreads('ann')).threads;
      expect(watermarks).to.eql({ indexing: 0, summary: 't2', reflection: 9 });
    });
  });

  it('rejects every method with an aborted signal’s reason, and changes nothing', async () => {
    const { repository } = world;
    await repository.saveThread('ann', thread('a'));
    const before = await dump(repository, 'ann');
    const signal = AbortSignal.abort(new Error('Enough.'));
    const calls = {
      getThreads: ['ann', { signal }],
      getThread: ['ann', 'a', signal],
      saveThread: ['ann', thread('b'), signal],
      renameThread: ['ann', 'a', 'New', signal],
      pinThread: ['ann', 'a', true, signal],
      subscribe: ['ann', () => {}, signal],
      deleteThread: ['ann', 'a', signal],
      deleteAgent: ['ann', 'agent', signal],
      deleteUser: ['ann', signal],
      saveSessionState: ['ann', 'a', '{}', signal],
      getSessionState: ['ann', 'a', signal],
      deleteSessionState: ['ann', 'a', signal],
      getCurrentThread: ['ann', 'agent', signal],
      markCurrentThread: ['ann', 'agent', 'a', signal],
      clearCurrentThread: ['ann', 'agent', signal],
      updateWatermarks: ['ann', 'a', { summary: 1 }, signal],
      search: ['ann', 'question', { signal }],
      exportThreads: ['ann', { signal }],
      importThreads: ['ann', new Blob(['[]']), { signal }],
      adoptThreads: ['bob', 'ann', signal],
      forgetUser: ['ann', signal],
      getUsage: ['ann', signal],
      requestPersistence: [signal],
      applyRetention: ['ann', { maxThreads: 0, signal }],
    };
    for (const [name, args] of Object.entries(calls)) {
      expect(await rejection(repository[name](...args)), name).to.equal(signal.reason);
    }
    expect(await dump(repository, 'ann')).to.eql(before);
  });

  policyContract(world);
  lifecycleContract(world);
  searchContract(world);
  transferContract(world);
}
