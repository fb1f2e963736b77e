// What the host's hooks are owed is noted in the very write that opens a turn, so no crash can
// come between the two. The notes are the user's own records, and so outlast the thread.
import type { Opening } from '../../agent/commands.js';
import { defined } from '../../model/defined.js';
import { createId } from '../../model/ids.js';
import type { JsonObject } from '../../model/json.js';
import type { ThreadRef } from '../../model/thread.js';
import type { Turn } from '../../model/turn.js';
import { plainCodec, type Codec, type EncodeOptions } from '../../storage/codec.js';
import type { Write } from '../../storage/entries.js';
import { RECORDS, USER_RECORDS } from '../../storage/records.js';
import type { Site } from '../../storage/site.js';
import { ThreadStore } from '../../storage/thread-store.js';
import { GuardedStore } from '../origin/guarded-store.js';
import type { RunOptions } from './options.js';

/** Local, and the user's own. `value`: a `Debt`. By its id. */
export const OWED = 'owed/';

/** One call of a hook. It holds none of the thread's content, and is never sealed. */
export interface Debt {
  readonly id: string;
  readonly hook: 'onMessage' | 'onTurnEnd';
  readonly agentId: string;
  readonly threadId: string;
  readonly turn: Pick<Turn, 'id' | 'parentId' | 'at' | 'finishReason' | 'usage'>;
  readonly isPaused: boolean;
}

type NewDebt = Omit<Debt, 'threadId'>;

export const ledgerOf = (site: Site, userId: string) =>
  new ThreadStore(site, plainCodec, { userId, threadId: USER_RECORDS });

/** Oldest first, and a turn's message before its end. */
export async function readDebts(site: Site, { userId, threadId }: ThreadRef): Promise<Debt[]> {
  return [...(await ledgerOf(site, userId).readRecords(OWED)).values()]
    .map(({ value }) => value as unknown as Debt)
    .filter((debt) => debt.threadId === threadId)
    .sort((a, b) => a.turn.at - b.turn.at || a.hook.localeCompare(b.hook));
}

const entryOf = ({ site, ref }: ThreadStore, debt: NewDebt) =>
  ledgerOf(site, ref.userId).bookmarkEntry(0, OWED + debt.id, {
    ...debt,
    threadId: ref.threadId,
  } as unknown as JsonObject);

/** What a turn will owe once it has opened. One that is left for a person is no model call. */
export function debtsOf(
  { onMessage, onTurnEnd }: RunOptions,
  agentId: string,
  { turnId, parentId, regenerate, isUnasked }: Opening,
  isPaused = false,
): NewDebt[] {
  const turn = { id: turnId, parentId, at: Date.now() };
  const hooks = [
    ...(onMessage && !regenerate && !isUnasked ? (['onMessage'] as const) : []),
    ...(onTurnEnd && !isPaused ? (['onTurnEnd'] as const) : []),
  ];
  return hooks.map((hook) => ({ id: createId(), hook, agentId, turn, isPaused }));
}

/** A pause has come just as a message did, so the agent will not answer it after all. */
export async function noteOvertaken(store: ThreadStore, turnId: string): Promise<void> {
  const debt = (await readDebts(store.site, store.ref)).find(
    ({ hook, turn }) => hook === 'onMessage' && turn.id === turnId,
  );
  if (debt) await store.write([await entryOf(store, { ...debt, isPaused: true })]);
}

/** The store of one turn. It writes the turn's debts as that opens, and its usage as it ends. */
export class TurnStore extends GuardedStore {
  readonly #debts: readonly NewDebt[];
  #ended: Turn | undefined;
  #hasOpened = false;

  constructor(site: Site, codec: Codec, ref: ThreadRef, debts: readonly NewDebt[]) {
    super(site, codec, ref);
    this.#debts = debts;
  }

  get hasOpened(): boolean {
    return this.#hasOpened;
  }

  override turnEntry(epoch: number, turn: Turn, options?: EncodeOptions) {
    if (this.#hasOpened) this.#ended = turn;
    return super.turnEntry(epoch, turn, options);
  }

  override async write(writes: readonly Write[], options?: { relaxed?: boolean }): Promise<void> {
    const opens = writes.some((write) => write.kind === 'record' && write.name === RECORDS.open);
    const ended = writes.some(({ kind }) => kind === 'turn') ? this.#ended : undefined;
    const debts = this.#debts.flatMap((debt) => {
      if (opens) return debt;
      if (!ended || debt.hook !== 'onTurnEnd') return [];
      const { finishReason, usage } = ended;
      return { ...debt, turn: defined({ ...debt.turn, finishReason, usage }) };
    });
    const notes = await Promise.all(debts.map((debt) => entryOf(this, debt)));
    await super.write([...writes, ...notes], options);
    this.#hasOpened ||= opens;
  }
}
