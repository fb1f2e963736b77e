import { expect } from 'chai';
import { createThreadHandler, FileChatThreadRepository } from '../../src/entries/server.js';
import { ThreadkeepError } from '../../src/model/errors.js';
import { RequestSchema, ResponseSchema } from '../../src/remote/wire.js';
import { begin, tombstone, turn } from '../storage/store-contract.js';
import { api, requestBody, responses, schemaOf } from './openapi.js';
import { useDirectories, useServers } from './support.js';

const { example } = requestBody.content['application/json'];

describe('createThreadHandler', () => {
  const directory = useDirectories();
  const serve = useServers();
  const globals = [Request, Response];
  let url, repository, logged;

  const start = async (options = {}) => {
    const root = directory();
    logged = [];
    repository = new FileChatThreadRepository({ root: () => root });
    const identify = (request) => request.headers.get('x-user');
    const logger = { warn: (...details) => logged.push(details) };
    url = `${await serve(createThreadHandler({ repository, identify, logger, ...options }))}/any/path`;
  };
  /** Every answer is held against the OpenAPI document. */
  const post = async (body, headers = {}) => {
    const response = await fetch(url, {
      method: 'POST',
      headers: { 'content-type': 'application/json', 'x-user': 'ann', ...headers },
      body: body.constructor === Object ? JSON.stringify(body) : body,
      duplex: 'half',
    });
    const json = await response.json();
    expect(schemaOf(responses[response.status]).parse(json)).to.eql(json);
    return { status: response.status, headers: response.headers, json };
  };
  beforeEach(() => start());

  it('needs identify, and leaves the globals alone', () => {
    expect(() => createThreadHandler({ repository })).to.throw(TypeError, 'identify');
    expect([Request, Response]).to.eql(globals);
  });

  it('stores the documented example where the repository finds it', async () => {
    schemaOf(requestBody).parse(example);
    expect((await post(example)).json).to.deep.include({ refused: [], entries: [] });
    expect((await post({ entries: [] })).json.entries).to.eql(example.entries);
    const { title, turns } = await repository.getThread('ann', 'trip');
    expect([title, await turns[0].input[0].contents[1].blob.text()]).to.eql(['Rome', 'Rome']);
  });

  it('has exactly the documented fields', () => {
    const { Request, Response } = api.components.schemas;
    expect(Request.properties).to.have.all.keys(Object.keys(RequestSchema.entries));
    expect(Response.properties).to.have.all.keys(Object.keys(ResponseSchema.entries));
  });

  it('gives each documented failure its status', async () => {
    const failing = (error) => async () => {
      await start({ identify: () => Promise.reject(error) });
      return post({ entries: [] });
    };
    const cases = {
      400: () => post('{"entries":'),
      401: () => post({ entries: [] }, { 'x-user': '' }),
      403: () => post({ entries: [] }, { origin: 'https://elsewhere.example' }),
      409: () => post({ entries: [], account: 'another' }),
      413: () => start({ maxBodyBytes: 99 }).then(() => post(new Blob([' '.repeat(100)]).stream())),
      415: () => post({ entries: [] }, { 'content-type': 'text/plain' }),
      422: () => start().then(() => post({ entries: [begin('t', { version: 2 })] })),
      500: failing(new Error('secret')),
      507: failing(new ThreadkeepError('storage-full', 'secret')),
    };
    // The tests of runs hold the answers to commands against the document.
    const ofCommands = ['410', '423', '429', '503'];
    expect(responses).to.have.all.keys('200', ...ofCommands, ...Object.keys(cases));
    for (const [status, send] of Object.entries(cases)) {
      const answer = await send();
      expect(answer.status).to.equal(Number(status));
      expect(JSON.stringify(answer.json)).not.to.include('secret');
    }
    expect(logged).to.have.length(1);
    expect((await fetch(url)).status).to.equal(405);
  });

  it('refuses bad entries one by one, and names threads that it lacks', async () => {
    const { json } = await post({ entries: [7, begin('t'), turn('u', 'x', null, 1)] });
    expect([json.refused.map(({ index }) => index), json.missing]).to.eql([[0], ['u']]);
  });

  it('answers a user alike whether or not another has the thread', async () => {
    const probe = async () => {
      const answers = [];
      for (const request of [
        { entries: [], restore: { threadId: 'trip', offset: 0 } },
        { entries: [turn('trip', 'x', 'first', 1)] },
        { entries: [tombstone('trip')] },
      ]) {
        const { json } = await post(request, { 'x-user': 'Ann' });
        answers.push({ ...json, cursor: json.cursor.split('.').slice(1) });
      }
      return answers;
    };
    const alone = await probe();
    await start();
    const { cursor } = (await post(example)).json;
    expect(await probe()).to.eql(alone);
    const borrowed = await post({ cursor, entries: [] }, { 'x-user': 'Ann' });
    expect(borrowed.json).to.deep.include({ reset: true, entries: [] });
    expect((await repository.getThread('ann', 'trip')).turns).to.have.length(1);
  });

  it('keeps the tombstones of a deleted user who syncs', async () => {
    const { cursor } = (await post(example)).json;
    await repository.deleteUser('ann');
    expect((await post({ cursor, entries: [] })).json.entries).to.eql([tombstone('trip')]);
  });

  it('lets in other origins only when told to', async () => {
    const origin = 'https://app.example';
    const preflight = () => fetch(url, { method: 'OPTIONS', headers: { origin } });
    const allowed = ({ headers }) => headers.get('access-control-allow-origin');
    expect(allowed(await preflight())).to.equal(null);
    expect((await post(example, { 'sec-fetch-site': 'same-site' })).status).to.equal(403);
    expect((await post(example, { origin: new URL(url).origin })).status).to.equal(200);
    await start({ allowedOrigins: [origin] });
    expect(allowed(await preflight())).to.equal(origin);
    expect(allowed(await post(example, { origin }))).to.equal(origin);
    expect((await post(example, { origin: 'null' })).status).to.equal(403);
  });
});
