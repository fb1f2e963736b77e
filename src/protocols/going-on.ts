// Retry goes on after the tools that a failed reply had run, since to begin again would run them twice.
import type { ChatRequest } from '../model/client.js';
import { contentsOf, type Content } from '../model/content.js';
import type { ChatMessage } from '../model/message.js';

/** What the reply that is tried again had written, up to its last tool's result. */
export function workDone({ regenerate, replaced }: ChatRequest): ChatMessage[] {
  const { output = [], finishReason } = replaced ?? {};
  if (!regenerate || (finishReason !== 'error' && finishReason !== 'interrupted')) return [];
  const results = contentsOf(output, 'tool-result').filter(({ preliminary }) => !preliminary);
  const settled = new Set(results.map(({ callId }) => callId));
  const parts = output.flatMap(({ contents }) => contents);
  const end = parts.findLastIndex(
    (part) => !part.subagentId && (results.some((each) => each === part) || 'resultOf' in part),
  );
  const isWhole = (part: Content) =>
    !('approvalId' in part) && (!('callId' in part) || settled.has(part.callId));
  const contents = parts.slice(0, end + 1).filter(isWhole);
  return end < 0 ? [] : [{ id: output[0]?.id, role: 'assistant', contents }];
}

/** The request with that work at its end, as if the reply had only paused there. */
export function goingOn(request: ChatRequest): ChatRequest {
  const [done] = workDone(request);
  if (!done) return request;
  const contents = done.contents.filter((part) => !part.subagentId && part.type !== 'step');
  const message = { ...done, id: done.id ?? `${request.turnId}-done`, contents };
  return { ...request, regenerate: false, messages: [...request.messages, message] };
}
