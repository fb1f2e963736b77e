import type { EntryStore } from '../storage/entry-store.js';
import type { Entry, RecordEntry } from '../storage/entries.js';
import { fingerprint } from '../storage/fingerprint.js';
import { isTicket, RECORDS } from '../storage/records.js';
import { setAside } from '../storage/returned.js';
import { eachChange } from './pages.js';
import type { Progress } from './progress.js';

/** The entries that were written on this device, and that no server is known to have had. */
export async function readUnsent(
  entryStore: EntryStore,
  userId: string,
  { pushed, pushedBeforeReset = 0, pulled }: Progress,
): Promise<Entry[]> {
  const theirs = new Set(pulled);
  const unsent: Entry[] = [];
  for await (const entry of eachChange(entryStore, userId, Math.max(pushed, pushedBeforeReset))) {
    if (!theirs.has(fingerprint(entry))) unsent.push(entry);
  }
  return unsent;
}

/** The records that save what only this device holds of threads that are about to be cleared. */
export async function rescueUnsent(
  entryStore: EntryStore,
  userId: string,
  progress: Progress,
  threadIds: readonly string[],
): Promise<RecordEntry[]> {
  const rescued: RecordEntry[] = [];
  const agents = new Map<string, string>();
  for (const threadId of threadIds) {
    const row = await entryStore.readThread({ userId, threadId });
    if (!row || row.buried) continue;
    agents.set(threadId, row.agentId);
    // In the order that a message moves through them, so that one on its way is not missed.
    for (const prefix of [RECORDS.unsent, RECORDS.draft, RECORDS.outbox, RECORDS.open]) {
      const records = await entryStore.readRecords(userId, { threadId, prefix });
      const written = records.filter(({ name }) => !isTicket(name));
      rescued.push(...written.map((record) => setAside(record, row.agentId)));
    }
  }
  for (const entry of agents.size > 0 ? await readUnsent(entryStore, userId, progress) : []) {
    const agentId = agents.get(entry.threadId);
    if (agentId !== undefined && entry.kind === 'turn') rescued.push(setAside(entry, agentId));
  }
  return rescued;
}
