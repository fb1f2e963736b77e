import type { JsonObject, JsonValue } from './json.js';

/** Adds a piece to arguments that are arriving, or to an earlier piece of them. */
export function grow(value: JsonValue | undefined, piece: JsonValue): JsonValue {
  if (typeof value === 'string' && typeof piece === 'string') return value + piece;
  if (!value || !piece || typeof value !== 'object' || typeof piece !== 'object') return piece;
  const added = Object.entries(piece as Record<string, JsonValue>).map(([key, item]) => {
    const earlier = Object.hasOwn(value, key) ? (value as JsonObject)[key] : undefined;
    return [key, grow(earlier, item)] as const;
  });
  if (!Array.isArray(value)) return { ...value, ...Object.fromEntries(added) };
  const items = (value as JsonValue[]).slice();
  for (const [key, item] of added) items[Math.min(Number(key) || 0, items.length)] = item;
  return items;
}
