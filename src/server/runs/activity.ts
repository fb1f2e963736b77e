import type { GuardedThread } from '../../agent/admission.js';
import type { AgentSettings, Command, LockedCommand, Opening } from '../../agent/commands.js';
import { Engine } from '../../agent/engine.js';
import { carryOut } from '../../agent/locked-commands.js';
import { readQuestion } from '../../agent/question.js';
import { ThreadRunner } from '../../agent/runner.js';
import { giveVerdict } from '../../agent/verdict.js';
import { workPrefix, type WorkOrder } from '../../agent/work.js';
import { untilAborted } from '../../model/abort.js';
import type { Tool, ToolDefinition } from '../../model/client.js';
import { hasCode, ThreadkeepError } from '../../model/errors.js';
import { later } from '../../model/timers.js';
import { jsonSchemaOf, parseArguments } from '../../model/tool-schema.js';
import { describeFaults } from '../../schema/arguments.js';
import { NO_RESULT } from '../../model/no-result.js';
import { LONGEST_TIMER_MS } from '../limits/limits.js';
import { GuardedStore } from '../origin/guarded-store.js';
import { agentClient, limitedBy } from './agent-client.js';
import { settingsFor } from './agent-settings.js';
import { debtsOf, TurnStore } from './debts.js';
import type { RunOptions } from './options.js';
import { isRunningInPage } from './page-calls.js';
import { mayPass, Patience } from './patience.js';
import { isPaused } from './pause.js';
import { ToolError, toToolError } from './tool-error.js';

/** Local. `value`: the tools of the page that last sent a message. */
export const PAGE_TOOLS = 'page-tools';

/** One thread at work on this server: its runner, from a command until it comes to rest. */
export class Activity {
  /** Resolves once it has come to rest, with `false` if it was cut short and has work left. */
  readonly ended: Promise<boolean>;
  readonly #thread: GuardedThread;
  readonly #options: RunOptions;
  readonly #tools: readonly Tool[];
  readonly #runTime: number;
  readonly #engine = new Engine();
  readonly #runner: ThreadRunner;
  readonly #unlisten: () => void;
  readonly #patience: Patience;
  /** The thread for work that no request waits on, and that can so wait for a failing store. */
  readonly #patient: GuardedThread;
  /** Aborts, with the reason, when the reply under way has to end. */
  #limit = new AbortController();
  #deadline: ReturnType<typeof setTimeout> | undefined;
  #end!: (isDone: boolean) => void;
  readonly #steps = new Set<Promise<unknown>>();
  #isOver = false;

  constructor(thread: GuardedThread, options: RunOptions, runTime: number) {
    const { tools = [], logger = console } = options;
    this.#thread = thread;
    this.#options = options;
    this.#runTime = runTime;
    const { site, codec, ref } = thread.store;
    this.#patience = new Patience(thread.store, logger);
    this.#patient = { ...thread, store: new GuardedStore(this.#patience.over(site), codec, ref) };
    this.#tools = typeof tools === 'function' ? tools(thread.store.ref.userId) : tools;
    this.ended = new Promise((resolve) => (this.#end = resolve));
    this.#runner = new ThreadRunner(thread, {
      start: (opening) => this.#step(this.#start(opening)),
      carryOut: (command) => this.#step(this.#carryOut(command)),
      hasTool: (name) => this.#findTool(name) !== undefined,
      allows: async () => !this.#isOver && !(await isPaused(this.#patient.store)),
      report: (error) => logger.warn('A tool loop could not go on.', error),
      onRest: () => this.#steps.size === 0 && this.#finish(true),
    });
    this.#unlisten = thread.store.listen((notice) => {
      this.#runner.hear(notice);
      if (notice.type === 'catch-up') this.#patience.repeat();
      if (notice.type === 'ended' && notice.unsaved) {
        logger.warn('A reply could not be stored whole.', ref.threadId, notice.unsaved);
      }
      if (notice.type !== 'need-verdict') return;
      giveVerdict(thread.store, notice, this.#tools).catch((error: unknown) =>
        logger.warn('needsApproval failed, so the visitor is asked.', error),
      );
    });
    this.#allowTime();
  }

  /** It takes no more commands. */
  get isOver(): boolean {
    return this.#isOver;
  }

  async execute(command: Command): Promise<boolean> {
    try {
      const isDone = await this.#step(this.#runner.execute(command));
      if (isDone && (command.type === 'send' || command.type === 'answer')) this.#allowTime();
      return isDone;
    } finally {
      // Whatever the command did or left, the runner has to look before it may rest.
      const anchor = command.type === 'resume' ? command.anchor : undefined;
      if (!this.#isOver) await this.#runner.execute({ type: 'resume', anchor });
    }
  }

  /** Ends the reply as interrupted, and leaves what would follow it to another instance. */
  async interrupt(): Promise<void> {
    this.#isOver = true;
    this.#runner.suspend();
    this.#limit.abort(new ThreadkeepError('cut-short'));
    this.#patience.end();
    await Promise.allSettled(this.#steps);
    await this.#engine.idle();
    this.#finish(false);
  }

  #finish(isDone: boolean): void {
    if (isDone && this.#isOver) return;
    this.#isOver = true;
    this.#unlisten();
    this.#patience.end();
    clearTimeout(this.#deadline);
    // A turn's lock is let go a moment after its end has been announced.
    void this.#engine.idle().then(() => this.#end(isDone));
  }

  #step<T>(step: Promise<T>): Promise<T> {
    this.#steps.add(step);
    return step.finally(() => this.#steps.delete(step));
  }

  #allowTime(): void {
    clearTimeout(this.#deadline);
    if (this.#runTime > LONGEST_TIMER_MS) return;
    this.#deadline = later(this.#runTime, () => {
      this.#limit.abort(new ThreadkeepError('time-limit'));
    });
  }

  async #start(opening: Opening): Promise<boolean> {
    const { agentId } = this.#thread;
    const { store } = opening.isUnasked ? this.#patient : this.#thread;
    if (!opening.isUnasked && !this.#isOver && this.#limit.signal.aborted) {
      this.#limit = new AbortController();
    }
    const pageTools = (await store.readRecord(PAGE_TOOLS))?.value as ToolDefinition[] | undefined;
    const asked = await readQuestion(store, opening);
    const settings = await settingsFor(
      this.#options,
      store.ref,
      agentId,
      this.#tools,
      pageTools,
      asked,
    ).catch((error: unknown): AgentSettings => {
      if (!opening.isUnasked || !hasCode(error, 'quota')) throw error;
      // No request waits to be refused, so it is the turn that tells the visitor.
      this.#limit.abort(error);
      return { agentId };
    });
    const client = limitedBy(this.#limit.signal, agentClient(this.#options, settings.connection));
    // A visitor whose question cannot be stored is told at once, and keeps it.
    const site = this.#patience.over(
      this.#thread.store.site,
      (): boolean => opening.isUnasked === true || own.hasOpened,
    );
    const debts = debtsOf(this.#options, agentId, opening);
    const own = new TurnStore(site, store.codec, store.ref, debts);
    return this.#engine.start({ ...opening, settings }, { ...this.#thread, store: own, client });
  }

  /** The runner would go on trying to end a turn that the store will never take. */
  async #recover(): Promise<boolean> {
    try {
      return await carryOut(this.#patient, { type: 'recover' });
    } catch (error) {
      this.#runner.suspend();
      this.#finish(!mayPass(error));
      throw error;
    }
  }

  async #carryOut(command: LockedCommand): Promise<boolean> {
    if (command.type === 'recover') return this.#recover();
    const thread = command.type === 'run-tools' ? this.#patient : this.#thread;
    const order =
      command.type === 'run-tools'
        ? await thread.store.readRecord(`${workPrefix(command.turnId)}order`)
        : undefined;
    const { offered = [], pageTools = [] } = (order?.value ?? {}) as Partial<WorkOrder>;
    // Another handler may have offered a page's tool, or none, under the name of one of these.
    const findOffered = (name: string) => {
      const tool = this.#findTool(name);
      return offered.includes(name) && !pageTools.includes(name) ? tool : tool && { name };
    };
    const isDone = await carryOut(thread, command, findOffered);
    if (command.type !== 'run-tools' || this.#limit.signal.aborted) return isDone;
    return isDone && !(await isRunningInPage(thread, command.turnId));
  }

  #findTool(name: string): Tool | undefined {
    const tool = this.#tools.find((each) => each.name === name);
    if (!tool) return undefined;
    const execute: Tool['execute'] = async (input, context) => {
      const limit = this.#limit.signal;
      const signal = AbortSignal.any([context.signal, limit]);
      const run = async (): Promise<unknown> => {
        try {
          // A Standard Schema runs the host's code too, which may throw a secret or take too long.
          const parsed = await parseArguments(tool, input);
          if (parsed.faults) throw new ToolError(describeFaults(parsed.faults));
          signal.throwIfAborted();
          const value = await tool.execute?.(parsed.value, { ...context, signal });
          // Turning it into JSON can throw too.
          return JSON.parse(JSON.stringify(value ?? null));
        } catch (error) {
          // A tool that was told to stop has not failed.
          if (signal.aborted) return undefined;
          throw toToolError(error, name, this.#options.logger ?? console);
        }
      };
      const result = await untilAborted(run(), signal);
      if (signal.aborted) throw new Error(NO_RESULT.interrupted);
      return result;
    };
    return { ...tool, parameters: jsonSchemaOf(tool), execute: tool.execute && execute };
  }
}
