// Only compiled, by types.test.ts.
import type { RefObject } from 'react';
import type { Ref } from 'vue';
import { z } from 'zod';
import * as mini from 'zod/mini';
import * as react from '../../src/hooks/react.js';
import * as vue from '../../src/hooks/vue.js';
import type { Tool } from '../../src/model/client.js';
import type { JsonObject, JsonValue } from '../../src/model/json.js';
import { defineTool } from '../../src/model/typed-tool.js';

type IsSame<A, B> =
  (<T>() => T extends A ? 1 : 2) extends <T>() => T extends B ? 1 : 2 ? true : false;
declare function typeOf<Actual>(value: Actual): {
  is<Wanted>(...mismatch: IsSame<Actual, Wanted> extends true ? [] : [never]): boolean;
};
declare const inReact: RefObject<HTMLElement | null>;
declare const inVue: Readonly<Ref<HTMLElement | null>>;

const name = 'book';
const parameters = z.object({
  day: z.string().transform((day) => new Date(day)),
  seats: z.number().default(2),
});
type Booking = { day: Date; seats: number };

react.useTool(inReact, {
  name,
  parameters,
  needsApproval: (input) => typeOf(input).is<Booking>(),
  execute: (input) => typeOf(input).is<Booking>(),
});
vue.useTool(inVue, { name, parameters, execute: (input) => typeOf(input).is<Booking>() });
vue.useTool(vue.useConversation(), () => ({
  name,
  parameters,
  execute: ({ day }) => day.getDay(),
}));
react.useTool(react.useConversation(), {
  name,
  execute: (input) => typeOf(input).is<JsonObject>(),
});

react.useTool(inReact, {
  name,
  parameters: {
    type: 'object',
    properties: {
      seats: { type: 'integer' },
      side: { enum: ['left', 'right'] },
      note: { type: ['string', 'null'] },
      guests: {
        type: 'array',
        items: { type: 'object', properties: { name: { type: 'string' } }, required: ['name'] },
      },
      table: { anyOf: [{ const: 'any' }, { type: 'number' }] },
      other: { $ref: '#/$defs/other' },
    },
    required: ['seats', 'side'],
  },
  execute: (input) =>
    typeOf(input).is<{
      seats: number;
      side: 'left' | 'right';
      note?: string | null;
      guests?: { name: string }[];
      table?: 'any' | number;
      other?: JsonValue;
    }>(),
});

const widened = { type: 'object', properties: { seats: { type: 'number' } }, required: ['seats'] };

export const tools: Tool[] = [
  defineTool({ name, parameters, execute: (input) => typeOf(input).is<Booking>() }),
  defineTool({
    name,
    parameters: widened,
    execute: (all) => typeOf(all).is<{ seats?: JsonValue }>(),
  }),
  { name, parameters: z.object({ seats: z.number() }), execute: ({ seats }) => seats },
  // @ts-expect-error The schema has no such field.
  defineTool({ name, parameters, execute: ({ table }) => table }),
  // @ts-expect-error This schema cannot give JSON Schema.
  defineTool({ name, parameters: mini.object({}) }),
];

// @ts-expect-error A context is JSON.
react.useChatContext(inReact, { at: new Date() });
vue.useChatContext(inVue, () => ({ project: 1 }));
