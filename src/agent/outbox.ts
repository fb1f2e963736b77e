import { defined } from '../model/defined.js';
import { hasFailed } from '../model/turn.js';
import type { Anchor } from '../storage/branches.js';
import { RECORDS, ticketOf } from '../storage/records.js';
import type { ThreadStore } from '../storage/thread-store.js';
import type { AgentThread } from './admission.js';
import type { Opening } from './commands.js';
import {
  readSnapshot,
  type QueuedMessage,
  type QueuedPlace,
  type ThreadSnapshot,
} from './snapshot.js';

/** Stores a message to be sent later, at the end of the branch that `anchor` names. */
export async function enqueue(
  { store, agentId }: AgentThread,
  { turnId, parentId, input, source }: Opening,
  anchor: Anchor | undefined,
): Promise<void> {
  const { row, epoch, open, queued, hasSought } = await readSnapshot(store, {
    leafId: null,
    soughtId: turnId,
  });
  // Another tab has sent the same draft.
  if (hasSought || queued.some((message) => message.turnId === turnId)) return;
  // A write that failed had queued it all the same, and another tab has taken that queue over.
  if (store.site.fallback?.hasSurrendered(store.ref, turnId)) return;
  // Later than the last in the queue, whatever the clock says.
  const last = parseInt(queued.at(-1)?.name.slice(RECORDS.outbox.length) ?? '0');
  const order = String(Math.max(Date.now(), last + 1)).padStart(16, '0');
  const ahead = queued.findLast(({ afterId }) => afterId === parentId);
  const behindId = open?.parentId === parentId ? open.id : (ahead?.behindId ?? ahead?.turnId);
  const place = { turnId, afterId: parentId, since: anchor?.since, behindId };
  const value: QueuedPlace = defined({ ...place, hadTicket: true });
  const name = `${RECORDS.outbox}${order}-${turnId}`;
  await store.write([
    ...store.beginning(row, agentId),
    await store.recordEntry(epoch, name, { input, value }, { local: true, original: true }),
    await store.bookmarkEntry(epoch, ticketOf(name), true),
    ...(source === undefined ? [] : [store.erasure(source)]),
  ]);
  store.post({ type: 'changed' });
}

/** Reads the branch at whose end a queued message goes. */
export async function readBranchOf(
  store: ThreadStore,
  message: QueuedMessage,
): Promise<ThreadSnapshot> {
  const snapshot = await readWrittenOn(store, message);
  const { leaf, turns } = snapshot;
  const newestId = turns.at(-1)?.versions.at(-1);
  // Another device may have retried the failure that it waits behind.
  const isRetried = leaf && hasFailed(leaf) && leaf.id !== message.afterId && newestId !== leaf.id;
  if (!isRetried || newestId === undefined) return snapshot;
  return readSnapshot(store, { anchor: { turnId: newestId, since: 0 } });
}

async function readWrittenOn(store: ThreadStore, { afterId, behindId, since }: QueuedMessage) {
  // Sync may bring a newer turn beside the one that the message follows.
  if (behindId) {
    const anchor = { turnId: behindId, since: since ?? 0 };
    const snapshot = await readSnapshot(store, { anchor, soughtId: behindId });
    if (snapshot.hasSought) return snapshot;
  }
  const anchor = afterId ? { turnId: afterId, since: since ?? Infinity } : undefined;
  return readSnapshot(store, { anchor });
}

/**
 * Passes on the reply to a queued message that is sent from memory. The disk keeps the message
 * until the reply begins, since the page may yet go without having sent it.
 */
export async function* erasingOnReply<T>(
  store: ThreadStore,
  name: string,
  updates: AsyncIterable<T>,
): AsyncGenerator<T> {
  let isErased = false;
  for await (const update of updates) {
    if (!isErased) await store.erase(name);
    isErased = true;
    yield update;
  }
}
