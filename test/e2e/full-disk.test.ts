import { randomBytes } from 'node:crypto';
import { expect } from 'chai';
import { until } from '../support/builders.js';
import { devtools } from './support/faults.js';
import { scenes } from './support/scenes.js';
import { chatPage } from './support/site.js';
import { useStage } from './support/stage.js';

const QUOTA = 400_000;

describe('A thread that has gone on in memory, in a browser whose storage is full,', () => {
  const stage = useStage();
  const { begin, exchange } = scenes(stage);

  async function overflow() {
    const chat = await stage.tab();
    const { origin } = stage.site;
    await devtools(chat, 'Storage.overrideQuotaForOrigin', { origin, quotaSize: QUOTA });
    stage.site.routes['/'] = chatPage();
    stage.site.routes['/other'] = chatPage('thread-id="other"');
    const reply = await begin(await chat.goto(origin), 'My secret');
    await chat.run((boundary) => boundary.send('Queued'));
    const noise = randomBytes(QUOTA).toString('hex').replace(/.{60}/g, '$&\n\n');
    reply.event({ choices: [{ delta: { reasoning_content: noise } }] }).end();
    const queued = await stage.model.next();
    expect(queued.lines.at(-1)).to.equal('user: Queued');
    queued.text('Unstored').end();
    await chat.shows('Unstored');
    await chat.becomes('idle');
    expect(await chat.attribute('mode')).to.equal('memory');
    return chat;
  }

  it('sends its queue once, and is listed and counted', async () => {
    const chat = await overflow();
    const [{ threads }, [unsynced]] = await chat.run(({ repository }) =>
      Promise.all([repository.getThreads('anonymous'), repository.getUnsynced('anonymous')]),
    );
    expect([threads.map(({ title }) => title), unsynced.turns]).to.eql([['My secret'], 2]);
    await (await chat.reload()).shows('interrupted');
    await exchange(chat);
    expect(stage.model.requests).to.have.length(3);
  });

  for (const method of ['forgetUser', 'deleteThread']) {
    it(`is neither shown nor sent after \`${method}\` in another tab`, async () => {
      const chat = await overflow();
      const threadId = await chat.run((boundary) => boundary.threadId);
      const other = await stage.open(undefined, '/other');
      const ids = method === 'forgetUser' ? ['anonymous'] : ['anonymous', threadId];
      await other.run(({ repository }, method, ids) => repository[method](...ids), method, ids);
      await until(async () => !/secret|Unstored/.test(await chat.text()));
      expect(await exchange(chat)).to.eql(['user: Still there?']);
    });
  }
});
