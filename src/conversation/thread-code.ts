// All that reads, shows and runs a thread. A composer takes text before this has come.
export { readSnapshot } from '../agent/snapshot.js';
export { chooseOwner, FEATURES } from '../owners/choose.js';
export { moveToMemory } from '../storage/move-to-memory.js';
export { toUpdates } from '../transcript/updates.js';
export * from './actions.js';
export { CurrentThread, resolveChoice } from './current-thread.js';
export { OpenThread } from './open-thread.js';
export { OwnerLink } from './owner-link.js';
export { finishForHost, openForHost, submit } from './send.js';
export { StoredDrafts } from './stored-drafts.js';
export { Workspace } from './workspace.js';
