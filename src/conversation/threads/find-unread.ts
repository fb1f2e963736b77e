import { loadThreadCode } from '../load-thread-code.js';
import type { OwnerLink } from '../owner-link.js';
import type { Session } from '../session.js';

function linkOf(session: Session): Promise<OwnerLink> {
  return new Promise((resolve) => {
    const check = () => session.link && (stop(), resolve(session.link));
    const stop = session.subscribe(check, 'state');
    check();
  });
}

/**
 * Reads where an unread reply is: in `threadId`, or else in the thread in view, or else the latest.
 * Its turn may be on another branch than the one that this tab shows.
 */
export async function findUnread(session: Session, threadId?: string) {
  const { workspace, unreadMarks: marks } = await linkOf(session);
  const { readSnapshot } = await loadThreadCode();
  if (!threadId) {
    const marked = await marks.read();
    const readiness = await Promise.all(marked.map((id) => marks.isReady(id)));
    const ready = marked.filter((_, index) => readiness[index]);
    threadId = ready.find((id) => id === session.threadId) ?? ready[0];
  }
  if (!threadId) return undefined;
  const snapshot = marks.isStored ? await readSnapshot(workspace.storeOf(threadId)) : undefined;
  return { threadId, turnId: snapshot?.leaf?.id };
}
