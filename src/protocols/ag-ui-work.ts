import type { Content, StepContent } from '../model/content.js';
import { defined } from '../model/defined.js';
import type { JsonObject } from '../model/json.js';
import { asObject, asString } from './wire.js';

/** The steps and sub-agents of one run. */
export class Steps {
  readonly #running = new Map<string, StepContent>();
  #count = 0;

  read(event: JsonObject): Content[] {
    const [kind, change] = asString(event.type).split('_');
    const runId = asString(event.subagentRunId);
    const isSubagent = kind === 'SUBAGENT';
    const key = JSON.stringify([runId, isSubagent || event.stepName]);
    const earlier = this.#running.get(key);
    if (change === 'STARTED') {
      const step: StepContent = defined({
        type: 'step',
        id: isSubagent ? runId : (earlier?.id ?? `step:${this.#count++}`),
        name: asString(event.stepName ?? event.name),
        status: 'running',
        subagent: isSubagent || undefined,
        parentCallId: asString(event.parentToolCallId) || undefined,
        subagentId: asString(isSubagent ? event.parentSubagentRunId : runId) || undefined,
      });
      this.#running.set(key, step);
      return [step];
    }
    this.#running.delete(key);
    // One that waits for the visitor has not done its work.
    if (!earlier || asObject(event.outcome).type === 'suspended') return [];
    const failure = change === 'ERROR' && { error: asString(event.message) };
    return [{ ...earlier, status: failure ? 'error' : 'done', ...failure }];
  }
}
