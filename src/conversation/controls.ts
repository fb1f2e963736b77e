import type { JsonObject } from '../model/json.js';

export interface Choice {
  readonly value: string;
  readonly label: string;
}

/** A picker in the composer or, without `choices`, a switch. Its value is sent among `options`. */
export interface Control {
  readonly name: string;
  readonly label: string;
  readonly choices?: readonly Choice[] | undefined;
}

/**
 * The value of each control: the first that it still offers, and otherwise off or its first choice.
 *
 * @param preferred In order of precedence.
 */
export function valuesOf(
  controls: readonly Control[],
  preferred: readonly (JsonObject | undefined)[],
): JsonObject {
  const entries = controls.map(({ name, choices }) => {
    const offered: readonly unknown[] = choices?.map(({ value }) => value) ?? [false, true];
    const wanted = preferred.map((values) => values?.[name]);
    return [name, wanted.find((value) => offered.includes(value)) ?? offered[0]];
  });
  return Object.fromEntries(entries) as JsonObject;
}
