import { DEFAULT_HISTORY_BUDGET, fitBudget, toRequestMessages } from '../../agent/history.js';
import type { Workspace } from '../../conversation/workspace.js';
import type { ChatRequest } from '../../model/client.js';
import { defined } from '../../model/defined.js';
import { toErrorInfo } from '../../model/errors.js';
import { createId } from '../../model/ids.js';
import { Listeners } from '../../model/listeners.js';
import type { ChatMessage } from '../../model/message.js';
import { onFirstUse } from '../../model/on-first-use.js';
import { Queue } from '../../model/queue.js';
import type { IConversationThread } from '../../model/thread.js';
import type { NoticeBody } from '../../storage/notices.js';
import { toTurns } from '../../transcript/turns.js';
import { toUpdate } from '../../transcript/updates.js';
import type { Ability, Owner, Review } from '../owner.js';

/** `IConversationThread` has no way to say these. */
const LACKED: readonly Ability[] = ['branch', 'queue', 'append', 'rename', 'delete', 'transfer'];

/** One for each thread object, so that a chat which is mounted anew tells it nothing twice. */
const copies = new WeakMap<IConversationThread, ThreadCopy>();

/** The host's own `thread` is the truth. It is read once, and then told of each turn. */
export function overHostThread(inner: Owner, workspace: Workspace, thread: IConversationThread) {
  const copy = copies.get(thread) ?? new ThreadCopy(thread, workspace);
  copies.set(thread, copy);

  const withOwnHistory =
    (review: Review | undefined): Review =>
    async (built, input) => {
      const request = await copy.withOwnHistory(built, input, workspace.settings.historyBudget);
      const verdict = (await review?.(request, input)) ?? request;
      if (verdict !== false) await copy.open(built.turnId, input);
      return verdict;
    };

  return {
    ...inner,
    can: (ability) => !LACKED.includes(ability) && inner.can(ability),
    async execute(command, signal) {
      if ('threadId' in command) await copy.load();
      if (command.type === 'write') await copy.open(command.opening.turnId, command.opening.input);
      if (command.type !== 'send') return inner.execute(command, signal);
      return inner.execute({ ...command, review: withOwnHistory(command.review) }, signal);
    },
    subscribe(listener) {
      const { threadId } = thread;
      const stopInner = inner.subscribe(listener);
      const stop = copy.errors.add((error) =>
        listener({ type: 'fault', threadId, error: toErrorInfo(error) }),
      );
      return () => (stopInner(), stop());
    },
    pull: () => copy.load().then(() => ({})),
    source: () => copy.settled(),
  } satisfies Owner;
}

/** The copy in memory that the engine and the elements work on. */
class ThreadCopy {
  /** What the host's thread throws while a reply is written to it. */
  readonly errors = new Listeners<unknown>();
  readonly load: () => Promise<void>;
  readonly #thread: IConversationThread;
  readonly #calls = new Queue();
  #openId: string | undefined;

  constructor(thread: IConversationThread, workspace: Workspace) {
    const store = workspace.storeOf(thread.threadId);
    this.#thread = thread;
    this.load = onFirstUse(async () => {
      const turns = toTurns(await thread.getUpdates(), createId);
      const entries = await Promise.all(turns.map((turn) => store.turnEntry(0, turn)));
      await store.write([...store.beginning(undefined, workspace.agentId), ...entries]);
      store.post({ type: 'changed' });
    });
    store.listen((notice) => void this.#pass(notice)?.catch(this.errors.tell));
  }

  /** Gives the host's thread once it has been told everything so far. */
  settled(): Promise<IConversationThread> {
    return this.#calls.add(() => this.#thread);
  }

  /** Opens a turn in the host's thread, unless that has been done. */
  async open(turnId: string, input: readonly ChatMessage[]): Promise<void> {
    if (this.#openId === turnId) return;
    this.#openId = turnId;
    await this.#calls.add(async () => {
      for (const [index, message] of input.entries()) {
        // The interface opens a turn with one message, so answers before a question get their own.
        if (index > 0) await this.#thread.completeTurn();
        await this.#thread.appendUserMessage(message);
      }
    });
  }

  /** The request with the history, or the conversation id, that the host's thread gives. */
  async withOwnHistory(
    request: ChatRequest,
    input: readonly ChatMessage[],
    budget = DEFAULT_HISTORY_BUDGET,
  ): Promise<ChatRequest> {
    const thread = await this.settled();
    const history = await thread.getMessageHistory();
    const asked = { id: request.turnId, parentId: null, at: 0, input, output: [] };
    const retried = history.findIndex(({ id }) => id !== undefined && id === input.at(-1)?.id);
    const kept = retried < 0 ? history : history.slice(0, retried);
    const earlier = toTurns(kept.map(toUpdate), createId);
    const stateful = thread.isStateful;
    const conversationId = stateful ? thread.conversationId : undefined;
    const messages = conversationId
      ? toRequestMessages([...earlier, asked], earlier.length)
      : toRequestMessages(await fitBudget(earlier.reverse(), asked, budget));
    return defined({ ...request, messages, stateful, conversationId });
  }

  #pass(notice: NoticeBody): Promise<void> | undefined {
    const thread = this.#thread;
    if (notice.type === 'snapshot') return this.open(notice.turn.id, notice.turn.input);
    if (notice.type === 'ended') return this.#calls.add(() => thread.completeTurn());
    if (notice.type !== 'updates') return undefined;
    return this.#calls.add(async () => {
      for (const update of notice.updates) await thread.appendUpdate(update);
    });
  }
}
