import type { ThreadSnapshot } from '../agent/snapshot.js';
import type { ErrorInfo } from '../model/errors.js';
import type { Mode } from '../owners/owner.js';
import type { LiveTurn } from '../storage/live-turn.js';
import type { JsonObject } from '../model/json.js';
import type { Control } from './controls.js';
import type { ConversationState } from './types.js';

interface ShownTool {
  readonly name: string;
  readonly title: string | undefined;
  /** It runs unasked only on the page where its question was asked. */
  readonly isTied: boolean;
  /** A function, since making a JSON Schema takes time and few tools are ever asked about. */
  readonly parameters?: () => JsonObject | undefined;
}

/** What a view has to know of the settings, and of the thread's owner. */
export interface Setup {
  /** The thread has been read, and its owner has been asked for it if need be. */
  readonly isRestored?: boolean;
  /** Missing until the owner has been chosen. */
  readonly mode?: Mode | undefined;
  readonly tools?: readonly ShownTool[] | undefined;
  readonly controls?: readonly Control[] | undefined;
  readonly model?: string | undefined;
  readonly canBranch?: boolean | undefined;
  readonly canQueue?: boolean | undefined;
  readonly isReadOnly?: boolean | undefined;
  readonly encrypts?: boolean;
  readonly typing?: ConversationState['typing'];
  /** Another user has the browser's cookies, so work waits for this one to act. */
  readonly isHeld?: boolean;
  /** Why the owner has not saved the thread's latest turns, if it has not. */
  readonly unsavedFor?: ErrorInfo | undefined;
  /** Why the thread has moved to memory, if it has. */
  readonly inMemoryFor?: ErrorInfo | undefined;
}

/** What one tab knows of a thread. */
export interface Facts {
  readonly setup: Setup;
  readonly snapshot?: ThreadSnapshot | undefined;
  /** If the snapshot's work was asked for on another page than this one: its address, or '' if unknown. */
  readonly awayFrom?: string | undefined;
  readonly newestId?: ConversationState['newestId'];
  readonly live: LiveTurn;
  /** By call id. */
  readonly progress: ReadonlyMap<string, string>;
  /** Why the thread cannot be read. */
  readonly unreadable?: ErrorInfo | undefined;
  /** Why the last command was not carried out. */
  readonly refusal?: ErrorInfo | undefined;
  /** Why the runner has given up. */
  readonly fault?: ErrorInfo | undefined;
  /** Why the thread could not be pulled from its owner. */
  readonly stale?: ErrorInfo | undefined;
  /** The thread, or one that the visitor wrote in, has gone from under them. */
  readonly isLost?: boolean;
  readonly revealed?: ConversationState['revealed'];
  readonly uploads?: ConversationState['uploads'];
}

export interface View extends Facts {
  readonly state: ConversationState;
}
