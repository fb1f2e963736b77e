import { plainText } from '../../markdown/written-forms.js';
import { textOf } from '../../model/content.js';
import { hasCode } from '../../model/errors.js';
import { createId } from '../../model/ids.js';
import type { ChatMessage } from '../../model/message.js';
import type { Body } from '../codec.js';
import type { Entry, RecordEntry, ThreadEntry, TurnEntry } from '../entries.js';
import { RECORDS, USER_RECORDS } from '../records.js';
import { NAMES } from '../repository/names.js';
import { createPace } from '../repository/pace.js';
import type { Scope } from '../repository/scope.js';
import { TextIndex } from './text-index.js';

const CHANGES_PER_READ = 500;
const KEY_TRIALS = 3;
/** What is indexed ahead of a long log, which begins with the oldest. */
const NEWEST = { threads: 50, turns: 20 };

export interface UpdateOptions {
  readonly includeEncrypted: boolean;
  readonly signal?: AbortSignal | undefined;
  /** Called between the pages of a long log. The index stays as it is meanwhile. */
  readonly onPause?: ((index: TextIndex, threadCount: number) => Promise<void>) | undefined;
}

type Source = TurnEntry | RecordEntry;

/** The words that are shown: a title or a question as it was written, and an answer without marks. */
export function searchableText({ text, input = [], output = [] }: Body): string {
  const shown = (message: ChatMessage) =>
    message.role === 'user' ? textOf([message]) : plainText(textOf([message]));
  return text ?? [...input, ...output].map(shown).join('\n');
}

/**
 * Keeps one user's index level with storage by reading the log of changes before each search. So
 * it sees what other tabs and sync have written, and has no need of notices.
 */
export class Indexer {
  #index = new TextIndex();
  readonly #threads = new Map<string, Pick<ThreadEntry, 'agentId' | 'createdAt'>>();
  /** Sealed entries that have yet to be opened, by agent and key. */
  readonly #sealed = new Map<string, Source[]>();
  #cursor = 0;
  #log: unknown;
  #queue: Promise<unknown> = Promise.resolve();

  constructor(readonly userId: string) {}

  /** What an aborted update has indexed is kept for the next. */
  update(scope: Scope, { includeEncrypted, signal, onPause }: UpdateOptions): Promise<TextIndex> {
    const updated = this.#queue.then(async () => {
      const pace = createPace(signal);
      const locked = new Set<string>();
      await this.#checkLog(scope);
      await this.#readChanges(scope, pace, async () => {
        if (!onPause) return;
        if (this.#cursor === 0) await this.#readNewest(scope, pace);
        if (includeEncrypted) await this.#openSealed(scope, pace, locked);
        await onPause(this.#index, this.#threads.size);
      });
      if (includeEncrypted) await this.#openSealed(scope, pace, locked);
      return this.#index;
    });
    this.#queue = updated.catch(() => {});
    return updated;
  }

  /** A log starts again when its user is forgotten, so a cursor counts only in the same log. */
  async #checkLog(scope: Scope): Promise<void> {
    const own = scope.clearStore(this.userId, USER_RECORDS);
    const isEmpty = async () => !(await scope.entryStore.readChanges(this.userId, 0, 1)).entries[0];
    let log = (await own.readRecord(NAMES.log))?.value;
    if (log === undefined && !(await isEmpty())) {
      log = createId();
      const entry = await own.recordEntry(0, NAMES.log, { value: log }, { local: true });
      await own.write([entry]).catch((error: unknown) => {
        scope.logger.warn('Search will have to index everything again.', error);
      });
      // The user may have been deleted meanwhile, and nothing of them may stay.
      if (await isEmpty()) await own.write([own.erasure(NAMES.log)]);
    }
    if (log !== undefined && log === this.#log) return;
    this.#log = log;
    this.#index = new TextIndex();
    this.#threads.clear();
    this.#sealed.clear();
    this.#cursor = 0;
  }

  /** Calls `onLong` before each full page, which shows that the log is long. */
  async #readChanges(scope: Scope, pace: () => Promise<void>, onLong: () => Promise<void>) {
    for (;;) {
      const changes = await scope.entryStore.readChanges(
        this.userId,
        this.#cursor,
        CHANGES_PER_READ,
      );
      if (changes.cursor === this.#cursor) return;
      if (changes.entries.length === CHANGES_PER_READ) await onLong();
      for (const entry of changes.entries) {
        await pace();
        await this.#take(scope, entry);
      }
      this.#cursor = changes.cursor;
    }
  }

  async #readNewest(scope: Scope, pace: () => Promise<void>): Promise<void> {
    const { entryStore } = scope;
    const { userId } = this;
    const rows = await entryStore.listThreads(userId, { limit: NEWEST.threads });
    const turns = rows.map(async (row) => {
      const { threadId, headId } = row;
      this.#threads.set(threadId, row);
      return headId === null
        ? []
        : entryStore.readBranch({ userId, threadId }, headId, NEWEST.turns);
    });
    for (const entry of (await Promise.all(turns)).flat()) {
      await pace();
      await this.#take(scope, entry);
    }
  }

  async #take(scope: Scope, entry: Entry): Promise<void> {
    if (entry.kind === 'thread') return void this.#threads.set(entry.threadId, entry);
    if (entry.kind === 'tombstone') return this.#index.removeThread(entry.threadId);
    if (entry.kind === 'record' && entry.name !== RECORDS.title) return;
    const keyId = entry.payload?.keyId;
    if (keyId === undefined) return void (await this.#add(scope, entry));
    const group = JSON.stringify([this.#threads.get(entry.threadId)?.agentId, keyId]);
    const waiting = this.#sealed.get(group) ?? [];
    this.#sealed.set(group, waiting);
    waiting.push(entry);
  }

  /** @param locked The groups whose key this update has found to be wrong. */
  async #openSealed(scope: Scope, pace: () => Promise<void>, locked: Set<string>): Promise<void> {
    for (const [group, waiting] of this.#sealed) {
      if (locked.has(group)) continue;
      const failed: Source[] = [];
      let next = 0;
      try {
        // Several failures with no success mean a wrong key, which a later search may have mended.
        while (next < waiting.length && !(failed.length === next && next >= KEY_TRIALS)) {
          await pace();
          const entry = waiting[next++]!;
          if (!(await this.#add(scope, entry))) failed.push(entry);
        }
        if (failed.length === next && next >= KEY_TRIALS) locked.add(group);
      } finally {
        this.#sealed.set(group, [...waiting.slice(next), ...(failed.length < next ? [] : failed)]);
      }
    }
  }

  async #add(scope: Scope, entry: Source): Promise<boolean> {
    const { threadId } = entry;
    const { agentId = '', createdAt = 0 } = this.#threads.get(threadId) ?? {};
    try {
      const body = await scope.decode(this.userId, agentId, entry);
      const place = entry.kind === 'turn' ? { turnId: entry.id, at: entry.at } : { at: createdAt };
      this.#index.put({ threadId, ...place }, searchableText(body));
      return true;
    } catch (error) {
      if (!hasCode(error, 'locked')) scope.logger.warn('Search skipped a record.', threadId, error);
      return false;
    }
  }
}
