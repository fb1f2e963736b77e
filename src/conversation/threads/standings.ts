import type { ChatThreadSummary } from '../../model/repository.js';
import type { Workspace } from '../workspace.js';
import { readStanding, type Standing } from './standing.js';

/** The standings of the listed threads. Each is read once, and again when its thread changes. */
export class Standings {
  readonly #workspace: Workspace;
  readonly #known = new Map<string, Standing | undefined>();
  /** The `updatedAt` at which each thread was read, unless it has changed since. */
  readonly #readAt = new Map<string, number>();

  constructor(workspace: Workspace) {
    this.#workspace = workspace;
  }

  of(threadId: string): Standing | undefined {
    return this.#known.get(threadId);
  }

  /** Has a thread read again, or all of them. */
  outdate(threadId?: string): void {
    if (threadId === undefined) this.#readAt.clear();
    else this.#readAt.delete(threadId);
  }

  async read(threads: readonly ChatThreadSummary[]): Promise<void> {
    const outdated = threads.filter(({ id, updatedAt }) => this.#readAt.get(id) !== updatedAt);
    await Promise.all(
      outdated.map(async ({ id, updatedAt }) => {
        this.#readAt.set(id, updatedAt);
        this.#known.set(id, await readStanding(this.#workspace, id));
      }),
    );
  }
}
