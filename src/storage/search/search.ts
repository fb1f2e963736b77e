import { hasCode } from '../../model/errors.js';
import type { SearchHit, SearchOptions } from '../../model/repository.js';
import type { LiveThreadRow } from '../entries.js';
import { allRows, readTitle } from '../repository/listing.js';
import type { Scope } from '../repository/scope.js';
import type { Site } from '../site.js';
import { Indexer, searchableText } from './indexer.js';
import { queryTermsOf } from './matching.js';
import type { Passage } from './shard.js';
import { snippetOf } from './snippet.js';
import type { TextIndex } from './text-index.js';

const DEFAULT_LIMIT = 20;
/** The least time between two reports of progress, each of which reads its hits. */
const REPORT_MS = 400;
/** How many users' indexes a repository keeps in memory. */
const MAX_INDEXES = 8;

/** By repository, since each has its own keys. The most recently used comes first. */
const indexers = new WeakMap<object, { site: Site; indexer: Indexer }[]>();

export async function search(
  scope: Scope,
  userId: string,
  query: string,
  options: SearchOptions = {},
): Promise<SearchHit[]> {
  const { includeEncrypted = true, signal, onProgress } = options;
  const find = (index: TextIndex) => findHits(scope, userId, index, query, options);
  let reportedAt = -Infinity;
  let total: number | undefined;
  const report = async (index: TextIndex, threadCount: number) => {
    if (performance.now() - reportedAt < REPORT_MS) return;
    const share = total ? Math.min(1, threadCount / total) : 0;
    onProgress?.({ hits: await find(index), share });
    reportedAt = performance.now();
    // Counting takes a while, so the first hits do not wait for it.
    total ??= (await allRows(scope, userId)).length;
  };
  const onPause = onProgress && report;
  return find(await indexerFor(scope, userId).update(scope, { includeEncrypted, signal, onPause }));
}

async function findHits(
  scope: Scope,
  userId: string,
  index: TextIndex,
  query: string,
  { agentId, includeEncrypted = true, limit = DEFAULT_LIMIT, signal }: SearchOptions,
): Promise<SearchHit[]> {
  const terms = queryTermsOf(query);
  if (terms.length === 0) return [];

  const rows = new Map<string, Promise<LiveThreadRow | undefined>>();
  // Hits are read back from storage, so none outlives its thread or its key.
  const confirm = async (passage: Passage) => {
    const { threadId } = passage;
    if (!rows.has(threadId)) rows.set(threadId, scope.liveRow(userId, threadId));
    const row = await rows.get(threadId);
    if (!row) return index.removeThread(threadId);
    if ((row.encrypted && !includeEncrypted) || (agentId ?? row.agentId) !== row.agentId) return;
    return readHit(scope, userId, row, passage, terms);
  };

  const passages = index.find(terms);
  let hits: SearchHit[] = [];
  while (hits.length < limit) {
    signal?.throwIfAborted();
    const batch = take(passages, DEFAULT_LIMIT);
    if (batch.length === 0) break;
    const confirmed = await Promise.all(batch.map(confirm));
    hits = withoutEchoes(hits.concat(confirmed.filter((hit) => hit !== undefined)));
  }
  return hits.slice(0, limit);
}

/** How many hits `search` would give with no limit. It goes by the index, and reads no turn. */
export async function countHits(
  scope: Scope,
  userId: string,
  query: string,
  { agentId, signal }: Pick<SearchOptions, 'agentId' | 'signal'>,
): Promise<number> {
  const index = await indexerFor(scope, userId).update(scope, { includeEncrypted: true, signal });
  const passages = withoutEchoes([...index.find(queryTermsOf(query))]);
  const having = new Set(passages.map(({ threadId }) => threadId));
  const readable = new Set<string>();
  for (const row of await allRows(scope, userId, agentId)) {
    if (!having.has(row.threadId)) continue;
    if (!row.encrypted || !(await readTitle(scope, userId, row)).locked) readable.add(row.threadId);
  }
  return passages.filter(({ threadId }) => readable.has(threadId)).length;
}

function indexerFor({ repository, site }: Scope, userId: string): Indexer {
  const kept = indexers.get(repository) ?? [];
  const used = kept.find((each) => each.site === site && each.indexer.userId === userId) ?? {
    site,
    indexer: new Indexer(userId),
  };
  indexers.set(repository, [used, ...kept.filter((each) => each !== used)].slice(0, MAX_INDEXES));
  return used.indexer;
}

async function readHit(
  scope: Scope,
  userId: string,
  row: LiveThreadRow,
  passage: Passage,
  terms: readonly string[],
): Promise<SearchHit | undefined> {
  const [{ title }, text] = await Promise.all([
    readTitle(scope, userId, row),
    passage.turnId === undefined ? undefined : readText(scope, userId, row, passage.turnId),
  ]);
  const snippet = snippetOf(text ?? title ?? '', terms);
  return snippet && { ...passage, ...(title !== undefined && { title }), ...snippet };
}

async function readText(scope: Scope, userId: string, row: LiveThreadRow, turnId: string) {
  const [entry] = await scope.entryStore.readBranch({ userId, threadId: row.threadId }, turnId, 1);
  try {
    return entry ? searchableText(await scope.decode(userId, row.agentId, entry)) : '';
  } catch (error) {
    if (hasCode(error, 'locked', 'corrupt')) return '';
    throw error;
  }
}

/** A title usually repeats the first question, and then adds nothing to it. */
function withoutEchoes<T extends Passage>(hits: T[]): T[] {
  const found = new Set(hits.filter(({ turnId }) => turnId).map(({ threadId }) => threadId));
  return hits.filter(({ turnId, threadId }) => turnId !== undefined || !found.has(threadId));
}

function take<T>(iterator: Iterator<T>, count: number): T[] {
  const items: T[] = [];
  while (items.length < count) {
    const next = iterator.next();
    if (next.done) break;
    items.push(next.value);
  }
  return items;
}
