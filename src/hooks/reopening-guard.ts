import type { ConversationOptions } from '../conversation/create-conversation.js';
import { KEEP_IT, KEPT_OBJECTS } from '../conversation/renewals.js';
import { withUser } from '../conversation/settings.js';
import { ThreadkeepError } from '../model/errors.js';

/** A change that is meant is followed by a render with the same object, so it counts as one. */
const MAX_CHANGES_IN_A_ROW = 20;

/**
 * Gives a check to call after each render. An object that is made while rendering reopens the
 * conversation, which renders again: a loop too slow for React to notice, and that never ends.
 */
export function reopeningGuard(): (options: ConversationOptions) => void {
  let before: ConversationOptions = {};
  let changes = 0;
  return (options) => {
    const changed = KEPT_OBJECTS.find((name) => options[name] !== before[name]);
    before = options;
    changes = changed && withUser(options) ? changes + 1 : 0;
    if (changes < MAX_CHANGES_IN_A_ROW) return;
    throw new ThreadkeepError('invalid', `\`${changed}\` is new at every render. ${KEEP_IT}`);
  };
}
