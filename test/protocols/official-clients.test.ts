// The same seeded streams go to Threadkeep and to each protocol's own client.
import { HttpAgent } from '@ag-ui/client';
import { parsePartialJson, readUIMessageStream } from 'ai-7';
import { expect } from 'chai';
import fc from 'fast-check';
import { contentsOf } from '../../src/model/content.js';
import { replay, sse } from './support.js';

const { value } = fc.letrec((tie) => ({
  value: fc.oneof(
    { maxDepth: 2 },
    fc.string({ unit: fc.constantFrom('a', ' ', '"', '\n', '\\', 'é', '😀', '}'), maxLength: 8 }),
    fc.constantFrom(true, false, null, 0, 125, 2.5),
    fc.array(tie('value'), { maxLength: 3 }),
    fc.dictionary(fc.constantFrom('a', 'b', 'c'), tie('value'), { noNullPrototype: true }),
  ),
}));
const scene = fc.record({
  input: fc.record({ first: value, second: value }, { noNullPrototype: true }),
  size: fc.integer({ min: 2, max: 9 }),
  order: fc.array(fc.constantFrom('buy', 'sell'), { minLength: 2, maxLength: 6 }),
});
const check = (test) => fc.assert(fc.asyncProperty(scene, test), { seed: 25, numRuns: 15 });
const piecesOf = (input, size) => JSON.stringify(input).match(new RegExp(`.{1,${size}}`, 'gu'));
const plain = (json) => JSON.parse(JSON.stringify(json));

describe('beside the official clients', () => {
  it('has the arguments, results and sub-agent of the AI SDK after every chunk', () =>
    check(async ({ input, size, order }) => {
      const call = { toolCallId: 'c', toolName: 'research' };
      const output = (count) => ({
        role: 'assistant',
        parts: [{ type: 'text', text: order.slice(0, count).join(' ') }],
      });
      const chunks = [
        { type: 'tool-input-start', ...call },
        ...piecesOf(input, size).map((inputTextDelta) => ({
          type: 'tool-input-delta',
          toolCallId: 'c',
          inputTextDelta,
        })),
        { type: 'tool-input-available', ...call, input },
        ...order.map((_, n) => ({
          type: 'tool-output-available',
          toolCallId: 'c',
          output: output(n + 1),
          preliminary: n < order.length - 1,
        })),
      ];
      const states = [];
      for await (const { parts } of readUIMessageStream({ stream: ReadableStream.from(chunks) }))
        states.push(plain(parts[0]));
      expect(states).to.have.length(chunks.length);
      for (const [index, theirs] of states.entries()) {
        const ours = await replay('ai-sdk', sse(...chunks.slice(0, index + 1)));
        const [[made], [result]] = [ours.parts('tool-call'), ours.parts('tool-result')];
        expect(made.arguments).to.eql(theirs.input ?? {});
        expect(!!made.incomplete).to.equal(theirs.state === 'input-streaming');
        expect([result?.result, !!result?.preliminary]).to.eql([
          theirs.output,
          !!theirs.preliminary,
        ]);
        expect(ours.parts('text').map(({ text, subagentId }) => [text, subagentId])).to.eql(
          theirs.output ? [[theirs.output.parts[0].text, ours.parts('step')[0].id]] : [],
        );
      }
    }));

  it('has the arguments, results and attribution of AG-UI after every event', () =>
    check(async ({ input, size, order }) => {
      const run = { threadId: 't', runId: 'r' };
      const names = [...new Set(order)];
      const call = { toolCallId: 'c', subagentRunId: order[0] };
      const events = [
        { type: 'RUN_STARTED', ...run },
        ...names.map((name) => ({ type: 'SUBAGENT_STARTED', subagentRunId: name, name })),
        ...order.map((name, n) => ({
          type: 'TEXT_MESSAGE_CHUNK',
          subagentRunId: name,
          delta: `${name} ${n}. `,
          ...(order.indexOf(name) === n && { messageId: `m-${name}` }),
        })),
        { type: 'TOOL_CALL_START', ...call, toolCallName: 'price' },
        ...piecesOf(input, size).map((delta) => ({ type: 'TOOL_CALL_ARGS', ...call, delta })),
        { type: 'TOOL_CALL_END', ...call },
        { type: 'TOOL_CALL_RESULT', ...call, messageId: 'result', content: 'Ten' },
      ];
      for (let count = 3; count <= events.length; count++) {
        const body = sse(...events.slice(0, count));
        const headers = { 'content-type': 'text/event-stream' };
        const agent = new HttpAgent({
          url: 'http://127.0.0.1/',
          fetch: async () => new Response(body, { headers }),
        });
        await agent.runAgent();
        const { output } = await replay('ag-ui', body);
        const said = (role) =>
          agent.messages
            .filter((each) => each.role === role && each.content)
            .map((each) => [each.subagentRunId, each.content]);
        expect(contentsOf(output, 'text').map((part) => [part.subagentId, part.text])).to.eql(
          said('assistant'),
        );
        expect(
          contentsOf(output, 'tool-result').map((part) => [part.subagentId, part.result]),
        ).to.eql(said('tool'));
        const caller = agent.messages.find(({ toolCalls }) => toolCalls?.length);
        // The official client keeps the text of the arguments.
        const { value = {} } = await parsePartialJson(caller?.toolCalls[0].function.arguments);
        expect(
          contentsOf(output, 'tool-call').map((part) => [part.subagentId, part.arguments]),
        ).to.eql(caller ? [[caller.subagentRunId, value]] : []);
      }
    }));
});
