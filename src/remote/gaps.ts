import type { EntryStore } from '../storage/entry-store.js';
import { eachChange } from './pages.js';

/** A turn that another names as its parent, and that this device does not have. */
export interface Gap {
  readonly threadId: string;
  readonly epoch: number;
  readonly turnId: string;
}

/** The gaps that have been neither filled nor removed with their thread. */
export async function stillOpen(entryStore: EntryStore, userId: string, gaps: readonly Gap[]) {
  const open = new Map<string, Gap>();
  for (const gap of gaps) {
    const ref = { userId, threadId: gap.threadId };
    const row = await entryStore.readThread(ref);
    if (!row || row.buried || row.epoch !== gap.epoch) continue;
    const [turn] = await entryStore.readBranch(ref, gap.turnId, 1);
    if (!turn) open.set(keyOf(gap.threadId, gap.turnId), gap);
  }
  return [...open.values()];
}

/** Reads everything of the user. Needed once, for progress that was stored with no list of gaps. */
export async function findGaps(entryStore: EntryStore, userId: string): Promise<Gap[]> {
  const held = new Set<string>();
  const named: Gap[] = [];
  for await (const entry of eachChange(entryStore, userId)) {
    if (entry.kind !== 'turn') continue;
    const { threadId, epoch, id, parentId } = entry;
    held.add(keyOf(threadId, id));
    if (parentId !== null) named.push({ threadId, epoch, turnId: parentId });
  }
  return named.filter(({ threadId, turnId }) => !held.has(keyOf(threadId, turnId)));
}

const keyOf = (threadId: string, turnId: string) => JSON.stringify([threadId, turnId]);
