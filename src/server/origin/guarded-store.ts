import { workPrefix } from '../../agent/work.js';
import type { Turn } from '../../model/turn.js';
import type { Body } from '../../storage/codec.js';
import type { RecordEntry, TurnEntry, Write } from '../../storage/entries.js';
import type { NoticeBody } from '../../storage/notices.js';
import { RECORDS } from '../../storage/records.js';
import type { RecordOptions } from '../../storage/thread-store.js';
import { asHearsay } from './hearsay.js';
import { OriginStore } from './origin-store.js';
import { originOf, withOrigin } from './origin.js';

/** Local, and written by earlier releases. A turn that came by sync. By turn id. */
const PUSHED = 'pushed/';
/** Local. Stands in for the work order that showed a turn with no origin to be the server's. */
const VOUCHED = 'vouched/';

/** A thread as a server's runs read and announce it: only the server's own turns are believed. */
export class GuardedStore extends OriginStore {
  #records: Promise<Map<string, RecordEntry>> | undefined;
  /** The turns that only their work order speaks for, by the prefix that would erase it. */
  readonly #vouched = new Map<string, TurnEntry>();

  override async decodeTurn(entry: TurnEntry): Promise<Turn> {
    const { origin, ...turn } = await super.decodeTurn(entry);
    if (origin) return origin === 'server' ? turn : asHearsay(turn, true);
    const records = await this.#readRecords();
    if (records.has(PUSHED + turn.id)) return asHearsay(turn, true);
    if (records.has(VOUCHED + turn.id)) return turn;
    // An order is never synced. One with an origin was written for a turn with an origin, and so
    // not for this one, which has only taken that turn's id.
    const order = records.get(`${workPrefix(turn.id)}order`);
    if (!order || originOf(order)) return asHearsay(turn, false);
    this.#vouched.set(workPrefix(turn.id), entry);
    return turn;
  }

  override async write(writes: readonly Write[], options?: { relaxed?: boolean }): Promise<void> {
    const marks = writes.flatMap((write) => {
      const turn = write.kind === 'erase' && this.#vouched.get(write.prefix);
      return turn ? this.bookmarkEntry(turn.epoch, VOUCHED + turn.id, true) : [];
    });
    return super.write([...writes, ...(await Promise.all(marks))], options);
  }

  /** A server's instructions are not for the visitor to read, so they are not synced. */
  override async recordEntry(epoch: number, name: string, body: Body, options?: RecordOptions) {
    const local = options?.local === true || name === RECORDS.instructions;
    const entry = await super.recordEntry(epoch, name, body, { ...options, local });
    return name.startsWith(RECORDS.work) ? withOrigin(entry, 'server') : entry;
  }

  /** Under a policy, a reply's text must not pass through a database unmasked or unsealed. */
  override post(notice: NoticeBody): void {
    const isPrivate = this.codec.redacts || this.codec.encrypts;
    super.post(isPrivate ? Object.assign({ isPrivate }, notice) : notice);
  }

  /** The turns of one page share a reading, which begins after they were read and so has their marks. */
  #readRecords(): Promise<Map<string, RecordEntry>> {
    return (this.#records ??= new Promise((next) => setImmediate(next)).then(async () => {
      this.#records = undefined;
      const { userId, threadId } = this.ref;
      const records = await this.entryStore.readRecords(userId, { threadId, prefix: '' });
      return new Map(records.map((record) => [record.name, record]));
    }));
  }
}
