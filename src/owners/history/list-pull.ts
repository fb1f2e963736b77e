import { checkThreads, Walk, type ListedThread } from './checks.js';
import { release } from './denial.js';
import { isNamed } from './move.js';
import { evict, LISTED, storeSummary, type Summary } from './thread-cache.js';
import type { ChatHistory } from '../../model/history.js';
import type { SearchHit } from '../../model/repository.js';
import { Queue } from '../../model/queue.js';
import type { Puller, Step } from './puller.js';

const BATCH = 10;
/** So many threads fill the screen, and are shown before the others have been stored. */
const FIRST_SHOWN = 5 * BATCH;

/** Brings the backend's list of threads into the cache, and takes the visitor's changes to it. */
export class ListPull {
  readonly #puller: Puller;
  /** One at a time, or a list that was asked for earlier would undo a change. */
  readonly #steps = new Queue();
  #refreshing: Promise<void> | undefined;
  #walk = new Walk();
  /** The time of the oldest thread that has been listed. */
  #reached = Infinity;

  constructor(puller: Puller) {
    this.#puller = puller;
  }

  get hasMore(): boolean {
    return this.#walk.cursor !== undefined;
  }

  /** Reads the list anew, at least as far as it had been read. */
  refresh(): Promise<void> {
    // Calls made before the reading starts share it.
    return (this.#refreshing ??= this.#steps.add(async () => {
      this.#refreshing = undefined;
      const { size } = this.#walk;
      const walk = new Walk();
      let reached = Infinity;
      do reached = await this.#pullPage(walk, reached);
      while (walk.cursor !== undefined && walk.size < Math.max(size, 1));
      [this.#walk, this.#reached] = [walk, reached];
    }));
  }

  more(): Promise<void> {
    return this.#steps.add(async () => {
      for (const { size } = this.#walk; this.hasMore && this.#walk.size === size;) {
        this.#reached = await this.#pullPage(this.#walk, this.#reached);
      }
    });
  }

  /** @param toCache Makes the same change here, once the backend has. */
  change<T>(threadId: string, ask: (history: ChatHistory) => unknown, toCache: () => Promise<T>) {
    return this.#steps.add(async () => {
      // The backend has never heard of a thread whose first message is queued.
      if (await isNamed(this.#puller.workspace.storeOf(threadId))) await this.#puller.call(ask);
      return toCache();
    });
  }

  async search(query: string, cancelled: AbortSignal): Promise<SearchHit[]> {
    const { threads } = await this.#puller.call(async (history, signal) => {
      const found = await history.search?.(query, { signal });
      return checkThreads(found instanceof Array ? { threads: found } : found, 'history.search');
    }, cancelled);
    return threads.map((thread) => toHit(thread, query.trim()));
  }

  /** Gives the time that the list has then reached. */
  async #pullPage(walk: Walk, reached: number): Promise<number> {
    const puller = this.#puller;
    const askedAt = Date.now();
    const listing = puller.call(async (history, signal) => {
      const page = checkThreads(await history.list({ cursor: walk.cursor, signal }));
      return { ...page, threads: walk.check(page.threads, page.cursor) };
    });
    const { threads, cursor } = await listing.catch(async (error: unknown) => {
      if (walk.cursor === undefined) await puller.withholdIfDenied(error, () => this.#findCached());
      throw error;
    });
    const summaries = threads.map((thread) => {
      reached = thread.updatedAt ?? Math.min(reached, askedAt) - 1;
      return { ...thread, updatedAt: reached };
    });
    await puller.inSteps(async (step) => {
      await this.#store(summaries, step);
      walk.advance(threads, cursor);
      await this.#evictUnlisted(walk, cursor === undefined ? -Infinity : reached, step);
    });
    return reached;
  }

  /** A few at a time, so that a message, or a thread that is opened, need not wait for the rest. */
  async #store(summaries: readonly Summary[], step: Step): Promise<void> {
    const { workspace } = this.#puller;
    let hasChanged = false;
    for (let start = 0; start < summaries.length; start += BATCH) {
      const end = start + BATCH;
      await step(async () => {
        for (const summary of summaries.slice(start, end)) {
          const thread = workspace.threadOf(summary.id);
          await release(thread.store);
          if (await storeSummary(thread, summary)) hasChanged = true;
        }
      });
      if (hasChanged && (end === FIRST_SHOWN || end >= summaries.length))
        workspace.site.bus.post({ type: 'changed', userId: workspace.userId });
    }
  }

  async #findCached(): Promise<string[]> {
    const { site, userId, agentId } = this.#puller.workspace;
    const rows = await site.entryStore.listThreads(userId, { agentId, limit: Infinity });
    return rows.map(({ threadId }) => threadId);
  }

  async #evictUnlisted(walk: Walk, since: number, step: Step): Promise<void> {
    const { site, userId, agentId } = this.#puller.workspace;
    const { entryStore } = site;
    for (const { threadId } of await entryStore.readRecords(userId, { prefix: LISTED })) {
      const row = walk.has(threadId)
        ? undefined
        : await entryStore.readThread({ userId, threadId });
      if (!row || row.buried || row.agentId !== agentId || row.updatedAt <= since) continue;
      await step(() => evict(this.#puller.workspace.threadOf(threadId)));
    }
  }
}

function toHit({ id, title, updatedAt = 0, snippet }: ListedThread, query: string): SearchHit {
  const shown = snippet ?? title ?? '';
  const start = shown.toLowerCase().indexOf(query.toLowerCase());
  const ranges = start < 0 ? [] : [[start, start + query.length] as const];
  return { threadId: id, title, at: updatedAt, snippet: shown, ranges };
}
