import type { Pool } from 'pg';
import type { Logger } from '../../model/policy.js';
import { later } from '../../model/timers.js';
import { fromWirePayload, toWirePayload, type WirePayload } from '../../remote/wire.js';
import { pack, unpack } from '../../storage/codec.js';
import { NoticeBus, type Notice } from '../../storage/notices.js';
import { RECORDS } from '../../storage/records.js';
import { lineOf, type NotifyLine, type Release } from './notify-line.js';
import { SERVER_BATCH_MS } from '../write-plan.js';

/** A little longer than a journal takes to be written. */
const JOURNAL_MS = SERVER_BATCH_MS + 50;

type Relayed = Notice & { readonly payload?: WirePayload };

/** Hears other instances until it is released, where there can be any. */
export function retainRelay(bus: NoticeBus, onMissed?: () => void): Release {
  return bus instanceof RelayBus ? bus.retain(onMissed) : () => Promise.resolve();
}

const keyOf = ({ userId, threadId }: Notice) => JSON.stringify([userId, threadId]);

/** Carries notices to the other instances on a database. A reply's text goes only where it is watched. */
export class RelayBus extends NoticeBus {
  readonly #line: NotifyLine;
  /** The threads whose open turn another instance has asked to follow. */
  readonly #wanted = new Set<string>();
  readonly #journals = new Set<string>();

  constructor(pool: Pool, logger?: Logger) {
    super();
    this.#line = lineOf(pool);
    if (logger) this.#line.logger = logger;
    // A string is a signal of the guard's.
    this.#line.listen((value) => typeof value === 'object' && this.#receive(value as Relayed));
  }

  override post(notice: Notice & { readonly isPrivate?: boolean }): void {
    const key = keyOf(notice);
    if (notice.type === 'ended') this.#wanted.delete(key);
    const relayed = this.#toRelayed(notice, this.#wanted.has(key));
    if (relayed) this.#line.send(relayed);
    super.post(notice);
  }

  override flush(): Promise<void> {
    return this.#line.flush();
  }

  retain(onMissed?: () => void): Release {
    return this.#line.retain(onMissed);
  }

  #toRelayed(
    notice: Notice & { readonly isPrivate?: boolean },
    isWanted: boolean,
  ): Relayed | Promise<Relayed> | undefined {
    switch (notice.type) {
      case 'changed':
      case 'user-removed':
      case 'catch-up':
      case 'waiting':
        return notice;
      case 'progress':
        return notice.isPrivate ? undefined : notice;
      case 'appended': {
        const messages = notice.messages.map(({ role, id }) => ({ role, id, contents: [] }));
        return { ...notice, messages };
      }
      case 'ended': {
        const { id, parentId, at, finishReason } = notice.turn;
        return { ...notice, turn: { id, parentId, at, finishReason, input: [], output: [] } };
      }
      case 'snapshot':
      case 'updates':
        if (isWanted && notice.isPrivate) this.#pointToJournal(notice);
        return isWanted && !notice.isPrivate ? withPayload(notice) : undefined;
      default:
        return undefined;
    }
  }

  /** PostgreSQL may write a notification to disk, so a reply under a policy is read from its journal. */
  #pointToJournal({ userId, threadId }: Notice): void {
    const notice: Notice = { type: 'changed', userId, threadId, records: [RECORDS.journal] };
    const key = keyOf(notice);
    if (this.#journals.has(key)) return;
    this.#journals.add(key);
    later(JOURNAL_MS, () => {
      this.#journals.delete(key);
      this.#line.send(notice);
    });
  }

  #receive({ payload, ...notice }: Relayed): void {
    if (notice.type === 'catch-up') this.#wanted.add(keyOf(notice));
    if (notice.type === 'ended') this.#wanted.delete(keyOf(notice));
    const body = payload && unpack(fromWirePayload(payload, { isTrusted: true }));
    if (notice.type === 'snapshot') super.post({ ...notice, turn: { ...notice.turn, ...body } });
    else if (notice.type === 'updates') super.post({ ...notice, ...body });
    else super.post(notice);
  }
}

/** The question is left out: it is stored before the turn is heard of. */
async function withPayload(
  notice: Extract<Notice, { type: 'snapshot' | 'updates' }>,
): Promise<Relayed> {
  if (notice.type === 'updates') {
    return {
      ...notice,
      updates: [],
      payload: await toWirePayload(pack({ updates: notice.updates })),
    };
  }
  const payload = await toWirePayload(pack({ output: notice.turn.output }));
  return { ...notice, turn: { ...notice.turn, input: [], output: [] }, payload };
}
