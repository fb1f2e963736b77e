import { expect } from 'chai';
import { describeError } from '../../src/elements/localize/describe-error.js';
import { loadLocale } from '../../src/elements/localize/locale.js';
import { MAX_KEPT_BODY_LENGTH, ThreadkeepError, toErrorInfo } from '../../src/model/errors.js';
import { createProxyHandler } from '../../src/server/proxy-handler.js';
import { agentClient } from '../../src/server/runs/agent-client.js';
import { requestOf, runTurn, sse, useServers } from './support.js';

const openAi = (code, type = code) => ({ error: { message: 'No.', type, param: null, code } });
const anthropic = (type, message) => ({ type: 'error', error: { type, message } });
const gemini = (code, status, message, ...details) => [
  { error: { code, message, status, details } },
];
const exhausted = (...details) =>
  gemini(429, 'RESOURCE_EXHAUSTED', 'You exceeded your current quota.', ...details);
const violation = (period) => ({ violations: [{ quotaId: `GenerateRequestsPer${period}` }] });

const LASTING = [
  ['OpenAI’s spent quota', 429, openAi('insufficient_quota'), 'quota'],
  [
    'OpenAI’s hard limit',
    400,
    openAi('billing_hard_limit_reached', 'invalid_request_error'),
    'quota',
  ],
  ['OpenAI’s refused key', 401, openAi('invalid_api_key', 'invalid_request_error'), 'unauthorized'],
  [
    'Anthropic’s empty balance',
    400,
    anthropic(
      'invalid_request_error',
      'Your credit balance is too low to access the Anthropic API.',
    ),
    'quota',
  ],
  [
    'Anthropic’s refused key',
    401,
    anthropic('authentication_error', 'invalid x-api-key'),
    'unauthorized',
  ],
  ['Gemini’s daily quota', 429, exhausted(violation('Day'), { retryDelay: '26s' }), 'quota'],
  ['Gemini’s quota with no period', 429, exhausted(), 'quota'],
  [
    'Gemini’s refused key',
    400,
    gemini(400, 'INVALID_ARGUMENT', 'API key not valid.', { reason: 'API_KEY_INVALID' }),
    'unauthorized',
  ],
  ['a gateway’s refused key', 500, openAi('invalid_api_key'), 'unauthorized'],
  ['a backend’s 402', 402, { plan: 'free', upgradeUrl: '/billing' }, 'quota'],
];

describe('a refused request', () => {
  const serve = useServers();
  const logger = { warn() {} };
  const refusing = (status, body, headers = {}) =>
    serve((response) => response.writeHead(status, headers).end(JSON.stringify(body)));
  const errorAt = async ({ url }, options?) =>
    toErrorInfo((await runTurn('openai-chat', url, options)).thrown);
  const inEnglish = async (error) => describeError(error, await loadLocale('en'));

  const proxyTo = ({ url: upstream }) => {
    const handle = createProxyHandler({ upstream, authorize: () => true, models: 'any', logger });
    return serve(async (response, body) => {
      const init = { method: 'POST', headers: { 'content-type': 'application/json' } };
      const answer = await handle(new Request(upstream, { ...init, body: JSON.stringify(body) }));
      response
        .writeHead(answer.status, Object.fromEntries(answer.headers))
        .end(await answer.text());
    });
  };

  async function errorOfRun({ url: endpoint }, client?) {
    const connection = { endpoint, protocol: 'openai-chat', maxRetries: 0 };
    const options = { signal: new AbortController().signal, onWait() {} };
    const updates = agentClient({ client, logger }, connection).stream(requestOf(), options);
    return updates.next().catch(toErrorInfo);
  }

  for (const [name, status, body, code] of LASTING) {
    it(`keeps ${name}, and neither retries nor says to wait`, async () => {
      const server = await refusing(status, body, { 'x-should-retry': 'true' });
      const error = await errorAt(server);
      expect(error).to.deep.include({ code, status, body });
      expect(server.requests).to.have.length(1);
      expect(await inEnglish(error)).not.to.match(/moment|second/);
    });

    it(`keeps ${name} from the visitor of a proxy or of a run on the server`, async () => {
      const server = await refusing(status, body);
      const [proxied, run] = [await errorAt(await proxyTo(server)), await errorOfRun(server)];
      const { detail } = run;
      expect(detail).to.match(/the server’s/i);
      expect(run).to.eql({ code: 'out-of-service', detail });
      const own = { error: { code: run.code, detail, message: detail } };
      expect(proxied).to.eql({ ...run, status: 502, body: own });
      expect(server.requests).to.have.length(2);
      expect(await inEnglish(proxied)).not.to.include('moment');
    });
  }

  it('gives a server’s visitor only the message and the wait of any other refusal', async () => {
    const body = { error: { message: 'Slow down', details: [{ retryDelay: '600s' }] }, org: 'o-1' };
    const server = await refusing(429, body);
    for (const error of [await errorAt(await proxyTo(server)), await errorOfRun(server)]) {
      expect(error).to.include({ code: 'rate-limited', detail: 'Slow down' });
      expect(error.retryAt).to.be.closeTo(Date.now() + 600_000, 10_000);
      expect(JSON.stringify(error)).not.to.match(/o-1|retryDelay/);
    }
  });

  it('still tells a proxy’s visitor that the conversation has expired', async () => {
    const server = await refusing(400, openAi('previous_response_not_found'));
    expect((await errorAt(await proxyTo(server))).code).to.equal('conversation-expired');
  });

  it('lets a server’s own client say that the visitor’s plan is used up', async () => {
    const stream = () => {
      throw new ThreadkeepError('quota', 'Ten a day.');
    };
    expect(await errorOfRun({}, { stream })).to.eql({ code: 'quota', detail: 'Ten a day.' });
  });

  it('waits out Gemini’s limit of a minute, for as long as its body says', async () => {
    const server = await refusing(429, exhausted(violation('Minute'), { retryDelay: '0.02s' }));
    const waits = [];
    const { code } = await errorAt(server, { onWait: (wait) => waits.push(wait) });
    expect([code, server.requests.length]).to.eql(['rate-limited', 3]);
    expect(Math.max(...waits)).to.be.at.most(20);
  });

  it('keeps an error event of a stream, which has no status', async () => {
    const body = openAi('insufficient_quota');
    const error = await errorAt(await serve((response) => response.end(sse(body))));
    expect(error).to.eql({ code: 'quota', detail: 'No.', body });
  });

  it('leaves out a body that is too long, and masks credentials in any other', async () => {
    const long = { error: 'No', more: 'x'.repeat(MAX_KEPT_BODY_LENGTH) };
    const error = await errorAt(await refusing(400, long));
    expect(error).to.eql({ code: 'refused', detail: 'No', status: 400 });
    const key = 'sk-0123456789';
    const connection = { headers: { authorization: `Bearer ${key}` } };
    const { body } = await errorAt(await refusing(400, { [key]: [`a ${key}`, 1] }), { connection });
    expect(body).to.eql({ '[secret]': ['a [secret]', 1] });
  });

  it('says how long a long wait is, in each language, until it is over', async () => {
    const error = await errorAt(await refusing(429, {}, { 'retry-after': '10800' }));
    expect(await inEnglish(error)).to.match(/^Too many requests\. Retry in 3 hours \(\d/);
    expect(await inEnglish({ ...error, code: 'server-error' })).not.to.include('moment');
    expect(await inEnglish({ ...error, retryAt: Date.now() })).to.include('Wait a moment');
    for (const lang of ['ar', 'de', 'es', 'fr', 'ja', 'pt', 'zh']) {
      const wait = new Intl.RelativeTimeFormat(lang).format(3, 'hour');
      expect(describeError(error, await loadLocale(lang)))
        .to.include(wait)
        .and.not.match(/Retry|\{/);
    }
  });

  it('names no date for a wait that no date could end', async () => {
    const server = await refusing(429, {}, { 'retry-after': '1e400' });
    expect(await errorAt(server)).not.to.have.property('retryAt');
    expect(server.requests).to.have.length(1);
  });
});
