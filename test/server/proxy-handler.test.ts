import { expect } from 'chai';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { createProxyHandler } from '../../src/entries/server.js';
import { runTurn } from '../protocols/support.js';
import { until } from '../support/builders.js';
import { useServers } from './support.js';

const OPEN = { authorize: () => 'ann', models: 'any' };

describe('createProxyHandler', () => {
  const serve = useServers();
  const ask = async (provider, { headers = {}, signal, body = '{"a":1}', ...options } = {}) => {
    const upstream = `${await serve(provider, { node: true })}/v1/chat`;
    const key = { authorization: 'Bearer key' };
    const logger = { warn() {} };
    const url = await serve(
      createProxyHandler({ ...OPEN, upstream, headers: key, logger, ...options }),
    );
    headers = { 'content-type': 'application/json', ...headers };
    return fetch(`${url}/other?x=1`, { method: 'POST', headers, body, signal });
  };

  it('passes on the body alone, with the server’s key', async () => {
    const echo = async (request, response) => {
      response.writeHead(200, { 'set-cookie': 'a=b', 'x-account': 'x' });
      response.end(
        JSON.stringify({ ...request.headers, url: request.url, body: await text(request) }),
      );
    };
    const headers = { cookie: 'visitor', authorization: 'visitor', 'x-extra': 'visitor' };
    const response = await ask(echo, { headers });
    const seen = await response.json();
    expect(seen).to.include({ authorization: 'Bearer key', url: '/v1/chat', body: '{"a":1}' });
    expect(JSON.stringify(seen)).not.to.include('visitor');
    expect([...response.headers.keys()])
      .not.to.include('set-cookie')
      .and.not.include('x-account');
  });

  it('neither repeats a refusal of its key nor follows a redirect', async () => {
    for (const status of [401, 307]) {
      let calls = 0;
      const response = await ask((_, answer) => {
        calls++;
        answer.writeHead(status, { location: '/elsewhere' }).end('Bearer key');
      });
      expect([response.status, calls]).to.eql([502, 1]);
      expect(await response.text()).not.to.include('Bearer');
    }
  });

  const NOW = { 'retry-after': '0' };
  const refusing =
    (status, headers = {}) =>
    (response) =>
      response.writeHead(status, { ...NOW, ...headers }).end('No');
  for (const [what, answer, code, arrivals] of [
    ['resets the connection', ({ socket }) => socket.resetAndDestroy(), 'server-error', 1],
    ['closes the connection', ({ socket }) => socket.end(), 'server-error', 1],
    ['refuses the key with 401', refusing(401), 'out-of-service', 1],
    ['refuses the key with 403', refusing(403), 'out-of-service', 1],
    ['redirects', refusing(307, { location: '/elsewhere' }), 'server-error', 1],
    ['says not to retry', refusing(503, { 'x-should-retry': 'false' }), 'server-error', 1],
    ['says to retry', refusing(400, { 'x-should-retry': 'true' }), 'refused', 3],
    ['answers 429', refusing(429), 'rate-limited', 3],
  ]) {
    it(`lets a chat’s request arrive ${arrivals}× at a provider that ${what}`, async () => {
      let count = 0;
      const provider = async (request, response) => {
        await text(request);
        count++;
        answer(response);
      };
      const upstream = await serve(provider, { node: true });
      const url = await serve(createProxyHandler({ ...OPEN, upstream, logger: { warn() {} } }));
      const { thrown } = await runTurn('openai-chat', url);
      expect([thrown.code, count]).to.eql([code, arrivals]);
    });
  }

  it('lets a page of an allowed origin read the advice on retrying', async () => {
    const origin = 'https://shop.example';
    const options = { allowedOrigins: [origin], headers: { origin } };
    const { headers } = await ask((_, answer) => answer.end(), options);
    expect(headers.get('access-control-expose-headers').split(', ')).to.have.members([
      'retry-after',
      'retry-after-ms',
      'x-should-retry',
    ]);
  });

  it('masks its key in any other refusal', async () => {
    const upstream = await serve(({ headers }) =>
      Response.json({ error: `No funds on ${headers.get('authorization')}` }, { status: 404 }),
    );
    const headers = { authorization: 'Bearer sk-0123456789' };
    const url = await serve(createProxyHandler({ ...OPEN, upstream, headers }));
    const { thrown } = await runTurn('openai-chat', url);
    expect([thrown.code, thrown.detail]).to.eql(['refused', 'No funds on Bearer [secret]']);
  });

  it('spends nothing on a request that is not authorized', async () => {
    const response = await ask((_, answer) => answer.end(), { authorize: () => false });
    expect(response.status).to.equal(401);
  });

  it('needs to be told who may ask, and which models', () => {
    const make = (options) => () =>
      createProxyHandler({ upstream: 'http://127.0.0.1', ...options });
    expect(make({ models: 'any' })).to.throw(TypeError, 'authorize');
    for (const models of [undefined, [], 'small', [7]]) {
      expect(make({ ...OPEN, models })).to.throw(TypeError, 'models');
    }
  });

  it('spends nothing on a model that is not listed, however it is named', async () => {
    const arrived = [];
    const provider = async (request, answer) => (arrived.push(await text(request)), answer.end());
    const send = (body) => ask(provider, { models: ['small'], body });
    for (const body of [
      '{"model":"large"}',
      '{}',
      '{"model":["small"]}',
      '{"model":"small","Model":"large"}',
      '{"model":"small","models":["large"]}',
    ]) {
      const { error } = await (await send(body)).json();
      expect(error.detail).to.equal('The model must be one of: small.');
    }
    expect((await send('{"model":"large","model":"small"}')).status).to.equal(200);
    expect(arrived).to.eql(['{"model":"small"}']);
  });

  it('passes on no refusal that may quote a part of its key', async () => {
    for (const [status, shown] of [
      [400, 502],
      [429, 429],
    ]) {
      const response = await ask((_, answer) => answer.writeHead(status).end('API key sk-01…89'));
      expect(response.status).to.equal(shown);
      expect(await response.text()).not.to.include('sk-01');
    }
  });

  for (const moment of ['before', 'during']) {
    it(`ends the provider’s request when the visitor leaves ${moment} the reply`, async () => {
      const controller = new AbortController();
      let closed;
      const provider = (_, response) => {
        closed = once(response, 'close');
        if (moment === 'during') response.write('data: 1\n\n');
      };
      const asked = ask(provider, { signal: controller.signal });
      asked.catch(() => {});
      await (moment === 'during' ? (await asked).body.getReader().read() : until(() => !!closed));
      controller.abort();
      await closed;
    });
  }

  it('reads no faster than the visitor', async () => {
    const mebibytes = 256;
    let written = 0;
    let lastWrite;
    const response = await ask(async (_, answer) => {
      for (; written < mebibytes; written++) {
        lastWrite = Date.now();
        if (!answer.write(Buffer.alloc(2 ** 20))) await once(answer, 'drain');
      }
    });
    await until(() => Date.now() - lastWrite > 300);
    expect(written).to.be.below(mebibytes / 2);
    await response.body.cancel();
  });
});
