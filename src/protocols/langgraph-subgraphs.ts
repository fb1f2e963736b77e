import type { Content, StepContent } from '../model/content.js';
import { defined } from '../model/defined.js';
import type { JsonObject } from '../model/json.js';
import type { ChatResponseUpdate } from '../model/message.js';
import { lastCalls } from './langgraph-messages.js';
import { asObject, asString } from './wire.js';

/** A subgraph is known by its path, such as `tools:<task>`, which is also the id of its step. */
export class Subgraphs {
  readonly #steps = new Map<string, StepContent>();

  /**
   * Begins a subgraph's step, unless it has one.
   *
   * @param messages Those of the graph itself, whose open calls may have begun it.
   * @param task What the subgraph was asked, if that is known.
   */
  begin(path: string, messages: readonly JsonObject[], task?: string): ChatResponseUpdate[] {
    if (this.#steps.has(path)) return [];
    const segments = path.split('|');
    const [node = ''] = segments.pop()!.split(':');
    const parent = segments.join('|');
    const taken = [...this.#steps.values()].map(({ parentCallId }) => parentCallId);
    const open = node === 'tools' && !parent ? lastCalls(messages).open : [];
    // No event names the call, so it is the only one that is open, or the one that holds the task.
    const call = open.find(
      ({ id, args }) =>
        open.length === 1 ||
        (!taken.includes(asString(id)) && Object.values(asObject(args)).includes(task ?? NaN)),
    );
    const step: StepContent = defined({
      type: 'step',
      id: path,
      name: asString(asObject(call?.args).subagent_type ?? call?.name) || node,
      status: 'running',
      subagent: true,
      parentCallId: call && asString(call.id),
      subagentId: parent || undefined,
    });
    const outer = parent ? this.begin(parent, messages) : [];
    this.#steps.set(path, step);
    return [...outer, { messageId: path, contents: [step] }];
  }

  /** The graph has a new state only once all that ran in its last step has ended. */
  *end(messages: readonly JsonObject[]): Generator<ChatResponseUpdate> {
    for (const [path, step] of this.#steps) {
      if (step.status !== 'running') continue;
      const result = messages.findLast(({ tool_call_id: id }) => id && id === step.parentCallId);
      const failure = result?.status === 'error' && { error: asString(result.content) };
      const ended: StepContent = { ...step, status: failure ? 'error' : 'done', ...failure };
      this.#steps.set(path, ended);
      yield { messageId: path, contents: [ended] };
    }
  }
}

/** Parts as a subgraph's own. The page never runs its calls. */
export const madeBy = (subagentId: string, parts: Content[]): Content[] =>
  parts.map((part) => ({
    ...part,
    subagentId,
    ...(part.type === 'tool-call' && { serverRun: true }),
  }));
