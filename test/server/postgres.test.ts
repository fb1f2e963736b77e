import { expect } from 'chai';
import { createId } from '../../src/model/ids.js';
import { lineOf } from '../../src/server/postgres/notify-line.js';
import { PostgresStore } from '../../src/server/postgres/postgres-store.js';
import { PostgresChatThreadRepository } from '../../src/server/postgres/postgres-repository.js';
import { PostgresRunGuard } from '../../src/server/postgres/postgres-run-guard.js';
import { plainCodec } from '../../src/storage/codec.js';
import { ThreadStore } from '../../src/storage/thread-store.js';
import { aborted, runGuardContract } from '../guard/run-guard-contract.js';
import { storeContract, begin } from '../storage/store-contract.js';
import { repositoryContract } from '../storage/repository/repository-contract.js';
import { thread } from '../storage/repository/support.js';
import { rejection, until } from '../support/builders.js';
import { hardCasesContract } from './hard-cases-contract.js';
import { describePostgres, usePools } from './support.js';

describePostgres('PostgreSQL', () => {
  const openPool = usePools();

  describe('PostgresBackend', () => {
    const instances = (count, schema = `s${createId()}`) =>
      Array.from({ length: count }, () => new PostgresStore(openPool(schema)));

    describe('alone', () => storeContract(() => instances(1)[0]));
    describe('in two instances', () => hardCasesContract(() => instances(2)));

    it('migrates once when instances start together', async () => {
      const all = instances(5);
      await Promise.all(
        all.map((entryStore, index) => entryStore.write('u', [begin(`t${index}`)])),
      );
      expect(await all[0].listThreads('u', { limit: 9 })).to.have.length(5);
    });

    it('keeps ids of any length apart, and finds them by any prefix', async () => {
      // Random, since PostgreSQL compresses what it indexes.
      const long = () => `${'😀"\0'.repeat(30)}${Array.from({ length: 200 }, createId).join('')}`;
      const [userId, threadId, stem] = [long(), long(), long()];
      const entryStore = instances(1)[0];
      const store = new ThreadStore({ entryStore }, plainCodec, { userId, threadId });
      const turn = (id, parentId) =>
        store.turnEntry(0, { id, parentId, at: 1, input: [], output: [] });
      const note = (name) => store.recordEntry(0, name, {}, { local: true });
      const [a, b, c] = ['a', 'b', 'c'].map((end) => stem + end);
      const entries = [
        turn(a, null),
        turn(c, a),
        turn(b, a),
        note(`${a}1`),
        note(`${a}2`),
        note(b),
      ];
      await store.write([...store.beginning(undefined, stem), ...(await Promise.all(entries))]);

      expect((await store.readBranch(c)).map(({ id }) => id)).to.eql([a, c]);
      expect(await entryStore.readChildren(store.ref, [null, a])).to.eql([[a], [b, c]]);
      expect(await entryStore.listThreads(userId, { agentId: stem, limit: 9 })).to.have.length(1);
      expect(await entryStore.listThreads(`${userId}x`, { limit: 9 })).to.eql([]);
      expect([...(await store.readRecords(a)).keys()]).to.eql(['1', '2']);
      await store.write([store.erasure(a)]);
      for (const length of [0, 4, 121, 200, 2000, stem.length]) {
        const found = await store.readRecords(stem.slice(0, length));
        expect([...found.keys()]).to.eql([b.slice(length)]);
      }
    });

    it('refuses a later release’s schema', async () => {
      const pool = openPool();
      await new PostgresStore(pool).write('u', []);
      await pool.query('INSERT INTO threadkeep_migrations VALUES (99)');
      const error = await rejection(new PostgresStore(pool).write('u', []));
      expect(error.code).to.equal('newer-format');
    });
  });

  describe('PostgresChatThreadRepository', () => {
    const pools = new Map();
    const poolOf = (root) => pools.get(root) ?? pools.set(root, openPool(root)).get(root);
    repositoryContract(
      ({ root, ...options }) =>
        new PostgresChatThreadRepository({ ...options, pool: root && (() => poolOf(root())) }),
    );

    it('stops another instance’s run before it deletes the thread', async () => {
      const [userId, schema] = [createId(), `s${createId()}`];
      const pool = openPool(schema);
      const repository = new PostgresChatThreadRepository({ pool });
      await repository.saveThread(userId, thread('t'));
      const lease = await new PostgresRunGuard(openPool(schema)).acquire(userId, 't', 'run');
      const deleted = repository.deleteThread(userId, 't');
      await aborted(lease);
      await lease.release();
      await deleted;
      expect(await repository.getThread(userId, 't')).to.equal(undefined);
    });
  });

  describe('PostgresRunGuard', () => {
    let name, pools, guards;
    beforeEach(() => {
      name = createId();
      pools = [0, 1].map(() => openPool(`s${name}`, { max: 1, application_name: name }));
      for (const pool of pools) pool.on('error', () => {});
      for (const pool of pools) lineOf(pool).logger = { warn() {} };
      guards = pools.map((pool) => new PostgresRunGuard(pool, { name }));
    });
    afterEach(() => guards.forEach((guard) => guard.close()));

    describe('contract', () => runGuardContract(() => guards));

    const expire = () =>
      pools[1].query(`UPDATE threadkeep_leases SET expires_at = now() - interval '1s'`);

    it('holds many runs with none of the pool’s connections, and leaves no row', async () => {
      const leases = await Promise.all(
        Array.from({ length: 30 }, (_, index) => guards[0].acquire('u', `t${index}`, 'run')),
      );
      await until(() => pools[0].idleCount === 1);
      await Promise.all(leases.map((lease) => lease.release()));
      expect((await pools[0].query('TABLE threadkeep_leases')).rows).to.eql([]);
    });

    it('keeps its leases through a cut connection, and goes on renewing them', async () => {
      const lease = await guards[0].acquire('u', 't', '1');
      const { rows } = await openPool().query(
        'SELECT pg_terminate_backend(pid, 5000), now()::text FROM pg_stat_activity WHERE application_name = $1',
        [name],
      );
      const renewed = `SELECT FROM threadkeep_leases WHERE expires_at > $1::timestamptz + interval '5s'`;
      await until(async () => (await pools[1].query(renewed, [rows[0].now])).rowCount > 0);
      expect(await guards[1].acquire('u', 't', '2')).to.equal(null);
      expect(lease.signal.aborted).to.equal(false);
      await lease.release();
    });

    it('aborts its runs on closing, and frees their threads for others', async () => {
      const lease = await guards[0].acquire('u', 't', '1');
      guards[0].close();
      expect(lease.signal.aborted).to.equal(true);
      await (await guards[1].acquireAsync('u', 't', '2')).release();
      await lease.release();
    });

    it('refuses the writes of a holder whose lease another has taken, and tells it why', async () => {
      const [stale, fresh] = pools.map((pool) => new PostgresStore(pool));
      const lost = await guards[0].acquire('u', 't', '1');
      await expire();
      // A lease that has only expired is still good.
      await stale.write('u', [begin('t')]);
      let taken;
      await until(async () => (await expire(), (taken = await guards[1].acquire('u', 't', '2'))));

      const burial = { version: 1, kind: 'tombstone', threadId: 't', epoch: 1 };
      expect((await rejection(stale.write('u', [burial]))).code).to.equal('cut-short');
      expect(await fresh.listThreads('u', { limit: 9 })).to.have.length(1);
      expect(lost.signal.reason.code).to.equal('cut-short');
      await stale.write('u', [begin('another')]);
      await taken.release();
      expect(await guards[0].acquire('u', 't', '3'), 'while the loser is at work').to.equal(null);
      await lost.release();
      const next = await guards[0].acquire('u', 't', '4');
      await stale.write('u', [burial]);
      await next.release();
    });
  });
});
