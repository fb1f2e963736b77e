import { contentsOf, type Content } from '../model/content.js';
import type { ChatMessage } from '../model/message.js';
import { isCutShort, type Turn } from '../model/turn.js';
import { NO_RESULT } from '../model/no-result.js';

/** A provider takes no result but its own for a tool that it runs itself. */
const isProviders = ({ echo = {} }: Content) =>
  'anthropic' in echo || JSON.stringify(echo).includes('"providerExecuted":true');

/**
 * A turn that was cut short, with a result for each call that its backend may have been running.
 * A model that is told nothing of such a call makes it again.
 *
 * @param earlier Messages that hold the approvals which the turn answers.
 */
export function withLostResults(turn: Turn, earlier: readonly ChatMessage[]): Turn {
  if (!isCutShort(turn)) return turn;
  const { input, output } = turn;
  // An approval that the backend refused, or never got, can be given again.
  const isTaken = turn.finishReason !== 'error' || turn.error?.code === 'stalled';
  const approved = contentsOf(isTaken ? input : [], 'approval-response').flatMap(
    ({ approvalId, approved }) =>
      contentsOf(approved ? earlier : [], 'approval-request').findLast(
        (asked) => asked.approvalId === approvalId && !asked.pageTool,
      ) ?? [],
  );
  const known = [
    ...contentsOf(output, 'tool-result').filter(({ preliminary }) => !preliminary),
    ...contentsOf(output, 'approval-request'),
  ].map(({ callId }) => callId);
  const begun = contentsOf(output, 'tool-call').filter(
    (call) => call.serverRun && !call.incomplete && !call.subagentId,
  );
  const lost = [...approved, ...begun].flatMap((part) => (!isProviders(part) && part.callId) || []);
  const contents = [...new Set(lost)]
    .filter((callId) => !known.includes(callId))
    .map((callId): Content => {
      return { type: 'tool-result', callId, result: NO_RESULT.interrupted, isError: true };
    });
  return contents[0] ? { ...turn, output: [...output, { role: 'assistant', contents }] } : turn;
}
