/** What Pydantic 2.13 writes for a model with enums, decimals, times, a `Literal[True]` and nested models. */
export const PYDANTIC_ORDER = {
  $defs: {
    Address: {
      properties: {
        street: { title: 'Street', type: 'string' },
        floor: { anyOf: [{ type: 'integer' }, { type: 'null' }], default: null, title: 'Floor' },
      },
      required: ['street'],
      title: 'Address',
      type: 'object',
    },
    Size: { enum: ['S', 'L'], title: 'Size', type: 'string' },
  },
  properties: {
    shirt: { $ref: '#/$defs/Size' },
    hat: { anyOf: [{ $ref: '#/$defs/Size' }, { type: 'null' }], default: null },
    price: {
      anyOf: [
        { exclusiveMinimum: 0.0, type: 'number' },
        {
          pattern: '^(?!^[-+.]*$)[+-]?0*(?:\\d{0,4}|(?=[\\d.]{1,7}0*$)\\d{0,4}\\.\\d{0,2}0*$)',
          type: 'string',
        },
      ],
      title: 'Price',
    },
    tip: {
      anyOf: [
        { type: 'number' },
        { pattern: '^(?!^[-+.]*$)[+-]?0*\\d*\\.?\\d*$', type: 'string' },
        { type: 'null' },
      ],
      default: null,
      title: 'Tip',
    },
    note: { anyOf: [{ type: 'string' }, { type: 'null' }], title: 'Note' },
    due: { format: 'date-time', title: 'Due', type: 'string' },
    at: { format: 'time', title: 'At', type: 'string' },
    wait: {
      anyOf: [{ format: 'duration', type: 'string' }, { type: 'null' }],
      default: null,
      title: 'Wait',
    },
    agreed: { const: true, title: 'Agreed', type: 'boolean' },
    gift: { anyOf: [{ type: 'boolean' }, { type: 'null' }], default: null, title: 'Gift' },
    home: { $ref: '#/$defs/Address' },
    work: { anyOf: [{ $ref: '#/$defs/Address' }, { type: 'null' }], default: null },
    tags: { default: [], items: { type: 'string' }, title: 'Tags', type: 'array' },
    sizes: {
      default: ['S'],
      items: { $ref: '#/$defs/Size' },
      title: 'Sizes',
      type: 'array',
      uniqueItems: true,
    },
    code: { anyOf: [{ type: 'integer' }, { type: 'string' }], default: 1, title: 'Code' },
  },
  required: ['shirt', 'price', 'note', 'due', 'at', 'agreed', 'home'],
  title: 'Order',
  type: 'object',
};
