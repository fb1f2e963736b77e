import type { ErrorInfo } from '../model/errors.js';
import type { EntryStore } from '../storage/entry-store.js';
import type { Entry } from '../storage/entries.js';
import { fingerprint } from '../storage/fingerprint.js';
import { PAGE_BYTES, readChangesPage, readThreadPage } from './pages.js';
import { advance, withRefusals, type Progress, type SyncRefusal } from './progress.js';
import { weigh } from './wire.js';

/** Room for a request's fields other than its entries. */
const ENVELOPE_BYTES = 1024;

/** The `keyId` of what `deviceProtector` seals. */
const DEVICE_KEY = 'device';

const DEVICE_ONLY: ErrorInfo = {
  code: 'unsupported',
  detail: 'A thread that is encrypted with this device’s own key cannot be synced.',
};

export interface Outgoing {
  readonly entries: readonly Entry[];
  /** How many entries were looked at to find these. None means that nothing is left to send. */
  readonly scanned: number;
  /** The progress once the server has the entries. */
  readonly progress: Progress;
}

/** The next entries to send: of a thread that is owed whole, or else of the local changes. */
export async function readOutgoing(
  entryStore: EntryStore,
  userId: string,
  before: Progress,
  limit: number,
): Promise<Outgoing> {
  const room = (before.maxBytes ?? Infinity) - ENVELOPE_BYTES;
  const [owed] = before.owed;
  const pulled = new Set(owed ? [] : before.pulled);
  const skip = (entry: Entry) => pulled.has(fingerprint(entry));
  const options = { limit, skip, bytes: Math.min(PAGE_BYTES, room) };
  let page: readonly Entry[];
  let progress: Progress;
  if (owed) {
    page = await readThreadPage(entryStore, userId, owed, options);
    progress = { ...before, owed: advance(before.owed, page.length) };
  } else {
    const changes = await readChangesPage(entryStore, userId, before.pushed, options);
    page = changes.entries;
    const passed = new Set(page.map(fingerprint));
    const rest = page.length > 0 ? before.pulled.filter((print) => !passed.has(print)) : [];
    progress = { ...before, pushed: changes.cursor, pulled: rest };
  }

  // What was refused of a thread is moot once that is deleted, and tried afresh when it is owed.
  const settled = page.filter(({ kind }) => kind === 'tombstone' || (owed && kind === 'thread'));
  const isSettled = ({ threadId, direction }: SyncRefusal) =>
    settled.some((e) => e.threadId === threadId && (direction === 'push' || e.kind !== 'thread'));
  const refused = before.refused.filter((refusal) => !isSettled(refusal));
  const entries: Entry[] = [];
  const held: SyncRefusal[] = [];
  for (const entry of page) {
    if (skip(entry) || (await isWithheld(entryStore, userId, entry, !!owed))) continue;
    const error = isDeviceOnly(entry)
      ? DEVICE_ONLY
      : weigh(entry) > room && tooLarge(before.maxBytes);
    if (error) held.push({ direction: 'push', threadId: entry.threadId, error });
    else entries.push(entry);
  }
  const scanned = owed ? Math.max(page.length, 1) : page.length;
  return { entries, scanned, progress: withRefusals({ ...progress, refused }, held) };
}

function tooLarge(maxBytes: number | undefined): ErrorInfo {
  return { code: 'too-large', detail: `The server takes at most ${maxBytes} bytes at once.` };
}

/**
 * An encrypted thread's beginning waits until a turn shows which key seals the thread, or the
 * server asks for it. Otherwise other devices would show an empty thread.
 */
async function isWithheld(
  entryStore: EntryStore,
  userId: string,
  entry: Entry,
  isAskedFor: boolean,
) {
  if (entry.kind !== 'thread' || !entry.encrypted) return false;
  const ref = { userId, threadId: entry.threadId };
  const row = await entryStore.readThread(ref);
  const [head] = row?.buried || !row?.headId ? [] : await entryStore.readBranch(ref, row.headId, 1);
  return head ? isDeviceOnly(head) : !isAskedFor;
}

function isDeviceOnly(entry: Entry): boolean {
  return 'payload' in entry && entry.payload.keyId === DEVICE_KEY;
}
