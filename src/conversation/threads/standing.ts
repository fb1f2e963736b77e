import { isBlank, readSnapshot } from '../../agent/snapshot.js';
import { titleOf } from '../../transcript/title.js';
import { ownStoreOf } from '../open-storage.js';
import { statusOf } from '../present.js';
import type { Status } from '../types.js';
import type { Workspace } from '../workspace.js';

/** What a thread's summary leaves out, and the visitor would see on opening it. */
export interface Standing {
  /** A reply that was interrupted counts as an `error`. */
  readonly status: Status;
  /** Names a thread whose first message has yet to be sent. */
  readonly queuedTitle: string;
  readonly isBlank: boolean;
}

/**
 * Gives nothing for a thread that is gone or cannot be read, which says why when it is opened. A
 * repository that the host wrote tells only what its summaries hold.
 */
export async function readStanding(
  workspace: Workspace,
  threadId: string,
): Promise<Standing | undefined> {
  if (ownStoreOf(workspace.opened)) return undefined;
  const snapshot = await readSnapshot(workspace.storeOf(threadId)).catch(() => undefined);
  if (!snapshot?.row || snapshot.row.buried) return undefined;
  const status = statusOf(snapshot, workspace.hasToolFor(threadId));
  const isInterrupted = status === 'idle' && snapshot.leaf?.finishReason === 'interrupted';
  return {
    status: isInterrupted ? 'error' : status,
    queuedTitle: titleOf(snapshot.queued[0]?.input),
    isBlank: isBlank(snapshot),
  };
}
