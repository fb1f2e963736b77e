// What the page and core entries both export for a chat with no elements.
export type { Addition } from '../conversation/additions.js';
export type { Choice, Control } from '../conversation/controls.js';
export {
  createConversation,
  type ConversationOptions,
} from '../conversation/create-conversation.js';
export type {
  DataDetail,
  ErrorDetail,
  FeedbackDetail,
  InputRequestDetail,
  MessageDetail,
  RestoreDetail,
  SendDetail,
  StateDetail,
  ThreadChangeDetail,
  TurnEndDetail,
} from '../conversation/events.js';
export type { Chat } from '../conversation/handle.js';
export type { MakeTitle } from '../conversation/threads/titles.js';
export type {
  Conversation,
  ConversationDraft,
  ConversationState,
  Feedback,
  SendOptions,
  Status,
  TurnView,
  WorkState,
} from '../conversation/types.js';
export type { Circumstances } from '../model/circumstances.js';
export type { BeforeSend } from '../model/client.js';
export type {
  Ability,
  Listed,
  ListRequest,
  Mode,
  Owner,
  OwnerCommand,
  OwnerContext,
  OwnerNotice,
  Pulled,
  PullRequest,
} from '../owners/owner.js';
export type { SyncRefusal } from '../remote/progress.js';
export type { SyncState } from '../remote/sync.js';
