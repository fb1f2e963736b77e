import { hasCode, ThreadkeepError } from '../model/errors.js';
import { createId } from '../model/ids.js';
import { later } from '../model/timers.js';
import type { Anchor } from '../storage/branches.js';
import type { NoticeBody } from '../storage/notices.js';
import { RECORDS } from '../storage/records.js';
import type { AgentThread } from './admission.js';
import type { Command, LockedCommand, Opening } from './commands.js';
import { isAnswering, nextAction, stageOf, type NextAction } from './next-action.js';
import { enqueue, readBranchOf } from './outbox.js';
import { readSnapshot, type QueuedMessage, type ThreadSnapshot } from './snapshot.js';
import type { HasTool } from './work.js';

/** How long a thread that is at work may be silent before its lock is tried. */
const CHECK_MS = 2000;
/** How long others leave a turn's tools to whoever asked for the turn. */
const COURTESY_MS = 1000;

/** What a page or a server hands to a runner. */
export interface Driver {
  /** Has the engine run a turn. Resolves once its question is stored, or with `false` if vetoed. */
  start(opening: Opening, signal?: AbortSignal): Promise<boolean>;
  /** Carries out a command that needs the thread's lock. Says whether it took effect. */
  carryOut(command: LockedCommand): Promise<boolean>;
  readonly hasTool: HasTool;
  /** Whether the runner may do this without being asked. If not, it rests until it is resumed. */
  allows(action: NextAction): Promise<boolean>;
  /** Hears of what failed with nobody waiting for it. */
  report(error: unknown): void;
  /** Hears that nothing is left to do or to watch. */
  onRest?(): void;
}

/**
 * Carries out commands on one thread, and takes the thread from each turn to the next. Any number
 * of runners may serve a thread, in tabs or on servers: its lock and its claims keep them apart.
 */
export class ThreadRunner {
  readonly #thread: AgentThread;
  readonly #driver: Driver;
  readonly #started = new Set<string>();
  /** What waits to hear that the thread has changed. */
  readonly #waiters = new Set<() => void>();
  /** The branch on which something last happened. */
  #anchor: Anchor | undefined;
  /** The branch that was last resumed, until it is seen to need nothing. */
  #resumed: Anchor | undefined;
  #timer: ReturnType<typeof setTimeout> | undefined;
  #isLooking = false;
  #mustLookAgain = false;
  /** What has failed is tried again only when somebody asks, or the thread has moved on. */
  #hasFailed = false;
  /** The `since` of the thread's anchor when it was last read. */
  #since: number | undefined;
  #isSuspended = false;
  /** The thread had a queue, or a call that waits, when it was last read. */
  #hasLeftovers = false;
  #commandsUnderWay = 0;

  constructor(thread: AgentThread, driver: Driver) {
    this.#thread = thread;
    this.#driver = driver;
  }

  /** Whether it has nothing to do, to watch or to remember, so that a new runner would do as well. */
  get isIdle(): boolean {
    return !this.#isLooking && !this.#timer && !this.#hasLeftovers && this.#commandsUnderWay === 0;
  }

  execute(command: Command, signal?: AbortSignal): Promise<boolean> {
    this.#commandsUnderWay++;
    return this.#execute(command, signal).finally(() => this.#commandsUnderWay--);
  }

  async #execute(command: Command, signal?: AbortSignal): Promise<boolean> {
    const driver = this.#driver;
    switch (command.type) {
      case 'send':
        this.#hasFailed = false;
        return this.#start(command.opening, signal);
      case 'enqueue':
        await enqueue(this.#thread, command.opening, command.anchor);
        return this.#resume(command.anchor);
      case 'append':
        return this.#append(command);
      case 'resume':
        this.#isSuspended = false;
        return this.#resume(command.anchor ?? this.#anchor);
      case 'withdraw':
        return (await driver.carryOut(command)) && this.#resume(this.#anchor);
      case 'answer':
        return (
          (await driver.carryOut(command)) &&
          this.#resume({ turnId: command.turnId, since: Infinity })
        );
      default:
        return driver.carryOut(command);
    }
  }

  /**
   * Call with each of the thread's notices. A runner that hears none only carries out commands.
   *
   * @param isOwn The notice concerns a turn that the runner's page began by itself.
   */
  hear(notice: NoticeBody, isOwn = false): void {
    if (isOwn) this.#hasFailed = false;
    if (notice.type === 'ended' || notice.type === 'changed') this.#waiters.forEach((go) => go());
    if (notice.type === 'snapshot' || notice.type === 'updates') this.#lookIn(CHECK_MS);
    else if (notice.type === 'ended') {
      const { id: turnId, at } = notice.turn;
      this.#anchor = { turnId, since: at };
      this.#lookIn(this.#started.delete(turnId) || isOwn ? 0 : COURTESY_MS);
    } else if (notice.type === 'changed' && !this.#timer) {
      const concernsWork = notice.records?.some((name) => name.startsWith(RECORDS.work)) ?? true;
      if (concernsWork) this.#lookIn(COURTESY_MS);
    }
  }

  /** Lets go of its timer and begins nothing by itself, until the next `resume`. */
  suspend(): void {
    this.#isSuspended = true;
    clearTimeout(this.#timer);
    this.#timer = undefined;
  }

  #start(opening: Opening, signal?: AbortSignal): Promise<boolean> {
    this.#started.add(opening.turnId);
    return this.#driver.start(opening, signal);
  }

  #resume(anchor: Anchor | undefined): true {
    if (anchor !== this.#anchor) this.#resumed = anchor;
    this.#anchor = anchor;
    this.#hasFailed = false;
    this.#lookIn(0);
    return true;
  }

  #lookIn(milliseconds: number): void {
    clearTimeout(this.#timer);
    this.#timer = undefined;
    if (this.#isSuspended) return;
    // Not by a timer, which a hidden tab would hold back for up to a minute.
    if (milliseconds === 0) return void this.#look();
    this.#timer = later(milliseconds, () => this.#lookIn(0));
  }

  /** One look at a time. A call that comes during one leads to another. */
  async #look(): Promise<void> {
    this.#mustLookAgain = true;
    if (this.#isLooking) return;
    this.#isLooking = true;
    while (this.#mustLookAgain && !this.#isSuspended) {
      this.#mustLookAgain = false;
      const isAtWork = await this.#step();
      if (isAtWork && !this.#timer) this.#lookIn(CHECK_MS);
    }
    this.#isLooking = false;
    if (!this.#timer) this.#driver.onRest?.();
  }

  /** Takes the next action. Says whether the thread has to be looked at again. */
  async #step(): Promise<boolean> {
    let snapshot: ThreadSnapshot;
    let action: NextAction;
    try {
      [snapshot, action] = await this.#decide();
    } catch (error) {
      // A thread that cannot be read says so where it is shown. A dropped connection may come back.
      return hasCode(error, 'storage');
    }
    // A view drops the failure then too, and with it the visitor's way to ask.
    if (snapshot.anchor?.since !== this.#since) this.#hasFailed = false;
    this.#since = snapshot.anchor?.since;
    if (action.type === 'rest' || action.type === 'await-input') return false;
    try {
      if (action.type === 'recover') await this.#driver.carryOut(action);
      else if (this.#hasFailed || !(await this.#driver.allows(action))) return false;
      else if (action.type === 'send-queued') await this.#sendQueued(action.message, snapshot);
      else await this.#carryOn(action);
    } catch (error) {
      // Another runner got there first, or the thread has gone.
      if (hasCode(error, 'busy', 'deleted')) return true;
      this.#hasFailed ||= action.type !== 'recover';
      this.#driver.report(error);
    }
    return true;
  }

  async #decide(): Promise<[ThreadSnapshot, NextAction]> {
    const { store } = this.#thread;
    const [anchor, resumed] = [this.#anchor, this.#resumed];
    const snapshot = await readSnapshot(store, { anchor });
    const action = this.#actionFor(snapshot);
    this.#hasLeftovers = action.type !== 'rest' || snapshot.queued.length > 0;
    if (isAnswering(action)) return [snapshot, action];
    // A reply on another branch may have kept that one waiting.
    if (resumed && resumed !== anchor) {
      const own = await readSnapshot(store, { anchor: resumed });
      const next = this.#actionFor(own);
      if (isAnswering(next)) return [own, next];
    }
    if (this.#resumed === resumed) this.#resumed = undefined;
    // A queued message belongs to the branch on which it was written, and waits only for that one.
    for (const [index, message] of snapshot.queued.entries()) {
      const own = await readBranchOf(store, message);
      const next = this.#actionFor({ ...own, queued: snapshot.queued.slice(index) });
      if (next.type === 'send-queued' || isAnswering(next)) return [own, next];
      // A server may have taken it unheard. It must not wait at its own reply, and runs only once.
      const { hasSought } = await readSnapshot(store, { leafId: null, soughtId: message.turnId });
      if (hasSought) return [own, { type: 'send-queued', message }];
    }
    return [snapshot, { type: 'rest' }];
  }

  #actionFor(snapshot: ThreadSnapshot): NextAction {
    return nextAction(snapshot, this.#driver.hasTool);
  }

  async #carryOn(action: NextAction & { type: 'run-tools' | 'continue' }): Promise<void> {
    const { id: parentId } = action.leaf;
    const driver = this.#driver;
    if (!(await driver.carryOut({ type: 'run-tools', turnId: parentId }))) return;
    if (!(await driver.allows({ ...action, type: 'continue' }))) return;
    if (await this.#start({ turnId: createId(), parentId, input: [], isUnasked: true })) return;
    await driver.carryOut({ type: 'stop', anchor: { turnId: parentId, since: Infinity } });
  }

  async #sendQueued({ name, turnId, input }: QueuedMessage, { leaf }: ThreadSnapshot) {
    if (!input || !turnId) {
      await this.#thread.store.erase(name);
      const detail = 'A waiting message could not be kept through the reload.';
      throw new ThreadkeepError('unsupported', detail);
    }
    const opening = { turnId, parentId: leaf?.id ?? null, input, source: name, isUnasked: true };
    if (!(await this.#start(opening))) throw new ThreadkeepError('refused');
  }

  /** A tool loop frees the lock between its steps. It is left to go on for as long as it does. */
  async #append(wanted: Extract<Command, { type: 'append' }>): Promise<true> {
    const { anchor } = wanted;
    for (let stalledAt: string | undefined; ;) {
      const [hasChanged, stopWaiting] = this.#waitForChange();
      try {
        const snapshot = await readSnapshot(this.#thread.store, { anchor });
        const stage = stageOf(snapshot);
        const mayGo = stage === stalledAt || !isAnswering(this.#actionFor(snapshot));
        const command = { ...wanted, type: 'append-now', stage } as const;
        if (mayGo && (await this.#driver.carryOut(command))) return true;
        stalledAt = (await hasChanged) ? undefined : stage;
      } finally {
        stopWaiting();
      }
    }
  }

  /** The promise gives `false` if the thread stays as it is for `CHECK_MS`. */
  #waitForChange(): [Promise<boolean>, stop: () => void] {
    let settle: (hasChanged: boolean) => void;
    const hasChanged = new Promise<boolean>((resolve) => (settle = resolve));
    const timer = setTimeout(() => settle(false), CHECK_MS);
    const waiter = () => settle(true);
    this.#waiters.add(waiter);
    return [hasChanged, () => (clearTimeout(timer), this.#waiters.delete(waiter))];
  }
}
