// A tab shows the branch with the thread's newest turn, whichever tab or device added it. It stays
// on another only by the visitor's choice, or while it has something of its own to finish there.
import { isAnswering, nextAction } from '../agent/next-action.js';
import { readSnapshot, type SnapshotQuery, type ThreadSnapshot } from '../agent/snapshot.js';
import type { HasTool } from '../agent/work.js';
import type { Anchor } from '../storage/branches.js';
import type { ThreadStore } from '../storage/thread-store.js';

/** What a tab remembers of the branch in view. */
export interface Bearing extends Anchor {
  /** The `since` at which the visitor chose it. Missing while it has the thread's newest turn. */
  readonly chosenAt?: number | undefined;
}

export interface Reading {
  readonly snapshot: ThreadSnapshot;
  readonly bearing: Bearing | undefined;
  /** The newest turn, if it came to another branch while the tab stayed on this one. */
  readonly newestId?: string | undefined;
}

/** @param query With a `soughtId`, the visitor is choosing the branch through that turn. */
export async function readFollowing(
  store: ThreadStore,
  query: SnapshotQuery & { readonly anchor: Bearing | undefined },
  hasTool: HasTool,
): Promise<Reading> {
  const snapshot = await readSnapshot(store, query);
  const { anchor } = snapshot;
  const newestId = newestElsewhere(snapshot);
  if (!anchor || newestId === undefined) return { snapshot, bearing: anchor };

  // A tab with no anchor is on an older branch only because the visitor last chose that one.
  const isChosenNow = query.soughtId !== undefined || !query.anchor;
  const chosenAt = isChosenNow ? anchor.since : query.anchor.chosenAt;
  if (chosenAt !== undefined) {
    const bearing = { ...anchor, chosenAt };
    return { snapshot, bearing, newestId: anchor.since > chosenAt ? newestId : undefined };
  }
  if (hasOwnWork(snapshot, hasTool)) return { snapshot, bearing: anchor, newestId };

  const newest = { turnId: newestId, since: Infinity };
  const followed = await readSnapshot(store, { anchor: newest, move: 'stay', previous: snapshot });
  return { snapshot: followed, bearing: followed.anchor };
}

function hasOwnWork(snapshot: ThreadSnapshot, hasTool: HasTool): boolean {
  const { open, leaf, queued } = snapshot;
  if (!open) return queued.length > 0 || isAnswering(nextAction(snapshot, hasTool));
  // A queue goes along to a new version of the turn that it waits behind, and to no other branch.
  const isBehindLeaf = queued.some(({ behindId }) => behindId === leaf?.id);
  return isBehindLeaf && open.parentId !== leaf?.parentId;
}

function newestElsewhere({ row, open, anchor, turns }: ThreadSnapshot): string | undefined {
  const id = open?.id ?? (row && !row.buried ? row.headId : null);
  // Imported turns may share one time, so the newest is not always the last of its branch.
  const isInView = id === anchor?.turnId || turns.some(({ turn }) => turn.id === id);
  return id === null || isInView ? undefined : id;
}
