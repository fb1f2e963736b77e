// A date as three controls. A browser's own date field gives nothing away until it is whole, so
// what was half typed in it could not be kept.
import { html, nothing } from 'lit';
import type { Field } from '../../schema/fields.js';
import { partsOf } from '../../schema/moments.js';
import { stringOf } from '../../schema/resolve.js';
import { QUESTION_STRINGS } from '../localize/english/questions.js';
import type { Locale } from '../localize/locale.js';
import { icon } from '../shared/icons.js';

const CALENDAR = 'M4 6h16v14H4zM4 10h16M8 3v4M16 3v4';
const DATE_PARTS = ['year', 'month', 'day'] as const;

export interface FieldState {
  /** The name under which it is posted. It is also unique enough to be its id. */
  readonly name: string;
  readonly entered: readonly string[];
  readonly problem: string | undefined;
  /** Whether script draws it, in the visitor's browser. */
  readonly isLive: boolean | undefined;
}

export function renderDate({ kind, schema, isRequired }: Field, state: FieldState, locale: Locale) {
  const { name, entered, problem, isLive } = state;
  const words = locale.words(QUESTION_STRINGS);
  const parts = partsOf(entered[0]);
  const format = (options: Intl.DateTimeFormatOptions) =>
    new Intl.DateTimeFormat(locale.lang, { ...options, calendar: 'gregory', timeZone: 'UTC' });
  const names = new Intl.DisplayNames(locale.lang, { type: 'dateTimeField' });
  const months = format({ month: 'long' });
  const invalid = problem ? 'true' : nothing;
  const input = (part: keyof typeof parts) =>
    html`<input
      name="${name}:${part}"
      type=${part === 'time' ? part : 'text'}
      inputmode=${part === 'time' ? nothing : 'numeric'}
      value=${parts[part]}
      aria-required=${isRequired}
      aria-invalid=${invalid}
      aria-describedby="${name}-notes"
    />`;
  const month = html`<select
    name="${name}:month"
    aria-required=${isRequired}
    aria-invalid=${invalid}
    aria-describedby="${name}-notes"
  >
    <option value=""></option>
    ${Array.from(
      { length: 12 },
      (_, index) =>
        html`<option value=${index + 1} ?selected=${Number(parts.month) === index + 1}>
          ${months.format(Date.UTC(2000, index))}
        </option>`,
    )}
  </select>`;
  const inOrder = format({ dateStyle: 'long' })
    .formatToParts(0)
    .flatMap(({ type }) => DATE_PARTS.filter((part) => part === type));
  const labelled = (part: keyof typeof parts, label: string | undefined) =>
    html`<label class=${part}
      ><small>${label}</small>${part === 'month' ? month : input(part)}</label
    >`;
  const bound = (keyword: string) => stringOf(schema[keyword])?.slice(0, 10) ?? nothing;
  // Only its own button shows, since `showPicker` is refused in a frame of another origin.
  const calendar = html`<span class="calendar"
    >${icon(CALENDAR)}<input
      type="date"
      tabindex="-1"
      aria-hidden="true"
      min=${bound('formatMinimum')}
      max=${bound('formatMaximum')}
      @pointerdown=${startFromTyped}
      @input=${takePicked}
  /></span>`;
  return html`<div class="date">
    ${inOrder.map((part) => labelled(part, names.of(part)))} ${isLive ? calendar : nothing}
    ${kind === 'date-time' ? labelled('time', words.timeOfDay) : nothing}
  </div>`;
}

function controlsAround({ currentTarget }: Event) {
  const date = (currentTarget as Element).closest('.date')!;
  const find = (selector: string) => date.querySelector<HTMLInputElement>(selector)!;
  return { picker: find('[type=date]'), parts: DATE_PARTS.map((part) => find(`.${part} [name]`)) };
}

function startFromTyped(event: Event): void {
  const { picker, parts } = controlsAround(event);
  picker.value = parts.map(({ value }) => value.padStart(2, '0')).join('-');
}

/** The event goes on to the form, which then reads the three controls. */
function takePicked(event: Event): void {
  const { picker, parts } = controlsAround(event);
  const picked = picker.value.split('-');
  parts.forEach((part, index) => (part.value = (picked[index] ?? '').replace(/^0(?=\d$)/, '')));
}
