import { createHash } from 'node:crypto';
import { setMaxListeners } from 'node:events';
import { withLease } from '../../guard/with-lease.js';
import { untilAborted } from '../../model/abort.js';
import { backoff } from '../../model/backoff.js';
import { createId } from '../../model/ids.js';
import type { ThreadRef } from '../../model/thread.js';
import { later } from '../../model/timers.js';
import type { Turn } from '../../model/turn.js';
import { toOpenTurn } from '../../storage/journal.js';
import { deviceStore } from '../../storage/presence.js';
import { RECORDS } from '../../storage/records.js';
import type { Scope } from '../../storage/repository/scope.js';
import { originOf } from '../origin/origin.js';
import { ledgerOf, OWED, readDebts, type Debt } from './debts.js';
import type { RunOptions } from './options.js';

/** Local, and the device's. `value`: an `Overdue`. By a hash of its thread, and then a random id. */
const OVERDUE = 'overdue/';
/** A hook that takes longer has failed. */
const HOOK_MS = 30_000;
const BACKOFF = { first: 1000, longest: 600_000 };
/** How many overdue threads an instance sees to at once. */
const AT_ONCE = 4;

/** A thread that has debts, and no run that would see to them. */
type Overdue = Readonly<Record<keyof ThreadRef, string> & Record<'tries' | 'dueAt', number>>;

/** `failed` debts wait longer each time. `left` ones are another handler's, or not yet due. */
type Outcome = 'paid' | 'left' | 'failed';

const keyOf = ({ userId, threadId }: ThreadRef) =>
  createHash('sha256')
    .update(JSON.stringify([userId, threadId]))
    .digest('hex')
    .slice(0, 24);

/** Calls `onMessage` and `onTurnEnd` for each debt until they have returned, on any instance. */
export class Courier {
  readonly #options: RunOptions;
  readonly #work = new Set<Promise<void>>();
  #retrying = 0;
  readonly #closed = new AbortController();

  constructor(options: RunOptions) {
    this.#options = options;
    // Each hook under way listens, and Node would take more than ten for a leak.
    setMaxListeners(Infinity, this.#closed.signal);
  }

  /**
   * Pays what a thread owes, and leaves the rest to be found by `sweep`. It never rejects.
   *
   * @param unregister Called last, with whether the debts are safe without the thread's registration.
   */
  deliver(scope: Scope, ref: ThreadRef, unregister?: (isSafe: boolean) => Promise<void>) {
    const pay = async () => {
      if ((await readDebts(scope.site, ref)).length === 0) return;
      const outcome = await this.#locked(scope, ref, () => this.#pay(scope, ref));
      // A message's turn is still running, and its end will see to what is left.
      if (outcome === 'paid' || (outcome === 'left' && !unregister)) return;
      await this.#note(scope, ref, outcome === 'failed' ? 1 : 0);
    };
    const work = async () => {
      let isSafe = false;
      try {
        await pay();
        isSafe = true;
      } finally {
        await unregister?.(isSafe);
      }
    };
    return this.#track(scope, work());
  }

  /** Leaves what a thread owes to be found by `sweep`. */
  async postpone(scope: Scope, ref: ThreadRef): Promise<void> {
    if ((await readDebts(scope.site, ref)).length === 0) return;
    const notes = await deviceStore(scope.site).readRecords(OVERDUE + keyOf(ref));
    if (notes.size === 0) await this.#note(scope, ref, 0);
  }

  /** Begins to pay what is overdue. */
  async sweep(scope: Scope): Promise<void> {
    if (!this.#options.onMessage && !this.#options.onTurnEnd) return;
    const notes = [...(await deviceStore(scope.site).readRecords(OVERDUE)).values()];
    const due = notes
      .map(({ value }) => value as Overdue)
      .filter(({ dueAt }) => dueAt <= Date.now())
      .sort((a, b) => a.dueAt - b.dueAt);
    const work = async () => {
      for (let next; !this.#closed.signal.aborted && (next = due.shift());) {
        const { userId, threadId } = next;
        await this.#retry(scope, { userId, threadId });
      }
    };
    while (due.length > 0 && this.#retrying < AT_ONCE) {
      this.#retrying++;
      void this.#track(scope, work()).then(() => this.#retrying--);
    }
  }

  async idle(): Promise<void> {
    while (this.#work.size > 0) await Promise.all(this.#work);
  }

  /** Waits for no hook any more. What they are owed is left to another instance, or the next start. */
  close(): void {
    this.#closed.abort();
  }

  #track(scope: Scope, work: Promise<void>): Promise<void> {
    const tracked = work
      .catch((error: unknown) => scope.logger.warn('A run’s end is left for later.', error))
      .finally(() => this.#work.delete(tracked));
    this.#work.add(tracked);
    return tracked;
  }

  /** One instance at a time calls the hooks for a thread, so that a repeat takes a fault. */
  #locked<T>({ guard }: Scope, ref: ThreadRef, work: () => Promise<T>): Promise<T> {
    const name = `threadkeep:owed:${keyOf(ref)}`;
    return withLease(guard.acquireAsync(ref.userId, name, createId()), work);
  }

  #retry(scope: Scope, ref: ThreadRef): Promise<void> {
    const device = deviceStore(scope.site);
    const prefix = OVERDUE + keyOf(ref);
    return this.#locked(scope, ref, async () => {
      // Read before the debts, so that a note for a later debt is not erased with these.
      const notes = await device.readRecords(prefix);
      const all = [...notes.values()].map(({ value }) => value as Overdue);
      if (!all.some(({ dueAt }) => dueAt <= Date.now())) return;
      const outcome = await this.#pay(scope, ref);
      const tries = Math.max(...all.map((note) => note.tries)) + Number(outcome === 'failed');
      if (outcome !== 'paid') await this.#note(scope, ref, tries);
      await device.write([...notes.keys()].map((rest) => device.erasure(prefix + rest)));
    });
  }

  async #note({ site }: Scope, { userId, threadId }: ThreadRef, tries: number): Promise<void> {
    const dueAt = Date.now() + (tries > 0 ? backoff(tries - 1, BACKOFF) : 0);
    const value: Overdue = { userId, threadId, tries, dueAt };
    const device = deviceStore(site);
    const name = OVERDUE + keyOf(value) + createId();
    await device.write([await device.bookmarkEntry(0, name, value)]);
  }

  /** One debt that fails does not keep the others from being paid. */
  async #pay(scope: Scope, ref: ThreadRef): Promise<Outcome> {
    const ledger = ledgerOf(scope.site, ref.userId);
    const outcomes = new Set<Outcome>();
    for (const debt of await readDebts(scope.site, ref)) {
      try {
        if (!(await this.#call(scope, ref, debt))) outcomes.add('left');
        else await ledger.write([ledger.erasure(OWED + debt.id)]);
      } catch (error) {
        scope.logger.warn(`${debt.hook} failed, and will be called again.`, debt.id, error);
        outcomes.add('failed');
      }
    }
    return outcomes.has('failed') ? 'failed' : outcomes.has('left') ? 'left' : 'paid';
  }

  /** Says whether the debt has been paid. */
  async #call(scope: Scope, ref: ThreadRef, debt: Debt): Promise<boolean> {
    const { agent, onMessage, onTurnEnd } = this.#options;
    const { id, hook, agentId, isPaused } = debt;
    const ownId = typeof agent === 'object' ? agent.id : undefined;
    const isOurs = this.#options[hook] && (ownId ?? agentId) === agentId;
    if (!isOurs || this.#closed.signal.aborted) return false;
    const { turn, isOpen } = await findTurn(scope, ref, debt.turn.id);
    if (hook === 'onMessage') {
      // A message that has been deleted is nobody's to hear.
      const message = turn?.input.at(-1);
      return !message || this.#await(onMessage?.({ id, ...ref, message, isPaused }));
    }
    if (isOpen) return false;
    if (turn) return this.#await(onTurnEnd?.({ id, ...ref, turn }));
    if (!debt.turn.finishReason) {
      // Its thread was deleted under it. Its run may be alive still, and yet to note its usage.
      const lease = await scope.guard.acquire(ref.userId, ref.threadId, createId());
      await lease?.release();
      if (!lease) return false;
    }
    const noted = (await readDebts(scope.site, ref)).find((each) => each.id === id) ?? debt;
    const bare: Turn = { finishReason: 'interrupted', ...noted.turn, input: [], output: [] };
    return this.#await(onTurnEnd?.({ id, ...ref, turn: bare }));
  }

  async #await(call: unknown): Promise<boolean> {
    let timer: ReturnType<typeof setTimeout> | undefined;
    const limited = new Promise<true>((resolve, reject) => {
      timer = later(HOOK_MS, () => reject(new Error(`It took over ${HOOK_MS} ms.`)));
      Promise.resolve(call).then(() => resolve(true), reject);
    });
    return (
      (await untilAborted(limited, this.#closed.signal).finally(() => clearTimeout(timer))) ?? false
    );
  }
}

/** As it is stored, and so masked under redaction. A device's turn of the same id is not it. */
async function findTurn(
  scope: Scope,
  ref: ThreadRef,
  turnId: string,
): Promise<{ turn?: Turn; isOpen?: boolean }> {
  const { userId, threadId } = ref;
  const row = await scope.liveRow(userId, threadId);
  if (!row) return {};
  const store = await scope.store(userId, row);
  // In this order, so that a turn which is committed meanwhile is not missed.
  const records = await scope.entryStore.readRecords(userId, { threadId, prefix: RECORDS.open });
  const open = await toOpenTurn(store, records);
  if (open?.id === turnId) return { turn: open, isOpen: true };
  const [entry] = await scope.entryStore.readBranch(ref, turnId, 1);
  return entry && originOf(entry) === 'server' ? { turn: await store.decodeTurn(entry) } : {};
}
