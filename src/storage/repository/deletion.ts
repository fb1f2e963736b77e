import { withLease } from '../../guard/with-lease.js';
import { hasCode } from '../../model/errors.js';
import { hashOf } from '../../model/hash.js';
import { createId } from '../../model/ids.js';
import type { Lease } from '../../model/run-guard.js';
import { FORMAT_VERSION } from '../entries.js';
import { deviceStore } from '../presence.js';
import { RECORDS, USER_RECORDS } from '../records.js';
import { readWithheld, withheldPrefix } from '../withheld.js';
import { clearCurrentThread, getCurrentThread } from './fields.js';
import { allRows } from './listing.js';
import { droppedMark, NAMES } from './names.js';
import type { Scope } from './scope.js';
import { isSynced } from './unsynced.js';

/** How often to cancel again while waiting, since another run may have been first in line. */
const CANCEL_INTERVAL = 100;

export async function deleteThread(
  scope: Scope,
  userId: string,
  threadId: string,
  signal?: AbortSignal,
): Promise<void> {
  await withLease(takeOver(scope, userId, threadId, signal), async () => {
    signal?.throwIfAborted();
    try {
      await bury(scope, userId, threadId);
      await unmark(scope, userId, [threadId]);
    } finally {
      // Also after a failure, since a write can fail once it has taken effect.
      scope.site.bus.post({ type: 'changed', userId, threadId, isDeleted: true });
    }
  });
}

export async function deleteAgent(
  scope: Scope,
  userId: string,
  agentId: string,
  signal?: AbortSignal,
): Promise<void> {
  for (const threadId of await findThreads(scope, userId, agentId)) {
    await deleteThread(scope, userId, threadId, signal);
  }
  // The current thread may hold a draft without having begun.
  const current = await getCurrentThread(scope, userId, agentId).catch(() => undefined);
  if (current && !(await scope.liveRow(userId, current))) {
    await deleteThread(scope, userId, current, signal);
  }
}

export function deleteUser(scope: Scope, userId: string, signal?: AbortSignal): Promise<void> {
  return withUserHalted(scope, userId, signal, async () => {
    if (!(await isSynced(scope, userId))) {
      await releaseAccounts(scope, userId);
      return scope.entryStore.forget(userId);
    }
    for (const threadId of await findThreads(scope, userId)) {
      signal?.throwIfAborted();
      await bury(scope, userId, threadId);
    }
    const rest = await scope.entryStore.readRecords(userId, { prefix: '' });
    await scope.entryStore.write(
      userId,
      rest
        .filter(({ threadId, name }) => threadId !== USER_RECORDS || !name.startsWith(NAMES.sync))
        .map(({ threadId, name }) => ({ kind: 'erase', threadId, prefix: name })),
    );
  });
}

async function releaseAccounts(scope: Scope, userId: string): Promise<void> {
  const device = deviceStore(scope.site);
  for (const name of await findAccounts(scope, userId)) await device.erase(name);
}

/** The names of the records by which the user holds accounts on sync servers. */
export async function findAccounts(scope: Scope, userId: string): Promise<string[]> {
  const holders = await deviceStore(scope.site).readRecords(NAMES.holder);
  return [...holders]
    .filter(([, { value }]) => value === userId || value === hashOf(userId))
    .map(([name]) => NAMES.holder + name);
}

/** Removes a user by `work`, while they have no run. Tells watchers even if it gets only part way. */
export function withUserHalted<T>(
  scope: Scope,
  userId: string,
  signal: AbortSignal | undefined,
  work: () => Promise<T>,
): Promise<T> {
  return withLease(scope.guard.cancelAndAcquireUser(userId, signal), () =>
    work()
      .then((result) => {
        scope.site.bus.post({ type: 'user-removed', userId });
        return result;
      })
      .finally(() => scope.announce(userId)),
  );
}

/** Clears the current thread of each agent for which it is one of `threadIds`. */
export async function unmark(scope: Scope, userId: string, threadIds: string[]): Promise<void> {
  const query = { threadId: USER_RECORDS, prefix: RECORDS.current };
  for (const { name } of await scope.entryStore.readRecords(userId, query)) {
    const agentId = name.slice(RECORDS.current.length);
    // A mark that cannot be read is no reason to keep the thread.
    const current = await getCurrentThread(scope, userId, agentId).catch(() => undefined);
    if (current && threadIds.includes(current)) await clearCurrentThread(scope, userId, agentId);
  }
}

/** The ids of the threads that are here, withheld or not, and of those that retention has left only on a server. */
async function findThreads(scope: Scope, userId: string, agentId?: string): Promise<Set<string>> {
  const rows = await allRows(scope, userId, agentId);
  const marks = await scope.clearStore(userId, USER_RECORDS).readRecords(NAMES.dropped);
  const dropped = [...marks]
    .filter(([, { value }]) => agentId === undefined || value === agentId)
    .map(([quotedId]) => JSON.parse(quotedId) as string);
  const withheld = (await readWithheld(scope.entryStore, userId)).filter(
    (entry) => entry.kind === 'thread' && (agentId === undefined || entry.agentId === agentId),
  );
  return new Set([...[...rows, ...withheld].map(({ threadId }) => threadId), ...dropped]);
}

async function bury(scope: Scope, userId: string, threadId: string): Promise<void> {
  const store = scope.clearStore(userId, threadId);
  const row = await store.readRow();
  const own = scope.clearStore(userId, USER_RECORDS);
  const dropped = await own.readRecord(droppedMark(threadId));
  const epoch = Math.max(row?.epoch ?? 0, dropped?.epoch ?? 0) + 1;
  const tombstone = { kind: 'tombstone', version: FORMAT_VERSION, threadId, epoch } as const;
  const withheld = own.erasure(withheldPrefix(threadId));
  // Retention may have left an old tombstone in the place of a thread that the server still has.
  const writes = dropped
    ? [tombstone, own.erasure(droppedMark(threadId)), withheld]
    : [row?.buried ? store.erasure('') : tombstone, withheld];
  if (await fits(store.write(writes))) return;
  // Deleting is how a visitor makes room, so it must work on a disk with none for a tombstone.
  await scope.entryStore.forget(userId, threadId);
  await store.write([withheld]);
  // Only a sync server, which would give the thread back, cannot do without the tombstone.
  await ((await isSynced(scope, userId)) ? store.write(writes) : fits(store.write(writes)));
}

/** Says whether the disk had room for a write. Rejects with any other failure. */
export function fits(writing: Promise<void>): Promise<boolean> {
  return writing.then(
    () => true,
    (error: unknown) => {
      if (hasCode(error, 'storage-full')) return false;
      throw error;
    },
  );
}

/** Takes a thread's slot, cancelling every run that holds it first. */
async function takeOver(
  { guard }: Scope,
  userId: string,
  threadId: string,
  signal?: AbortSignal,
): Promise<Lease> {
  const runId = createId();
  let lease = await guard.acquire(userId, threadId, runId);
  if (lease) return lease;
  const admitted = guard.acquireAsync(userId, threadId, runId, signal);
  admitted.catch(() => {}); // It is awaited below, but may reject before then.
  while (!lease) {
    await guard.cancel(userId, threadId);
    const pause = new Promise<null>((resolve) => setTimeout(resolve, CANCEL_INTERVAL, null));
    lease = await Promise.race([admitted, pause]);
  }
  return lease;
}
