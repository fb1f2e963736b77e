import { defined } from '../model/defined.js';
import type { Omissions, Turn } from '../model/turn.js';
import { latestOmissions } from '../transcript/memory.js';
import { fitBudget, lostFilesOf } from './history.js';

export interface FittedHistory {
  /** Oldest first, ending with the current one. */
  readonly turns: readonly Turn[];
  /** Missing if nothing is left out, and no earlier turn says otherwise. */
  readonly omitted?: Omissions;
}

/** As `fitBudget`, and says what did not fit. */
export async function fitHistory(
  earlier: AsyncIterable<Turn>,
  current: Turn,
  budget: number,
): Promise<FittedHistory> {
  const turns = await fitBudget(earlier, current, budget);
  const files = turns.flatMap(lostFilesOf);
  const omitted = defined({
    throughId: turns[0]?.parentId ?? undefined,
    files: files.length > 0 ? files : undefined,
  });
  return hasAny(omitted) || hasAny(latestOmissions(turns)) ? { turns, omitted } : { turns };
}

const hasAny = (omitted: Omissions | undefined) => Boolean(omitted?.throughId ?? omitted?.files);
