// A deletion made on another device wins, but it cannot have been meant for words that only this
// device had. Those are set aside until a composer takes them back.
import { createId } from '../model/ids.js';
import type { JsonValue } from '../model/json.js';
import type { ChatMessage } from '../model/message.js';
import { FORMAT_VERSION, type RecordEntry, type TurnEntry } from './entries.js';
import { RECORDS, USER_RECORDS } from './records.js';
import { ThreadStore } from './thread-store.js';

type Source = TurnEntry | RecordEntry;

interface Parcel {
  readonly agentId: string;
  /** Without its files, which are the parcel's own. */
  readonly entry: Source;
}

/** Wraps an entry unopened, since sync holds no keys. */
export function setAside(source: Source, agentId: string): RecordEntry {
  const { files, ...payload } = source.payload;
  const parcel: Parcel = { agentId, entry: { ...source, payload } };
  return {
    kind: 'record',
    version: FORMAT_VERSION,
    threadId: USER_RECORDS,
    epoch: 0,
    name: `${RECORDS.returned}${String(source.at).padStart(16, '0')}-${createId()}`,
    at: Date.now(),
    local: true,
    payload: { data: { value: parcel as unknown as JsonValue }, ...(files && { files }) },
  };
}

/**
 * Hands the visitor's words to `take`, oldest first, and erases them once that has resolved. What
 * the key at hand does not open stays for a page that has the right one.
 */
export async function takeReturned(
  { site, codec, ref: { userId } }: ThreadStore,
  agentId: string,
  take: (messages: readonly ChatMessage[]) => Promise<void>,
): Promise<void> {
  const query = { threadId: USER_RECORDS, prefix: RECORDS.returned };
  const own = new ThreadStore(site, codec, { userId, threadId: USER_RECORDS });
  const opened = new Map<string, readonly ChatMessage[]>();
  for (const { name, payload } of await site.entryStore.readRecords(userId, query)) {
    const { entry, agentId: owner } = (payload.data as unknown as { value: Parcel }).value;
    if (owner !== agentId) continue;
    const store = new ThreadStore(site, codec, { userId, threadId: entry.threadId });
    const whole = { ...entry, payload: { ...entry.payload, files: payload.files } };
    const body = await store.decode(whole).catch(() => undefined);
    if (body) opened.set(name, body.input ?? []);
  }
  if (opened.size === 0) return;
  // A message that was being sent may have been found both in the queue and in its turn.
  const questions = [...opened.values()]
    .flat()
    .filter(({ role }) => role === 'user')
    .filter(({ id }, index, all) => !id || all.findIndex((other) => other.id === id) === index);
  if (questions.length > 0) await take(questions);
  await own.write([...opened.keys()].map((name) => own.erasure(name)));
}
