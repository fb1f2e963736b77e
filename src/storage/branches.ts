import type { ThreadRef } from '../model/thread.js';
import { NOT_LOADED } from '../model/turn.js';
import { compareTurns, type ThreadReader } from './entry-store.js';
import type { Body } from './codec.js';
import type { RecordEntry, ThreadRow, TurnEntry } from './entries.js';
import { RECORDS } from './records.js';

/** Where a turn is in its thread. */
export type Place = Pick<TurnEntry, 'id' | 'parentId' | 'at'>;

/** Names a branch: the one through `turnId`, to the end that was last added to or chosen. */
export type Anchor = {
  readonly turnId: string;
  /** The time of the thread's newest turn when this branch was seen. Later edits of it are followed. */
  readonly since: number;
};

/** The record of the branches that the visitor has stepped to. `value`: a `Chosen`. */
export const CHOSEN_BRANCH = `${RECORDS.branch}chosen`;

/** The last of them, and those `before` it, the latest first. */
type Chosen = Anchor & { readonly before?: readonly Anchor[] };

const MAX_CHOICES = 50;

// These records hold no content, and are never sealed.
const valueIn = (records: readonly RecordEntry[], name: string) =>
  (records.find((record) => record.name === name)?.payload.data as Body | undefined)?.value;

function choicesIn(records: readonly RecordEntry[]): Anchor[] {
  const chosen = valueIn(records, CHOSEN_BRANCH) as Chosen | undefined;
  return chosen ? [{ turnId: chosen.turnId, since: chosen.since }, ...(chosen.before ?? [])] : [];
}

/** The value of `CHOSEN_BRANCH` once the visitor has stepped to `anchor`. */
export function withChoice(records: readonly RecordEntry[], anchor: Anchor): Chosen {
  const others = choicesIn(records).filter(({ turnId }) => turnId !== anchor.turnId);
  return { ...anchor, before: others.slice(0, MAX_CHOICES) };
}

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
  const read = async (id: unknown) =>
    typeof id === 'string' ? (await reader.readBranch(ref, id, 1))[0] : undefined;
  const find = async (id: unknown) => (open && id === open.id ? open : read(id));
  if (!row || row.buried) return { start: undefined, below: [] };

  const choices = choicesIn(records);
  const [chosen] = choices;
  const isCurrent = chosen && chosen.since >= Math.max(row.updatedAt, open?.at ?? 0);
  const anchored = await find(anchor?.turnId);
  const since = anchored && anchor ? anchor.since : Infinity;
  let turn =
    anchored ?? (await find(isCurrent && chosen.turnId)) ?? open ?? (await read(row.headId));
  while (turn && 'payload' in turn) {
    const below = await descend(reader, ref, turn.id, choices, open);
    const fork = await find(valueIn(records, forkFrom(below.at(-1) ?? turn.id)));
    if (!fork || fork.at <= since || fork.at <= turn.at) return { start: turn as TurnEntry, below };
    turn = fork;
  }
  // The open turn ends the branch, even where its parent has other children.
  return { start: await read(turn?.parentId), below: [] };
}

/** The ids that lead from below a turn to the end that was last added to or chosen. */
async function descend(
  reader: ThreadReader,
  ref: ThreadRef,
  turnId: string,
  choices: readonly Anchor[],
  open: Place | undefined,
): Promise<string[]> {
  const parents = new Map<string, string>();
  const endIds: string[] = [];
  for (let level = [turnId]; level.length > 0;) {
    const children = await reader.readChildren(ref, level);
    level = level.flatMap((id, index) => {
      const childIds = children[index] ?? [];
      if (childIds.length === 0 || id === open?.parentId) endIds.push(id);
      for (const childId of childIds) parents.set(childId, id);
      return childIds;
    });
  }
  const path: string[] = [];
  let id = endIds.length > 1 ? await lastUsed(reader, ref, endIds, choices, open) : endIds[0];
  for (; id !== undefined && id !== turnId; id = parents.get(id)) path.push(id);
  return path.reverse();
}

async function lastUsed(
  reader: ThreadReader,
  ref: ThreadRef,
  endIds: readonly string[],
  choices: readonly Anchor[],
  open: Place | undefined,
): Promise<string | undefined> {
  const ends = await Promise.all(endIds.map((id) => reader.readBranch(ref, id, 1)));
  const newest = ends.flat().sort(compareTurns).at(-1);
  const isOpenBelow = open?.parentId && endIds.includes(open.parentId);
  const added = isOpenBelow ? { id: open.parentId, at: open.at } : newest;
  const chosen = choices.find(({ turnId }) => endIds.includes(turnId));
  return chosen && added && chosen.since >= added.at ? chosen.turnId : added?.id;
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
  if (turn.parentId === null || turn.parentId === NOT_LOADED || limit <= 0) return [];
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
