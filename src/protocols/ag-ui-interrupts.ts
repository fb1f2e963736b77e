import {
  contentsOf,
  type ApprovalRequestContent,
  type ApprovalResponseContent,
  type ToolCallContent,
} from '../model/content.js';
import { defined } from '../model/defined.js';
import { ThreadkeepError } from '../model/errors.js';
import { isObject, type JsonObject, type JsonValue } from '../model/json.js';
import type { ChatMessage } from '../model/message.js';
import { echoOf } from './encoding.js';
import { readMastraInterrupt } from './mastra.js';
import { readTanStackInterrupt } from './tanstack.js';
import { asObject, asString } from './wire.js';

export const NAME = 'ag-ui';
/**
 * Begins the id of an approval whose answer is a bare boolean. It is in the id because a stateful
 * request holds the answer without the question.
 */
export const YES_OR_NO = `${NAME}.boolean:`;

/** What a framework says of an interrupt in its own metadata. */
interface Dialect {
  readonly toolName?: JsonValue;
  readonly input?: JsonValue;
  /** In place of `responseSchema`. */
  readonly schema?: JsonValue;
  readonly echo?: JsonObject;
}

/** Whether `{ approved, reason }` is all the answer that a schema needs. */
function isForApproval({ type, properties, required = [] }: JsonObject): boolean {
  const takesApproved = isObject(properties) ? 'approved' in properties : type === 'object';
  return takesApproved && [required].flat().every((key) => key === 'approved');
}

/** An interrupt as an approval or, if it wants more than yes or no, as a question. */
export function toRequest(interrupt: JsonObject, call?: ToolCallContent): ApprovalRequestContent {
  const { reason, metadata, expiresAt } = interrupt;
  const dialect: Dialect = readTanStackInterrupt(interrupt) ?? readMastraInterrupt(interrupt) ?? {};
  const responseSchema = dialect.schema ?? interrupt.responseSchema;
  const callId = asString(interrupt.toolCallId);
  const message = asString(interrupt.message);
  const schema = asObject(responseSchema);
  const isYesOrNo = responseSchema ? schema.type === 'boolean' : reason === 'confirmation';
  const isQuestion = responseSchema
    ? !isYesOrNo && !isForApproval(schema)
    : reason === 'input_required';
  const echo = defined({ ...dialect.echo, expiresAt, isQuestion: isQuestion || undefined });
  return {
    type: 'approval-request',
    approvalId: (isYesOrNo ? YES_OR_NO : '') + asString(interrupt.id),
    name: call?.name ?? asString(dialect.toolName ?? reason),
    arguments: call?.arguments ?? dialect.input ?? asObject(metadata),
    ...(callId && { callId }),
    ...(message && { message }),
    ...(isQuestion && { responseSchema: schema }),
    ...(Object.keys(echo).length > 0 && { echo: { [NAME]: echo } }),
  };
}

/** The answers that a request is to resume with: those since the last reply. */
export function answersIn(messages: readonly ChatMessage[]): ApprovalResponseContent[] {
  const asked = contentsOf(messages, 'approval-request');
  const since = messages.slice(messages.findLastIndex(({ role }) => role === 'assistant') + 1);
  const hasMovedOn = since.at(-1)?.role === 'user';
  return contentsOf(since, 'approval-response').flatMap((answer) => {
    const question = asked.findLast(({ approvalId }) => approvalId === answer.approvalId);
    const echo = echoOf(question ?? answer, NAME) ?? {};
    const hasExpired = Date.parse(asString(echo.expiresAt)) <= Date.now();
    if (hasExpired && answer.approved && !hasMovedOn)
      throw new ThreadkeepError(
        'invalid',
        'The time to answer has run out. Send a message to go on.',
      );
    if (echo.skipsMessages && (hasMovedOn || (echo.isQuestion && !answer.approved))) return [];
    return { ...answer, echo: { [NAME]: { ...echo, hasExpired } } };
  });
}

/** A refusal is an answer like any other, but a question that is declined has no payload that fits. */
export function toResume(response: ApprovalResponseContent): JsonObject {
  const { approvalId: id, approved, reason, value } = response;
  const { isQuestion, hasExpired, isEnveloped } = echoOf(response, NAME) ?? {};
  const isYesOrNo = id.startsWith(YES_OR_NO);
  const interruptId = isYesOrNo ? id.slice(YES_OR_NO.length) : id;
  if (hasExpired || (!approved && isQuestion)) return { interruptId, status: 'cancelled' };
  const decision = isYesOrNo ? approved : { approved, reason };
  const payload = value === undefined ? decision : value;
  return {
    interruptId,
    status: 'resolved',
    payload: isEnveloped ? { approved, payload: value } : payload,
  };
}
