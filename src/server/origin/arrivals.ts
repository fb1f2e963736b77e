import { textOf } from '../../model/content.js';
import { hasCode } from '../../model/errors.js';
import type { Body } from '../../storage/codec.js';
import type { Entry, RecordEntry, ThreadEntry, TurnEntry } from '../../storage/entries.js';
import { RECORDS } from '../../storage/records.js';
import { NAMES } from '../../storage/repository/names.js';
import type { Owned, Scope } from '../../storage/repository/scope.js';
import { BodySchema, parse } from '../../storage/schemas.js';
import type { ThreadStore } from '../../storage/thread-store.js';
import { withOrigin } from './origin.js';

/** What a device has synced, as the server stores it: under its own policy, and as the device's. */
export async function takeFromDevice(
  scope: Scope,
  userId: string,
  entries: readonly Entry[],
): Promise<Entry[]> {
  const owners = new Map<string, Owned | undefined>();
  const open = async ({ threadId, epoch, payload }: TurnEntry | RecordEntry) => {
    const begins = (entry: Entry): entry is ThreadEntry =>
      entry.kind === 'thread' && entry.threadId === threadId && entry.epoch === epoch;
    const key = `${epoch}/${threadId}`;
    if (!owners.has(key)) {
      const row = await scope.liveRow(userId, threadId);
      owners.set(key, row?.epoch === epoch ? row : entries.find(begins));
    }
    const owned = owners.get(key);
    const encrypted = owned?.encrypted === true || payload.keyId !== undefined;
    return owned && scope.store(userId, { ...owned, encrypted });
  };
  const taken: Entry[] = [];
  for (const entry of entries) {
    const store = hasContent(entry) && (await open(entry));
    const kept = store ? await underPolicy(store, entry) : entry;
    taken.push(kept.kind === 'turn' ? withOrigin(kept, 'device') : kept);
  }
  return taken;
}

/** Pins and watermarks are under no policy, so that they can be read while a thread is locked. */
function hasContent(entry: Entry): entry is TurnEntry | RecordEntry {
  if (entry.kind !== 'record') return entry.kind === 'turn';
  return entry.name !== RECORDS.pinned && !entry.name.startsWith(NAMES.watermark);
}

async function underPolicy(store: ThreadStore, entry: TurnEntry | RecordEntry): Promise<Entry> {
  const { redacts, encrypts } = store.codec;
  const isSealed = entry.payload.keyId !== undefined;
  if (isSealed ? !(redacts && encrypts) : !(redacts || encrypts)) return entry;
  let body: Body;
  try {
    body = parse(BodySchema, await store.decode(entry), 'A payload');
  } catch (error) {
    // What the server cannot open is not on its disk in the clear.
    if (isSealed && hasCode(error, 'locked', 'corrupt', 'invalid')) return entry;
    throw error;
  }
  if (entry.kind === 'turn') {
    const { epoch, id, parentId, at } = entry;
    return store.turnEntry(epoch, { input: [], output: [], ...body, id, parentId, at });
  }
  if (redacts && entry.name === RECORDS.title && body.text?.endsWith('…')) {
    body = { text: `${await maskUnfinished(store, body.text.slice(0, -1))}…` };
  }
  const { payload } = await store.recordEntry(entry.epoch, entry.name, body, { among: [] });
  return { ...entry, payload };
}

/** A title that the device cut before masking may end in half a secret, which no mask would find. */
async function maskUnfinished({ codec }: ThreadStore, text: string): Promise<string> {
  const output = [{ role: 'assistant', contents: [{ type: 'text', text }] }] as const;
  const payload = await codec.encode({ output }, RECORDS.title, { unfinished: true });
  return textOf((await codec.decode(payload, RECORDS.title)).output ?? []);
}
