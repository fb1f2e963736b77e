import type { WrittenTurn } from '../agent/written-turn.js';
import { ThreadkeepError } from '../model/errors.js';
import { createId } from '../model/ids.js';
import type { MaybePromise } from '../model/json.js';
import type { ChatMessage, ChatResponseUpdate } from '../model/message.js';
import { Queue } from '../model/queue.js';
import { checked, toMessages } from './host-input.js';

/** What a thread offers to a host that writes a reply in it. */
export interface Writable {
  /** Opens a turn, in its place among the thread's commands. */
  open(input: MaybePromise<readonly ChatMessage[]>): Promise<WrittenTurn>;
  /** Makes later commands wait until the turn has ended and is shown. */
  finish(ending: Promise<void>): Promise<void>;
}

interface Written {
  readonly thread: Writable;
  readonly messageId: string | undefined;
  /** The opening, and then each call on the turn, in order. */
  readonly calls: Queue;
  /** Missing until it has opened, and for good if that failed. */
  turn?: WrittenTurn;
}

/**
 * Carries out the calls by which a host writes a reply itself. They wait for nothing but their own
 * turn, since other commands may be waiting for that turn to end. It stays in its thread, whatever
 * is in view.
 */
export class HostWriter {
  /** The turn that the host has asked to open, and has not completed. */
  #current: Written | undefined;
  #opening: Promise<unknown> | undefined;
  #lastMessageId: string | undefined;

  /** Resolves once the host's unfinished turn in a thread has opened. Missing if it has none. */
  openingIn(thread: Writable): Promise<unknown> | undefined {
    return this.#unfinished?.thread === thread ? this.#opening?.catch(ignore) : undefined;
  }

  hasOpened(message: ChatMessage): boolean {
    return this.#lastMessageId === message.id;
  }

  async open(thread: Writable, given: ChatMessage): Promise<void> {
    const message = { ...given, id: given?.id ?? createId() };
    const input = toMessages([message]);
    const before = this.#unfinished;
    // An input on its own has already opened the turn for the message that it announced.
    if (before && before.messageId === message.id) return void (await this.#opening);
    if (before?.thread === thread) throw new ThreadkeepError('busy');
    // `appendUpdate` names no thread, so only one turn can be open here.
    before?.calls.add(() => before.turn?.end('interrupted')).catch(ignore);
    const written: Written = { thread, messageId: message.id, calls: new Queue() };
    const opening = thread.open(input);
    this.#current = written;
    this.#lastMessageId = message.id;
    this.#opening = written.calls.add(async () => (written.turn = await opening));
    try {
      await this.#opening;
    } catch (error) {
      if (this.#current === written) this.#current = undefined;
      throw error;
    }
  }

  async append(given: ChatResponseUpdate): Promise<void> {
    const written = this.#current;
    if (!written) throw new ThreadkeepError('no-open-turn');
    const checking = checked(given, ({ checkedUpdates }, update) => checkedUpdates(update));
    await written.calls.add(async () => {
      const updates = await checking;
      if (!written.turn) throw new ThreadkeepError('no-open-turn');
      for (const update of updates) written.turn.append(update);
    });
  }

  async complete(): Promise<void> {
    const written = this.#current;
    this.#current = undefined;
    await written?.thread.finish(written.calls.add(() => written.turn?.end()));
  }

  /** Stop ends a turn without the host. */
  get #unfinished(): Written | undefined {
    return this.#current?.turn?.isOpen === false ? undefined : this.#current;
  }
}

// The call that opened the turn reports why that failed.
const ignore = () => undefined;
