import type { Opening } from '../../agent/commands.js';
import type { Workspace } from '../../conversation/workspace.js';
import { withLease } from '../../guard/with-lease.js';
import type { ErrorCode } from '../../model/errors.js';
import { createId } from '../../model/ids.js';
import type { Turn } from '../../model/turn.js';
import { isUnderWay } from '../../remote/run-wire.js';
import type { Place } from '../../storage/branches.js';
import type { Body } from '../../storage/codec.js';
import type { Write } from '../../storage/entries.js';
import { asOriginal } from '../../storage/outline.js';
import { holdsOriginals, RECORDS } from '../../storage/records.js';
import { ThreadStore } from '../../storage/thread-store.js';

/** A record of the copy alone. `value`: the code that says what keeps the reply from going on. */
export const HINDRANCE = 'hindrance';

/**
 * Writes records as copies. They have names of their own, so that no page takes one for a run of
 * this browser's that has died.
 */
class CopyStore extends ThreadStore {
  override write(writes: readonly Write[], options?: { relaxed?: boolean }): Promise<void> {
    const rename = (write: Write): Write => {
      if (write.kind === 'erase') return { ...write, prefix: RECORDS.copy + write.prefix };
      return write.kind === 'record' ? { ...write, name: RECORDS.copy + write.name } : write;
    };
    return super.write(writes.map(rename), options);
  }
}

/**
 * The stored copy of what one agent is doing on the server, so that it shows at once and offline.
 * Any of the user's tabs may write it.
 */
export class Mirror {
  /** Marks the threads that have a copy. */
  readonly #mark: string;

  constructor(readonly workspace: Workspace) {
    this.#mark = `of/${JSON.stringify(workspace.agentId)}`;
  }

  /** The thread as this browser has it, with no copies. */
  own(threadId: string): ThreadStore {
    return this.workspace.threadOf(threadId).store;
  }

  copies(threadId: string): ThreadStore {
    const { site, codec, ref } = this.own(threadId);
    return new CopyStore(site, codec, ref);
  }

  async threadIds(): Promise<string[]> {
    const { site, userId } = this.workspace;
    const marks = await site.entryStore.readRecords(userId, { prefix: RECORDS.copy + this.#mark });
    return marks.map(({ threadId }) => threadId);
  }

  /** The open turn's place, and when the copy of it was made. */
  async readOpen(threadId: string): Promise<(Place & { copiedAt: number }) | undefined> {
    const store = this.own(threadId);
    const [copy] = await this.#read(threadId, RECORDS.open);
    return (
      copy && { ...((await store.decode(asOriginal(copy))).value as Place), copiedAt: copy.at }
    );
  }

  async readHindrance(threadId: string): Promise<ErrorCode | undefined> {
    const [copy] = await this.#read(threadId, HINDRANCE);
    return copy && ((await this.own(threadId).decode(asOriginal(copy))).value as ErrorCode);
  }

  /** It stands until the copy is replaced. A thread with no reply under way gets none. */
  noteHindrance(threadId: string, value: ErrorCode): Promise<void> {
    return this.#changing(threadId, async () => {
      const [open] = await this.#read(threadId, RECORDS.open);
      const work = await this.#read(threadId, RECORDS.work);
      if (!isUnderWay(open, work) || (await this.readHindrance(threadId)) === value) return;
      await this.#write(threadId, (open ?? work[0])!.epoch, [], [[HINDRANCE, { value }]]);
    });
  }

  #read(threadId: string, prefix: string) {
    const { entryStore, ref } = this.own(threadId);
    return entryStore.readRecords(ref.userId, { threadId, prefix: RECORDS.copy + prefix });
  }

  async readCommitted(threadId: string, turnId: string): Promise<Turn | undefined> {
    return (await this.own(threadId).readBranch(turnId, 1))[0];
  }

  /** For the tab whose send the server has taken: shows the question before the channel does. */
  noteOpened(threadId: string, opening: Opening, { at, epoch }: { at: number; epoch: number }) {
    const { turnId: id, parentId, input } = opening;
    return this.#changing(threadId, async () => {
      if ((await this.readOpen(threadId))?.id === id || (await this.readCommitted(threadId, id)))
        return;
      await this.#write(
        threadId,
        epoch,
        [''],
        [[RECORDS.open, { input, value: { id, parentId, at } }]],
      );
    });
  }

  /** Likewise for an answer. */
  noteWork(threadId: string, name: string, body: Body): Promise<void> {
    return this.#changing(threadId, async () => {
      const epoch = (await this.own(threadId).readRow())?.epoch ?? 0;
      await this.#write(threadId, epoch, [], [[name, body]]);
    });
  }

  /** Likewise for Stop, once the turn that it ended has been pulled. */
  noteEnded(threadId: string): Promise<void> {
    return this.#changing(threadId, async () => {
      const open = await this.readOpen(threadId);
      if (!open || !(await this.readCommitted(threadId, open.id))) return;
      await this.#write(threadId, 0, [RECORDS.open, RECORDS.journal], []);
    });
  }

  /** Puts records in place of the whole copy. `isWanted` is asked once no other tab is writing. */
  replace(
    threadId: string,
    epoch: number,
    records: readonly (readonly [string, Body])[],
    isWanted: () => Promise<boolean>,
  ): Promise<void> {
    return this.#changing(threadId, async () => {
      if (await isWanted()) await this.#write(threadId, epoch, [''], records);
    });
  }

  async #write(
    threadId: string,
    epoch: number,
    erased: readonly string[],
    records: readonly (readonly [string, Body])[],
  ): Promise<void> {
    const store = this.copies(threadId);
    await store.readWritableRow();
    const entries = records.map(([name, body]) =>
      store.recordEntry(epoch, name, body, { local: true, original: holdsOriginals(name) }),
    );
    const mark = records.length > 0 ? [store.bookmarkEntry(epoch, this.#mark, true)] : [];
    const writes: Write[] = await Promise.all([...entries, ...mark]);
    await store.write([...erased.map((prefix) => store.erasure(prefix)), ...writes], {
      relaxed: true,
    });
    // These names tell sync that there is nothing in it to push.
    store.post({ type: 'changed', records: [RECORDS.open, RECORDS.work, RECORDS.unsent] });
  }

  #changing(threadId: string, change: () => Promise<void>): Promise<void> {
    const { guard, userId } = this.workspace;
    const lease = guard.acquireAsync(userId, `threadkeep:mirror:${threadId}`, createId());
    return withLease(lease, async () => {
      if (!(await this.workspace.readPresence()).isForgotten) await change();
    });
  }
}
