import { CommandQueue } from './command-queue.js';
import { loadThreadCode, type ThreadCode } from './load-thread-code.js';
import type { OpenThread } from './open-thread.js';

export type ThreadStep<T = unknown> = (thread: OpenThread, code: ThreadCode) => Promise<T>;

/** The ways in which a conversation's commands wait for its thread, its view and one another. */
export class ThreadCommands {
  readonly queue = new CommandQueue();

  /** @param opened Resolves once the thread has been restored. */
  constructor(readonly opened: Promise<OpenThread>) {}

  async whenOpen<T>(step: ThreadStep<T>): Promise<T> {
    return step(await this.opened, await loadThreadCode());
  }

  onFreshView<T>(step: ThreadStep<T>): Promise<T> {
    return this.whenOpen((thread, code) => {
      thread.viewer.tell({ type: 'commanded' });
      return thread.viewer.before(() => step(thread, code));
    });
  }

  /** A command starts from a view that is up to date, and ends once the view shows what it did. */
  run<T>(step: ThreadStep<T>): Promise<T> {
    return this.onFreshView((thread, code) => thread.viewer.after(step(thread, code)));
  }

  /** As `run`, for a command that reports a fault in the state and does not reject. */
  runReporting(step: ThreadStep): Promise<void> {
    return this.#report(this.run(step));
  }

  act(step: ThreadStep): Promise<void> {
    return this.queue.add(() => this.runReporting(step));
  }

  /** For what must not be kept waiting by a turn, such as Stop and Withdraw. */
  actUrgently(step: ThreadStep): Promise<void> {
    return this.queue.addUrgent(() => this.runReporting(step));
  }

  /** For a change of what is in view, which does its own reading. */
  look(move: ThreadStep): Promise<void> {
    return this.queue.addUrgent(() => this.#report(this.whenOpen(move)));
  }

  /** The view says why a page could not be read. */
  async page(move: ThreadStep): Promise<void> {
    await this.whenOpen(move).catch(ignore);
  }

  async #report(outcome: Promise<unknown>): Promise<void> {
    // The state says why a thread did not open.
    const thread = this.opened.catch(ignore);
    await outcome.catch(async (error: unknown) => (await thread)?.refuse(error));
  }
}

const ignore = () => undefined;
