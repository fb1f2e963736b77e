// Nothing from the network is trusted to have its documented shape. These readers give a harmless
// value for a field that is missing, null or of another type.
import { isObject, type JsonObject, type JsonValue } from '../model/json.js';
import { checkLimit, MAX_JSON_DEPTH, MAX_JSON_VALUES } from './limits.js';

export const asObject = (value: unknown): JsonObject => (isObject(value) ? value : {});

export const asObjects = (value: unknown): JsonObject[] =>
  Array.isArray(value) ? value.filter(isObject) : [];

export const asString = (value: unknown): string => (typeof value === 'string' ? value : '');

export const asNumber = (value: unknown): number | undefined =>
  typeof value === 'number' ? value : undefined;

/** A string as it is, and anything else as JSON. */
export const stringify = (value: JsonValue | undefined): string =>
  typeof value === 'string' ? value : JSON.stringify(value ?? null);

/** Gives `undefined` for what is not JSON. */
export function parseJson(text: string): JsonValue | undefined {
  let value;
  try {
    value = JSON.parse(text) as JsonValue;
  } catch {
    return undefined;
  }
  checkShape(value);
  return value;
}

/** Refuses a value that would overflow the stack, or never finish, when it is stored. */
export function checkShape(root: unknown): void {
  let count = 0;
  const visit = (value: unknown, depth: number) => {
    // Long text weighs as many values.
    count += 1 + (asString(value).length >> 6);
    checkLimit(count, MAX_JSON_VALUES, 'values in one piece');
    checkLimit(depth, MAX_JSON_DEPTH, 'levels of nesting');
    if (typeof value !== 'object' || !value) return;
    for (const child of Object.values(value)) visit(child, depth + 1);
  };
  visit(root, 0);
}
