import { Queue } from '../../model/queue.js';
import { later } from '../../model/timers.js';
import type { SyncState } from '../../remote/sync.js';
import { RECORDS } from '../../storage/records.js';
import type { OwnerNotice } from '../owner.js';
import type { Mirror } from './mirror.js';

/** A hindrance is told again this often, for a thread that has come into view since. */
const REPEAT_MS = 1000;

// The view says why a thread cannot be read.
const ignore = () => undefined;

/** Tells a tab what keeps the server's replies from going on. Meanwhile it is not `synced`. */
export class Hindrances {
  readonly #reads = new Queue();
  /** By thread id, the timer of the next look. */
  readonly #hindered = new Map<string, ReturnType<typeof setTimeout>>();
  readonly #unlisten: () => void;
  #syncState: SyncState | undefined;
  #isClosed = false;

  constructor(
    private readonly mirror: Mirror,
    private readonly tell: (notice: OwnerNotice) => void,
  ) {
    const { site, userId } = mirror.workspace;
    this.#unlisten = site.bus.listen((notice) => {
      const isOfCopy = notice.type === 'changed' && notice.records?.includes(RECORDS.open);
      if (isOfCopy && notice.threadId) this.#check(notice.threadId);
    }, userId);
    mirror.threadIds().then((threadIds) => threadIds.forEach((id) => this.#check(id)), ignore);
  }

  /** Passes on a notice of sync's. */
  readonly pass = (notice: OwnerNotice): void => {
    if (notice.type !== 'sync') return this.tell(notice);
    const state = (this.#syncState = notice.state);
    const isUntrue = state.status === 'synced' && this.#hindered.size > 0;
    this.tell(isUntrue ? { type: 'sync', state: { ...state, status: 'syncing' } } : notice);
  };

  close(): void {
    this.#isClosed = true;
    this.#unlisten();
  }

  #check(threadId: string): void {
    this.#reads.add(() => this.#look(threadId)).catch(ignore);
  }

  async #look(threadId: string): Promise<void> {
    const code = await this.mirror.readHindrance(threadId);
    clearTimeout(this.#hindered.get(threadId));
    const wasHindered = this.#hindered.delete(threadId);
    if (this.#isClosed || !(wasHindered || code)) return;
    const again = () => this.#check(threadId);
    if (code) this.#hindered.set(threadId, later(REPEAT_MS, again));
    this.tell({ type: 'unsaved', threadId, error: code && { code } });
    const state = this.#syncState;
    if (state?.status === 'synced' && wasHindered !== Boolean(code))
      this.pass({ type: 'sync', state });
  }
}
