import * as v from 'valibot';
import type { JsonObject } from '../model/json.js';
import { parse } from '../storage/schemas.js';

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

const ChoiceSchema = v.object({ value: v.string(), label: v.string() });
const ControlsSchema = v.nullish(
  v.array(
    v.object({ name: v.string(), label: v.string(), choices: v.optional(v.array(ChoiceSchema)) }),
  ),
);

export const areControls = (given: unknown) => v.is(ControlsSchema, given);

/** Throws `invalid`, naming the field at fault. */
export const checkControls = (given: unknown) => void parse(ControlsSchema, given, '`controls`');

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
