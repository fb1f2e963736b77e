import { expect } from 'chai';
import { MAX_DETAIL_LENGTH } from '../../src/protocols/limits.js';
import { until } from '../support/builders.js';
import { chatDelta, replay, runTurn, sse, useServers } from './support.js';

const HELLO = sse(chatDelta({ content: 'Hello' }, 'stop'), '[DONE]');
const PARTIAL = sse(chatDelta({ content: 'Hel' }));
const NOW = { 'retry-after': '0' };

describe('the HTTP client', () => {
  const serve = useServers();
  const run = async (handle, options?, protocol = 'openai-chat') => {
    const { url, requests } = await serve(handle);
    return { ...(await runTurn(protocol, url, options)), requests };
  };

  it('lays the host’s headers and body over the protocol’s', async () => {
    const options = {
      connection: { headers: { 'Anthropic-Version': 'next' } },
      request: { body: { max_tokens: 5 } },
    };
    const { requests } = await run((response) => response.end(), options, 'anthropic');
    expect(requests[0].headers).to.include({
      'anthropic-version': 'next',
      'content-type': 'application/json',
    });
    expect(requests[0].body.max_tokens).to.equal(5);
  });

  it('gives each try the same key, on the page’s own origin alone', async () => {
    const handle = (response, _, count) =>
      count === 1 ? response.writeHead(503, NOW).end() : response.end(HELLO);
    const [own, other] = [await serve(handle), await serve(handle)];
    Object.assign(globalThis, { location: new URL(own.url) });
    try {
      for (const { url } of [own, other]) await runTurn('openai-chat', url);
    } finally {
      delete globalThis.location;
    }
    const keysAt = ({ requests }) => requests.map(({ headers }) => headers['threadkeep-key']);
    expect(keysAt(own)).to.eql(['q', 'q']);
    expect(keysAt(other)).to.eql([undefined, undefined]);
  });

  it('names a header that cannot be sent, and not its value', async () => {
    const { thrown, requests } = await run(() => {}, {
      connection: { headers: { 'x-key': 'se\ncret' } },
    });
    expect(thrown.message).to.include('x-key').and.not.include('cret');
    expect(requests).to.eql([]);
  });

  it('masks the credentials that an error quotes, even where the error is cut off', async () => {
    const key = 'sk-0123456789';
    const connection = { headers: { authorization: `Bearer ${key}` } };
    const padding = 'x'.repeat(MAX_DETAIL_LENGTH - 8);
    for (const [status, body, detail] of [
      [401, `Bad key ${key}.`, 'Bad key [secret].'],
      [200, sse({ error: { message: `${key} or ${key}` } }), '[secret] or [secret]'],
      [400, padding + key, `${padding}[secret]`],
    ]) {
      const { thrown } = await run((response) => response.writeHead(status).end(body), {
        connection,
      });
      expect(thrown.detail).to.equal(detail);
      expect(thrown.stack).not.to.include('sk-');
    }
  });

  it('reads events whatever their content type', async () => {
    for (const type of ['application/json', 'text/html', 'text/plain']) {
      const { text, thrown } = await run((response) =>
        response.writeHead(200, { 'content-type': type }).end(HELLO),
      );
      expect([text, thrown]).to.eql(['Hello', undefined]);
    }
  });

  it('speaks a host’s own protocol', async () => {
    const protocol = {
      encode: ({ messages }) => ({ count: messages.length }),
      async *decode(events) {
        for await (const { type, token } of events) {
          yield type === 'done'
            ? { contents: [], finishReason: 'stop' }
            : { contents: [{ type: 'text', text: token }] };
        }
      },
    };
    for (const body of [sse({ token: 'H' }, { token: 'i' }, '[DONE]'), '{"token":"Hi"}']) {
      const { text, thrown, requests } = await run((response) => response.end(body), {}, protocol);
      expect([text, thrown, requests[0].body]).to.eql(['Hi', undefined, { count: 1 }]);
    }
  });

  for (const [status, body, code, detail, tries] of [
    [401, '{"error":{"message":"Bad key"}}', 'unauthorized', 'Bad key', 1],
    [403, '', 'unauthorized', 'HTTP 403', 1],
    [400, '[{"error":{"code":400,"message":"No model"}}]', 'refused', 'No model', 1],
    [422, '{"object":"error","message":"No model"}', 'refused', 'No model', 1],
    [404, '{"detail":"Not Found"}', 'refused', 'Not Found', 1],
    [413, 'Too big', 'too-large', 'Too big', 1],
    [
      400,
      '{"error":{"code":"previous_response_not_found","message":"Gone"}}',
      'conversation-expired',
      'Gone',
      1,
    ],
    [429, '{"error":"Slow down"}', 'rate-limited', 'Slow down', 3],
    [429, '{"error":{"code":"insufficient_quota","message":"Pay"}}', 'quota', 'Pay', 1],
    [529, '{"type":"error","error":{"message":"Overloaded"}}', 'server-error', 'Overloaded', 3],
    [500, '{"error":"<html><body>Oops"}', 'server-error', 'HTTP 500', 3],
    [502, '<html><h1>Bad gateway', 'server-error', 'HTTP 502', 3],
    [429, '<html><h1>Slow down', 'rate-limited', 'HTTP 429', 3],
    [413, '<html><h1>Too large', 'too-large', 'HTTP 413', 1],
    [404, '<html><h1>Not found', 'bad-response', 'It was a web page (HTTP 404).', 1],
    [200, '\n<!doctype html><p>Sign in', 'bad-response', 'It was a web page (HTTP 200).', 1],
    [200, '{"error":{"message":"Broke"}}', 'server-error', 'Broke', 1],
    [200, 'event: error\ndata: Broke\n\n', 'server-error', 'Broke', 1],
    [200, sse({ error: { type: 'authentication_error', message: 'No' } }), 'unauthorized', 'No', 1],
    [200, sse({ error: { code: 'invalid_api_key', message: 'No' } }), 'unauthorized', 'No', 1],
    [200, '{"ok":true}', 'bad-response', 'Its JSON belongs to another protocol.', 1],
    [200, 'OK', 'bad-response', 'It was neither events nor JSON.', 1],
    [200, `${PARTIAL}data: {"choi\n\n${HELLO}`, 'bad-response', 'Part of it was garbled.', 1],
    [200, PARTIAL, 'cut-short', undefined, 1],
  ]) {
    it(`takes ${status} ${JSON.stringify(body.slice(0, 40))} as ${code}`, async () => {
      const { thrown, requests } = await run((response) =>
        response.writeHead(status, NOW).end(body),
      );
      expect([thrown.code, thrown.detail, requests.length]).to.eql([code, detail, tries]);
    });
  }

  it('waits as it is told, and says so', async () => {
    const waits = [];
    const advice = [
      { 'retry-after-ms': '7', 'retry-after': '50' },
      { 'retry-after': '0.01' },
      { 'retry-after': new Date(0).toUTCString() },
    ];
    const { text } = await run(
      (response, _, count) =>
        count > 3 ? response.end(HELLO) : response.writeHead(503, advice[count - 1]).end(),
      { connection: { maxRetries: 3 }, onWait: (wait) => waits.push(wait) },
    );
    expect([text, waits]).to.eql(['Hello', [7, 10, 0]]);
  });

  it('gives up when told to, or to wait too long', async () => {
    for (const headers of [{ 'retry-after': '3600' }, { 'x-should-retry': 'false' }]) {
      const { thrown, requests } = await run((response) => response.writeHead(429, headers).end());
      expect([thrown.code, requests.length]).to.eql(['rate-limited', 1]);
    }
  });

  it('asks once for fresh headers after a 401', async () => {
    const options = {
      connection: { headers: { authorization: 'old' } },
      refresh: async () => ({ authorization: 'new' }),
    };
    const { thrown, requests } = await run((response) => response.writeHead(401).end(), options);
    expect([thrown.code, ...requests.map(({ headers }) => headers.authorization)]).to.eql([
      'unauthorized',
      'old',
      'new',
    ]);
    expect(
      (await run((response) => response.writeHead(401).end(), { refresh: async () => {} }))
        .requests,
    ).to.have.length(1);
  });

  it('keeps the page’s fresh headers from a connection that is not the page’s', async () => {
    const page = {
      connection: { endpoint: 'https://example.com/chat', protocol: 'openai-chat' },
      refreshHeaders: async () => ({ authorization: 'Bearer ann' }),
    };
    const { thrown, requests } = await run((response) => response.writeHead(401).end(), { page });
    expect([thrown.code, requests.length]).to.eql(['unauthorized', 1]);
  });

  it('never resends after a connection fails', async () => {
    const early = await run((response) => response.destroy());
    expect([early.thrown.code, early.requests.length]).to.eql(['network', 1]);
    let open;
    const late = await run((response) => (open = response).write(PARTIAL), {
      onUpdate: () => open.destroy(),
    });
    expect([late.thrown.code, late.text, late.requests.length]).to.eql(['cut-short', 'Hel', 1]);
  });

  it('fails when the server goes silent, before or after its headers', async () => {
    const options = { connection: { stallTimeout: 50 } };
    expect((await run(() => {}, options)).thrown.code).to.equal('stalled');
    expect((await run((response) => response.write(PARTIAL), options)).thrown.code).to.equal(
      'stalled',
    );
  });

  it('keeps a finished reply whose connection then drops, or stays open', async () => {
    let open;
    const dropped = await run(
      (response) => (open = response).write(sse(chatDelta({ content: 'Hi' }, 'stop'))),
      { onUpdate: ({ finishReason }) => finishReason && open.destroy() },
    );
    expect([dropped.text, dropped.thrown]).to.eql(['Hi', undefined]);
    expect((await run((response) => (open = response).write(HELLO))).thrown).to.equal(undefined);
    await until(() => open.closed);
  });

  it('throws the signal’s reason when stopped at any stage', async () => {
    const reason = new Error('Stop');
    for (const stage of [
      (stop) => run(stop, { signal: stop.signal }),
      (stop) => run((response) => response.write(PARTIAL), { signal: stop.signal, onUpdate: stop }),
      (stop) =>
        run((response) => response.writeHead(503, { 'retry-after': '59' }).end(), {
          signal: stop.signal,
          onWait: stop,
        }),
      (stop) =>
        run((response) => response.writeHead(401).end(), {
          signal: stop.signal,
          refresh: () => new Promise(stop),
        }),
    ]) {
      const controller = new AbortController();
      const stop = Object.assign(() => controller.abort(reason), { signal: controller.signal });
      expect((await stage(stop)).thrown).to.equal(reason);
    }
  });

  it('reads only the start of an endless error', async () => {
    const { thrown } = await run((response) => response.writeHead(400).write('x'.repeat(200_000)));
    expect(thrown.detail).to.have.length(MAX_DETAIL_LENGTH);
  });

  describe('refuses', () => {
    const block = 'x'.repeat(1 << 19);
    function* endless(first, next) {
      yield first;
      for (let count = 0; ; count++) yield next(count);
    }
    const citations = (count) =>
      Array.from({ length: 4000 }, (_, n) => ({ url_citation: { url: `${count}/${n}` } }));
    for (const [what, chunks, unit] of [
      ['an endless line', endless('data: ', () => block), 'in one event'],
      ['endless JSON', endless('{"a":"', () => block), 'in one event'],
      ['endless comments', endless(':\n', () => `:${block}\n`), 'bytes'],
      ['endless text', endless(':\n', () => sse(chatDelta({ content: block }))), 'characters'],
      ['too many parts', [sse(chatDelta({ annotations: [0, 1, 2].flatMap(citations) }))], 'parts'],
      ['deep nesting', [`data: {"a":${'['.repeat(1e5)}${']'.repeat(1e5)}}\n\n`], 'nesting'],
    ]) {
      it(what, async () => {
        const { thrown } = await replay('openai-chat', chunks);
        expect(thrown.code).to.equal('too-large');
        expect(thrown.detail).to.include(unit);
      });
    }
  });
});
