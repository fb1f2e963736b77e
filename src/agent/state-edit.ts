import { isObject, type JsonValue } from '../model/json.js';
import type { Turn } from '../model/turn.js';
import type { Body } from '../storage/codec.js';
import { RECORDS } from '../storage/records.js';
import type { ThreadStore } from '../storage/thread-store.js';
import { isSameJson, stateAfter, type StateEdits } from './agent-state.js';

/** What the page has changed in the shared state since a turn. */
export interface StateEdit {
  readonly turnId: string;
  readonly edit: Body;
}

/** The edit that makes `value` the state at the end of some turns of one branch. */
export function toStateEdit(
  turns: readonly Turn[],
  edits: StateEdits,
  value: JsonValue,
): StateEdit {
  const turnId = turns.at(-1)?.id ?? '';
  // The new edit takes the place of any that this turn has.
  const before = stateAfter(turns, new Map([...edits].filter(([id]) => id !== turnId)));
  // Where it can, an edit holds only the fields that differ, so that a reply may still change the others.
  if (!isObject(before) || !isObject(value) || Object.keys(before).some((key) => !(key in value)))
    return { turnId, edit: { state: value } };
  const changed = Object.entries(value).filter(([key, each]) => !isSameJson(each, before[key]));
  return { turnId, edit: { state: Object.fromEntries(changed), value: true } };
}

export function putStateEdit(store: ThreadStore, { turnId, edit }: StateEdit): Promise<void> {
  return store.putRecord(RECORDS.agentState + turnId, edit, { local: true });
}

/** For the holder of a thread's lock. A deletion since `epoch` drops the edit. */
export async function putStateEditIn(
  store: ThreadStore,
  epoch: number,
  { turnId, edit }: StateEdit,
) {
  const name = RECORDS.agentState + turnId;
  await store.write([await store.recordEntry(epoch, name, edit, { local: true })]);
  store.post({ type: 'changed', records: [name] });
}
