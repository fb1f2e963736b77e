import type { Content } from '../../model/content.js';
import type { JsonValue } from '../../model/json.js';
import type { IRedactionService } from '../../model/policy.js';

/** A part without the end of what is still arriving in it, which may be half a secret. */
export function settledPart(part: Content, redactor: IRedactionService): Content {
  if (part.type === 'tool-call' && part.incomplete)
    return { ...part, arguments: settled(part.arguments, redactor) || {} };
  if (part.type === 'tool-result' && part.preliminary)
    return { ...part, result: settled(part.result, redactor, true) ?? null };
  return part;
}

/** @param anywhere Any value in it may be growing, and not only the last. */
function settled(
  value: JsonValue,
  redactor: IRedactionService,
  anywhere = false,
): JsonValue | undefined {
  if (typeof value === 'string') return value.slice(0, redactor.settledLength?.(value) ?? 0);
  if (typeof value === 'number')
    return redactor.settledLength?.(`${value}`) === `${value}`.length ? value : undefined;
  if (!value || typeof value !== 'object') return value;
  const isList = Array.isArray(value);
  const members = Object.entries(value as Record<string, JsonValue>);
  const kept = members.flatMap(([key, item], index) => {
    // The name that shows a value to be a secret may be yet to come, or be cut short here.
    if (/^value$/i.test(key)) return [];
    // An object lists its numeric keys first, whenever they came.
    const isOpen = anywhere || index === members.length - 1 || (!isList && /^\d+$/.test(key));
    const rest = isOpen ? settled(item, redactor, anywhere) : item;
    return rest === undefined ? [] : [[key, rest] as const];
  });
  return isList ? kept.map(([, item]) => item) : Object.fromEntries(kept);
}
