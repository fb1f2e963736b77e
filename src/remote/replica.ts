import type { InferOutput } from 'valibot';
import { withLease } from '../guard/with-lease.js';
import { hasCode, ThreadkeepError, type ErrorInfo } from '../model/errors.js';
import { createId } from '../model/ids.js';
import type { IThreadRunGuard } from '../model/run-guard.js';
import { FORMAT_VERSION, type Entry, type Erasure } from '../storage/entries.js';
import { fingerprint } from '../storage/fingerprint.js';
import { RECORDS, USER_RECORDS } from '../storage/records.js';
import { droppedMark, NAMES } from '../storage/repository/names.js';
import { parse } from '../storage/schemas.js';
import type { Site } from '../storage/site.js';
import { AccountCheck, type Audience } from './account-check.js';
import type { RemoteAdapter } from './adapter.js';
import { findGaps, stillOpen } from './gaps.js';
import { reclaimGuestCopy } from './guest-copy.js';
import { Intake } from './intake.js';
import type { Note } from './notes.js';
import { readOutgoing, type Outgoing } from './outgoing.js';
import {
  advance,
  differencesIn,
  enqueue,
  MAX_QUEUED_THREADS,
  progressNote,
  retrying,
  START,
  startOver,
  withRefusals,
  type Progress,
  type SyncRefusal,
} from './progress.js';
import { rescueUnsent } from './unsent.js';
import { MAX_ENTRIES, ResponseSchema, threadIdIn, toWire } from './wire.js';

/** Ends a round with a server that always has more. The next round goes on from there. */
export const MAX_EXCHANGES = 1000;
/** Beyond this, a pulled entry may go back to the server, which drops it. */
const MAX_PULLED = 4 * MAX_ENTRIES;

export interface RoundOptions {
  /** Ask the server even if there is nothing to send. */
  readonly pull: boolean;
  /** Somebody has asked for this round, which also tries again whatever was refused. */
  readonly isAsked?: boolean;
  readonly signal: AbortSignal;
  readonly onExchange?: () => void;
}

type Answer = InferOutput<typeof ResponseSchema>;

/** One user's threads on this device, as a copy of those on one server. */
export class Replica {
  readonly check: AccountCheck;
  readonly #note: Note<Progress>;

  constructor(
    readonly site: Site,
    readonly userId: string,
    readonly adapter: RemoteAdapter,
    readonly runs: IThreadRunGuard,
    audience?: Audience,
  ) {
    this.check = new AccountCheck(site, userId, adapter.id, audience);
    this.#note = progressNote(site.entryStore, userId, adapter.id);
  }

  async progress(): Promise<Progress> {
    return (await this.#note.read()) ?? START;
  }

  /** What keeps the two sides from holding the same, as of the last round. */
  async differences(): Promise<readonly SyncRefusal[]> {
    return differencesIn(await this.progress());
  }

  /** Exchanges entries until both sides have all. Says whether it spoke to the server. */
  async round({ pull, isAsked = false, signal, onExchange }: RoundOptions): Promise<boolean> {
    let limit = MAX_ENTRIES;
    let exchanges = 0;
    let resets = 0;
    // A turn in memory may yet be stored with another ending, and the server keeps the first it gets.
    const stored = this.site.fallback?.disk ?? this.site.entryStore;
    if (isAsked) await this.#retryRefused();
    for (;;) {
      signal.throwIfAborted();
      const before = await this.progress();
      // Nothing is sent before the server has said whose account this is.
      const outgoing = before.account
        ? await readOutgoing(stored, this.userId, before, limit)
        : { entries: [], scanned: 0, progress: before };
      const { entries, scanned, progress } = outgoing;
      if (!pull && entries.length === 0 && before.account && before.wanted.length === 0) {
        if (scanned === 0 && before.pulled.length === 0) {
          await this.#reviewGaps(before);
          return exchanges > 0;
        }
        await this.#from(before, () => this.#note.write(progress, { relaxed: true }));
        continue;
      }
      if (++exchanges > MAX_EXCHANGES || resets > 1) {
        throw new ThreadkeepError('sync', 'The thread server never came to an end.');
      }
      await this.check.beforeRequest(before.account, isAsked);
      onExchange?.();
      try {
        const answer = await this.#ask(before, entries, signal);
        const outcome = await this.#from(before, async () => {
          signal.throwIfAborted();
          await this.check.afterAnswer(before.account, answer.account, isAsked);
          return this.#takeIn(answer, before, outgoing);
        });
        if (outcome === 'reset') resets++;
        pull = outcome !== 'done';
        limit = Math.min(2 * limit, MAX_ENTRIES);
      } catch (error) {
        if (!hasCode(error, 'too-large') || entries.length === 0) throw error;
        if (entries.length > 1) limit = Math.ceil(scanned / 2);
        else {
          const refused = withRefusals(progress, refusalOf(entries[0], error));
          await this.#from(before, () => this.#note.write(refused));
        }
      }
    }
  }

  async #ask({ account, cursor, wanted }: Progress, sent: readonly Entry[], signal: AbortSignal) {
    const entries = await Promise.all(sent.map(toWire));
    const asking = this.adapter.exchange({ account, cursor, restore: wanted[0], entries }, signal);
    return parse(ResponseSchema, await abortable(asking, signal), 'The thread server’s answer');
  }

  /** Stores the server's entries, together with the progress that they make. */
  async #takeIn(answer: Answer, before: Progress, { entries, progress }: Outgoing) {
    const { site, userId } = this;
    const { account, cursor, maxBytes } = answer;
    await reclaimGuestCopy(site, this.runs, this.adapter.id, { userId, account });
    const sent = new Set(entries.map(({ threadId }) => threadId));
    const behind = answer.behind.filter(({ threadId }) => sent.has(threadId));
    const deletions = behind.map((at) => ({ ...at, kind: 'tombstone', version: FORMAT_VERSION }));
    const arrived = answer.reset ? [] : [...deletions, ...answer.entries];
    const intake = await Intake.of(site, userId, arrived);
    const [restored] = before.wanted;
    // A gap in a thread that is moving whole cannot be filled by moving it again.
    const wanted = restored
      ? advance(before.wanted, answer.more ? answer.entries.length : 0)
      : enqueue(before.wanted, intake.missing);
    const revived = await this.#findRevived(
      [...entries, ...intake.accepted].filter(({ kind }) => kind !== 'tombstone'),
    );
    const missing = before.owed[0] ? [] : answer.missing.filter((id) => sent.has(id));
    const next: Progress = {
      ...progress,
      ...{ account, cursor, maxBytes },
      pulled: [...progress.pulled, ...intake.accepted.map(fingerprint)].slice(-MAX_PULLED),
      wanted: enqueue(wanted, [...behind.map(({ threadId }) => threadId), ...revived]),
      owed: enqueue(progress.owed, missing),
      gaps: progress.gaps && [...progress.gaps, ...intake.gaps],
    };
    if (answer.reset || next.wanted.length > MAX_QUEUED_THREADS) {
      await this.#note.write(startOver({ ...before, account }));
      return 'reset';
    }
    const refusals = [
      ...answer.refused.flatMap(({ index, error }) => refusalOf(entries[index], error)),
      ...intake.refused.map(({ index, error }): SyncRefusal => {
        return { direction: 'pull', ...threadIdIn(arrived[index]), error };
      }),
    ];
    const hasMoreRoom = (maxBytes ?? Infinity) > (before.maxBytes ?? Infinity);
    const saved = withRefusals(hasMoreRoom ? retrying(next) : next, refusals);
    const rescued = await rescueUnsent(site.entryStore, userId, before, intake.cleared);
    const unmarks = revived.map((id): Erasure => ({
      kind: 'erase',
      threadId: USER_RECORDS,
      prefix: droppedMark(id),
    }));
    await intake.store(this.runs, [...rescued, ...unmarks, this.#note.entry(saved)]).finally(() => {
      if (rescued.length === 0) return;
      const records = [RECORDS.returned];
      site.bus.post({ type: 'changed', userId, threadId: USER_RECORDS, records });
    });
    return answer.more || restored ? 'more' : 'done';
  }

  /** The threads of `entries` whose earlier part retention had dropped. */
  async #findRevived(entries: readonly Entry[]): Promise<string[]> {
    if (entries.length === 0) return [];
    const query = { threadId: USER_RECORDS, prefix: NAMES.dropped };
    const records = await this.site.entryStore.readRecords(this.userId, query);
    const marks = new Set(records.map(({ name }) => name));
    const threadIds = new Set(entries.map(({ threadId }) => threadId));
    return [...threadIds].filter((threadId) => marks.has(droppedMark(threadId)));
  }

  async #retryRefused(): Promise<void> {
    const before = await this.progress();
    if (before.refused.length > 0)
      await this.#from(before, () => this.#note.write(retrying(before)));
  }

  async #reviewGaps(before: Progress): Promise<void> {
    const { entryStore } = this.site;
    const gaps = await (before.gaps
      ? stillOpen(entryStore, this.userId, before.gaps)
      : findGaps(entryStore, this.userId));
    if (gaps.length === before.gaps?.length) return;
    await this.#from(before, () => this.#note.write({ ...before, gaps }, { relaxed: true }));
  }

  /**
   * Does what follows from `before`, unless the progress has changed since, as it does when the
   * user is forgotten. Forgetting waits for the lease, so nothing is written back behind it.
   */
  #from<T>(before: Progress, work: () => Promise<T>): Promise<T | undefined> {
    return withLease(this.runs.acquireAsync(this.userId, USER_RECORDS, createId()), async () =>
      JSON.stringify(await this.progress()) === JSON.stringify(before) ? work() : undefined,
    );
  }
}

function refusalOf(entry: Entry | undefined, { code, detail }: ErrorInfo): SyncRefusal[] {
  const error = detail ? { code, detail } : { code };
  return entry ? [{ direction: 'push', threadId: entry.threadId, error }] : [];
}

/** A host's adapter may ignore its signal. */
function abortable<T>(promise: Promise<T>, signal: AbortSignal): Promise<T> {
  return new Promise((resolve, reject) => {
    const abort = () => reject(signal.reason as Error);
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    promise.finally(() => signal.removeEventListener('abort', abort)).then(resolve, reject);
  });
}
