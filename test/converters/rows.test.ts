import { expect } from 'chai';
import fc from 'fast-check';
import * as backends from '../../src/converters/all.js';
import { checkMessages } from '../../src/owners/history/checks.js';
import { rejection } from '../support/builders.js';

const { cloudflareHistory: _cloudflare, langGraphHistory: _langGraph, ...CONVERTERS } = backends;
const said = (words) => ({ role: 'user', content: words, parts: [{ type: 'text', text: words }] });

const WORDS = `user assistant tool system ai human reasoning activity text file image document audio
  binary tool_use tool_result server_tool_use thinking image_url tool-x dynamic-tool data-x step-start
  source-url output-available output-error approval-requested base64 url data data:,%`.split(/\s+/);
const FIELDS = `id role type content parts text state toolCallId tool_call_id tool_use_id tool_calls
  toolCalls function name arguments args input output approval source data url value image_url file
  metadata kwargs citations annotations reasoning_details activityType`.split(/\s+/);
const { row } = fc.letrec((tie) => {
  const word = fc.constantFrom(...WORDS);
  const fields = fc.dictionary(fc.constantFrom(...FIELDS), tie('value'), { maxKeys: 4 });
  const block = fc.tuple(fields, word).map(([rest, type]) => ({ ...rest, type }));
  const blocks = fc.array(block, { maxLength: 2 });
  return {
    value: fc.oneof({ maxDepth: 2 }, word, fc.constantFrom(null, 1, true, ''), block, blocks),
    row: fc
      .tuple(fields, fc.constantFrom(...WORDS.slice(0, 3)), blocks)
      .map(([rest, role, parts]) => ({ role, content: parts, parts, ...rest })),
  };
});

for (const [name, convert] of Object.entries(CONVERTERS)) {
  describe(`The rows given to ${name}`, () => {
    it('must be a list of objects', () => {
      expect(convert([])).to.eql([]);
      expect(() => convert({ messages: [] })).to.throw('The messages are not a list.');
      expect(() => convert([said('Hi'), null])).to.throw('Message 2: It is not an object.');
    });

    it('keep their ids, a database’s numbers included', () => {
      const rows = [
        { ...said('Hi'), id: 'a' },
        { ...said('Hi'), id: 7 },
      ];
      expect(convert(rows).map(({ id }) => id)).to.eql(['a', '7']);
    });

    it('get ids that last and differ, if they have none', () => {
      const ids = (...words) => convert(words.map(said)).map(({ id }) => id);
      expect(ids('Yes', 'Yes', 'No').slice(0, 2)).to.eql(ids('Yes', 'Yes'));
      expect(new Set([...ids('Yes', 'Yes'), ...ids('No')]).size).to.equal(3);
    });

    it('need ids of their own if they come in pages', async () => {
      const error = await rejection(checkMessages({ messages: convert([said('Hi')]), cursor: 1 }));
      expect(error.detail).to.equal(
        'Message 1 of the page has no id, which a thread in pages needs.',
      );
    });

    it('are either refused by name, or give what `history` takes, whatever they hold', () =>
      fc.assert(
        fc.asyncProperty(row, async (given) => {
          let messages;
          try {
            messages = convert([{ ...given, id: 'm' }]);
          } catch (error) {
            return void expect(error.detail).to.match(/^Message “/);
          }
          await checkMessages({ messages });
        }),
        { seed: 1, numRuns: Number(process.env.THREADKEEP_EFFORT ?? 1) * 300 },
      ));
  });
}
