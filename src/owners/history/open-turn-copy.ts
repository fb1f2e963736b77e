// A host's `repository` takes only finished turns, and the engine's copy of it goes with the page.
// So until the host has a turn, this browser keeps it too, sealed under the device's key.
import { withLease } from '../../guard/with-lease.js';
import { createId } from '../../model/ids.js';
import type { ChatResponseUpdate } from '../../model/message.js';
import { Queue } from '../../model/queue.js';
import type { RunLease } from '../../model/run-guard.js';
import type { Turn } from '../../model/turn.js';
import type { Body } from '../../storage/codec.js';
import { DEFAULT_DATABASE } from '../../storage/database.js';
import { createCodec } from '../../storage/policy/policy-codec.js';
import { deviceProtector } from '../../storage/policy/protectors.js';
import { RECORDS, USER_RECORDS } from '../../storage/records.js';
import { guardOf } from '../../storage/site-guard.js';
import { databaseSite } from '../../storage/site.js';
import { ThreadStore } from '../../storage/thread-store.js';
import { pushJoined } from '../../transcript/batch.js';
import { reduceTurn } from '../../transcript/reducer.js';

const BATCH_MS = 150;

type Place = Pick<Turn, 'id' | 'parentId' | 'at'> & { readonly threadId: string };

/** Gives the host a turn that a page has left behind. */
export type Restore = (threadId: string, turn: Turn) => Promise<void>;

const storeOf = (userId: string) =>
  new ThreadStore(databaseSite(DEFAULT_DATABASE), createCodec({ protector: deviceProtector() }), {
    userId,
    threadId: USER_RECORDS,
  });

/** One turn, from its question until the host has saved it. Its lock is the proof of its page's life. */
export class OpenTurnCopy {
  readonly #store: ThreadStore;
  readonly #name = `${RECORDS.unsaved}${String(Date.now()).padStart(16, '0')}-${createId()}/`;
  readonly #writes = new Queue();
  #lease: RunLease | undefined;
  #batch: ChatResponseUpdate[] = [];
  #batches = 0;

  constructor(
    userId: string,
    readonly threadId: string,
    turn: Turn,
  ) {
    this.#store = storeOf(userId);
    void this.#try(async () => {
      this.#lease = await guardOf(this.#store.site).acquireAsync(userId, this.#name, createId());
      // The user is being removed from this browser.
      this.#lease.signal.addEventListener('abort', () => void this.discard());
    });
    this.replace(turn);
  }

  /** Keeps the turn as it is now, in place of all that came before. */
  replace({ id, parentId, at, ...turn }: Turn): void {
    const value: Place = { id, parentId, at, threadId: this.threadId };
    this.#batch = [];
    this.#write({ ...turn, value }, true);
  }

  add(updates: readonly ChatResponseUpdate[]): void {
    if (this.#batch.length === 0) setTimeout(() => this.#flush(), BATCH_MS);
    for (const update of updates) pushJoined(this.#batch, update);
  }

  settled(): Promise<void> {
    return this.#writes.add(() => undefined);
  }

  discard(): Promise<void> {
    return this.#try(async () => {
      const lease = this.#lease;
      this.#lease = undefined;
      if (lease) await withLease(lease, () => this.#store.write([this.#store.erasure(this.#name)]));
    });
  }

  #flush(): void {
    if (this.#batch.length > 0) this.#write({ updates: this.#batch.splice(0) });
  }

  #write(body: Body, isWhole = false): void {
    const name = this.#name + String(this.#batches++).padStart(8, '0');
    void this.#try(async () => {
      if (!this.#lease) return;
      const store = this.#store;
      const entry = await store.recordEntry(0, name, body, { local: true });
      await store.write([...(isWhole ? [store.erasure(this.#name)] : []), entry], {
        relaxed: true,
      });
    });
  }

  /** The host's own store has to work in a browser that can keep nothing. */
  #try(work: () => Promise<void>): Promise<void> {
    return this.#writes.add(work).catch(() => undefined);
  }
}

/**
 * Restores the turns of pages that have gone, oldest first. A turn whose page is still there is
 * restored later, should that page go without saving it.
 */
export async function restoreLeftTurns(userId: string, restore: Restore): Promise<void> {
  const store = storeOf(userId);
  const guard = guardOf(store.site);
  const query = { threadId: USER_RECORDS, prefix: RECORDS.unsaved };
  const records = await store.entryStore.readRecords(userId, query);
  for (const name of new Set(records.map(({ name }) => name.replace(/\d+$/, '')))) {
    const take = async () => {
      const [first, ...batches] = (await store.readRecords(name)).values();
      if (!first) return;
      const { value, input = [], output = [], ...outcome } = first;
      const { threadId, ...place } = value as Place;
      const updates = batches.flatMap((batch) => batch.updates ?? []);
      const turn = updates.reduce(reduceTurn, { ...outcome, ...place, input, output });
      await restore(threadId, { ...turn, finishReason: outcome.finishReason ?? 'interrupted' });
      await store.write([store.erasure(name)]);
    };
    const lease = await guard.acquire(userId, name, createId());
    const taken = withLease(lease ?? guard.acquireAsync(userId, name, createId()), take);
    // A turn that the host cannot take now stays for the next page.
    const tried = Promise.allSettled([taken]);
    if (lease) await tried;
  }
}
