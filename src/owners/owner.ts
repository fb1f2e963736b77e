import type { LockedCommand, Opening } from '../agent/commands.js';
import type { WrittenTurn } from '../agent/written-turn.js';
import type { BeforeSend, ChatRequest } from '../model/client.js';
import type { ChatMessage } from '../model/message.js';
import type { ErrorInfo } from '../model/errors.js';
import type { IChatThreadRepository, SearchHit } from '../model/repository.js';
import type { IConversationThread } from '../model/thread.js';
import type { SyncState } from '../remote/sync.js';
import type { Anchor } from '../storage/branches.js';
import type { Body } from '../storage/codec.js';

/** Where runs happen. `memory` is the page, with nothing stored. */
export type Mode = 'worker' | 'page' | 'memory' | 'server';

/** What not every owner can do. */
export type Ability =
  /** Edit, regenerate and rate turns, and step through their versions. */
  | 'branch'
  /** Keep a message until the reply under way has ended, or the network is back. */
  | 'queue'
  /** Take finished messages from outside a run. */
  | 'append'
  /** Show each request to `beforeSend`. */
  | 'review'
  | 'rename'
  | 'delete'
  | 'search'
  /** Export and import. A cache does not hold whole threads. */
  | 'transfer'
  /** Give threads that this browser does not have yet, through `list`. */
  | 'list';

/** As `beforeSend`, and also given all that opens the turn: any answers to calls, then the question. */
export type Review = (
  request: ChatRequest,
  input: readonly ChatMessage[],
) => ReturnType<BeforeSend>;

/** What can be asked of one thread. */
export type ThreadCommand =
  /** Runs a turn: a question, a queued message, or the next step of a tool loop. */
  | { readonly type: 'send'; readonly opening: Opening; readonly review?: Review | undefined }
  /** Opens a turn whose reply the host writes, and hands it to `onOpen`. */
  | {
      readonly type: 'write';
      readonly opening: Opening;
      readonly onOpen: (turn: WrittenTurn) => void;
    }
  /** Keeps what the page has changed in the shared state since a turn. */
  | { readonly type: 'set-state'; readonly turnId: string; readonly edit: Body }
  | { readonly type: 'rename'; readonly title: string }
  | { readonly type: 'delete' }
  | LockedCommand;

export type OwnerCommand =
  | (ThreadCommand & { readonly threadId: string })
  /** The settings have changed, so fetch the code that they call for. */
  | { readonly type: 'prepare' }
  /** Compare everything with the other side now, and try again what it refused. */
  | { readonly type: 'sync' };

/** What an owner has to tell beside the notices of storage, which the session hears by itself. */
export type OwnerNotice =
  /** Something that nobody was waiting for has failed. With a `threadId`, it stops that thread's work. */
  | { readonly type: 'fault'; readonly threadId?: string; readonly error: ErrorInfo }
  /** The thread's latest turns are only in memory, for this reason. With none, they have been saved. */
  | { readonly type: 'unsaved'; readonly threadId: string; readonly error?: ErrorInfo }
  /** Notices may have been missed, and what had failed may now work. */
  | { readonly type: 'woken'; readonly threadId?: undefined }
  | { readonly type: 'sync'; readonly threadId?: undefined; readonly state: SyncState };

export interface PullRequest {
  /** Asks for the turns before this time. Without it, for the newest. */
  readonly before?: number;
  /** The branch in view. */
  readonly anchor: Anchor | undefined;
  /** The id came from outside, so the owner may know a thread that this browser has never seen. */
  readonly isNamed: boolean;
  /** Aborts when the thread leaves the view. It is the same for each pull until then. */
  readonly signal: AbortSignal;
}

export interface Pulled {
  /** The thread's end may yet change, so it is worth asking again soon. */
  readonly isUnsettled?: boolean;
  /** Older turns have been stored. */
  readonly hasGrown?: boolean;
}

export type ListRequest =
  /** `newest` reads the list anew as far as it had been read, and `older` reads on. */
  { readonly page: 'newest' | 'older' } | { readonly query: string; readonly signal: AbortSignal };

export interface Listed {
  readonly hasMore?: boolean;
  /** The answer to a query. Without it, this browser's own threads are searched. */
  readonly hits?: readonly SearchHit[];
}

/** Whose threads an owner is made for, and this browser's store of them. Another user gets a new owner. */
export interface OwnerContext {
  readonly userId: string;
  readonly agentId: string;
  readonly repository: IChatThreadRepository;
}

/**
 * Whoever has the truth of one user's threads with one agent, and runs their replies: the browser,
 * the team's backend, or Threadkeep's server. A page shows only what is in this browser's store,
 * so an owner puts there whatever it wants shown.
 *
 * An owner is a plain object whose functions need no `this`, so that one can be laid over another.
 *
 * @example
 * chat.owner = (inner) => ({
 *   ...inner,
 *   execute: (command, signal) => (audit(command.type), inner.execute(command, signal)),
 * });
 */
export interface Owner {
  /** The elements do not offer what the owner cannot do, and a call for it is refused. */
  can(this: void, ability: Ability): boolean;
  modeOf(this: void, threadId: string): Mode;
  /**
   * Resolves once the command has taken effect: for `send`, once the question is stored. Gives
   * `false` if there was nothing to do, or `beforeSend` vetoed it. Giving one twice is harmless.
   */
  execute(this: void, command: OwnerCommand, signal?: AbortSignal): Promise<boolean>;
  /**
   * Returns the function that stops listening. While nobody listens, an owner holds no connection
   * and no timer, but it still carries out commands.
   */
  subscribe(this: void, listener: (notice: OwnerNotice) => void): () => void;
  /** Brings a page of the thread in view into this browser's store. */
  pull(this: void, threadId: string, page: PullRequest): Promise<Pulled>;
  /** Brings a page of the list of threads into this browser's store, or searches them. */
  list(this: void, page: ListRequest): Promise<Listed>;
  /** Gives what answers `getMessageHistory` and `getUpdates`, where that is not the store. */
  source?(this: void): Promise<Pick<IConversationThread, 'getMessageHistory' | 'getUpdates'>>;
}
