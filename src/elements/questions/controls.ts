import { html, nothing } from 'lit';
import { isConsent } from '../../schema/entries.js';
import type { Choice, Field } from '../../schema/fields.js';
import { isZoned } from '../../schema/moments.js';
import { stringOf } from '../../schema/resolve.js';
import { BLOCK_STRINGS } from '../localize/english/blocks.js';
import { QUESTION_STRINGS } from '../localize/english/questions.js';
import { fill, type Locale } from '../localize/locale.js';
import { renderDate, type FieldState } from './date-control.js';
import { renderLines } from './lines-control.js';

/** One choice among more than this many is a drop-down list. */
const MAX_RADIOS = 6;
const INPUT_TYPES: Readonly<Record<string, string>> = { email: 'email', uri: 'url' };

/**
 * A field as native controls. They have no `required`, since without script they share a form with
 * the composer, which must not be held up by them.
 *
 * @param members What is drawn within a group.
 */
export function renderField(field: Field, state: FieldState, locale: Locale, members: unknown) {
  const { kind, choices, schema, isRequired } = field;
  const { name, entered, problem, isLive } = state;
  const words = locale.words({ ...BLOCK_STRINGS, ...QUESTION_STRINGS });
  const zone = () => (isLive ? new Intl.DateTimeFormat().resolvedOptions().timeZone : 'UTC');
  const hints = [
    stringOf(schema.description),
    kind === 'lines' && words.onePerLine,
    isZoned(field) && fill(words.inTimeZone, { zone: zone() }),
  ];
  const isOptional = !isRequired && (kind !== 'boolean' || isConsent(field));
  const nameOf = ({ label, value }: Choice) => label ?? (value ? words.yes : words.no);
  const label = html`<bdi>${field.label ?? words.answer}</bdi>
    ${isOptional ? html`<small>(${words.optional})</small>` : nothing}`;
  const notesId = `${name}-notes`;
  const notes = html`<div class="notes" id=${notesId}>
    ${hints.map((hint) => (hint ? html`<small dir="auto">${hint}</small>` : nothing))}
    ${problem ? html`<small class="problem" part="problem">${problem}</small>` : nothing}
  </div>`;
  const invalid = problem ? 'true' : nothing;
  const box = (type: string, text: unknown, index: number) =>
    html`<label class="choice"
      ><input
        type=${type}
        name=${name}
        value=${index}
        ?checked=${entered.includes(`${index}`)}
        aria-invalid=${invalid}
        aria-describedby=${notesId}
      />${text}</label
    >`;

  if (kind === 'boolean') return html`<div part="field">${box('checkbox', label, 0)}${notes}</div>`;
  if (kind === 'group') {
    return html`<fieldset class="group" part="field">
      <legend>${isRequired ? label : box('checkbox', label, 0)}</legend>
      ${notes}
      <div class="members">${members}</div>
    </fieldset>`;
  }
  if (kind === 'date' || kind === 'date-time') {
    return html`<fieldset part="field">
      <legend>${label}</legend>
      ${renderDate(field, state, locale)}${notes}
    </fieldset>`;
  }
  // A radio button cannot be unchosen, so an optional choice is a list too.
  if (kind === 'several' || (kind === 'one' && isRequired && choices.length <= MAX_RADIOS)) {
    const type = kind === 'one' ? 'radio' : 'checkbox';
    return html`<fieldset part="field">
      <legend>${label}</legend>
      <div class="options">
        ${choices.map((choice, index) => box(type, html`<bdi>${nameOf(choice)}</bdi>`, index))}
      </div>
      ${notes}
    </fieldset>`;
  }
  const bound = (keyword: string) => {
    const limit = schema[keyword];
    return typeof limit === 'object' ? nothing : (limit ?? nothing);
  };
  // A field of one line would drop the line breaks of its default.
  if (kind === 'lines' || stringOf(schema.default)?.includes('\n')) {
    return html`<div part="field">
      <label for=${name}>${label}</label>${renderLines(state, isRequired)}${notes}
    </div>`;
  }
  const control =
    kind === 'one'
      ? html`<select
          id=${name}
          name=${name}
          aria-required=${isRequired}
          aria-invalid=${invalid}
          aria-describedby=${notesId}
        >
          <option value="">${words.choose}</option>
          ${choices.map(
            (choice, index) =>
              html`<option value=${index} ?selected=${entered.includes(`${index}`)}>
                ${nameOf(choice)}
              </option>`,
          )}
        </select>`
      : html`<input
          id=${name}
          name=${name}
          type=${kind === 'number' || kind === 'time' ? kind : (INPUT_TYPES[stringOf(schema.format) ?? ''] ?? 'text')}
          value=${entered[0] ?? ''}
          min=${bound('minimum')}
          max=${bound('maximum')}
          step=${kind === 'number' && field.types.includes('number') ? 'any' : nothing}
          dir=${kind === 'text' && !schema.format ? 'auto' : nothing}
          aria-required=${isRequired}
          aria-invalid=${invalid}
          aria-describedby=${notesId}
        />`;
  return html`<div part="field"><label for=${name}>${label}</label>${control}${notes}</div>`;
}
