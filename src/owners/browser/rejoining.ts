import { readSnapshot } from '../../agent/snapshot.js';
import type { Workspace } from '../../conversation/workspace.js';
import { hasCode, ThreadkeepError, toErrorInfo } from '../../model/errors.js';
import { createId } from '../../model/ids.js';
import { isCutShort } from '../../model/turn.js';
import { abilitiesOf } from '../../protocols/abilities.js';
import { asks } from '../../transcript/refused-files.js';
import type { Owner } from '../owner.js';
import { isFrame } from './worker-place.js';

/** Where the agent's replies outlive their requests, reads on from one that this browser has lost. */
export function rejoining(inner: Owner, workspace: Workspace): Owner {
  const rejoins = () => abilitiesOf(workspace.settings).rejoins;

  function rejoin(threadId: string, turnId: string, parentId: string | null): Promise<boolean> {
    const opening = { turnId, parentId, input: [], isUnasked: true, rejoins: true };
    return inner.execute({ type: 'send', threadId, opening });
  }

  async function recover(threadId: string): Promise<boolean> {
    if (!(await inner.execute({ type: 'recover', threadId, isKept: true }))) return false;
    const { open } = await readSnapshot(workspace.storeOf(threadId));
    if (!open) return true;
    // It fails if there are no headers to be had, and the turn must not stay open for that.
    return rejoin(threadId, open.id, open.parentId).catch(() =>
      inner.execute({ type: 'recover', threadId }),
    );
  }

  /** The visitor has asked for nothing, so a failure is only for whoever set the URL. */
  function report(threadId: string, cause: unknown): void {
    if (hasCode(cause, 'network', 'busy', 'other-user')) return;
    const { code, detail = '' } = toErrorInfo(cause);
    const reason = `Could not look for a reply to rejoin. ${detail}`.trim();
    const error = new ThreadkeepError(code, reason, { cause });
    workspace.host.emit('error', { threadId, turnId: undefined, error });
  }

  return {
    ...inner,
    execute: (command, signal) =>
      command.type === 'recover' && (rejoins() || isFrame(workspace.opened.worker))
        ? recover(command.threadId)
        : inner.execute(command, signal),
    async pull(threadId, { before, anchor, isNamed }) {
      if (before !== undefined || !rejoins()) return {};
      const { leaf, open } = await readSnapshot(workspace.storeOf(threadId), { anchor });
      // A backend has nothing of a thread whose id was made here, until something is asked in it.
      const isKnown = isNamed || (leaf && (leaf.parentId !== null || asks(leaf)));
      if (isKnown && !open && leaf?.finishReason !== 'stopped') {
        rejoin(threadId, createId(), leaf?.id ?? null).catch((cause) => report(threadId, cause));
      }
      return { isUnsettled: leaf !== undefined && isCutShort(leaf) };
    },
  };
}
