// A new thread takes the id that its backend gives it, before the backend has any of its messages.
import type { AgentThread } from '../../agent/admission.js';
import type { RecordEntry } from '../../storage/entries.js';
import { holdsOriginals, RECORDS } from '../../storage/records.js';
import type { ThreadStore } from '../../storage/thread-store.js';
import { asks } from '../../transcript/refused-files.js';

/** Left under the old id. `value`: the new one. */
const MOVED = `${RECORDS.moved}to`;

export const NAMED = `${RECORDS.history}named`;

/** Whether the backend may know the thread by the id that it has. A greeting does not tell it. */
export async function isNamed(store: ThreadStore): Promise<boolean> {
  const [records, isOpen] = await Promise.all([
    store.readRecords(RECORDS.history),
    store.readRecord(RECORDS.open),
  ]);
  return records.size > 0 || isOpen !== undefined || (await store.readTurns()).some(asks);
}

/** For an id that the host has given. */
export function markNamed(store: ThreadStore): Promise<void> {
  return store.putBookmark(NAMED, true);
}

export async function readNewId(store: ThreadStore): Promise<string | undefined> {
  return (await store.readRecord(MOVED))?.value as string | undefined;
}

/** Takes along what the thread has so far: a greeting, its drafts and its queue. */
export async function moveThread({ store: from, agentId }: AgentThread, to: ThreadStore) {
  const { userId, threadId } = from.ref;
  const newId = to.ref.threadId;
  const row = await to.readWritableRow();
  const epoch = row?.epoch ?? 0;
  const named = await to.recordEntry(epoch, NAMED, {}, { local: true });
  if (newId === threadId) return to.write([named]);

  // Each entry is sealed to its place, so it has to be opened and written anew.
  const copy = async (entry: RecordEntry) => {
    const options = { local: entry.local, original: holdsOriginals(entry.name) };
    return to.recordEntry(epoch, entry.name, await from.decode(entry), options);
  };
  const turns = await from.readTurns();
  const records = await from.entryStore.readRecords(userId, { threadId, prefix: '' });
  await to.write([
    ...to.beginning(row, agentId),
    ...(await Promise.all([
      ...turns.map((turn) => to.turnEntry(epoch, turn)),
      ...records.map(copy),
    ])),
    named,
    // In the same write, so that a crash cannot leave a queue to be sent from both.
    from.erasure(''),
  ]);
  from.post({ type: 'moved', to: newId });
  await from.entryStore.forget(userId, threadId);
  await from.putBookmark(MOVED, newId);
  to.post({ type: 'changed' });
}
