import { expect } from 'chai';
import { ThreadkeepError } from '../../src/model/errors.js';
import { progressNote } from '../../src/remote/progress.js';
import { begin, record, tombstone, turn } from '../storage/store-contract.js';
import { question, rejection } from '../support/builders.js';
import { localServer } from './local-server.js';
import { dump, newDevice, newSite } from './support.js';

const withFile = (size) => ({
  payload: { data: {}, files: [new Blob([new Uint8Array(size).fill(7)], { type: 'image/png' })] },
});

describe('Replica', () => {
  let server, a, b;
  const sent = () => server.requests.flatMap(({ entries }) => entries);
  const syncAll = async () => {
    for (const device of [a, b, a]) await device.sync();
  };
  const start = (options) => {
    server = localServer(options);
    [a, b] = [newDevice(server.adapter), newDevice(server.adapter)];
    return a.write(begin('t'), turn('t', 'root', null, 1));
  };
  beforeEach(() => start());

  it('keeps both branches of a thread that two devices answered offline', async () => {
    await syncAll();
    await a.write(turn('t', 'x', 'root', 2, withFile(9)), record('t', 'session', 'state', 1));
    await b.write(turn('t', 'y', 'root', 3), record('t', 'draft', 'mine', 1, { local: true }));
    await syncAll();
    expect(await a.turnIds('t')).to.eql(['root', 'x', 'y']);
    expect(await b.dump()).to.eql(await a.dump());
  });

  it('moves a new turn in one request each way, and echoes nothing', async () => {
    await syncAll();
    server.requests.length = server.responses.length = 0;
    await a.write(turn('t', 'x', 'root', 2));
    for (const step of [() => a.sync(false), b.sync, () => b.sync(false)]) await step();
    expect(server.requests.map(({ entries }) => entries.length)).to.eql([1, 0]);
    expect(server.responses.map(({ entries }) => entries.length)).to.eql([0, 1]);
  });

  it('batches by bytes', async () => {
    await a.write(...[1, 2, 3, 4].map((n) => turn('t', `${n}`, 'root', n, withFile(n * 150_000))));
    await syncAll();
    expect(await b.dump()).to.eql(await a.dump());
    for (const { entries } of [...server.requests, ...server.responses]) {
      if (entries.length > 1) expect(JSON.stringify(entries).length).to.be.below(600_000);
    }
  });

  it('stops the run of a thread that was deleted elsewhere, which stays deleted', async () => {
    await syncAll();
    const lease = await b.guard.acquire('ann', 't', 'run');
    await a.write(tombstone('t'));
    await syncAll();
    expect(lease.signal.aborted).to.equal(true);
    await b.write(turn('t', 'late', 'root', 9));
    await syncAll();
    expect([await a.turnIds('t'), await b.turnIds('t')]).to.eql([[], []]);
  });

  for (const side of ['device', 'server']) {
    it(`brings a thread back whole that the ${side} dropped and another changed`, async () => {
      await a.write(turn('t', 'big', 'root', 2, withFile(600_000)), record('t', 'title', 'T', 1));
      await syncAll();
      await (side === 'device' ? b : server).site.entryStore.forget('ann', 't');
      await a.write(turn('t', 'new', 'big', 3));
      await syncAll();
      expect(await b.dump()).to.eql(await a.dump());
      expect(await dump(server.site.entryStore, 'ann')).to.eql(await a.dump());
    });
  }

  for (const loss of ['reset', 'restored']) {
    it(`fills up a server that was ${loss}, even once another device has written`, async () => {
      await syncAll();
      const earlier = loss === 'reset' ? newSite() : await server.backUp();
      await a.write(turn('t', 'lost', 'root', 2));
      await syncAll();
      server.site = earlier;
      const c = newDevice(server.adapter);
      await c.write(begin('u'), ...[1, 2, 3].map((n) => turn('u', `${n}`, null, n)));
      for (const device of [c, b, c]) await device.sync();
      expect(await c.turnIds('t')).to.eql(['root', 'lost']);
      expect(await b.dump()).to.eql(await c.dump());
    });
  }

  it('moves nothing while the cookie is another user’s', async () => {
    await a.sync();
    server.user = 'bob';
    await a.write(turn('t', 'x', 'root', 2));
    expect((await rejection(a.sync())).code).to.equal('unauthorized');
    expect((await dump(server.site.entryStore, 'bob')).threads).to.eql([]);
    server.user = 'ann';
    await syncAll();
    expect(await b.turnIds('t')).to.eql(['root', 'x']);
  });

  it('moves nothing for a page’s new user while the cookie is the last one’s', async () => {
    await a.sync();
    const bob = newDevice(server.adapter, 'bob', a.site);
    await bob.write(begin('secret'));
    expect((await rejection(bob.sync())).code).to.equal('unauthorized');
    expect(await bob.turnIds('t')).to.eql([]);
    expect(JSON.stringify(sent())).not.to.include('secret');
  });

  it('never sends what a device’s own key sealed, and says why', async () => {
    await a.write(begin('secret', { encrypted: true }));
    await a.sync();
    await a.write(turn('secret', 'x', null, 1, { payload: { data: 'AA==', keyId: 'device' } }));
    await a.sync();
    await a.sync(true, true);
    expect(JSON.stringify(sent())).not.to.include('secret');
    expect((await a.refused())[0]).to.nested.include({ 'error.code': 'unsupported' });
  });

  it('sends a sealed thread that began before its first turn', async () => {
    await a.write(begin('sealed', { encrypted: true }));
    await a.sync();
    await a.write(turn('sealed', 'x', null, 1, { payload: { data: 'AA==', keyId: 'shared' } }));
    await syncAll();
    expect(await b.dump()).to.eql(await a.dump());
  });

  for (const limiter of ['server', 'proxy']) {
    it(`goes on past an entry too large for the ${limiter}, and tells of it`, async () => {
      await start(limiter === 'server' ? { maxBodyBytes: 5000 } : {});
      const { exchange } = server.adapter;
      server.adapter.exchange = async (request) => {
        if (JSON.stringify(request).length > 5000) throw new ThreadkeepError('too-large');
        return exchange(request);
      };
      await a.write(turn('t', 'big', 'root', 2, withFile(9000)), turn('t', 'small', 'root', 3));
      await syncAll();
      expect(await b.turnIds('t')).to.eql(['root', 'small']);
      expect((await a.refused())[0]).to.nested.include({
        threadId: 't',
        'error.code': 'too-large',
      });
      await a.write(tombstone('t'));
      await a.sync();
      expect(await a.refused()).to.eql([]);
    });
  }

  describe('says that the sides differ, until they do not,', () => {
    let limit;
    beforeEach(async () => {
      const { exchange } = server.adapter;
      limit = 5000;
      server.adapter.exchange = async (request) => {
        if (JSON.stringify(request).length > limit) throw new ThreadkeepError('too-large');
        return exchange(request);
      };
      await a.write(turn('t', 'big', 'root', 2, withFile(9000)), turn('t', 'third', 'big', 3));
      await syncAll();
    });

    it('on a device that lacks the middle of a thread', async () => {
      await b.sync(true, true);
      expect(await b.refused()).to.have.length(1);
      expect((await b.refused())[0]).to.include({ direction: 'pull', threadId: 't' });
      limit = Infinity;
      await a.sync(true, true);
      await b.sync();
      expect(await b.turnIds('t')).to.eql(['root', 'big', 'third']);
      expect([await a.refused(), await b.refused()]).to.eql([[], []]);
    });

    it('for a gap that was stored with no note of it', async () => {
      const note = progressNote(b.site.entryStore, 'ann', 'local');
      await note.write({ ...(await note.read()), gaps: undefined });
      await b.sync();
      expect(await b.refused()).to.have.length(1);
      await a.write(tombstone('t'));
      await syncAll();
      expect(await b.refused()).to.eql([]);
    });
  });

  it('sends what was too large once the server takes more', async () => {
    await start({ maxBodyBytes: 5000 });
    await a.write(turn('t', 'big', 'root', 2, withFile(9000)));
    await a.sync();
    const roomy = localServer();
    roomy.site = server.site;
    server.adapter.exchange = roomy.adapter.exchange;
    await syncAll();
    expect([await b.turnIds('t'), await a.refused()]).to.eql([['root', 'big'], []]);
  });

  describe('when a thread that this device dropped is begun again', () => {
    const DROPS = {
      'by retention': () => a.repository.applyRetention('ann', { maxThreads: 0 }),
      'without a trace': () => a.site.entryStore.forget('ann', 't'),
    };
    const ask = async (id) => {
      const epoch =
        (await a.site.entryStore.readThread({ userId: 'ann', threadId: 't' }))?.epoch ?? 0;
      const payload = { data: { input: [question(id)] } };
      await a.write(
        begin('t', { epoch, createdAt: 50 }),
        turn('t', id, null, 51, { epoch, payload }),
      );
    };
    const deleteOnce = () =>
      a.write(tombstone('t'), begin('t', { epoch: 1 }), turn('t', 'old', null, 2, { epoch: 1 }));

    for (const [how, drop] of Object.entries(DROPS)) {
      it(`brings back the turns that went ${how}`, async () => {
        await syncAll();
        await drop();
        await ask('new');
        await a.sync(false);
        expect(await a.turnIds('t')).to.eql(['root', 'new']);
      });
    }

    it('brings them back when it is another device that begins it', async () => {
      await a.sync();
      await DROPS['by retention']();
      await b.write(begin('t', { createdAt: 50 }), turn('t', 'new', null, 51));
      await syncAll();
      expect(await a.turnIds('t')).to.eql(['root', 'new']);
    });

    it('keeps the new turn of one that had also been deleted', async () => {
      await deleteOnce();
      await syncAll();
      await DROPS['by retention']();
      await ask('new');
      await syncAll();
      expect([await a.turnIds('t'), await b.turnIds('t')]).to.eql([0, 1].map(() => ['old', 'new']));
    });

    const DELETIONS = {
      deleteThread: () => a.repository.deleteThread('ann', 't'),
      deleteAgent: () => a.repository.deleteAgent('ann', begin('t').agentId),
      deleteUser: () => a.repository.deleteUser('ann'),
    };
    for (const [name, remove] of Object.entries(DELETIONS)) {
      it(`can still be deleted everywhere by ${name}`, async () => {
        await deleteOnce();
        await syncAll();
        await DROPS['by retention']();
        await remove();
        await syncAll();
        expect([await a.turnIds('t'), await b.turnIds('t')]).to.eql([[], []]);
      });
    }

    it('can still be deleted everywhere if the page died while retention dropped it', async () => {
      await deleteOnce();
      await syncAll();
      await DROPS['by retention']();
      // Retention writes a tombstone last, which such a page never did.
      await DROPS['without a trace']();
      await DELETIONS.deleteThread();
      await syncAll();
      expect([await a.turnIds('t'), await b.turnIds('t')]).to.eql([[], []]);
    });

    it('gives the question back where the deletion was forgotten too', async () => {
      await deleteOnce();
      await syncAll();
      await DROPS['without a trace']();
      await ask('new');
      await a.sync(false);
      expect([await a.turnIds('t'), await a.returned()]).to.eql([['old'], ['user: new']]);
      expect(server.responses.flatMap(({ refused }) => refused)).to.eql([]);
      expect(server.responses.flatMap(({ behind }) => behind)).to.deep.include({
        threadId: 't',
        epoch: 1,
      });
    });
  });

  it('gives back only what the server never had of a thread deleted elsewhere', async () => {
    const said = (words) => ({ payload: { data: { input: [question(words, words)] } } });
    const local = (name, words) => record('t', name, '', 9, { local: true, ...said(words) });
    await b.sync();
    await b.write(begin('t'), turn('t', 'seen', null, 2, said('Seen')));
    await syncAll();
    await a.write(tombstone('t'));
    await a.sync();
    await b.write(turn('t', 'late', 'seen', 3, said('Late')), local('outbox/1', 'Queued'));
    await b.sync();
    expect(await b.returned()).to.eql(['user: Late', 'user: Queued']);
    expect([await b.returned(), await b.turnIds('t')]).to.eql([[], []]);
  });

  describe('with a hostile server', () => {
    const answering = (answer) =>
      newDevice({
        id: 'hostile',
        exchange: async () => ({ account: 'x', cursor: '1', more: false, entries: [], ...answer }),
      });
    const data = (value) => ({ payload: { data: value } });
    const part = (content) => data({ output: [{ role: 'assistant', contents: [content] }] });
    const deep = JSON.parse('['.repeat(50_000) + ']'.repeat(50_000));
    const hostile = {
      'no entry': null,
      'a self-parent': turn('t', 'x', 'x', 1),
      'a cycle': turn('t', 'gap', 'orphan', 1),
      'an absurd clock': record('t', 'title', 'x', 8e15),
      'a queued message': record('t', 'outbox/1', 'x', 1),
      'a user’s own record': record('', 'title', 'x', 1, { local: true }),
      'deep nesting': turn('t', 'x', null, 1, data({ state: deep })),
      'a malformed part': turn('t', 'x', null, 1, part({ type: 'text', text: {} })),
      'a missing file': turn('t', 'x', null, 1, part({ type: 'data', file: 3, mediaType: '' })),
    };
    for (const [what, entry] of Object.entries(hostile)) {
      it(`refuses ${what}, and takes the rest`, async () => {
        const entries = [begin('t'), turn('t', 'orphan', 'gap', 1), entry, turn('t', 'z', null, 2)];
        const device = answering({ entries });
        await device.sync();
        expect(await device.turnIds('t')).to.eql(['orphan', 'z']);
        expect(Object.keys((await device.dump()).entries)).to.have.length(2);
        expect((await device.refused())[0]).to.nested.include({ 'error.code': 'invalid' });
      });
    }

    it('waits for an upgrade rather than pass over a later version', async () => {
      const device = answering({ entries: [begin('t', { version: 2 })] });
      expect((await rejection(device.sync())).code).to.equal('newer-format');
      expect((await device.replica.progress()).cursor).to.equal(undefined);
    });

    it('gives up on answers that never end or make no sense', async () => {
      for (const answer of [{ more: true }, { reset: true }, { entries: 'none' }]) {
        expect(await rejection(answering(answer).sync())).to.be.instanceOf(ThreadkeepError);
      }
    });
  });
});
