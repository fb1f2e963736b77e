import { setTimeout as delay } from 'node:timers/promises';
import { readSnapshot } from '../../agent/snapshot.js';
import { hearLive, restoreLive, type LiveTurn } from '../../storage/live-turn.js';
import { textOf } from '../../model/content.js';
import type { FormThread } from './form-thread.js';
import { stepOf, type ThreadState } from './thread-state.js';

const TICK_MS = 40;
/** In ticks: how often storage is read, and proxies are kept awake. */
const POLL = 5;
const HEARTBEAT = 250;

/**
 * The text of a step's reply, piece by piece, until the step is over. An empty piece only keeps
 * the connection open. A run in this process is heard; one elsewhere is read from its journal.
 */
export async function* followStep(
  thread: FormThread,
  state: ThreadState,
  signal: AbortSignal,
): AsyncGenerator<string> {
  const { store } = thread;
  let live: LiveTurn = {};
  let [isHere, hasChanged, sent] = [false, false, ''];
  const unlisten = store.listen((notice) => {
    isHere ||= notice.type === 'snapshot';
    hasChanged ||= notice.type === 'ended' || notice.type === 'changed';
    live = hearLive(live, notice);
  });
  try {
    for (let tick = 0; !signal.aborted; tick++) {
      if (hasChanged || (tick % POLL === 0 && (!isHere || tick % HEARTBEAT === 0))) {
        hasChanged = false;
        const snapshot = await readSnapshot(store);
        if (stepOf(snapshot) !== state.step) return;
        if (!isHere) live = restoreLive(live, snapshot.open);
      }
      if (live.isBehind) store.post({ type: 'catch-up' });
      const text = live.turn && live.turn.id === state.openId ? textOf(live.turn.output) : '';
      // What was sent cannot be taken back, so a retraction shows when the step ends. Half of a
      // surrogate pair waits for its other half.
      const piece = text.startsWith(sent) ? text.slice(sent.length).replace(/\p{Cs}$/u, '') : '';
      sent += piece;
      if (piece || tick % HEARTBEAT === 0) yield piece;
      await delay(TICK_MS);
    }
  } finally {
    unlisten();
  }
}
