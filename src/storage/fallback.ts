// When the disk fails, a thread that the visitor is using goes on in this page's memory. That
// happens here, below the repository, so that listing, deleting and signing out all see the thread.
import type { ErrorInfo } from '../model/errors.js';
import { Queue } from '../model/queue.js';
import type { ThreadRef } from '../model/thread.js';
import {
  compareText,
  compareThreads,
  type EntryStore,
  type CacheStore,
  type RecordQuery,
  type ThreadQuery,
} from './entry-store.js';
import { Borrowed } from './borrowed.js';
import type { Erasure, Revision, ThreadRow, Write } from './entries.js';
import { MemoryStore } from './memory-store.js';
import { NoticeBus, type Notice } from './notices.js';
import { holdsOriginals, isQueuedMessage, RECORDS, ticketOf } from './records.js';

interface Move {
  readonly cause: ErrorInfo;
  /** What the disk said of the thread at the time. */
  readonly row: ThreadRow | undefined;
  /** When its user was forgotten, if all of the thread was written after that. */
  readonly forgottenAt?: number | undefined;
}

type Moved = Move & { readonly borrowed: Borrowed };

type Writes = readonly (Write | Revision)[];

/** A store that keeps the threads which have been moved in memory, and all others on its disk. */
export class Fallback implements CacheStore {
  readonly #memory = new MemoryStore();
  /** By user, and then by thread. */
  readonly #moves = new Map<string, Map<string, Moved>>();
  /** This page's own erasure must not be taken for another tab's. */
  readonly #claims = new Queue();
  /** The threads that are being copied from the disk. */
  readonly #copies = new Set<ThreadRef & { readonly done: Promise<unknown> }>();

  /** @param shared Reaches the other tabs, which show what the disk has. */
  constructor(
    readonly disk: CacheStore,
    private readonly shared: NoticeBus,
  ) {}

  /** Why a thread is in memory, if it is. */
  causeOf({ userId, threadId = '' }: Pick<Notice, 'userId' | 'threadId'>): ErrorInfo | undefined {
    return this.#moves.get(userId)?.get(threadId)?.cause;
  }

  /** The ids of a user's threads that are in memory. */
  movedOf(userId: string): string[] {
    return [...(this.#moves.get(userId)?.keys() ?? [])];
  }

  /** Whether a thread in memory has left the queued message that opens this turn to another tab. */
  hasSurrendered({ userId, threadId }: ThreadRef, turnId: string): boolean {
    return this.#moves.get(userId)?.get(threadId)?.borrowed.hasSurrendered(turnId) ?? false;
  }

  /** Holds back writes to a thread until `copying` ends, since the copy would not have them. */
  async holdWrites(ref: ThreadRef, copying: Promise<void>): Promise<void> {
    const copy = { ...ref, done: Promise.allSettled([copying]) };
    this.#copies.add(copy);
    await copying.finally(() => this.#copies.delete(copy));
  }

  /** From now on the thread is what `writes` make of it, whatever the disk has. */
  async move({ userId, threadId }: ThreadRef, move: Move, writes: Writes): Promise<void> {
    if (this.causeOf({ userId, threadId })) return;
    const moves = this.#moves.get(userId) ?? new Map<string, Moved>();
    this.#moves.set(userId, moves.set(threadId, { ...move, borrowed: new Borrowed(writes) }));
    await this.#memory.write(userId, writes);
  }

  /** Lets go of what memory has of a thread, or of a user. */
  async drop(userId: string, threadId?: string): Promise<void> {
    const moves = this.#moves.get(userId);
    if (threadId !== undefined) moves?.delete(threadId);
    if (threadId === undefined || moves?.size === 0) this.#moves.delete(userId);
    await this.#memory.forget(userId, threadId);
  }

  /** Lets go of a user's threads, but for those that were begun after this removal of the user. */
  async dropForgotten(userId: string, at: number | undefined): Promise<void> {
    for (const [threadId, { forgottenAt }] of [...(this.#moves.get(userId) ?? [])]) {
      if (at === undefined || forgottenAt !== at) await this.drop(userId, threadId);
    }
  }

  /** No one transaction spans the disk and memory. */
  get readTogether(): EntryStore['readTogether'] {
    return this.#moves.size === 0 ? this.disk.readTogether?.bind(this.disk) : undefined;
  }

  async write(userId: string, writes: Writes, options?: { relaxed?: boolean }): Promise<void> {
    for (const copy of this.#copies) {
      if (copy.userId === userId && writes.some(({ threadId }) => threadId === copy.threadId))
        await copy.done;
    }
    const moved = writes.filter(({ threadId }) => this.causeOf({ userId, threadId }));
    const isBurial = writes.some(({ kind }) => kind === 'tombstone');
    if (isBurial || moved.length === 0 || moved.length < writes.length)
      await this.disk.write(userId, writes, options);
    else await this.#eraseOnDisk(userId, moved.flatMap(erasuresFor));
    const kept = moved.filter(({ threadId }) => this.causeOf({ userId, threadId }));
    if (kept.length > 0) await this.#memory.write(userId, kept);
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
    const movedIds = this.movedOf(userId).filter((id) => id === (threadId ?? id));
    for (const id of movedIds) await this.#surrender({ userId, threadId: id });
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

  #holderOf(ref: Pick<Notice, 'userId' | 'threadId'>): EntryStore {
    return this.causeOf(ref) ? this.#memory : this.disk;
  }

  #unmoved<T extends { threadId: string }>(userId: string, found: readonly T[]): T[] {
    return found.filter(({ threadId }) => !this.causeOf({ userId, threadId }));
  }

  /** A queued message that is named along with its ticket stays on the disk. */
  async #eraseOnDisk(userId: string, erasures: readonly Erasure[]): Promise<void> {
    const [first] = erasures;
    if (!first) return;
    const { threadId } = first;
    const borrowed = this.#moves.get(userId)?.get(threadId)?.borrowed;
    await this.#claims.add(async () => {
      const isClaim = borrowed?.isErasedBy(erasures);
      const isSpared = ({ prefix }: Erasure) =>
        erasures.some((other) => other.prefix === ticketOf(prefix));
      const isNews = isClaim || erasures.some(({ prefix }) => isQueuedMessage(prefix));
      try {
        await this.disk.write(
          userId,
          erasures.filter((erasure) => !isSpared(erasure)),
        );
        borrowed?.release(erasures);
        if (isNews) this.shared.post({ type: 'changed', userId, threadId });
      } catch (error) {
        // A broken disk must not stop the chat, unless it holds something that would then run twice.
        if (isClaim) throw error;
      }
    });
  }

  #surrender(ref: ThreadRef): Promise<void> {
    return this.#claims.add(async () => {
      const borrowed = this.#moves.get(ref.userId)?.get(ref.threadId)?.borrowed;
      const lost = (await borrowed?.surrender(this.disk, ref)) ?? [];
      if (lost.length > 0) await this.#memory.write(ref.userId, lost);
    });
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

const isRemoval = (notice: Notice) =>
  notice.type === 'user-removed' || (notice.type === 'changed' && notice.isDeleted === true);

/** Keeps the news of a thread in memory within this page, since no other has that thread. */
export class FallbackBus extends NoticeBus {
  constructor(
    private readonly shared: NoticeBus,
    private readonly fallback: Fallback,
  ) {
    super();
  }

  override post(notice: Notice): void {
    if (this.fallback.causeOf(notice) && !isRemoval(notice)) super.post(notice);
    else this.shared.post(notice);
  }

  override listen(listener: (notice: Notice) => void, userId?: string): () => void {
    const stopOwn = super.listen(listener, userId);
    const stopShared = this.shared.listen((notice) => {
      if (isRemoval(notice)) void this.fallback.drop(notice.userId, notice.threadId);
      // A change elsewhere may be the thread's deletion, which the next read finds.
      if (notice.type === 'changed' || !this.fallback.causeOf(notice)) listener(notice);
    }, userId);
    return () => (stopOwn(), stopShared());
  }
}
