// Retry goes on after the tools that a reply had run before it was cut short, since to begin again would run them twice.
import type { ChatRequest } from '../model/client.js';
import { contentsOf, type Content, type ToolCallContent } from '../model/content.js';
import type { ChatMessage, ChatResponseUpdate } from '../model/message.js';
import { isCutShort } from '../model/turn.js';

/** Whether a request repeats one that was cut short, whose steps so far must not be done again. */
export const isRetry = ({ regenerate, replaced }: ChatRequest) =>
  Boolean(regenerate && replaced && isCutShort(replaced));

/** What the reply that is tried again had written, up to its last tool's result. */
export function workDone(request: ChatRequest): ChatMessage[] {
  const output = isRetry(request) ? request.replaced!.output : [];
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

/**
 * A stream does not say who runs a call. One that is not for a tool of the page's counts as the
 * backend's until the reply ends well, so that a reply that is cut short shows that it may have run.
 */
export async function* presumeServerRun(
  updates: AsyncIterable<ChatResponseUpdate>,
  { tools }: ChatRequest,
): AsyncGenerator<ChatResponseUpdate> {
  const presumed = new Map<string, ToolCallContent>();
  for await (const update of updates) {
    for (const key of update.retract ?? []) presumed.delete(key);
    const contents = update.contents.map((part) => {
      if (part.type !== 'tool-call') return part;
      presumed.delete(part.callId);
      const isKnown = part.serverRun || tools.some(({ name }) => name === part.name);
      if (isKnown || part.incomplete) return part;
      presumed.set(part.callId, part);
      return { ...part, serverRun: true };
    });
    if (update.finishReason && !isCutShort(update)) contents.push(...presumed.values());
    yield { ...update, contents };
  }
}
