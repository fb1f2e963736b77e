import { expect } from 'chai';
import { createProxyHandler } from '../../src/entries/server.js';
import { clientOf } from '../../src/protocols/client-of.js';
import { Responses } from '../history/streams.js';
import { runTurn } from '../protocols/support.js';
import { useServers } from './support.js';

describe('A background response through the proxy', () => {
  const serve = useServers();
  let provider, endpoint;

  beforeEach(async () => {
    provider = await new Responses().start();
    const instance = () =>
      createProxyHandler({
        upstream: provider.origin + provider.path,
        authorize: ({ headers }) => headers.get('user'),
        models: ['model'],
      });
    // Each request meets an instance that has seen no other.
    endpoint = `${await serve((request) => instance()(request))}/chat`;
  });
  afterEach(() => provider.close());

  const as = (user) => ({ headers: { user }, resume: true });
  const ask = (options = {}) =>
    runTurn('openai-responses', endpoint, { connection: as('ann'), ...options });
  const stop = (user, runId, url = endpoint) =>
    clientOf({ endpoint: url, protocol: 'openai-responses', ...as(user) })
      .stop({ threadId: 'thread', runId }, { signal: new AbortController().signal, onWait() {} })
      .catch((error) => error);

  it('is rejoined, and Stop after its end is no fault', async () => {
    let hasDropped = false;
    const onUpdate = ({ contents }) => {
      if (hasDropped || contents.length === 0) return;
      hasDropped = true;
      provider.replies[0].drop({ isClean: true }).say('two').end();
    };
    const turn = ask({ onUpdate, request: { body: { metadata: { team: 'red' } } } });
    const reply = (await provider.first()).say('one ');
    expect(await turn).to.include({ text: 'one two', thrown: undefined });
    expect(provider.log).to.include('GET /v1/responses/resp_0?stream=true&starting_after=4');
    expect([provider.replies.length, reply.body.metadata.team]).to.eql([1, 'red']);
    expect(await stop('ann', 'resp_0')).to.equal(undefined);
  });

  it('is cancelled by its user, and is missing to any other', async () => {
    const turn = ask();
    const reply = (await provider.first()).say('secret');
    const read = async (user, path) => {
      const response = await fetch(`${endpoint}/${path}`, { headers: { user } });
      return [response.status, await response.text()];
    };
    const missing = await read('bob', 'resp_9');
    expect(missing[0]).to.equal(404);
    expect(await read('bob', 'resp_0')).to.eql(missing);
    expect(await read('bob', 'resp_0?stream=true')).to.eql(missing);
    expect((await read('', 'resp_0'))[0]).to.equal(401);
    expect((await read('ann', 'resp_0/input_items'))[0]).to.equal(405);
    expect(await stop('bob', 'resp_0')).to.include({ status: 404 });
    expect(reply.status).to.equal('in_progress');

    expect(await stop('ann', 'resp_0')).to.equal(undefined);
    expect(reply.status).to.equal('cancelled');
    await turn;
  });

  it('fails to stop, and says so, where the cancel is refused or has no id', async () => {
    const url = await serve(() => Response.json({ error: 'Name a model.' }, { status: 400 }));
    expect(await stop('ann', 'resp_0', url)).to.include({ code: 'refused' });
    expect(await stop('ann', undefined)).to.include({ code: 'not-stopped' });
  });
});
