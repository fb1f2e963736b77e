// What a form's controls hold at first, and the answer that they make.
import type { JsonValue } from '../model/json.js';
import type { Entries, Field } from './fields.js';
import { enteredFor, momentFrom, type Clock } from './moments.js';

export const isMoment = ({ kind }: Field) => ['date', 'time', 'date-time'].includes(kind);

/** What the controls hold before the visitor has touched them. */
export function defaultEntries(fields: readonly Field[], clock: Clock): Entries {
  return fields.map((field) => {
    const { kind, choices, schema, isRequired } = field;
    const preset = schema.default ?? null;
    if (kind === 'one' && isRequired && choices.length === 1) return ['0'];
    if (choices.length > 0) {
      const chosen = [preset].flat();
      return choices.flatMap(({ value }, index) => (chosen.includes(value) ? `${index}` : []));
    }
    if (kind === 'boolean' || kind === 'group') return preset ? ['0'] : [];
    if (kind === 'lines' && Array.isArray(preset)) return [preset.join('\n')];
    if (typeof preset === 'object') return [];
    return [isMoment(field) ? enteredFor(field, String(preset), clock) : String(preset)];
  });
}

export interface Reading {
  /** Missing where the whole answer is one value, and there is none. */
  readonly answer: JsonValue | undefined;
  /** Of the fields that are in the answer. */
  readonly values: ReadonlyMap<Field, JsonValue>;
  /** The fields that are needed and empty, or whose date or time is unfinished. */
  readonly lacking: ReadonlyMap<Field, 'empty' | 'unfinished'>;
}

export function readEntries(fields: readonly Field[], entries: Entries, clock: Clock): Reading {
  const values = new Map<Field, JsonValue>();
  const lacking = new Map<Field, 'empty' | 'unfinished'>();

  const membersOf = (group: Field | undefined) =>
    Object.fromEntries(
      fields.flatMap((field) => {
        const value = field.parent === group ? read(field) : undefined;
        return value === undefined ? [] : [[field.path.at(-1)!, value]];
      }),
    );

  function read(field: Field): JsonValue | undefined {
    const given = enteredIn(field, entries[fields.indexOf(field)] ?? []);
    const value = given === undefined ? field.blank : given;
    if (value !== undefined) values.set(field, value);
    else if (field.isRequired && !lacking.has(field)) lacking.set(field, 'empty');
    return value;
  }

  function enteredIn(field: Field, entered: readonly string[]): JsonValue | undefined {
    const { kind, choices, isRequired } = field;
    const isTicked = entered.length > 0;
    if (kind === 'group') return isRequired || isTicked ? membersOf(field) : undefined;
    // A box that allows only yes has no way to say no but to be left out.
    if (kind === 'boolean') return isTicked || (isConsent(field) ? undefined : false);
    const chosen = choices.filter((_, at) => entered.includes(`${at}`)).map(({ value }) => value);
    if (kind === 'one') return chosen[0];
    if (kind === 'several') return chosen.length > 0 ? chosen : undefined;
    const text = (entered[0] ?? '').replaceAll('\r\n', '\n');
    if (!text.trim()) return undefined;
    if (kind === 'lines')
      return text.split('\n').flatMap((line) => (line.trim() ? typed(field, line.trim()) : []));
    if (!isMoment(field)) return typed(field, text);
    const moment = momentFrom(field, text, clock);
    if (moment === undefined) lacking.set(field, 'unfinished');
    return moment;
  }

  const [first] = fields;
  const answer = first?.path.length === 0 ? read(first) : membersOf(undefined);
  return { answer, values, lacking };
}

export const isConsent = ({ kind, schema }: Field) =>
  kind === 'boolean' && (schema.const === true || Array.isArray(schema.enum));

/** What is not a number, or would lose digits as one, stays text, for the schema to take or refuse. */
function typed({ types }: Field, text: string): JsonValue {
  const number = Number(text);
  const isWhole = Number.isSafeInteger(number);
  if (!Number.isFinite(number)) return text;
  if (!types.includes('string')) return isWhole || !/^-?\d+$/.test(text) ? number : text;
  const isAllowed = types.includes('number') || (isWhole && types.includes('integer'));
  return isAllowed && String(number) === text ? number : text;
}
