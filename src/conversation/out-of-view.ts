import { ThreadkeepError, toThreadkeepError } from '../model/errors.js';
import { announceEnd } from './events.js';
import { loadThreadCode } from './load-thread-code.js';
import type { LinkNotice } from './owner-link.js';
import type { Workspace } from './workspace.js';

/**
 * Tells the host of a fault or a finished reply in a thread that no conversation shows.
 *
 * @param isAnyInView With no thread in view, as in a closed bubble, every reply of the agent's is news.
 */
export function announceOutOfView(
  workspace: Workspace,
  threadId: string,
  notice: LinkNotice,
  isAnyInView: boolean,
): void {
  const { agentId, host } = workspace;
  const raise = (cause: unknown) =>
    host.emit('error', { threadId, turnId: undefined, error: toThreadkeepError(cause) });
  if (notice.type === 'fault') raise(new ThreadkeepError(notice.error.code, notice.error.detail));
  if (notice.type !== 'ended' || notice.agentId !== agentId) return;
  if (isAnyInView && !notice.isOwn) return;
  const { turn, unsaved } = notice;
  const store = workspace.storeOf(threadId);
  const kept =
    unsaved &&
    loadThreadCode().then(({ moveToMemory }) =>
      moveToMemory(store, agentId, unsaved, { refused: turn }),
    );
  Promise.resolve(kept).then(() => announceEnd(host.emit, threadId, turn), raise);
}
