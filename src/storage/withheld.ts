// A cached thread that its backend has denied must be out of every view, yet the denial may pass.
// If it holds anything unsent, its entries wait unopened among the user's own records.
import type { JsonValue } from '../model/json.js';
import type { EntryStore } from './entry-store.js';
import { FORMAT_VERSION, type RecordEntry, type ThreadEntry, type TurnEntry } from './entries.js';
import { RECORDS, USER_RECORDS } from './records.js';

export type HeldEntry = ThreadEntry | TurnEntry | RecordEntry;

export const WITHHELD = `${RECORDS.history}withheld/`;

/** Quoted, since records are erased by prefix and one thread's id may begin another's. */
export const withheldPrefix = (threadId: string) => WITHHELD + JSON.stringify(threadId);

/** All that is stored of a live thread, in an order in which it can be written again. */
export async function readEntries(entryStore: EntryStore, userId: string, threadId: string) {
  const [row, turns, records] = await Promise.all([
    entryStore.readThread({ userId, threadId }),
    entryStore.readTurns({ userId, threadId }),
    entryStore.readRecords(userId, { threadId, prefix: '' }),
  ]);
  if (!row || row.buried) return records as HeldEntry[];
  const { updatedAt, headId, buried, revision, extensions, ...start } = row;
  return [{ ...start, kind: 'thread' }, ...turns, ...records] as HeldEntry[];
}

export function wrap(entry: HeldEntry, index: number): RecordEntry {
  const { files, ...payload } = 'payload' in entry ? entry.payload : { files: undefined };
  const value = 'payload' in entry ? { ...entry, payload } : entry;
  return {
    kind: 'record',
    version: FORMAT_VERSION,
    threadId: USER_RECORDS,
    epoch: 0,
    name: withheldPrefix(entry.threadId) + String(index).padStart(8, '0'),
    at: Date.now(),
    local: true,
    payload: { data: { value: value as unknown as JsonValue }, ...(files && { files }) },
  };
}

/** The entries that wait for one thread, or for all. */
export async function readWithheld(entryStore: EntryStore, userId: string, threadId?: string) {
  const prefix = threadId === undefined ? WITHHELD : withheldPrefix(threadId);
  const records = await entryStore.readRecords(userId, { threadId: USER_RECORDS, prefix });
  return records.map(({ payload: { data, files } }): HeldEntry => {
    const entry = (data as unknown as { value: HeldEntry }).value;
    return files && 'payload' in entry ? { ...entry, payload: { ...entry.payload, files } } : entry;
  });
}
