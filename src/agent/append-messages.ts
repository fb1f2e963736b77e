import { createId } from '../model/ids.js';
import type { ChatMessage, TurnOutcome } from '../model/message.js';
import { messagesOf } from '../model/turn.js';
import { RECORDS } from '../storage/records.js';
import { toTurns } from '../transcript/turns.js';
import { toUpdate } from '../transcript/updates.js';
import type { GuardedThread } from './admission.js';
import { inheritedState } from './agent-state.js';
import { completeInput } from './input.js';
import { describeThread } from './open-turn.js';
import type { ThreadSnapshot } from './snapshot.js';
import { workPrefix } from './work.js';

/**
 * Under the lock: adds finished messages to the end of a snapshot's branch. A message whose id the
 * thread already holds, on any branch, is left out.
 */
export async function appendMessages(
  { store, agentId }: GuardedThread,
  snapshot: ThreadSnapshot,
  messages: readonly ChatMessage[],
  isNews = false,
): Promise<void> {
  const stored = await store.readTurns();
  const known = new Set(messagesOf(stored).map(({ id }) => id));
  const fresh = messages
    .map((message) => ({ ...message, id: message.id ?? createId() }))
    .filter(({ id }) => !known.has(id) && known.add(id));
  if (fresh.length === 0) return;

  const { row, epoch, leaf } = snapshot;
  const parentId = leaf?.id ?? null;
  const first = Math.max(Date.now(), (stored.at(-1)?.at ?? 0) + 1);
  const turns = toTurns(fresh.map(toUpdate), createId);
  const inherited = inheritedState(leaf, snapshot.stateEdits);
  const entries = await Promise.all(
    turns.map(async (turn, index) => {
      const opening = { turnId: turn.id, parentId, input: turn.input };
      const { input } = index === 0 ? await completeInput(store, snapshot, opening) : turn;
      const place = { parentId: turn.parentId ?? parentId, at: first + index };
      // Nobody was asked to answer a question that is only appended, so no reply to it has ended.
      const outcome: TurnOutcome = turn.output.length > 0 ? { finishReason: 'stop' } : {};
      return store.turnEntry(epoch, { ...inherited, ...turn, ...place, ...outcome, input });
    }),
  );
  const asked = entries[turns.findIndex(({ input }) => input.length > 0)];
  const isUnread = isNews && fresh.some(({ role }) => role === 'assistant');
  await store.write([
    ...store.beginning(row, agentId),
    ...(asked ? await describeThread(store, snapshot, asked) : []),
    ...(leaf ? [store.erasure(workPrefix(leaf.id))] : []),
    ...entries,
    ...(isUnread ? [await store.bookmarkEntry(epoch, RECORDS.unread, agentId)] : []),
  ]);
  store.post({ type: 'changed' });
  store.post({ type: 'appended', agentId, messages: fresh });
}
