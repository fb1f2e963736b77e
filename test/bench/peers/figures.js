export const SUBJECTS = {
  threadkeep: 'Threadkeep',
  floor: 'Floor',
  'deep-chat': 'Deep Chat',
  'assistant-ui': 'assistant-ui',
  tanstack: 'TanStack AI',
};
export const PEERS = ['deep-chat', 'assistant-ui'];
/** TanStack AI has no interface, so it joins only the measures of restoring. */
export const EVERYONE = ['threadkeep', 'floor', ...PEERS];

export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const mean = (values) => sum(values) / values.length;

export function percentile(values, share) {
  const sorted = values.toSorted((a, b) => a - b);
  const place = (sorted.length - 1) * share;
  const [below, above] = [sorted[Math.floor(place)], sorted[Math.ceil(place)]];
  return below + (above - below) * (place % 1);
}

export const format = (value) =>
  value.toLocaleString(
    'en',
    Math.abs(value) < 100 ? { maximumSignificantDigits: 3 } : { maximumFractionDigits: 0 },
  );

/** A target's outcome. `value` is NaN where a figure that it needs is missing. */
export const atMost = (limit, value, unit = '×') =>
  Number.isNaN(value) ? undefined : { reached: format(value) + unit, isMet: value <= limit };

export const FRAME_MS = 1000 / 60;
