import type { ChatRequest, Connection, OfferedTool } from '../model/client.js';
import type { Answer } from '../model/content.js';
import type { JsonObject } from '../model/json.js';
import type { ChatMessage } from '../model/message.js';
import type { ChatChannel } from '../model/thread.js';
import type { Anchor } from '../storage/branches.js';

/** How an agent is set up. Plain data, so that it can cross to the worker. */
export interface AgentSettings {
  readonly agentId: string;
  readonly channel?: ChatChannel;
  readonly connection?: Connection;
  /** Whether a page can supply fresh headers after a 401. */
  readonly refreshesHeaders?: boolean;
  readonly model?: string;
  readonly instructions?: string;
  readonly tools?: readonly OfferedTool[];
  /** On a server: the names of those `tools` that a page has to run. */
  readonly pageTools?: readonly string[];
  readonly body?: JsonObject;
  /** On a server: `model` and `body` are final, whatever a question's options say. */
  readonly ignoresOptions?: boolean;
  readonly stateful?: boolean;
  /** The backend keeps the threads, and so has to be told which question is replaced. */
  readonly isBackendOwned?: boolean;
  /** Characters of earlier conversation that a request may carry. */
  readonly historyBudget?: number;
  /** Model calls that one question may lead to. */
  readonly maxSteps?: number;
}

/** Where a new turn goes, and what opens it. */
export interface Opening {
  /** A turn id runs once, so sending an opening twice is harmless. */
  readonly turnId: string;
  readonly parentId: string | null;
  /** Answers to what the parent left pending are put before this. */
  readonly input: readonly ChatMessage[];
  /** The turn that this is a new version of. Without one, a parent that has a child is `busy`. */
  readonly replacesId?: string | undefined;
  /** The turn answers the same input anew. */
  readonly regenerate?: boolean;
  /** The local record that held the message until now. It is erased as the turn opens. */
  readonly source?: string | undefined;
  /** The turn follows from earlier ones, and not from something that the visitor just did. */
  readonly isUnasked?: boolean;
  /** Nothing is asked: the turn reads a reply that the backend is already writing, if it is. */
  readonly rejoins?: boolean;
  /** The thread is marked unread as the turn opens, since its page may be gone a moment later. */
  readonly isNews?: boolean;
}

/** All that the engine needs to run one turn. */
export interface TurnPlan extends Opening {
  readonly settings: AgentSettings;
  /** The circumstances of the question that it answers, once they have been looked up. */
  readonly question?: ChatMessage | undefined;
  /** Takes the place of the request that the engine would build. */
  readonly request?: ChatRequest;
}

/** What can be asked of one thread. An anchor names the branch that the asker has in view. */
export type Command =
  | { readonly type: 'send'; readonly opening: Opening }
  /** Keeps a message until it can be sent. */
  | { readonly type: 'enqueue'; readonly opening: Opening; readonly anchor: Anchor | undefined }
  /** Adds finished messages, once any reply under way has ended. */
  | {
      readonly type: 'append';
      readonly messages: readonly ChatMessage[];
      readonly anchor: Anchor | undefined;
      /** They were pushed to the thread, which is unread until it is seen. */
      readonly isNews?: boolean | undefined;
      /** The host named a thread that is not in view, so this browser may never have seen it. */
      readonly isNamed?: boolean;
    }
  /** Takes up whatever is left to do, including what had failed. */
  | { readonly type: 'resume'; readonly anchor: Anchor | undefined }
  | LockedCommand;

/** The commands that take the thread's lock. Each can safely be given twice. */
export type LockedCommand =
  /** Takes the message with this record's name out of the queue, unless it has been sent. */
  | { readonly type: 'withdraw'; readonly name: string; readonly turnId: string | undefined }
  | ({ readonly type: 'answer'; readonly turnId: string } & Answer)
  /** Adds finished messages at once, if the lock is free and the branch is still at `stage`. */
  | {
      readonly type: 'append-now';
      readonly messages: readonly ChatMessage[];
      readonly anchor: Anchor | undefined;
      readonly isNews?: boolean | undefined;
      readonly isNamed?: boolean;
      readonly stage: string;
    }
  /** Runs what it can of the calls that a turn left. Succeeds if the next turn may then open. */
  | { readonly type: 'run-tools'; readonly turnId: string }
  /** Ends the thread's run, and the branch's tool loop. `turnId` is the open turn that the asker sees. */
  | {
      readonly type: 'stop';
      readonly anchor: Anchor | undefined;
      readonly turnId?: string | undefined;
    }
  /** Ends the runs of all of the user's threads. */
  | { readonly type: 'stop-all' }
  /** Succeeds if nobody is running the open turn, and commits it as interrupted unless `isKept`. */
  | { readonly type: 'recover'; readonly isKept?: boolean };
