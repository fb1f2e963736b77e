import { Queue } from '../../model/queue.js';
import { later } from '../../model/timers.js';
import { RECORDS } from '../../storage/records.js';
import type { OwnerNotice } from '../owner.js';
import type { Mirror } from './mirror.js';

/** A hindrance is told again this often, for a thread that has come into view since. */
const REPEAT_MS = 1000;

/** Tells a tab what keeps the server's replies from going on. Gives the function that stops that. */
export function watchHindrances(mirror: Mirror, tell: (notice: OwnerNotice) => void): () => void {
  const { site, userId } = mirror.workspace;
  const reads = new Queue();
  const hindered = new Map<string, ReturnType<typeof setTimeout>>();
  let isStopped = false;
  const look = async (threadId: string) => {
    const code = await mirror.readHindrance(threadId);
    clearTimeout(hindered.get(threadId));
    if (isStopped || !(hindered.delete(threadId) || code)) return;
    const repeat = () => check(threadId);
    if (code) hindered.set(threadId, later(REPEAT_MS, repeat));
    tell({ type: 'unsaved', threadId, error: code && { code } });
  };
  // The view says why a thread cannot be read.
  const ignore = () => undefined;
  const check = (threadId: string) => void reads.add(() => look(threadId)).catch(ignore);
  const unlisten = site.bus.listen((notice) => {
    const isOfCopy = notice.type === 'changed' && notice.records?.includes(RECORDS.open);
    if (isOfCopy && notice.threadId) check(notice.threadId);
  }, userId);
  mirror.threadIds().then((threadIds) => threadIds.forEach(check), ignore);
  return () => {
    isStopped = true;
    unlisten();
  };
}
