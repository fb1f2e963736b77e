import type { JsonObject } from '../model/json.js';
import { propertiesOf } from './fields.js';
import { resolverOf, type Resolved } from './resolve.js';

/** How far into objects within objects titles are looked for. A schema may contain itself. */
const MAX_DEPTH = 3;

/** The titles of a schema's properties, by their keys joined with dots. Lists add no key. */
export function titlesOf(root: JsonObject | undefined): Record<string, string> | undefined {
  const resolve = resolverOf(root ?? {});
  const within = (schema: Resolved, path: readonly string[]): [string, string][] =>
    path.length > MAX_DEPTH
      ? []
      : propertiesOf(schema.items ? resolve(schema.items) : schema, resolve).flatMap((each) => {
          const keys = [...path, each.key];
          const inner = within(each.schema, keys);
          return each.title ? [[keys.join('.'), each.title], ...inner] : inner;
        });
  const titles = within(resolve(root), []);
  return titles.length > 0 ? Object.fromEntries(titles) : undefined;
}
