import { readFile } from 'node:fs/promises';
import { join } from 'node:path';
import { ThreadkeepError } from '../../model/errors.js';
import type { Logger } from '../../model/policy.js';
import type { Entry, RecordEntry, ThreadRow } from '../../storage/entries.js';
import { RECORDS } from '../../storage/records.js';
import { NAMES } from '../../storage/repository/names.js';
import { withFiles } from '../write-plan.js';
import type { FileSessionIndexCoordinator } from './coordinator.js';
import { ifMissing, inGroups, listDirectory } from './disk.js';
import { EntryLog, type EntryLine, type Slot } from './entry-log.js';
import { IndexFile, type Summary } from './index-file.js';
import { fileNameOf, INDEX, SUFFIXES } from './names.js';
import { FileTransaction } from './transaction.js';

export const LOG_KINDS = ['transcript', 'records', 'session'] as const;
export type LogKind = (typeof LOG_KINDS)[number];

export const TITLE_KEY = `record/${RECORDS.title}`;
export const SESSION_KEY = `record/${NAMES.session}`;

/** Whether a key, or the start of one, is that of a record which lasts only while there is work. */
export const isOfRun = (key: string) =>
  [RECORDS.open, RECORDS.work].some((prefix) => key.startsWith(`record/${prefix}`));

export function logKindOf(key: string): LogKind {
  if (!key.startsWith('record/')) return 'transcript';
  return key === SESSION_KEY ? 'session' : 'records';
}

/** One user's files, for the length of one operation. Threads go by their file names here. */
export class ChatDirectory {
  readonly #logs = new Map<string, Promise<EntryLog>>();
  #index: Promise<IndexFile> | undefined;

  constructor(
    readonly path: string,
    readonly coordinator: FileSessionIndexCoordinator,
    readonly logger: Logger,
  ) {}

  index(): Promise<IndexFile> {
    return (this.#index ??= this.#openIndex());
  }

  log(name: string, kind: LogKind): Promise<EntryLog> {
    const path = join(this.path, name + SUFFIXES[kind]);
    const log = this.#logs.get(path) ?? this.coordinator.open(path, EntryLog);
    this.#logs.set(path, log);
    return log;
  }

  logs(name: string): Promise<EntryLog[]> {
    return Promise.all(LOG_KINDS.map((kind) => this.log(name, kind)));
  }

  /** The threads that have a file of this kind. */
  async names(kind: LogKind): Promise<string[]> {
    return (await listDirectory(this.path))
      .filter((file) => file !== INDEX && file.endsWith(SUFFIXES[kind]))
      .map((file) => file.slice(0, -SUFFIXES[kind].length));
  }

  /** The threads that have a run's records. Every poll asks, so the others are read only once. */
  async namesAtWork(): Promise<string[]> {
    const { atWork } = this.coordinator;
    const names: string[] = [];
    for (const name of atWork.get(this.path) ?? (await this.names('records'))) {
      const { slots } = (await this.log(name, 'records')).whole();
      if ([...slots.keys()].some(isOfRun)) names.push(name);
    }
    atWork.set(this.path, new Set(names));
    return names;
  }

  /** The transcript has the last word, unless it is damaged. */
  async row(name: string, threadId: string): Promise<ThreadRow | undefined> {
    const transcript = await this.log(name, 'transcript');
    transcript.checkVersion();
    if (!transcript.damage) return transcript.row;
    return (await this.index()).summaries.get(threadId)?.thread ?? transcript.row;
  }

  async summarize(name: string): Promise<Summary | undefined> {
    const { row } = await this.log(name, 'transcript');
    if (!row) return undefined;
    const slot = (await this.log(name, 'records')).slots.get(TITLE_KEY);
    const [title] = await this.read<RecordEntry>(slot ? [slot] : []);
    const ends = (await this.logs(name)).flatMap(({ changes }) =>
      [...changes.slice(0, 1), ...changes.slice(-1)].map(({ seq }) => seq),
    );
    const changes = [Math.min(...ends), Math.max(...ends)] as const;
    return { thread: row, title: title?.payload, changes };
  }

  /** The entries in some slots, in the same order, with their attachments. */
  async read<T extends Entry>(slots: readonly Slot[]): Promise<T[]> {
    const byLog = new Map(slots.map(({ log }): [EntryLog, Slot[]] => [log, []]));
    for (const slot of slots) byLog.get(slot.log)!.push(slot);
    const entries = new Map<Slot, Entry>();
    const readLog = async ([log, own]: [EntryLog, Slot[]]) => {
      const lines = await log.readLines(own);
      for (const [index, slot] of own.entries()) {
        const { seq, attachments, ...entry } = JSON.parse(lines[index]!) as EntryLine;
        entries.set(slot, withFiles(entry, await this.#readAttachments(slot)));
      }
    };
    for (const group of inGroups([...byLog])) await Promise.all(group.map(readLog));
    return slots.map((slot) => entries.get(slot) as T);
  }

  async #readAttachments({ log, outline, attachments }: Slot): Promise<Blob[]> {
    const blobs: Blob[] = [];
    for (const { name, type } of attachments) {
      const bytes = await readFile(join(this.path, attachmentPath(outline.threadId, name))).catch(
        ifMissing,
      );
      if (!bytes) throw new ThreadkeepError('corrupt', `An attachment of ${log.name} is missing.`);
      blobs.push(new Blob([bytes], { type }));
    }
    return blobs;
  }

  async #openIndex(): Promise<IndexFile> {
    const path = join(this.path, INDEX);
    const index = await this.coordinator.open(path, IndexFile);
    const skipped = [...index.malformed, ...(index.torn ? [index.lines + 1] : [])];
    if (skipped.length === 0 && index.size > 0) return index;
    const names = await this.names('transcript');
    if (skipped.length === 0 && names.length === 0) return index;
    if (skipped.length > 0) this.logger.warn(`Skipped malformed rows of ${path}.`, skipped);

    // The transcripts know all that the lost rows did, except how far the counter had come.
    for (const name of names) {
      const summary = await this.summarize(name);
      if (summary) index.adopt(summary);
    }
    const transaction = new FileTransaction(this.path);
    const seq = Math.max(index.seq, Date.now());
    index.rewrite(transaction, IndexFile.linesOf(seq, index.summaries.values()));
    this.coordinator.drop(path);
    await transaction.commit();
    return this.coordinator.open(path, IndexFile);
  }
}

export function attachmentPath(threadId: string, name = ''): string {
  return join(fileNameOf(threadId) + SUFFIXES.attachments, name);
}
