// Where TanStack AI departs from AG-UI. See `activities/chat/index.ts` in `@tanstack/ai`.
import type { JsonObject } from '../model/json.js';
import { asObject, asObjects } from './wire.js';

export const isTanStack = (event: JsonObject) => !!asObject(event.metadata).tanstack;

/** It sends `RUN_FINISHED` after each call to the model, and then runs that call's tools. */
export const isBetweenSteps = ({ metadata, outcome }: JsonObject) =>
  !outcome && asObject(asObject(metadata).tanstack).finishReason === 'tool_calls';

/** It reports a call to a page's tool as an interrupt, though a plain result answers it. */
export const isPageCall = ({ reason }: JsonObject) => reason === 'tanstack:client_tool_execution';

/** What one of its interrupts is for, and how the answer has to be given. */
export function readTanStackInterrupt({ metadata, responseSchema }: JsonObject) {
  const { toolName, input, 'tanstack:interruptBinding': binding } = asObject(metadata);
  if (!binding) return undefined;
  const { kind, interruptedRunId: parentRunId } = asObject(binding);
  if (kind !== 'tool-approval') return { toolName, input, echo: { parentRunId } };
  // The first choice is to approve, which takes a `payload` if the tool has an `approvalSchema`.
  const [approval] = asObjects(asObject(responseSchema).oneOf);
  const { payload } = asObject(approval?.properties);
  const schema = payload ?? { type: 'object' };
  return { toolName, input, schema, echo: { parentRunId, isEnveloped: true } };
}
