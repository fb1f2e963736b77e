import { createId } from '../model/ids.js';
import { plainCodec } from '../storage/codec.js';
import { DEFAULT_DATABASE } from '../storage/database.js';
import { RECORDS, USER_RECORDS } from '../storage/records.js';
import { contextOf } from '../storage/repository/site-repository.js';
import { ThreadStore } from '../storage/thread-store.js';
import type { TabMemory } from '../model/tab-memory.js';
import type { Workspace } from './workspace.js';

/** Which thread to open. */
export interface ThreadChoice {
  /** The agent's current thread when left out. */
  readonly threadId?: string | undefined;
  /** The host named it, so it does not become the agent's current thread. */
  readonly isFixed?: boolean;
  /** It is a new chat. `after` is the thread that was in view before. */
  readonly newChat?: { readonly after: string } | undefined;
}

export async function resolveChoice(workspace: Workspace, { threadId, isFixed }: ThreadChoice) {
  const current = new CurrentThread(workspace);
  if (threadId && !isFixed) void current.set(threadId);
  return threadId ?? current.resolve();
}

interface Seed {
  read(): Promise<unknown>;
  write(threadId: string): Promise<void>;
}

/** The thread that a chat shows when it is not told which. The stored one only seeds a new tab. */
export class CurrentThread {
  readonly #tab: TabMemory;
  readonly #seed: Seed;

  constructor(workspace: Workspace) {
    this.#tab = workspace.tabMemory('thread', workspace.agentId, ...storeNameOf(workspace));
    this.#seed = seedOf(workspace);
  }

  async resolve(): Promise<string> {
    const seed = async () => {
      const stored = await this.#seed.read();
      const threadId = typeof stored === 'string' ? stored : createId();
      if (threadId !== stored) await this.set(threadId);
      return threadId;
    };
    // Under a lock where there are any, so that two new tabs agree on one new thread.
    const agreed = async () => navigator.locks.request('threadkeep:current', seed);
    const threadId = this.#tab.read() ?? (await agreed().catch(seed));
    this.#tab.write(threadId);
    return threadId;
  }

  async set(threadId: string): Promise<void> {
    this.#tab.write(threadId);
    // A thread opens even when storage is too full to remember that it did.
    await this.#seed.write(threadId).catch(() => undefined);
  }

  forget(): void {
    this.#tab.write(null);
  }
}

/**
 * Nothing for the default database. A chat often opens on that one before its host has set
 * `repository`, and the thread that it finds there is not one of the repository's.
 */
function storeNameOf({ site: { database }, opened: { repository } }: Workspace): string[] {
  return !repository || database === DEFAULT_DATABASE ? [] : [database ?? ''];
}

function seedOf({ userId, agentId, site, opened: { repository } }: Workspace): Seed {
  if (repository && !contextOf(repository)) {
    return {
      read: async () => repository.getCurrentThread(userId, agentId),
      write: async (threadId) => repository.markCurrentThread(userId, agentId, threadId),
    };
  }
  // The record is read directly, so that opening a chat does not wait for the repository's code.
  const store = new ThreadStore(site, plainCodec, { userId, threadId: USER_RECORDS });
  const name = RECORDS.current + agentId;
  return {
    read: async () => (await store.readRecord(name))?.value,
    write: (value) => store.putRecord(name, { value }, { local: true }),
  };
}
