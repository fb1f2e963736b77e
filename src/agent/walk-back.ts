import { later } from '../model/timers.js';
import type { Turn } from '../model/turn.js';
import type { ThreadRow } from '../storage/entries.js';
import type { NoticeBus } from '../storage/notices.js';
import type { ThreadStore } from '../storage/thread-store.js';
import { isSameJson } from './agent-state.js';

const PAGE = 50;
/** How long the turns of a walk are kept for the next one. */
const KEPT_MS = 30_000;
/** How many threads' turns are kept at once, which bounds a server's memory. */
const MAX_KEPT = 16;

/** By the bus of their site, which tells of deletions. The most recently used comes last. */
const kept = new WeakMap<NoticeBus, Set<KeptTurns>>();

/** Changes if a stored turn may have, as when the thread is deleted or a backend revises it. */
const lifeOf = (row: ThreadRow | undefined) =>
  row && !row.buried ? `${row.epoch}/${row.createdAt}/${row.revision}` : undefined;

/** Each request wants all the turns before it, which would be read again and again. */
class KeptTurns {
  readonly turns = new Map<string, Turn>();
  /** The pages that are being read, by the turn that follows each. Two walks may overlap. */
  readonly reading = new Map<string, Promise<Turn[]>>();
  readonly #unlisten: () => void;
  #expiry: ReturnType<typeof setTimeout> | undefined;

  constructor(
    readonly store: ThreadStore,
    readonly life: string | undefined,
  ) {
    this.#unlisten = store.listen((notice) => {
      if (notice.type === 'user-removed' || notice.type === 'halted') this.drop();
      if (notice.type !== 'changed' || notice.records) return;
      // A deletion that comes by sync does not say that it is one.
      store.readRow().then((row) => lifeOf(row) === life || this.drop(), this.drop);
    });
    // Listening holds a channel open, which would keep a page out of the back/forward cache.
    globalThis.addEventListener?.('pagehide', this.drop);
  }

  renew(): void {
    const { bus } = this.store.site;
    const all = kept.get(bus) ?? new Set();
    all.delete(this);
    kept.set(bus, all.add(this));
    if (all.size > MAX_KEPT) [...all][0]!.drop();
    clearTimeout(this.#expiry);
    this.#expiry = later(KEPT_MS, this.drop);
  }

  readonly drop = (): void => {
    if (!kept.get(this.store.site.bus)?.delete(this)) return;
    clearTimeout(this.#expiry);
    this.#unlisten();
    globalThis.removeEventListener?.('pagehide', this.drop);
  };
}

function keptFor(store: ThreadStore, life: string | undefined): KeptTurns {
  // Another kind of store may read the same entries otherwise, as a server's does a visitor's.
  const isSame = ({ ref, constructor }: ThreadStore) =>
    isSameJson(ref, store.ref) && constructor === store.constructor;
  const all = [...(kept.get(store.site.bus) ?? [])];
  const found = all.find((each) => each.life === life && isSame(each.store));
  const used = found ?? new KeptTurns(store, life);
  used.renew();
  return used;
}

/** The turns that lead to `leafId`, newest first, read only as far as they are wanted. */
export async function* walkBack(store: ThreadStore, leafId: string | null): AsyncGenerator<Turn> {
  if (leafId === null) return;
  // The leaf is always read: a stateful service needs no more, and it proves that the key is there.
  const [row, [leaf]] = await Promise.all([store.readRow(), store.readBranch(leafId, 1)]);
  if (!leaf) return;
  const { turns, reading } = keptFor(store, lifeOf(row));
  const readBefore = (turn: Turn) => {
    const page =
      reading.get(turn.id) ??
      store.readAncestors(turn, PAGE).finally(() => reading.delete(turn.id));
    reading.set(turn.id, page);
    return page;
  };

  const unvisited = [leaf];
  for (let turn; (turn = unvisited.pop());) {
    turns.set(turn.id, turn);
    yield turn;
    if (unvisited.length > 0) continue;
    const parent = turns.get(turn.parentId ?? '');
    unvisited.push(...(parent ? [parent] : await readBefore(turn)));
  }
}
