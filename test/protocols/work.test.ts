import { expect } from 'chai';
import { toRequestMessages } from '../../src/agent/history.js';
import { callTool, partsOfOutcome } from '../../src/agent/tools.js';
import { contentsOf, textOf } from '../../src/model/content.js';
import { langGraph } from '../../src/protocols/langgraph.js';
import { maskBody } from '../../src/storage/policy/mask-body.js';
import { createRedactor } from '../../src/storage/policy/redaction.js';
import { parse, TurnSchema } from '../../src/storage/schemas.js';
import { citedText } from '../../src/transcript/citations.js';
import { latestPlan, planOf } from '../../src/transcript/plan.js';
import { reduceTurn } from '../../src/transcript/reducer.js';
import { withWorkTime, workedMs } from '../../src/transcript/work-time.js';
import { question } from '../support/builders.js';
import { chatDelta, encode, replay, requestOf, sse } from './support.js';

const EMPTY = { id: 't', parentId: null, at: 1000, input: [], output: [] };
const redactor = createRedactor({ masks: ['email', 'card', 'secret'] });
const reply = (...contents) => [{ role: 'assistant', contents }];
const argumentsDelta = (json, name?) =>
  chatDelta({ tool_calls: [{ index: 0, id: 'c', function: { name, arguments: json } }] });

describe('an agent’s work', () => {
  const pieces = ['{"text":"He', 'llo\\', 'n wor'];
  const streams = {
    'openai-chat': pieces.map((piece) => argumentsDelta(piece, 'write')),
    'openai-responses': [
      {
        type: 'response.output_item.added',
        output_index: 0,
        item: { type: 'function_call', call_id: 'c', name: 'write' },
      },
      ...pieces.map((delta) => ({
        type: 'response.function_call_arguments.delta',
        output_index: 0,
        delta,
      })),
    ],
    anthropic: [
      {
        type: 'content_block_start',
        index: 0,
        content_block: { type: 'tool_use', id: 'c', name: 'write', input: {} },
      },
      ...pieces.map((partial_json) => ({
        type: 'content_block_delta',
        index: 0,
        delta: { partial_json },
      })),
    ],
  };
  for (const [protocol, events] of Object.entries(streams)) {
    it(`shows arguments so far over ${protocol}, and never runs or sends them`, async () => {
      const turn = await replay(protocol, sse(...events));
      expect(turn.parts('tool-call')[0]).to.deep.include({
        arguments: { text: 'Hello\n wor' },
        incomplete: true,
      });
      expect([turn.calls, toRequestMessages([turn])]).to.eql([[], []]);
    });
  }

  it('stores no part of a secret, wherever the arguments are cut', async () => {
    const json =
      '{"to":"Mail zelda@example.com now","7":4111111111111111,"h":{"value":"hunter2","name":"password"},"z":1}';
    for (let end = 1; end < json.length; end++) {
      const { output } = await replay(
        'openai-chat',
        sse(argumentsDelta(json.slice(0, end), 'send')),
      );
      const stored = JSON.stringify(await maskBody({ output }, redactor, { unfinished: true }));
      expect(stored).not.to.match(/zel|411|hun/);
      if (end > 40) expect(stored).to.include('Mail [email]');
    }
  });

  it('never gives the model a preliminary output', async () => {
    const turn = await replay(
      'ai-sdk',
      sse(
        { type: 'tool-input-available', toolCallId: 'c', toolName: 'look', input: {} },
        { type: 'tool-output-available', toolCallId: 'c', output: 'Half', preliminary: true },
      ),
    );
    expect(turn.parts('tool-result')[0].preliminary).to.equal(true);
    const sent = toRequestMessages([{ ...turn, finishReason: 'stopped' }]).flatMap(
      ({ contents }) => contents,
    );
    expect(sent.flatMap((part) => ('result' in part ? [part.result] : []))).to.eql([
      'The call was interrupted. It may or may not have run.',
    ]);
  });

  it('keeps AG-UI’s sub-agents apart, with their failures, and out of requests', async () => {
    const chunk = (subagentRunId, delta) => ({ type: 'TEXT_MESSAGE_CHUNK', subagentRunId, delta });
    const turn = await replay(
      'ag-ui',
      sse(
        ...['a', 'b'].map((name) => ({ type: 'SUBAGENT_STARTED', subagentRunId: name, name })),
        chunk('a', 'Buy: '),
        chunk('b', 'Sell: '),
        chunk('a', 'it is cheap.'),
        chunk('b', 'it is risky.'),
        { type: 'SUBAGENT_FINISHED', subagentRunId: 'a' },
        { type: 'SUBAGENT_ERROR', subagentRunId: 'b', message: 'No data' },
        { type: 'TEXT_MESSAGE_CHUNK', messageId: 'm', delta: 'Hold.' },
        { type: 'RUN_FINISHED' },
      ),
    );
    expect(turn.parts('text').map(({ text }) => text)).to.eql([
      'Buy: it is cheap.',
      'Sell: it is risky.',
      'Hold.',
    ]);
    expect(turn.parts('step').map(({ status, error }) => error ?? status)).to.eql([
      'done',
      'No data',
    ]);
    expect(toRequestMessages([turn])[0].contents).to.eql([
      { type: 'text', id: 'm', text: 'Hold.' },
    ]);
    expect(parse(TurnSchema, turn, 'A turn').output).to.eql(turn.output);
  });

  it('nests a LangGraph subgraph under the call that began it', async () => {
    const args = { subagent_type: 'analyst' };
    const asked = [
      { type: 'human', id: 'q' },
      { type: 'ai', id: 'a', tool_calls: [{ id: 'c', name: 'task', args }] },
    ];
    const said = { type: 'ai', id: 's', content: 'Buy.' };
    const events = [
      { type: 'values', data: { messages: asked.slice(0, 1) } },
      {
        type: 'messages',
        data: [
          {
            type: 'ai',
            id: 'a',
            tool_call_chunks: [{ id: 'c', name: 'task', index: 0, args: '{"s' }],
          },
        ],
      },
      { type: 'values', data: { messages: asked } },
      { type: 'messages|tools:1', data: [said, { langgraph_checkpoint_ns: 'tools:1|model:2' }] },
      { type: 'values|tools:1', data: { messages: [said] } },
      {
        type: 'values',
        data: {
          messages: [...asked, { type: 'tool', id: 'r', tool_call_id: 'c', content: 'Done' }],
        },
      },
    ];
    let turn = EMPTY;
    for await (const update of langGraph.decode(events, { request: requestOf() }))
      turn = reduceTurn(turn, update);
    expect(contentsOf(turn.output, 'step')[0]).to.include({
      name: 'analyst',
      parentCallId: 'c',
      status: 'done',
    });
    expect(contentsOf(turn.output, 'text')).to.eql([
      { type: 'text', id: 's', text: 'Buy.', subagentId: 'tools:1' },
    ]);
    expect(contentsOf(turn.output, 'tool-call').map((call) => call.arguments)).to.eql([args]);
    expect(textOf(turn.output)).to.equal('');
  });

  it('places a citation by code points, and keeps it there under redaction', async () => {
    const url_citation = { url: 'https://a.example/', title: 'A', start_index: 0, end_index: 25 };
    const { output } = await replay(
      'openai-chat',
      sse(
        chatDelta({ content: '😀😀 Ask zelda@example.com. Or not.' }),
        chatDelta({ annotations: [{ url_citation }] }, 'stop'),
      ),
    );
    expect(citedText(output)).to.equal(
      '😀😀 Ask zelda@example.com.[1] Or not.\n\n[1] A https://a.example/',
    );
    expect(citedText((await maskBody({ output }, redactor, {})).output)).to.include(
      '[email].[1] Or',
    );
  });

  it('reads written numbers, but not in code or without a source', () => {
    const sources = ['A', 'B'].map((title) => ({ type: 'citation', title }));
    expect(
      citedText(reply({ type: 'text', text: 'Yes [1, 2], `a[1, 2]` [1, 3]' }, ...sources)),
    ).to.equal('Yes [1][2], `a[1, 2]` [1, 3]\n\n[1] A\n[2] B');
  });

  it('knows a plan, and gives the newest in the place of the first', () => {
    const call = (status, name = 'write_todos') => ({
      type: 'tool-call',
      name,
      arguments: { todos: [{ content: 'Read', status }] },
    });
    const first = call('in_progress');
    expect(latestPlan([{ output: reply(first, call('completed')) }])).to.eql({
      plan: { items: [{ text: 'Read', status: 'done' }] },
      first,
    });
    expect(planOf(call('pending', 'delete_todos'))).to.equal(undefined);
  });

  it('times the work up to the answer’s first word, and nothing in a plain reply', () => {
    const after = (...types) =>
      types.reduce(
        (turn, type, n) =>
          reduceTurn(
            turn,
            withWorkTime(turn, { contents: [{ type, text: 'a' }] }, 2000 + n * 1000),
          ),
        EMPTY,
      );
    expect(workedMs([after('reasoning', 'text', 'text')])).to.equal(2000);
    expect(after('text', 'text')).not.to.have.property('workEndedAt');
  });

  it('gives the model a picture that a tool returned', async () => {
    const call = { type: 'tool-call', callId: 'c', name: 'draw', arguments: {} };
    const execute = () => ({ chart: new File(['picture'], 'a.png', { type: 'image/png' }) });
    const outcome = await callTool(
      { ref: {} },
      { execute },
      call,
      { state: { settled() {} } },
      new AbortController().signal,
    );
    expect(outcome.result).to.eql({ chart: '[File: a.png]' });
    const messages = [
      question('Hi', 'q'),
      ...reply(call),
      { role: 'tool', contents: partsOfOutcome(outcome) },
    ];
    for (const protocol of ['openai-chat', 'openai-responses', 'anthropic', 'ag-ui'])
      expect(JSON.stringify(await encode(protocol, { messages })), protocol).to.include(
        btoa('picture'),
      );
  });
});
