import { expect } from 'chai';
import { createId } from '../../../src/model/ids.js';
import { messagesOf } from '../../../src/model/turn.js';
import { PostgresChatThreadRepository } from '../../../src/server/postgres/postgres-repository.js';
import { lines, until } from '../../support/builders.js';
import { describePostgres, usePools } from '../support.js';
import { useServers } from './support.js';

describePostgres('A reply on a pool of one', () => {
  const world = useServers();
  const poolOn = usePools();
  let name, admin, repository, device, reply;

  beforeEach(async () => {
    name = `s${createId()}`;
    admin = poolOn(name);
    const pool = poolOn(name, { max: 1, application_name: name }).on('error', () => {});
    repository = new PostgresChatThreadRepository({ pool, logger: world.logger });
    device = await (await world.start({ repository })).open();
    await device.conversation.send('Hi');
    (reply = await world.model.next()).say('Hel');
    await device.shows('user: Hi', 'assistant: Hel');
  });

  async function stored() {
    const read = async () => (await repository.getThread('ann', 'thread')).turns;
    await until(async () => (await read().catch(() => [])).length > 0, 20_000);
    const turns = await read();
    return [turns[0].finishReason, ...lines(messagesOf(turns))];
  }

  it('goes on to its end when every connection is cut', async () => {
    const cut = `SELECT pg_terminate_backend(pid, 5000) FROM pg_stat_activity WHERE application_name = $1`;
    await admin.query(cut, [name]);
    reply.say('lo');
    await device.shows('user: Hi', 'assistant: Hello');
    reply.end();
    expect(await stored()).to.eql(['stop', 'user: Hi', 'assistant: Hello']);
  }).timeout(30_000);

  it('is interrupted, and not stopped, when its lease cannot be renewed', async () => {
    await admin.query('ALTER TABLE threadkeep_leases ADD CHECK (false) NOT VALID');
    reply.say('lo');
    expect(await stored()).to.eql(['interrupted', 'user: Hi', 'assistant: Hello']);
  }).timeout(30_000);
});
