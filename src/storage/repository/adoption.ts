import { keyOf, type Entry, type RecordEntry, type TurnEntry } from '../entries.js';
import { RECORDS, USER_RECORDS } from '../records.js';
import { WITHHELD } from '../withheld.js';
import { withUserHalted } from './deletion.js';
import { allRows } from './listing.js';
import { NAMES } from './names.js';
import type { Scope } from './scope.js';
import { isSynced } from './unsynced.js';

/** The user's own records that go with their threads. */
const MOVED = [RECORDS.current, RECORDS.returned, RECORDS.left, WITHHELD];

export async function adoptThreads(
  scope: Scope,
  userId: string,
  fromUserId: string,
  signal?: AbortSignal,
): Promise<string[]> {
  if (userId === fromUserId) return [];
  const { entryStore } = scope;
  return withUserHalted(scope, fromUserId, signal, async () => {
    const threadIds = (await allRows(scope, fromUserId)).map(({ threadId }) => threadId);
    // A draft or a queued message may belong to a thread that has not begun.
    const records = await entryStore.readRecords(fromUserId, { prefix: '' });
    const sources = new Set([...threadIds, ...records.map(({ threadId }) => threadId)]);
    sources.delete(USER_RECORDS);
    try {
      for (const threadId of sources) {
        signal?.throwIfAborted();
        await moveThread(scope, userId, fromUserId, threadId);
      }
      const marks = records.filter(
        ({ threadId, name }) =>
          threadId === USER_RECORDS && MOVED.some((prefix) => name.startsWith(prefix)),
      );
      if (marks.length > 0) await entryStore.write(userId, marks);
      const left = scope.clearStore(fromUserId, USER_RECORDS);
      await ((await isSynced(scope, fromUserId))
        ? left.write(MOVED.map((prefix) => left.erasure(prefix)))
        : entryStore.forget(fromUserId));
    } finally {
      scope.announce(userId);
    }
    return threadIds;
  });
}

/**
 * Copies, then forgets. A receipt is written with the copy, so that a repeat after a crash between
 * the two neither queues a sent message again nor brings back a thread that was since deleted.
 */
async function moveThread(scope: Scope, userId: string, fromUserId: string, threadId: string) {
  const { entryStore } = scope;
  const own = scope.clearStore(userId, USER_RECORDS);
  const receipt = NAMES.adopted + JSON.stringify([fromUserId, threadId]);
  const [row, target, turns, records, earlier] = await Promise.all([
    scope.liveRow(fromUserId, threadId),
    scope.clearStore(userId, threadId).readRow(),
    entryStore.readTurns({ userId: fromUserId, threadId }),
    entryStore.readRecords(fromUserId, { threadId, prefix: '' }),
    own.readRecord(receipt),
  ]);
  const stamp = (entry: TurnEntry | RecordEntry) => `${keyOf(entry)}@${entry.at}`;
  const content = [...turns, ...records];
  const copied = new Set(earlier?.value as string[] | undefined);
  if (!earlier || content.some((entry) => !copied.has(stamp(entry)))) {
    const entries: Entry[] = content.filter(
      (entry) => entry.kind === 'turn' || !copied.has(stamp(entry)),
    );
    if (row) {
      const { updatedAt, headId, buried, ...start } = row;
      entries.unshift({ ...start, kind: 'thread' });
    }
    await entryStore.write(userId, [
      // A sealed payload is bound to neither user nor epoch, so it moves unopened.
      ...entries.map((entry) => ({ ...entry, epoch: target?.epoch ?? 0 })),
      await own.recordEntry(0, receipt, { value: content.map(stamp) }, { local: true }),
    ]);
  }
  await entryStore.forget(fromUserId, threadId);
  await own.write([own.erasure(receipt)]);
}
