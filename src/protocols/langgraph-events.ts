// A graph's state reaches the page whole after each step, as its nodes' updates, or as a checkpoint.
import type { ChatRequest } from '../model/client.js';
import type { JsonObject } from '../model/json.js';
import { interruptsIn, pauseIn } from './langgraph-checkpoints.js';
import { isQuestion, messagesIn } from './langgraph-messages.js';
import { asObject, asObjects, asString } from './wire.js';

/** The body that asks for the thread's newest checkpoint, in place of a run. */
export const READ_STATE: JsonObject = {};

/**
 * A run's events, with each form of its state as a `values` event, and a breakpoint as an interrupt.
 * One that `isPartial` has only this run's messages, and its other fields are not reduced.
 */
export async function* withStates(
  events: AsyncIterable<JsonObject>,
  request: ChatRequest,
): AsyncGenerator<JsonObject> {
  let pause = pauseIn({});
  let hasValues = false;
  const sent = new Set<unknown>(request.messages.map(({ id }) => id));
  const question = {
    type: 'human',
    id: request.messages.findLast(({ role }) => role === 'user')?.id,
  };
  /** The messages of the graph, and of each subgraph by its path. */
  const lists = new Map<string, Map<unknown, JsonObject>>();
  let unnamed = 0;
  for await (const event of events) {
    const [mode, path = ''] = asString(event.type).split(/(?=\|)(.*)/);
    const { __interrupt__: given, ...data } = asObject(event.data);
    const interrupts = given && { __interrupt__: asObjects(given).length > 0 ? given : [pause] };
    hasValues ||= mode === 'values';
    if (mode === 'metadata') pause = pauseIn({ metadata: data });
    if (event.checkpoint) {
      const asked = interruptsIn(event);
      const __interrupt__ = asked.length > 0 ? asked : [pauseIn(event)];
      yield { type: 'values', data: { ...asObject(event.values), __interrupt__ } };
    } else if (mode === 'values') yield { ...event, data: { ...data, ...interrupts } };
    else if (mode !== 'updates' || hasValues) yield event;
    else {
      const list =
        lists.get(path) ?? new Map<unknown, JsonObject>(path ? [] : [[question.id, question]]);
      const toEvent = (fields?: JsonObject) => ({
        type: `values${path}`,
        data: { ...fields, messages: [...list.values()] },
        isPartial: true,
      });
      if (!lists.has(path) && !path) yield toEvent();
      lists.set(path, list);
      const { __metadata__, ...byNode } = data;
      const updates = Object.values(byNode).flat().map(asObject);
      for (const message of updates.flatMap(addedBy)) {
        const id = asString(message.id) || `${request.turnId}-${unnamed++}`;
        if (message.type === 'remove') list.delete(id);
        else if (!sent.has(id)) list.set(id, { ...message, id });
      }
      yield toEvent({
        ...updates.reduce((all, each) => ({ ...all, ...each }), {}),
        ...asObject(interrupts),
      });
    }
  }
}

/** A node may give one message or the whole thread, and a `role` in place of a `type`. */
function addedBy({ messages }: JsonObject): JsonObject[] {
  const given = messagesIn({ messages: [messages ?? []].flat() }).map((message): JsonObject => ({
    ...(message.role === 'assistant' && { type: 'ai' }),
    ...message,
  }));
  return given.slice(given.findLastIndex(isQuestion) + 1);
}
