import { withLease } from '../../guard/with-lease.js';
import { ThreadkeepError } from '../../model/errors.js';
import { createId } from '../../model/ids.js';
import type { ImportOptions, ImportResult } from '../../model/repository.js';
import type { Entry } from '../entries.js';
import { createPace } from '../repository/pace.js';
import { entriesFor, type WholeThread } from '../repository/saving.js';
import type { Scope } from '../repository/scope.js';
import { IdSchema, parse } from '../schemas.js';
import { MANIFEST, readArchive } from './archive.js';
import { listPortalExports } from './chatgpt-portal.js';
import { readChatGpt } from './chatgpt.js';
import { readJson } from './json-file.js';
import { Budget } from './limits.js';
import { Skips } from './skips.js';
import { isZip, listZip, withinLimits } from './zip-reader.js';

/** Imports hold this slot of the guard, so that deleting or forgetting their user stops them. */
const IMPORT_SLOT = 'threadkeep:import';
/** Whole threads are written together until they have this many entries. */
const BATCH_SIZE = 200;
/** Large exports come in numbered parts. */
const CONVERSATIONS = /(^|\/)conversations(-\d+)?\.json$/;

export function importThreads(
  scope: Scope,
  userId: string,
  file: Blob,
  { agentId, onProgress, onSkip, signal: caller }: ImportOptions = {},
): Promise<ImportResult> {
  if (agentId !== undefined) parse(IdSchema, agentId, 'agentId');
  const admitted = scope.guard.acquireAsync(userId, IMPORT_SLOT, createId(), caller);
  return withLease(admitted, async (lease) => {
    const signal = AbortSignal.any(caller ? [caller, lease.signal] : [lease.signal]);
    const pace = createPace(signal);
    const skips = new Skips(onSkip);
    const threads = await readThreads(file, pace, skips).catch((error: unknown) => {
      signal.throwIfAborted();
      throw error;
    });
    onProgress?.({ done: 0, total: threads.length });

    // Everything is checked, masked and sealed before anything is written.
    const prepared: Entry[][] = [];
    const threadIds = new Set<string>();
    const otherAgentsIds: string[] = [];
    for (const thread of threads) {
      await pace();
      const { id: threadId, title } = thread;
      const prepare = async () => {
        if (threadIds.has(threadId))
          throw new ThreadkeepError('invalid', `Thread ${threadId} appears twice.`);
        const row = await scope.clearStore(userId, threadId).readRow();
        const filed = { ...thread, agentId: agentId ?? thread.agentId };
        const options = { overwrite: false, isNamed: true, signal };
        prepared.push(await entriesFor(scope, userId, filed, row, options));
        threadIds.add(threadId);
        if (agentId && row && !row.buried && row.agentId !== agentId) otherAgentsIds.push(threadId);
      };
      await skips.attempt(() => ({ threadId, title }), prepare);
    }
    const total = prepared.length;
    skips.report(total);

    let batch: Entry[] = [];
    try {
      for (const [index, entries] of prepared.entries()) {
        batch = batch.concat(entries);
        if (batch.length < BATCH_SIZE && index + 1 < total) continue;
        await pace();
        if (batch.length > 0) await scope.entryStore.write(userId, batch);
        batch = [];
        onProgress?.({ done: index + 1, total });
      }
    } finally {
      scope.announce(userId);
    }
    const count = (kind: Entry['kind']) => prepared.flat().filter((e) => e.kind === kind).length;
    return {
      threadIds: [...threadIds],
      addedThreads: count('thread'),
      addedTurns: count('turn'),
      ...(otherAgentsIds.length > 0 && { otherAgentsIds }),
    };
  });
}

/** The file's threads, oldest first, which is the order that search reads fastest. */
async function readThreads(
  file: Blob,
  pace: () => Promise<void>,
  skips: Skips,
): Promise<WholeThread[]> {
  const threads = await readAnyFormat(file, pace, skips);
  return threads.sort((a, b) => (a.createdAt ?? 0) - (b.createdAt ?? 0));
}

async function readAnyFormat(
  file: Blob,
  pace: () => Promise<void>,
  skips: Skips,
): Promise<WholeThread[]> {
  const budget = new Budget(file.size);
  if (!(await isZip(file))) {
    return readChatGpt([await readJson(file, 'The file')], new Map(), budget, pace, skips);
  }
  const entries = await listZip(file, 'The zip', pace);
  const paths = [...entries.keys()];
  const manifest = paths.find((path) => `/${path}`.endsWith(`/${MANIFEST}`));
  if (manifest) {
    return readArchive(withinLimits(entries, budget), manifest.slice(0, -MANIFEST.length), skips);
  }
  const isExport = paths.some((path) => CONVERSATIONS.test(path));
  const exported = isExport ? entries : await listPortalExports(entries, file.size, pace);
  const files = withinLimits(exported, budget);
  const parts: unknown[] = [];
  for (const [path, read] of files) {
    if (CONVERSATIONS.test(path)) parts.push(await readJson(await read(), path));
  }
  if (parts.length > 0) return readChatGpt(parts, files, budget, pace, skips);
  throw new ThreadkeepError('invalid', `The zip has neither ${MANIFEST} nor conversations.json.`);
}
