// What a real server cannot be made to do. The rest is in test/backends.
import { expect } from 'chai';
import { langGraphHistory } from '../../src/converters/langgraph-history.js';
import { createId } from '../../src/model/ids.js';
import { toUuid } from '../../src/protocols/langgraph-threads.js';
import { agentClient } from '../../src/server/runs/agent-client.js';
import { rejection } from '../support/builders.js';
import { requestOf, runTurn, withFetch } from './support.js';

const endpoint = 'http://127.0.0.1/graphs';
const asked = { type: 'human', id: 'q', content: 'Hi' };
const token = ['messages', [{ type: 'AIMessageChunk', id: 'a', content: 'Hel' }, {}]];
const begun = [['values', { messages: [asked] }], token];

/** Runs a turn against these events, and gives it with the run's request. */
async function play(events, request?) {
  const stream = events.map(([name, data]) => `event: ${name}\ndata: ${JSON.stringify(data)}\n\n`);
  let sent;
  const answer = async (url, { body }) => {
    if (!url.pathname.endsWith('/stream')) return Response.json({ values: {} });
    sent = { path: url.pathname, ...JSON.parse(body) };
    return new Response(stream.join(''));
  };
  const turn = await withFetch(answer, () => runTurn('langgraph', endpoint, { request }));
  return { ...turn, sent };
}

describe('The LangGraph protocol', () => {
  it('maps a thread’s id to a UUID that never changes, and leaves a UUID alone', () => {
    expect(toUuid('support')).to.equal('dafa31c9-4cc9-8d30-878a-25fab347ce5a');
    expect(toUuid(toUuid('support'))).to.equal(toUuid('support'));
    const ids = Array.from({ length: 2000 }, (_, index) => [`${index}`, createId()]).flat();
    expect(new Set(ids.map(toUuid)).size).to.equal(ids.length);
  });

  it('sends the question alone, with the host’s fields and no needless context', async () => {
    const body = { config: { recursion_limit: 9 } };
    expect((await play(begun, { threadId: '../x', body })).sent).to.eql({
      path: `/graphs/threads/${toUuid('../x')}/runs/stream`,
      assistant_id: 'model',
      stream_mode: ['messages-tuple', 'values'],
      stream_subgraphs: true,
      multitask_strategy: 'reject',
      input: { messages: [asked] },
      ...body,
    });
  });

  it('shows the state’s text where that differs from the tokens', async () => {
    const messages = [asked, { type: 'ai', id: 'a', content: 'Checked' }];
    const turn = await play([...begun, ['values', { messages }], ['end', null]]);
    expect(turn).to.include({ text: 'Checked', finishReason: 'stop' });
  });

  it('keeps the words of a run that was cancelled elsewhere, or that failed', async () => {
    const cancelled = await play([...begun, ['end', { status: 'interrupted' }]]);
    expect(cancelled).to.include({ text: 'Hel', finishReason: 'interrupted' });
    const failed = await play([...begun, ['error', { error: 'ValueError', message: 'No stock' }]]);
    expect([failed.text, failed.thrown.detail]).to.eql(['Hel', 'No stock']);
  });

  it('is not offered on Threadkeep’s server, whose users may share a thread’s id', async () => {
    const client = agentClient({}, { endpoint, protocol: 'langgraph' });
    const { signal } = new AbortController();
    const error = await rejection(client.stream(requestOf(), { signal }).next());
    expect(error.code).to.equal('unknown-protocol');
  });
});

describe('langGraphHistory', () => {
  it('takes no other service’s answer for an empty thread or list', async () => {
    const history = langGraphHistory({ endpoint });
    for (const ask of [() => history.load('t', {}), () => history.list({})]) {
      const error = await rejection(withFetch(async () => new Response('<html>'), ask));
      expect(error.detail).to.equal('The answer was not that of a LangGraph server.');
    }
  });

  it('shows the second question of a task, whose result Python gives as empty', async () => {
    const tasks = [
      { result: {}, interrupts: [{ id: 'second', value: 'When?' }] },
      { result: { done: true }, interrupts: [{ id: 'first', value: 'Where?' }] },
    ];
    const answer = async () => Response.json({ values: { messages: [asked] }, next: [], tasks });
    const { messages } = await withFetch(answer, () =>
      langGraphHistory({ endpoint }).load('t', {}),
    );
    expect(messages.map(({ id }) => id)).to.eql(['q', 'second']);
  });

  it('asks for fresh headers after a 401', async () => {
    const history = langGraphHistory({
      endpoint,
      headers: ({ refresh }) => ({ key: `${refresh}` }),
    });
    const answer = async (_, { headers }) =>
      Response.json([], { status: headers.get('key') === 'true' ? 200 : 401 });
    expect((await withFetch(answer, () => history.list({}))).threads).to.eql([]);
  });
});
