// Reads a JSON Schema as the fields of a form.
import { isObject, type JsonObject, type JsonValue } from '../model/json.js';
import { listOf, objectOf, resolverOf, stringOf, type Resolved } from './resolve.js';

/** More than a person would fill in. A schema with more is not drawn. */
const MAX_FIELDS = 100;
const MAX_CHOICES = 1000;

export interface Choice {
  readonly value: JsonValue;
  /** Missing for true and false, which are put in the visitor's language. */
  readonly label: string | undefined;
}

export type Moment = 'date' | 'time' | 'date-time';

export interface Field {
  /** The keys that lead to its value. None where the whole answer is this one value. */
  readonly path: readonly string[];
  /** The group that it is in. */
  readonly parent: Field | undefined;
  readonly kind: 'text' | 'number' | 'boolean' | 'one' | 'several' | 'lines' | 'group' | Moment;
  readonly label: string | undefined;
  /** Whether it may not be left empty. */
  readonly isRequired: boolean;
  /** What is sent if it is left empty, where leaving it out would be refused or bring back its default. */
  readonly blank: JsonValue | undefined;
  readonly choices: readonly Choice[];
  /** The types that its value may have, or each of its items in a list. */
  readonly types: readonly JsonValue[];
  readonly schema: JsonObject;
  /** The schema of each item in a list, and otherwise `schema`. */
  readonly item: JsonObject;
}

/** What a form's controls hold, field by field: a text, or the positions of the chosen values. */
export type Entries = readonly (readonly string[])[];

/** `deliveryDate` and `delivery_date` both become “Delivery date”. */
export function labelFor(key: string): string {
  const words = key.replace(/(?<=\p{Ll})\p{Lu}(?!\p{Lu})/gu, (first) => ` ${first.toLowerCase()}`);
  return (
    words
      .replace(/[_-]+/g, ' ')
      .trim()
      .replace(/^./u, (first) => first.toUpperCase()) || key
  );
}

/** The properties of an object, each with its title. A title that two of them share names neither. */
export function propertiesOf(schema: JsonObject, resolve: ReturnType<typeof resolverOf>) {
  const all = Object.entries(objectOf(schema.properties)).map(([key, given]) => ({
    key,
    schema: resolve(given),
  }));
  const counts = new Map<unknown, number>();
  for (const { schema } of all) counts.set(schema.title, (counts.get(schema.title) ?? 0) + 1);
  return all.map((each) => {
    const { title } = each.schema;
    return { ...each, title: counts.get(title) === 1 ? stringOf(title) : undefined };
  });
}

/**
 * Each group is followed by its members. Gives nothing if the schema asks for something that has
 * no control, such as a list of objects.
 */
export function fieldsOf(root: JsonObject): Field[] | undefined {
  const resolve = resolverOf(root);
  const fields: Field[] = [];

  function add(given: Resolved, place: Place, isListed: boolean): boolean {
    const field = toField(given, place, isListed, resolve);
    if (!field || field.choices.length > MAX_CHOICES || fields.push(field) > MAX_FIELDS)
      return false;
    return field.kind !== 'group' || addMembers(field.schema, field);
  }

  function addMembers(object: JsonObject, parent?: Field): boolean {
    const presets = objectOf(object.default);
    return propertiesOf(object, resolve).every(({ key, schema, title }) =>
      add(
        Object.hasOwn(presets, key) ? { ...schema, default: presets[key] } : schema,
        { path: [...(parent?.path ?? []), key], parent, label: title ?? labelFor(key) },
        listOf(object.required).includes(key),
      ),
    );
  }

  const whole = resolve(root);
  const isDrawn = isObject(whole.properties)
    ? addMembers(whole)
    : add(whole, { path: [], parent: undefined, label: stringOf(whole.title) }, true);
  return isDrawn ? fields : undefined;
}

type Place = Pick<Field, 'path' | 'parent' | 'label'>;

const allowsNull = ({ type, const: only, enum: listed }: JsonObject) =>
  listed ? listOf(listed).includes(null) : type === 'null' || only === null;
const branchesOf = ({ anyOf }: Resolved) =>
  anyOf.filter(({ type, const: only }) => type !== 'null' && only !== null);

function toField(
  given: Resolved,
  place: Place,
  isListed: boolean,
  resolve: ReturnType<typeof resolverOf>,
): Field | undefined {
  const own = branchesOf(given);
  const isNullable = given.anyOf.some(allowsNull);
  const isList = own.length === 1 && own[0]!.type === 'array';
  const branches = isList ? branchesOf(resolve(own[0]!.items)) : own;
  let choices = choicesIn(branches);
  let kind = choices.length > 0 ? 'one' : kindOf(branches);
  if (isList) {
    const isTyped = kind && ['text', 'number', 'date'].includes(kind);
    kind = kind === 'one' ? 'several' : isTyped ? 'lines' : undefined;
  } else if (choices.length === 1 && choices[0]!.value === true) [kind, choices] = ['boolean', []];
  else if (kind === 'boolean' && isNullable) [kind, choices] = ['one', choicesIn([YES_OR_NO])];
  if (!kind) return undefined;

  const { anyOf, ...outer } = given;
  // Of a number or a string, it is the number that has the bounds.
  const main = branches.find(({ type }) => type !== 'string') ?? branches[0]!;
  const schema = { ...(isList ? own[0] : choices.length > 0 ? {} : main), ...outer };
  const hasPreset = (schema.default ?? null) !== null;
  const isFree = kind === 'text' && !(schema.minLength || schema.pattern || schema.format);
  const blankOf = () => {
    if (isList && !(isNullable && schema.minItems)) return [];
    if (isNullable) return null;
    return isFree && hasPreset ? '' : undefined;
  };
  const isSent = isListed || hasPreset;
  const blank = isSent ? blankOf() : undefined;
  return {
    ...{ ...place, kind, choices, schema, blank, item: isList ? main : schema },
    isRequired: isSent && (blank === undefined || (blank !== null && Boolean(schema.minItems))),
    types: branches.map(({ type }) => type ?? null),
  };
}

const YES_OR_NO = { enum: [true, false] };
/** Zod gives a local time no format, and so it is known only by this part of its pattern. */
const ZOD_CLOCK = String.raw`(?:[01]\d|2[0-3]):[0-5]\d`;

function kindOf(branches: readonly JsonObject[]): Field['kind'] | undefined {
  const isNumber = ({ type }: JsonObject) => type === 'number' || type === 'integer';
  const [first] = branches;
  if (!first) return undefined;
  if (branches.length > 1) {
    if (!branches.every((each) => isNumber(each) || each.type === 'string')) return undefined;
    // Pydantic's decimal is a number, or the same digits as a string.
    const isDigits = ({ pattern }: JsonObject) => stringOf(pattern)?.includes('[+-]?0*');
    return branches.every((each) => isNumber(each) || isDigits(each)) ? 'number' : 'text';
  }
  const { type, format, properties } = first;
  if (isNumber(first)) return 'number';
  if (type === 'boolean') return type;
  if (type !== 'string') return Object.keys(objectOf(properties)).length > 0 ? 'group' : undefined;
  if (format === 'date' || format === 'time' || format === 'date-time') return format;
  const pattern = stringOf(first.pattern) ?? '';
  if (pattern.startsWith(`^${ZOD_CLOCK}`)) return 'time';
  return pattern.includes('-02-29|') && pattern.includes(ZOD_CLOCK) ? 'date-time' : 'text';
}

/** None, unless every branch is a choice. */
function choicesIn(branches: readonly JsonObject[]): Choice[] {
  const toChoice = (value: JsonValue, title: JsonValue | undefined) => ({
    value,
    label:
      stringOf(title) ??
      stringOf(value) ??
      (typeof value === 'boolean' ? undefined : JSON.stringify(value)),
  });
  // A title that they all have is the field's own.
  const areTitled = branches.some(({ title }) => title !== branches[0]!.title);
  const lists = branches.map(({ const: only, title, enum: listed, enumNames }) =>
    only === undefined
      ? listOf(listed).map((value, index) => toChoice(value, listOf(enumNames)[index]))
      : [toChoice(only, areTitled ? title : undefined)],
  );
  if (lists.some(({ length }) => length === 0)) return [];
  return lists.flat().filter(({ value }) => value !== null);
}
