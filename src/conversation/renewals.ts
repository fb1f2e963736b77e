import { ROWS, type Settings } from './settings.js';

/** The settings that are told apart by identity, since nothing else says what such an object does. */
export const KEPT_OBJECTS = ROWS.filter(
  ([, { attribute, onChange, compareBy }]) => onChange && !attribute && !compareBy,
).map(([name]) => name);

export const KEEP_IT = 'Create it outside the component, or memoize it.';

/** One replacement may well be meant. */
const REPLACEMENTS_TO_WARN_AT = 2;

/**
 * Gives a check to call with values by their names, whenever they may have changed. It names in
 * the console, once, each that keeps being replaced.
 *
 * @param cost What a replacement does, as the end of a sentence.
 */
export function renewalCheck(cost: string): (values: Readonly<Record<string, unknown>>) => void {
  const seen = new Map<string, { value: unknown; replacements: number }>();
  return (values) => {
    for (const [name, value] of Object.entries(values)) {
      const before = seen.get(name);
      if (!value || value === before?.value) continue;
      const replacements = before ? before.replacements + 1 : 0;
      seen.set(name, { value, replacements });
      if (replacements === REPLACEMENTS_TO_WARN_AT)
        console.warn(`Threadkeep: \`${name}\` keeps being made anew, which ${cost}. ${KEEP_IT}`);
    }
  };
}

/** As `renewalCheck`, for a chat's settings. Another user or agent rightly has other objects. */
export function settingsCheck(): (settings: Settings) => void {
  let whose: string | undefined;
  let check: ReturnType<typeof renewalCheck>;
  return (settings) => {
    const key = JSON.stringify([settings.userId, settings.agentId, settings.thread?.threadId]);
    if (key !== whose) check = renewalCheck('opens the conversation or its sync again');
    whose = key;
    check(Object.fromEntries(KEPT_OBJECTS.map((name) => [name, settings[name]])));
  };
}
