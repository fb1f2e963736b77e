import { contentsOf, type Content } from '../model/content.js';
import type { ChatRequest } from '../model/client.js';
import type { JsonObject } from '../model/json.js';
import type { ChatResponseUpdate } from '../model/message.js';
import { ArrivingCalls, type DraftCall } from './decoding.js';
import { isRetry } from './going-on.js';
import { READ_STATE, withStates } from './langgraph-events.js';
import {
  isQuestion,
  mediaOf,
  messagesIn,
  partsOf,
  sourcesOf,
  textIn,
  toApproval,
  trimmedFrom,
} from './langgraph-messages.js';
import { route } from './langgraph-request.js';
import { madeBy, Subgraphs } from './langgraph-subgraphs.js';
import { runs } from './langgraph-threads.js';
import type { Exchange, Protocol } from './protocol.js';
import { asObject, asObjects, asString } from './wire.js';

/** A run on a LangGraph server. */
export const langGraph: Protocol = {
  carriesContext: true,
  encode: ({ model = 'agent' }) => ({
    assistant_id: model,
    stream_mode: ['messages-tuple', 'values'],
    stream_subgraphs: true,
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

/** A subgraph that a tool runs is a sub-agent from the start. */
const isInTool = (path: string) => /(^|\|)tools:/.test(path);

/** The calls that have been streamed, until some state has them whole. */
class StreamedCalls {
  readonly #arriving = new ArrivingCalls();
  /** By message and index, since only the first chunk of a call has its id. */
  readonly #drafts = new Map<string, DraftCall>();

  read(chunk: JsonObject): Content[] {
    return asObjects(chunk.tool_call_chunks).flatMap(({ id, name, args, index }) => {
      const key = JSON.stringify([chunk.id, index ?? id]);
      const earlier = this.#drafts.get(key);
      if (earlier && (!id || id === earlier.callId)) return this.#arriving.add(earlier, args);
      if (!id) return [];
      const draft = { callId: asString(id), name: asString(name), json: asString(args) };
      this.#drafts.set(key, draft);
      return this.#arriving.begin(draft);
    });
  }

  settle({ tool_calls }: JsonObject): void {
    for (const [key, { callId }] of this.#drafts)
      if (asObjects(tool_calls).some(({ id }) => id === callId)) this.#drafts.delete(key);
  }

  /** The ids of those that the graph did not keep, such as a call that stood for an answer's form. */
  abandoned(messages: readonly JsonObject[]): string[] {
    for (const message of messages) this.settle(message);
    const ids = [...this.#drafts.values()].map(({ callId }) => callId);
    this.#drafts.clear();
    return ids;
  }
}

/** The ids of those messages of a run's first state that are no part of its reply. */
function knownIn(messages: readonly JsonObject[], request: ChatRequest) {
  const [sent, retry] = [request.messages, isRetry(request)];
  // A device that joins late has one turn for all that followed the question, interrupts or not.
  const start =
    retry || sent.at(-1)?.role === 'user' ? messages.findLastIndex(isQuestion) : Infinity;
  const shown = new Set<unknown>([
    ...sent.map(({ id }) => id),
    ...contentsOf(retry ? sent : [], 'tool-result').map(({ callId }) => callId),
  ]);
  return messages
    .filter(({ id, tool_call_id }, index) => index <= start || shown.has(tool_call_id ?? id))
    .map(({ id }) => id);
}

/**
 * Tokens are shown as they come, from any model that the graph calls. The state that follows each
 * step is the truth: it adds calls, results and what was not streamed, and takes back what it lacks.
 */
async function* decode(
  events: AsyncIterable<JsonObject>,
  { request, send }: Exchange,
): AsyncGenerator<ChatResponseUpdate> {
  /** The text so far of each message that is shown. */
  const said = new Map<string, string>();
  /** The ids of the messages that are no part of this reply. */
  let known: unknown[] | undefined;
  let messages: JsonObject[] = [];
  let isWhole = false;
  const subgraphs = new Subgraphs();
  const calls = new StreamedCalls();
  /** The messages that subgraphs have shown as their own. */
  const delegated = new Set<string>();
  /** What subgraphs that are nodes have said. It is the answer if the graph's state takes it. */
  const offered = new Map<string, ChatResponseUpdate>();
  const pictured = new Set<string>();
  let isStateStale = false;
  for await (const { type, data, isPartial } of withStates(events, request)) {
    const { messages: given, __interrupt__: interrupts, ...state } = asObject(data);
    const [chunk = {}, origin = {}] = asObjects(data);
    if (type === 'end') {
      isWhole &&= (state.status ?? 'success') === 'success';
      break;
    }
    // Only a `messages` event is a list. Its name may go on with a subgraph's path.
    if (isModels(chunk) && !known?.includes(chunk.id) && origin.lc_source !== 'summarization') {
      const messageId = asString(chunk.id);
      const path = asString(origin.langgraph_checkpoint_ns).split('|').slice(0, -1).join('|');
      const contents = [...partsOf({ ...chunk, tool_calls: [] }), ...calls.read(chunk)];
      if (isInTool(path)) {
        yield* subgraphs.begin(path, messages);
        delegated.add(messageId);
        yield { messageId, contents: madeBy(path, contents) };
      } else {
        said.set(messageId, (said.get(messageId) ?? '') + textIn(chunk));
        yield { messageId, contents };
      }
    }
    const path = /^values\|(.+)/.exec(asString(type))?.[1];
    if (path) {
      const inner = messagesIn(data);
      const outer = new Set(messages.map(({ id }) => id));
      const task = inner.findLast(({ type }) => type === 'human');
      yield* subgraphs.begin(path, messages, task && textIn(task));
      for (const message of inner) {
        const messageId = asString(message.id);
        if (outer.has(message.id) || !(message.tool_call_id || isModels(message))) continue;
        if (offered.has(messageId)) continue;
        const parts = partsOf(message).filter(
          (part) => !('text' in part && delegated.has(messageId)),
        );
        const update = { messageId, contents: madeBy(path, parts) };
        calls.settle(message);
        offered.set(messageId, isInTool(path) ? { contents: [] } : update);
        if (isInTool(path)) yield update;
      }
    }
    if (type !== 'values') continue;
    isWhole = true;
    if (given) {
      // What a graph drops to shorten its context has still been said.
      for (const { id } of trimmedFrom(messages, messagesIn(data))) said.delete(asString(id));
      messages = messagesIn(data);
      known ??= knownIn(messages, request);
      isStateStale ||= Boolean(isPartial) && Object.keys(state).length > 0;
      const retract = [...said.keys()].filter(
        (id) =>
          !messages.some((message) => message.id === id && textIn(message) === said.get(id)) &&
          said.delete(id),
      );
      retract.push(...calls.abandoned(messages));
      yield { contents: [], retract, ...(!isPartial && { state }) };
      for (const [id, update] of offered) {
        if (update.contents.length > 0 && !messages.some((message) => message.id === id))
          yield update;
        offered.set(id, { contents: [] });
      }
      if (!interrupts) yield* subgraphs.end(messages);
      for (const message of messages) {
        const messageId = asString(message.id);
        const role = message.tool_call_id ? 'tool' : 'assistant';
        if (known.includes(message.id) || (role !== 'tool' && !isModels(message))) continue;
        const contents = partsOf(message).flatMap((part): Content | [] => {
          if (part.type !== 'tool-call') return said.has(messageId) ? [] : part;
          return { ...part, serverRun: !request.tools.some(({ name }) => name === part.name) };
        });
        said.set(messageId, textIn(message));
        if (role === 'assistant' && !pictured.has(messageId)) contents.push(...mediaOf(message));
        pictured.add(messageId);
        yield { messageId, role, contents: [...contents, ...sourcesOf(message)] };
      }
    }
    for (const interrupt of asObjects(interrupts))
      yield { messageId: asString(interrupt.id), contents: [toApproval(interrupt, messages)] };
  }
  yield { contents: [], finishReason: isWhole ? 'stop' : 'interrupted' };
  // Only the server has the reducers that make a state of its updates.
  for await (const { values } of isStateStale ? send(READ_STATE) : []) {
    const { messages, ...state } = asObject(values);
    if (values) yield { contents: [], state };
  }
}
