import { hasCode, ThreadkeepError } from '../../model/errors.js';
import type { ChatThreadSummary, ListOptions, ThreadPage } from '../../model/repository.js';
import { compareText, type ThreadQuery } from '../entry-store.js';
import type { Body } from '../codec.js';
import { FORMAT_VERSION, type LiveThreadRow, type RecordEntry } from '../entries.js';
import { isStoredAs } from '../guest.js';
import { RECORDS } from '../records.js';
import { NAMES } from './names.js';
import type { Scope } from './scope.js';

const PAGE_SIZE = 50;
const ROWS_PER_READ = 500;
/** Records that change often and that no summary shows. */
const UNLISTED = [
  RECORDS.unsent,
  RECORDS.draft,
  RECORDS.left,
  RECORDS.branch,
  RECORDS.journal,
  RECORDS.work,
  RECORDS.unread,
  NAMES.sync,
];

type Position = NonNullable<ThreadQuery['after']>;

export async function getThreads(
  scope: Scope,
  userId: string,
  options: ListOptions = {},
): Promise<ThreadPage> {
  const { agentId, includeEncrypted = true, pinned, limit = PAGE_SIZE, cursor, signal } = options;
  if (!(limit >= 1)) throw new ThreadkeepError('invalid', 'limit must be at least 1.');
  const after = cursor === undefined ? undefined : toPosition(cursor);
  const pins = pinned === undefined ? undefined : await readPins(scope, userId);
  const candidates =
    pins && pinned
      ? await readRows(scope, userId, pins, after)
      : eachRow(scope, userId, { agentId, after, limit: Math.min(limit + 1, ROWS_PER_READ) });
  const rows: LiveThreadRow[] = [];
  for await (const row of candidates) {
    signal?.throwIfAborted();
    if (!isWellFormed(row)) {
      scope.logger.warn('Skipped a thread whose summary cannot be read.', row.threadId);
    } else if (
      (includeEncrypted || !row.encrypted) &&
      (agentId === undefined || row.agentId === agentId) &&
      pins?.has(row.threadId) === pinned &&
      rows.push(row) > limit
    ) {
      break;
    }
  }
  const page = rows.slice(0, limit);
  const threads = await Promise.all(page.map((row) => summarize(scope, userId, row)));
  const last = rows.length > limit && page.at(-1);
  return last ? { threads, cursor: `${last.updatedAt}/${last.threadId}` } : { threads };
}

export function subscribe(
  scope: Scope,
  userId: string,
  listener: (threadId: string | undefined) => void,
  signal?: AbortSignal,
): void {
  const isUnlisted = (name: string) => UNLISTED.some((prefix) => name.startsWith(prefix));
  const stop = scope.site.bus.listen((notice) => {
    const matters =
      notice.type === 'changed'
        ? !notice.records?.every(isUnlisted)
        : notice.type === 'snapshot' || notice.type === 'ended';
    if (!matters || !isStoredAs(scope.site, userId, notice.userId)) return;
    // Apart from the writer, whom a listener that throws must not fail.
    queueMicrotask(() => listener(notice.threadId || undefined));
  });
  signal?.addEventListener('abort', stop, { once: true });
}

/** Every live row, the most recently active first, read `limit` at a time. */
export async function* eachRow(
  { entryStore }: Scope,
  userId: string,
  { agentId, after, limit = ROWS_PER_READ }: Partial<ThreadQuery> = {},
): AsyncGenerator<LiveThreadRow> {
  do {
    const rows = await entryStore.listThreads(userId, { agentId, after, limit });
    yield* rows;
    after = rows.length < limit ? undefined : rows.at(-1);
  } while (after);
}

export async function allRows(scope: Scope, userId: string, agentId?: string) {
  const rows: LiveThreadRow[] = [];
  for await (const row of eachRow(scope, userId, { agentId })) rows.push(row);
  return rows;
}

/** The ids of the pinned threads. */
export async function readPins({ entryStore }: Scope, userId: string): Promise<Set<string>> {
  const records = await entryStore.readRecords(userId, { prefix: RECORDS.pinned });
  return new Set(records.filter(isPin).map(({ threadId }) => threadId));
}

export async function summarize(
  scope: Scope,
  userId: string,
  row: LiveThreadRow,
): Promise<ChatThreadSummary> {
  const read = (prefix: string) =>
    scope.entryStore.readRecords(userId, { threadId: row.threadId, prefix });
  const [title, pins, open, marks] = await Promise.all([
    readTitle(scope, userId, row),
    read(RECORDS.pinned),
    read(RECORDS.open),
    read(NAMES.watermark),
  ]);
  const watermarks = Object.fromEntries(
    marks.map((mark) => [mark.name.slice(NAMES.watermark.length), clearValue(mark)]),
  );
  const pinned = pins.some(isPin);
  return { ...describe(row), ...title, pinned, watermarks, answering: open.length > 0 };
}

export function describe(row: LiveThreadRow) {
  const { threadId: id, agentId, channel, createdAt, updatedAt, encrypted } = row;
  return { id, agentId, channel, createdAt, updatedAt, encrypted };
}

/** One title that cannot be read must not hide the rest of the list. */
export async function readTitle(
  scope: Scope,
  userId: string,
  row: LiveThreadRow,
): Promise<{ title?: string; locked: boolean }> {
  const { threadId, agentId } = row;
  const [record] = await scope.entryStore.readRecords(userId, { threadId, prefix: RECORDS.title });
  try {
    if (row.encrypted && record?.payload?.keyId === undefined) await scope.unlock(userId, row);
    const title = record && (await scope.decode(userId, agentId, record)).text;
    return typeof title === 'string' ? { title, locked: false } : { locked: false };
  } catch (error) {
    if (!hasCode(error, 'locked')) scope.logger.warn('Could not read a title.', threadId, error);
    return { locked: row.encrypted };
  }
}

/** Pins and watermarks are never sealed, so that they can be read without a key. */
function clearValue({ payload }: RecordEntry): unknown {
  return (payload?.data as Body | null | undefined)?.value;
}

function isPin(record: RecordEntry): boolean {
  return clearValue(record) === true;
}

async function readRows(scope: Scope, userId: string, ids: Set<string>, after?: Position) {
  const read = (threadId: string) => scope.entryStore.readThread({ userId, threadId });
  return (await Promise.all([...ids].map(read)))
    .flatMap((row) => (row && !row.buried ? [row] : []))
    .filter((row) => !after || newestFirst(after, row) < 0)
    .sort(newestFirst);
}

function newestFirst(a: Position, b: Position): number {
  return b.updatedAt - a.updatedAt || compareText(b.threadId, a.threadId);
}

function toPosition(cursor: string): Position {
  const [, time, threadId] = /^([\d.]+)\/(.+)$/s.exec(cursor) ?? [];
  if (!threadId) throw new ThreadkeepError('invalid', 'The cursor is not one that a page gave.');
  return { updatedAt: Number(time), threadId };
}

function isWellFormed(row: LiveThreadRow): boolean {
  return (
    row.version <= FORMAT_VERSION &&
    [row.threadId, row.agentId, row.channel].every((field) => typeof field === 'string') &&
    [row.createdAt, row.updatedAt].every(Number.isFinite)
  );
}
