import { ThreadRunGuard } from '../../src/guard/thread-run-guard.js';
import { createId } from '../../src/model/ids.js';
import { Replica } from '../../src/remote/replica.js';
import { toWire } from '../../src/remote/wire.js';
import { withoutOrigin } from '../../src/server/origin/origin.js';
import { MemoryStore } from '../../src/storage/memory-store.js';
import { NoticeBus } from '../../src/storage/notices.js';
import { plainCodec } from '../../src/storage/codec.js';
import { SiteRepository } from '../../src/storage/repository/site-repository.js';
import { takeReturned } from '../../src/storage/returned.js';
import { ThreadStore } from '../../src/storage/thread-store.js';
import { begin } from '../storage/store-contract.js';
import { lines } from '../support/builders.js';

export const newSite = (entryStore = new MemoryStore()) => ({ entryStore, bus: new NoticeBus() });

/** A device whose rounds the test starts. */
export function newDevice(adapter, userId = 'ann', site = newSite(), audience?) {
  const guard = new ThreadRunGuard({ name: createId(), shared: false });
  const replica = new Replica(site, userId, adapter, guard, audience);
  return {
    site,
    guard,
    replica,
    repository: new SiteRepository(() => site, { guard }),
    /** Takes what waits to go back to a composer. */
    async returned() {
      const taken = [];
      const store = new ThreadStore(site, plainCodec, { userId, threadId: '' });
      await takeReturned(
        store,
        begin('').agentId,
        async (messages) => void taken.push(...messages),
      );
      return lines(taken);
    },
    write: (...writes) => site.entryStore.write(userId, writes),
    sync: (pull = true, isAsked = false) =>
      replica.round({ pull, isAsked, signal: new AbortController().signal }),
    refused: () => replica.differences(),
    turnIds: async (threadId) =>
      (await site.entryStore.readTurns({ userId, threadId })).map(({ id }) => id),
    dump: () => dump(site.entryStore, userId),
  };
}

/** What a user would find in a store, in a form that can be compared. */
export async function dump(entryStore, userId) {
  const { entries } = await entryStore.readChanges(userId, 0, Infinity);
  const content = await Promise.all(
    entries
      .filter(({ kind }) => kind !== 'thread')
      .map(withoutOrigin)
      .map(toWire),
  );
  const keyOf = ({ threadId, kind, id, name }) => JSON.stringify([threadId, kind, id, name]);
  return {
    threads: await entryStore.listThreads(userId, { limit: Infinity }),
    entries: Object.fromEntries(content.map((entry) => [keyOf(entry), entry])),
  };
}
