import { ThreadkeepError } from '../model/errors.js';
import type { JsonObject } from '../model/json.js';

export interface Choice {
  readonly value: string;
  readonly label: string;
}

/**
 * A picker in the composer or, without `choices`, a switch. Its value is sent among `options`. A
 * switch starts off, and a picker at its first choice or, if it is named `model`, at the chat's.
 */
export interface Control {
  readonly name: string;
  readonly label: string;
  readonly choices?: readonly Choice[] | undefined;
}

type Unchecked = Readonly<Record<string, unknown>> | null | undefined;

/** What is wrong with a list whose items must have these strings. Each fault begins with its path. */
function faultsIn(list: unknown, names: readonly string[], path: readonly unknown[]): string[] {
  const at = (...more: unknown[]) => [...path, ...more].join('.');
  if (!Array.isArray(list)) return [`${path.length > 0 ? `, at ${at()}` : ''}: Expected an array`];
  return (list as Unchecked[]).flatMap((item, index) => [
    ...names
      .filter((name) => typeof item?.[name] !== 'string')
      .map((name) => `, at ${at(index, name)}: Expected a string`),
    ...(path.length === 0 && item?.choices !== undefined
      ? faultsIn(item.choices, ['value', 'label'], [index, 'choices'])
      : []),
  ]);
}

// The composer draws controls before the validator has come.
const faultIn = (controls: unknown) => faultsIn(controls ?? [], ['name', 'label'], [])[0];

export const areControls = (given: unknown): given is readonly Control[] | undefined =>
  !faultIn(given);

/** Throws `invalid`, naming the field at fault. */
export function checkControls(given: unknown): void {
  const fault = faultIn(given);
  if (fault) throw new ThreadkeepError('invalid', `\`controls\`${fault}.`);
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
