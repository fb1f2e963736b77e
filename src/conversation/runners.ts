import type { Command, LockedCommand, Opening } from '../agent/commands.js';
import type { NextAction } from '../agent/next-action.js';
import { ThreadRunner } from '../agent/runner.js';
import type { Notice } from '../storage/notices.js';
import { reliesOnCookies } from '../storage/presence.js';
import { RECORDS } from '../storage/records.js';
import { isOnline } from './page.js';
import type { Workspace } from './workspace.js';

/** Where runners take what they want done. */
export interface RunnersOutlet {
  send(threadId: string, opening: Opening): Promise<boolean>;
  carryOut(threadId: string, command: LockedCommand): Promise<boolean>;
  report(threadId: string, error: unknown): void;
  /** Hears that work waits, since another user has the browser's cookies. */
  onHeld(): void;
}

/**
 * Sends queued messages and goes on with tool loops, in all of a workspace's threads. A thread has
 * a runner only while it is in view or has something left to do.
 */
export class Runners {
  readonly #workspace: Workspace;
  readonly #outlet: RunnersOutlet;
  readonly #all = new Map<string, ThreadRunner>();
  /** One entry for each view of a thread. */
  readonly #views = new Set<{ readonly threadId: string }>();
  #isActive = false;
  #isHeld = false;

  constructor(workspace: Workspace, outlet: RunnersOutlet) {
    this.#workspace = workspace;
    this.#outlet = outlet;
  }

  get isHeld(): boolean {
    return this.#isHeld;
  }

  async execute(givenId: string, command: Command): Promise<boolean> {
    if (command.type === 'resume' && !this.#isActive) return false;
    const threadId = this.#workspace.idOf(givenId);
    try {
      return await this.#runnerOf(threadId).execute(command);
    } finally {
      this.#release(threadId);
    }
  }

  /** Keeps a runner for a thread until `signal` aborts, to notice if any tab's run in it dies. */
  watch(threadId: string, signal: AbortSignal): void {
    const view = { threadId };
    if (!signal.aborted) this.#views.add(view);
    signal.addEventListener('abort', () => {
      this.#views.delete(view);
      this.#release(this.#workspace.idOf(threadId));
    });
  }

  /** @param isOwn The notice concerns a turn that this page began. */
  hear(notice: Notice, isOwn: boolean): void {
    const { threadId } = notice;
    if (!threadId) return;
    const isOurs = isOwn || ('agentId' in notice && notice.agentId === this.#workspace.agentId);
    const runner = isOurs ? this.#runnerOf(threadId) : this.#all.get(threadId);
    runner?.hear(notice, isOwn);
    this.#release(threadId);
  }

  /** Takes up what was left in the agent's threads: turns whose runs died, and queued messages. */
  wake(): void {
    this.#isActive = true;
    this.#isHeld = false;
    const resume = (threadId: string) =>
      void this.execute(threadId, { type: 'resume', anchor: undefined });
    [...this.#all.keys()].forEach(resume);
    // A thread that cannot be read says so where it is shown.
    void this.#findUnfinished().then((threadIds) => threadIds.forEach(resume), ignore);
  }

  /** Until the next `wake`, no runner holds a timer or begins anything by itself. */
  suspend(): void {
    this.#isActive = false;
    for (const runner of this.#all.values()) runner.suspend();
  }

  #runnerOf(threadId: string): ThreadRunner {
    const known = this.#all.get(threadId);
    if (known) return known;
    const [workspace, outlet] = [this.#workspace, this.#outlet];
    const thread = { store: workspace.storeOf(threadId), agentId: workspace.agentId };
    const runner = new ThreadRunner(thread, {
      start: (opening) => outlet.send(threadId, opening),
      carryOut: (command) => outlet.carryOut(threadId, command),
      hasTool: workspace.hasToolFor(threadId),
      allows: (action) => this.#allows(action),
      report: (error) => outlet.report(threadId, error),
      onRest: () => this.#release(threadId),
    });
    if (!this.#isActive) runner.suspend();
    this.#all.set(threadId, runner);
    return runner;
  }

  #release(threadId: string): void {
    if (!this.#all.get(threadId)?.isIdle) return;
    const shownIds = [...this.#views].map((view) => this.#workspace.idOf(view.threadId));
    if (!shownIds.includes(threadId)) this.#all.delete(threadId);
  }

  async #allows({ type }: NextAction): Promise<boolean> {
    const workspace = this.#workspace;
    if (type === 'send-queued' && !isOnline()) return false;
    const { isPresent } = await workspace.readPresence();
    if (!this.#isActive || !workspace.isCurrent || workspace.settings.readOnly) return false;
    const { settings } = workspace;
    if (isPresent || !reliesOnCookies(settings.endpoint ? settings : {})) return true;
    this.#isHeld = true;
    this.#outlet.onHeld();
    return false;
  }

  async #findUnfinished(): Promise<string[]> {
    const { userId, agentId, site } = this.#workspace;
    const found = await Promise.all(
      [RECORDS.open, RECORDS.outbox].map((prefix) =>
        site.entryStore.readRecords(userId, { prefix }),
      ),
    );
    const threadIds = new Set(found.flat().map(({ threadId }) => threadId));
    const rows = [...threadIds].map((threadId) => site.entryStore.readThread({ userId, threadId }));
    // Another agent's thread may be under another policy.
    return (await Promise.all(rows)).flatMap((row) =>
      row && !row.buried && row.agentId === agentId ? row.threadId : [],
    );
  }
}

const ignore = () => undefined;
