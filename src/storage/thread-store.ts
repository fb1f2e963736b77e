import { hasCode, ThreadkeepError } from '../model/errors.js';
import type { JsonValue } from '../model/json.js';
import type { ChatChannel, ThreadRef } from '../model/thread.js';
import type { Turn } from '../model/turn.js';
import type { EntryStore } from './entry-store.js';
import { readAncestors, type Place } from './branches.js';
import { plainCodec, type Body, type Codec, type EncodeOptions } from './codec.js';
import {
  FORMAT_VERSION,
  keyOf,
  type Erasure,
  type RecordEntry,
  type ThreadEntry,
  type ThreadRow,
  type TurnEntry,
  type Write,
} from './entries.js';
import { checkVersion } from './merge.js';
import type { NoticeBody } from './notices.js';
import { holdsOriginals } from './records.js';
import type { Site } from './site.js';

export interface RecordOptions extends EncodeOptions {
  readonly local?: boolean;
  /** The thread's records as they were just read, which saves reading the one that is replaced. */
  readonly among?: readonly RecordEntry[];
}

/** Reads and writes one thread in the model's terms, with policy applied on the way. */
export class ThreadStore {
  readonly entryStore: EntryStore;

  constructor(
    readonly site: Site,
    readonly codec: Codec,
    readonly ref: ThreadRef,
  ) {
    this.entryStore = site.entryStore;
  }

  async readRow(): Promise<ThreadRow | undefined> {
    const row = await this.entryStore.readThread(this.ref);
    checkVersion(row);
    return row;
  }

  async readWritableRow(): Promise<ThreadRow | undefined> {
    const row = await this.entryStore.readThread(this.ref);
    this.checkWritable(row);
    return row;
  }

  /** Refuses a later format, and a confidential thread to a store that would write in the clear. */
  checkWritable(row: ThreadRow | undefined): void {
    checkVersion(row);
    if (row && !row.buried && row.encrypted && !this.codec.encrypts) {
      throw new ThreadkeepError('locked');
    }
  }

  /** Up to `limit` turns that lead to `leafId`, oldest first. */
  async readBranch(leafId: string | null, limit = Infinity): Promise<Turn[]> {
    const entries =
      leafId === null ? [] : await this.entryStore.readBranch(this.ref, leafId, limit);
    return Promise.all(entries.map((entry) => this.decodeTurn(entry)));
  }

  /** Up to `limit` turns before a turn, oldest first, even across a gap that sync has left. */
  async readAncestors(turn: Place, limit = Infinity): Promise<Turn[]> {
    const entries = await readAncestors(this.entryStore, this.ref, turn, limit);
    return Promise.all(entries.map((entry) => this.decodeTurn(entry)));
  }

  /** The turns that follow a turn, or the first turns for `null`. */
  async readChildren(parentId: string | null): Promise<Turn[]> {
    const [ids = []] = await this.entryStore.readChildren(this.ref, [parentId]);
    return (await Promise.all(ids.map((id) => this.readBranch(id, 1)))).flat();
  }

  /** Every turn of every branch, oldest first. */
  async readTurns(): Promise<Turn[]> {
    const entries = await this.entryStore.readTurns(this.ref);
    return Promise.all(entries.map((entry) => this.decodeTurn(entry)));
  }

  /** The records under a prefix, in order, by the rest of their names. */
  async readRecords(prefix: string): Promise<Map<string, Body>> {
    const { userId, threadId } = this.ref;
    return this.decodeRecords(
      await this.entryStore.readRecords(userId, { threadId, prefix }),
      prefix,
    );
  }

  /**
   * As `readRecords`, from entries that have been read already. An original whose key has gone, as
   * it does on reload where the browser keeps none, reads as empty.
   */
  async decodeRecords(entries: readonly RecordEntry[], prefix: string): Promise<Map<string, Body>> {
    const forgive = (error: unknown): Body => {
      if (!hasCode(error, 'locked') || !holdsOriginals(prefix)) throw error;
      return {};
    };
    const read = async (entry: RecordEntry) =>
      [entry.name.slice(prefix.length), await this.decode(entry).catch(forgive)] as const;
    return new Map(
      await Promise.all(entries.filter(({ name }) => name.startsWith(prefix)).map(read)),
    );
  }

  async readRecord(name: string): Promise<Body | undefined> {
    return (await this.readRecords(name)).get('');
  }

  async decodeTurn(entry: TurnEntry): Promise<Turn> {
    const { input = [], output = [], ...outcome } = await this.decode(entry);
    return { ...outcome, id: entry.id, parentId: entry.parentId, at: entry.at, input, output };
  }

  async decode(entry: TurnEntry | RecordEntry): Promise<Body> {
    checkVersion(entry);
    return this.codec.decode(entry.payload, this.#place(entry));
  }

  /** Writes one record, later than any that it replaces, and tells watchers. */
  async putRecord(name: string, body: Body, options: RecordOptions = {}): Promise<void> {
    // A user's own records belong to no thread.
    const epoch = (this.ref.threadId && (await this.readWritableRow())?.epoch) || 0;
    await this.write([await this.recordEntry(epoch, name, body, options)]);
    this.post({ type: 'changed', records: [name] });
  }

  /** Writes a local record of ids alone, unsealed, so that a reading can follow it with no key. */
  async putBookmark(name: string, value: JsonValue): Promise<void> {
    const epoch = (this.ref.threadId && (await this.readRow())?.epoch) || 0;
    await this.write([await this.bookmarkEntry(epoch, name, value)], { relaxed: true });
  }

  bookmarkEntry(epoch: number, name: string, value: JsonValue): Promise<RecordEntry> {
    const clear = new ThreadStore(this.site, plainCodec, this.ref);
    return clear.recordEntry(epoch, name, { value }, { local: true });
  }

  /** Removes the local records under a prefix, and tells watchers. */
  async erase(prefix: string): Promise<void> {
    await this.write([this.erasure(prefix)]);
    this.post({ type: 'changed', records: [prefix] });
  }

  /** The entry that begins the thread, or none if `row` shows that it has begun. */
  beginning(row: ThreadRow | undefined, agentId: string, channel: ChatChannel = 'web_chat') {
    const entry: ThreadEntry = {
      ...this.#envelope(row?.epoch ?? 0),
      kind: 'thread',
      agentId,
      channel,
      createdAt: Date.now(),
      encrypted: this.codec.encrypts,
    };
    return row && !row.buried ? [] : [entry];
  }

  turnEntry(epoch: number, turn: Turn, options?: EncodeOptions): Promise<TurnEntry> {
    const { id, parentId, at, ...body } = turn;
    const envelope = { ...this.#envelope(epoch), kind: 'turn', id, parentId, at } as const;
    return this.#encode<TurnEntry>(envelope, body, options);
  }

  async recordEntry(
    epoch: number,
    name: string,
    body: Body,
    { local, among, ...options }: RecordOptions = {},
  ): Promise<RecordEntry> {
    const { userId, threadId } = this.ref;
    const stored = local
      ? []
      : (among ?? (await this.entryStore.readRecords(userId, { threadId, prefix: name })));
    // The clock may have been set back since the record was last written.
    const at = Math.max(Date.now(), (stored.find((record) => record.name === name)?.at ?? 0) + 1);
    const envelope = { ...this.#envelope(epoch), kind: 'record', name, at } as const;
    return this.#encode<RecordEntry>({ ...envelope, ...(local && { local }) }, body, options);
  }

  erasure(prefix: string): Erasure {
    return { kind: 'erase', threadId: this.ref.threadId, prefix };
  }

  write(writes: readonly Write[], options?: { relaxed?: boolean }): Promise<void> {
    return this.entryStore.write(this.ref.userId, writes, options);
  }

  post(notice: NoticeBody): void {
    this.site.bus.post({ ...this.ref, ...notice });
  }

  /** Hears what concerns this thread. Returns the function that stops listening. */
  listen(listener: (notice: NoticeBody) => void): () => void {
    return this.site.bus.listen((notice) => {
      const { userId, threadId = this.ref.threadId } = notice;
      if (userId === this.ref.userId && threadId === this.ref.threadId) listener(notice);
    }, this.ref.userId);
  }

  #envelope(epoch: number) {
    return { version: FORMAT_VERSION, threadId: this.ref.threadId, epoch };
  }

  async #encode<T extends TurnEntry | RecordEntry>(
    envelope: Omit<T, 'payload'>,
    body: Body,
    options: EncodeOptions | undefined,
  ): Promise<T> {
    const payload = await this.codec.encode(body, this.#place(envelope as T), options);
    return { ...envelope, payload } as T;
  }

  /** Leaves out the user, whose id on a server may differ from the page's. */
  #place(entry: TurnEntry | RecordEntry): string {
    const parentId = entry.kind === 'turn' ? entry.parentId : null;
    return JSON.stringify([entry.threadId, keyOf(entry), parentId]);
  }
}
