import type { PropertyDeclarations } from 'lit';
import type { OpenConversation, Session } from '../../core.js';
import { ConversationController } from './conversation-controller.js';
import { SessionConsumer } from './session-context.js';
import { SessionElement } from './session-element.js';

/**
 * What both inputs share. Inside a boundary, an input is a way to the boundary's thread. Alone,
 * with a `thread-id`, it opens that thread itself and leaves the answering to the host.
 *
 * @fires {ThreadkeepEvent<'send'>} threadkeep-send - Alone: a message is being sent.
 * @fires {ThreadkeepEvent<'restore'>} threadkeep-restore - Alone: the thread's stored updates.
 * @fires {ThreadkeepEvent<'turn-end'>} threadkeep-turn-end - Alone: a turn has ended.
 * @fires {ThreadkeepEvent<'error'>} threadkeep-error - Alone: something has failed.
 */
export class InputElement extends SessionElement {
  static override properties: PropertyDeclarations = {
    userId: { attribute: 'user-id' },
    agentId: { attribute: 'agent-id' },
    threadId: { attribute: 'thread-id' },
  };

  /** Whose thread an input on its own opens. */
  userId?: string;

  /** The agent of the thread that an input on its own opens. */
  agentId?: string;

  #threadId: string | undefined;

  readonly #given = new ConversationController(this, () => this.conversationChanged());
  readonly #consumer = new SessionConsumer(this);
  readonly #own = this.createSession({
    writesReplies: true,
    settings: () => {
      const { userId, agentId } = this;
      const isAlone = this.#threadId && !this.#consumer.boundary;
      // With no user to wait for, a session opens nothing.
      return isAlone
        ? { userId, agentId, threadId: this.#threadId, worker: 'off' }
        : { waitForUser: true };
    },
  });

  constructor() {
    super();
    this.#own.subscribe(() => this.conversationChanged(), 'state');
  }

  /** The boundary's thread. Set it to give an input on its own a thread. */
  set threadId(threadId: string | null | undefined) {
    this.#threadId = threadId || undefined;
    this.requestUpdate();
  }
  get threadId(): string {
    return this.session.threadId;
  }

  protected get session(): Session {
    return this.#consumer.boundary?.session ?? this.#own;
  }

  protected get conversation(): OpenConversation | undefined {
    return this.#given.value ?? this.#own.conversation;
  }

  /** Called on each change of the conversation's state: many times a second during a reply. */
  protected conversationChanged(): void {
    this.requestUpdate();
  }
}
