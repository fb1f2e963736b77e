// A backend says "not yours" with 401, 403 or 404. The cache must then stop showing the thread.
import { hasCode } from '../../model/errors.js';
import type { ChatHistory } from '../../model/history.js';
import { createId } from '../../model/ids.js';
import { withLease } from '../../guard/with-lease.js';
import type { GuardedThread } from '../../agent/admission.js';
import type { CacheStore } from '../../storage/entry-store.js';
import { RECORDS, USER_RECORDS } from '../../storage/records.js';
import { receivedOf } from '../../storage/repository/unsynced.js';
import type { ThreadStore } from '../../storage/thread-store.js';
import {
  readEntries,
  readWithheld,
  withheldPrefix,
  wrap,
  type HeldEntry,
} from '../../storage/withheld.js';
import { asks } from '../../transcript/refused-files.js';
import { NAMED } from './move.js';
import { isUnsent, LISTED, readLedger, UNLISTED } from './thread-cache.js';

export type Denial = 401 | 403 | 404;

/** What the thread holds from now on was written after the denial, by whoever is here now. */
const DENIED = `${RECORDS.history}denied`;
/** A backend may save a thread some time after its first reply, and answers 404 until then. */
const SAVING_MS = 120_000;

/** The HTTP status of a `Response`, or of an error as HTTP clients throw it, or worded `HTTP 403`. */
export function statusOf(cause: unknown): number | undefined {
  if (hasCode(cause, 'unauthorized')) return 401;
  const { status, statusCode, response } = Object(cause) as Record<string, unknown>;
  const candidates = [status, statusCode, (Object(response) as { status?: unknown }).status];
  const [, worded] = /^HTTP (\d{3})\b/.exec(cause instanceof Error ? cause.message : '') ?? [];
  return candidates.find((each) => typeof each === 'number') ?? (Number(worded) || undefined);
}

/** The same functions, which throw a `Response` that is not `ok` where the host's give it. */
export function watchResponses(history: ChatHistory): ChatHistory {
  const names = ['list', 'load', 'create', 'rename', 'delete', 'search'] as const;
  const functions = history as Record<(typeof names)[number], (...args: unknown[]) => unknown>;
  const watch =
    (name: keyof typeof functions) =>
    async (...args: unknown[]) => {
      const answer = await functions[name](...args);
      if (!(answer instanceof Response) || answer.ok) return answer;
      throw Object.assign(new Error(`HTTP ${answer.status}`), { status: answer.status });
    };
  const given = names.filter((name) => functions[name] !== undefined);
  return Object.fromEntries(given.map((name) => [name, watch(name)])) as unknown as ChatHistory;
}

export function denialIn(cause: unknown): Denial | undefined {
  const status = statusOf(cause);
  return status === 401 || status === 403 || status === 404 ? status : undefined;
}

/**
 * Takes a denied thread out of the cache. If it holds anything that the backend never received, it
 * waits out of sight for `release`. Says whether it does. Only one caller may be at it at a time.
 */
export async function withhold({ store, guard }: GuardedThread, denial: Denial): Promise<boolean> {
  const { entryStore } = store;
  const { userId, threadId } = store.ref;
  if (await store.readRecord(DENIED)) {
    return (await readWithheld(entryStore, userId, threadId)).length > 0;
  }
  // The end of a reply that is under way is the time to ask again.
  const lease = await guard.acquire(userId, threadId, createId());
  if (!lease) return false;
  return withLease(lease, async () => {
    const entries = await readEntries(entryStore, userId, threadId);
    const turns = entries.filter((entry) => entry.kind === 'turn');
    const names = entries.flatMap((entry) => (entry.kind === 'record' ? entry.name : []));
    const ledger = await readLedger(store);
    const received = receivedOf(turns, ledger).length;
    const isKnown = received > 0 || names.includes(LISTED) || names.includes(UNLISTED);
    // A question that never reached the backend keeps its place, and its Retry.
    if (!isKnown && !(await wasAnswered(store, denial === 404 ? SAVING_MS : 0))) return false;
    const isKept = received < turns.length || names.some(isUnsent);
    if (isKept) await entryStore.write(userId, [erasure(threadId), ...entries.map(wrap)]);
    await entryStore.forget(userId, threadId);
    await store.putBookmark(DENIED, true);
    store.post({ type: 'changed' });
    return isKept;
  });
}

/** Undoes `withhold`, for a thread that the backend has given again. */
export async function release(store: ThreadStore): Promise<void> {
  const { userId, threadId } = store.ref;
  if (!(await store.readRecord(DENIED))) return;
  const held = await readWithheld(store.entryStore, userId, threadId);
  const epoch = (await store.readRow())?.epoch ?? 0;
  const headId = held.findLast((entry) => entry.kind === 'turn')?.id;
  // What was asked meanwhile began a thread of its own, and now follows on from this one.
  const roots = headId ? (await store.readTurns()).filter(({ parentId }) => parentId === null) : [];
  const moved = roots.map((turn) =>
    store.turnEntry(epoch, { ...turn, parentId: headId ?? null }, { masked: true }),
  );
  const cache: CacheStore = store.entryStore;
  await cache.write(userId, [
    { kind: 'revision', threadId, row: {}, dropped: roots.map(({ id }) => id) },
    ...held.map((entry): HeldEntry => ({ ...entry, epoch })),
    ...(await Promise.all(moved)),
    erasure(threadId),
    store.erasure(DENIED),
    await store.bookmarkEntry(epoch, NAMED, true),
  ]);
  store.post({ type: 'changed' });
}

async function wasAnswered(store: ThreadStore, millisecondsAgo: number): Promise<boolean> {
  const before = Date.now() - millisecondsAgo;
  const turns = await store.readTurns();
  return turns.some((turn) => asks(turn) && turn.output.length > 0 && turn.at <= before);
}

const erasure = (threadId: string) =>
  ({ kind: 'erase', threadId: USER_RECORDS, prefix: withheldPrefix(threadId) }) as const;
