import { withLease } from '../../guard/with-lease.js';
import { ThreadkeepError } from '../../model/errors.js';
import { createId } from '../../model/ids.js';
import type { ChatThreadSummary, RetentionOptions, StorageUsage } from '../../model/repository.js';
import type { LiveThreadRow } from '../entries.js';
import { RECORDS, USER_RECORDS } from '../records.js';
import { unmark } from './deletion.js';
import { allRows, readPins, summarize } from './listing.js';
import { droppedMark } from './names.js';
import type { Scope } from './scope.js';
import { countUnreceived, isDraft, isSynced, readUnpushed } from './unsynced.js';

const DAY = 24 * 60 * 60 * 1000;

export async function getUsage(scope: Scope, userId: string): Promise<StorageUsage> {
  const threads = (await allRows(scope, userId)).length;
  const space = await askBrowser(scope, async (storage) => {
    const { usage, quota } = await storage.estimate();
    return { usage, quota, persisted: await storage.persisted() };
  });
  return { threads, ...space };
}

export async function requestPersistence(scope: Scope): Promise<boolean> {
  return (await askBrowser(scope, (storage) => storage.persist())) ?? false;
}

export async function applyRetention(
  scope: Scope,
  userId: string,
  { maxAgeDays = Infinity, maxThreads = Infinity, agentId, signal }: RetentionOptions,
): Promise<ChatThreadSummary[]> {
  // `null` and '' compare as zero, which would drop everything.
  if (![maxAgeDays, maxThreads].every((limit) => typeof limit === 'number' && limit >= 0)) {
    throw new ThreadkeepError('invalid', 'maxAgeDays and maxThreads are numbers, zero or more.');
  }
  const oldest = Date.now() - maxAgeDays * DAY;
  const pins = await readPins(scope, userId);
  const expired = (await allRows(scope, userId, agentId))
    .filter(({ threadId }) => !pins.has(threadId))
    .filter(({ updatedAt }, index) => index >= maxThreads || updatedAt < oldest);
  const unpushed = await findUnpushed(scope, userId);
  const dropped: ChatThreadSummary[] = [];
  for (const row of expired.filter(({ threadId }) => !unpushed.has(threadId))) {
    // A rejection would leave the caller unaware of what has gone already.
    if (signal?.aborted && dropped.length > 0) break;
    signal?.throwIfAborted();
    const summary = await apartFromSync(scope, userId, async () => {
      const lease = await scope.guard.acquire(userId, row.threadId, createId());
      return lease && withLease(lease, () => dropIfIdle(scope, userId, row));
    });
    if (summary) dropped.push(summary);
  }
  return dropped;
}

/** Sync takes no thread's lock, and a deletion that it stored meanwhile would be dropped too. */
async function apartFromSync<T>(scope: Scope, userId: string, work: () => Promise<T>): Promise<T> {
  if (!(await isSynced(scope, userId))) return work();
  return withLease(scope.guard.acquireAsync(userId, USER_RECORDS, createId()), work);
}

async function dropIfIdle(scope: Scope, userId: string, { threadId, updatedAt }: LiveThreadRow) {
  const row = await scope.liveRow(userId, threadId);
  if (row?.updatedAt !== updatedAt) return undefined;
  const summary = await summarize(scope, userId, row);
  if (summary.pinned || summary.answering) return undefined;
  if (await holdsOnlyCopy(scope, userId, threadId)) return undefined;
  if (await isSynced(scope, userId)) {
    const own = scope.clearStore(userId, USER_RECORDS);
    const mark = { value: row.agentId, epoch: row.epoch };
    await own.putRecord(droppedMark(threadId), mark, { local: true });
  }
  await scope.entryStore.forget(userId, threadId);
  // If it is begun again, that must be in its present epoch, or other devices would drop it.
  if (row.epoch > 0) {
    const { version, epoch } = row;
    await scope.entryStore.write(userId, [{ kind: 'tombstone', version, threadId, epoch }]);
  }
  await unmark(scope, userId, [threadId]);
  scope.announce(userId, threadId);
  return summary;
}

/** Whether something in the thread is still on its way to a server, or has yet to be sent. */
async function holdsOnlyCopy(scope: Scope, userId: string, threadId: string): Promise<boolean> {
  const records = await scope.entryStore.readRecords(userId, { threadId, prefix: '' });
  const names = records.map(({ name }) => name);
  if (names.some((name) => isDraft(name) || name.startsWith(RECORDS.outbox))) return true;
  const isCache = names.some((name) => name.startsWith(RECORDS.history));
  if (isCache && (await countUnreceived(scope, userId, threadId)) > 0) return true;
  return (await findUnpushed(scope, userId)).has(threadId);
}

/** For a user who does not sync there are none, since the host means to drop the only copy. */
async function findUnpushed(scope: Scope, userId: string): Promise<Set<string>> {
  const changes = (await isSynced(scope, userId)) ? await readUnpushed(scope, userId) : [];
  return new Set(changes.map(({ threadId }) => threadId));
}

/** The storage manager is missing on plain HTTP, and refuses in a sandboxed frame. */
async function askBrowser<T>({ site }: Scope, ask: (storage: StorageManager) => Promise<T>) {
  try {
    return site.database === undefined ? undefined : await ask(navigator.storage);
  } catch {
    return undefined;
  }
}
