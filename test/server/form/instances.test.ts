import { expect } from 'chai';
import { createId } from '../../../src/model/ids.js';
import { PostgresChatThreadRepository } from '../../../src/server/postgres/postgres-repository.js';
import { until } from '../../support/builders.js';
import { describePostgres, usePools } from '../support.js';
import { formHandler, scriptedClient, visitor, watch } from './support.js';

describePostgres('form handlers on two instances', () => {
  const handlers = [];
  // Before the pools end, which their runs still need.
  afterEach(() => Promise.all(handlers.splice(0).map((handler) => handler.close())));
  const openPool = usePools();
  let client, here, there, runs;

  beforeEach(() => {
    const schema = `s${createId()}`;
    const tools = [{ name: 'pay', needsApproval: true, execute: () => ++runs }];
    [client, runs] = [scriptedClient(), 0];
    [here, there] = [0, 1].map(() => {
      const repository = new PostgresChatThreadRepository({ pool: openPool(schema) });
      handlers.push(formHandler({ repository, client, tools }));
      return visitor(handlers.at(-1));
    });
  });

  it('admit one run, which the other streams and stops', async () => {
    const [postHere, postThere] = [await here.form(), await there.form()];
    await postHere({ UserMessage: 'One' });
    const reply = (await client.next()).say('Far');
    expect((await postThere({ ...postHere.fields, UserMessage: 'One' })).status).to.equal(303);
    const refused = await postThere({ UserMessage: 'Two' });
    expect(refused.status).to.equal(409);
    const page = watch(refused);
    await page.shows('Far');
    reply.say(' away');
    await page.shows('> away<');
    await postThere({ ThreadAction: 'stop' });
    await until(() => reply.signal.aborted);
    expect(await page.done).to.include('The reply was stopped.');
    expect(client.replies).to.have.length(1);
  });

  it('run a tool once when both are told to approve it', async () => {
    const posts = [await here.form(), await there.form()];
    await posts[0]({ UserMessage: 'Pay' });
    (await client.next()).call('c', 'pay').end();
    await there.page('?thread=t');
    await Promise.all(posts.map((post) => post({ BlockAction: 'approve:c' })));
    (await client.next()).say('Paid').end();
    expect(await there.page('?thread=t')).to.include('Paid');
    expect([runs, client.replies.length]).to.eql([1, 2]);
  });
});
