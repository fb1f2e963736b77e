import { expect } from 'chai';
import { progressNote } from '../../src/remote/progress.js';
import { MemoryStore } from '../../src/storage/memory-store.js';
import { NoticeBus } from '../../src/storage/notices.js';
import { withFallback } from '../../src/storage/site.js';
import { begin, turn } from '../storage/store-contract.js';
import { localServer } from './local-server.js';
import { newDevice } from './support.js';

describe('A thread in memory that the server is owed whole', () => {
  it('is sent as the disk has it', async () => {
    const server = localServer();
    const site = withFallback(new MemoryStore(), new NoticeBus());
    const { replica, write, sync } = newDevice(server.adapter, 'ann', site);
    const ref = { userId: 'ann', threadId: 't' };
    const stored = [begin('t'), turn('t', 'a', null, 1)];
    await write(...stored);
    await sync();
    const move = { cause: { code: 'storage' }, row: await site.entryStore.readThread(ref) };
    await site.fallback.move(ref, move, [...stored, turn('t', 'b', 'a', 2)]);
    const owing = { ...(await replica.progress()), owed: [{ threadId: 't', offset: 0 }] };
    await progressNote(site.entryStore, 'ann', server.adapter.id).write(owing);
    await sync();
    expect((await server.site.entryStore.readTurns(ref)).map(({ id }) => id)).to.eql(['a']);
  });
});
