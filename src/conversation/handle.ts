import type { IChatThreadRepository } from '../model/repository.js';
import type { Addition } from './additions.js';
import { RESTORING } from './restoring.js';
import type { Session } from './session.js';
import type { Conversation, ConversationDraft } from './types.js';

/** The thread in view, and the way to the user's others. */
export interface Chat extends Conversation {
  /** Where threads are kept. By default, IndexedDB under the policies of the options. */
  readonly repository: IChatThreadRepository;
  /** Switches to a thread, which a reload then comes back to. A reply under way goes on. */
  openThread(threadId: string): Promise<void>;
  /** As `openThread`, for a new thread with no messages. */
  newThread(): Promise<void>;
  /** Adds to the chat's own settings, until the function that it returns is called. */
  use(addition: Addition): () => void;
}

const COMMANDS = [
  'send',
  'edit',
  'stop',
  'retry',
  'resume',
  'regenerate',
  'withdraw',
  'rate',
  'answerApproval',
  'approve',
  'reject',
  'respond',
  'setAgentState',
  'choose',
  'getMessageHistory',
  'getTurns',
  'showVersion',
  'reveal',
  'loadOlder',
  'loadNewer',
  'showLatest',
] as const;

type Command = (typeof COMMANDS)[number];
type Method = (...given: never[]) => Promise<unknown>;

/**
 * A `Conversation` that stands for whichever thread a session has in view, so that a host can keep
 * it through a change of thread or user. Its methods need no `this`.
 */
export function handleOf(session: Session): Chat {
  const draft: ConversationDraft = {
    get text() {
      return session.conversation?.draft.text ?? '';
    },
    get files() {
      return session.conversation?.draft.files ?? NO_FILES;
    },
    set: (text, files) => session.require().draft.set(text, files),
  };
  const forward = (name: Command) => [
    name,
    async (...given: never[]) => (session.require()[name] as Method)(...given),
  ];
  return {
    get state() {
      return session.conversation?.state ?? RESTORING;
    },
    get threadId() {
      return session.threadId;
    },
    get repository() {
      return session.repository;
    },
    draft,
    subscribe: (listener) => session.subscribe(isolated(listener)),
    appendMessages: (messages, options) => session.appendMessages(messages, options),
    openThread: (threadId) => session.openThread(threadId),
    newThread: () => session.newThread(),
    use: (addition) => session.use(addition),
    ...(Object.fromEntries(COMMANDS.map(forward)) as Pick<Conversation, Command>),
  };
}

/** As with an event's listener, what it throws is reported, and does not fail the chat. */
const isolated = (listener: () => void) => () => {
  try {
    listener();
  } catch (error) {
    queueMicrotask(() => {
      throw error;
    });
  }
};

const NO_FILES = [] as const;
