import type { Circumstances } from './circumstances.js';
import type { Content } from './content.js';
import type { ErrorInfo } from './errors.js';
import type { JsonObject, JsonValue } from './json.js';

export type Role = 'user' | 'assistant' | 'tool' | 'system';

export interface Author {
  readonly name: string;
  /** The URL of their picture. */
  readonly avatar?: string;
}

export interface ChatMessage extends Circumstances {
  readonly role: Role;
  readonly contents: readonly Content[];
  readonly id?: string;
  /** Who wrote it, when that is neither the visitor nor the agent. */
  readonly author?: Author;
  /** The host's own data. Stored, never sent to the model. */
  readonly metadata?: JsonObject;
}

/** `stopped`, `error` and `interrupted` turns keep their question and their partial answer. */
export type FinishReason =
  'stop' | 'length' | 'tool-calls' | 'content-filter' | 'stopped' | 'error' | 'interrupted';

export interface Usage {
  readonly inputTokens?: number;
  readonly outputTokens?: number;
  readonly totalTokens?: number;
}

/** What updates say about their turn as a whole. The latest value of each field counts. */
export interface TurnOutcome {
  readonly conversationId?: string;
  readonly finishReason?: FinishReason;
  readonly usage?: Usage;
  /** State that the backend shares with the client, sent back with the next request. */
  readonly state?: JsonValue;
  readonly error?: ErrorInfo;
}

/** Something for the page to act on as it arrives, such as a notification. */
export interface TransientData {
  readonly name: string;
  readonly data: JsonValue;
}

/** A piece of a reply. Without a `messageId` it continues the last message of its role. */
export interface ChatResponseUpdate extends TurnOutcome, Circumstances {
  readonly contents: readonly Content[];
  /** `assistant` when left out. */
  readonly role?: Role;
  readonly messageId?: string;
  readonly author?: Author;
  readonly metadata?: JsonObject;
  /** The `id`s, or `callId`s, of parts of this turn's reply to drop before `contents` is added. */
  readonly retract?: readonly string[];
  /** Raises `threadkeep-data` in the tabs that are watching. It is never stored. */
  readonly transient?: TransientData;
}
