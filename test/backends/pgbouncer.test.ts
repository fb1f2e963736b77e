import { expect } from 'chai';
import pg from 'pg';
import { createId } from '../../src/model/ids.js';
import { PostgresChatThreadRepository } from '../../src/server/postgres/postgres-repository.js';
import { PostgresRunGuard } from '../../src/server/postgres/postgres-run-guard.js';
import { runGuardContract } from '../guard/run-guard-contract.js';
import { startBouncer } from '../server/pgbouncer.js';
import { runCampaign } from '../server/runs/cluster/campaign.js';
import { runsContract } from '../server/runs/runs-contract.js';
import { useServers } from '../server/runs/support.js';
import { describePostgres, usePools } from '../server/support.js';

describePostgres('Behind PgBouncer in transaction mode', () => {
  describe('with pools of one', () => {
    let schema, bouncer, pools;
    beforeEach(async () => {
      await direct((schema = `s${createId()}`)).query('SELECT');
      bouncer = await startBouncer(schema);
      pools = [0, 1].map(() => new pg.Pool({ connectionString: bouncer.url, max: 1 }));
      // An idle connection may still be closing when PgBouncer goes.
      for (const pool of pools) pool.on('error', () => {});
    });
    afterEach(async () => {
      await Promise.all(pools.map((pool) => pool.end()));
      await bouncer.close();
    });
    // After that hook, since this one drops the schema.
    const direct = usePools();

    describe('two guards', () =>
      runGuardContract(() => pools.map((pool) => new PostgresRunGuard(pool))));

    describe('two instances', () => {
      const world = useServers();
      const start = (pool, options = {}, policies = {}) =>
        world.start({
          repository: new PostgresChatThreadRepository({ pool, logger: world.logger, ...policies }),
          ...options,
        });
      runsContract(world, (...settings) => Promise.all(pools.map((it) => start(it, ...settings))));

      it('hear, and are heard by, an instance that connects directly', async () => {
        const [pooled, plain] = [await start(pools[0]), await start(direct(schema))];
        const [laptop, phone] = [await pooled.open(), await plain.open()];
        await laptop.conversation.send('Hi');
        (await world.model.next()).say('Hello').end();
        await phone.shows('user: Hi', 'assistant: Hello');
        await phone.becomes('idle');
        await phone.conversation.send('More');
        (await world.model.next()).say('Sure');
        await laptop.shows('user: Hi', 'assistant: Hello', 'user: More', 'assistant: Sure');
      });
    });
  });

  it('instances that are killed lose no message, repeat no call, and leave no thread answering', async () => {
    const { counts, faults } = await runCampaign(4, { isPooled: true });
    expect(Object.entries(faults).filter(([, found]) => found.length > 0)).to.eql([]);
    expect(counts['acknowledged messages']).to.be.above(4);
  }).timeout(300_000);
});
