import { withLease } from '../guard/with-lease.js';
import { hasCode } from '../model/errors.js';
import { admit, readLocked, tryAdmit, type GuardedThread } from './admission.js';
import { appendMessages } from './append-messages.js';
import type { LockedCommand } from './commands.js';
import { stageOf } from './next-action.js';
import { readSnapshot } from './snapshot.js';
import { stopThread } from './stop.js';
import { answerApproval, runTools, type FindTool } from './tools.js';

type Named<Type> = Extract<LockedCommand, { type: Type }>;

/** Says whether the command took effect. */
export async function carryOut(
  thread: GuardedThread,
  command: LockedCommand,
  findTool: FindTool = () => undefined,
): Promise<boolean> {
  switch (command.type) {
    case 'withdraw':
      return withdraw(thread, command);
    case 'append-now':
      return appendNow(thread, command);
    case 'run-tools':
      return runTools(thread, command.turnId, findTool);
    case 'recover':
      return recover(thread, command);
    case 'answer':
      return answerApproval(thread, command);
    case 'stop':
      await stopThread(thread, command.anchor);
      return true;
    case 'stop-all':
      await (await thread.guard.cancelAndAcquireUser(thread.store.ref.userId)).release();
      thread.store.site.bus.post({ type: 'halted', userId: thread.store.ref.userId });
      return true;
  }
}

async function withdraw(thread: GuardedThread, { name, turnId }: Named<'withdraw'>) {
  const { store } = thread;
  // The lock keeps it from being sent meanwhile. So does another turn that holds the lock.
  const lease = await admitUnlessBusy(thread);
  try {
    // A page in memory holds the lock with no turn open on the disk, and may be sending this one.
    const { queued } = await readSnapshot(store, { leafId: null });
    if (!lease && queued.some((message) => message.name === name && message.isTaken)) return false;
    await store.erase(name);
    return !(await readSnapshot(store, { leafId: null, soughtId: turnId })).hasSought;
  } finally {
    await lease?.release();
  }
}

async function appendNow(thread: GuardedThread, command: Named<'append-now'>) {
  const { messages, anchor, stage, isNews } = command;
  const lease = await admitUnlessBusy(thread);
  if (!lease) return false;
  return withLease(lease, async () => {
    const snapshot = await readLocked(thread, { anchor });
    if (stageOf(snapshot) !== stage) return false;
    await appendMessages(thread, snapshot, messages, isNews);
    return true;
  });
}

/** Watchers try the lock rather than queue for it: a frozen tab that got it would never let go. */
async function recover(thread: GuardedThread, { isKept }: Named<'recover'>): Promise<boolean> {
  const lease = await tryAdmit(thread);
  if (lease) await withLease(lease, async () => isKept || readLocked(thread));
  return lease !== null;
}

function admitUnlessBusy(thread: GuardedThread) {
  return admit(thread).catch((error: unknown) => {
    if (!hasCode(error, 'busy')) throw error;
  });
}
