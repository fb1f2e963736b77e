// The state that a page shares with its agent. A turn holds what it was when the turn ended, and
// what the page has set since then is an edit, stored under the id of that turn.
import type { JsonObject, JsonValue } from '../model/json.js';
import type { Turn } from '../model/turn.js';
import type { Body } from '../storage/codec.js';
import { RECORDS } from '../storage/records.js';
import type { ThreadStore } from '../storage/thread-store.js';

/** By turn id. The edit made before a thread's first turn has an empty id. */
export type StateEdits = ReadonlyMap<string, Body>;

/** The state at the end of some turns of one branch, oldest first. */
export function stateAfter(turns: readonly Turn[], edits: StateEdits): JsonValue | undefined {
  const applyEdit = (state: JsonValue | undefined, turnId: string) => {
    const { state: edited = state, value: isPartial } = edits.get(turnId) ?? {};
    return isPartial ? { ...(state as JsonObject), ...(edited as JsonObject) } : edited;
  };
  return turns.reduce(
    (earlier, { id, state = earlier }) => applyEdit(state, id),
    applyEdit(undefined, ''),
  );
}

/** The edits that bear on the state at the end of `leaf`. */
export async function readStateEdits(store: ThreadStore, leaf?: Turn): Promise<StateEdits> {
  // A turn with a state has taken in every earlier edit.
  if (leaf?.state === undefined) return store.readRecords(RECORDS.agentState);
  const edit = await store.readRecord(RECORDS.agentState + leaf.id);
  return new Map(edit && [[leaf.id, edit]]);
}

/**
 * The edits for a new version of a turn. They are not synced, and a failed disk may hide them, so a
 * turn carries the one that it began with.
 */
export function withEditOf(replaced: Turn | undefined, edits: StateEdits): StateEdits {
  return replaced?.stateEdit
    ? new Map([[replaced.parentId ?? '', replaced.stateEdit], ...edits])
    : edits;
}

/** What a turn that follows `leaf` begins with. Each keeps it, so that no reader has to go far back. */
export function inheritedState(leaf: Turn | undefined, edits: StateEdits): Pick<Turn, 'state'> {
  const state = stateAfter(leaf ? [leaf] : [], edits);
  return state === undefined ? {} : { state };
}

export const isSameJson = (one: unknown, other: unknown) =>
  one === other || JSON.stringify(one) === JSON.stringify(other);
