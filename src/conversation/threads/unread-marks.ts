import type { Body } from '../../storage/codec.js';
import { RECORDS } from '../../storage/records.js';
import type { TabMemory } from '../../model/tab-memory.js';
import { ownStoreOf } from '../open-storage.js';
import type { Workspace } from '../workspace.js';
import { readStanding } from './standing.js';

/** Keeps which of an agent's threads have an end that the visitor has yet to see. */
export interface UnreadMarks {
  /** Whether they are kept with the threads. */
  readonly isStored: boolean;
  add(threadId: string): Promise<void>;
  remove(threadId: string): Promise<void>;
  /** The marked threads, the latest first. */
  read(): Promise<string[]>;
  /** Whether there is something to see in a marked thread, and not only a reply to wait for. */
  isReady(threadId: string): Promise<boolean>;
}

export const marksOf = (workspace: Workspace): UnreadMarks =>
  ownStoreOf(workspace.opened) ? new TabMarks(workspace) : new StoredMarks(workspace);

/** Marks beside the threads themselves, where every tab has them and a pushed message adds one. */
class StoredMarks implements UnreadMarks {
  readonly isStored = true;

  constructor(private readonly workspace: Workspace) {}

  async add(threadId: string): Promise<void> {
    const store = this.workspace.storeOf(threadId);
    await store.putBookmark(RECORDS.unread, this.workspace.agentId);
    store.post({ type: 'changed', records: [RECORDS.unread] });
  }

  remove(threadId: string): Promise<void> {
    return this.workspace.storeOf(threadId).erase(RECORDS.unread);
  }

  async read(): Promise<string[]> {
    const { userId, agentId, site } = this.workspace;
    return (await site.entryStore.readRecords(userId, { prefix: RECORDS.unread }))
      .filter(({ payload }) => (payload.data as Body | null)?.value === agentId)
      .sort((a, b) => b.at - a.at)
      .map(({ threadId }) => threadId);
  }

  async isReady(threadId: string): Promise<boolean> {
    const standing = await readStanding(this.workspace, threadId);
    return standing?.isBlank === false && !['streaming', 'queued'].includes(standing.status);
  }
}

/** Marks in this tab alone, for a host whose own repository or thread has no place for them. */
class TabMarks implements UnreadMarks {
  readonly isStored = false;
  readonly #memory: TabMemory;

  constructor(private readonly workspace: Workspace) {
    this.#memory = workspace.tabMemory('unread', workspace.agentId);
  }

  async add(threadId: string): Promise<void> {
    this.#memory.write(JSON.stringify([...new Set([threadId, ...(await this.read())])]));
  }

  async remove(threadId: string): Promise<void> {
    const rest = (await this.read()).filter((id) => id !== threadId);
    this.#memory.write(rest.length > 0 ? JSON.stringify(rest) : null);
  }

  read(): Promise<string[]> {
    return Promise.resolve(JSON.parse(this.#memory.read() ?? '[]') as string[]);
  }

  async isReady(threadId: string): Promise<boolean> {
    const { repository, userId, agentId, opened } = this.workspace;
    if (opened.thread) return true;
    const { threads } = await repository.getThreads(userId, { agentId });
    return threads.some(({ id, answering }) => id === threadId && !answering);
  }
}
