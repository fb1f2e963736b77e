// Says what a field wants, in place of what was entered in it.
import type { JsonObject } from '../../model/json.js';
import { isConsent } from '../../schema/entries.js';
import type { Field } from '../../schema/fields.js';
import { listOf, stringOf } from '../../schema/resolve.js';
import { QUESTION_STRINGS } from '../localize/english/questions.js';
import { fill, type Locale } from '../localize/locale.js';
import { spellDate } from '../transcript/values.js';

const LIMITS: Readonly<Record<string, keyof typeof QUESTION_STRINGS>> = {
  required: 'fieldRequired',
  minimum: 'fieldMinimum',
  maximum: 'fieldMaximum',
  exclusiveMinimum: 'fieldAbove',
  exclusiveMaximum: 'fieldBelow',
  multipleOf: 'fieldMultiple',
  formatMinimum: 'fieldEarliest',
  formatMaximum: 'fieldLatest',
  minLength: 'fieldMinLength',
  maxLength: 'fieldMaxLength',
  minItems: 'fieldMinItems',
  maxItems: 'fieldMaxItems',
  uniqueItems: 'fieldUnique',
};
const LINE_LIMITS: typeof LIMITS = { minItems: 'fieldMinLines', maxItems: 'fieldMaxLines' };

const EXAMPLES: Readonly<Record<string, string>> = {
  email: 'name@example.com',
  uri: 'https://example.com',
  url: 'https://example.com',
  hostname: 'example.com',
  uuid: '123e4567-e89b-42d3-a456-426614174000',
  date: '2030-12-31',
  duration: 'PT1H30M',
  ipv4: '192.0.2.1',
  ipv6: '2001:db8::1',
};

export function whatIsLacking(field: Field, isEmpty: boolean, locale: Locale): string {
  const words = locale.words(QUESTION_STRINGS);
  if (isEmpty) return isConsent(field) ? words.fieldTick : words.fieldRequired;
  if (field.kind === 'date') return words.fieldDate;
  return field.kind === 'time' ? words.fieldTime : `${words.fieldDate} ${words.fieldTime}`;
}

/** @param keywords Those that are not met. In a union, some are of a branch that was never meant. */
export function whatIsWanted(
  field: Field | undefined,
  keywords: readonly string[],
  locale: Locale,
): string {
  const words = locale.words(QUESTION_STRINGS);
  if (!field) return words.fieldInvalid;
  const { kind, schema, item, types } = field;
  const keyword = keywords.find((each) => Object.hasOwn(LIMITS, each));
  if (keyword) {
    const bound = schema[keyword] ?? item[keyword];
    const limit =
      typeof bound === 'string'
        ? spellDate(bound, locale)
        : Number(bound).toLocaleString(locale.lang, { maximumFractionDigits: 20 });
    return fill(words[(kind === 'lines' && LINE_LIMITS[keyword]) || LIMITS[keyword]!], { limit });
  }
  if (kind === 'number' || !types.includes('string'))
    return types.includes('number')
      ? words.fieldNumber
      : types.includes('integer')
        ? words.fieldWhole
        : words.fieldInvalid;
  // Set apart, so that they read from left to right among Arabic words too.
  const example = exampleOf(item);
  if (example) return fill(words.fieldExample, { example: `\u2066${example}\u2069` });
  const pattern = stringOf(item.pattern);
  return pattern
    ? fill(words.fieldPattern, { pattern: `\u2066${pattern}\u2069` })
    : words.fieldInvalid;
}

function exampleOf({ examples, format, pattern }: JsonObject): string | undefined {
  return (
    stringOf(listOf(examples)[0]) ??
    EXAMPLES[stringOf(format) ?? ''] ??
    instanceOf(stringOf(pattern) ?? '')
  );
}

/** A digit, a range or a literal, and how many times it comes. */
const PIECE = /(?:(\\d)|\[(\w)[\w-]*\]|\\(\W)|([^\\[\](){}|.*+?^$]))(?:\{(\d\d?)(?:,\d*)?\})?/gy;

/** A text that fits a pattern, if that is a plain row of such pieces. */
function instanceOf(pattern: string): string | undefined {
  const body = /^\^(.+)\$$/.exec(pattern)?.[1] ?? '';
  const pieces = [...body.matchAll(PIECE)];
  if (!body || pieces.map(([whole]) => whole).join('') !== body) return undefined;
  return pieces
    .map(([, digit, first, escaped, literal, count = 1]) =>
      (digit ? '0' : (first ?? escaped ?? literal!)).repeat(Number(count)),
    )
    .join('');
}
