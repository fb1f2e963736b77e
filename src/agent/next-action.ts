import { hasFailed, type Turn } from '../model/turn.js';
import { openWorkOf, type QueuedMessage, type ThreadSnapshot } from './snapshot.js';
import { callsToRun, isOurs, isUndecided, needsPage, originOf, type HasTool } from './work.js';

export type NextAction =
  /** A turn is open. If its lock is free, its run has died. */
  | { readonly type: 'recover' }
  /** The leaf has calls that can be run here. */
  | { readonly type: 'run-tools'; readonly leaf: Turn }
  /** The leaf's calls have all been started or refused, so the model is to hear of them. */
  | { readonly type: 'continue'; readonly leaf: Turn }
  | { readonly type: 'send-queued'; readonly message: QueuedMessage }
  /** The leaf waits for the visitor's answer, or for a page that has a tool. */
  | { readonly type: 'await-input' }
  | { readonly type: 'rest' };

/** What a snapshot's branch needs next. Pages and servers both go by this, to act and to show. */
export function nextAction(snapshot: ThreadSnapshot, hasTool: HasTool): NextAction {
  const { open, leaf, queued } = snapshot;
  if (open) return { type: 'recover' };
  const pending = openWorkOf(snapshot);
  const work = pending && isOurs(pending) ? pending : undefined;
  if (leaf && work && !isUndecided(work)) {
    const calls = callsToRun(work);
    if (calls.length === 0) return { type: 'continue', leaf };
    const canRun = calls.some(
      (call) => hasTool(call.name, originOf(work, call)) || !needsPage(work, call),
    );
    return canRun ? { type: 'run-tools', leaf } : { type: 'await-input' };
  }
  // A queue waits at a question or a failure, unless the visitor has written since seeing it.
  const isSeen = queued.some(({ afterId }) => afterId === leaf?.id);
  const [message] = queued;
  if (message && (isSeen || !(work || (leaf && hasFailed(leaf)))))
    return { type: 'send-queued', message };
  return { type: work ? 'await-input' : 'rest' };
}

/** Whether an action is part of a reply that is under way. */
export function isAnswering({ type }: NextAction): boolean {
  return type === 'recover' || type === 'run-tools' || type === 'continue';
}

/** Changes with each step that a branch takes, so that a tool loop that has stalled can be told. */
export function stageOf({ leaf, work }: ThreadSnapshot): string {
  return [leaf?.id, work?.answers.size, work?.claims.size, work?.results.size].join();
}
