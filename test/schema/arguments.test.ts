import { expect } from 'chai';
import { z } from 'zod';
import { whyRefused, whyRefusedQuickly } from '../../src/schema/arguments.js';

const holding = (schema, rest = {}) => ({ type: 'object', properties: { it: schema }, ...rest });
const faults = (reason) => reason.split('\n').slice(1);

function expectVerdicts(schema, good, bad, check = whyRefused) {
  for (const it of good) expect(check(schema, { it }), JSON.stringify(it)).to.equal(undefined);
  for (const it of bad) expect(check(schema, { it }), JSON.stringify(it)).to.match(/\nit[.:]/);
}

describe('Checking a call’s arguments', () => {
  it('names each field at fault once, and none that is right', () => {
    const schema = z.toJSONSchema(
      z.strictObject({
        amount: z.number().min(1).max(50),
        to: z.strictObject({ name: z.string() }),
        note: z.string(),
        fine: z.string(),
      }),
    );
    const input = { amount: '-999', to: { name: 1 }, fine: '', extra: 1, left: undefined };
    expect(faults(whyRefused(schema, input))).to.have.members([
      'note: Instance does not have required property "note".',
      'amount: Instance type "string" is invalid. Expected "number".',
      'to.name: Instance type "number" is invalid. Expected "string".',
      'extra: It is not allowed.',
    ]);
  });

  for (const target of ['draft-04', 'draft-07', 'draft-2020-12', 'openapi-3.0']) {
    it(`agrees with Zod, by what it writes for ${target}`, () => {
      const leaf = z
        .number()
        .int()
        .meta({ id: `Leaf-${target}` });
      const tree = z
        .object({
          leaf,
          get more() {
            return z.array(tree).optional();
          },
        })
        .meta({ id: `Tree-${target}` });
      const pairs = [
        [z.number().gt(1).lt(50), [2], [1, 50, '2']],
        [z.number().min(1), [1], [0.5]],
        [z.string().nullable(), ['a', null], [1]],
        [z.tuple([z.string(), z.number()]), [['a', 1]], [[true, 1]]],
        [z.email(), ['a@example.com'], ['a']],
        [z.iso.datetime({ local: true }), ['2031-01-06T09:30:00'], ['Monday']],
        [z.string().regex(new RegExp('^[\\w-.]+\\@$')), ['a.b@'], ['a b@']],
        [tree, [{ leaf: 1, more: [{ leaf: 2 }] }], [{ leaf: 1, more: [{ leaf: 0.5 }] }]],
      ];
      for (const [it, good, bad] of pairs) {
        expectVerdicts(z.toJSONSchema(z.object({ it }), { target }), good, bad);
      }
    });
  }

  it('reads what Pydantic and Gemini’s declarations write', () => {
    const $defs = { Size: { enum: ['S', 'M'], type: 'string', title: 'Size' } };
    const optional = { anyOf: [{ $ref: '#/$defs/Size' }, { type: 'null' }], default: null };
    expectVerdicts(holding(optional, { $defs }), ['S', null], ['XL']);
    expectVerdicts(holding({ pattern: '(?i)\\A(?P<code>[a-z]\\_\\d)\\Z' }), ['A_1'], ['A_12']);
    expectVerdicts(holding({ type: 'INTEGER', nullable: true }), [1, null], ['1']);
    expectVerdicts(holding({ format: 'url' }), ['http://localhost/'], ['here']);
    expectVerdicts(holding(holding({}, { properties: { id: false } })), [{}], [{ id: 1 }]);
  });

  it('refuses a call that needs a part of the schema which cannot be read, and says why', () => {
    for (const [schema, cause] of [
      [{ $ref: '#/$defs/Missing' }, 'Unresolved $ref "#/$defs/Missing".'],
      [{ pattern: '(' }, 'Invalid regular expression'],
    ]) {
      expect(whyRefused(holding(schema), { it: 'a' }))
        .to.include('cannot be read')
        .and.include(cause);
      expect(whyRefused(holding(schema), {})).to.equal(undefined);
    }
  });

  it('keeps its words short, however much is wrong', () => {
    const reason = whyRefused(holding({ items: { enum: ['x'.repeat(9999)] } }), {
      it: Array(99).fill(0),
    });
    expect(reason.length).to.be.within(1000, 6000);
  });

  describe('on a server, by a visitor’s schema', () => {
    it('finds plain faults, and refuses nothing that the whole schema allows', () => {
      const [a, b] = [{ pattern: '^a' }, { pattern: '^b' }];
      const schema = { type: 'string', maxLength: 2, oneOf: [a, b], not: { pattern: 'z' } };
      expectVerdicts(holding(schema), ['a', 'b'], [1, 'aaa'], whyRefusedQuickly);
    });

    it('is not stalled by a pattern, or by references that multiply', () => {
      const slow = { pattern: '^(a+)+$' };
      const $defs = { 60: {} };
      for (let n = 0; n < 60; n++)
        $defs[n] = { allOf: Array(2).fill({ $ref: `#/$defs/${n + 1}` }) };
      for (const schema of [
        holding(slow),
        holding({ $ref: '#/note' }, { note: slow }),
        holding({ $ref: '#/$defs/0' }, { $defs }),
      ]) {
        expect(whyRefusedQuickly(schema, { it: `${'a'.repeat(60)}!` })).to.equal(undefined);
      }
    });
  });
});
