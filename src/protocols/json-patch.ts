import {
  immutableJSONPatch,
  parseJSONPointer,
  type JSONPatchDocument,
  type JSONPatchOperation,
} from 'immutable-json-patch';
import { hasCode } from '../model/errors.js';
import type { JsonValue } from '../model/json.js';
import { asObjects, checkShape } from './wire.js';

/** Applies a JSON Patch whole, or, if any step is invalid, not at all. */
export function applyPatch(document: JsonValue, patch: unknown): JsonValue {
  try {
    const steps = asObjects(patch) as unknown as JSONPatchDocument;
    const patched = immutableJSONPatch<JsonValue>(document, steps, {
      before: checkStep,
      // Each copy can double the document.
      after: (result, { op }) => void (op === 'copy' && checkShape(result)),
    });
    checkShape(patched);
    return patched;
  } catch (error) {
    if (hasCode(error, 'too-large')) throw error;
    return document;
  }
}

/** The library passes over a missing value or target, though RFC 6902 makes each an error. */
function checkStep(document: unknown, step: JSONPatchOperation) {
  const keys = parseJSONPointer(step.path);
  const isMoved = step.op === 'copy' || step.op === 'move';
  const isValid =
    !keys.includes('__proto__') &&
    holds(document, isMoved || step.op === 'add' ? keys.slice(0, -1) : keys) &&
    (isMoved
      ? holds(document, parseJSONPointer(step.from))
      : step.op === 'remove' || 'value' in step);
  if (!isValid) throw new RangeError();
  return { operation: step };
}

/** The library would also follow inherited members, and an array's `length`. */
function holds(document: unknown, path: string[]): boolean {
  let value = document;
  return path.every((key) => {
    if (typeof value !== 'object' || !value || !{}.propertyIsEnumerable.call(value, key))
      return false;
    value = Reflect.get(value, key);
    return true;
  });
}
