// Looks into the kit's database for what should not wait until the chat is opened.
import { DEFAULT_USER_ID } from '../model/thread.js';
import { isUnnamed } from '../storage/guest.js';
import { RECORDS } from '../storage/records.js';

const DATABASE = 'threadkeep';
const CHANNEL = `threadkeep:1:${DATABASE}`;

/** A reply under way, here or on the server, one that is unread, and a queued message. */
const SIGNS = [RECORDS.open, `server/${RECORDS.open}`, RECORDS.unread, RECORDS.outbox];

const done = <T>(request: IDBRequest<T>) =>
  new Promise<T>((resolve, reject) => {
    request.onsuccess = () => resolve(request.result);
    request.onerror = () => reject(request.error!);
  });

/** The guest, and each account that a page which syncs and names no user has had here. */
async function unnamedUsers(names: IDBIndex): Promise<string[]> {
  const userIds: string[] = [];
  const request = names.openKeyCursor(
    IDBKeyRange.bound([DEFAULT_USER_ID], [`${DEFAULT_USER_ID}\uffff`]),
  );
  for (let cursor; (cursor = await done(request));) {
    const [userId] = cursor.key as [string];
    userIds.push(userId);
    // An array sorts after every name.
    cursor.continue([userId, []]);
  }
  return userIds.filter(isUnnamed);
}

/**
 * Whether the kit is worth loading. With no user named, any account's work counts: only the kit can
 * ask who is signed in, and it shows that account's alone.
 */
export async function hasWork(userId: string, agentId: string): Promise<boolean> {
  let database: IDBDatabase | undefined;
  let transaction: IDBTransaction;
  // In WebKit, one that is left open in the back/forward cache holds up every later page's writes.
  const abort = () => transaction.abort();
  try {
    const opening = indexedDB.open(DATABASE);
    // A visitor who has never chatted gets no database.
    opening.onupgradeneeded = () => opening.transaction?.abort();
    database = await done(opening);
    transaction = database.transaction(['entries', 'threads']);
    addEventListener('pagehide', abort);
    const names = transaction.objectStore('entries').index('names');
    const userIds = userId === DEFAULT_USER_ID ? await unnamedUsers(names) : [userId];
    const found = userIds.flatMap((id) =>
      SIGNS.map((name) =>
        done(names.getAllKeys(IDBKeyRange.bound([id, name], [id, `${name}\uffff`]))),
      ),
    );
    // An entry's key begins with its thread's.
    const rows = ((await Promise.all(found)).flat() as string[][]).map((key) =>
      done<unknown>(transaction.objectStore('threads').get(key.slice(0, 2))),
    );
    return (await Promise.all(rows)).some(
      (row) => (row as { agentId?: string })?.agentId === agentId,
    );
  } catch {
    // Where nothing is stored, or nothing can be, no work is waiting.
    return false;
  } finally {
    removeEventListener('pagehide', abort);
    database?.close();
  }
}

/** Calls back when another tab, or the worker, may have left some. */
export function watchForWork(listener: () => void, signal: AbortSignal): void {
  let channel: BroadcastChannel | undefined;
  const listen = () => {
    channel = new BroadcastChannel(CHANNEL);
    channel.onmessage = ({ data }: MessageEvent<{ type: string }>) => {
      if (data.type === 'ended' || data.type === 'appended') listener();
    };
  };
  const stop = () => channel?.close();
  // An open channel keeps a page out of the back/forward cache.
  addEventListener('pagehide', stop, { signal });
  addEventListener('pageshow', ({ persisted }) => persisted && (listen(), listener()), { signal });
  signal.addEventListener('abort', stop);
  listen();
}
