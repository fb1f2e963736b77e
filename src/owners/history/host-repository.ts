import type { Workspace } from '../../conversation/workspace.js';
import { defined } from '../../model/defined.js';
import { toErrorInfo, toThreadkeepError } from '../../model/errors.js';
import { createId } from '../../model/ids.js';
import { Listeners } from '../../model/listeners.js';
import { importOnFirstUse, onFirstUse } from '../../model/on-first-use.js';
import { Queue } from '../../model/queue.js';
import type { IChatThreadRepository } from '../../model/repository.js';
import type { Turn } from '../../model/turn.js';
import type { Notice } from '../../storage/notices.js';
import { RECORDS } from '../../storage/records.js';
import { SiteRepository } from '../../storage/repository/site-repository.js';
import { memorySite, type Site } from '../../storage/site.js';
import type { Owner, OwnerNotice } from '../owner.js';
import { moveThread } from './move.js';
import type { OpenTurnCopy } from './open-turn-copy.js';

const loadTurnCopies = importOnFirstUse(() => import('./open-turn-copy.js'));

/** By site and user, so that a reply is saved even if its chat has left the page. */
const allCopies = new WeakMap<Site, Map<string, RepositoryCopy>>();

/** The host's own `repository` is the truth. Each thread is read whole, and saved at each change. */
export function overHostRepository(inner: Owner, workspace: Workspace): Owner {
  const { site, userId, repository } = workspace;
  const copies = allCopies.get(site) ?? new Map<string, RepositoryCopy>();
  const copy = copies.get(userId) ?? new RepositoryCopy(repository, site, userId);
  allCopies.set(site, copies.set(userId, copy));
  return {
    ...inner,
    modeOf: (threadId) => (copy.unsaved.has(threadId) ? 'memory' : inner.modeOf(threadId)),
    async execute(command, signal) {
      const threadId = 'threadId' in command && command.threadId;
      if (threadId) await copy.load(threadId);
      const opensTurn = command.type === 'send' || command.type === 'write';
      // A repository never takes a deleted id again, so what is written there begins a new thread.
      const newId = opensTurn && copy.takeDeleted(command.threadId) && createId();
      if (newId) {
        await copy.load(newId);
        await moveThread(workspace.threadOf(command.threadId), workspace.threadOf(newId).store);
      }
      const isDone = await inner.execute(newId ? { ...command, threadId: newId } : command, signal);
      await copy.settled();
      return isDone;
    },
    subscribe(listener) {
      const stops = [inner.subscribe(listener), copy.faults.add(listener)];
      return () => stops.forEach((stop) => stop());
    },
    pull: (threadId) => copy.load(threadId).then(() => ({})),
  };
}

/** The copies in memory that the engine and the elements work on. */
class RepositoryCopy {
  readonly faults = new Listeners<OwnerNotice>();
  /** The threads whose last save failed. The next one holds all that was missed. */
  readonly unsaved = new Set<string>();
  readonly #loads = new Map<string, () => Promise<void>>();
  /** The host has been seen to hold these, so the absence of one means that it was deleted. */
  readonly #held = new Set<string>();
  readonly #deleted = new Set<string>();
  /** One at a time, so that a thread is not read back half-way through being saved. */
  readonly #calls = new Queue();
  /** By turn id, until the host has saved the turn. */
  readonly #turnCopies = new Map<string, OpenTurnCopy>();
  readonly #restored: Promise<unknown>;
  #TurnCopy: typeof OpenTurnCopy | undefined;

  constructor(
    private readonly own: IChatThreadRepository,
    private readonly site: Site,
    private readonly userId: string,
  ) {
    site.bus.listen((notice) => this.#hear(notice), userId);
    // Before any load, or a change made during one would never be heard of.
    void this.#calls.add(() => Promise.allSettled([own.subscribe(userId, this.#reload)]));
    const restoring = loadTurnCopies().then((code) => {
      this.#TurnCopy = code.OpenTurnCopy;
      return code.restoreLeftTurns(userId, (...left) => this.#call(() => this.#restore(...left)));
    });
    this.#restored = Promise.allSettled([restoring]);
  }

  async load(threadId: string): Promise<void> {
    await this.#restored;
    const load =
      this.#loads.get(threadId) ?? onFirstUse(() => this.#call(() => this.#read(threadId)));
    this.#loads.set(threadId, load);
    return load();
  }

  /** Says, once, that the host has deleted a thread which it held. */
  takeDeleted(threadId: string): boolean {
    return this.#deleted.delete(threadId);
  }

  async settled(): Promise<void> {
    await this.#calls.add(() => undefined);
    await Promise.all([...this.#turnCopies.values()].map((copy) => copy.settled()));
  }

  /** Takes in what others have done, such as another tab's turns or a deletion. */
  readonly #reload = (changedId: string | undefined): void => {
    const ids = [...this.#loads.keys()].filter((id) => id === (changedId ?? id));
    // A failure only leaves the copy as it was.
    void Promise.allSettled(ids.map((id) => this.#call(() => this.#read(id))));
  };

  #hear(notice: Notice): void {
    const { threadId } = notice;
    if (threadId) this.#copyTurn(threadId, notice);
    const records = notice.type === 'changed' && !notice.isPulled ? notice.records : undefined;
    const isRated = records?.some((name) => name.startsWith(RECORDS.feedback)) ?? false;
    const isChanged = notice.type === 'changed' && !notice.isPulled && !records;
    if (!threadId || !(isRated || isChanged || notice.type === 'ended')) return;
    this.#call(() => this.#save(threadId, isRated)).then(
      () => this.unsaved.delete(threadId) && this.faults.tell({ type: 'unsaved', threadId }),
      (error: unknown) => {
        this.unsaved.add(threadId);
        this.faults.tell({ type: 'unsaved', threadId, error: toErrorInfo(error) });
      },
    );
  }

  #copyTurn(threadId: string, notice: Notice): void {
    const copies = this.#turnCopies;
    if (notice.type === 'updates') copies.get(notice.turnId)?.add(notice.updates);
    if (notice.type === 'ended') copies.get(notice.turn.id)?.replace(notice.turn);
    if (notice.type === 'snapshot' && this.#TurnCopy && !copies.has(notice.turn.id))
      copies.set(notice.turn.id, new this.#TurnCopy(this.userId, threadId, notice.turn));
  }

  /** The host may have deleted the thread since. */
  async #restore(threadId: string, turn: Turn): Promise<void> {
    const thread = await this.own.getThread(this.userId, threadId);
    const has = (turnId: string) => thread?.turns.some(({ id }) => id === turnId);
    if (!thread || has(turn.id) || (turn.parentId !== null && !has(turn.parentId))) return;
    const { id, agentId, channel, createdAt } = thread;
    const turns = [...thread.turns, turn];
    await this.own.saveThread(this.userId, { id, agentId, channel, createdAt, turns });
    this.#reload(threadId);
  }

  #discardCopy(turnId: string): void {
    void this.#turnCopies.get(turnId)?.discard();
    this.#turnCopies.delete(turnId);
  }

  async #read(threadId: string): Promise<void> {
    const { site, userId } = this;
    const wasHeld = this.#held.has(threadId);
    const thread = await this.own.getThread(userId, threadId);
    if (thread) {
      const scratch = memorySite();
      await new SiteRepository(() => scratch).saveThread(userId, thread);
      const { entries } = await scratch.entryStore.readChanges(userId, 0, Infinity);
      // The copy's own fields may be newer than those that the host has been given so far.
      await site.entryStore.write(
        userId,
        entries.filter(({ kind }) => !wasHeld || kind !== 'record'),
      );
      this.#held.add(threadId);
    } else if (this.#held.delete(threadId)) {
      this.#deleted.add(threadId);
      for (const [id, copy] of this.#turnCopies)
        if (copy.threadId === threadId) this.#discardCopy(id);
      await site.entryStore.forget(userId, threadId);
    }
    site.bus.post({ type: 'changed', userId, threadId, isPulled: true });
  }

  /** Leaves out the fields that the host may have changed since it was given them. */
  async #save(threadId: string, isRated: boolean): Promise<void> {
    const thread = await new SiteRepository(() => this.site).getThread(this.userId, threadId);
    if (!thread) return;
    const { id, agentId, channel, createdAt, turns, title, instructions, feedback } = thread;
    const fields = defined({
      instructions,
      title: turns.length === 0 || !this.#held.has(threadId) ? title : undefined,
      feedback: isRated ? feedback : undefined,
    });
    await this.own.saveThread(this.userId, { id, agentId, channel, createdAt, turns, ...fields });
    this.#held.add(threadId);
    for (const turn of turns) this.#discardCopy(turn.id);
  }

  #call(call: () => Promise<void>): Promise<void> {
    return this.#calls.add(call).catch((error: unknown) => {
      throw toThreadkeepError(error, 'storage');
    });
  }
}
