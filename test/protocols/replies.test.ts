import { expect } from 'chai';
import fc from 'fast-check';
import { immutableJSONPatch } from 'immutable-json-patch';
import * as v from 'valibot';
import { applyPatch } from '../../src/protocols/json-patch.js';
import { MAX_JSON_DEPTH, MAX_RESUMES } from '../../src/protocols/limits.js';
import { JsonSchema } from '../../src/storage/schemas.js';
import { chatDelta, encode, replay, runTurn, sse, useServers } from './support.js';

describe('openai-chat replies', () => {
  const say = (...deltas) =>
    replay('openai-chat', sse(...deltas.map((delta) => chatDelta(delta)), '[DONE]'));

  for (const [whole, reasoning, text] of [
    ['\n<think>a < b</think>\n\nSo <think> stays.', 'a < b', 'So <think> stays.'],
    ['<think>never closed</th', 'never closed</th', ''],
    [' <thing>', '', ' <thing>'],
    ['<thi', '', '<thi'],
  ]) {
    it(`splits ${JSON.stringify(whole)} alike at any size of delta`, async () => {
      for (let size = 1; size <= whole.length; size++) {
        const turn = await say(
          ...whole.match(new RegExp(`.{1,${size}}`, 'gs')).map((content) => ({ content })),
        );
        expect([turn.reasoning, turn.text]).to.eql([reasoning, text]);
      }
    });
  }

  it('tells calls apart by id when they share an index, and by index when they lack ids', async () => {
    const piece = (index, id, name, json) => ({
      tool_calls: [{ index, id, function: { name, arguments: json } }],
    });
    for (const pieces of [
      [piece(0, 'a', 'f', '{"n":'), piece(0, '', '', '1}'), piece(0, 'b', 'g', '')],
      [piece(1, null, 'f', '{"n":'), piece(2, null, 'g', ''), piece(1, null, null, '1}')],
    ]) {
      expect((await say(...pieces)).calls.map((call) => [call.name, call.arguments])).to.eql([
        ['f', { n: 1 }],
        ['g', {}],
      ]);
    }
  });

  it('runs no call that the length limit cut', async () => {
    for (const json of ['', '{"n":']) {
      const turn = await replay(
        'openai-chat',
        sse(
          chatDelta(
            { tool_calls: [{ id: 'a', function: { name: 'f', arguments: json } }] },
            'length',
          ),
          '[DONE]',
        ),
      );
      expect([turn.calls, turn.finishReason]).to.eql([[], 'length']);
    }
  });

  it('takes no arguments too deep to be imported or synced', async () => {
    const json = '['.repeat(MAX_JSON_DEPTH + 1) + ']'.repeat(MAX_JSON_DEPTH + 1);
    const call = (text) =>
      say({ tool_calls: [{ id: 'a', function: { name: 'f', arguments: text } }] });
    const [deepest] = (await call(json)).calls;
    expect(v.is(JsonSchema, deepest.arguments)).to.equal(true);
    expect((await call(`[${json}]`)).thrown.code).to.equal('too-large');
  });

  it('gives images, sources and usage', async () => {
    const delta = {
      images: [{ image_url: { url: 'data:image/png;base64,aGk=' } }],
      annotations: [{ url_citation: { url: 'https://example.com/', title: 'T' } }],
    };
    const turn = await replay(
      'openai-chat',
      sse({ ...chatDelta(delta, 'stop'), usage: { prompt_tokens: 2, completion_tokens: 3 } }),
    );
    const [{ blob }] = turn.parts('data');
    expect([blob.type, await blob.text()]).to.eql(['image/png', 'hi']);
    expect(turn.parts('citation')[0]).to.include({ url: 'https://example.com/', title: 'T' });
    expect(turn.usage).to.eql({ inputTokens: 2, outputTokens: 3, totalTokens: 5 });
  });
});

describe('anthropic replies', () => {
  const serve = useServers();
  const call = { type: 'server_tool_use', id: 's', name: 'web_search', input: { query: 'tides' } };
  const usage = { input_tokens: 1, output_tokens: 2 };

  it('resumes a paused turn', async () => {
    const replies = [
      { content: [call], stop_reason: 'pause_turn', usage },
      {
        content: [
          { type: 'web_search_tool_result', tool_use_id: 's', content: [] },
          { type: 'text', text: 'High.' },
        ],
        stop_reason: 'end_turn',
        usage,
      },
    ];
    const { url, requests } = await serve((response) =>
      response.end(JSON.stringify(replies.shift())),
    );
    const turn = await runTurn('anthropic', url);
    expect(requests[1].body.messages.at(-1)).to.eql({ role: 'assistant', content: [call] });
    expect([turn.text, turn.calls, turn.finishReason, turn.usage.totalTokens]).to.eql([
      'High.',
      [],
      'stop',
      6,
    ]);
  });

  it('keeps an unknown block where redaction can read it, and sends it back', async () => {
    const block = { type: 'compaction', content: 'A summary.' };
    const { output, parts } = await replay('anthropic', JSON.stringify({ content: [block] }));
    expect(parts('custom')[0].data).to.eql(block);
    expect((await encode('anthropic', { messages: output })).messages.at(-1).content).to.eql([
      block,
    ]);
  });

  it('fails a reply that broke its schema', async () => {
    const content = [{ ...call, type: 'tool_use' }];
    const reply = JSON.stringify({ content, stop_reason: 'schema_enforcement_failed' });
    expect((await replay('anthropic', reply)).thrown.code).to.equal('server-error');
  });

  it('does not resume for ever', async () => {
    const { url, requests } = await serve((response) =>
      response.end(JSON.stringify({ content: [], stop_reason: 'pause_turn' })),
    );
    expect((await runTurn('anthropic', url)).finishReason).to.equal('length');
    expect(requests).to.have.length(MAX_RESUMES + 1);
  });
});

describe('ag-ui replies', () => {
  const run = (events, request?) =>
    replay('ag-ui', sse(...events, { type: 'RUN_FINISHED' }), request);
  const chunk = (messageId, delta) => ({ type: 'TEXT_MESSAGE_CHUNK', messageId, delta });
  const history = [
    { id: 'old', role: 'assistant', content: 'Earlier.' },
    { id: 'q', role: 'user', content: 'Hi' },
  ];

  it('carries shared state on', async () => {
    expect((await run([], { state: { n: 1 } })).state).to.eql({ n: 1 });
    const delta = [{ op: 'add', path: '/list/-', value: 2 }];
    expect((await run([{ type: 'STATE_DELTA', delta }], { state: { list: [1] } })).state).to.eql({
      list: [1, 2],
    });
  });

  it('shows a snapshot’s reply once, whatever was streamed', async () => {
    const snapshot = {
      type: 'MESSAGES_SNAPSHOT',
      messages: [...history, { id: 'm', role: 'assistant', content: 'Hello' }],
    };
    for (const before of [[], [chunk('m', 'Hel')], [chunk('other', 'Hello')], [snapshot]]) {
      expect((await run([...before, snapshot])).text).to.equal('Hello');
    }
    expect((await run([chunk('m', 'Hello'), { ...snapshot, messages: history }])).text).to.equal(
      'Hello',
    );
  });

  it('reads plain JSON', async () => {
    for (const reply of [
      [chunk('m', 'Hello'), { type: 'RUN_FINISHED' }],
      { messages: [...history, { role: 'assistant', content: 'Hello' }] },
    ]) {
      const { text, thrown } = await replay('ag-ui', JSON.stringify(reply));
      expect([text, thrown]).to.eql(['Hello', undefined]);
    }
  });
});

describe('ai-sdk replies', () => {
  const step = (delta) => [
    { type: 'start-step' },
    { type: 'text-start', id: '0' },
    { type: 'text-delta', id: '0', delta },
  ];

  it('keeps steps apart though ids recur, and drops a step that is reset', async () => {
    const turn = await replay(
      'ai-sdk',
      sse(...step('One'), ...step('Oops'), { type: 'reset-step' }, ...step('Two'), '[DONE]'),
    );
    expect([turn.parts('text').map(({ text }) => text), turn.finishReason]).to.eql([
      ['One', 'Two'],
      'stop',
    ]);
  });

  const END = { type: 'finish-step' };
  const FINISH = { type: 'finish' };
  const RAN = [
    { type: 'tool-input-available', toolCallId: 'c', toolName: 'track', input: {} },
    { type: 'tool-output-available', toolCallId: 'c', output: 'Sent' },
  ];
  for (const [name, events, kept] of [
    ['drops a step that was begun again', [...step('One'), ...step('Two'), END, FINISH], ['Two']],
    [
      'keeps both of two merged streams',
      [...step('One'), ...step('Two'), END, FINISH, END, FINISH],
      ['One', 'Two'],
    ],
    [
      'keeps an unfinished step whose tool has run',
      [...step('One'), ...RAN, ...step('Two'), END, FINISH],
      ['One', 'Two'],
    ],
  ]) {
    it(name, async () => {
      const turn = await replay('ai-sdk', sse(...events, '[DONE]'));
      expect(turn.parts('text').map(({ text }) => text)).to.eql(kept);
    });
  }

  it('keeps a call that a step which was begun again makes anew', async () => {
    const events = [...step('One'), RAN[0], ...step('Two'), ...RAN, END, FINISH];
    const { parts } = await replay('ai-sdk', sse(...events));
    const counts = ['text', 'tool-call', 'tool-result'].map((type) => parts(type).length);
    expect(counts).to.eql([1, 1, 1]);
  });

  it('reads plain JSON', async () => {
    const parts = [
      { type: 'text', text: 'Hello' },
      { type: 'tool-search', toolCallId: 's', state: 'output-available', input: {}, output: 1 },
      { type: 'tool-locate', toolCallId: 'c', state: 'input-available', input: { n: 1 } },
    ];
    const turn = await replay('ai-sdk', JSON.stringify({ role: 'assistant', parts }));
    expect([turn.text, turn.calls, turn.thrown]).to.eql([
      'Hello',
      [{ id: 'c', name: 'locate', arguments: { n: 1 } }],
      undefined,
    ]);
  });
});

describe('JSON Patch', () => {
  it('leaves plain data, whatever it is asked', () => {
    const key = fc.constantFrom(
      'a',
      'list',
      '0',
      '-',
      'length',
      '__proto__',
      'constructor',
      'prototype',
      'polluted',
    );
    const pointer = fc
      .array(key, { maxLength: 3 })
      .map((keys) => keys.map((name) => `/${name}`).join(''));
    const step = fc.record({
      op: fc.constantFrom('add', 'remove', 'replace', 'copy', 'move', 'test'),
      path: pointer,
      from: fc.oneof(pointer, fc.constant('/a')),
      value: fc.constantFrom(9, { polluted: true }),
    });
    fc.assert(
      fc.property(fc.array(step, { minLength: 1, maxLength: 2 }), (patch) => {
        const document = { a: {}, list: [1] };
        const patched = applyPatch(document, patch);
        expect(patched).to.eql(JSON.parse(JSON.stringify(patched)));
        expect([document, {}.polluted]).to.eql([{ a: {}, list: [1] }, undefined]);
      }),
      { seed: 4, numRuns: 5000 },
    );
  });

  it('takes each kind of step as the library does', () => {
    const document = { a: { b: 1 }, list: [1, 2], 'x/y': 3 };
    for (const step of [
      { op: 'add', path: '/list/1', value: 9 },
      { op: 'add', path: '/a/c', value: 9 },
      { op: 'add', path: '', value: [] },
      { op: 'replace', path: '/x~1y', value: 9 },
      { op: 'remove', path: '/list/0' },
      { op: 'copy', from: '/a', path: '/list/-' },
      { op: 'move', from: '/list/0', path: '/list/-' },
      { op: 'move', from: '/a/b', path: '/c' },
    ]) {
      const guarded = (value) => [{ op: 'test', path: '/a', value }, step];
      expect(applyPatch(document, guarded({ b: 1 }))).to.eql(immutableJSONPatch(document, [step]));
      expect(applyPatch(document, guarded({ b: 2 }))).to.equal(document);
    }
  });

  it('refuses a patch that doubles the state again and again', () => {
    const patch = Array.from({ length: 60 }, (_, index) => ({
      op: 'copy',
      from: '',
      path: `/${index}`,
    }));
    expect(() => applyPatch({}, patch)).to.throw('too large');
  });
});
