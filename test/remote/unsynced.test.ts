import { expect } from 'chai';
import { plainCodec } from '../../src/storage/codec.js';
import { ThreadStore } from '../../src/storage/thread-store.js';
import { begin, turn } from '../storage/store-contract.js';
import { question } from '../support/builders.js';
import { localServer } from './local-server.js';
import { newDevice } from './support.js';

const NONE = { turns: 0, queued: 0, drafts: 0, answering: false, edited: false, deleted: false };
const IDS = ['answering', 'deleted', 'draft', 'pinned', 'queued', 'safe', 'turn'];

describe('What only one device has', () => {
  let server, device;
  const putLocal = (threadId, name) =>
    new ThreadStore(device.site, plainCodec, { userId: 'ann', threadId }).putRecord(
      name,
      { input: [question('Words')] },
      { local: true },
    );
  const retain = async () =>
    (await device.repository.applyRetention('ann', { maxThreads: 0 })).map(({ id }) => id).sort();

  beforeEach(async () => {
    server = localServer({ maxBodyBytes: 20_000 });
    device = newDevice(server.adapter);
    await server.site.entryStore.write('ann', [begin('pulled'), turn('pulled', 'a', null, 1)]);
    for (const id of IDS) await device.write(begin(id), turn(id, 'a', null, 1));
    await device.sync();
  });

  async function change() {
    await putLocal('answering', 'open');
    await device.repository.deleteThread('ann', 'deleted');
    await putLocal('draft', 'unsent/composer/1');
    await device.repository.pinThread('ann', 'pinned', false);
    await putLocal('queued', 'outbox/1');
    await device.write(turn('turn', 'b', 'a', 2));
  }

  it('is nothing once all has synced', async () => {
    expect(await device.repository.getUnsynced('ann')).to.eql([]);
  });

  it('is told beforehand, and by forgetUser, which leaves nothing', async () => {
    await change();
    const expected = [
      { ...NONE, threadId: 'answering', answering: true },
      { ...NONE, threadId: 'deleted', deleted: true },
      { ...NONE, threadId: 'draft', drafts: 1 },
      { ...NONE, threadId: 'pinned', edited: true },
      { ...NONE, threadId: 'queued', queued: 1 },
      { ...NONE, threadId: 'turn', turns: 1 },
    ];
    expect(await device.repository.getUnsynced('ann')).to.eql(expected);
    expect(await device.repository.forgetUser('ann')).to.eql(expected);
    expect(await device.dump()).to.eql({ threads: [], entries: {} });
    expect(await device.site.entryStore.readRecords('ann', { prefix: '' })).to.eql([]);
  });

  it('is spared by retention until it has synced', async () => {
    await change();
    expect(await retain()).to.eql(['pulled', 'safe']);
    await device.sync();
    expect(await retain()).to.eql(['pinned', 'turn']);
  });

  it('includes what the server has refused', async () => {
    const payload = { data: { input: [question('x'.repeat(30_000))] } };
    await device.write({ ...turn('turn', 'big', 'a', 2), payload });
    await device.sync();
    const unsynced = await device.repository.getUnsynced('ann');
    expect(unsynced.map(({ threadId }) => threadId)).to.eql(['turn']);
    expect(await retain()).not.to.include('turn');
  });
});
