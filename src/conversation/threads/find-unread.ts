import { readSnapshot } from '../../agent/snapshot.js';
import { ownStoreOf } from '../open-storage.js';
import type { OwnerLink } from '../owner-link.js';
import type { Session } from '../session.js';
import { StoredMarks, TabMarks } from './unread-marks.js';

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
  const { workspace } = await linkOf(session);
  const isHosts = ownStoreOf(workspace.opened);
  if (!threadId) {
    const marks = new (isHosts ? TabMarks : StoredMarks)(workspace);
    const marked = await marks.read();
    const readiness = await Promise.all(marked.map((id) => marks.isReady(id)));
    const ready = marked.filter((_, index) => readiness[index]);
    threadId = ready.find((id) => id === session.threadId) ?? ready[0];
  }
  if (!threadId) return undefined;
  const snapshot = isHosts ? undefined : await readSnapshot(workspace.storeOf(threadId));
  return { threadId, turnId: snapshot?.leaf?.id };
}
