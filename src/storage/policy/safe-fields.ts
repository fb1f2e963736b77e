// What redaction does not treat as plain content. A field or a type of part that is not listed here
// is masked, so one that is added later is safe from the start.
import type { Content } from '../../model/content.js';

const OUTCOME = ['conversationId', 'finishReason', 'workEndedAt'];

/** The three lists are masked message by message. `value` is the kit's own bookkeeping. */
export const SAFE_IN_BODY = [...OUTCOME, 'input', 'output', 'updates', 'value'];

/** In a message or an update. `contents` is masked part by part. */
export const SAFE_IN_MESSAGE = [
  ...OUTCOME,
  'role',
  'id',
  'messageId',
  'retract',
  'place',
  'contents',
];

/** Within the objects that say how a turn ended. */
export const SAFE_WITHIN = new Map([
  ['error', ['code', 'status', 'retryAt']],
  ['omitted', ['throughId']],
  ['usage', ['inputTokens', 'outputTokens', 'totalTokens']],
]);

/** `text` and `blob` are masked in their own ways. */
const SAFE_IN_PART = new Map<string, readonly string[]>(
  Object.entries({
    text: ['text'],
    reasoning: ['text'],
    data: ['blob', 'resultOf'],
    // The signature in a file's URL looks like a secret, and a mask would break it.
    uri: ['url', 'mediaType', 'resultOf'],
    'tool-call': ['callId', 'name'],
    'tool-result': ['callId'],
    'approval-request': ['approvalId', 'callId', 'name'],
    'approval-response': ['approvalId'],
    step: ['status', 'parentCallId'],
    citation: ['range'],
    custom: ['name'],
  } satisfies Partial<Record<Content['type'], string[]>>),
);

/** An `echo` cannot be changed, so it is kept whole or dropped. */
export function safeIn(part: Content): readonly string[] {
  // The host wrote its own tool's form. A backend's may be filled in for the visitor.
  const isHosts = part.type === 'approval-request' && part.pageTool;
  return [
    ...['type', 'id', 'echo', 'subagentId'],
    ...(SAFE_IN_PART.get(part.type) ?? []),
    ...(isHosts ? ['responseSchema', 'labels'] : []),
  ];
}
