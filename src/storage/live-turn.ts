import type { Turn } from '../model/turn.js';
import type { NoticeBody } from './notices.js';
import { reduceTurn } from '../transcript/reducer.js';

/** A thread's open turn, followed by its notices with no gap and no repeat. */
export interface LiveTurn {
  readonly turn?: Turn | undefined;
  /** The number of the next update. Unknown for one read from the journal. */
  readonly seq?: number;
  readonly waitingUntil?: number;
  /** Updates have been missed, so whoever runs the turn must be asked for a snapshot. */
  readonly isBehind?: boolean;
}

/** Gives the same object if the notice changes nothing. */
export function hearLive(live: LiveTurn, notice: NoticeBody): LiveTurn {
  switch (notice.type) {
    case 'snapshot':
      if (notice.turn.id === live.turn?.id && notice.seq === live.seq) return live;
      return { turn: notice.turn, seq: notice.seq };
    case 'ended':
      return { turn: notice.turn };
    case 'waiting':
      return { ...live, waitingUntil: notice.until };
    case 'updates': {
      const { turnId, seq, updates } = notice;
      if (turnId === live.turn?.id && seq === live.seq) {
        return { turn: updates.reduce(reduceTurn, live.turn), seq: seq + updates.length };
      }
      return live.isBehind ? live : { ...live, isBehind: true };
    }
    default:
      return live;
  }
}

/** Takes what storage holds, unless notices have told more. */
export function restoreLive(live: LiveTurn, journaled: Turn | undefined): LiveTurn {
  if (!journaled) return {};
  const knowsMore = live.seq !== undefined || live.turn?.finishReason;
  return journaled.id === live.turn?.id && knowsMore ? live : { turn: journaled, isBehind: true };
}
