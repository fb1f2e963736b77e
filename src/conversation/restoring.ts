import type { ConversationState } from './types.js';

const NONE = new Map<never, never>();

export const RESTORING: ConversationState = {
  status: 'restoring',
  turns: [],
  hasOlder: false,
  hasNewer: false,
  queued: [],
  work: { decisions: NONE, answers: NONE, results: NONE, progress: NONE, waiting: new Set() },
  canBranch: false,
  canQueue: false,
  isReadOnly: false,
};
