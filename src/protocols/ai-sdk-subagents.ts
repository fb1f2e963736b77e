import type { Content, ToolCallContent } from '../model/content.js';
import type { JsonObject } from '../model/json.js';
import { citation, prose } from './decoding.js';
import { asObject, asObjects, asString } from './wire.js';

/** In the AI SDK, a sub-agent is a tool whose output is a `UIMessage`, sent whole as it grows. */
export class Subagents {
  /** The ids of parts that a later output has rewritten. Whoever sends them on empties this. */
  readonly rewritten: string[] = [];
  /** The text, or else the JSON, that each part had when it was last read. */
  readonly #seen = new Map<string, string>();

  /** What is new in a tool's outcome, given as a chunk or as a part of a message. */
  read(call: Pick<ToolCallContent, 'callId' | 'name'>, outcome: JsonObject): Content[] {
    const id = `subagent:${call.callId}`;
    const { role, parts } = asObject(outcome.output);
    if (!this.#seen.has(id) && !(role === 'assistant' && Array.isArray(parts))) return [];
    this.#seen.set(id, '');
    const hasFailed = outcome.errorText !== undefined;
    const made = asObjects(parts).flatMap((part, index) => this.#readPart(`${id}/${index}`, part));
    return [
      {
        type: 'step',
        id,
        name: call.name,
        status: hasFailed ? 'error' : outcome.preliminary ? 'running' : 'done',
        ...(hasFailed && { error: asString(outcome.errorText) }),
        subagent: true,
        parentCallId: call.callId,
      },
      ...made.map((part) => ({ subagentId: id, ...part })),
    ];
  }

  #readPart(id: string, part: JsonObject): Content[] {
    const type = asString(part.type);
    const isProse = type === 'text' || type === 'reasoning';
    const earlier = this.#seen.get(id) ?? '';
    const now = isProse ? asString(part.text) : JSON.stringify(part);
    if (now === earlier) return [];
    this.#seen.set(id, now);
    if (isProse) {
      const goesOn = now.slice(0, earlier.length) === earlier;
      if (!goesOn) this.rewritten.push(id);
      return prose(type, id, now.slice(goesOn ? earlier.length : 0));
    }
    if (type.startsWith('source')) return citation(part, id);
    if (!part.toolCallId) return [];
    const { state, input, output = null, errorText, preliminary } = part;
    // Its own ids may be those of the calls round it.
    const call = { callId: id, name: asString(part.toolName) || type.slice('tool-'.length) };
    const result: Content = {
      type: 'tool-result',
      callId: id,
      result: errorText ?? output,
      ...(state !== 'output-available' && { isError: true }),
      ...(preliminary === true && { preliminary }),
    };
    return [
      {
        type: 'tool-call',
        ...call,
        arguments: input ?? {},
        serverRun: true,
        ...(state === 'input-streaming' && { incomplete: true }),
      },
      ...(asString(state).startsWith('output') ? [result, ...this.read(call, part)] : []),
    ];
  }
}
