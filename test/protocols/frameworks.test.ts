// What test/frameworks cannot make a real server do.
import { expect } from 'chai';
import { once } from 'node:events';
import { createServer } from 'node:http';
import { question } from '../support/builders.js';
import { encode, replay, runTurn } from './support.js';

const sse = (events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('');
const read = (protocol, events, request?) => replay(protocol, [sse(events)], request);
const said = (messageId, delta) => ({ type: 'TEXT_MESSAGE_CHUNK', messageId, delta });
const [STARTED, FINISHED] = [{ type: 'RUN_STARTED' }, { type: 'RUN_FINISHED' }];
const pause = (interrupt) => ({
  ...FINISHED,
  outcome: { type: 'interrupt', interrupts: [interrupt] },
});
const reply = (...contents) => ({ id: 'r', role: 'assistant', contents });
const call = { type: 'tool-call', callId: 'c', name: 'refund', arguments: { order: 7 } };
const picture = { type: 'data', blob: new Blob(['x'], { type: 'image/png' }), resultOf: 'c' };

/** The history once the visitor has answered what a turn asked. */
function answered(turn, answer) {
  const [{ approvalId }] = turn.parts('approval-request');
  const contents = [{ type: 'approval-response', approvalId, ...answer }];
  return [question('Hi', 'q'), ...turn.output, { id: 'a', role: 'tool', contents }];
}

describe('AG-UI, as its official client reads it', () => {
  it('reads a second run, sums the usage, and knows if that run was cut short', async () => {
    const counted = { ...FINISHED, usage: [{ inputTokens: 2, outputTokens: 1 }] };
    const events = [STARTED, said('a', 'One. '), counted, STARTED, said('b', 'Two.')];
    const whole = await read('ag-ui', [...events, counted]);
    expect(whole).to.include({ text: 'One. Two.', finishReason: 'stop' });
    expect(whole.usage).to.include({ inputTokens: 4, outputTokens: 2 });
    const cut = await read('ag-ui', events);
    expect([cut.finishReason, cut.error.code]).to.eql(['interrupted', 'cut-short']);
  });

  it('ends a reply whose stream is left open after its run', async () => {
    const server = createServer((_, response) =>
      response.write(sse([said('a', 'One.'), FINISHED])),
    );
    await once(server.listen(0, '127.0.0.1'), 'listening');
    const turn = await runTurn('ag-ui', `http://127.0.0.1:${server.address().port}`);
    server.close();
    expect(turn).to.include({ text: 'One.', finishReason: 'stop', thrown: undefined });
  });

  it('applies a delta to an earlier run’s activity, and passes over one to an unknown activity', async () => {
    const earlier = { type: 'custom', id: 'plan', name: 'plan', data: { title: 'Trip', done: 0 } };
    const patch = [{ op: 'replace', path: '/done', value: 1 }];
    const delta = (messageId) => ({
      type: 'ACTIVITY_DELTA',
      messageId,
      activityType: 'plan',
      patch,
    });
    const messages = [question('Hi', 'q'), reply(earlier), question('On', 'p')];
    const turn = await read('ag-ui', [delta('plan'), delta('other'), FINISHED], { messages });
    expect(turn.parts('custom')).to.eql([{ ...earlier, data: { title: 'Trip', done: 1 } }]);
  });

  it('shows a tool’s picture as one, and sends it back as one', async () => {
    const source = { type: 'data', value: btoa('x'), mimeType: 'image/png' };
    const turn = await read('ag-ui', [
      { type: 'TOOL_CALL_CHUNK', toolCallId: 'c', toolCallName: 'draw', delta: '{}' },
      { type: 'TOOL_CALL_RESULT', toolCallId: 'c', content: [{ type: 'image', source }] },
      FINISHED,
    ]);
    expect(await turn.parts('data')[0].blob.text()).to.equal('x');
    expect(JSON.stringify(turn.parts('tool-result'))).not.to.include(source.value);
    const { messages } = await encode('ag-ui', { messages: turn.output });
    expect(messages.at(-1).content.at(-1)).to.deep.include({ type: 'image', source });
  });

  it('refuses to resolve an interrupt that has expired, and cancels it to go on', async () => {
    const until = (expiresAt) => read('ag-ui', [pause({ id: 'i', reason: 'pay', expiresAt })]);
    const resumeOf = async (messages) => (await encode('ag-ui', { messages })).resume;
    const fresh = answered(await until('2999-01-01T00:00:00Z'), { approved: true });
    expect((await resumeOf(fresh))[0].status).to.equal('resolved');
    const late = answered(await until('2001-01-01T00:00:00Z'), { approved: true });
    expect((await resumeOf(late).catch((error) => error)).detail).to.include('has run out');
    expect(await resumeOf([...late, question('On', 'p')])).to.eql([
      { interruptId: 'i', status: 'cancelled' },
    ]);
  });

  it('asks for the payload of a TanStack approval in a form, and sends no reason', async () => {
    const payload = {
      type: 'object',
      properties: { note: { type: 'string' } },
      required: ['note'],
    };
    const metadata = {
      'tanstack:interruptBinding': { kind: 'tool-approval', interruptedRunId: 'one' },
    };
    const ask = (properties) =>
      read('ag-ui', [pause({ id: 'i', metadata, responseSchema: { oneOf: [{ properties }] } })]);
    const form = await ask({ payload });
    expect(form.parts('approval-request')[0].responseSchema).to.eql(payload);
    const value = { note: 'Fine' };
    const body = await encode('ag-ui', { messages: answered(form, { approved: true, value }) });
    expect([body.parentRunId, body.resume[0].payload]).to.eql([
      'one',
      { approved: true, payload: value },
    ]);
    const messages = answered(await ask({}), { approved: false, reason: 'No' });
    expect((await encode('ag-ui', { messages })).resume[0].payload).to.eql({ approved: false });
  });
});

const ASKING = {
  'ag-ui': [pause({ id: 'i', reason: 'tool_call', toolCallId: 'c' })],
  'ai-sdk': [
    { type: 'tool-approval-request', approvalId: 'i', toolCallId: 'c' },
    { type: 'finish' },
  ],
};

for (const [protocol, asking] of Object.entries(ASKING)) {
  describe(`a backend’s tools over ${protocol}`, () => {
    it('shows the earlier call that an approval is for, and fails if there is none', async () => {
      const turn = await read(protocol, asking, { messages: [question('Hi', 'q'), reply(call)] });
      expect(turn.parts('approval-request')[0]).to.deep.include({
        name: 'refund',
        arguments: { order: 7 },
      });
      const blind = await read(protocol, asking);
      expect([blind.thrown.code, blind.parts('approval-request')]).to.eql(['bad-response', []]);
    });

    it('keeps finished calls through one failed Retry after another, but not through Regenerate', async () => {
      const done = [call, { type: 'tool-result', callId: 'c', result: 'Paid back' }];
      const output = [reply(...done, { ...call, callId: 'd' }, { type: 'text', text: 'Half' })];
      const again = (output, finishReason) => ({
        regenerate: true,
        replaced: { output, finishReason },
      });
      const failed = await read(protocol, [{ type: 'error' }], again(output, 'interrupted'));
      expect(failed.output.flatMap(({ contents }) => contents)).to.eql(done);
      const sent = async (fields) => JSON.stringify(await encode(protocol, fields));
      expect(await sent(again(failed.output, 'error')))
        .to.include('Paid back')
        .and.not.include('regenerate');
      expect(await sent(again(output, 'stopped'))).to.include('Paid back');
      expect(await sent(again(output, 'stop'))).not.to.include('Paid back');
    });
  });
}

describe('a page tool’s file over ai-sdk', () => {
  const results = [{ type: 'tool-result', callId: 'c', result: 'Drawn' }, picture];
  const rolesOf = async (contents, fields = {}) => {
    const messages = [question('Hi', 'q'), reply(call), { id: 'a', role: 'tool', contents }];
    return (await encode('ai-sdk', { messages, ...fields })).messages.map(({ role }) => role);
  };

  it('is submitted with its results at Retry and Regenerate, since a route would drop them', async () => {
    const messages = [
      question('Hi', 'q'),
      reply(call),
      { id: 'a', role: 'tool', contents: results },
    ];
    for (const finishReason of ['error', 'stopped', 'stop'])
      for (const isRemembered of [true, false]) {
        const fields = { regenerate: true, replaced: { output: [], finishReason }, isRemembered };
        expect((await encode('ai-sdk', { messages, ...fields })).trigger).to.equal(
          'submit-message',
        );
      }
  });

  it('follows the results, unless that would hide an approval or be stored as the visitor’s', async () => {
    expect(await rolesOf(results)).to.eql(['user', 'assistant', 'user']);
    expect(await rolesOf(results, { isRemembered: true })).to.eql(['user', 'assistant']);
    const approval = { type: 'approval-response', approvalId: 'i', approved: true };
    expect(await rolesOf([approval, ...results])).to.eql(['user', 'assistant']);
  });
});
