import { expect } from 'chai';
import { fitBudget, toRequestMessages } from '../../src/agent/history.js';
import { contentsOf } from '../../src/model/content.js';
import { toQuotation } from '../../src/model/quotation.js';
import { BUILT_IN_PROTOCOLS } from '../../src/protocols/built-in.js';
import { requestOf } from '../protocols/support.js';
import { lines, question, text } from '../support/builders.js';

const turn = (input, ...contents) => ({
  id: 't',
  parentId: null,
  at: 0,
  input,
  output: [{ role: 'assistant', contents }],
});
const call = { type: 'tool-call', callId: 'c', name: 'f', arguments: {} };
const results = [
  { role: 'tool', contents: [{ type: 'tool-result', callId: 'c', result: 'r'.repeat(100) }] },
];
const image = (size = 10) => ({
  type: 'data',
  name: 'a.png',
  blob: new Blob([new Uint8Array(size)], { type: 'image/png' }),
});
const sent = async (turns, budget) =>
  toRequestMessages(await fitBudget(turns.slice(0, -1).reverse(), turns.at(-1), budget));

describe('a quotation', () => {
  it('reaches the model once, before its question, in every protocol', async () => {
    const asked = { role: 'user', contents: [text('Why?'), toQuotation('Free\nreturns')] };
    const messages = toRequestMessages([turn([asked])]);
    for (const [name, protocol] of Object.entries(BUILT_IN_PROTOCOLS)) {
      const request = requestOf({ messages });
      const encoded = await protocol.encode(request);
      // A protocol that asks its service first finds an empty thread there.
      const service = { endpoint: 'http://127.0.0.1/', call: async () => [] };
      const body = JSON.stringify((await protocol.route?.(encoded, request, service)) ?? encoded);
      expect(body, name).to.match(/> Free\\n> returns\\n\\n.*Why\?/);
      expect(body.split('Free'), name).to.have.length(2);
    }
  });
});

describe('the history budget', () => {
  const loop = [turn([question('Ask')], call), turn(results, text('Told'))];

  it('never parts a call from its result, whatever the budget', async () => {
    const counts = new Set();
    for (let budget = 0; budget < 400; budget += 7) {
      const messages = await sent([...loop, turn([question('Now')])], budget);
      expect(messages[0].role).to.equal('user');
      counts.add(messages.length);
    }
    expect([...counts]).to.eql([1, 5]);
  });

  it('sends the exchange under way whole', async () => {
    const messages = await sent([turn([question('Old')], text('Gone')), ...loop], 0);
    expect(messages.map(({ role }) => role)).to.eql(['user', 'assistant', 'tool', 'assistant']);
  });

  it('sends a file again for as long as it fits, and then names it', async () => {
    const withFile = turn([{ role: 'user', contents: [image()] }], text('Seen'));
    const later = (count) =>
      Array.from({ length: count }, () => turn([question('More')], text('Yes')));
    expect(contentsOf(await sent([withFile, ...later(60)], 1e6), 'data')).to.have.length(1);
    expect(lines(await sent([withFile, ...later(6)], 5000))[0]).to.contain('a.png was attached');
  });

  it('sends no more than 20 pictures, those of the question included', async () => {
    const pictured = Array.from({ length: 25 }, () =>
      turn([{ role: 'user', contents: [image()] }]),
    );
    expect(contentsOf(await sent(pictured, 1e6), 'data')).to.have.length(20);
  });

  it('sends no more than 20 MiB of earlier files', async () => {
    const heavy = turn([{ role: 'user', contents: [image(9 * 2 ** 20)] }], text('Seen'));
    expect(
      contentsOf(await sent([heavy, heavy, heavy, turn([question('Now')])], 1e6), 'data'),
    ).to.have.length(2);
  });
});

describe('call ids that recur from turn to turn', () => {
  const loop = structuredClone([turn([question('Again')], call), turn(results, text('Told'))]);
  const typesOf = (turns) =>
    toRequestMessages(turns)
      .flatMap(({ contents }) => contents.map(({ type }) => type))
      .filter((type) => type !== 'text');

  it('do not lend a later result to a call that was stopped', () => {
    const stopped = { ...turn([question('Ask')], call), finishReason: 'stopped' };
    expect(typesOf([stopped, ...loop])).to.eql(['tool-call', 'tool-result']);
  });

  it('do not lend a later call to a result whose own the budget cut', () => {
    const closing = turn([...results, question('Never mind')], text('Fine'));
    expect(typesOf([closing, ...loop])).to.eql(['tool-call', 'tool-result']);
  });
});

describe('a stopped reply of an AI SDK route', () => {
  it('keeps the route’s calls, and loses those that the provider ran', () => {
    const callsSent = (fields) => {
      const served = { ...call, serverRun: true, echo: { 'ai-sdk': fields } };
      const stopped = turn([question('Ask')], served, ...results[0].contents);
      return contentsOf(toRequestMessages([{ ...stopped, finishReason: 'stopped' }]), 'tool-call');
    };
    const own = { dynamic: true, callProviderMetadata: { openai: { itemId: 'fc' } } };
    expect(callsSent(own)[0].echo).to.eql({ 'ai-sdk': own });
    expect(callsSent({ providerExecuted: true })).to.eql([]);
  });
});
