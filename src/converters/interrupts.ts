import { isObject, type JsonObject } from '../model/json.js';
import { asString } from '../protocols/wire.js';
import { invalid } from './rows.js';

/** For a backend that keeps what it waits for apart from its messages. */
export interface PendingInterrupts {
  /** Those that have no answer yet, in the backend's own shape. Each becomes an approval. */
  readonly interrupts?: readonly unknown[] | null | undefined;
}

export function readInterrupts({ interrupts }: PendingInterrupts): JsonObject[] {
  if (!Array.isArray(interrupts ?? [])) throw invalid('The interrupts are not a list.');
  return (interrupts ?? []).map((interrupt, index) => {
    if (isObject(interrupt) && asString(interrupt.id)) return interrupt;
    throw invalid(`Interrupt ${index + 1} has no id.`);
  });
}
