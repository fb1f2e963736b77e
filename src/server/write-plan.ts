import type { MaybePromise } from '../model/json.js';
import { isLocal, keyOf, type Entry, type ThreadRow, type Write } from '../storage/entries.js';
import { admit } from '../storage/merge.js';

/** A page of changes ends once it holds this many bytes, whatever its `limit`. */
export const MAX_CHANGES_BYTES = 8 * 2 ** 20;

/** The pace of a journal. A write takes several round trips, and one store takes those of every run. */
export const SERVER_BATCH_MS = 400;

export interface Numbered {
  readonly entry: Entry;
  /** Its place among the user's changes. Local records have none. */
  readonly seq?: number | undefined;
}

/** What a write does to one thread, to be carried out in the order of these fields. */
export interface ThreadPlan {
  readonly threadId: string;
  /** Every stored entry goes. */
  cleared: boolean;
  /** The stored local records under these prefixes of their keys go. */
  readonly erased: string[];
  /** By key, in the order of their `seq`. */
  readonly puts: Map<string, Numbered>;
  row: ThreadRow | undefined;
}

export interface Stored {
  /** The last `seq` given out. */
  readonly seq: number;
  row(threadId: string): MaybePromise<ThreadRow | undefined>;
  entry(threadId: string, key: string): MaybePromise<Entry | undefined>;
}

/** Works out the net effect of some writes, so that a refused one is met before anything changes. */
export async function planWrites(
  writes: readonly Write[],
  stored: Stored,
): Promise<{ plans: ThreadPlan[]; seq: number }> {
  const plans = new Map<string, ThreadPlan>();
  let { seq } = stored;
  for (const write of writes) {
    const { threadId } = write;
    const plan: ThreadPlan = plans.get(threadId) ?? {
      threadId,
      cleared: false,
      erased: [],
      puts: new Map(),
      row: await stored.row(threadId),
    };
    plans.set(threadId, plan);
    if (write.kind === 'erase') {
      plan.erased.push(`record/${write.prefix}`);
      for (const { entry } of plan.puts.values()) {
        if (isErased(plan.erased.slice(-1), entry)) plan.puts.delete(keyOf(entry));
      }
      continue;
    }
    const key = keyOf(write);
    let rival = plan.puts.get(key)?.entry;
    if (!rival && !plan.cleared && !isLocal(write)) {
      rival = await stored.entry(threadId, key);
      if (rival && isErased(plan.erased, rival)) rival = undefined;
    }
    const admission = admit(plan.row, rival, write);
    if (!admission) continue;
    if (admission.clear) {
      plan.cleared = true;
      plan.puts.clear();
    }
    plan.row = admission.row;
    plan.puts.delete(key);
    plan.puts.set(key, { entry: write, seq: isLocal(write) ? undefined : ++seq });
  }
  return { plans: [...plans.values()], seq };
}

export function isErased(prefixes: readonly string[], entry: Entry): boolean {
  return isLocal(entry) && prefixes.some((prefix) => keyOf(entry).startsWith(prefix));
}

export function filesOf(entry: Entry): readonly Blob[] {
  return ('payload' in entry && entry.payload.files) || [];
}

/** The entry with other files. With none, its payload has no `files`. */
export function withFiles<T extends Entry>(entry: T, files: readonly Blob[]): T {
  if (!('payload' in entry)) return entry;
  const { files: replaced, ...payload } = entry.payload;
  return { ...entry, payload: files.length > 0 ? { ...payload, files } : payload };
}
