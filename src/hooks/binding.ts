import { sessionFor, type ConversationOptions } from '../conversation/create-conversation.js';
import { handleOf, type Chat } from '../conversation/handle.js';
import type { Session } from '../conversation/session.js';
import { keyOf, type Key } from '../conversation/settings.js';
import type { Conversation, ConversationDraft } from '../conversation/types.js';
import { snapshotOf, type Snapshot } from './snapshot.js';

/**
 * A conversation as a framework wants it: snapshots, and commands that never change. Making one
 * opens nothing, so that is safe on a server and in a render that is thrown away.
 */
export class Binding {
  readonly commands: Omit<Chat, 'state' | 'threadId' | 'draft' | 'repository'>;
  readonly setDraft: ConversationDraft['set'];
  readonly session: Session;
  readonly #current: () => ConversationOptions;
  #conversation: Conversation | undefined;
  #place: Key = [];
  #snapshot: Snapshot | undefined;

  constructor(current: () => ConversationOptions) {
    this.#current = current;
    this.session = sessionFor(current);
    const { state, threadId, repository, draft, ...commands } = handleOf(this.session);
    this.commands = commands;
    this.setDraft = draft.set;
    // The first listener, so that every other finds the snapshot up to date.
    this.session.subscribe(() => this.#takeSnapshot());
  }

  /** The same object until something changes. None while no thread is open. */
  readonly read = (): Snapshot | undefined => this.#snapshot;

  /** Follows the thread until the function that it returns is called. It may be connected again. */
  connect(): () => void {
    this.session.connect();
    return () => this.session.disconnect();
  }

  #takeSnapshot(): void {
    const { conversation, followedId } = this.session;
    if (conversation !== this.#conversation) this.#place = keyOf(this.#current(), 'reopen');
    this.#conversation = conversation;
    this.#snapshot =
      conversation && snapshotOf(conversation, { place: this.#place, followedId }, this.#snapshot);
  }
}
