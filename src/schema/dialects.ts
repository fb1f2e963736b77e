// Generators write JSON Schema in several dialects, and the validator reads one.
import { format, schemaArrayKeyword, schemaKeyword, schemaMapKeyword } from '@cfworker/json-schema';
import type { JsonObject } from '../model/json.js';

export type SchemaNode = Record<string, unknown>;

const isNode = (value: unknown): value is SchemaNode =>
  typeof value === 'object' && value !== null && !Array.isArray(value);

/** Every schema within a schema, itself included. A property that is named `id` is no keyword. */
export function nodesOf(schema: unknown): SchemaNode[] {
  if (!isNode(schema)) return [];
  const inner = Object.entries(schema).flatMap(([keyword, value]): unknown[] => {
    if (schemaMapKeyword[keyword] === true || keyword === 'dependencies')
      return isNode(value) ? Object.values(value) : [];
    return schemaKeyword[keyword] === true || schemaArrayKeyword[keyword] === true
      ? [value].flat()
      : [];
  });
  return [schema, ...inner.flatMap(nodesOf)];
}

/** A copy in draft 2020-12, of a schema in any draft since 4, or in OpenAPI's or Gemini's style. */
export function toCurrentDraft(schema: JsonObject): SchemaNode {
  const copy = JSON.parse(JSON.stringify(schema)) as SchemaNode;
  for (const node of nodesOf(copy)) upgrade(node);
  return copy;
}

function upgrade(node: SchemaNode): void {
  // Zod writes its own names here, which the validator would take for a new base of `$ref`s.
  delete node.id;
  // Within one document, these mean the same.
  node.$ref ??= node.$dynamicRef;
  node.$anchor ??= node.$dynamicAnchor;
  for (const [exclusive, bound] of [
    ['exclusiveMinimum', 'minimum'],
    ['exclusiveMaximum', 'maximum'],
  ] as const) {
    if (typeof node[exclusive] === 'boolean')
      node[exclusive] = node[exclusive] ? node[bound] : undefined;
  }
  if (!Array.isArray(node.required)) delete node.required;
  if (node.type) {
    const types = [node.type, node.nullable === true ? 'null' : []].flat();
    node.type = types.map((type) => (typeof type === 'string' ? type.toLowerCase() : type));
  }
  // The validator's own `url` refuses local hosts, and can take minutes over a long text.
  if (node.format === 'url') node.format = 'uri';
  // Zod's pattern for a local time forbids the offset that these formats require.
  if (node.pattern && (node.format === 'time' || node.format === 'date-time')) delete node.format;
}

/**
 * The validator compiles each pattern with the `u` flag, which refuses much that Zod and Python
 * allow, such as `\_`. While `work` runs, each such pattern is a format of the validator's instead.
 */
export function withForeignPatterns<T>(schema: SchemaNode, work: () => T): T {
  const names: string[] = [];
  for (const node of nodesOf(schema)) {
    const { pattern } = node;
    if (typeof pattern !== 'string' || compile(pattern, 'u')) continue;
    const regExp = translate(pattern);
    // It stays, and so fails the check of any value that it is needed for.
    if (!regExp) continue;
    const name = `/${pattern}/`;
    names.push(name);
    format[name] = (text) => regExp.test(text);
    delete node.pattern;
    node.allOf = [node.allOf ?? [], { format: name }].flat();
  }
  try {
    return work();
  } finally {
    for (const name of names) delete format[name];
  }
}

const ANCHORS: Readonly<Record<string, string>> = { '\\A': '^', '\\Z': '$', '\\z': '$' };

function translate(pattern: string): RegExp | undefined {
  const [prefix = '', flags = ''] = /^\(\?([ims]+)\)/.exec(pattern) ?? [];
  const source = pattern
    .slice(prefix.length)
    .replace(/\\.|\(\?P</g, (found) => (found === '(?P<' ? '(?<' : (ANCHORS[found] ?? found)));
  // Without the `u` flag, `\p{L}` would compile and mean something else.
  return compile(source, `${flags}u`) ?? (/\\p/i.test(source) ? undefined : compile(source, flags));
}

function compile(source: string, flags: string): RegExp | undefined {
  try {
    return new RegExp(source, flags);
  } catch {
    return undefined;
  }
}
