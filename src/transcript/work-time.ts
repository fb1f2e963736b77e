import type { Content } from '../model/content.js';
import type { Turn, TurnUpdate } from '../model/turn.js';

/** An update that bears a time cannot be joined to the one before it, so few of them do. */
const PRECISION_MS = 250;

const isWork = ({ type, subagentId }: Content) =>
  !!subagentId || ['reasoning', 'step', 'tool-call', 'tool-result'].includes(type);

/** Notes the time on an update that is work, or that ends it. */
export function withWorkTime(turn: Turn, update: TurnUpdate, now: number): TurnUpdate {
  if (now - (turn.workEndedAt ?? 0) < PRECISION_MS) return update;
  const last = turn.output.at(-1)?.contents.at(-1);
  const isWorking = last ? isWork(last) : turn.input.some(({ role }) => role === 'tool');
  return isWorking || update.contents.some(isWork) ? { ...update, workEndedAt: now } : update;
}

/** How long the turns of one answer took over their work, if that was noted. */
export function workedMs(turns: readonly Turn[]): number | undefined {
  const end = turns.findLast(({ workEndedAt }) => workEndedAt)?.workEndedAt;
  return end && Math.max(0, end - turns[0]!.at);
}
