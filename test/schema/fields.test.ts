import { expect } from 'chai';
import { z } from 'zod';
import { checkEntries } from '../../src/elements/questions/check.js';
import { Locale } from '../../src/elements/localize/locale.js';
import { defaultEntries, readEntries } from '../../src/schema/entries.js';
import { fieldsOf, labelFor } from '../../src/schema/fields.js';
import { titlesOf } from '../../src/schema/titles.js';
import { PYDANTIC_ORDER } from './pydantic-order.js';

const object = (properties, more = {}) => ({ type: 'object', properties, ...more });
const answerFrom = (fields, entries) => readEntries(fields, entries, 'utc').answer;

/** Submits a form with its defaults, but for the fields that are named. Gives the answer or the problems. */
function submit(schema, changes) {
  const fields = fieldsOf(schema);
  const names = fields.map(({ path }) => path.join('.'));
  const entries = defaultEntries(fields, 'utc').map((preset, at) =>
    [changes[names[at]] ?? preset].flat(),
  );
  const { answer, problems } = checkEntries(schema, fields, entries, READER);
  const said = [...problems].map(([at, text]) => [names[at], text.replace(/[\u2066\u2069]/g, '')]);
  return answer ?? Object.fromEntries(said);
}
const READER = { locale: new Locale(), clock: 'utc' } as const;

describe('a schema as fields', () => {
  it('sees through what Pydantic and Zod wrap a type in', () => {
    const schema = object(
      {
        size: { $ref: '#/$defs/Size', default: 'M' },
        note: { anyOf: [{ type: 'string' }, { type: 'null' }], default: null },
        age: { type: ['integer', 'null'], default: 0 },
        tags: { type: 'array', items: { allOf: [{ $ref: '#/$defs/Size' }] }, default: ['S', 'M'] },
        agreed: { type: 'boolean', default: true },
      },
      { $defs: { Size: { enum: ['S', 'M'], title: 'Your size' } } },
    );
    const fields = fieldsOf(schema);
    expect(fields.map(({ kind, label }) => `${kind} ${label}`)).to.eql([
      'one Your size',
      'text Note',
      'number Age',
      'several Tags',
      'boolean Agreed',
    ]);
    expect(answerFrom(fields, defaultEntries(fields, 'utc'))).to.eql({
      size: 'M',
      age: 0,
      tags: ['S', 'M'],
      agreed: true,
    });
  });

  it('takes a lone value, and gives a choice its own type', () => {
    expect(answerFrom(fieldsOf({ enum: [1, 2] }), [['1']])).to.equal(2);
    expect(answerFrom(fieldsOf({ type: 'string' }), [[' ']])).to.equal(undefined);
  });

  it('draws nothing that has no control, or is past a limit', () => {
    const many = Object.fromEntries(Array.from({ length: 101 }, (_, n) => [n, { type: 'string' }]));
    for (const schema of [
      {},
      object({ place: object({}) }),
      object({ lines: { type: 'array', items: object({ a: { type: 'string' } }) } }),
      object({ either: { type: ['string', 'boolean'] } }),
      object({ loop: { $ref: '#/properties/loop' } }),
      object({ lost: { $ref: '#/nowhere' } }),
      object({ self: { $ref: '#' } }),
      object(many),
      { enum: [...Array(1001).keys()] },
    ]) {
      expect(fieldsOf(schema), JSON.stringify(schema).slice(0, 80)).to.equal(undefined);
    }
  });

  it('sends what was emptied as empty, so that its default does not come back', () => {
    const schema = z.object({
      extras: z.array(z.enum(['a', 'b'])).default(['a', 'b']),
      note: z.string().default('Ring twice'),
      floor: z.int().nullable().default(2),
      count: z.int().default(1),
    });
    for (const io of ['input', 'output'] as const) {
      const json = z.toJSONSchema(schema, { io });
      const emptied = { extras: [], note: '', floor: '' };
      expect(submit(json, emptied)).to.eql({ extras: [], note: '', floor: null, count: 1 });
      expect(submit(json, { count: '' })).to.eql({ count: 'This is needed.' });
    }
  });

  it('draws a Pydantic model, and answers it', () => {
    const drawn = fieldsOf(PYDANTIC_ORDER).map(({ label, kind }) => `${label} ${kind}`);
    expect(drawn.join(', ')).to.equal(
      'Shirt one, Hat one, Price number, Tip number, Note text, Due date-time, At time, Wait text, ' +
        'Agreed boolean, Gift one, Home group, Street text, Floor number, Work group, Street text, ' +
        'Floor number, Tags lines, Sizes several, Code text',
    );
    const filled = {
      ...{ shirt: '1', price: '19.90', due: '٢٠٣١-5-6T10:30', at: '08:15', agreed: '0' },
      ...{ gift: '1', 'home.street': 'High St', tags: 'a\r\n\r\nb', sizes: [] },
    };
    expect(submit(PYDANTIC_ORDER, filled)).to.eql({
      ...{ shirt: 'L', price: '19.90', note: null, due: '2031-05-06T10:30:00+00:00' },
      ...{ at: '08:15:00+00:00', agreed: true, gift: false, home: { street: 'High St' } },
      ...{ tags: ['a', 'b'], sizes: [], code: 1 },
    });
    const wrong = { price: '-1.50', tip: '?', due: '2031-2-30T10:30', wait: '1h', agreed: [] };
    expect(submit(PYDANTIC_ORDER, { ...filled, ...wrong, work: '0', 'work.floor': '1.5' })).to.eql({
      price: 'Enter more than 0.',
      tip: 'Enter a number.',
      due: 'Enter a real date, with a year of four digits. Enter the hour and the minute.',
      wait: 'Enter it in this form: PT1H30M',
      agreed: 'Tick this to go on.',
      'work.street': 'This is needed.',
      'work.floor': 'Enter a whole number.',
    });
  });

  it('says what a Zod schema wants, through a union with null too', () => {
    const schema = z.object({
      phone: z
        .string()
        .regex(new RegExp(String.raw`^\d{3}\-\d{4}$`))
        .nullable(),
      word: z.string().regex(/^(a|b)+$/),
      price: z.number().multipleOf(0.01),
      age: z.int().min(18).nullable(),
      names: z.array(z.string()).min(2),
    });
    const entered = { phone: '5', word: 'c', price: '1.005', age: '3', names: 'Ada' };
    expect(submit(z.toJSONSchema(schema), entered)).to.eql({
      phone: 'Enter it in this form: 000-0000',
      word: 'It has to match this pattern: ^(a|b)+$',
      price: 'Enter a multiple of 0.01.',
      age: 'Enter 18 or more.',
      names: 'Fewest lines: 2.',
    });
  });

  it('finds titles behind a reference, a union and an object', () => {
    const eur = z.number().meta({ id: 'Eur', title: 'Amount' });
    const to = z.object({ iban: z.string().meta({ title: 'Account' }).nullable() });
    const titles = titlesOf(z.toJSONSchema(z.object({ eur, to })));
    expect(titles).to.eql({ eur: 'Amount', 'to.iban': 'Account' });
  });

  it('reads a bounded part of a schema that stands for a huge one, and all of a large real one', () => {
    const keys = [...Array(10_000).keys()];
    const huge = object(Object.fromEntries(keys.map((key) => [key, { $ref: '#' }])));
    expect([fieldsOf(huge), titlesOf(huge)]).to.eql([undefined, undefined]);
    const oneOf = keys.slice(0, 1000).map((key) => ({ const: key, title: `Town ${key}` }));
    const town = { anyOf: [{ $ref: '#/$defs/Town' }, { type: 'null' }] };
    const fields = fieldsOf(object({ from: town, to: town }, { $defs: { Town: { oneOf } } }));
    expect(fields.map(({ choices }) => choices.length)).to.eql([1000, 1000]);
  });

  it('names a field by its key', () => {
    expect(['deliveryDate', 'delivery_date', 'orderID', '_'].map(labelFor)).to.eql([
      'Delivery date',
      'Delivery date',
      'OrderID',
      '_',
    ]);
  });

  it('says in words what is wrong with each field, or with the schema', () => {
    const problemsOf = (schema, entries) =>
      [...checkEntries(schema, fieldsOf(schema), entries, READER).problems].sort();
    const schema = object({
      count: { type: 'integer' },
      price: { type: 'number', maximum: 5000 },
      mail: { type: 'string', format: 'email' },
      extras: { type: 'array', items: { enum: ['a', 'b'] }, maxItems: 1 },
    });
    expect(problemsOf(schema, [['1.5'], ['6000'], ['ann'], ['0', '1']])).to.eql([
      [0, 'Enter a whole number.'],
      [1, 'Enter 5,000 or less.'],
      [2, 'Enter it in this form: \u2066name@example.com\u2069'],
      [3, 'Choose at most 1.'],
    ]);
    expect(problemsOf({ type: 'string', pattern: '(' }, [['a']])[0][1]).to.include(
      'cannot be shown',
    );
  });
});
