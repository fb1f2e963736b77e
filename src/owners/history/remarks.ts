// What a backend keeps beside an answer's messages: its rating and its token counts.
import * as v from 'valibot';
import { defined } from '../../model/defined.js';
import type { Turn } from '../../model/turn.js';
import type { Write } from '../../storage/entries.js';
import { RECORDS } from '../../storage/records.js';
import { NAMES } from '../../storage/repository/names.js';
import type { ThreadStore } from '../../storage/thread-store.js';

const count = v.nullish(v.pipe(v.number(), v.finite(), v.minValue(0)));

export const RemarkSchema = v.object({
  feedback: v.nullish(v.picklist(['up', 'down'])),
  usage: v.nullish(v.object({ inputTokens: count, outputTokens: count, totalTokens: count })),
});

export type Remark = v.InferOutput<typeof RemarkSchema>;

/** By the id of their message. */
export type Remarks = ReadonlyMap<string | undefined, Remark>;

const remarksOn = ({ output }: Turn, remarks: Remarks | undefined) =>
  output.flatMap(({ id }) => remarks?.get(id) ?? []);

/** The same turn, unless the backend counts its tokens otherwise. */
export function withUsage(turn: Turn, remarks: Remarks | undefined): Turn {
  const known = remarksOn(turn, remarks);
  const given = known.flatMap(({ usage }) => usage ?? []);
  // A page that holds only a part of an answer has only a part of its count.
  if (given.length === 0 || known.length < turn.output.length) return turn;
  const sum = (field: keyof (typeof given)[number]) => {
    const counts = given.flatMap((usage) => usage[field] ?? []);
    return counts.length > 0 ? counts.reduce((total, each) => total + each) : undefined;
  };
  const usage = defined({
    inputTokens: sum('inputTokens'),
    outputTokens: sum('outputTokens'),
    totalTokens: sum('totalTokens'),
  });
  return JSON.stringify(usage) === JSON.stringify(turn.usage) ? turn : { ...turn, usage };
}

/**
 * The writes for the ratings that have changed at the backend. One that is as it was last time is
 * passed over, as the visitor may have given a newer one that the backend has yet to store.
 */
export async function ratingWrites(
  store: ThreadStore,
  epoch: number,
  turns: readonly Turn[],
  remarks: Remarks | undefined,
): Promise<Write[]> {
  const seen = await store.readRecords(NAMES.rated);
  const writes = turns.flatMap((turn) => {
    const given = remarksOn(turn, remarks).filter(({ feedback }) => feedback !== undefined);
    const value = given.findLast(({ feedback }) => feedback)?.feedback ?? null;
    if (given.length === 0 || value === (seen.get(turn.id)?.value ?? null)) return [];
    return [
      store.recordEntry(epoch, RECORDS.feedback + turn.id, { value }),
      store.recordEntry(epoch, NAMES.rated + turn.id, { value }, { local: true }),
    ];
  });
  return Promise.all(writes);
}
