import { setTimeout as delay } from 'node:timers/promises';
import type { GuardedThread } from '../../agent/admission.js';
import type { Command } from '../../agent/commands.js';
import { carryOut } from '../../agent/locked-commands.js';
import { isAnswering, nextAction } from '../../agent/next-action.js';
import { readSnapshot } from '../../agent/snapshot.js';
import { backoff } from '../../model/backoff.js';
import { hasCode } from '../../model/errors.js';
import { DEFAULT_AGENT_ID, type ThreadRef } from '../../model/thread.js';
import type { NoticeBus } from '../../storage/notices.js';
import { Scope } from '../../storage/repository/scope.js';
import { CONTEXT } from '../../storage/repository/site-repository.js';
import { HttpError } from '../http.js';
import { readLimits, type Limits } from '../limits/limits.js';
import { Rate } from '../limits/rate.js';
import { GuardedStore } from '../origin/guarded-store.js';
import { retainRelay } from '../postgres/relay-bus.js';
import { Activity } from './activity.js';
import { checkAgent } from './agent-settings.js';
import { Courier } from './courier.js';
import type { RunOptions } from './options.js';
import { mayPass } from './patience.js';
import { Registry, type Registration } from './registry.js';
import { ServedThread } from './served-thread.js';

/** How often an instance looks for the runs of one that has died. */
const SWEEP_MS = 2000;
/** After so many failures in a row, looking waits for the next request. */
const MAX_FAILED_SWEEPS = 10;
const DEFAULT_DEADLINE_MS = 25_000;

interface Entry {
  readonly activity: Activity;
  /** Rejects if a limit refuses the run. */
  readonly admitted: Promise<unknown>;
  readonly left: Promise<void>;
}

/** One storage's threads that are at work here. */
interface Place {
  readonly entries: Map<string, Entry>;
  readonly registry: Registry;
  readonly rate: Rate;
  isSwept?: boolean;
}

export const closing = () =>
  new HttpError(503, 'server-error', 'The server is shutting down.', { 'retry-after': '1' });

/** The runs of one handler in this process. */
export class ServerRuns {
  readonly #options: RunOptions;
  readonly #limits: Limits;
  readonly #places = new WeakMap<NoticeBus, Place>();
  readonly #entries = new Set<Entry>();
  readonly #closed = new AbortController();
  readonly #courier: Courier;

  constructor(options: RunOptions, limits = readLimits()) {
    this.#options = options;
    this.#limits = limits;
    this.#courier = new Courier(options);
  }

  /** @param agentId For a thread that has begun, it must be that thread's. By default it is. */
  async open(userId: string, threadId: string, agentId?: string): Promise<ServedThread> {
    const scope = this.#scope();
    const thread = await this.#threadIn(scope, { userId, threadId }, agentId);
    return new ServedThread(thread, this.#options, {
      limits: this.#limits,
      countQuestion: () => this.#placeOf(scope).rate.take(userId),
      run: (command) => this.#run(scope, thread, command),
      cover: (work, owes) => this.#cover(scope, thread, work, owes),
      deliver: () => void this.#courier.deliver(scope, thread.store.ref),
    });
  }

  /** Looks after the runs of instances that die, from now on, in the storage of this moment. */
  watchForDeaths(): void {
    const scope = this.#scope();
    const place = this.#placeOf(scope);
    if (place.isSwept) return;
    place.isSwept = true;
    this.#sweep(scope, place).catch((error: unknown) => {
      // The next request starts it again.
      place.isSwept = false;
      if (!this.#closed.signal.aborted) scope.logger.warn('Could not look for lost runs.', error);
    });
  }

  /** Begins no more runs, lets those under way finish, and interrupts the rest at the deadline. */
  async close(milliseconds = DEFAULT_DEADLINE_MS): Promise<void> {
    this.#closed.abort();
    const all = async () => {
      await Promise.all([...this.#entries].map(({ left }) => left));
      await this.#courier.idle();
    };
    const timer = new AbortController();
    await Promise.race([all(), delay(milliseconds, undefined, timer).catch(() => undefined)]);
    timer.abort();
    this.#courier.close();
    await Promise.all([...this.#entries].map(({ activity }) => activity.interrupt()));
    await all();
  }

  #scope(): Scope {
    const { repository, logger } = this.#options;
    const context = repository[CONTEXT]();
    return new Scope(repository, { ...context, logger: logger ?? context.logger });
  }

  #placeOf({ site, guard }: Scope): Place {
    const place = this.#places.get(site.bus) ?? {
      entries: new Map(),
      registry: new Registry(site, guard),
      rate: new Rate(this.#limits.questionsPerMinute),
    };
    this.#places.set(site.bus, place);
    return place;
  }

  async #threadIn(scope: Scope, ref: ThreadRef, wantedId?: string): Promise<GuardedThread> {
    const { agent } = this.#options;
    const { userId, threadId } = ref;
    const row = await scope.liveRow(userId, threadId);
    const ownId = typeof agent === 'object' ? agent.id : undefined;
    const agentId = wantedId ?? row?.agentId ?? ownId ?? DEFAULT_AGENT_ID;
    // Another agent's thread may be under another policy.
    if (row && row.agentId !== agentId) throw new HttpError(404, 'invalid', 'No such chat.');
    const { site, codec } = await scope.store(
      userId,
      row ?? { threadId, agentId, encrypted: false },
    );
    return { store: new GuardedStore(site, codec, ref), guard: scope.guard, agentId };
  }

  async #run(scope: Scope, thread: GuardedThread, command: Command): Promise<boolean> {
    const place = this.#placeOf(scope);
    const { userId, threadId } = thread.store.ref;
    const key = JSON.stringify([userId, threadId]);
    for (;;) {
      if (this.#closed.signal.aborted) throw closing();
      const known = place.entries.get(key);
      const entry =
        known && !known.activity.isOver ? known : this.#begin(scope, key, thread, command);
      await entry.admitted;
      // It may have come to rest meanwhile.
      if (!entry.activity.isOver) return entry.activity.execute(command);
    }
  }

  async #cover<T>(scope: Scope, thread: GuardedThread, work: () => Promise<T>, owes = false) {
    const { store, agentId } = thread;
    const end = await this.#placeOf(scope).registry.add({ ...store.ref, agentId }, Infinity);
    // The request does not wait for the hooks, but the thread stays registered until they have heard.
    const deliver = () => {
      const delivered = this.#courier.deliver(scope, store.ref, end);
      this.#options.waitUntil?.(delivered);
    };
    if (owes) return work().finally(deliver);
    // An instance that is closing may have refused to go on with it.
    return work().finally(() => end(!this.#closed.signal.aborted));
  }

  #begin(scope: Scope, key: string, thread: GuardedThread, command: Command): Entry {
    const { entries, registry } = this.#placeOf(scope);
    const { onTurnEnd, waitUntil } = this.#options;
    const { store, agentId } = thread;
    const activity = new Activity(thread, this.#options, this.#limits.runTime);
    // What goes on with a question that was admitted is not refused halfway.
    const limit = command.type === 'send' ? this.#limits.runsPerUser : Infinity;
    const release = retainRelay(store.site.bus);
    const registered = registry.add({ ...store.ref, agentId }, limit);
    // A run has to hear the other instances that ask to follow it.
    const admitted = Promise.all([registered, release.ready]);
    admitted.catch(() => activity.interrupt());
    // A tool loop may go on for long, and a quota has to count its turns as they end.
    const unlisten = store.listen(({ type }) => {
      if (type === 'ended' && onTurnEnd) void this.#courier.deliver(scope, store.ref);
    });
    const leave = async () => {
      const isDone = await activity.ended;
      unlisten();
      if (entries.get(key) === entry) entries.delete(key);
      const end = await registered?.catch(() => undefined);
      if (end) await this.#courier.deliver(scope, store.ref, (isSafe) => end(isDone && isSafe));
      await release();
      this.#entries.delete(entry);
    };
    const entry: Entry = { activity, admitted, left: leave() };
    entries.set(key, entry);
    this.#entries.add(entry);
    waitUntil?.(entry.left);
    return entry;
  }

  async #sweep(scope: Scope, { registry }: Place): Promise<void> {
    const { signal } = this.#closed;
    const takeUp = async ({ userId, threadId, agentId }: Registration) => {
      try {
        // First, so that what is owed is found again whatever becomes of the thread.
        await this.#courier.postpone(scope, { userId, threadId });
        const thread = await this.#threadIn(scope, { userId, threadId }, agentId);
        await carryOut(thread, { type: 'recover' });
        // The instance may have died before it told anyone of its last write.
        scope.announce(userId, threadId);
        if (!isAnswering(nextAction(await readSnapshot(thread.store), () => true))) return true;
        await checkAgent(this.#options, thread.store.ref, agentId);
        return await this.#run(scope, thread, { type: 'resume', anchor: undefined });
      } catch (error) {
        // It is another handler's, or this one is closing.
        if (hasCode(error, 'unsupported') || signal.aborted) return false;
        if (mayPass(error)) throw error;
        scope.logger.warn('Could not take up a lost run.', threadId, error);
        return true;
      }
    };
    for (let failures = 0; ;) {
      try {
        await registry.sweep(takeUp);
        await this.#courier.sweep(scope);
        failures = 0;
      } catch (error) {
        if (!mayPass(error) || ++failures === MAX_FAILED_SWEEPS) throw error;
      }
      const wait = failures ? backoff(failures, { first: SWEEP_MS, longest: 60_000 }) : SWEEP_MS;
      await delay(wait, undefined, { signal, ref: false });
    }
  }
}
