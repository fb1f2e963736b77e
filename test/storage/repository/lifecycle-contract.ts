import { expect } from 'chai';
import { RECORDS } from '../../../src/storage/records.js';
import { question, rejection } from '../../support/builders.js';
import { dump, ids, siteOf, storeOf, thread, turn } from './support.js';

const DAY = 86_400_000;

/** Deleting, signing in and out, and making space. */
export function lifecycleContract(world) {
  const save = async (userId, ...threads) => {
    for (const each of threads) await world.repository.saveThread(userId, each);
  };
  const listed = async (userId) => ids(await world.repository.getThreads(userId));
  const putLocal = (userId, threadId, name) =>
    storeOf(world.repository, userId, threadId).putRecord(
      name,
      { input: [question('Unsent')] },
      { local: true },
    );
  const kinds = async (userId) =>
    (await dump(world.repository, userId)).map(({ kind, name }) => name ?? kind);

  /** A run that commits its partial answer when it is cancelled, as the engine does. */
  async function finish(userId, threadId, lease) {
    if (!lease.signal.aborted) {
      await new Promise((resolve) => lease.signal.addEventListener('abort', resolve));
    }
    const store = storeOf(world.repository, userId, threadId);
    const last = await store.turnEntry(0, turn(lease.runId, 't1', 5000));
    await store.write([last]).finally(() => lease.release());
  }
  const startRun = async (userId, threadId) => ({
    ended: finish(userId, threadId, await world.guard.acquire(userId, threadId, 'run')),
  });

  describe('deleting', () => {
    it('leaves only a tombstone of a thread, which cannot be saved again', async () => {
      const { repository } = world;
      await save('ann', thread('a'));
      await repository.saveSessionState('ann', 'a', 'state');
      await putLocal('ann', 'a', RECORDS.draft);
      await repository.deleteThread('ann', 'a');
      await repository.deleteThread('ann', 'a');
      expect(await dump(repository, 'ann')).to.eql([
        { kind: 'tombstone', version: 1, threadId: 'a', epoch: 1 },
      ]);
      expect(await repository.getThread('ann', 'a')).to.equal(undefined);
      expect((await rejection(save('ann', thread('a')))).code).to.equal('deleted');
      expect((await rejection(repository.renameThread('ann', 'a', 'x'))).code).to.equal('deleted');
    });

    it('drains a thread’s run, and the one in line behind it', async () => {
      await save('ann', thread('a'));
      const { ended } = await startRun('ann', 'a');
      const next = world.guard.acquireAsync('ann', 'a', 'next').then((l) => finish('ann', 'a', l));
      await Promise.all([world.repository.deleteThread('ann', 'a'), ended, next]);
      expect(await kinds('ann')).to.eql(['tombstone']);
    });

    it('takes one agent’s threads and its current mark', async () => {
      const { repository } = world;
      await save('ann', thread('a'), thread('b'), thread('c', 1, { agentId: 'other' }));
      await save('bob', thread('a'));
      await repository.markCurrentThread('ann', 'agent', 'a');
      await repository.markCurrentThread('ann', 'other', 'c');
      const { ended } = await startRun('ann', 'b');
      await Promise.all([repository.deleteAgent('ann', 'agent'), ended]);
      expect([await listed('ann'), await listed('bob')]).to.eql([['c'], ['a']]);
      expect(await repository.getCurrentThread('ann', 'agent')).to.equal(undefined);
      expect(await repository.getCurrentThread('ann', 'other')).to.equal('c');
    });

    for (const [method, synced, left] of [
      ['deleteUser', false, []],
      ['deleteUser', true, ['tombstone', 'tombstone', 'sync/cursor']],
      ['forgetUser', true, []],
    ]) {
      it(`${method} drains runs and leaves [${left}]${synced ? ' under sync' : ''}`, async () => {
        const { repository } = world;
        await save('ann', thread('a'), thread('b'));
        await save('bob', thread('a'));
        await repository.markCurrentThread('ann', 'agent', 'a');
        await putLocal('ann', 'unbegun', RECORDS.draft);
        if (synced) await putLocal('ann', '', 'sync/cursor');
        const others = await dump(repository, 'bob');
        const runs = [await startRun('ann', 'a'), await startRun('ann', 'b')];
        await Promise.all([repository[method]('ann'), ...runs.map(({ ended }) => ended)]);
        expect(await kinds('ann')).to.eql(left);
        expect(await dump(repository, 'bob')).to.eql(others);
      });
    }
  });

  describe('adopting', () => {
    const has = async (userId, threadId, name) =>
      (await storeOf(world.repository, userId, threadId).readRecord(name)) !== undefined;

    it('moves threads, drafts and the current thread, beside the user’s own', async () => {
      const { repository } = world;
      await save('guest', thread('a', 1, { pinned: true }));
      await save('ann', thread('own', 2));
      await repository.markCurrentThread('guest', 'agent', 'a');
      await putLocal('guest', 'unbegun', RECORDS.draft);
      const before = await repository.getThread('guest', 'a');
      expect(await repository.adoptThreads('ann', 'guest')).to.eql(['a']);
      expect(await repository.adoptThreads('ann', 'guest')).to.eql([]);
      expect(await repository.adoptThreads('ann', 'ann')).to.eql([]);
      expect(await repository.getThread('ann', 'a')).to.eql(before);
      expect(await listed('ann')).to.eql(['own', 'a']);
      expect(await repository.getCurrentThread('ann', 'agent')).to.equal('a');
      expect(await has('ann', 'unbegun', RECORDS.draft)).to.equal(true);
      expect(await kinds('guest')).to.eql([]);
    });

    it('keeps a cancelled run’s answer, under an id that the user once deleted', async () => {
      await save('guest', thread('support'));
      await world.repository.deleteThread('ann', 'support');
      const { ended } = await startRun('guest', 'support');
      await Promise.all([world.repository.adoptThreads('ann', 'guest'), ended]);
      expect((await world.repository.getThread('ann', 'support')).turns).to.have.length(2);
    });

    it('finishes after a crash, without queueing a sent message again', async () => {
      const { repository } = world;
      await save('guest', thread('a', 2), thread('b', 1));
      await putLocal('guest', 'a', `${RECORDS.outbox}1`);
      const { entryStore } = siteOf(repository);
      entryStore.forget = () => Promise.reject(new Error('Crashed.'));
      await rejection(
        repository.adoptThreads('ann', 'guest').finally(() => delete entryStore.forget),
      );
      expect(await has('ann', 'a', `${RECORDS.outbox}1`)).to.equal(true);
      await storeOf(repository, 'ann', 'a').erase(RECORDS.outbox);
      await repository.adoptThreads('ann', 'guest');
      expect(await has('ann', 'a', `${RECORDS.outbox}1`)).to.equal(false);
      expect([await listed('ann'), await kinds('guest')]).to.eql([['a', 'b'], []]);
    });
  });

  describe('retention', () => {
    const retain = async (options) =>
      (await world.repository.applyRetention('ann', options)).map(({ title }) => title);

    it('drops nothing unless asked, then by age or count, with no tombstone', async () => {
      const now = Date.now();
      await save('ann', ...[0, 1, 2, 40].map((days) => thread(`d${days}`, now - days * DAY)));
      expect(await retain({})).to.eql([]);
      expect((await rejection(retain({ maxThreads: null }))).code).to.equal('invalid');
      expect(await retain({ maxAgeDays: 30 })).to.eql(['Title d40']);
      expect(await retain({ maxThreads: 2 })).to.eql(['Title d2']);
      expect(await kinds('ann')).not.to.include('tombstone');
      expect((await world.repository.getUsage('ann')).threads).to.equal(2);
    });

    it('spares threads that are pinned, running or have a message queued', async () => {
      await save('ann', ...['pinned', 'running', 'queued', 'idle'].map((id) => thread(id)));
      await world.repository.pinThread('ann', 'pinned', true);
      await putLocal('ann', 'queued', `${RECORDS.outbox}1`);
      const lease = await world.guard.acquire('ann', 'running', 'run');
      expect(await retain({ maxThreads: 0 })).to.eql(['Title idle']);
      expect(lease.signal.aborted).to.equal(false);
      await lease.release();
    });
  });
}
