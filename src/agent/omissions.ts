import { defined } from '../model/defined.js';
import type { Omissions, Turn } from '../model/turn.js';
import { latestOmissions } from '../transcript/memory.js';
import { filesOf, fitBudget, withoutAsides } from './history.js';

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
  const stored = new Map<string, Turn>();
  async function* remember() {
    for await (const turn of earlier) {
      stored.set(turn.id, withoutAsides(turn));
      yield turn;
    }
  }
  const turns = await fitBudget(remember(), current, budget);
  const files = turns.flatMap((turn) => {
    const sent = filesOf(turn);
    return filesOf(stored.get(turn.id) ?? turn)
      .filter((file) => !sent.includes(file))
      .map(({ name }) => ({ turnId: turn.id, ...(name !== undefined && { name }) }));
  });
  const omitted = defined({
    throughId: turns[0]?.parentId ?? undefined,
    files: files.length > 0 ? files : undefined,
  });
  return hasAny(omitted) || hasAny(latestOmissions(turns)) ? { turns, omitted } : { turns };
}

const hasAny = (omitted: Omissions | undefined) => Boolean(omitted?.throughId ?? omitted?.files);
