// When the disk fails, a thread that the visitor is using goes on in this page's memory. That
// happens here, below the repository, so that listing, deleting and signing out all see the thread.
import { hasCode, type ErrorInfo } from '../model/errors.js';
import type { ThreadRef } from '../model/thread.js';
import {
  compareText,
  compareThreads,
  type Backend,
  type CacheBackend,
  type RecordQuery,
  type ThreadQuery,
} from './backend.js';
import type { Erasure, Revision, ThreadRow, Write } from './entries.js';
import { MemoryBackend } from './memory-backend.js';
import { NoticeBus, type Notice } from './notices.js';
import { holdsOriginals, RECORDS } from './records.js';

interface Move {
  readonly cause: ErrorInfo;
  /** What the disk said of the thread at the time. */
  readonly row: ThreadRow | undefined;
}

type Writes = readonly (Write | Revision)[];

/** A store that keeps the threads which have been moved in memory, and all others on its disk. */
export class Fallback implements CacheBackend {
  readonly #memory = new MemoryBackend();
  /** By user, and then by thread. */
  readonly #moves = new Map<string, Map<string, Move>>();

  constructor(readonly disk: CacheBackend) {}

  /** Why a thread is in memory, if it is. */
  causeOf({ userId, threadId = '' }: Pick<Notice, 'userId' | 'threadId'>): ErrorInfo | undefined {
    return this.#moves.get(userId)?.get(threadId)?.cause;
  }

  /** The ids of a user's threads that are in memory. */
  movedOf(userId: string): string[] {
    return [...(this.#moves.get(userId)?.keys() ?? [])];
  }

  /** From now on the thread is what `writes` make of it, whatever the disk has. */
  async move({ userId, threadId }: ThreadRef, move: Move, writes: Writes): Promise<void> {
    if (this.causeOf({ userId, threadId })) return;
    const moves = this.#moves.get(userId) ?? new Map<string, Move>();
    this.#moves.set(userId, moves.set(threadId, move));
    await this.#memory.write(userId, writes);
  }

  /** Lets go of what memory has of a thread, or of a user. */
  async drop(userId: string, threadId?: string): Promise<void> {
    const moves = this.#moves.get(userId);
    if (threadId !== undefined) moves?.delete(threadId);
    if (threadId === undefined || moves?.size === 0) this.#moves.delete(userId);
    await this.#memory.forget(userId, threadId);
  }

  /** No one transaction spans the disk and memory. */
  get readTogether(): Backend['readTogether'] {
    return this.#moves.size === 0 ? this.disk.readTogether?.bind(this.disk) : undefined;
  }

  async write(userId: string, writes: Writes, options?: { relaxed?: boolean }): Promise<void> {
    const moved = writes.filter(({ threadId }) => this.causeOf({ userId, threadId }));
    const isBurial = writes.some(({ kind }) => kind === 'tombstone');
    if (isBurial) await this.#bury(userId, writes);
    else if (moved.length === 0 || moved.length < writes.length)
      await this.disk.write(userId, writes, options);
    // A disk that is full can still erase, and one that is broken has nothing to repeat.
    else await Promise.allSettled([this.disk.write(userId, moved.flatMap(erasuresFor))]);
    if (moved.length > 0) await this.#memory.write(userId, moved);
  }

  async readThread(ref: ThreadRef): Promise<ThreadRow | undefined> {
    const move = this.#moves.get(ref.userId)?.get(ref.threadId);
    if (!move) return this.disk.readThread(ref);
    const row = await this.disk.readThread(ref).catch(() => move.row);
    // Any tab may have deleted the thread or removed its user, and only the disk tells of that.
    const isGone = row ? row.epoch > (move.row?.epoch ?? 0) : move.row !== undefined;
    if (!isGone) return this.#memory.readThread(ref);
    await this.drop(ref.userId, ref.threadId);
    return row;
  }

  async listThreads(userId: string, query: ThreadQuery) {
    const moved = this.movedOf(userId);
    const stored = await this.disk.listThreads(userId, {
      ...query,
      limit: query.limit + moved.length,
    });
    if (moved.length === 0) return stored;
    await Promise.all(moved.map((threadId) => this.readThread({ userId, threadId })));
    return [...this.#unmoved(userId, stored), ...(await this.#memory.listThreads(userId, query))]
      .sort(compareThreads)
      .slice(0, query.limit);
  }

  readBranch(ref: ThreadRef, leafId: string, limit: number) {
    return this.#holderOf(ref).readBranch(ref, leafId, limit);
  }

  readChildren(ref: ThreadRef, parentIds: readonly (string | null)[]) {
    return this.#holderOf(ref).readChildren(ref, parentIds);
  }

  readTurns(ref: ThreadRef) {
    return this.#holderOf(ref).readTurns(ref);
  }

  async readRecords(userId: string, query: RecordQuery) {
    const { threadId } = query;
    if (threadId !== undefined || !this.#moves.has(userId)) {
      return this.#holderOf({ userId, threadId }).readRecords(userId, query);
    }
    const stored = this.#unmoved(userId, await this.disk.readRecords(userId, query));
    const kept = await this.#memory.readRecords(userId, query);
    return [...stored, ...kept].sort((one, other) => compareText(one.name, other.name));
  }

  readChanges(userId: string, cursor: number, limit: number) {
    return this.disk.readChanges(userId, cursor, limit);
  }

  async forget(userId: string, threadId?: string): Promise<void> {
    await this.drop(userId, threadId);
    await this.disk.forget(userId, threadId);
  }

  #holderOf(ref: Pick<Notice, 'userId' | 'threadId'>): Backend {
    return this.causeOf(ref) ? this.#memory : this.disk;
  }

  #unmoved<T extends { threadId: string }>(userId: string, found: readonly T[]): T[] {
    return found.filter(({ threadId }) => !this.causeOf({ userId, threadId }));
  }

  /** Deleting is how a visitor makes room, so it must work on a disk with none for a tombstone. */
  async #bury(userId: string, writes: Writes): Promise<void> {
    try {
      await this.disk.write(userId, writes);
    } catch (error) {
      const [first] = writes;
      const isDeletion = writes.every((write) => write === first || write.kind === 'erase');
      if (!first || !isDeletion || !hasCode(error, 'storage-full')) throw error;
      await this.forget(userId, first.threadId);
      await this.disk.write(userId, writes);
    }
  }
}

/**
 * What a write to memory makes untrue on the disk. The next page would otherwise send a queued
 * message, or run a tool, a second time.
 */
function erasuresFor(write: Write | Revision): Erasure[] {
  if (write.kind === 'erase') return holdsOriginals(write.prefix) ? [write] : [];
  const isClaim = write.kind === 'record' && /^work\/.*\/call\//.test(write.name);
  return isClaim ? [{ kind: 'erase', threadId: write.threadId, prefix: RECORDS.work }] : [];
}

/** Keeps the news of a thread in memory within this page, since no other has that thread. */
export class FallbackBus extends NoticeBus {
  constructor(
    private readonly shared: NoticeBus,
    private readonly fallback: Fallback,
  ) {
    super();
  }

  override post(notice: Notice): void {
    if (this.fallback.causeOf(notice)) super.post(notice);
    else this.shared.post(notice);
  }

  override listen(listener: (notice: Notice) => void, userId?: string): () => void {
    const stopOwn = super.listen(listener, userId);
    const stopShared = this.shared.listen((notice) => {
      if (notice.type === 'user-removed') void this.fallback.drop(notice.userId);
      // A change elsewhere may be the thread's deletion, which the next read finds.
      if (notice.type === 'changed' || !this.fallback.causeOf(notice)) listener(notice);
    }, userId);
    return () => (stopOwn(), stopShared());
  }
}
