// `threadkeep/core`. The elements reach the conversation layer through this alone, so whatever they
// do, a team's own interface can do.
export * from './core/backends.js';
export * from './core/conversation.js';
export * from './core/model.js';
export * from './core/session.js';
export * from './core/storage.js';
export { createHttpClient } from './protocols/http-client.js';
export { CHAT_START } from './model/chat-start.js';
