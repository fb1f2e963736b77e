import type { ChatResponseUpdate } from '../model/message.js';
import type { Turn } from '../model/turn.js';
import { reduceTurn } from '../transcript/reducer.js';
import { toUpdate } from '../transcript/updates.js';
import type { Place } from './branches.js';
import type { RecordEntry } from './entries.js';
import { RECORDS } from './records.js';
import type { ThreadStore } from './thread-store.js';

/** The open turn among a thread's records, as far as its journal has it. */
export async function toOpenTurn(
  store: ThreadStore,
  records: readonly RecordEntry[],
): Promise<Turn | undefined> {
  const open = (await store.decodeRecords(records, RECORDS.open)).get('');
  if (!open) return undefined;
  const { value, input = [], ...opened } = open;
  const place = value as Place;
  const batches = [...(await store.decodeRecords(records, RECORDS.journal)).values()];
  return batches
    .flatMap(
      ({ updates, output = [] }): readonly ChatResponseUpdate[] => updates ?? output.map(toUpdate),
    )
    .reduce(reduceTurn, { ...place, ...opened, input, output: [] });
}
