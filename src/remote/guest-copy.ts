import { withLease } from '../guard/with-lease.js';
import type { IThreadRunGuard } from '../model/run-guard.js';
import { DEFAULT_USER_ID } from '../model/thread.js';
import { isLocal } from '../storage/entries.js';
import { accountUserId, isUnnamed } from '../storage/guest.js';
import { RECORDS, USER_RECORDS } from '../storage/records.js';
import { NAMES } from '../storage/repository/names.js';
import type { Site } from '../storage/site.js';
import { eachChange, readWholeThread } from './pages.js';
import { progressNote } from './progress.js';
import { readUnsent } from './unsent.js';

/** The user's own records that go with their threads. */
const MOVED = [RECORDS.current, RECORDS.returned, RECORDS.left, NAMES.dropped];

/**
 * A page that syncs before it has named its user stores that user's threads under no name. Once
 * the account has proved to be `userId`'s, they move there.
 */
export async function reclaimGuestCopy(
  site: Site,
  guard: IThreadRunGuard,
  serverId: string,
  { userId, account }: { readonly userId: string; readonly account: string },
): Promise<void> {
  if (isUnnamed(userId)) return;
  const { entryStore } = site;
  const unnamed = accountUserId(serverId, account);
  if ((await entryStore.readRecords(unnamed, { threadId: USER_RECORDS, prefix: '' })).length > 0) {
    await moving(site, guard, [unnamed, userId], () => moveAll(site, unnamed, userId));
  }
  const guest = DEFAULT_USER_ID;
  const note = progressNote(entryStore, guest, serverId);
  if ((await note.read())?.account !== account) return;
  await moving(site, guard, [guest, userId], async () => {
    const progress = await note.read();
    if (progress?.account !== account) return;
    const threadIds = new Set<string>();
    for await (const { threadId } of eachChange(entryStore, guest)) threadIds.add(threadId);
    // A thread that never reached the account is the guest's own.
    for (const { kind, threadId } of await readUnsent(entryStore, guest, progress)) {
      if (kind === 'thread') threadIds.delete(threadId);
    }
    for (const threadId of threadIds) await moveThread(site, guest, userId, threadId);
    await entryStore.write(guest, [{ kind: 'erase', threadId: USER_RECORDS, prefix: note.name }]);
  });
}

/** Runs `work` while the first user has no run, and then tells both users' pages. */
export function moving(
  { bus }: Site,
  guard: IThreadRunGuard,
  userIds: readonly [from: string, to: string],
  work: () => Promise<void>,
): Promise<void> {
  return withLease(guard.cancelAndAcquireUser(userIds[0]), work).finally(() => {
    for (const userId of userIds) bus.post({ type: 'changed', userId });
  });
}

/** Moves all that a user has, deletions and drafts included. It can be repeated after a crash. */
export async function moveAll(site: Site, from: string, to: string): Promise<void> {
  const { entryStore } = site;
  const records = await entryStore.readRecords(from, { prefix: '' });
  const threadIds = new Set(records.map(({ threadId }) => threadId));
  for await (const { threadId } of eachChange(entryStore, from)) threadIds.add(threadId);
  threadIds.delete(USER_RECORDS);
  for (const threadId of threadIds) await moveThread(site, from, to, threadId);
  const own = records.filter(
    ({ threadId, name }) => threadId === USER_RECORDS && MOVED.some((at) => name.startsWith(at)),
  );
  await entryStore.write(to, own);
  await entryStore.forget(from);
}

/** Moves the threads that were begun, or first typed in, at `since` or later. */
export async function moveSince(site: Site, from: string, to: string, since: number) {
  const { entryStore } = site;
  const records = await entryStore.readRecords(from, { prefix: '' });
  const moved = new Set<string>();
  for (const threadId of new Set(records.flatMap(({ threadId }) => threadId || []))) {
    const row = await entryStore.readThread({ userId: from, threadId });
    const isOld = row
      ? row.buried || row.createdAt < since
      : records.some((record) => record.threadId === threadId && record.at < since);
    if (isOld) continue;
    await moveThread(site, from, to, threadId);
    moved.add(threadId);
  }
  const current = records.filter(
    ({ name, payload }) =>
      name.startsWith(RECORDS.current) && moved.has((payload.data as { value: string }).value),
  );
  await entryStore.write(to, current);
}

async function moveThread({ entryStore }: Site, from: string, to: string, threadId: string) {
  const records = await entryStore.readRecords(from, { threadId, prefix: '' });
  const synced = await readWholeThread(entryStore, from, threadId);
  await entryStore.write(to, [...synced, ...records.filter(isLocal)]);
  await entryStore.forget(from, threadId);
}
