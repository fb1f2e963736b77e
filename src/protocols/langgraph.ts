import { textOf, type Content } from '../model/content.js';
import type { JsonObject } from '../model/json.js';
import type { ChatResponseUpdate } from '../model/message.js';
import { messagesIn, partsOf, toApproval } from './langgraph-messages.js';
import { route } from './langgraph-request.js';
import { runs } from './langgraph-threads.js';
import type { Exchange, Protocol } from './protocol.js';
import { asObject, asObjects, asString } from './wire.js';

/** A run on a LangGraph server. */
export const langGraph: Protocol = {
  carriesContext: true,
  encode: ({ model = 'agent' }) => ({
    assistant_id: model,
    stream_mode: ['messages-tuple', 'values'],
    // A run that waited for another would start from a state that its input was not made for.
    multitask_strategy: 'reject',
  }),
  route,
  toEvent: (type, data) => ({ type, data }),
  decode,
  runs,
  keepsThread: true,
};

/** The type is `ai`, or `AIMessageChunk` in Python. */
const isModels = ({ type }: JsonObject) => /^ai/i.test(asString(type));

const textIn = (message: JsonObject) => textOf([{ contents: partsOf(message) }]);

/**
 * Tokens are shown as they come, from any model that the graph calls. The state that follows each
 * step is the truth: it adds calls, results and what was not streamed, and takes back what it lacks.
 */
async function* decode(
  events: AsyncIterable<JsonObject>,
  { request }: Exchange,
): AsyncGenerator<ChatResponseUpdate> {
  /** The text so far of each message that is shown. */
  const said = new Map<string, string>();
  /** The ids of the messages that are no part of this reply. */
  let known: unknown[] | undefined;
  let messages: JsonObject[] = [];
  let isWhole = false;
  for await (const { type, data } of events) {
    const { messages: given, __interrupt__: interrupts, ...state } = asObject(data);
    const [chunk = {}] = asObjects(data);
    if (type === 'end') {
      isWhole &&= (state.status ?? 'success') === 'success';
      break;
    }
    // Only a `messages` event is a list. Its name may go on with a subgraph's path.
    if (isModels(chunk)) {
      const messageId = asString(chunk.id);
      said.set(messageId, (said.get(messageId) ?? '') + textIn(chunk));
      yield { messageId, contents: partsOf({ ...chunk, tool_calls: [] }) };
    }
    if (type !== 'values') continue;
    isWhole = true;
    if (given) {
      messages = messagesIn(data);
      // A device that joins late has one turn for all that followed the question, interrupts or not.
      const start =
        request.messages.at(-1)?.role === 'user'
          ? messages.findLastIndex(({ type }) => type === 'human') + 1
          : undefined;
      known ??= messages.slice(0, start).map(({ id }) => id);
      const retract = [...said.keys()].filter(
        (id) =>
          !messages.some((message) => message.id === id && textIn(message) === said.get(id)) &&
          said.delete(id),
      );
      yield { contents: [], state, retract };
      for (const message of messages) {
        const messageId = asString(message.id);
        const role = message.tool_call_id ? 'tool' : 'assistant';
        if (known.includes(message.id) || (role !== 'tool' && !isModels(message))) continue;
        const contents = partsOf(message).flatMap((part): Content | [] => {
          if (part.type !== 'tool-call') return said.has(messageId) ? [] : part;
          return { ...part, serverRun: !request.tools.some(({ name }) => name === part.name) };
        });
        said.set(messageId, textIn(message));
        yield { messageId, role, contents };
      }
    }
    for (const interrupt of asObjects(interrupts))
      yield { messageId: asString(interrupt.id), contents: [toApproval(interrupt, messages)] };
  }
  yield { contents: [], finishReason: isWhole ? 'stop' : 'interrupted' };
}
