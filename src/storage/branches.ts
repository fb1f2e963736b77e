import type { ThreadRef } from '../model/thread.js';
import { compareTurns, type ThreadReader } from './entry-store.js';
import type { Body } from './codec.js';
import type { RecordEntry, ThreadRow, TurnEntry } from './entries.js';
import { RECORDS } from './records.js';

/** Where a turn is in its thread. */
export type Place = Pick<TurnEntry, 'id' | 'parentId' | 'at'>;

/** Names a branch: the one through `turnId`, by the newest child at each fork below it. */
export type Anchor = {
  readonly turnId: string;
  /** The time of the thread's newest turn when this branch was seen. Later edits of it are followed. */
  readonly since: number;
};

/** The record of the branch that the visitor last stepped to. `value`: an `Anchor`. */
export const CHOSEN_BRANCH = `${RECORDS.branch}chosen`;

/** The record that leads from a branch's end to its edit or new answer. `value`: that turn's id. */
export const forkFrom = (leafId: string) => `${RECORDS.branch}from/${leafId}`;

interface Search {
  readonly row: ThreadRow | undefined;
  readonly records: readonly RecordEntry[];
  readonly anchor?: Anchor | undefined;
  readonly open?: Place | undefined;
}

/** A committed turn of a branch, and the ids from below it to the branch's last. */
export async function findBranch(
  reader: ThreadReader,
  ref: ThreadRef,
  { row, records, anchor, open }: Search,
): Promise<{ start: TurnEntry | undefined; below: string[] }> {
  // These records hold no content, and are never sealed.
  const valueOf = (name: string) =>
    (records.find((record) => record.name === name)?.payload.data as Body | undefined)?.value;
  const read = async (id: unknown) =>
    typeof id === 'string' ? (await reader.readBranch(ref, id, 1))[0] : undefined;
  const find = async (id: unknown) => (open && id === open.id ? open : read(id));
  if (!row || row.buried) return { start: undefined, below: [] };

  const chosen = valueOf(CHOSEN_BRANCH) as Anchor | undefined;
  const isCurrent = chosen && chosen.since >= Math.max(row.updatedAt, open?.at ?? 0);
  const anchored = await find(anchor?.turnId);
  const since = anchored && anchor ? anchor.since : Infinity;
  let turn =
    anchored ?? (await find(isCurrent && chosen.turnId)) ?? open ?? (await read(row.headId));
  while (turn && 'payload' in turn) {
    const below = await descend(reader, ref, turn.id);
    const fork = await find(valueOf(forkFrom(below.at(-1) ?? turn.id)));
    if (!fork || fork.at <= since || fork.at <= turn.at) return { start: turn as TurnEntry, below };
    turn = fork;
  }
  // The open turn ends the branch, even where its parent has other children.
  return { start: await read(turn?.parentId), below: [] };
}

async function descend(reader: ThreadReader, ref: ThreadRef, turnId: string): Promise<string[]> {
  const path: string[] = [];
  for (;;) {
    const [children] = await reader.readChildren(ref, [path.at(-1) ?? turnId]);
    const newest = children?.at(-1);
    if (newest === undefined) return path;
    path.push(newest);
  }
}

/**
 * Up to `limit` turns before a turn, oldest first. Where one has not come by sync, the newest turn
 * that is older takes its place, so that the gap does not hide all that went before it.
 */
export async function readAncestors(
  reader: ThreadReader,
  ref: ThreadRef,
  turn: Place,
  limit: number,
): Promise<TurnEntry[]> {
  if (turn.parentId === null || limit <= 0) return [];
  let page = await reader.readBranch(ref, turn.parentId, limit);
  if (page.length === 0) {
    const all = await reader.readTurns(ref);
    // The turn's other versions, and what follows them, come after the gap too.
    const first = all.find((each) => each.parentId === turn.parentId) ?? turn;
    const before = all.findLast((each) => compareTurns(each, first) < 0);
    page = before ? [before] : [];
  }
  const [oldest] = page;
  return oldest
    ? [...(await readAncestors(reader, ref, oldest, limit - page.length)), ...page]
    : [];
}
