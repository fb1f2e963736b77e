import { later } from '../model/timers.js';
import type { Turn } from '../model/turn.js';
import type { EntryStore } from '../storage/entry-store.js';
import type { ThreadStore } from '../storage/thread-store.js';

const PAGE = 50;
/** How long the turns of a walk are kept for the next one. */
const KEPT_MS = 30_000;

interface Walked {
  /** Changes if a stored turn may have, as when the thread is deleted or a backend revises it. */
  readonly key: string;
  readonly turns: Map<string, Turn>;
  readonly expiry: ReturnType<typeof setTimeout>;
}

/** Each step of a tool loop wants all the steps before it, which would be read again and again. */
const lastWalks = new WeakMap<EntryStore, Walked>();

/** The turns that lead to `leafId`, newest first, read only as far as they are wanted. */
export async function* walkBack(store: ThreadStore, leafId: string | null): AsyncGenerator<Turn> {
  if (leafId === null) return;
  // The leaf is always read: a stateful service needs no more, and it proves that the key is there.
  const [row, [leaf]] = await Promise.all([store.readRow(), store.readBranch(leafId, 1)]);
  const life = row && !row.buried && [row.epoch, row.createdAt, row.revision];
  const key = JSON.stringify([store.ref, life]);
  const last = lastWalks.get(store.entryStore);
  const turns = last?.key === key ? last.turns : new Map<string, Turn>();
  clearTimeout(last?.expiry);
  const expiry = later(KEPT_MS, () => lastWalks.delete(store.entryStore));
  lastWalks.set(store.entryStore, { key, turns, expiry });

  const unvisited: Turn[] = [];
  for (let turn = leaf; turn; turn = unvisited.pop()) {
    turns.set(turn.id, turn);
    yield turn;
    if (unvisited.length > 0) continue;
    const parent = turns.get(turn.parentId ?? '');
    unvisited.push(...(parent ? [parent] : await store.readAncestors(turn, PAGE)));
  }
}
