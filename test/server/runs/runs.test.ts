import { expect } from 'chai';
import { createId } from '../../../src/model/ids.js';
import { FileChatThreadRepository } from '../../../src/server/origin/file-repository.js';
import { PostgresChatThreadRepository } from '../../../src/server/postgres/postgres-repository.js';
import { until } from '../../support/builders.js';
import { describePostgres, useDirectories, usePools } from '../support.js';
import { keepingContract } from './keeping-contract.js';
import { runsContract } from './runs-contract.js';
import { useServers } from './support.js';

describe('Runs on one server, over files', () => {
  const directory = useDirectories();
  const world = useServers();
  const startPair = async (options = {}, policies = {}) => {
    const root = directory();
    const repository = new FileChatThreadRepository({ root: () => root, ...policies });
    const server = await world.start({ repository, ...options });
    return [server, server];
  };
  runsContract(world, startPair);
  keepingContract(world, startPair);
});

describePostgres('Runs on two instances, over PostgreSQL', () => {
  const world = useServers();
  const poolOn = usePools();
  const start = (pool, options = {}, policies = {}) =>
    world.start({
      repository: new PostgresChatThreadRepository({ pool, logger: world.logger, ...policies }),
      ...options,
    });
  const startPair = (...settings) => {
    const schema = `s${createId()}`;
    return Promise.all([0, 1].map(() => start(poolOn(schema), ...settings)));
  };
  runsContract(world, startPair);
  keepingContract(world, startPair);

  it('tell nothing to an instance on another schema', async () => {
    const [[one], [other]] = [await startPair(), await startPair()];
    const heard = [];
    await other.repository.subscribe('ann', (threadId) => heard.push(threadId));
    const [device] = [await one.open(), await other.open()];
    await device.conversation.send('Hi');
    (await world.model.next()).say('Hello').end();
    await device.becomes('idle');
    expect(heard).to.eql([]);
  });

  it('go on telling each other once a lost connection is back', async () => {
    const [name, schema] = [createId(), `s${createId()}`];
    const pool = poolOn(schema, { application_name: name });
    const [one, two] = [await start(poolOn(schema)), await start(pool)];
    const [laptop, phone] = [await one.open(), await two.open()];
    const cut = `SELECT pg_terminate_backend(pid) FROM pg_stat_activity
      WHERE application_name = $1 AND query LIKE 'LISTEN threadkeep%' AND query NOT LIKE '%SET%'`;
    await until(async () => (await pool.query(cut, [name])).rowCount > 0);
    await laptop.conversation.send('Hi');
    (await world.model.next()).say('Hello');
    await phone.shows('user: Hi', 'assistant: Hello');
  });
});
