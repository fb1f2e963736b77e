import { defined } from '../model/defined.js';
import { ThreadkeepError, toErrorInfo, type ErrorInfo } from '../model/errors.js';
import type { ChatResponseUpdate, TurnOutcome } from '../model/message.js';
import { isCutShort, type Turn } from '../model/turn.js';
import type { Body } from '../storage/codec.js';
import type { RecordEntry, TurnEntry, Write } from '../storage/entries.js';
import { RECORDS, ticketOf } from '../storage/records.js';
import type { ThreadStore } from '../storage/thread-store.js';
import { reduceTurn } from '../transcript/reducer.js';
import { titleOf } from '../transcript/title.js';
import { inheritedState, withEditOf } from './agent-state.js';
import { withWorkTime } from '../transcript/work-time.js';
import type { AgentSettings, Opening } from './commands.js';
import { JournalWriter } from './journal-writer.js';
import type { ThreadSnapshot } from './snapshot.js';
import { TurnFeed } from './turn-feed.js';
import { unansweredName, workPrefix } from './work.js';

/** A turn between its question and its commit. Its maker holds the thread's lock throughout. */
export class OpenTurn {
  readonly feed: TurnFeed;
  readonly #store: ThreadStore;
  readonly #agentId: string;
  readonly #epoch: number;
  readonly #journal: JournalWriter;
  #turn: Turn;
  #closed = false;

  /**
   * Resolves once the question is on disk.
   *
   * @param snapshot As it was read under the lock.
   * @param head The reply so far, if it has been rejoined.
   */
  static async begin(
    store: ThreadStore,
    snapshot: ThreadSnapshot,
    { turnId, parentId, input, source, replacesId, regenerate, isNews }: Opening,
    { agentId, channel, instructions }: AgentSettings,
    head: readonly ChatResponseUpdate[] = [],
  ): Promise<OpenTurn> {
    const { row, epoch, queued } = snapshot;
    const live = row?.buried ? undefined : row;
    const place = { id: turnId, parentId, at: Math.max(Date.now(), (live?.updatedAt ?? 0) + 1) };
    const keep = (name: string, body: Body, original?: boolean) =>
      store.recordEntry(epoch, name, body, { local: true, original });
    const [replaced] = await store.readBranch(replacesId ?? null, 1);
    const edits = withEditOf(replaced, snapshot.stateEdits);
    const stateEdit = edits.get(parentId ?? '') as Turn['stateEdit'];
    const inherited = inheritedState(snapshot.leaf, edits);
    const opened = defined({ input, ...inherited, stateEdit });
    const open = await keep(RECORDS.open, { ...opened, value: place });
    const settled = [
      parentId !== null && workPrefix(parentId),
      regenerate && replacesId && unansweredName(replacesId),
      source,
      queued.some(({ name, hadTicket }) => name === source && hadTicket) && ticketOf(source!),
      // A run that outlived its database may have left batches with no turn.
      RECORDS.journal,
    ];
    await store.write([
      ...store.beginning(row, agentId, channel),
      ...(await describeThread(store, snapshot, open, instructions)),
      ...settled.flatMap((prefix) => (prefix ? store.erasure(prefix) : [])),
      ...(store.codec.redacts ? [await keep(unansweredName(turnId), { input }, true)] : []),
      ...(isNews ? [await store.bookmarkEntry(epoch, RECORDS.unread, agentId)] : []),
      open,
    ]);
    const turn = new OpenTurn(store, agentId, epoch, { ...place, ...opened, output: [] }, head);
    store.post({ type: 'changed' });
    return turn;
  }

  /** Takes over a turn whose run has died, with `head` in place of the reply that it had. */
  static async reopen(
    store: ThreadStore,
    agentId: string,
    epoch: number,
    { id, parentId, at, input, state, stateEdit }: Turn,
    head: readonly ChatResponseUpdate[],
  ): Promise<OpenTurn> {
    await store.write([store.erasure(RECORDS.journal)]);
    const turn = defined({ id, parentId, at, input, state, stateEdit, output: [] });
    return new OpenTurn(store, agentId, epoch, turn, head);
  }

  private constructor(
    store: ThreadStore,
    agentId: string,
    epoch: number,
    turn: Turn,
    head: readonly ChatResponseUpdate[],
  ) {
    this.#store = store;
    this.#agentId = agentId;
    this.#epoch = epoch;
    this.#turn = head.reduce(reduceTurn, turn);
    this.#journal = new JournalWriter(store, epoch, () => this.#turn);
    for (const update of head) this.#journal.add(update);
    this.feed = new TurnFeed(store, () => this.#turn);
  }

  get turn(): Turn {
    return this.#turn;
  }

  append(given: ChatResponseUpdate): void {
    if (this.#closed) throw new ThreadkeepError('no-open-turn');
    const update = withWorkTime(this.#turn, given, Date.now());
    this.#turn = reduceTurn(this.#turn, update);
    this.#journal.add(update);
    this.feed.add(update);
  }

  /**
   * Stores the turn, along with the `work` that it leaves. A turn that cannot be stored goes to
   * its watchers instead, which keep it in memory; the reason is returned.
   */
  async commit(
    work?: (epoch: number) => Promise<Write[]>,
    byDefault: TurnOutcome = { finishReason: 'stop' },
  ): Promise<ErrorInfo | undefined> {
    this.#closed = true;
    this.feed.flush();
    await this.#journal.close();
    const turn = this.#turn.finishReason ? this.#turn : { ...this.#turn, ...byDefault };
    const unsaved = await commitTurn(this.#store, this.#agentId, this.#epoch, turn, work).then(
      () => undefined,
      toErrorInfo,
    );
    this.feed.close();
    this.#store.post({ type: 'ended', agentId: this.#agentId, turn, ...(unsaved && { unsaved }) });
    return unsaved;
  }
}

/** Replaces the journal with the turn, in one transaction. */
export async function commitTurn(
  store: ThreadStore,
  agentId: string,
  epoch: number,
  turn: Turn,
  work?: (epoch: number) => Promise<Write[]>,
): Promise<void> {
  // Site data may have been cleared since the turn opened. It then starts its thread.
  const isOrphan = (await store.readRow()) === undefined;
  await store.write([
    ...(isOrphan ? store.beginning(undefined, agentId) : []),
    await store.turnEntry(isOrphan ? 0 : epoch, isOrphan ? { ...turn, parentId: null } : turn),
    ...((await work?.(epoch)) ?? []),
    ...(store.codec.redacts && !isCutShort(turn) ? [store.erasure(unansweredName(turn.id))] : []),
    store.erasure(RECORDS.open),
    store.erasure(RECORDS.journal),
  ]);
}

/** The title of a thread that has none, and the instructions if they have changed. */
export async function describeThread(
  store: ThreadStore,
  { epoch, records }: ThreadSnapshot,
  asked: RecordEntry | TurnEntry,
  instructions?: string,
): Promise<RecordEntry[]> {
  const entries: RecordEntry[] = [];
  const entryOf = (name: string, text: string) =>
    store.recordEntry(epoch, name, { text }, { among: records });
  const isTitled = records.some(({ name }) => name === RECORDS.title);
  // Taken from the stored question: cut before masking, half a secret would escape its mask.
  const title = isTitled ? '' : titleOf((await store.decode(asked)).input);
  if (title) entries.push(await entryOf(RECORDS.title, title));
  if (instructions) {
    const entry = await entryOf(RECORDS.instructions, instructions);
    const stored = (await store.decodeRecords(records, RECORDS.instructions)).get('');
    if ((await store.decode(entry)).text !== stored?.text) entries.push(entry);
  }
  return entries;
}
