import type { Content, ToolCallContent, ToolResultContent } from '../model/content.js';
import type { ChatMessage } from '../model/message.js';
import { NO_RESULT } from '../model/no-result.js';
import type { Work } from './work.js';

export function failure({ callId }: ToolCallContent, reason: string): ToolResultContent {
  return { type: 'tool-result', callId, result: reason, isError: true };
}

/** The message that answers all of the work, settled or not, so that any provider takes it. */
export function closingMessage(work: Work, id: string): ChatMessage {
  const responses = work.approvals.map((request): Content => {
    const { approvalId, echo } = request;
    return {
      ...(work.answers.get(approvalId) ?? {
        type: 'approval-response',
        approvalId,
        approved: false,
        unanswered: true,
      }),
      // A stateful request holds the answer without its question.
      ...(echo && { echo }),
    };
  });
  const results = work.calls.map(
    (call) => work.results.get(call.callId) ?? failure(call, whyNoResult(work, call)),
  );
  return { role: 'tool', id, contents: [...responses, ...results, ...(work.files ?? [])] };
}

function whyNoResult(work: Work, call: ToolCallContent): string {
  if (work.claims.has(call.callId)) return NO_RESULT.interrupted;
  const request = work.approvals.find(({ callId }) => callId === call.callId);
  const answer = request && work.answers.get(request.approvalId);
  const isQuestion = request?.responseSchema;
  if (!request || answer?.approved || (isQuestion && !answer)) return NO_RESULT.cancelled;
  const refusal = isQuestion ? NO_RESULT.declined : NO_RESULT.rejected;
  return answer?.reason ? `${refusal} Their reason: ${answer.reason}` : refusal;
}
