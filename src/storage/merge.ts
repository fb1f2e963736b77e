import { ThreadkeepError } from '../model/errors.js';
import {
  FORMAT_VERSION,
  isLocal,
  type Entry,
  type LiveThreadRow,
  type RecordEntry,
  type ThreadEntry,
  type ThreadRow,
} from './entries.js';

export interface Admission {
  /** The thread's row afterwards: the same object if it is unchanged. */
  readonly row: ThreadRow | undefined;
  /** Remove every entry of the thread before storing this one. */
  readonly clear?: boolean;
}

/**
 * The one rule by which every store takes an entry: `undefined` means that it is dropped. The
 * outcome is the same however often entries repeat and however devices interleave them.
 *
 * @param stored The thread's entry with the same key, if any.
 */
export function admit(
  row: ThreadRow | undefined,
  stored: Entry | undefined,
  entry: Entry,
): Admission | undefined {
  [row, stored, entry].forEach(checkVersion);
  const { version, threadId, epoch } = entry;
  const current = row?.epoch ?? 0;
  if (epoch < current) return undefined;
  if (isLocal(entry)) return { row };
  const clear = epoch > current;
  if (entry.kind === 'tombstone') {
    return clear ? { row: { version, threadId, epoch, buried: true }, clear } : undefined;
  }
  const live = row && !row.buried && !clear ? row : undefined;
  if (entry.kind === 'thread') {
    return live && stored ? undefined : { row: begin(live, entry), clear };
  }
  if (!live) throw new ThreadkeepError('invalid', `Thread ${threadId} has not begun.`);
  if (entry.kind === 'record') {
    return stored?.kind === 'record' && !supersedes(entry, stored) ? undefined : { row };
  }
  if (stored) return undefined;
  const isHead =
    live.headId === null ||
    entry.at > live.updatedAt ||
    (entry.at === live.updatedAt && entry.id > live.headId);
  return {
    row: {
      ...live,
      ...(isHead && { headId: entry.id, updatedAt: entry.at }),
      encrypted: live.encrypted || entry.payload.keyId !== undefined,
    },
  };
}

/** Two devices may each begin a thread with one id. The earlier beginning describes it. */
function begin(row: LiveThreadRow | undefined, { kind, ...start }: ThreadEntry): LiveThreadRow {
  if (!row) return { ...start, updatedAt: start.createdAt, headId: null };
  const merged = start.createdAt < row.createdAt ? { ...row, ...start } : row;
  return {
    ...merged,
    updatedAt: row.headId === null ? merged.createdAt : row.updatedAt,
    encrypted: row.encrypted || start.encrypted,
  };
}

function supersedes(entry: RecordEntry, stored: RecordEntry): boolean {
  if (entry.at !== stored.at) return entry.at > stored.at;
  return JSON.stringify(entry.payload.data) > JSON.stringify(stored.payload.data);
}

export function checkVersion(stored: { readonly version: number } | undefined): void {
  if (stored && stored.version > FORMAT_VERSION) throw new ThreadkeepError('newer-format');
}
