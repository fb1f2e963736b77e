import { carryOut } from '../../agent/locked-commands.js';
import { hearLive, type LiveTurn } from '../../storage/live-turn.js';
import { contentsOf } from '../../model/content.js';
import { hasCode } from '../../model/errors.js';
import type { JsonValue } from '../../model/json.js';
import { later } from '../../model/timers.js';
import type { ThreadEvent } from '../../remote/run-wire.js';
import { isSyncedRecord, toWirePayload } from '../../remote/wire.js';
import { pack } from '../../storage/codec.js';
import { toOpenTurn } from '../../storage/journal.js';
import type { Notice, NoticeBus } from '../../storage/notices.js';
import { RECORDS } from '../../storage/records.js';
import type { Scope } from '../../storage/repository/scope.js';
import { GuardedStore } from '../origin/guarded-store.js';
import { mayPass, type Saving } from '../runs/patience.js';
import { Watcher, type News } from './watcher.js';

const OF_RUNS = [RECORDS.open, RECORDS.journal, RECORDS.work];
/** How long a run has to say where it is, before its lock is tried. */
const CHECK_MS = 2000;

/** Turns what happens in one user's threads into events for that user's watchers on this instance. */
export class UserHub {
  readonly watchers = new Set<Watcher>();
  readonly #live = new Map<string, LiveTurn>();
  /** The threads whose run waits for the store. */
  readonly #unsaved = new Set<string>();
  readonly #bus: NoticeBus;
  readonly #unlisten: () => void;
  #check: ReturnType<typeof setTimeout> | undefined;

  /** @param newScope A hub lasts for hours, so each reading asks anew which policy applies. */
  constructor(
    private readonly newScope: () => Scope,
    private readonly userId: string,
  ) {
    this.#bus = newScope().site.bus;
    this.#unlisten = this.#bus.listen((notice) => this.#hear(notice), userId);
  }

  close(): void {
    this.#unlisten();
    clearTimeout(this.#check);
  }

  /** It hears of all that happens from now on. `greet` tells it of what came before. */
  add(agentId: string | undefined): Watcher {
    const watcher = new Watcher(agentId, (threadId) => this.#readThread(threadId, agentId));
    this.watchers.add(watcher);
    return watcher;
  }

  async greet(watcher: Watcher): Promise<void> {
    const { entryStore } = this.newScope();
    const prefixes = watcher.agentId === undefined ? [] : [RECORDS.open, RECORDS.work];
    const found = await Promise.all(
      prefixes.map((prefix) => entryStore.readRecords(this.userId, { prefix })),
    );
    const threadIds = [...new Set(found.flat().map(({ threadId }) => threadId))];
    watcher.say({ type: 'hello', threadIds });
    for (const threadId of threadIds) watcher.describeAnew(threadId);
  }

  #hear(notice: Notice & Saving): void {
    const { threadId } = notice;
    const tell = (action: (watcher: Watcher) => void) => this.watchers.forEach(action);
    const mayBeSynced = notice.type === 'changed' && (notice.records?.some(isSyncedRecord) ?? true);
    if (mayBeSynced || notice.type === 'ended') tell((watcher) => watcher.say({ type: 'changed' }));
    if (threadId && this.#noteSaving(threadId, notice)) {
      tell((watcher) => watcher.describeAnew(threadId));
    }
    if (![...this.watchers].some(({ agentId }) => agentId !== undefined)) return this.#live.clear();
    if (!threadId) return;
    const describe = (news?: Partial<News>) =>
      tell((watcher) => watcher.describeAnew(threadId, news));
    const before = this.#live.get(threadId) ?? {};
    const live = hearLive(before, notice);
    switch (notice.type) {
      case 'changed': {
        const isOfRuns = (name: string) => OF_RUNS.some((prefix) => name.startsWith(prefix));
        return void ((notice.records?.some(isOfRuns) ?? !notice.isPulled) && describe());
      }
      case 'ended':
        this.#live.delete(threadId);
        return describe({ ended: [notice.turn.id] });
      case 'appended':
        return describe({ appended: notice.messages.flatMap(({ id }) => id ?? []) });
      case 'snapshot':
        this.#live.set(threadId, live);
        return void (live !== before && describe());
      case 'updates': {
        const { turnId, seq, updates } = notice;
        this.#live.set(threadId, live);
        if (live.isBehind) return void (before.isBehind || this.#catchUp(threadId));
        // A file cannot go as JSON.
        if (contentsOf(updates, 'data').length > 0) return describe();
        const event = { type: 'updates', threadId, turnId, seq } as const;
        return tell((watcher) =>
          watcher.add({ ...event, updates: updates as unknown as JsonValue[] }),
        );
      }
      case 'waiting': {
        const { type, turnId, until } = notice;
        return tell((watcher) => watcher.add({ type, threadId, turnId, until }));
      }
      case 'progress': {
        const { type, callId, text } = notice;
        return tell((watcher) => watcher.add({ type, threadId, callId, text }));
      }
    }
  }

  /** Says whether it is news. A turn that has ended is stored, even if its instance has died. */
  #noteSaving(threadId: string, { type, isUnsaved }: Notice & Saving): boolean {
    if (isUnsaved === false || type === 'ended') return this.#unsaved.delete(threadId);
    if (!isUnsaved || this.#unsaved.has(threadId)) return false;
    this.#unsaved.add(threadId);
    return true;
  }

  #catchUp(threadId: string): void {
    if (this.watchers.size === 0) return;
    this.#bus.post({ type: 'catch-up', userId: this.userId, threadId });
    this.#check ??= later(CHECK_MS, () => {
      this.#check = undefined;
      for (const [threadId, { isBehind }] of this.#live) if (isBehind) void this.#checkOn(threadId);
    });
  }

  /** For a run that has not answered: either it has died, or the question was lost on the way. */
  async #checkOn(threadId: string): Promise<void> {
    const [scope, userId] = [this.newScope(), this.userId];
    try {
      const row = await scope.liveRow(userId, threadId);
      const plain = row && (await scope.store(userId, row));
      const store = plain && new GuardedStore(plain.site, plain.codec, plain.ref);
      const thread = row && store && { ...row, store, guard: scope.guard };
      const isAlive = thread && !(await carryOut(thread, { type: 'recover' }));
      if (!this.#live.get(threadId)?.isBehind) return;
      if (isAlive) this.#catchUp(threadId);
      else this.#live.delete(threadId);
      for (const watcher of this.watchers) watcher.describeAnew(threadId);
    } catch (error) {
      this.#live.delete(threadId);
      scope.logger.warn('Could not check on a run.', threadId, error);
      // A dead run's turn stays open until the store takes it, and must not look alive meanwhile.
      if (mayPass(error))
        this.#hear({ type: 'changed', userId, threadId, records: [], isUnsaved: true });
    }
  }

  /** Gives nothing for another agent's thread, or one that this server cannot read. */
  async #readThread(threadId: string, agentId: string | undefined) {
    const [scope, userId] = [this.newScope(), this.userId];
    const row = await scope.liveRow(userId, threadId);
    if (!row || row.agentId !== agentId) return undefined;
    const store = await scope.store(userId, row);
    // In one reading, so that a turn and the work that it leaves are never both missed.
    const records = await scope.entryStore.readRecords(userId, { threadId, prefix: '' });
    const read = await Promise.all([
      toOpenTurn(store, records),
      store.decodeRecords(records, RECORDS.work),
    ]).catch((error: unknown) => {
      if (!hasCode(error, 'locked', 'corrupt')) throw error;
    });
    if (!read) return undefined;
    const [journaled, notes] = read;
    const isAsked = journaled && this.#live.get(threadId)?.turn?.id === journaled.id;
    if (journaled && !isAsked) {
      this.#live.set(threadId, { turn: journaled, isBehind: true });
      this.#catchUp(threadId);
    }

    return async (news: News, toldTurnId?: string): Promise<ThreadEvent> => {
      const live = this.#live.get(threadId);
      const isLive = live?.turn?.id === journaled?.id && !live?.isBehind;
      const [turn, seq] = isLive ? [live?.turn, live?.seq] : [journaled, undefined];
      const describeOpen = async ({
        id,
        parentId,
        at,
        input,
        ...reply
      }: NonNullable<typeof turn>) => {
        const body = id === toldTurnId ? reply : { ...reply, input: journaled?.input };
        return { id, parentId, at, seq, payload: await toWirePayload(pack(body)) };
      };
      // What is kept unmasked for the next turn stays on the server.
      const work = [...notes].map(async ([name, { value, input }]) => {
        const isShown = !store.codec.redacts || name.includes('/approval/');
        const body = {
          value: name.endsWith('/order') ? value : undefined,
          ...(isShown && { input }),
        };
        return { name, payload: await toWirePayload(pack(body)) };
      });
      return {
        ...{ type: 'thread', threadId, epoch: row.epoch, ...news },
        open: turn && (await describeOpen(turn)),
        work: await Promise.all(work),
        ...(this.#unsaved.has(threadId) && { isUnsaved: true }),
      };
    };
  }
}
