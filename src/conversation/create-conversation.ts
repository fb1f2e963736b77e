import type { EventDetails } from './events.js';
import { handleOf, type Chat } from './handle.js';
import { Session } from './session.js';
import type { Settings } from './settings.js';

/** The option that hears each event. */
const LISTENERS = {
  send: 'onSend',
  restore: 'onRestore',
  'turn-end': 'onTurnEnd',
  error: 'onError',
  feedback: 'onFeedback',
  message: 'onMessage',
  'input-request': 'onInputRequest',
  state: 'onState',
  data: 'onData',
  sync: 'onSync',
  'thread-change': 'onThreadChange',
} as const satisfies Record<keyof EventDetails, string>;

type EventOptions = {
  readonly [Name in keyof EventDetails as (typeof LISTENERS)[Name]]?: (
    detail: EventDetails[Name],
  ) => void;
};

/** The settings of `<agent-boundary>`, by the names of its properties, and its events as functions. */
export interface ConversationOptions extends Readonly<Settings>, EventOptions {}

/**
 * Opens a conversation with no element, for a chat that you draw yourself.
 *
 * @example
 * const conversation = createConversation({ endpoint: '/v1/chat/completions' });
 * conversation.subscribe(() => draw(conversation.state));
 * await conversation.send('Hello');
 * conversation.dispose();
 */
export function createConversation(options: ConversationOptions = {}): Chat & { dispose(): void } {
  const session = sessionFor(() => options);
  session.connect();
  session.update();
  return Object.assign(handleOf(session), { dispose: () => session.disconnect() });
}

/** A session that has done nothing yet, for a framework to connect and update. */
export function sessionFor(current: () => ConversationOptions): Session {
  return new Session({
    settings: current,
    emit(name, detail) {
      const listener = current()[LISTENERS[name]];
      // Apart from the command, which a listener that throws must not fail.
      queueMicrotask(() => listener?.(detail as never));
      return true;
    },
  });
}
