import { textOf } from '../../model/content.js';
import { createId } from '../../model/ids.js';
import type { MaybePromise } from '../../model/json.js';
import type { ChatMessage } from '../../model/message.js';
import type { ChatThread } from '../../model/repository.js';
import { isCutShort, messagesOf, type Turn } from '../../model/turn.js';
import { NAMES } from '../../storage/repository/names.js';
import { pendingWork } from '../../transcript/pending.js';
import { titleOf } from '../../transcript/title.js';
import type { OwnerLink } from '../owner-link.js';

/**
 * Gives a title for a thread's first exchange, as it is stored, or nothing to keep the default. It
 * is called in one tab that shows the chat when the answer ends. A name that the visitor gave is
 * never replaced. With `history`, it needs `rename`.
 */
export type MakeTitle = (
  messages: readonly ChatMessage[],
  context: {
    readonly threadId: string;
    /** The title that it has now, which with `history` may be the backend's. */
    readonly title: string | undefined;
    readonly signal: AbortSignal;
  },
) => MaybePromise<string | undefined>;

/** The threads that this page has seen answered, which it need not read again. */
const answered = new Set<string>();

/** Has the host name a thread, if `turnId` is its first answer and nobody has named it. */
export async function nameThread(
  link: OwnerLink,
  threadId: string,
  turnId: string,
  makeTitle: MakeTitle,
): Promise<void> {
  const { workspace } = link;
  const { repository, userId, guard } = workspace;
  const key = JSON.stringify([userId, threadId]);
  if (answered.has(key)) return;
  // Every tab that shows the thread hears of the turn, and one of them gets the slot.
  const lease = await guard.acquire(userId, `threadkeep:title:${threadId}`, createId());
  if (!lease) return;
  const { signal } = lease;
  signal.addEventListener('abort', () => void lease.release());
  try {
    const thread = await repository.getThread(userId, threadId);
    const first = thread?.turns.findIndex(isAnswer) ?? -1;
    if (!thread || first < 0) return;
    answered.add(key);
    if (thread.turns[first]?.id !== turnId || (await isNamed(link, thread))) return;
    // The host's function would most likely send these words with another user's cookies.
    if (!(await workspace.readPresence()).isPresent) return;
    const messages = messagesOf(branchTo(thread.turns, turnId));
    const title = (await makeTitle(messages, { threadId, title: thread.title, signal }))?.trim();
    if (!title || signal.aborted) return;
    const latest = await repository.getThread(userId, threadId);
    if (latest && !(await isNamed(link, latest)))
      await link.execute(threadId, { type: 'rename', title });
  } finally {
    await lease.release();
  }
}

function isAnswer(turn: Turn): boolean {
  const isReply = turn.input.length > 0 && textOf(turn.output) !== '';
  const { calls, approvals } = pendingWork(turn);
  return isReply && !isCutShort(turn) && calls.length + approvals.length === 0;
}

function branchTo(turns: readonly Turn[], turnId: string | null): Turn[] {
  const turn = turns.find(({ id }) => id === turnId);
  return turn ? [...branchTo(turns, turn.parentId), turn] : [];
}

async function isNamed({ chosen, workspace }: OwnerLink, thread: ChatThread): Promise<boolean> {
  const { id, title, turns } = thread;
  // A backend's placeholder, such as “New chat”, looks like any other title.
  if (chosen?.can('list')) return Boolean(await workspace.storeOf(id).readRecord(NAMES.renamed));
  return Boolean(title) && title !== turns.map(({ input }) => titleOf(input)).find(Boolean);
}
