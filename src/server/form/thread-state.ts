import { readSnapshot, type ThreadSnapshot } from '../../agent/snapshot.js';
import type { Status, WorkState } from '../../conversation/types.js';
import { statusOf, workStateOf } from '../../conversation/present.js';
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

/** The turns that lead to `leafId`, from a question on, so that no call is parted from its result. */
export async function readPage(store: ThreadStore, leafId: string | null): Promise<Turn[]> {
  const turns: Turn[] = [];
  let length = 0;
  for (let id = leafId; id !== null && turns.length < PAGE_TURNS;) {
    const read = await store.readBranch(id, TURNS_PER_READ);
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

function lengthOf(turn: Turn): number {
  return messagesOf([turn])
    .flatMap(({ contents }) => contents)
    .reduce((sum, part) => sum + ('text' in part ? part.text : JSON.stringify(part)).length, 0);
}

export async function readState(store: ThreadStore, shown: ThreadStore): Promise<ThreadState> {
  const snapshot = await readSnapshot(store);
  const { open, leaf } = snapshot;
  // A server answers for every tool, if only to say that it has none of that name.
  const status = statusOf(snapshot, () => true);
  const turns = await readPage(shown, leaf?.id ?? null);
  const step = stepOf(snapshot);
  if (open) return { status, turns: [...turns, open], openId: open.id, step };
  return { status, turns, work: workStateOf(snapshot.work, status === 'streaming'), step };
}

/** A turn, committed or open. */
export async function findTurn(store: ThreadStore, turnId: string): Promise<Turn | undefined> {
  const { open, leaf } = await readSnapshot(store, { leafId: turnId });
  return open?.id === turnId ? open : leaf;
}
