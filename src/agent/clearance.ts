import { ThreadkeepError } from '../model/errors.js';
import { readPresence, reliesOnCookies } from '../storage/presence.js';
import type { ThreadStore } from '../storage/thread-store.js';
import type { TurnPlan } from './commands.js';

/** Called before each request of a turn. Gives its `credentials`, or rejects if it may not leave. */
export type Clearance = () => Promise<RequestCredentials | undefined>;

/**
 * The visitor has asked for a turn's first request at most. For any other, such as a retry, the
 * cookies may be the next user's by now. It then goes with its own headers alone, or not at all.
 */
export function clearanceFor({ site, ref }: ThreadStore, plan: TurnPlan): Clearance {
  const { agentId, connection = { credentials: undefined } } = plan.settings;
  let requests = 0;
  return async () => {
    const isAsked = requests++ === 0 && !plan.isUnasked;
    if (isAsked || (await readPresence(site, ref.userId, agentId)).isPresent) {
      return connection.credentials;
    }
    if (reliesOnCookies(connection)) throw new ThreadkeepError('other-user');
    return 'omit';
  };
}
