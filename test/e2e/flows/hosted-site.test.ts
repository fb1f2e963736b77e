import { expect } from 'chai';
import { setTimeout as sleep } from 'node:timers/promises';
import { engine } from '../../../scripts/browsers.js';
import { until } from '../../support/builders.js';
import { startHosted } from '../support/hosted.js';
import { useStage } from '../support/stage.js';

const WORDS = Array.from({ length: 90 }, (_, index) => `w${index};`);
const WORD_MS = 500;

// By script, since two tabs at once cannot both have the keyboard.
const send = (chat, text) => chat.run((boundary, text) => void boundary.send(text), text);

async function follow(chat, path) {
  await chat.run((_, path) => void setTimeout(() => find(`a[href="${path}"]`).click()), path);
  const isThere = (_, path) => location.pathname === path && document.readyState === 'complete';
  await until(() => chat.run(isThere, path).catch(() => false));
}

describe('A site that serves no script of its own', () => {
  const stage = useStage();
  const sites = [];
  afterEach(() => sites.splice(0).forEach((site) => site.close()));

  async function host(way) {
    const hosted = await startHosted(way);
    sites.push(hosted);
    return hosted;
  }
  const visit = async ({ shop }, path = '/shoes') => (await stage.tab()).goto(shop.origin + path);

  async function begin(hosted, path?) {
    const chat = await visit(hosted, path);
    await send(chat, 'Hello');
    const reply = (await hosted.model.next()).text('Once ');
    await chat.shows('Once');
    return { chat, reply };
  }

  async function browse(way) {
    const hosted = await host(way);
    const { model, shop, team } = hosted;
    const chat = await visit(hosted);
    expect(await chat.attribute('mode'), way).to.equal('worker');
    await send(chat, 'Tell me all');
    const reply = await model.next();
    let said = 0;
    const writing = (async () => {
      for (; said < WORDS.length && !reply.isClosed; said++, await sleep(WORD_MS))
        reply.text(`${WORDS[said]} `);
    })();
    const showsMore = () => chat.shows(WORDS[Math.min(said + 2, WORDS.length - 1)]);

    await showsMore();
    await follow(chat, '/hats');
    await showsMore();
    await follow(chat, '/about');
    const leftAt = said;
    await until(() => said >= Math.min(leftAt + 10, WORDS.length));
    await follow(chat, '/shoes');
    await showsMore();
    await chat.reload();
    await writing;
    reply.call('a', 'look').end('tool_calls');
    const second = await model.next();
    expect(second.lines.slice(1), way).to.eql([`assistant: ${WORDS.join(' ')} `, 'tool: in stock']);

    second.call('b', 'pay').end('tool_calls');
    await chat.becomes('awaiting-input');
    await follow(chat, '/hats');
    await chat.press('Approve');
    const third = await model.next();
    expect(third.lines.at(-1)).to.equal('tool: paid');
    third.text('Done').end();
    await chat.shows('Done');
    expect((await chat.text()).match(/w\d+;/g), way).to.eql(WORDS);
    expect([model.requests.length, await chat.run(() => localStorage.runs)]).to.eql([
      3,
      'look;pay;',
    ]);
    expect(reply.headers.origin).to.equal(way === 'tag' ? shop.origin : team.origin);
    expect(shop.requested.filter((path) => path.endsWith('.js'))).to.eql([]);
  }

  const ways = engine === 'chromium' ? ['tag', 'frame'] : ['frame'];

  it(`keeps a 45 s reply through a link, a page with no chat and a reload, by ${ways.join(' and by ')}`, () =>
    Promise.all(ways.map(browse))).timeout(150_000);

  for (const name of ['read', 'write']) {
    it(`goes on in the next page, and after Back, from a link followed during a ${name}`, async () => {
      const hosted = await host('frame');
      const { chat, reply } = await begin(hosted);
      reply.call('a', 'pay').end('tool_calls');
      await chat.becomes('awaiting-input');
      await chat.run(async ({ repository, threadId }, name) => {
        const once = () =>
          name === 'read'
            ? repository.getThread('anonymous', threadId)
            : repository.markCurrentThread('anonymous', 'other', String(Math.random()));
        const repeat = () => once().then(repeat);
        await once();
        // The page may be unloaded under them.
        for (let count = 0; count < 3; count++) repeat().catch(() => undefined);
      }, name);
      await follow(chat, '/hats');
      await chat.press('Approve');
      (await hosted.model.next()).text('Paid').end();
      await chat.shows('Paid');
      await chat.run(() => void setTimeout(() => history.back()));
      await until(() => chat.run(() => location.pathname === '/shoes').catch(() => false));
      await chat.shows('Paid');
      await chat.becomes('idle');
      expect(await chat.attribute('mode')).to.equal('worker');
    });
  }

  it('passes Stop on to the frame, from the next page too', async () => {
    const { chat, reply } = await begin(await host('frame'));
    await follow(chat, '/hats');
    await chat.press('Stop');
    await until(() => reply.isClosed);
    await chat.becomes('idle');
  });

  it('gets what ended or failed while no page had the chat', async () => {
    const hosted = await host('frame');
    const { chat, reply } = await begin(hosted);
    await follow(chat, '/about');
    reply.text('upon a time').end();
    await follow(chat, '/hats');
    await chat.shows('Once upon a time');
    await chat.becomes('idle');
    await send(chat, 'More');
    const next = await hosted.model.next();
    await follow(chat, '/about');
    next.fail(400, { error: { message: 'Out of stories' } });
    await follow(chat, '/hats');
    await chat.shows('Out of stories');
    expect(hosted.model.requests).to.have.length(2);
  });

  it('has the next page give the frame fresh headers after a 401', async () => {
    const hosted = await host('frame');
    const script = `<script type="module">document.querySelector('agent-boundary').headers =
      ({ refresh }) => ({ authorization: refresh ? 'fresh' : 'stale' });</script>`;
    hosted.shop.routes['/shoes'] = hosted.page('', script);
    const chat = await visit(hosted);
    await send(chat, 'Hello');
    const first = await hosted.model.next();
    await follow(chat, '/about');
    first.fail(401, {});
    await follow(chat, '/shoes');
    const second = await hosted.model.next();
    second.text('Welcome').end();
    await chat.shows('Welcome');
    expect([first, second].map(({ headers }) => headers.authorization)).to.eql(['stale', 'fresh']);
  });

  it('gets nothing from a frame that does not name it', async () => {
    const hosted = await host('frame');
    hosted.serveFrame({ origins: ['https://shop.example.com'] });
    const chat = await visit(hosted);
    expect(await chat.attribute('mode')).to.equal('page');
    const answer = await chat.run(
      (boundary) =>
        new Promise((resolve) => {
          const connection = { endpoint: boundary.endpoint, protocol: 'openai-chat' };
          const ref = { userId: 'a', threadId: 't', turnId: 'u' };
          const task = {
            type: 'start',
            connection,
            ref,
            request: { ...ref, messages: [], tools: [] },
          };
          const { port1, port2 } = new MessageChannel();
          port1.onmessage = ({ data }) => resolve(data);
          const request = { threadkeepFrame: 1, site: 'https://shop.example.com', task };
          find('iframe').contentWindow.postMessage(request, '*', [port2]);
        }),
    );
    expect(answer.error.detail).to.contain(`do not name ${hosted.shop.origin}`);
    expect(hosted.model.requests).to.eql([]);
  });
});
