import { readSnapshot, type ThreadSnapshot } from '../../agent/snapshot.js';
import type { Status, WorkState } from '../../conversation/types.js';
import { statusOf, workStateOf } from '../../conversation/present.js';
import { memoize } from '../../model/memoize.js';
import { isContinuation, messagesOf, type Turn } from '../../model/turn.js';
import { MAX_TEXT_LENGTH } from '../../protocols/limits.js';
import type { ThreadStore } from '../../storage/thread-store.js';

const PAGE_TURNS = 50;
/** A page that has this much text takes no earlier question. */
const PAGE_LENGTH = MAX_TEXT_LENGTH;
/** Few, as each may be megabytes, and parsing them holds up other requests. */
const TURNS_PER_READ = 5;

/** The newest page of a thread at one moment. */
export interface ThreadState {
  readonly status: Status;
  /** Oldest first. The last is the open turn, if there is one. */
  readonly turns: readonly Turn[];
  readonly openId?: string | undefined;
  readonly work?: WorkState | undefined;
  /** The step that was under way, as `stepOf` names it. */
  readonly step: string;
}

/** A name that changes whenever a turn opens or commits. */
export function stepOf({ open, leaf }: ThreadSnapshot): string {
  return open ? `in-${open.id}` : `after-${leaf?.id ?? null}`;
}

/**
 * The turns that lead to `leafId`, from a question on, so that no call is parted from its result.
 *
 * @param known Committed turns that need not be read again.
 */
export async function readPage(
  store: ThreadStore,
  leafId: string | null,
  known: readonly Turn[] = [],
): Promise<Turn[]> {
  const kept = new Map(known.map((turn) => [turn.id, turn]));
  const turns: Turn[] = [];
  let length = 0;
  for (let id = leafId; id !== null && turns.length < PAGE_TURNS;) {
    const limit = Math.min(TURNS_PER_READ, PAGE_TURNS - turns.length);
    const read: Turn[] = kept.has(id) ? [kept.get(id)!] : await store.readBranch(id, limit);
    id = read[0]?.parentId ?? null;
    for (const turn of read.reverse()) {
      turns.unshift(turn);
      length += lengthOf(turn);
      if (length >= PAGE_LENGTH && !isContinuation(turn)) return turns;
    }
  }
  return turns.slice(
    Math.max(
      0,
      turns.findIndex((turn) => !isContinuation(turn)),
    ),
  );
}

const lengthOf = memoize((turn: Turn): number =>
  messagesOf([turn])
    .flatMap(({ contents }) => contents)
    .reduce((sum, part) => sum + ('text' in part ? part.text : JSON.stringify(part)).length, 0),
);

/** Gives the committed turns that are wanted of a branch. */
export type ReadTurns = (leafId: string | null) => Promise<readonly Turn[]>;

export async function readState(store: ThreadStore, readTurns: ReadTurns): Promise<ThreadState> {
  const snapshot = await readSnapshot(store);
  const { open, leaf } = snapshot;
  // A server answers for every tool, if only to say that it has none of that name.
  const status = statusOf(snapshot, () => true);
  const turns = await readTurns(leaf?.id ?? null);
  const step = stepOf(snapshot);
  if (open) return { status, turns: [...turns, open], openId: open.id, step };
  return { status, turns, work: workStateOf(snapshot.work, status === 'streaming'), step };
}

/** A turn, committed or open. */
export async function findTurn(store: ThreadStore, turnId: string): Promise<Turn | undefined> {
  const { open, leaf } = await readSnapshot(store, { leafId: turnId });
  return open?.id === turnId ? open : leaf;
}
