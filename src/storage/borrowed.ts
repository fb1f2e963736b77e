import type { ThreadRef } from '../model/thread.js';
import type { EntryStore } from './entry-store.js';
import type { Erasure, Revision, Write } from './entries.js';
import { isQueuedMessage, isTicket, RECORDS } from './records.js';

const KINDS = [RECORDS.outbox, RECORDS.work];

/**
 * The queue and the tool calls that a thread took with it into memory. The disk still has them, and
 * so may other tabs. A full disk can erase, so whoever erases one there is the one to carry it out.
 * Of a queued message it erases only the ticket, so that the words outlast a page that never sends them.
 */
export class Borrowed {
  #names: readonly string[];
  readonly #surrendered: string[] = [];

  constructor(writes: readonly (Write | Revision)[]) {
    const names = writes.flatMap((write) => (write.kind === 'record' ? write.name : []));
    this.#names = names.filter((name) => KINDS.some((kind) => name.startsWith(kind)));
  }

  isErasedBy(erasures: readonly Erasure[]): boolean {
    return this.#names.some((name) => isAmong(name, erasures));
  }

  /** Call once these have been erased on the disk. */
  release(erasures: readonly Erasure[]): void {
    this.#names = this.#names.filter((name) => !isAmong(name, erasures));
  }

  /** Gives up what another tab has begun on. A queue goes as a whole, so that it keeps its order. */
  async surrender(disk: EntryStore, { userId, threadId }: ThreadRef): Promise<Erasure[]> {
    const lost: Erasure[] = [];
    for (const kind of KINDS) {
      const ours = () => this.#names.filter((name) => name.startsWith(kind));
      if (ours().length === 0) continue;
      const records = await disk.readRecords(userId, { threadId, prefix: kind });
      const stored = records.map(({ name }) => name);
      const hasGrown = kind === RECORDS.work && stored.length > ours().length;
      const missing = ours().filter((name) => !stored.includes(name));
      // A message whose ticket has gone stays in view, until it is known to have been sent.
      const given = !hasGrown && missing.every(isTicket) ? missing : ours();
      lost.push(...given.map((prefix): Erasure => ({ kind: 'erase', threadId, prefix })));
    }
    this.release(lost);
    this.#surrendered.push(...lost.map(({ prefix }) => prefix));
    return lost;
  }

  /** Whether the queued message that opens this turn has been left to another tab. */
  hasSurrendered(turnId: string): boolean {
    return this.#surrendered.some((name) => isQueuedMessage(name) && name.endsWith(`-${turnId}`));
  }
}

const isAmong = (name: string, erasures: readonly Erasure[]) =>
  erasures.some(({ prefix }) => name.startsWith(prefix));
