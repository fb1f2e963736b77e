import type { GuardedThread } from '../../agent/admission.js';
import type { Command, Opening } from '../../agent/commands.js';
import { carryOut } from '../../agent/locked-commands.js';
import { readSnapshot, unansweredIn, type ThreadSnapshot } from '../../agent/snapshot.js';
import { WrittenTurn } from '../../agent/written-turn.js';
import { withLease } from '../../guard/with-lease.js';
import { hasCode } from '../../model/errors.js';
import { createId } from '../../model/ids.js';
import { checkAnswer } from '../../schema/validate.js';
import type { ThreadStore } from '../../storage/thread-store.js';
import { lengthOfParts } from '../limits/length.js';
import type { Limits } from '../limits/limits.js';
import { checkLength } from '../limits/refusals.js';
import type { RunOptions } from './options.js';
import { isPaused } from './pause.js';

/** What this process's runs do for one thread. */
export interface ThreadRuns {
  readonly limits: Limits;
  /** Counts towards the user's rate, or refuses. */
  countQuestion(): void;
  /** Gives a command to the thread's runner. */
  run(command: Command): Promise<boolean>;
  /** For work of several writes outside a run. If this instance dies in it, another takes the thread up. */
  cover<T>(work: () => Promise<T>): Promise<T>;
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
    if (command.type === 'stop') return this.runs.cover(() => carryOut(this.thread, command));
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
    const { onMessage, waitUntil } = this.options;
    if (!onMessage || opening.regenerate) return this.#open(opening).then(() => true);
    const { userId, threadId } = this.store.ref;
    // Of two copies of a command that come at once, only one may find that it is the first.
    const lease = this.thread.guard.acquireAsync(
      userId,
      `threadkeep:sends:${threadId}`,
      createId(),
    );
    const outcome = await withLease(lease, () => this.#open(opening));
    if (outcome === 'known') return true;
    const announced = this.#announce(opening, outcome === 'paused');
    waitUntil?.(announced);
    return true;
  }

  async #open(opening: Opening): Promise<'known' | 'paused' | 'running'> {
    const { store, thread, runs } = this;
    if (await this.hasBegun(opening.turnId)) return 'known';
    const length = lengthOfParts(opening.input.flatMap(({ contents }) => contents));
    checkLength('A question', length, runs.limits.questionLength);
    runs.countQuestion();
    try {
      if (await isPaused(store)) {
        await runs.cover(async () => (await WrittenTurn.begin(thread, opening)).leaveUnanswered());
        return 'paused';
      }
      await runs.run({ type: 'send', opening });
    } catch (error) {
      if (hasCode(error, 'busy') && (await this.hasBegun(opening.turnId))) return 'known';
      throw error;
    }
    // A pause that came in between has found no run to stop.
    if (!(await isPaused(store))) return 'running';
    await this.execute({ type: 'stop', anchor: undefined });
    return 'paused';
  }

  /** With the message as it is stored, and so masked under redaction. */
  async #announce({ turnId }: Opening, isPaused: boolean): Promise<void> {
    const { onMessage, logger = console } = this.options;
    try {
      const { open, leaf } = await readSnapshot(this.store, { leafId: turnId });
      const message = (open?.id === turnId ? open : leaf)?.input.at(-1);
      if (message) await onMessage?.({ ...this.store.ref, message, isPaused });
    } catch (error) {
      logger.warn('onMessage failed.', error);
    }
  }
}
