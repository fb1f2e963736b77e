import { untilAborted } from '../model/abort.js';
import { hasCode } from '../model/errors.js';
import type { JsonObject } from '../model/json.js';
import type { ChatResponseUpdate } from '../model/message.js';
import { encode } from './ag-ui-request.js';
import { Run } from './ag-ui-run.js';
import { updatesOf, usageOf } from './decoding.js';
import { reportedError } from './failures.js';
import { goingOn, presumeServerRun, workDone } from './going-on.js';
import { applyPatch } from './json-patch.js';
import { isMastra, memoryMark, memoryThread } from './mastra.js';
import { holdPageCalls } from './mastra-page-calls.js';
import type { Exchange, Protocol } from './protocol.js';
import { isBetweenSteps } from './tanstack.js';
import { asNumber, asObjects, asString } from './wire.js';

/** How long a stream that is left open after its run has finished may take to begin another. */
const NEXT_RUN_MS = 3000;

/** The Agent–User Interaction protocol. */
export const agUi: Protocol = {
  carriesContext: true,
  headers: { accept: 'text/event-stream' },
  encode,
  async *decode(events, exchange) {
    const { request } = exchange;
    for (const { contents } of workDone(request)) yield { contents };
    yield* holdPageCalls(presumeServerRun(decode(events, exchange), request), request);
  },
  toEvents: ({ messages, state, ...run }) =>
    messages
      ? [
          { type: 'MESSAGES_SNAPSHOT', messages },
          { type: 'STATE_SNAPSHOT', snapshot: state },
          { ...run, type: 'RUN_FINISHED' },
        ]
      : [],
};

async function* decode(
  events: AsyncIterable<JsonObject>,
  { request, body }: Exchange,
): AsyncGenerator<ChatResponseUpdate> {
  const run = new Run(request);
  const counts: JsonObject[] = [];
  let { state } = request;
  let conversationId = '';
  /** A `RUN_FINISHED` that ends the reply only if no further step follows it. */
  let pause: JsonObject | undefined;
  if (state !== undefined) yield { contents: [], state };
  // At once, since a reply that is stopped never says that it was Mastra's.
  const thread = memoryThread(goingOn(request));
  if (thread) yield { contents: [memoryMark(thread)] };
  for await (const event of acrossRuns(events)) {
    if (beginsMore(event)) pause = undefined;
    switch (event.type) {
      case 'RUN_STARTED':
        conversationId = asString(event.threadId);
        if (conversationId) yield { contents: [], conversationId };
        break;
      case 'STATE_SNAPSHOT':
      case 'STATE_DELTA':
        state = event.delta ? applyPatch(state ?? {}, event.delta) : (event.snapshot ?? state);
        if (state !== undefined) yield { contents: [], state };
        break;
      case 'MESSAGES_SNAPSHOT': {
        const sent = asObjects(body.messages);
        const messages = newMessages(asObjects(event.messages), sent);
        const isBareResume = sent.every(({ role }) => role === 'system');
        yield run.reconcile(isBareResume ? run.ownMessages(messages) : messages);
        break;
      }
      case 'RUN_ERROR':
        throw reportedError(event);
      case 'RUN_FINISHED': {
        conversationId ||= asString(event.threadId);
        counts.push(...asObjects(event.usage));
        const sum = (field: string) =>
          counts.reduce((total, count) => total + (asNumber(count[field]) ?? 0), 0);
        yield {
          contents: isMastra(event) ? [memoryMark(asString(body.threadId))] : [],
          ...(counts.length > 0 && usageOf(sum('inputTokens'), sum('outputTokens'))),
          ...(conversationId && { conversationId }),
        };
        pause = isBetweenSteps(event) ? event : undefined;
        if (!pause) yield run.finish(event);
        break;
      }
      case CUT.type:
        yield { contents: [], finishReason: 'interrupted', error: { code: 'cut-short' } };
        break;
      default:
        yield* updatesOf(run.read(event));
    }
  }
  if (pause) yield run.finish(pause);
}

const beginsMore = ({ type }: JsonObject) => /^RUN_STARTED$|_(START|CHUNK)$/.test(asString(type));

const CUT = { type: 'threadkeep.cut' };

/** The events of every run in a stream, and then `CUT` if one after the first did not finish. */
async function* acrossRuns(events: AsyncIterable<JsonObject>): AsyncGenerator<JsonObject> {
  const iterator = events[Symbol.asyncIterator]();
  let hasFinished = false;
  let patience: AbortSignal | undefined;
  try {
    for (;;) {
      const next = await (patience ? untilAborted(iterator.next(), patience) : iterator.next());
      if (!next || next.done) break;
      const event = next.value;
      if (beginsMore(event)) patience = undefined;
      yield event;
      if (event.type !== 'RUN_FINISHED' || isBetweenSteps(event)) continue;
      hasFinished = true;
      patience = AbortSignal.timeout(NEXT_RUN_MS);
    }
  } catch (error) {
    if (!hasFinished || !hasCode(error, 'cut-short', 'stalled')) throw error;
  } finally {
    // It is not awaited, since it waits for a read that ends only when the connection is closed.
    iterator.return?.().catch(() => undefined);
  }
  if (hasFinished && !patience) yield CUT;
}

/** The messages of a snapshot that come after all that the request held. */
function newMessages(snapshot: JsonObject[], sent: JsonObject[]): JsonObject[] {
  const keyOf = ({ id, toolCallId }: JsonObject) => toolCallId ?? id;
  const known = new Set(sent.map(keyOf));
  return snapshot.slice(
    snapshot.findLastIndex((message) => message.role === 'user' || known.has(keyOf(message))) + 1,
  );
}
