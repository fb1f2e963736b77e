// Makes Zod schemas from a seed, each with what a visitor enters and the value that it stands for.
import { z } from 'zod';

/** A control is found by the labels that lead to it. It is given a text, or is ticked or unticked. */
type Step = { labels: string[]; text?: string; isTicked?: boolean };

const WORDS = ['Ada', 'Größe 42', 'مرحبا', '你好', '<b>"x"</b> & y', '007', 'null'];
const SIZES = ['S', 'M', 'L'] as const;
const Size = z.enum(SIZES).meta({ id: 'Size', title: 'Size' });
const two = (number) => String(number).padStart(2, '0');

/** @param offset That of the clock by which the form reads a time, such as `+05:30`. */
export function makeForm({ below, pick }, offset: string) {
  const typed = (schema, value, text = String(value)) => ({
    schema,
    value,
    steps: [{ labels: [], text }],
  });
  const ticked = (schema, value) => ({ schema, value, steps: [{ labels: [], isTicked: value }] });
  const clock = () => `${two(below(24))}:${two(below(60))}`;
  function dated(schema, valueOf, time?) {
    const [year, month, day] = [1990 + below(60), 1 + below(12), 1 + below(28)];
    const steps = Object.entries({ year, month, day, ...(time && { time }) }).map(
      ([part, text]) => ({ labels: [part], text: String(text) }),
    );
    return { schema, steps, value: valueOf(`${year}-${two(month)}-${two(day)}`, time) };
  }

  const kinds = {
    text: () => typed(z.string(), pick(WORDS)),
    mail: () => typed(z.email(), `ann${below(99)}@example.com`),
    site: () => typed(z.url(), `https://example.com/${below(99)}`),
    phone: () =>
      typed(z.string().regex(new RegExp(String.raw`^\d{3}\-\d{4}$`)), `555-${1000 + below(9000)}`),
    count: () => typed(z.int().min(-5), below(11) - 5),
    price: () => typed(z.number().positive().multipleOf(0.01), (1 + below(99_999)) / 100),
    either: () => typed(z.union([z.int(), z.string()]), pick([7, '007', 'seven'])),
    size: () => typed(Size, pick(SIZES)),
    stars: () => typed(z.literal([0, 1, 2, 3, 4, 5, 6, 7]), below(8)),
    side: () => typed(z.union([z.literal('left'), z.literal('right')]), pick(['left', 'right'])),
    flag: () => ticked(z.boolean(), below(2) === 0),
    terms: () => ticked(z.literal(true), true),
    day: () => dated(z.iso.date(), (date) => date),
    hour: () => typed(z.iso.time({ precision: -1 }), clock()),
    local: () =>
      dated(z.iso.datetime({ local: true }), (date, time) => `${date}T${time}:00`, clock()),
    zoned: () =>
      dated(
        z.iso.datetime({ offset: true }),
        (date, time) => `${date}T${time}:00${offset}`,
        clock(),
      ),
    instant: () =>
      dated(
        z.iso.datetime({ precision: 3 }),
        (date, time) => new Date(`${date}T${time}${offset}`).toISOString(),
        clock(),
      ),
    sizes() {
      const value = SIZES.filter((size) => size === 'M' || below(2) === 0);
      const steps = SIZES.map((size) => ({ labels: [size], isTicked: value.includes(size) }));
      return { schema: z.array(Size), value, steps, empty: [] };
    },
    notes() {
      const value = [pick(WORDS), pick(WORDS)];
      return { ...typed(z.array(z.string()), value, value.join('\n')), empty: [] };
    },
  };

  /** Makes a field optional, nullable or preset, and sometimes has the visitor leave it empty. */
  function vary(kind: string) {
    const made = kinds[kind]();
    const { schema, steps, empty } = made;
    const clear = steps.map(({ labels, text }) =>
      text === undefined ? { labels, isTicked: false } : { labels, text: '' },
    );
    const { value: preset } = kinds[kind]();
    const isBox = ['flag', 'terms'].includes(kind);
    const ways = [
      made,
      { ...made, schema: schema.optional() },
      { ...made, schema: schema.default(preset) },
      { schema: schema.default(preset), steps: [], value: preset },
    ];
    if (kind === 'flag')
      ways.push(typed(schema.nullable(), false, 'No'), typed(schema.nullable(), null, ''));
    if (isBox) return pick(ways);
    ways.push(
      { ...made, schema: schema.nullish() },
      { schema: schema.optional(), steps: [], value: undefined },
      { schema: schema.nullable(), steps: [], value: empty ?? null },
      { schema: schema.nullable().default(preset), steps: clear, value: empty ?? null },
    );
    if (empty || kind === 'text')
      ways.push({ schema: schema.default(preset), steps: clear, value: empty ?? '' });
    return pick(ways);
  }

  function objectOf(members) {
    const entries = (field) =>
      Object.entries<object>(members).map(([key, made]) => [key, made[field]]);
    return {
      schema: z.object(Object.fromEntries(entries('schema'))),
      value: Object.fromEntries(entries('value').filter(([, value]) => value !== undefined)),
      steps: entries('steps').flatMap(([key, steps]) =>
        steps.map((step) => ({ ...step, labels: [key, ...step.labels] })),
      ) as Step[],
    };
  }

  function group(depth: number) {
    const names = [pick(Object.keys(kinds)), pick(Object.keys(kinds))];
    const members = Object.fromEntries(names.map((kind) => [kind, vary(kind)]));
    const made = objectOf({ ...members, ...(depth > 0 && { inner: group(depth - 1) }) });
    const steps = [{ labels: [], isTicked: true }, ...made.steps];
    return pick([
      made,
      { ...made, schema: made.schema.optional(), steps },
      { schema: made.schema.nullable(), steps: [], value: null },
    ]);
  }

  const everyKind = Object.fromEntries(Object.keys(kinds).map((kind) => [kind, vary(kind)]));
  return objectOf({ ...everyKind, hat: vary('size'), home: group(1), work: group(0) });
}

/** Runs in the page. Enters each step in the control that a visitor would find by its labels. */
export function enter(card: Element, steps: Step[]): void {
  const nameOf = (element) => element.querySelector('bdi, small').textContent.trim().toLowerCase();
  for (const { labels, text, isTicked } of steps) {
    let scope = card;
    for (const label of labels) {
      const isOwn = (each) => (each.parentElement.closest('[part=field]') ?? card) === scope;
      const fields = [...scope.querySelectorAll('[part=field], .options label, .date label')];
      const found = fields.filter((each) => isOwn(each) && nameOf(each) === label.toLowerCase());
      if (found.length !== 1)
        throw new Error(`${found.length} fields are named ${labels.join(' > ')}.`);
      scope = found[0];
    }
    const control = scope.querySelector<HTMLInputElement>('[name]');
    if (!control.checkVisibility()) throw new Error(`${labels.join(' > ')} is hidden.`);
    if (control.type === 'radio') {
      [...scope.querySelectorAll('label')]
        .find((each) => nameOf(each) === text.toLowerCase())
        .click();
    } else if (text === undefined) {
      if (control.checked !== isTicked) control.click();
    } else {
      const options = [...control.querySelectorAll('option')];
      const option = options.find((each) => each.text === text);
      control.value = option?.value ?? text;
      control.dispatchEvent(new Event('input', { bubbles: true }));
    }
  }
}
