import { JournalWriter } from '../../agent/journal-writer.js';
import { hasCode, ThreadkeepError } from '../../model/errors.js';
import type { ChatResponseUpdate } from '../../model/message.js';
import { Queue } from '../../model/queue.js';
import { messagesOf, type Turn } from '../../model/turn.js';
import type { RunsListener } from '../../remote/channel.js';
import type { LiveEvent, ThreadEvent } from '../../remote/run-wire.js';
import type { Sync } from '../../remote/sync.js';
import { fromWirePayload, type WirePayload } from '../../remote/wire.js';
import { unpack, type Body } from '../../storage/codec.js';
import { RECORDS } from '../../storage/records.js';
import { hearLive, type LiveTurn } from '../../storage/live-turn.js';
import { toUpdate } from '../../transcript/updates.js';
import { HINDRANCE, type Mirror } from './mirror.js';

/** A tab notes its own send at once, and the server's word of the moment before may still be on its way. */
const NOTED_MS = 3000;
/** How far back to look for messages that have been added. */
const RECENT_TURNS = 50;

interface Followed {
  live: LiveTurn;
  readonly journal: JournalWriter;
  readonly unlisten: () => void;
}

const toBody = (payload: WirePayload) => unpack(fromWirePayload(payload));

/** In the tab that has the channel: makes the server's runs look, to every tab, like the worker's. */
export class RunFollower implements RunsListener {
  readonly agentId: string;
  readonly #queues = new Map<string, Queue>();
  /** By thread id. */
  readonly #followed = new Map<string, Followed>();
  /** A turn that has ended is announced once, however this tab learns of it. */
  readonly #announced = new Set<string>();
  #wasResting = true;

  /** @param onGreeted Called when the server can be reached again. */
  constructor(
    private readonly mirror: Mirror,
    private readonly sync: Sync,
    private readonly onGreeted: () => void,
  ) {
    this.agentId = mirror.workspace.agentId;
  }

  async hear(event: LiveEvent): Promise<void> {
    if (event.type === 'changed') return;
    if (event.type === 'hello') return this.#greeted(event.threadIds);
    const queue = this.#queues.get(event.threadId) ?? new Queue();
    this.#queues.set(event.threadId, queue);
    await queue
      .add(() => (event.type === 'thread' ? this.#describe(event) : this.#pass(event)))
      .catch((error: unknown) => {
        // The view says that it has no key for the thread.
        if (!hasCode(error, 'locked', 'corrupt')) throw error;
      });
  }

  async isBusy(): Promise<boolean> {
    return (await this.mirror.threadIds()).length > 0;
  }

  async lose(): Promise<void> {
    const threadIds = await this.mirror.threadIds();
    // The header speaks for sync, which learns of an outage only by asking.
    if (threadIds.length > 0) void this.sync.pull();
    await Promise.all(threadIds.map((id) => this.mirror.noteHindrance(id, 'disconnected')));
  }

  async rest(): Promise<void> {
    this.#wasResting = true;
    await Promise.all([...this.#followed.keys()].map((threadId) => this.#leave(threadId)));
  }

  async #greeted(atWork: readonly string[]): Promise<void> {
    this.#queues.clear();
    const stale = (await this.mirror.threadIds()).filter(
      // One that has been described since the greeting is up to date.
      (threadId) => !atWork.includes(threadId) && !this.#queues.has(threadId),
    );
    const nothing = () => ({ epoch: 0, ended: [], appended: [], work: [] });
    await Promise.all(
      stale.map((threadId) => this.hear({ type: 'thread', threadId, ...nothing() })),
    );
    if (this.#wasResting) this.onGreeted();
    this.#wasResting = false;
  }

  #pass(event: Exclude<Extract<LiveEvent, { threadId: string }>, ThreadEvent>): void {
    const store = this.mirror.own(event.threadId);
    if (event.type !== 'updates') return store.post(event);
    const followed = this.#followed.get(event.threadId);
    const notice = { ...event, updates: event.updates as unknown as ChatResponseUpdate[] };
    if (!followed) return;
    followed.live = hearLive(followed.live, notice);
    if (followed.live.isBehind) throw new ThreadkeepError('sync', 'Part of a reply was missed.');
    for (const update of notice.updates) followed.journal.add(update);
    store.post(notice);
  }

  async #describe(event: ThreadEvent): Promise<void> {
    const { mirror } = this;
    const { threadId, epoch, appended } = event;
    const store = mirror.own(threadId);
    // At once, since a server that cannot store may not be able to sync either.
    if (event.isUnsaved) await mirror.noteHindrance(threadId, 'not-stored');
    const copied = await mirror.readOpen(threadId);
    const described = event.open && this.#toTurn(threadId, event.open);
    const ended = [...new Set([...(copied ? [copied.id] : []), ...event.ended])].filter(
      (id) => id !== described?.id,
    );
    const needed = [...ended, ...(described?.parentId ? [described.parentId] : [])];
    const readAll = (ids: readonly string[]) =>
      Promise.all(ids.map((id) => mirror.readCommitted(threadId, id)));
    // The turn has to be here before its copy goes, or it would vanish for a moment.
    if (appended.length > 0 || (await readAll(needed)).includes(undefined))
      await this.sync.pullOrThrow();

    const work = event.work.map(
      ({ name, payload }) => [RECORDS.work + name, toBody(payload)] as const,
    );
    const records: (readonly [string, Body])[] = [
      ...work,
      ...(described ? recordsOf(described) : []),
    ];
    if (event.isUnsaved) records.push([HINDRANCE, { value: 'not-stored' }]);
    await this.#leave(threadId);
    let isCopied = false;
    await mirror.replace(threadId, epoch, records, async () => {
      const now = await mirror.readOpen(threadId);
      const isAhead = now && !described && Date.now() - now.copiedAt < NOTED_MS;
      return (isCopied = !isAhead || (await mirror.readCommitted(threadId, now.id)) !== undefined);
    });
    for (const turn of await readAll(ended.filter((id) => !this.#announced.has(id)))) {
      if (turn) this.#announced.add(turn.id);
      if (turn) store.post({ type: 'ended', agentId: this.agentId, turn });
    }
    if (described && isCopied) this.#follow(threadId, epoch, described, event.open?.seq);
    if (appended.length > 0) await this.#announceAdded(threadId, appended);
  }

  #toTurn(threadId: string, { payload, seq, ...place }: NonNullable<ThreadEvent['open']>): Turn {
    const known = this.#followed.get(threadId)?.live.turn;
    const { input = known?.input ?? [], output = [], ...outcome } = toBody(payload);
    return { ...outcome, ...place, input, output };
  }

  /** A reply that comes from a journal has no numbers, and needs a new one each time. */
  #follow(threadId: string, epoch: number, turn: Turn, seq = Date.now()): void {
    const store = this.mirror.own(threadId);
    const tell = () => {
      const { turn: current = turn, seq: next = seq } = followed.live;
      store.post({ type: 'snapshot', turn: current, seq: next });
    };
    const followed: Followed = {
      live: { turn, seq },
      journal: new JournalWriter(
        this.mirror.copies(threadId),
        epoch,
        () => followed.live.turn ?? turn,
      ),
      unlisten: store.listen(({ type }) => type === 'catch-up' && tell()),
    };
    this.#followed.set(threadId, followed);
    for (const message of turn.output) followed.journal.add(toUpdate(message));
    tell();
  }

  async #leave(threadId: string): Promise<void> {
    const followed = this.#followed.get(threadId);
    this.#followed.delete(threadId);
    followed?.unlisten();
    await followed?.journal.close();
  }

  async #announceAdded(threadId: string, ids: readonly string[]): Promise<void> {
    const { agentId } = this;
    const store = this.mirror.own(threadId);
    const row = await store.readRow();
    const recent = await store.readBranch(row && !row.buried ? row.headId : null, RECENT_TURNS);
    const messages = messagesOf(recent).filter(({ id = '' }) => ids.includes(id));
    if (messages.length === 0) return;
    if (messages.some(({ role }) => role === 'assistant'))
      await store.putBookmark(RECORDS.unread, agentId);
    store.post({ type: 'changed', records: [RECORDS.unread] });
    store.post({ type: 'appended', agentId, messages });
  }
}

function recordsOf({ id, parentId, at, input }: Turn): [string, Body][] {
  return [[RECORDS.open, { input, value: { id, parentId, at } }]];
}
