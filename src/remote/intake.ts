import { hasCode, ThreadkeepError, toErrorInfo, type ErrorInfo } from '../model/errors.js';
import type { IThreadRunGuard } from '../model/run-guard.js';
import type { Entry, ThreadRow, TurnEntry, Write } from '../storage/entries.js';
import { admit } from '../storage/merge.js';
import type { Site } from '../storage/site.js';
import type { Gap } from './gaps.js';
import { fromWire } from './wire.js';

/** Turns read at once when following a branch to its root. */
const CLIMB = 200;

interface Arrivals {
  row: ThreadRow | undefined;
  /** A later epoch arrived, so what is stored no longer counts. */
  cleared: boolean;
  /** The ids that some turn names as its parent. */
  readonly awaited: Set<string>;
  /** The parents of the turns taken so far, by turn id. */
  readonly parents: Map<string, string | null>;
  /** The same for the stored turns that have been read. */
  readonly stored: Map<string, string | null>;
}

/** Checks the entries that the other side sent, and stores the sound ones. Both sides use it. */
export class Intake {
  readonly accepted: Entry[] = [];
  readonly refused: { index: number; error: ErrorInfo }[] = [];
  /** The threads whose beginning, or some turn's parent, is not here. */
  readonly missing = new Set<string>();
  readonly gaps: Gap[] = [];
  /** The threads of which the sender has missed a deletion or a beginning, with their epochs. */
  readonly behind = new Map<string, number>();
  readonly #threads = new Map<string, Arrivals>();

  private constructor(
    readonly site: Site,
    readonly userId: string,
  ) {}

  /** Rejects as `newer-format` rather than refuse an entry that an upgrade will make readable. */
  static async of(site: Site, userId: string, values: readonly unknown[]): Promise<Intake> {
    const intake = new Intake(site, userId);
    const refuse = (index: number, error: unknown) => {
      if (!hasCode(error, 'invalid')) throw error;
      intake.refused.push({ index, error: toErrorInfo(error) });
    };
    const entries = new Map<number, Entry>();
    for (const [index, value] of values.entries()) {
      try {
        entries.set(index, fromWire(value));
      } catch (error) {
        refuse(index, error);
      }
    }
    for (const [index, entry] of entries) {
      const { threadId } = entry;
      const thread =
        intake.#threads.get(threadId) ?? (await intake.#open(threadId, entries.values()));
      if (entry.epoch < (thread.row?.epoch ?? 0)) intake.#passOver(thread, entry);
      else await intake.#check(thread, entry).catch((error: unknown) => refuse(index, error));
    }
    return intake;
  }

  /** The threads of which all that is stored will go. */
  get cleared(): string[] {
    return [...this.#threads].flatMap(([threadId, { cleared }]) => (cleared ? threadId : []));
  }

  /** Writes the entries together with `more`, tells watchers, and stops runs in deleted threads. */
  async store(guard: IThreadRunGuard, more: readonly Write[]): Promise<void> {
    const { site, userId } = this;
    try {
      await site.entryStore.write(userId, [...this.accepted, ...more]);
    } finally {
      // A write that fails may have taken effect, and its entries would then not come again.
      for (const threadId of new Set(this.accepted.map((entry) => entry.threadId))) {
        site.bus.post({ type: 'changed', userId, threadId, isPulled: true });
      }
    }
    for (const threadId of this.cleared) await guard.cancel(userId, threadId);
  }

  async #open(threadId: string, entries: Iterable<Entry>): Promise<Arrivals> {
    const { entryStore } = this.site;
    const ref = { userId: this.userId, threadId };
    const ids = [...entries].flatMap((entry) =>
      entry.kind === 'turn' && entry.threadId === threadId ? entry.id : [],
    );
    const row = await entryStore.readThread(ref);
    const children = row && ids.length > 0 ? await entryStore.readChildren(ref, ids) : [];
    const awaited = new Set(ids.filter((_, index) => children[index]?.length));
    const thread = { row, cleared: false, awaited, parents: new Map(), stored: new Map() };
    this.#threads.set(threadId, thread);
    return thread;
  }

  #passOver({ row }: Arrivals, { threadId }: Entry): void {
    this.behind.set(threadId, row?.epoch ?? 0);
  }

  async #check(thread: Arrivals, entry: Entry): Promise<void> {
    const { threadId } = entry;
    const { row } = thread;
    if (entry.kind === 'thread' || entry.kind === 'tombstone') {
      const admission = admit(row, undefined, entry);
      if (!admission) return;
      const hadBegun = row && !row.buried && !admission.clear;
      if (hadBegun && entry.kind === 'thread' && entry.createdAt !== row.createdAt) {
        this.behind.set(threadId, row.epoch);
      }
      thread.row = admission.row;
      thread.cleared ||= !!admission.clear;
      if (admission.clear) thread.parents.clear();
    } else if (!row || row.buried || entry.epoch > row.epoch) {
      this.missing.add(threadId);
      return;
    } else if (entry.kind === 'turn' && !(await this.#place(thread, entry))) return;
    this.accepted.push(entry);
  }

  /** Says whether the turn is new. Throws if it would be its own ancestor. */
  async #place(thread: Arrivals, turn: TurnEntry): Promise<boolean> {
    const { threadId, epoch, id, parentId } = turn;
    const { entryStore } = this.site;
    const ref = { userId: this.userId, threadId };
    const { parents, stored, awaited, cleared } = thread;
    /** `undefined` if there is no such turn. */
    const parentOf = async (turnId: string, limit = 1) => {
      if (cleared || parents.has(turnId)) return parents.get(turnId);
      const branch = stored.has(turnId) ? [] : await entryStore.readBranch(ref, turnId, limit);
      for (const each of branch) stored.set(each.id, each.parentId);
      return stored.get(turnId);
    };
    if ((await parentOf(id)) !== undefined) return false;

    // Only a turn that arrives after its own child can close a loop.
    if (parentId !== null) awaited.add(parentId);
    const isLate = awaited.has(id);
    const seen = new Set([id]);
    for (let ancestor: string | null | undefined = parentId; isLate && ancestor;) {
      if (seen.has(ancestor)) throw new ThreadkeepError('invalid', 'A turn is its own ancestor.');
      seen.add(ancestor);
      ancestor = await parentOf(ancestor, CLIMB);
    }
    if (parentId !== null && (await parentOf(parentId)) === undefined) {
      this.missing.add(threadId);
      this.gaps.push({ threadId, epoch, turnId: parentId });
    }
    parents.set(id, parentId);
    return true;
  }
}
