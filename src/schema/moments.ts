// Dates and times, between what a visitor enters and the spelling that a schema wants.
import type { Field } from './fields.js';
import { stringOf } from './resolve.js';

/** Whose clock a time is read by. With no script, nothing says where the visitor is. */
export type Clock = 'local' | 'utc';

const MINUTE = 60_000;
const pad = (digits: string | number) => String(digits).padStart(2, '0');

/** Whether the answer has to say which zone its time is in. */
export const isZoned = ({ kind, schema }: Field) => kind !== 'date' && schema.format === kind;

/** A date is entered as `year-month-day`, and then `T` and a time. Any of them may be unfinished. */
export function partsOf(entered = '') {
  const [date = '', time = ''] = entered.split('T');
  const [year = '', month = '', day = ''] = date.split('-');
  return { year, month, day, time };
}

export function joinParts({ year, month, day, time }: ReturnType<typeof partsOf>): string {
  const date = [year, month, day].map((part) => part.trim().replace(/[-T]/g, '?')).join('-');
  return time ? `${date}T${time}` : date === '--' ? '' : date;
}

/** Arabic, Persian and full-width digits, as keyboards type them. The last hex digit of each is its value. */
const toAscii = (text: string) =>
  text.replace(/[٠-٩۰-۹０-９]/g, (digit) => String(digit.charCodeAt(0) % 16));

const wallTimeOf = (instant: Date, clock: Clock) =>
  new Date(+instant - (clock === 'utc' ? 0 : instant.getTimezoneOffset() * MINUTE))
    .toISOString()
    .slice(0, 19);

/** What the controls show for a value of the schema's, such as its default. */
export function enteredFor(field: Field, value: string, clock: Clock): string {
  if (field.kind === 'date') return value;
  const isTime = field.kind === 'time';
  const instant = new Date(isTime ? `${today()}T${value}` : value);
  const hasZone = /(Z|[+-]\d\d:\d\d)$/i.test(value) && !isNaN(+instant);
  const wall = hasZone ? wallTimeOf(instant, clock).slice(isTime ? 11 : 0) : value;
  return wall.replace(/(\d\d:\d\d)(:00)?(\.\d+)?$/, '$1');
}

const today = () => new Date().toISOString().slice(0, 10);

/** Gives nothing if what was entered is unfinished, or is no day of the calendar. */
export function momentFrom(field: Field, entered: string, clock: Clock): string | undefined {
  const isTime = field.kind === 'time';
  const { year, month, day, time } = partsOf(toAscii(isTime ? `${today()}T${entered}` : entered));
  const date = `${year}-${pad(month)}-${pad(day)}`;
  if (!/^\d{4}-\d\d-\d\d$/.test(date) || !new Date(date).toJSON()?.startsWith(date))
    return undefined;
  if (field.kind === 'date') return date;
  const instant = new Date(`${date}T${time}${clock === 'utc' ? 'Z' : ''}`);
  if (!/^\d\d:\d\d(:\d\d)?$/.test(time) || isNaN(+instant)) return undefined;

  const ahead = clock === 'utc' ? 0 : Math.round(-instant.getTimezoneOffset());
  const minutes = Math.abs(ahead);
  const offset = `${ahead < 0 ? '-' : '+'}${pad(Math.floor(minutes / 60))}:${pad(minutes % 60)}`;
  const spell = (wall: string, zone: string) =>
    [wall, wall.replace(/:00$/, ''), `${wall}.000`, `${wall}.000000`].map(
      (each) => each.slice(isTime ? 11 : 0) + zone,
    );
  // The visitor's own offset comes first, since it also tells what their clock read.
  const spellings = isZoned(field)
    ? [...spell(wallTimeOf(instant, clock), offset), ...spell(wallTimeOf(instant, 'utc'), 'Z')]
    : spell(`${date}T${time.padEnd(8, ':00')}`, '');
  const pattern = new RegExp(stringOf(field.schema.pattern) ?? '');
  return spellings.find((each) => pattern.test(each)) ?? spellings[0];
}
