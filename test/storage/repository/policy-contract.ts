import { expect } from 'chai';
import { rejection } from '../../support/builders.js';
import { dump, ids, newProtector, siteOf, thread, turn } from './support.js';

const SECRET = 'hunter2';

const secretThread = (id, agentId) => {
  const first = turn('t1', null, 1, `My password is ${SECRET}`);
  const call = { type: 'tool-call', callId: 'c', name: 'check', arguments: { word: SECRET } };
  const result = { type: 'tool-result', callId: 'c', result: [SECRET] };
  return thread(id, 0, {
    agentId,
    title: `About ${SECRET}`,
    instructions: `Guard ${SECRET}`,
    turns: [
      { ...first, output: [{ role: 'assistant', contents: [call] }] },
      { ...turn('t2', 't1', 2), input: [{ role: 'tool', contents: [result] }] },
    ],
  });
};

export function policyContract(world) {
  const stored = async () => JSON.stringify(await dump(world.repository, 'ann'));

  describe('redaction', () => {
    it('masks titles, instructions, text, arguments and results', async () => {
      const redactor = { redact: (text) => text.replaceAll(SECRET, '***') };
      const repository = await world.open({ redactor });
      await repository.saveThread('ann', secretThread('a', 'agent'));
      expect(JSON.stringify(await repository.getThread('ann', 'a')).split('***')).to.have.length(6);
      await repository.renameThread('ann', 'a', SECRET);
      expect(await stored()).not.to.include(SECRET);
    });

    it('fails the write if masking fails', async () => {
      const redactor = { redact: () => Promise.reject(new Error('The service is down.')) };
      const repository = await world.open({ redactor });
      const error = await rejection(repository.saveThread('ann', thread('a')));
      expect(error.message).to.include('The service is down.');
      expect(await stored()).to.equal('[]');
    });

    it('passes the signal to the redactor, and writes nothing once it aborts', async () => {
      const saving = new AbortController();
      const signals = new Set();
      const redact = (text, signal) => (signals.add(signal), saving.abort(), text);
      const repository = await world.open({ redactor: { redact } });
      await rejection(repository.saveThread('ann', thread('a'), saving.signal));
      expect([...signals]).to.eql([saving.signal]);
      expect(await stored()).to.equal('[]');
    });
  });

  describe('a confidential agent', () => {
    const agents = [{ id: 'doctor', confidential: true }];
    let protector, repository;

    beforeEach(async () => {
      protector = await newProtector();
      repository = await world.open({ agents, protector });
      await repository.saveThread('ann', secretThread('sealed', 'doctor'));
      await repository.saveSessionState('ann', 'sealed', SECRET);
      await repository.saveThread('ann', thread('clear', 1));
    });

    it('has its content sealed, and other agents do not', async () => {
      expect(await stored())
        .to.include('Title clear')
        .and.not.include(SECRET);
      expect(await repository.getThread('ann', 'sealed')).to.deep.include({
        ...secretThread('sealed', 'doctor'),
        encrypted: true,
      });
      expect(await repository.getSessionState('ann', 'sealed')).to.equal(SECRET);
    });

    it('can be left out of a list without decrypting', async () => {
      protector.opened = 0;
      const page = await repository.getThreads('ann', { includeEncrypted: false, limit: 1 });
      expect([ids(page), page.cursor, protector.opened]).to.eql([['clear'], undefined, 0]);
    });

    it('stays sealed after the agent stops being confidential', async () => {
      const later = await world.open({ agents: async (id) => ({ id }), protector });
      await later.renameThread('ann', 'sealed', `Still ${SECRET}`);
      expect(await stored()).not.to.include(SECRET);
      expect((await later.getThread('ann', 'sealed')).title).to.equal(`Still ${SECRET}`);
    });

    for (const key of ['no key', 'a wrong key']) {
      it(`is listed as locked with ${key}, and is neither read nor overwritten`, async () => {
        const other = await world.open(key === 'no key' ? {} : { protector: await newProtector() });
        await other.pinThread('ann', 'sealed', true);
        const before = await stored();
        const { threads } = await other.getThreads('ann');
        expect(threads.map(({ title, locked, pinned }) => [title, locked, pinned])).to.eql([
          [undefined, true, true],
          ['Title clear', false, false],
        ]);
        for (const attempt of [
          () => other.getThread('ann', 'sealed'),
          () => other.getSessionState('ann', 'sealed'),
          () => other.renameThread('ann', 'sealed', 'New'),
          () => other.saveSessionState('ann', 'sealed', 'New'),
          () => other.saveThread('ann', thread('sealed')),
        ]) {
          expect((await rejection(attempt())).code).to.be.oneOf(['locked', 'corrupt']);
        }
        expect(await stored()).to.equal(before);
        await other.deleteThread('ann', 'sealed');
        expect(ids(await other.getThreads('ann'))).to.eql(['clear']);
      });
    }

    it('fails a read whole, and logs it, if one record is damaged', async () => {
      const { entryStore } = siteOf(repository);
      const [first] = await entryStore.readTurns({ userId: 'ann', threadId: 'sealed' });
      const [state] = await entryStore.readRecords('ann', {
        threadId: 'sealed',
        prefix: 'session',
      });
      await entryStore.write('ann', [
        { ...first, id: 'moved' },
        { ...state, at: state.at + 1, payload: first.payload },
      ]);
      for (const method of ['getThread', 'getSessionState']) {
        expect((await rejection(repository[method]('ann', 'sealed'))).code).to.equal('corrupt');
      }
      expect(world.warnings.map(([, threadId]) => threadId)).to.eql(['sealed', 'sealed']);
    });

    it('fails the write if sealing fails', async () => {
      const before = await stored();
      protector.protect = () => Promise.reject(new Error('The vault is shut.'));
      const error = await rejection(repository.saveThread('ann', secretThread('new', 'doctor')));
      expect(error.message).to.include('The vault is shut.');
      expect(await stored()).to.equal(before);
    });

    it('can be adopted without its key', async () => {
      await world.repository.adoptThreads('bob', 'ann');
      expect((await repository.getThread('bob', 'sealed')).title).to.equal(`About ${SECRET}`);
    });
  });
}
