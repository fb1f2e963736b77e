import { admit } from '../../agent/admission.js';
import { withLease } from '../../guard/with-lease.js';
import { checkMessages, Walk } from './checks.js';
import { denialIn, release } from './denial.js';
import type { Reconciled } from './reconcile.js';
import { storeOlderPage, type Frontier } from './older-page.js';
import { readRevision, storePage } from './thread-cache.js';
import { hasCode, ThreadkeepError } from '../../model/errors.js';
import { messagesOf } from '../../model/turn.js';
import { RECORDS } from '../../storage/records.js';
import { PAGE } from '../../storage/window.js';
import type { Puller } from './puller.js';

const confirmedIn = ({ turns, ledger }: Reconciled) =>
  turns.filter(({ id }) => !ledger.pending.includes(id));

/** Brings one thread's pages from the backend into the cache: the newest, and then ever older ones. */
export class ThreadPull {
  #walk: Walk | undefined;
  /** The oldest message that has been compared with the backend since the thread was opened. */
  #frontier: (Frontier & { readonly at: number }) | undefined;

  constructor(
    private readonly puller: Puller,
    readonly threadId: string,
    private readonly signal: AbortSignal,
  ) {}

  /** Gives nothing if the backend lacks the thread, or until a reply that is being written ends. */
  async newest(isFinal: boolean): Promise<Reconciled | undefined> {
    const { puller } = this;
    const thread = puller.workspace.threadOf(this.threadId);
    const { store } = thread;
    for (;;) {
      const revision = await readRevision(store);
      const walk = new Walk();
      const askedAt = Date.now();
      const loaded = await this.#load(walk);
      if (!loaded) return undefined;
      const { messages, cursor, state, remarks } = loaded;
      const page = { messages, state, remarks, hasOlder: cursor !== undefined, isFinal, askedAt };
      const outcome = await puller
        .exclusively(async () => {
          // Another tab has stored an answer meanwhile, which may be newer than this one.
          if (revision !== (await readRevision(store))) return 'overtaken';
          await release(store);
          if (await store.readRecord(RECORDS.open)) return undefined;
          return withLease(await admit(thread), async () =>
            (await store.readRecord(RECORDS.open)) ? undefined : storePage(thread, page),
          );
        })
        .catch((error: unknown) => {
          if (!hasCode(error, 'busy')) throw error;
        });
      if (outcome === 'overtaken') continue;
      if (!outcome) return undefined;
      const deeper = this.#find(outcome, this.#frontier?.messageId);
      if (!deeper) {
        walk.advance(messages, cursor);
        this.#walk = walk;
      }
      this.#frontier = deeper ?? this.#find(outcome, messages[0]?.id);
      // A thread opens on more cached turns than the backend's newest page may hold.
      const [oldestShown] = confirmedIn(outcome).slice(-PAGE);
      if (oldestShown && this.#frontier) await this.olderThan(oldestShown.at + 1);
      return outcome;
    }
  }

  /** Pulls older pages until they reach past the turn of this time. Says whether the cache now ends with them. */
  async olderThan(at: number): Promise<boolean> {
    let hasGrown = false;
    while (this.#walk?.cursor !== undefined && (this.#frontier?.at ?? Infinity) >= at) {
      const walk = this.#walk;
      const loaded = await this.#load(walk);
      if (!loaded) break;
      const { messages, cursor, remarks } = loaded;
      const frontier = this.#frontier;
      const before = frontier?.messageId;
      const page = { messages, remarks, hasOlder: cursor !== undefined, before };
      const thread = this.puller.workspace.threadOf(this.threadId);
      const outcome = await this.puller.exclusively(() => storeOlderPage(thread, page, frontier));
      if (!outcome) {
        this.#walk = this.#frontier = undefined;
        throw new ThreadkeepError('history', 'The chat has changed meanwhile.');
      }
      walk.advance(messages, cursor);
      this.#frontier = this.#find(outcome, messages[0]?.id ?? before);
      hasGrown = !this.#frontier || confirmedIn(outcome)[0]?.id === this.#frontier.turnId;
      // Those turns are new, so whatever their times are, they come before it.
      if (messages.length > 0 && hasGrown) break;
    }
    return hasGrown;
  }

  /** Gives nothing if the backend has no such thread. */
  #load(walk: Walk) {
    const loading = this.puller.call(async (history, signal) => {
      const request = { cursor: walk.cursor, signal };
      const page = await checkMessages(await history.load(this.threadId, request));
      return { ...page, messages: walk.check(page.messages, page.cursor) };
    }, this.signal);
    return loading.catch(async (error: unknown) => {
      // An older page may be missing only because its cursor has expired.
      const isCursorGone = walk.cursor !== undefined && denialIn((error as Error).cause) === 404;
      if (isCursorGone || !(await this.puller.withholdIfDenied(error, () => [this.threadId])))
        throw error;
      return undefined;
    });
  }

  #find({ turns, ledger }: Reconciled, messageId: string | undefined) {
    const turn = turns.find((each) => messagesOf([each]).some(({ id }) => id === messageId));
    const isKnown = messageId !== undefined && turn && !ledger.pending.includes(turn.id);
    return isKnown ? { messageId, turnId: turn.id, at: turn.at } : undefined;
  }
}
