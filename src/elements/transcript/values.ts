import { html, nothing } from 'lit';
import { isObject, type JsonObject, type JsonValue } from '../../model/json.js';
import { fieldsOf, labelFor, type Field } from '../../schema/fields.js';
import { BLOCK_STRINGS } from '../localize/english/blocks.js';
import type { Locale } from '../localize/locale.js';

/** Objects that lie deeper than this are shown as JSON, since each level lengthens the label. */
const MAX_DEPTH = 3;

/** A value as a person would write it. All of it is shown, since it may be what they approve. */
function spell(value: JsonValue, locale: Locale, field?: Field): string {
  const { yes, no } = locale.words(BLOCK_STRINGS);
  const chosen = field?.choices.find((choice) => choice.value === value);
  if (chosen?.label) return chosen.label;
  if (typeof value === 'boolean') return value ? yes : no;
  if (typeof value === 'string')
    return field?.kind.startsWith('date') ? spellDate(value, locale) : value;
  if (value === null) return '–';
  if (Array.isArray(value) && value.every((each) => typeof each !== 'object'))
    return (value as JsonValue[]).map((each) => spell(each, locale, field)).join(', ') || '–';
  return JSON.stringify(value);
}

/** An instant is given by the reader's clock, which is named. Any other date is given as written. */
export function spellDate(text: string, { lang }: Locale): string {
  const hasTime = text.includes('T');
  const isInstant = hasTime && /(Z|[+-]\d\d:\d\d)$/.test(text);
  const date = new Date(hasTime && !isInstant ? `${text}Z` : text);
  if (isNaN(date.getTime())) return text;
  return date.toLocaleString(lang, {
    dateStyle: 'long',
    timeStyle: isInstant ? 'long' : hasTime ? 'short' : undefined,
    timeZone: isInstant ? undefined : 'UTC',
  });
}

/**
 * Arguments, or an answer, as labelled values.
 *
 * @param names Its `labels` are by a value's keys, joined with dots.
 */
export function renderValues(
  value: JsonValue | undefined,
  locale: Locale,
  names: { labels?: Readonly<Record<string, string>> | undefined; schema?: JsonObject | undefined },
) {
  if (value === undefined) return nothing;
  const { labels = {}, schema } = names;
  const fields = (schema && fieldsOf(schema)) ?? [];
  if (!isObject(value))
    return html`<p class="values" dir="auto">${spell(value, locale, fields[0])}</p>`;
  const rowsOf = (object: JsonObject, above: readonly string[], trail: string): unknown[] =>
    Object.entries(object).flatMap(([key, each = null]) => {
      const path = [...above, key];
      const id = path.join('.');
      const field = fields.find((known) => known.path.join('.') === id);
      const label =
        trail + (field?.label ?? (Object.hasOwn(labels, id) ? labels[id] : labelFor(key)));
      if (isObject(each) && Object.keys(each).length > 0 && path.length < MAX_DEPTH)
        return rowsOf(each, path, `${label} › `);
      return html`<dt><bdi>${label}</bdi></dt>
        <dd><bdi>${spell(each, locale, field)}</bdi></dd>`;
    });
  const rows = rowsOf(value, [], '');
  return rows.length > 0 ? html`<dl class="values" part="values">${rows}</dl>` : nothing;
}
