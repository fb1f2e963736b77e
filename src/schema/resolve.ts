// Sees through what generators wrap a type in: a local `$ref`, `allOf`, and unions.
import { isObject, type JsonObject, type JsonValue } from '../model/json.js';

/** How many references and unions may stand between a property and its type. */
const MAX_DEPTH = 8;
/** References can make a small schema stand for a huge one, so no more keywords than this are read. */
const MAX_KEYWORDS = 100_000;
/** How many types JSON Schema has. */
const TYPE_COUNT = 7;

export const listOf = (value: JsonValue | undefined) =>
  Array.isArray(value) ? (value as JsonValue[]) : [];
export const objectOf = (value: JsonValue | undefined) => (isObject(value) ? value : {});
export const stringOf = (value: JsonValue | undefined) =>
  typeof value === 'string' && value ? value : undefined;

/** A schema's own keywords with those of what it wraps. `anyOf` has one plain schema for each thing that it allows. */
export interface Resolved extends JsonObject {
  readonly anyOf: readonly JsonObject[];
}

/** Gives the function that resolves the parts of one schema. What it cannot follow has no type. */
export function resolverOf(root: JsonObject): (given: JsonValue | undefined) => Resolved {
  let left = MAX_KEYWORDS;
  function mayRead(schema: JsonObject): boolean {
    if (left < 0) return false;
    const count = (part: JsonValue | undefined) => Object.keys(objectOf(part)).length;
    const lists = [schema.required, schema.allOf, schema.anyOf, schema.oneOf].map(listOf);
    left -= lists.reduce(
      (sum, { length }) => sum + length,
      1 + count(schema) + count(schema.properties),
    );
    return left >= 0;
  }

  function resolve(given: JsonValue | undefined, depth: number): Resolved {
    if (!isObject(given) || depth > MAX_DEPTH || !mayRead(given)) return { anyOf: [{}] };
    const { $ref, allOf, anyOf, oneOf, nullable, ...own } = given;
    const inner = (each: JsonValue | undefined) => resolve(each, depth + 1);
    const keys = stringOf($ref)?.split('/').slice(1);
    const target = keys?.reduce<JsonValue | undefined>(
      (at, key) => objectOf(at)[key.replaceAll('~1', '/').replaceAll('~0', '~')],
      root,
    );
    // Pydantic gives a class its own name as a title, which says nothing about a field of it.
    if (!mayRead(objectOf(target))) return { anyOf: [{}] };
    const { title, ...untitled } = objectOf(target);
    const bases = [...(keys ? [title === keys.at(-1) ? untitled : target] : []), ...listOf(allOf)];
    const parts = bases.map(inner);
    const listed = listOf(anyOf ?? oneOf).map(inner);
    const union: JsonObject[] = (
      listed.length > 0 ? listed : parts.filter((each) => each.anyOf.length > 1)
    ).flatMap((each) => each.anyOf);
    const others = union.filter(({ type }) => type !== 'null');
    const shared = [...parts, own].reduce(
      (all, each) => (mayRead(all) ? merge(all, each) : all),
      {} as JsonObject,
    );
    const branches = (union.length > 0 ? union : [{}]).flatMap((branch): JsonObject[] => {
      if (!mayRead(shared) || !mayRead(branch)) return [{}];
      const merged = merge(shared, branch);
      const { type } = merged;
      return Array.isArray(type)
        ? listOf(type)
            .slice(0, TYPE_COUNT)
            .map((type) => ({ ...merged, type }))
        : [merged];
    });
    if (left < 0) return { anyOf: [{}] };
    return {
      ...(others.length === 1 ? merge(others[0]!, shared) : shared),
      anyOf: nullable === true ? [...branches, { type: 'null' }] : branches,
    };
  }
  return (given) => resolve(given, 0);
}

function merge(first: JsonObject, second: JsonObject): JsonObject {
  const { anyOf, ...merged } = { ...first, ...second };
  if (!first.properties || !second.properties) return merged;
  return {
    ...merged,
    properties: { ...objectOf(first.properties), ...objectOf(second.properties) },
    required: [...listOf(first.required), ...listOf(second.required)],
  };
}
