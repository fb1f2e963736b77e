import { dereference, validate, type OutputUnit } from '@cfworker/json-schema';
import { ThreadkeepError, toThreadkeepError } from '../model/errors.js';
import type { JsonObject, JsonValue } from '../model/json.js';
import { toCurrentDraft, withForeignPatterns, type SchemaNode } from './dialects.js';
import { fieldsOf } from './fields.js';
import { objectOf } from './resolve.js';

/** The most characters that an answer may have as JSON. */
export const MAX_ANSWER_LENGTH = 100_000;

/** One way in which a value does not fit its schema. */
export interface Fault {
  /** The keys that lead to the value at fault. None for the value as a whole. */
  readonly path: readonly string[];
  /** The schema's keyword that is not met, such as `required` or `minimum`. */
  readonly keyword: string;
  /** In English, for a developer. */
  readonly message: string;
}

/** These only say that something inside them is at fault, which is also reported. */
const WRAPPERS = new Set([
  ...['properties', 'patternProperties', 'additionalProperties', 'unevaluatedProperties'],
  ...['items', 'prefixItems', '$ref', 'allOf', 'if'],
]);

/** Throws if the schema itself is faulty, as with a `$ref` that leads nowhere. */
export function faultsOf(schema: JsonObject, value: JsonValue): Fault[] {
  const current = toCurrentDraft(schema);
  const faults = withForeignPatterns(current, () => faultsAgainst(current, value));
  return [...faults, ...datesOutOfRange(schema, value)];
}

/**
 * @param schema In draft 2020-12, and a copy, since the validator marks it.
 * @param mayFollow Whether a `$ref` may lead to a part of the schema.
 */
export function faultsAgainst(
  schema: SchemaNode,
  value: JsonValue,
  mayFollow: (target: unknown) => boolean = () => true,
): Fault[] {
  const targets = dereference(schema);
  for (const [uri, target] of Object.entries(targets)) if (!mayFollow(target)) delete targets[uri];
  // A host's own client may give `undefined` for a field, at which the validator throws.
  const json: unknown = JSON.parse(JSON.stringify(value ?? null));
  const { errors } = validate(json, schema, '2020-12', targets, false);
  const causes = errors.filter(({ keyword }) => !WRAPPERS.has(keyword));
  // A known property that is at fault is reported a second time, as one that is not allowed.
  const explained = new Set(
    errors.flatMap(({ keyword }, index) =>
      keyword === 'properties' && errors[index + 1]?.keyword !== 'false'
        ? [errors[index + 1]?.instanceLocation]
        : [],
    ),
  );
  return (causes.length > 0 ? causes : errors)
    .filter(
      ({ keyword, instanceLocation }) => keyword !== 'false' || !explained.has(instanceLocation),
    )
    .map(toFault);
}

/** JSON Schema has no bounds for dates. These two keywords are Ajv's, and the validator lacks them. */
function datesOutOfRange(schema: JsonObject, value: JsonValue): Fault[] {
  return (fieldsOf(schema) ?? []).flatMap(({ path, kind, schema: bounds }) => {
    const { formatMinimum, formatMaximum } = bounds;
    const date = path.reduce<JsonValue | undefined>((at, key) => objectOf(at)[key], value);
    if (typeof date !== 'string') return [];
    const fault = (keyword: string, message: string) => [{ path, keyword, message }];
    // Two instants may be written with different offsets.
    const rank = (text: string) => (kind === 'date-time' ? Date.parse(text) : text);
    if (typeof formatMinimum === 'string' && rank(date) < rank(formatMinimum))
      return fault('formatMinimum', `${date} is before ${formatMinimum}.`);
    if (typeof formatMaximum === 'string' && rank(date) > rank(formatMaximum))
      return fault('formatMaximum', `${date} is after ${formatMaximum}.`);
    return [];
  });
}

function toFault({ instanceLocation, keyword, error }: OutputUnit): Fault {
  const keys = instanceLocation.split('/').slice(1);
  const path = keys.map((key) => decodeURI(key).replaceAll('~1', '/').replaceAll('~0', '~'));
  // A missing property is reported at its object, and named only in the words.
  const missing = keyword === 'required' ? /"(.*)"\.$/s.exec(error)?.[1] : undefined;
  const message = keyword === 'false' ? 'It is not allowed.' : error;
  return { path: missing === undefined ? path : [...path, missing], keyword, message };
}

/** Gives an answer as plain JSON, or throws `invalid`, naming the field at fault. */
export function checkAnswer(schema: JsonObject | undefined, answer: unknown): JsonValue {
  try {
    const json = JSON.stringify(answer) as string | undefined;
    if (json === undefined) throw new Error('The answer is not JSON.');
    if (json.length > MAX_ANSWER_LENGTH) {
      throw new ThreadkeepError('too-large', `An answer may have ${MAX_ANSWER_LENGTH} characters.`);
    }
    const value = JSON.parse(json) as JsonValue;
    const [fault] = schema ? faultsOf(schema, value) : [];
    if (fault) throw new Error(`${fault.path.join('.') || 'The answer'}: ${fault.message}`);
    return value;
  } catch (error) {
    throw toThreadkeepError(error, 'invalid');
  }
}
