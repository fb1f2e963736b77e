import { rename, rm, rmdir } from 'node:fs/promises';
import { dirname, resolve } from 'node:path';
import { ThreadkeepError, toThreadkeepError } from '../../model/errors.js';
import type { Logger } from '../../model/policy.js';
import type { ThreadRef } from '../../model/thread.js';
import {
  compareText,
  compareTurns,
  type EntryStore,
  type Changes,
  type RecordQuery,
  type ThreadQuery,
} from '../../storage/entry-store.js';
import type {
  LiveThreadRow,
  RecordEntry,
  ThreadRow,
  TurnEntry,
  Write,
} from '../../storage/entries.js';
import { MAX_CHANGES_BYTES } from '../write-plan.js';
import { findChanges } from './changes.js';
import { ChatDirectory, isOfRun, SESSION_KEY } from './chat-directory.js';
import { ChatWriter } from './chat-writer.js';
import type { FileSessionIndexCoordinator } from './coordinator.js';
import { flushDirectory, ifMissing } from './disk.js';
import type { EntryLog, Slot } from './entry-log.js';
import { fileNameOf } from './names.js';

const turnOf = (slot: Slot) => slot.outline as TurnEntry;
const oldestFirst = (a: Slot, b: Slot) => compareTurns(turnOf(a), turnOf(b));

/** Keeps threads in `<root>/<user>/chat`. One process at a time holds a root. */
export class FileStore implements EntryStore {
  constructor(
    readonly root: string,
    readonly coordinator: FileSessionIndexCoordinator,
    readonly logger: Logger = console,
  ) {}

  write(userId: string, writes: readonly Write[], { relaxed = false } = {}): Promise<void> {
    return this.#run(userId, (chat) => new ChatWriter(chat).write(writes, relaxed));
  }

  readThread({ userId, threadId }: ThreadRef): Promise<ThreadRow | undefined> {
    return this.#run(userId, (chat) => chat.row(fileNameOf(threadId), threadId));
  }

  listThreads(userId: string, { agentId, after, limit }: ThreadQuery): Promise<LiveThreadRow[]> {
    const newestFirst = (a: NonNullable<typeof after>, b: typeof a) =>
      b.updatedAt - a.updatedAt || compareText(b.threadId, a.threadId);
    return this.#run(userId, async (chat) =>
      [...(await chat.index()).summaries.values()]
        .flatMap(({ thread }) => (thread.buried ? [] : [thread]))
        .filter((row) => agentId === undefined || row.agentId === agentId)
        .filter((row) => !after || newestFirst(after, row) < 0)
        .sort(newestFirst)
        .slice(0, limit),
    );
  }

  readBranch(ref: ThreadRef, leafId: string, limit: number): Promise<TurnEntry[]> {
    return this.#withTranscript(ref, ({ slots }, chat) => {
      const branch = new Set<Slot>();
      let slot = slots.get(`turn/${leafId}`);
      while (slot && branch.size < limit && !branch.has(slot)) {
        branch.add(slot);
        const { parentId } = turnOf(slot);
        slot = parentId === null ? undefined : slots.get(`turn/${parentId}`);
      }
      return chat.read<TurnEntry>([...branch].reverse());
    });
  }

  readChildren(ref: ThreadRef, parentIds: readonly (string | null)[]): Promise<string[][]> {
    return this.#withTranscript(ref, ({ children }) =>
      parentIds.map((parentId) =>
        (children.get(parentId) ?? []).toSorted(oldestFirst).map((slot) => turnOf(slot).id),
      ),
    );
  }

  readTurns(ref: ThreadRef): Promise<TurnEntry[]> {
    return this.#withTranscript(ref, ({ children }, chat) =>
      chat.read<TurnEntry>([...children.values()].flat().sort(oldestFirst)),
    );
  }

  readRecords(userId: string, { threadId, prefix }: RecordQuery): Promise<RecordEntry[]> {
    return this.#readRecords(userId, threadId, [prefix]);
  }

  readRecordsUnder({ userId, threadId }: ThreadRef, prefixes: readonly string[]) {
    return this.#readRecords(userId, threadId, prefixes);
  }

  readChanges(userId: string, cursor: number, limit: number): Promise<Changes> {
    return this.#run(userId, async (chat) => {
      let bytes = 0;
      const page = (await findChanges(chat, cursor, limit)).filter(({ length, attachments }) => {
        const fits = bytes < MAX_CHANGES_BYTES;
        bytes += attachments.reduce((sum, { size }) => sum + size, length);
        return fits;
      });
      return { entries: await chat.read(page), cursor: page.at(-1)?.seq ?? cursor };
    });
  }

  forget(userId: string, threadId?: string): Promise<void> {
    return this.#run(userId, async (chat) => {
      if (threadId !== undefined) return new ChatWriter(chat).forget(threadId);
      // Moved aside first, so that a crash leaves all of the user's threads or none.
      const aside = `${chat.path}.deleted`;
      await rm(aside, { recursive: true, force: true });
      await rename(chat.path, aside).catch(ifMissing);
      await rm(aside, { recursive: true, force: true });
      await flushDirectory(dirname(chat.path)).catch(ifMissing);
      // This fails if the host keeps files of its own for the user, as it may.
      await rmdir(dirname(chat.path)).catch(() => undefined);
    });
  }

  #readRecords(userId: string, threadId: string | undefined, prefixes: readonly string[]) {
    const starts = prefixes.map((prefix) => `record/${prefix}`);
    const isWanted = (key: string) => starts.some((start) => key.startsWith(start));
    return this.#run(userId, async (chat) => {
      const slots: Slot[] = [];
      for (const kind of ['records', 'session'] as const) {
        if (kind === 'session' && !isWanted(SESSION_KEY)) continue;
        const all = () => (starts.every(isOfRun) ? chat.namesAtWork() : chat.names(kind));
        const names = threadId === undefined ? await all() : [fileNameOf(threadId)];
        for (const name of names) {
          const log = (await chat.log(name, kind)).whole();
          for (const [key, slot] of log.slots) if (isWanted(key)) slots.push(slot);
        }
      }
      return (await chat.read<RecordEntry>(slots)).sort((a, b) => compareText(a.name, b.name));
    });
  }

  #withTranscript<T>(
    { userId, threadId }: ThreadRef,
    work: (transcript: EntryLog, chat: ChatDirectory) => T | Promise<T>,
  ): Promise<T> {
    return this.#run(userId, async (chat) =>
      work((await chat.log(fileNameOf(threadId), 'transcript')).whole(), chat),
    );
  }

  async #run<T>(userId: string, work: (chat: ChatDirectory) => Promise<T>): Promise<T> {
    const path = resolve(this.root, fileNameOf(userId), 'chat');
    try {
      const chat = new ChatDirectory(path, this.coordinator, this.logger);
      return await this.coordinator.run(resolve(this.root), path, () => work(chat));
    } catch (error) {
      const { code } = error as NodeJS.ErrnoException;
      if (code !== 'ENOSPC' && code !== 'EDQUOT') throw toThreadkeepError(error, 'storage');
      throw new ThreadkeepError('storage-full', undefined, { cause: error });
    }
  }
}
