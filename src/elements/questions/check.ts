import type { JsonObject, JsonValue } from '../../model/json.js';
import { readEntries } from '../../schema/entries.js';
import type { Entries, Field } from '../../schema/fields.js';
import type { Clock } from '../../schema/moments.js';
import { faultsOf, MAX_ANSWER_LENGTH } from '../../schema/validate.js';
import { describeError } from '../localize/describe-error.js';
import { QUESTION_STRINGS } from '../localize/english/questions.js';
import type { Locale } from '../localize/locale.js';
import { whatIsLacking, whatIsWanted } from './wanted.js';

/** What to tell the visitor, by the position of the field. One of no field's is at -1. */
export type Problems = ReadonlyMap<number, string>;

export const NO_FIELD = -1;

const startsWith = (path: readonly string[], start: readonly string[]) =>
  start.every((key, depth) => key === path[depth]);

/** Reads a form. There is an `answer` only if it fits the schema. */
export function checkEntries(
  schema: JsonObject,
  fields: readonly Field[],
  entries: Entries,
  { locale, clock }: { readonly locale: Locale; readonly clock: Clock },
): { readonly answer?: JsonValue; readonly problems: Problems } {
  const only = (problem: string) => ({ problems: new Map([[NO_FIELD, problem]]) });
  try {
    const { answer = null, values, lacking } = readEntries(fields, entries, clock);
    if (JSON.stringify(answer).length > MAX_ANSWER_LENGTH)
      return only(describeError({ code: 'too-large' }, locale));
    const faults = faultsOf(schema, answer);
    for (const [{ kind, path, schema }, value] of values) {
      // A decimal that goes as a string has to keep to the bounds of the number as well.
      if (kind === 'number' && typeof value === 'string')
        faults.push(...faultsOf(schema, Number(value)).map((fault) => ({ ...fault, path })));
    }
    const owners = faults.map(({ path }) => fields.findLast((at) => startsWith(path, at.path)));
    const problems = new Map<number, string>();
    const faulty = new Set([...lacking.keys(), ...owners]);
    for (const field of faulty) {
      // A group, or the whole, is at fault whenever one of its members is.
      const isWithin = (other: Field | undefined) =>
        other && other !== field && startsWith(other.path, field?.path ?? []);
      if ([...faulty].some(isWithin)) continue;
      const keywords = faults.filter((_, at) => owners[at] === field).map(({ keyword }) => keyword);
      problems.set(
        field ? fields.indexOf(field) : NO_FIELD,
        field && lacking.has(field)
          ? whatIsLacking(field, lacking.get(field) === 'empty', locale)
          : whatIsWanted(field, keywords, locale),
      );
    }
    return problems.size > 0 ? { problems } : { answer, problems };
  } catch {
    // The schema itself is at fault, as with a pattern that does not compile.
    return only(locale.words(QUESTION_STRINGS).cannotDraw);
  }
}
