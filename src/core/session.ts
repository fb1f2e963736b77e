// What the elements are made of, for an interface that does as much as they do.
export type { OpenConversation } from '../conversation/conversation.js';
export {
  Draft,
  type Offer,
  type SavedWriting,
  type Shelf,
  type Writing,
} from '../conversation/draft.js';
export { areControls } from '../conversation/controls.js';
export type { EventDetails } from '../conversation/events.js';
export { handleOf } from '../conversation/handle.js';
export { RESTORING } from '../conversation/restoring.js';
export { Session, type SessionHost } from '../conversation/session.js';
export {
  SETTINGS,
  type Setting,
  type SettingName,
  type Settings,
} from '../conversation/settings.js';
export { findUnread } from '../conversation/threads/find-unread.js';
export { listThreads, type ThreadListing } from '../conversation/threads/listing.js';
export { UnreadThreads } from '../conversation/threads/unread.js';
export { preloadTransfers } from '../storage/repository/transfers.js';
export { findWords } from '../storage/search/matching.js';
export { renewalCheck } from '../conversation/renewals.js';
