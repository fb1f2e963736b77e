import { expect } from 'chai';
import { createId } from '../../src/model/ids.js';
import { PostgresStore } from '../../src/server/postgres/postgres-store.js';
import { PostgresChatThreadRepository } from '../../src/server/postgres/postgres-repository.js';
import { PostgresRunGuard } from '../../src/server/postgres/postgres-run-guard.js';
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
      const [userId, pool] = [createId(), openPool()];
      const repository = new PostgresChatThreadRepository({ pool });
      await repository.saveThread(userId, thread('t'));
      const lease = await new PostgresRunGuard(openPool()).acquire(userId, 't', 'run');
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
      pools = [0, 1].map(() => openPool(undefined, { max: 2, application_name: name }));
      guards = pools.map((pool) => new PostgresRunGuard(pool, { name }));
    });
    afterEach(() => guards.forEach((guard) => guard.close()));

    describe('contract', () => runGuardContract(() => guards));

    it('holds many runs on one connection, and then gives it back', async () => {
      const leases = await Promise.all(
        Array.from({ length: 100 }, (_, index) => guards[0].acquire('u', `t${index}`, 'run')),
      );
      expect(pools[0].totalCount).to.equal(1);
      await Promise.all(leases.map((lease) => lease.release()));
      await until(() => pools[0].idleCount === 1);
      expect((await pools[0].query('SELECT FROM pg_listening_channels()')).rowCount).to.equal(0);
    });

    it('aborts its runs when the connection is lost, and then admits new ones', async () => {
      const lease = await guards[0].acquire('u', 't', '1');
      await openPool().query(
        'SELECT pg_terminate_backend(pid) FROM pg_stat_activity WHERE application_name = $1',
        [name],
      );
      await aborted(lease);
      await (await guards[1].acquireAsync('u', 't', '2')).release();
      await lease.release();
      const next = await guards[0].acquire('u', 't', '3');
      expect(next.signal.aborted).to.equal(false);
      await next.release();
    });
  });
});
