// `threadkeep`, from npm and from the script tag.
export * from '../core/backends.js';
export * from '../core/model.js';
export * from '../core/storage.js';
export * from '../core/conversation.js';
export type { ThreadkeepEvent } from '../elements/shared/events.js';

export * from './agent-boundary.js';
export * from './message-list.js';
export * from './markdown-text.js';
export * from './message-input.js';
export * from './form-message-input.js';
export * from './agent-form-boundary.js';
export * from './thread-list.js';
export * from './agent-chat.js';
