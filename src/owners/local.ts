// What the browser's owner and the server's both do in this browser alone.
import { putStateEdit } from '../agent/state-edit.js';
import type { Workspace } from '../conversation/workspace.js';
import { importOnFirstUse } from '../model/on-first-use.js';
import type { ThreadCommand } from './owner.js';

export const loadInPage = importOnFirstUse(() => import('./in-page.js'));

/** Carries out any command but `send` in this page, on what this browser has stored. */
export async function executeLocally(
  workspace: Workspace,
  threadId: string,
  command: Exclude<ThreadCommand, { type: 'send' }>,
): Promise<boolean> {
  const { repository, userId } = workspace;
  const thread = workspace.threadOf(threadId);
  switch (command.type) {
    case 'rename':
      await repository.renameThread(userId, threadId, command.title);
      return true;
    case 'delete':
      await repository.deleteThread(userId, threadId);
      return true;
    case 'set-state':
      await putStateEdit(thread.store, command);
      return true;
    case 'write':
      // The page holds the turn's lock, so that the turn ends with the page.
      command.onOpen(await (await loadInPage()).WrittenTurn.begin(thread, command.opening));
      return true;
    default:
      return (await loadInPage()).carryOut(thread, command, workspace.toolsFor(threadId));
  }
}
