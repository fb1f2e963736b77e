import {
  CHAT_START,
  Session,
  type ChatMessage,
  type ChatResponseUpdate,
  type IConversationThread,
  type SessionHost,
} from '../../core.js';
import { DeferrableElement } from './deferrable-element.js';
import { ThreadkeepEvent } from './events.js';

/** An element that is an `IConversationThread`, by way of a session. */
export abstract class SessionElement extends DeferrableElement implements IConversationThread {
  abstract readonly threadId: string;

  /** The session that its calls go to. */
  protected abstract readonly session: Session;

  /** Whether only new messages are sent, once there is a `conversationId`. */
  get isStateful(): boolean {
    const { thread, stateful = false } = this.session.settings;
    return thread?.isStateful ?? stateful;
  }

  /** The latest id that the service gave on the branch in view. */
  get conversationId(): string | undefined {
    return (this.session.settings.thread ?? this.session.conversation)?.conversationId;
  }

  /** Opens a turn whose reply the host writes. Rejects as `busy` while the thread has a run. */
  appendUserMessage(message: ChatMessage): Promise<void> {
    return this.session.appendUserMessage(message);
  }

  /** Adds to the open turn's reply. */
  appendUpdate(update: ChatResponseUpdate): Promise<void> {
    return this.session.appendUpdate(update);
  }

  /** Commits the open turn. */
  completeTurn(): Promise<void> {
    return this.session.completeTurn();
  }

  /** Every committed turn of the branch in view, as updates. */
  async getUpdates(): Promise<readonly ChatResponseUpdate[]> {
    return this.session.require().getUpdates();
  }

  /** Every committed message of the branch in view. */
  async getMessageHistory(): Promise<readonly ChatMessage[]> {
    return this.session.require().getMessageHistory();
  }

  /** A session that follows this element's updates, lasts through its being moved, and raises its events. */
  protected createSession(host: Omit<SessionHost, 'emit'>): Session {
    const session = new Session({
      ...host,
      // With no user to wait for, a session opens nothing, even for a call that comes early.
      settings: () => (this.isDeferred ? { waitForUser: true } : host.settings()),
      emit: (name, detail) => this.dispatchEvent(new ThreadkeepEvent(name, detail as never)),
    });
    this.addController({
      hostConnected: () => (session.connect(), this.requestUpdate()),
      hostDisconnected: () => session.disconnect(),
      hostUpdate: () => {
        // By now a framework has set its refs, and no request has gone without a hook's tool.
        if (!this.hasUpdated) this.ownerDocument.dispatchEvent(new Event(CHAT_START));
        session.update();
      },
    });
    return session;
  }
}
