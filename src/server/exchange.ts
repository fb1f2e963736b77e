import { createHash } from 'node:crypto';
import type { InferOutput } from 'valibot';
import { createId } from '../model/ids.js';
import type { IThreadRunGuard } from '../model/run-guard.js';
import type { SyncResponse } from '../remote/adapter.js';
import { Intake } from '../remote/intake.js';
import { Note } from '../remote/notes.js';
import { readChangesPage, readThreadPage } from '../remote/pages.js';
import { toWire, type RequestSchema } from '../remote/wire.js';
import type { Entry } from '../storage/entries.js';
import { fingerprint } from '../storage/fingerprint.js';
import { fits } from '../storage/repository/deletion.js';
import type { Site } from '../storage/site.js';
import { HttpError } from './http.js';
import { withoutOrigin } from './origin/origin.js';

/** A device's id, the number of its last receipt, and its place among the user's changes. */
const CURSOR = /^([0-9a-f]{24})\.(\d{1,15})\.(\d{1,15})$/;

/** Gives the user's account. Refuses a device that holds another's threads. */
export function checkAccount(userId: string, shown: string | undefined): string {
  // Hashed, since a host's user id may be a secret, such as a cookie's value.
  const account = createHash('sha256')
    .update(`threadkeep:${userId}`, 'utf16le')
    .digest('base64url');
  if (shown === undefined || shown === account) return account;
  throw new HttpError(409, 'unauthorized', 'Another user is signed in to the thread server.');
}

/**
 * The server's half of one exchange. Whenever entries move, it stores a numbered receipt for the
 * device. A device that shows a later one than is stored proves that the server has lost data.
 *
 * @param take Gives the entries that were accepted as they are to be stored.
 */
export async function exchange(
  site: Site,
  guard: IThreadRunGuard,
  userId: string,
  request: InferOutput<typeof RequestSchema>,
  take?: (entries: readonly Entry[]) => Promise<Entry[]>,
): Promise<SyncResponse> {
  const { entryStore } = site;
  const account = checkAccount(userId, request.account);
  const [, device = '', shown, after] = CURSOR.exec(request.cursor ?? `${createId()}.0.0`) ?? [];
  const receipts = new Note<number>(entryStore, userId, 'receipt', device);
  let receipt = (await receipts.read()) ?? 0;
  if (!device || receipt < Number(shown)) {
    return { account, cursor: '', entries: [], more: true, reset: true };
  }

  const intake = await Intake.of(site, userId, request.entries);
  // Even an entry that is here already may be so only since the last backup.
  if (request.entries.length > 0) {
    if (take) intake.accepted.push(...(await take(intake.accepted.splice(0))));
    await intake.store(guard, [receipts.entry(++receipt)]);
    // They are sent again if an instance stored them and died, perhaps before it told anyone.
    if (intake.accepted.length === 0) site.bus.post({ type: 'changed', userId, isPulled: true });
  }

  let cursor = Number(after);
  let entries: readonly Entry[];
  let more: boolean;
  if (request.restore) {
    entries = await readThreadPage(entryStore, userId, request.restore);
    more = entries.length > 0;
  } else {
    const own = new Set(intake.accepted.map(fingerprint));
    const skip = (entry: Entry) => own.has(fingerprint(entry));
    const page = await readChangesPage(entryStore, userId, cursor, { skip });
    cursor = page.cursor;
    entries = page.entries.filter((entry) => !skip(entry));
    more =
      page.entries.length > 0 && (await entryStore.readChanges(userId, cursor, 1)).cursor > cursor;
  }
  // A full disk must not keep a device from reading. It gets a receipt with its next entries.
  if (entries.length > 0 && (await fits(receipts.write(receipt + 1)))) receipt++;
  return {
    account,
    cursor: `${device}.${receipt}.${cursor}`,
    entries: await Promise.all(entries.map(withoutOrigin).map(toWire)),
    more,
    refused: intake.refused,
    missing: [...intake.missing],
    behind: Array.from(intake.behind, ([threadId, epoch]) => ({ threadId, epoch })),
  };
}
