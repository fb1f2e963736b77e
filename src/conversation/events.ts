import type { ApprovalRequestContent } from '../model/content.js';
import { fromErrorInfo, type ErrorInfo } from '../model/errors.js';
import type { JsonValue } from '../model/json.js';
import type {
  ChatMessage,
  ChatResponseUpdate,
  FinishReason,
  TransientData,
  Usage,
} from '../model/message.js';
import type { Turn } from '../model/turn.js';
import type { SyncState } from '../remote/sync.js';
import type { Feedback } from './types.js';

interface EventDetail {
  readonly threadId: string;
  /** The same in every tab, so that a host can count once. */
  readonly turnId: string;
}

export interface SendDetail extends EventDetail {
  readonly message: ChatMessage;
  /** Aborts when the visitor presses Stop. */
  readonly signal: AbortSignal;
  readonly trigger: 'send' | 'edit' | 'retry';
}

export interface RestoreDetail extends Omit<EventDetail, 'turnId'> {
  /** The last turn of the branch in view, if it has any. */
  readonly turnId: string | undefined;
  /** From a boundary, the newest page of the branch. From an input on its own, all of it. */
  readonly updates: readonly ChatResponseUpdate[];
}

export interface TurnEndDetail extends EventDetail {
  readonly finishReason: FinishReason;
  readonly usage: Usage | undefined;
  /** The reply. */
  readonly messages: readonly ChatMessage[];
}

export interface ErrorDetail extends Omit<EventDetail, 'turnId'> {
  readonly turnId: string | undefined;
  readonly error: Error & ErrorInfo;
}

export interface FeedbackDetail extends EventDetail {
  readonly feedback: Feedback | undefined;
  /** The answer that was rated, with the ids and metadata that its backend gave it. */
  readonly messages: readonly ChatMessage[];
}

export interface MessageDetail extends Pick<EventDetail, 'threadId'> {
  /** Those that the thread did not hold already. */
  readonly messages: readonly ChatMessage[];
}

/** An approval or, with a `responseSchema`, a question. */
export interface InputRequestDetail extends EventDetail, ApprovalRequestContent {
  /** For `respond`. It is the `approvalId` where no call waits. */
  readonly callId: string;
}

export interface StateDetail extends Pick<EventDetail, 'threadId'> {
  readonly state: JsonValue | undefined;
}

export interface DataDetail extends EventDetail, TransientData {}

export interface ThreadChangeDetail {
  readonly threadId: string;
}

/** The details of the `threadkeep-*` events, by the rest of their names. */
export interface EventDetails {
  send: SendDetail;
  restore: RestoreDetail;
  'turn-end': TurnEndDetail;
  error: ErrorDetail;
  feedback: FeedbackDetail;
  message: MessageDetail;
  'input-request': InputRequestDetail;
  state: StateDetail;
  data: DataDetail;
  sync: SyncState;
  'thread-change': ThreadChangeDetail;
}

/** Raises an event for the host. Gives `false` if a listener cancelled it. */
export type Emit = <K extends keyof EventDetails>(name: K, detail: EventDetails[K]) => boolean;

/** Raises the events for the end of a turn. */
export function announceEnd(emit: Emit, threadId: string, turn: Turn): void {
  const { id: turnId, finishReason = 'stop', usage, output } = turn;
  if (turn.error) {
    const error = fromErrorInfo(turn.error);
    emit('error', { threadId, turnId, error });
  }
  emit('turn-end', { threadId, turnId, finishReason, usage, messages: output });
}
