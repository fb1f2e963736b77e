import { join } from 'node:path';
import { createId } from '../../model/ids.js';
import { keyOf, type Write } from '../../storage/entries.js';
import {
  filesOf,
  isErased,
  planWrites,
  withFiles,
  type Numbered,
  type ThreadPlan,
} from '../write-plan.js';
import {
  attachmentPath,
  isOfRun,
  LOG_KINDS,
  logKindOf,
  TITLE_KEY,
  type ChatDirectory,
} from './chat-directory.js';
import { listDirectory } from './disk.js';
import type { EntryLog, Slot } from './entry-log.js';
import { IndexFile, type Summary } from './index-file.js';
import type { LineFile } from './line-file.js';
import { fileNameOf } from './names.js';
import { FileTransaction } from './transaction.js';

/** A file is rewritten once it has twice the size that it needs, and this much more. */
const SLACK = { bytes: 64 * 1024, rows: 100 };

/** Turns one write into one transaction on a user's files. */
export class ChatWriter {
  readonly #chat: ChatDirectory;
  readonly #transaction: FileTransaction;
  readonly #appended = new Map<LineFile, Buffer>();
  /** By thread id. `undefined` for a thread that is forgotten. */
  readonly #summaries = new Map<string, Summary | undefined>();
  #indexHoldsDeleted = false;

  constructor(chat: ChatDirectory) {
    this.#chat = chat;
    this.#transaction = new FileTransaction(chat.path);
  }

  async write(writes: readonly Write[], relaxed: boolean): Promise<void> {
    const chat = this.#chat;
    const { plans, seq } = await planWrites(writes, {
      seq: (await chat.index()).seq,
      row: (threadId) => chat.row(fileNameOf(threadId), threadId),
      entry: async (threadId, key) => {
        const slot = (await chat.log(fileNameOf(threadId), logKindOf(key))).slots.get(key);
        return slot?.outline.kind === 'record' ? (await chat.read([slot]))[0] : slot?.outline;
      },
    });
    for (const plan of plans) await this.#plan(plan);
    await this.#commit(seq, relaxed);
  }

  async forget(threadId: string): Promise<void> {
    const { seq } = await this.#chat.index();
    await this.#plan({ threadId, cleared: true, erased: [], puts: new Map(), row: undefined });
    await this.#commit(seq, false);
  }

  async #plan(plan: ThreadPlan): Promise<void> {
    if ([...plan.puts.keys()].some(isOfRun)) {
      this.#chat.coordinator.atWork.get(this.#chat.path)?.add(fileNameOf(plan.threadId));
    }
    for (const kind of LOG_KINDS) {
      const puts = [...plan.puts.values()].filter(({ entry }) => logKindOf(keyOf(entry)) === kind);
      const mayErase = kind !== 'transcript' && plan.erased.length > 0;
      if (puts.length === 0 && !plan.cleared && !mayErase) continue;
      const log = await this.#chat.log(fileNameOf(plan.threadId), kind);
      const lines = puts.map((put) => this.#stage(put));
      if (plan.cleared) this.#rewrite(log, lines);
      else if (kind === 'transcript') this.#append(log.whole(), lines);
      else await this.#planRecords(plan, log.whole(), lines, kind === 'session');
    }
    if (plan.cleared) await this.#clearAttachments(plan);
    await this.#summarize(plan);
  }

  /** What is erased or changed leaves the disk at once. Only a local record's past may linger. */
  async #planRecords(plan: ThreadPlan, log: EntryLog, lines: string[], isSingle: boolean) {
    const kept: Slot[] = [];
    let mustRewrite = isSingle && lines.length > 0;
    for (const [key, slot] of log.slots) {
      const erased = isErased(plan.erased, slot.outline);
      if (!erased && !plan.puts.has(key)) {
        kept.push(slot);
        continue;
      }
      mustRewrite ||= erased || slot.seq > 0;
      for (const { name } of slot.attachments) {
        this.#transaction.remove(attachmentPath(plan.threadId, name));
      }
    }
    const needed = [...kept, ...lines].reduce((sum, { length }) => sum + length, 0);
    if (mustRewrite || log.size > 2 * needed + SLACK.bytes) {
      this.#rewrite(log, [...(await log.readLines(kept)), ...lines]);
    } else this.#append(log, lines);
  }

  async #clearAttachments({ threadId, puts }: ThreadPlan): Promise<void> {
    const directory = attachmentPath(threadId);
    const getsNew = [...puts.values()].some(({ entry }) => filesOf(entry).length > 0);
    const names = getsNew ? await listDirectory(join(this.#chat.path, directory)) : [''];
    for (const name of names) this.#transaction.remove(join(directory, name));
  }

  async #summarize({ threadId, cleared, puts, row }: ThreadPlan): Promise<void> {
    const numbers = [...puts.values()].flatMap(({ seq }) => seq ?? []);
    if (!cleared && numbers.length === 0) return;
    const stored = (await this.#chat.index()).summaries.get(threadId);
    const before = cleared ? undefined : stored;
    const title = puts.get(TITLE_KEY)?.entry;
    if (stored && (title || cleared) && (stored.title || !row)) this.#indexHoldsDeleted = true;
    this.#summaries.set(
      threadId,
      row && {
        thread: row,
        title: title?.kind === 'record' ? withFiles(title, []).payload : before?.title,
        changes: [before?.changes[0] ?? numbers[0]!, numbers.at(-1)!],
      },
    );
  }

  /** The entry's line. Its attachments become files of their own. */
  #stage({ entry, seq }: Numbered): string {
    const attachments = filesOf(entry).map((blob) => {
      const name = createId();
      this.#transaction.replace(attachmentPath(entry.threadId, name), blob);
      return { name, type: blob.type, size: blob.size };
    });
    const line = { seq, ...withFiles(entry, []), ...(attachments.length > 0 && { attachments }) };
    return JSON.stringify(line);
  }

  async #commit(seq: number, relaxed: boolean): Promise<void> {
    const index = await this.#chat.index();
    const isBloated = index.lines > 2 * index.summaries.size + SLACK.rows;
    if (this.#indexHoldsDeleted || (isBloated && this.#summaries.size > 0)) {
      const rows = [...new Map([...index.summaries, ...this.#summaries]).values()];
      const summaries = rows.flatMap((row) => row ?? []);
      this.#rewrite(index, IndexFile.linesOf(seq, summaries));
    } else {
      const lines = [...this.#summaries.values()].flatMap((row) =>
        row ? JSON.stringify(row) : [],
      );
      this.#append(index, lines);
    }
    await this.#transaction.commit(relaxed);
    await Promise.all(Array.from(this.#appended, ([file, bytes]) => file.readOn(bytes)));
  }

  #append(file: LineFile, lines: readonly string[]): void {
    if (lines.length > 0) this.#appended.set(file, file.append(this.#transaction, lines));
  }

  #rewrite(file: LineFile, lines: readonly string[]): void {
    file.rewrite(this.#transaction, lines);
    this.#chat.coordinator.drop(file.path);
  }
}
