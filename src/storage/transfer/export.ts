import { ThreadkeepError } from '../../model/errors.js';
import type { ExportOptions } from '../../model/repository.js';
import { NOT_LOADED, type Turn } from '../../model/turn.js';
import type { LiveThreadRow } from '../entries.js';
import { toOpenTurn } from '../journal.js';
import { readOutline } from '../outline.js';
import { RECORDS } from '../records.js';
import { allRows } from '../repository/listing.js';
import { getSessionState, getThread } from '../repository/loading.js';
import { NAMES } from '../repository/names.js';
import { createPace } from '../repository/pace.js';
import { SO_FAR, type WholeThread } from '../repository/saving.js';
import type { Scope } from '../repository/scope.js';
import type { ThreadStore } from '../thread-store.js';
import { writeArchive } from './archive.js';
import { toMarkdown } from './markdown.js';
import { Skips } from './skips.js';

const MAX_NAME_LENGTH = 60;

interface Exported {
  readonly thread: WholeThread;
  /** The last turn of the branch that Markdown shows. */
  readonly leafId: string | undefined;
}

export async function exportThreads(
  scope: Scope,
  userId: string,
  options: ExportOptions = {},
): Promise<File> {
  const { format = 'archive', threadId } = options;
  if (format !== 'archive' && format !== 'markdown')
    throw new ThreadkeepError('invalid', 'format is archive or markdown.');
  let title: string | undefined;
  async function* each<T>(pick: (exported: Exported) => T) {
    for await (const exported of readThreads(scope, userId, options)) {
      title = exported.thread.title;
      yield pick(exported);
    }
  }
  const name = () =>
    [threadId === undefined ? 'chats' : 'chat', threadId && slugOf(title), today()]
      .filter(Boolean)
      .join('-');
  if (format === 'archive') {
    const parts = await writeArchive(each(({ thread }) => thread));
    return new File(parts, `${name()}.zip`, { type: 'application/zip' });
  }
  const documents: string[] = [];
  for await (const document of each(({ thread, leafId }) => toMarkdown(thread, leafId)))
    documents.push(document);
  return new File([documents.join('\n')], `${name()}.md`, { type: 'text/markdown' });
}

const today = () => new Date().toISOString().slice(0, 10);

/** Letters and digits alone, so that a title never becomes a path. */
function slugOf(title = ''): string {
  const beginning = [...title].slice(0, MAX_NAME_LENGTH).join('');
  return beginning.match(/[\p{L}\p{M}\p{N}]+/gu)?.join('-') ?? '';
}

async function* readThreads(
  scope: Scope,
  userId: string,
  { threadId, agentId, includeEncrypted = true, branch, onProgress, onSkip, signal }: ExportOptions,
): AsyncGenerator<Exported> {
  const rows = (
    threadId === undefined
      ? await allRows(scope, userId, agentId)
      : [await scope.requireRow(userId, threadId)]
  ).filter(({ encrypted }) => includeEncrypted || !encrypted);
  const pace = createPace(signal);
  const skips = new Skips(onSkip);
  let taken = 0;
  for (const [index, row] of rows.entries()) {
    await pace();
    const turnId = branch?.threadId === row.threadId ? branch.turnId : undefined;
    const exported = await skips.attempt(
      () => ({ threadId: row.threadId }),
      () => readThread(scope, userId, row, turnId),
    );
    if (exported) {
      taken++;
      yield exported;
    }
    onProgress?.({ done: index + 1, total: rows.length });
  }
  skips.report(taken);
}

/** A cache of a backend's thread may lack its older pages, or hold only its line in the list. */
async function isPartial({ entryStore, ref }: ThreadStore, turns: readonly Turn[]) {
  const query = { threadId: ref.threadId, prefix: RECORDS.history };
  const names = (await entryStore.readRecords(ref.userId, query)).map(({ name }) => name);
  const isUnopened = names.includes(`${RECORDS.history}listed`) && !names.includes(NAMES.ledger);
  return isUnopened || turns.some(({ parentId }) => parentId === NOT_LOADED);
}

/** A reply that is under way goes in as far as it has come, with its question. */
async function readThread(
  scope: Scope,
  userId: string,
  row: LiveThreadRow,
  turnId: string | undefined,
): Promise<Exported | undefined> {
  const store = await scope.store(userId, row);
  const anchor = turnId === undefined ? undefined : { turnId, since: Infinity };
  // First, so that a turn which ends meanwhile is among the others.
  const { records, leaf } = await readOutline(scope.entryStore, store.ref, { anchor });
  const [stored, sessionState, open] = await Promise.all([
    getThread(scope, userId, row.threadId),
    getSessionState(scope, userId, row.threadId),
    toOpenTurn(store, records),
  ]);
  if (!stored) return undefined;
  if (await isPartial(store, stored.turns)) {
    const detail = `Only a part of thread ${row.threadId} has been loaded. Export it from its backend.`;
    throw new ThreadkeepError('invalid', detail);
  }
  const { updatedAt, encrypted, ...saved } = stored;
  const hasEnded = saved.turns.some(({ id }) => id === open?.id);
  const soFar =
    open && !hasEnded
      ? [{ ...open, id: open.id + SO_FAR, finishReason: 'interrupted' as const }]
      : [];
  const isShown = open && (turnId ? turnId === open.id || open.parentId === leaf?.id : true);
  return {
    thread: { ...saved, turns: [...saved.turns, ...soFar], sessionState },
    leafId: isShown ? (soFar[0] ?? open).id : leaf?.id,
  };
}
