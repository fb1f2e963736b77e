import { expect } from 'chai';
import { z } from 'zod';
import * as mini from 'zod/mini';
import { rejection } from '../support/builders.js';
import { call, useBrowser } from './tabs.js';

describe('a tool with a Standard Schema', () => {
  const browser = useBrowser();
  const parameters = z.object({
    day: z.iso.date().transform((day) => new Date(day)),
    email: z.email().refine(async (email) => !email.startsWith('x'), 'Nobody has that address.'),
    seats: z.number().default(2),
  });
  const good = { day: '2027-03-01', email: 'ann@example.com' };
  const parsed = { ...good, day: new Date(good.day), seats: 2 };

  async function run(tool, input) {
    const tab = await browser.open({ tools: [{ name: 'book', parameters, ...tool }] });
    await tab.conversation.send('Book it');
    const first = await browser.model.next();
    first.add({ ...call('book'), arguments: input }).end();
    const { messages } = (await browser.model.next()).request;
    return { offered: first.request.tools[0].parameters, result: messages.at(-1).contents[0] };
  }

  it('offers the schema of its input, and its functions get the output', async () => {
    const seen = [];
    const needsApproval = (input) => (seen.push(input), false);
    const { offered } = await run({ needsApproval, execute: (input) => seen.push(input) }, good);
    expect(offered).to.have.keys('type', 'properties', 'required');
    expect(offered.required).to.eql(['day', 'email']);
    expect(offered.properties.day).to.include({ type: 'string', format: 'date' });
    expect(seen).to.eql([parsed, parsed]);
  });

  for (const [fault, said] of [
    [{ seats: 'two' }, 'seats: Instance type "string" is invalid'],
    [{ email: 'x@example.com' }, 'email: Nobody has that address.'],
  ]) {
    it(`is not run with ${JSON.stringify(fault)}, and the model is told why`, async () => {
      const { result } = await run({ execute: () => 'Ran' }, { ...good, ...fault });
      expect(result.isError).to.equal(true);
      expect(result.result).to.include(said);
    });
  }

  it('takes what `z.toJSONSchema` gave as the JSON Schema that it is', async () => {
    const given = z.toJSONSchema(z.object({ seats: z.number() }));
    const { offered } = await run({ parameters: given, execute: () => 1 }, { seats: 1 });
    expect(offered).to.eql(given);
  });

  for (const [kind, schema, said] of [
    ['has no converter', mini.object({}), 'cannot give JSON Schema. Use one with'],
    ['has a type that JSON lacks', z.object({ at: z.date() }), 'cannot give JSON Schema. Date'],
    ['is not of an object', z.string(), 'has to describe an object.'],
  ]) {
    it(`is named, and nothing is sent, if its schema ${kind}`, async () => {
      const tab = await browser.open({ tools: [{ name: 'book', parameters: schema }] });
      const error = await rejection(tab.conversation.send('Book it'));
      expect(error.code).to.equal('invalid');
      expect(error.message).to.include(`The zod schema of “book” ${said}`);
      expect(browser.model.replies).to.eql([]);
    });
  }
});
