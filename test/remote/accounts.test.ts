import { expect } from 'chai';
import { markPresent } from '../../src/storage/presence.js';
import { begin, turn } from '../storage/store-contract.js';
import { rejection } from '../support/builders.js';
import { localServer } from './local-server.js';
import { dump, newDevice, newSite } from './support.js';

describe('The users of one device', () => {
  let server, site, ann;
  const open = async (userId, { cookies = true } = {}) => {
    await markPresent(site, userId, 'agent', 'opened');
    const audience = { agentId: 'agent', reliesOnCookies: () => cookies };
    return newDevice(server.adapter, userId, site, audience);
  };
  const threadsOf = async (entryStore, userId) =>
    (await dump(entryStore, userId)).threads.map(({ threadId }) => threadId);
  const halts = async (round) => expect((await rejection(round)).code).to.equal('unauthorized');

  beforeEach(async () => {
    [server, site] = [localServer(), newSite()];
    await server.site.entryStore.write('ann', [begin('hers'), turn('hers', 'a', null, 1)]);
    await server.site.entryStore.write('bob', [begin('his'), turn('his', 'b', null, 1)]);
  });

  describe('once one of them is forgotten', () => {
    beforeEach(async () => {
      ann = await open('ann');
      await ann.sync();
      await ann.repository.forgetUser('ann');
    });

    for (const next of ['anonymous', 'guest-7', 'bob']) {
      it(`give ${next} nothing while her cookie lasts`, async () => {
        await halts((await open(next)).sync(true, true));
        expect(await threadsOf(site.entryStore, next)).to.eql([]);
      });
    }

    it('do not fetch her threads again for a tab that is still open', async () => {
      server.requests.length = 0;
      await halts(ann.sync());
      expect([await threadsOf(site.entryStore, 'ann'), server.requests]).to.eql([[], []]);
    });

    it('never take the next user’s account for hers, even in a tab that reloads', async () => {
      server.user = 'bob';
      await halts(ann.sync(true, true));
      await halts((await open('ann')).sync());
      await (await open('bob')).sync();
      expect(await threadsOf(site.entryStore, 'ann')).to.eql([]);
      expect(await threadsOf(site.entryStore, 'bob')).to.eql(['his']);
    });

    it('bring her threads back when she signs in again', async () => {
      await (await open('ann')).sync();
      expect(await threadsOf(site.entryStore, 'ann')).to.eql(['hers']);
    });

    it('do not name her anywhere', async () => {
      const records = await site.entryStore.readRecords('', { prefix: '' });
      expect(JSON.stringify(records)).not.to.include('"ann"');
    });

    it('free her id and her account once she is deleted as well', async () => {
      await ann.repository.deleteUser('ann');
      await (await open('ann@new')).sync();
      server.user = 'bob';
      await (await open('ann')).sync();
      expect(await threadsOf(site.entryStore, 'ann@new')).to.eql(['hers']);
      expect(await threadsOf(site.entryStore, 'ann')).to.eql(['his']);
    });
  });

  it('take back from the guest what a page synced before it named its user', async () => {
    const guest = await open('anonymous');
    await guest.sync();
    await guest.write(turn('hers', 'typed', 'a', 2), begin('own'));
    ann = await open('ann');
    await ann.sync();
    expect(await ann.turnIds('hers')).to.eql(['a', 'typed']);
    await halts((await open('anonymous')).sync());
    expect(await threadsOf(site.entryStore, 'anonymous')).to.eql(['own']);
  });

  it('go on syncing as the guest on a site that never names its users', async () => {
    const guest = await open('anonymous');
    await guest.sync();
    await guest.repository.forgetUser('anonymous');
    await halts(guest.sync());
    server.user = 'bob';
    await (await open('anonymous')).sync();
    expect(await threadsOf(site.entryStore, 'anonymous')).to.eql(['his']);
  });

  it('send nothing unasked by cookie once another has opened the agent', async () => {
    ann = await open('ann');
    await ann.sync();
    await open('bob');
    server.requests.length = 0;
    await halts(ann.sync());
    expect(server.requests).to.eql([]);
    await ann.sync(true, true);
    await ann.sync();
  });

  it('sync side by side, each with credentials of their own', async () => {
    const [hers, his] = [
      await open('ann', { cookies: false }),
      await open('bob', { cookies: false }),
    ];
    await hers.sync();
    server.user = 'bob';
    await his.sync();
    expect(await threadsOf(site.entryStore, 'ann')).to.eql(['hers']);
    expect(await threadsOf(site.entryStore, 'bob')).to.eql(['his']);
  });
});
