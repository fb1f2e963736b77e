import { expect } from 'chai';
import { createProxyHandler } from '../../src/entries/server.js';
import { useBrowser } from '../conversation/tabs.js';
import { openaiResponses } from '../protocols/stand-ins/openai-responses.js';
import { sse } from '../protocols/support.js';
import { until } from '../support/builders.js';
import { useServers } from './support.js';

describe('What a provider has stored, through the proxy', () => {
  const serve = useServers();
  const browser = useBrowser();
  let endpoint, asked, lookUpStatus;

  beforeEach(async () => {
    const [model, stored] = [openaiResponses(), new Map()];
    [asked, lookUpStatus] = [[], 200];
    const provider = await serve(async (request) => {
      if (request.method === 'GET') {
        const found = stored.get(request.url.split('/').at(-1));
        return Response.json(found ?? {}, { status: found ? lookUpStatus : 404 });
      }
      const text = await request.text();
      const body = JSON.parse(text);
      const events = model.answer(body, { text: `Answer ${asked.length + 1}` });
      const { id } = events[0].response;
      asked.push({ text, body, id });
      if (body.store !== false) stored.set(id, { id, metadata: body.metadata });
      return new Response(sse(...events), { headers: { 'content-type': 'text/event-stream' } });
    });
    const instance = () =>
      createProxyHandler({
        upstream: `${provider}/v1/responses`,
        authorize: ({ headers }) => headers.get('user'),
        models: 'any',
      });
    // Each request meets an instance that has seen no other.
    endpoint = await serve((request) => instance()(request));
  });

  const input = [{ role: 'user', content: 'Hi' }];
  async function post(user, fields) {
    const response = await fetch(endpoint, {
      method: 'POST',
      headers: { user, 'content-type': 'application/json' },
      body: typeof fields === 'string' ? fields : JSON.stringify({ input, ...fields }),
    });
    const text = await response.text();
    return response.ok ? 'answered' : JSON.parse(text).error.code;
  }

  it('lets a stateful chat go on, and has it send its history if the owner is not known', async () => {
    const agent = { client: undefined, endpoint, protocol: 'openai-responses', stateful: true };
    const tab = await browser.open({ ...agent, headers: { user: 'ann' } });
    const ask = async (count) => {
      await tab.conversation.send('More');
      await until(() => tab.shown.at(-1) === `assistant: Answer ${count}`);
      await tab.becomes('idle');
      const { previous_response_id, input } = asked.at(-1).body;
      return [previous_response_id, input.length];
    };
    await ask(1);
    expect(await ask(2)).to.eql([asked[0].id, 1]);
    tab.agent.headers = { user: 'bob' };
    expect(await ask(3)).to.eql([undefined, 5]);
    expect(await ask(4)).to.eql([asked[2].id, 1]);
    lookUpStatus = 405;
    expect(await ask(5)).to.eql([undefined, 9]);
  });

  it('lets only its user go on from a response', async () => {
    await post('ann', {});
    const [{ id }] = asked;
    for (const fields of [
      { previous_response_id: id },
      { Previous_Response_ID: id },
      { previous_response_id: [id] },
      { previous_response_id: 'resp_unknown' },
      { previous_response_id: '..' },
    ])
      expect(await post('bob', fields)).to.equal('conversation-expired');
    expect(asked).to.have.length(1);

    const twice = `{"previous_response_id":"${id}","previous_response_id":null,"input":[]}`;
    expect(await post('bob', twice)).to.equal('answered');
    expect(asked[1].text).not.to.include(id);
    expect(await post('ann', { previous_response_id: id })).to.equal('answered');
  });

  it('refuses a conversation or an item, whose owner it cannot know', async () => {
    for (const fields of [
      { conversation: 'conv_1' },
      { conversation: { id: 'conv_1' } },
      { input: [{ type: 'item_reference', id: 'msg_1' }] },
      { input: [{ id: 'msg_1' }] },
      { input: [{ type: 'reasoning', id: 'rs_1', summary: [] }] },
    ])
      expect(await post('bob', fields)).to.equal('refused');
    expect(asked).to.eql([]);
  });

  it('adds nothing to a request that is not stored', async () => {
    await post('ann', { store: false, conversation: null });
    expect(asked[0].body).to.eql({ input, store: false, conversation: null });
  });
});
