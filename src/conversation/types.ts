import type { Feedback, TurnView } from '../agent/snapshot.js';
import type { ApprovalResponseContent, Content, ToolResultContent } from '../model/content.js';
import type { ErrorInfo } from '../model/errors.js';
import type { JsonObject, JsonValue } from '../model/json.js';
import type { Author, ChatMessage } from '../model/message.js';
import type { Turn } from '../model/turn.js';
import type { UploadState } from '../model/upload.js';
import type { Mode } from '../owners/owner.js';

export type { Feedback, TurnView };

/**
 * `restoring`: the thread is being read, and a message sent now waits for that. `streaming`: a reply
 * or a tool is running, in any tab. `awaiting-input`: an approval or a question needs its answer, or
 * a call needs a page with its tool. `locked`: the thread's key is missing or wrong. `error`: the
 * last turn or command failed. A turn that was stopped or interrupted leaves it `idle`.
 */
export type Status =
  'restoring' | 'idle' | 'streaming' | 'awaiting-input' | 'queued' | 'locked' | 'error';

/** How far the last turn's calls and approvals have come. The next turn's `input` takes over. */
export interface WorkState {
  /** By approval id. */
  readonly decisions: ReadonlyMap<string, boolean>;
  /** The same, with each one's `reason` or `value`. */
  readonly answers: ReadonlyMap<string, ApprovalResponseContent>;
  /** By call id. */
  readonly results: ReadonlyMap<string, ToolResultContent>;
  /** By call id. */
  readonly progress: ReadonlyMap<string, string>;
  /** The ids of the calls that cannot start yet, for want of an approval or of their tool. */
  readonly waiting: ReadonlySet<string>;
  /** If the question was asked on another page than this one: its address, or `''` if unknown. */
  readonly askedAt?: string | undefined;
}

export interface ConversationState {
  readonly status: Status;
  /** Known once the thread has been restored. */
  readonly mode?: Mode | undefined;
  /** A bounded window on the branch in view, oldest first. */
  readonly turns: readonly TurnView[];
  readonly hasOlder: boolean;
  readonly hasNewer: boolean;
  /**
   * The thread has gone on in another version than the one that the visitor chose. This is its
   * newest turn, for `showVersion`.
   */
  readonly newestId?: string | undefined;
  /** Messages that wait to be sent, oldest first. */
  readonly queued: readonly ChatMessage[];
  /** They wait behind a reply that failed, until it is retried or another message is sent. */
  readonly isQueuePaused?: boolean;
  readonly work: WorkState;
  /** Whether turns can be edited, regenerated, stepped through and rated. */
  readonly canBranch: boolean;
  /** Whether a message that is sent during a reply, or with no network, waits for its turn. */
  readonly canQueue: boolean;
  /** As the setting `readOnly`. Commands that would change the thread are refused as `read-only`. */
  readonly isReadOnly: boolean;
  /** A fault of the thread as a whole. A turn's own is in its `error`. */
  readonly problem?: ErrorInfo | undefined;
  /** Whether `resume()` would try again what `problem` has stopped. */
  readonly canResume?: boolean;
  /** When the refused request of the open turn is tried again. */
  readonly waitingUntil?: number | undefined;
  /** What the page and the agent share, as it is at the end of the branch in view. */
  readonly agentState?: JsonValue | undefined;
  /** With `controls`, the value of each, by its name. */
  readonly options?: JsonObject | undefined;
  /** With `upload`, the files that have no URL yet. */
  readonly uploads?: readonly UploadState[] | undefined;
  /** Who is typing, as the boundary's `typing` has it. */
  readonly typing?: Author | string | null | undefined;
  /** A turn to scroll to and mark, or the words of a search in it. Each request is a new object. */
  readonly revealed?: { readonly turnId: string; readonly query?: string } | undefined;
}

/** What one message is sent with. */
export interface SendOptions {
  /** Takes the place of the chat's `context`. */
  readonly context?: JsonValue | undefined;
  /** Laid over the values of the chat's `controls`. */
  readonly options?: JsonObject | undefined;
}

/** What the visitor has written and not sent. It is kept with its thread. */
export interface ConversationDraft {
  readonly text: string;
  /** Every part that is not text. */
  readonly files: readonly Content[];
  /** Call on every change. The files stay as they are unless others are given. */
  set(text: string, files?: readonly Content[]): void;
}

/**
 * One thread: state to show, and commands to give. Commands take effect in the order given, awaited
 * or not. Those that say so reject, and the others report a fault in `state.problem`.
 */
export interface Conversation {
  readonly state: ConversationState;
  /** Empty until the agent's current thread is known. */
  readonly threadId: string;
  readonly draft: ConversationDraft;
  /** Calls back after each change of `state` or `draft`. Returns the function that stops it. */
  subscribe(listener: () => void): () => void;

  /**
   * Sends a message or, without one, the draft, which is emptied once the message is safe. Gives
   * `true` when it is stored or the host has taken it, and `false` if it was blank or vetoed.
   * During a reply it is queued or, without `state.canQueue`, rejects as `busy`.
   */
  send(message?: string | readonly Content[], given?: SendOptions): Promise<boolean>;
  /** As `send`, but in place of the question of `turnId`, on a new branch. */
  edit(turnId: string, message: string | readonly Content[]): Promise<boolean>;
  /** Stops the reply or tool under way, whichever tab began it. */
  stop(): Promise<void>;
  /** Runs the last turn again. */
  retry(): Promise<void>;
  /** Takes up a tool loop or a queue that a problem has stopped. */
  resume(): Promise<void>;
  /** Answers the input of `turnId` anew, on a new branch. */
  regenerate(turnId: string): Promise<void>;
  answerApproval(approvalId: string, approved: boolean, reason?: string): Promise<void>;
  approve(approvalId: string): Promise<void>;
  /** Rejects a call, or declines a question. The model is told the reason. */
  reject(approvalId: string, reason?: string): Promise<void>;
  /**
   * Answers a call to a tool with no `execute`, or a backend's interrupt. Only the first answer
   * counts. Rejects on a fault: as `invalid`, naming the field, if the value does not fit the schema.
   */
  respond(callId: string, value: JsonValue): Promise<void>;
  /** Sets `state.agentState`, which the next turn of this branch starts from. */
  setAgentState(value: JsonValue): Promise<void>;
  /** Sets the value of one of the `controls`, for this thread's later messages. */
  choose(name: string, value: string | boolean): Promise<void>;
  rate(turnId: string, feedback: Feedback | undefined): Promise<void>;
  /** Moves a message from `queued` back to the draft. */
  withdraw(messageId: string): Promise<void>;
  /**
   * Adds finished messages after any reply under way, once for each `id`: to this thread, or to
   * another of the agent's. Rejects on a fault.
   */
  appendMessages(messages: readonly ChatMessage[], options?: { threadId?: string }): Promise<void>;
  /** Every committed message of the branch in view. */
  getMessageHistory(): Promise<readonly ChatMessage[]>;
  /**
   * The last `limit` committed turns of the branch in view, or those before the turn `beforeId`,
   * oldest first. It leaves the window where it is, and gives only what this browser has stored.
   */
  getTurns(page: { beforeId?: string | undefined; limit: number }): Promise<readonly Turn[]>;

  /** Shows the branch that goes through one of a turn's `versions`. */
  showVersion(turnId: string): Promise<void>;
  /** Shows the branch that goes through any turn, with the window around it, as `revealed`. */
  reveal(turnId: string, query?: string): Promise<void>;
  /** Moves the window. Turns drop off its other end. */
  loadOlder(): Promise<void>;
  loadNewer(): Promise<void>;
  showLatest(): Promise<void>;
}
