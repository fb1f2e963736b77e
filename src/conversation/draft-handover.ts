// Moves into a composer the words that have no thread left to be found in.
import { isBlank, readSnapshot } from '../agent/snapshot.js';
import { hasCode } from '../model/errors.js';
import { RECORDS, USER_RECORDS } from '../storage/records.js';
import { takeReturned as takeParcels } from '../storage/returned.js';
import { COMPOSER, DraftShelf } from './draft-shelf.js';
import { toWriting, type Draft } from './draft.js';
import { heldLocks, holdLock } from './page.js';
import type { Workspace } from './workspace.js';

/** Takes those of a thread that another device has deleted. Says whether there were any. */
export async function takeReturned(workspace: Workspace, composer: Draft): Promise<boolean> {
  let hasTaken = false;
  await takeParcels(workspace.storeOf(USER_RECORDS), workspace.agentId, async (messages) => {
    await composer.flush();
    // The draft of a deleted thread that is in view has never left the composer.
    const writings = messages.map(({ contents }) => toWriting(contents));
    for (const writing of writings.filter((each) => !composer.holds(each))) composer.add(writing);
    await composer.flush();
    hasTaken = true;
  });
  return hasTaken;
}

/**
 * A chat with no message is in no list, so the next new chat takes over the draft left in it. The
 * mark is made at once, since a page can go without warning.
 *
 * @param inView Until it aborts, no other tab takes the draft.
 */
export function markUnlisted(workspace: Workspace, threadId: string, inView: AbortSignal) {
  holdLock(lockOf(threadId), inView);
  const name = prefixOf(workspace) + threadId;
  return workspace.storeOf(USER_RECORDS).putRecord(name, {}, { local: true });
}

/**
 * Takes the draft of one of the chats that `markUnlisted` has marked.
 *
 * @param signal Aborts when this chat is left in its turn. Nothing would then lead to what it took.
 */
export async function takeLeft(
  workspace: Workspace,
  exceptIds: readonly (string | undefined)[],
  composer: Draft,
  signal: AbortSignal,
): Promise<void> {
  const [own, prefix] = [workspace.storeOf(USER_RECORDS), prefixOf(workspace)];
  const [marks, locks] = await Promise.all([own.readRecords(prefix), heldLocks()]);
  for (const threadId of marks.keys()) {
    if (exceptIds.includes(threadId) || locks.includes(lockOf(threadId))) continue;
    const shelf = new DraftShelf(workspace, threadId, COMPOSER);
    const isUnlisted = await readSnapshot(workspace.storeOf(threadId)).then(
      isBlank,
      (error: unknown) => {
        if (!hasCode(error, 'locked', 'corrupt')) throw error;
      },
    );
    const saved = isUnlisted ? await shelf.find() : undefined;
    if (signal.aborted) return;
    if (saved) {
      composer.add(saved);
      await composer.flush();
      await shelf.remove(saved);
    }
    // Each tab that typed in that chat has left a draft of its own.
    if (!saved || !(await shelf.find())) await own.erase(prefix + threadId);
    if (saved) return;
  }
}

/** The agent's id is quoted, so that it is no prefix of another's. */
const prefixOf = ({ agentId }: Workspace) => RECORDS.left + JSON.stringify(agentId);

const lockOf = (threadId: string) => `threadkeep:unlisted:${threadId}`;
