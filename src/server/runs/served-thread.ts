import type { GuardedThread } from '../../agent/admission.js';
import type { Command, Opening } from '../../agent/commands.js';
import { carryOut } from '../../agent/locked-commands.js';
import { readSnapshot, unansweredIn, type ThreadSnapshot } from '../../agent/snapshot.js';
import { WrittenTurn } from '../../agent/written-turn.js';
import { hasCode, ThreadkeepError } from '../../model/errors.js';
import { checkAnswer } from '../../schema/validate.js';
import type { ThreadStore } from '../../storage/thread-store.js';
import { lengthOfParts } from '../limits/length.js';
import type { Limits } from '../limits/limits.js';
import { checkLength } from '../limits/refusals.js';
import { debtsOf, noteOvertaken, TurnStore } from './debts.js';
import type { RunOptions } from './options.js';
import { mayPass } from './patience.js';
import { isPaused } from './pause.js';

/** How long Stop waits for a thread's lock, which may outlast an instance that has died. */
const STOP_MS = 7000;

/** What this process's runs do for one thread. */
export interface ThreadRuns {
  readonly limits: Limits;
  /** Counts towards the user's rate, or refuses. */
  countQuestion(): void;
  /** Gives a command to the thread's runner. */
  run(command: Command): Promise<boolean>;
  /**
   * For work of several writes outside a run. If this instance dies in it, another takes the thread up.
   *
   * @param owes The work leaves something for the host's hooks.
   */
  cover<T>(work: () => Promise<T>, owes?: boolean): Promise<T>;
  /** Begins to tell the host's hooks what they are owed. */
  deliver(): void;
}

/** Runs one thread on this server. Its replies and tool loops go on after the request has ended. */
export class ServedThread {
  readonly store: ThreadStore;

  constructor(
    readonly thread: GuardedThread,
    private readonly options: RunOptions,
    readonly runs: ThreadRuns,
  ) {
    this.store = thread.store;
  }

  execute(command: Command): Promise<boolean> {
    if (command.type === 'send') return this.#send(command.opening);
    if (command.type === 'answer') return this.#answer(command);
    // These begin nothing, so no limit on runs may refuse them.
    if (command.type === 'recover') return carryOut(this.thread, command);
    if (command.type === 'stop') return this.#stop(command);
    return this.runs.run(command);
  }

  /** Takes up what a server that has died left behind. Says whether that has ended a turn. */
  async takeUp({ open }: Pick<ThreadSnapshot, 'open'>): Promise<boolean> {
    if (open) return this.execute({ type: 'recover' });
    await this.execute({ type: 'resume', anchor: undefined });
    return false;
  }

  async hasBegun(turnId: string): Promise<boolean> {
    return (await readSnapshot(this.store, { leafId: null, soughtId: turnId })).hasSought;
  }

  /** A page has checked its value, but nothing that a page sends is trusted. */
  async #answer(command: Extract<Command, { type: 'answer' }>): Promise<boolean> {
    const { value = null, reason = '' } = command;
    const length = JSON.stringify(value).length + reason.length;
    checkLength('An answer', length, this.runs.limits.questionLength);
    this.runs.countQuestion();
    if (command.value !== undefined) {
      const snapshot = await readSnapshot(this.store, { leafId: command.turnId });
      const request = unansweredIn(snapshot).find((each) => each.approvalId === command.approvalId);
      // A page's own tool may give any result, and the patterns in its schema could hang the server.
      const isPages = request && snapshot.work?.order?.pageTools?.includes(request.name);
      checkAnswer(isPages ? undefined : request?.responseSchema, command.value);
    }
    return this.runs.run(command);
  }

  /** Resolves once the question is stored. Sending it twice, even to two instances, does no more. */
  async #send(opening: Opening): Promise<true> {
    const { store, runs } = this;
    if (await this.hasBegun(opening.turnId)) return true;
    const length = lengthOfParts(opening.input.flatMap(({ contents }) => contents));
    checkLength('A question', length, runs.limits.questionLength);
    runs.countQuestion();
    try {
      if (await isPaused(store)) return await this.#leaveForPerson(opening);
      await runs.run({ type: 'send', opening });
    } catch (error) {
      if (hasCode(error, 'busy') && (await this.hasBegun(opening.turnId))) return true;
      throw error;
    }
    // The question is stored, so a store that fails now is no reason to refuse it.
    const isOvertaken = await isPaused(store).catch(() => false);
    if (isOvertaken) await noteOvertaken(store, opening.turnId);
    if (this.options.onMessage) runs.deliver();
    // A pause that came in between has found no run to stop.
    if (isOvertaken) await this.execute({ type: 'stop', anchor: undefined });
    return true;
  }

  async #leaveForPerson(opening: Opening): Promise<true> {
    // Nobody would answer the new version, and it would hide what the person has written.
    if (opening.replacesId !== undefined) throw new ThreadkeepError('taken-over');
    const { site, codec, ref } = this.store;
    const debts = debtsOf(this.options, this.thread.agentId, opening, true);
    const thread = { ...this.thread, store: new TurnStore(site, codec, ref, debts) };
    const write = async () => (await WrittenTurn.begin(thread, opening)).leaveUnanswered();
    await this.runs.cover(write, debts.length > 0);
    return true;
  }

  async #stop(command: Extract<Command, { type: 'stop' }>): Promise<boolean> {
    const { userId, threadId } = this.store.ref;
    const until = Date.now() + STOP_MS;
    const stop = (): Promise<boolean> =>
      carryOut(this.thread, command).catch((error: unknown) => {
        if (hasCode(error, 'busy') && Date.now() < until) return stop();
        throw error;
      });
    try {
      return await this.runs.cover(stop);
    } catch (error) {
      // The model has to stop even while nothing can be stored.
      if (mayPass(error) && (await this.thread.guard.cancel(userId, threadId))) return true;
      throw error;
    }
  }
}
