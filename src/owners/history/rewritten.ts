// A pull rewrites the cache to match the backend: it joins the turns of a tool loop into one, and
// drops those that the backend has removed. That can happen while a message is on its way.
import type { Opening } from '../../agent/commands.js';
import { readSnapshot } from '../../agent/snapshot.js';
import { hasCode } from '../../model/errors.js';
import type { ThreadStore } from '../../storage/thread-store.js';

/** Sends an opening, and again from its new place if the turn before it has been rewritten. */
export async function sendInPlace(
  store: ThreadStore,
  opening: Opening,
  send: (opening: Opening) => Promise<boolean>,
): Promise<boolean> {
  try {
    return await send(opening);
  } catch (error) {
    // A tool loop goes on only from the turn that called the tools.
    const placed =
      hasCode(error, 'deleted') && !opening.isUnasked && (await placeAnew(store, opening));
    if (!placed || placed.parentId === opening.parentId) throw error;
    return sendInPlace(store, placed, send);
  }
}

/** Gives nothing if the thread, or the turn to be replaced, has gone. */
async function placeAnew(store: ThreadStore, opening: Opening): Promise<Opening | undefined> {
  const { replacesId, regenerate, input } = opening;
  if (replacesId === undefined) {
    const { row, leaf } = await readSnapshot(store);
    return row && !row.buried ? { ...opening, parentId: leaf?.id ?? null } : undefined;
  }
  const [turn] = await store.readBranch(replacesId, 1);
  return turn && { ...opening, parentId: turn.parentId, input: regenerate ? turn.input : input };
}
