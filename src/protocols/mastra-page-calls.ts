// Mastra reads no result of the page's when it resumes, and its model may or may not call anew. So a
// page's call in the step that paused is set aside, and made afterwards if the model has not.
import type { ChatRequest } from '../model/client.js';
import { contentsOf, type Content, type ToolCallContent } from '../model/content.js';
import type { JsonValue } from '../model/json.js';
import type { ChatResponseUpdate } from '../model/message.js';
import { isCutShort } from '../model/turn.js';
import { weigh } from './bound-thinking.js';
import { echoOf } from './encoding.js';
import { asObjects, asString, stringify } from './wire.js';

const HELD = 'mastra.held-calls';

const isPause = (part: Content) =>
  part.type === 'approval-request' &&
  !!(echoOf(part, 'mastra') ?? echoOf(part, 'ag-ui')?.skipsMessages);

const markOf = (data: JsonValue) => weigh(stringify(data));

function heldFor({ messages }: ChatRequest): ToolCallContent[] {
  const paused = messages.at(-1)?.role === 'tool' ? messages.slice(-2) : [];
  const held = contentsOf(paused, 'custom').find(({ name }) => name === HELD);
  return asObjects(held?.data).map(({ callId, name, input = {} }) => ({
    type: 'tool-call',
    callId: asString(callId),
    name: asString(name),
    arguments: input,
    // Arguments that redaction has changed must not be run.
    ...(echoOf(held, HELD)?.mark !== markOf(held!.data) && { incomplete: true, serverRun: true }),
  }));
}

export async function* holdPageCalls(
  updates: AsyncIterable<ChatResponseUpdate>,
  request: ChatRequest,
): AsyncGenerator<ChatResponseUpdate> {
  let held = heldFor(request);
  const made = new Map<string, ToolCallContent>();
  let hasPaused = false;
  for await (const update of updates) {
    for (const part of update.contents) {
      hasPaused ||= isPause(part);
      if (part.type === 'tool-call' && request.tools.some(({ name }) => name === part.name)) {
        made.set(part.callId, part);
        held = held.filter(({ name }) => name !== part.name);
      } else if ('callId' in part) made.delete(part.callId ?? '');
    }
    if (!update.finishReason || isCutShort(update)) {
      yield update;
      continue;
    }
    const calls = [...held, ...made.values()].filter(({ incomplete }) => !incomplete);
    const data = calls.map(({ callId, name, arguments: input }) => ({ callId, name, input }));
    if (hasPaused && calls.length > 0) {
      const echo = { [HELD]: { mark: markOf(data) } };
      const aside: Content = { type: 'custom', id: HELD, name: HELD, data, echo };
      yield { ...update, contents: [...update.contents, aside] };
      yield { contents: [], retract: [...made.keys()] };
    } else if (held.length > 0) {
      yield { ...update, contents: [...update.contents, ...held], finishReason: 'tool-calls' };
    } else yield update;
  }
}
