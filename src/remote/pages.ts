import type { EntryStore, Changes } from '../storage/entry-store.js';
import { isLocal, type Entry } from '../storage/entries.js';
import type { ThreadOffset } from './adapter.js';
import { MAX_ENTRIES, weigh } from './wire.js';

/** Under the 1 MB that proxies commonly allow a request. A larger entry travels alone. */
export const PAGE_BYTES = 512 * 1024;

export interface PageOptions {
  readonly limit?: number;
  readonly bytes?: number;
  /** Entries that will not be sent, and so weigh nothing. */
  readonly skip?: (entry: Entry) => boolean;
}

/** The next changes that fit in one message. There are none only at the end. */
export async function readChangesPage(
  entryStore: EntryStore,
  userId: string,
  cursor: number,
  options: PageOptions = {},
): Promise<Changes> {
  const changes = await entryStore.readChanges(userId, cursor, options.limit ?? MAX_ENTRIES);
  const limit = countFitting(changes.entries, options);
  if (limit === changes.entries.length) return changes;
  // Only the store knows the cursor that lies between two entries.
  return readChangesPage(entryStore, userId, cursor, { ...options, limit });
}

/** Every change after `cursor`, oldest first. */
export async function* eachChange(entryStore: EntryStore, userId: string, cursor = 0) {
  for (;;) {
    const changes = await entryStore.readChanges(userId, cursor, MAX_ENTRIES);
    if (changes.entries.length === 0) return;
    yield* changes.entries;
    cursor = changes.cursor;
  }
}

/** The next part of all that syncs of one thread. There is none only at the end. */
export async function readThreadPage(
  entryStore: EntryStore,
  userId: string,
  { threadId, offset }: ThreadOffset,
  options: PageOptions = {},
): Promise<Entry[]> {
  const rest = (await readWholeThread(entryStore, userId, threadId)).slice(offset);
  const page = rest.slice(0, options.limit ?? MAX_ENTRIES);
  return page.slice(0, countFitting(page, options));
}

export async function readWholeThread(entryStore: EntryStore, userId: string, threadId: string) {
  const row = await entryStore.readThread({ userId, threadId });
  if (!row) return [];
  const { version, epoch } = row;
  const deletions = epoch > 0 ? [{ kind: 'tombstone', version, threadId, epoch } as const] : [];
  if (row.buried) return deletions;
  const { headId, updatedAt, buried, ...start } = row;
  const turns = await entryStore.readTurns({ userId, threadId });
  const records = await entryStore.readRecords(userId, { threadId, prefix: '' });
  const synced = records.filter((record) => !isLocal(record));
  return [...deletions, { kind: 'thread', ...start } as const, ...turns, ...synced];
}

function countFitting(entries: readonly Entry[], { bytes = PAGE_BYTES, skip }: PageOptions) {
  let total = 0;
  const over = entries.findIndex((entry) => !skip?.(entry) && (total += weigh(entry)) > bytes);
  return over < 0 ? entries.length : Math.max(over, 1);
}
