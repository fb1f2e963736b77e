import type { Content } from '../model/content.js';
import { defined } from '../model/defined.js';
import type { JsonObject } from '../model/json.js';
import type { ChatResponseUpdate, FinishReason } from '../model/message.js';
import { echo, Reply } from './ai-sdk-reply.js';
import { encode, STEP, THINKING, withSendableFiles } from './ai-sdk-request.js';
import { Steps } from './ai-sdk-steps.js';
import { markThinking } from './bound-thinking.js';
import { usageOf } from './decoding.js';
import { reportedError } from './failures.js';
import { goingOn, presumeServerRun, workDone } from './going-on.js';
import { holdPageCalls } from './mastra-page-calls.js';
import type { Protocol } from './protocol.js';
import { below } from './runs.js';
import { asObject, asObjects, asString } from './wire.js';

const FINISH_REASONS: FinishReason[] = ['length', 'tool-calls', 'content-filter', 'interrupted'];

/** The UI message stream of Vercel's AI SDK. */
export const aiSdk: Protocol = {
  carriesContext: true,
  encode,
  async *decode(events, { request }) {
    const [done] = workDone(request);
    if (done) yield defined({ contents: done.contents, messageId: done.id });
    // Its parts must not share ids with those that it goes on from.
    const reply = new Reply(request, done ? `${request.turnId}/` : '');
    const updates = holdPageCalls(presumeServerRun(decode(events, reply), request), request);
    yield* markThinking(updates, withSendableFiles(goingOn(request)), THINKING);
  },
  toEvents,
  runs: {
    locate: ({ threadId }, { endpoint }) => ({ url: below(endpoint, threadId, 'stream').href }),
    stop: ({ threadId }, service) =>
      service.call('POST', below(service.endpoint, threadId, 'stop'), {}),
  },
};

/** Takes a `UIMessage`, or the `{ text }` that `generateText` gives. */
function toEvents({ id, parts, text, finishReason, metadata }: JsonObject): JsonObject[] {
  if (!parts && !text) return [];
  const events = asObjects(parts ?? [{ type: 'text', text }]).flatMap((part): JsonObject[] => {
    const type = asString(part.type);
    if (type === 'text' || type === 'reasoning')
      return [
        { type: `${type}-start` },
        { ...part, id: undefined, type: `${type}-delta`, delta: part.text },
      ];
    if (type === 'step-start') return [{ type: 'start-step' }];
    if (!part.toolCallId) return [part];
    if (part.state === 'input-streaming') return [];
    const { id: approvalId, signature } = asObject(part.approval);
    const call = {
      ...part,
      toolName: part.toolName ?? type.slice('tool-'.length),
      dynamic: type === 'dynamic-tool' || undefined,
    };
    return [
      { ...call, type: 'tool-input-available', providerMetadata: part.callProviderMetadata },
      {
        ...call,
        type: `tool-${asString(part.state).replace('requested', 'request')}`,
        approvalId,
        signature,
      },
    ];
  });
  return [
    { type: 'start', messageId: id },
    ...events,
    { type: 'finish', finishReason, messageMetadata: metadata },
  ];
}

async function* decode(
  events: AsyncIterable<JsonObject>,
  reply: Reply,
): AsyncGenerator<ChatResponseUpdate> {
  let messageId: string | undefined;
  let metadata: JsonObject | undefined;
  const steps = new Steps();
  // Held until the step has something in it, so that a reply with nothing leaves no message.
  let stepMarker: Content[] = [];
  let isOpen = false;
  let hasParts = false;
  for await (const event of events) {
    const { type } = event;
    if (event.messageMetadata) {
      metadata = { ...metadata, ...asObject(event.messageMetadata) };
      const counts = asObject(metadata.totalUsage ?? metadata.usage ?? metadata);
      yield {
        contents: [],
        ...defined({ messageId, metadata }),
        ...usageOf(counts.inputTokens, counts.outputTokens, counts.totalTokens),
      };
    }
    if (type === 'start') {
      messageId ??= asString(event.messageId) || undefined;
    } else if (type === 'start-step') {
      stepMarker = [
        {
          type: 'custom',
          id: `${reply.prefix}step:${steps.start()}`,
          name: STEP,
          data: null,
          ...echo({ messageId }),
        },
      ];
    } else if (type === 'finish-step') {
      steps.finish();
    } else if (type === 'reset-step') {
      yield { contents: [], retract: steps.currentKeys };
    } else if (type === 'finish' || type === 'abort' || (type === 'done' && isOpen)) {
      // A stream written by hand often has no `finish`.
      if (event.finishReason === 'error') throw reportedError({});
      reply.checkApprovals();
      const reason = FINISH_REASONS.find((known) => known === event.finishReason) ?? 'stop';
      yield { contents: [], finishReason: type === 'abort' ? 'interrupted' : reason };
      isOpen = false;
    } else if (event.transient) {
      const name = asString(type).slice('data-'.length);
      yield { contents: [], transient: { name, data: event.data ?? null } };
    } else {
      const contents = reply.read(event);
      if (contents.length === 0) continue;
      isOpen = true;
      steps.add(contents);
      // Metadata that came before there was a message goes with the first parts.
      const label = defined({ messageId, metadata: hasParts ? undefined : metadata });
      hasParts = true;
      const retract = reply.subagents.rewritten.splice(0);
      if (retract.length > 0) yield { contents: [], retract };
      yield { contents: [...stepMarker.splice(0), ...contents], ...label };
    }
  }
  const retract = steps.abandonedKeys;
  if (retract.length > 0) yield { contents: [], retract };
}
