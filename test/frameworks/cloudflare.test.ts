import { expect } from 'chai';
import { once } from 'node:events';
import { connect, createServer } from 'node:net';
import { stopWorkers } from '../e2e/support/faults.js';
import { until } from '../support/builders.js';
import { describeFramework } from './harness.js';
import { answers, approve } from './scenarios.js';

/** What the agent holds of a thread, as the words of each message. */
const held = (chat, threadId) =>
  chat.run(async (_, threadId) => {
    const { endpoint } = document.querySelector('agent-chat');
    const url = `${endpoint.replace('ws', 'http')}/${threadId}/get-messages`;
    const messages = await (await fetch(url)).json();
    return messages.map(({ parts }) => parts.map(({ text }) => text ?? '').join(''));
  }, threadId);

const setEndpoint = (chat, from, to) =>
  chat.run(
    (_, from, to) => {
      const element = document.querySelector('agent-chat');
      element.endpoint = element.endpoint.replace(from, to);
    },
    from,
    to,
  );

async function say(chat, words) {
  await chat.ask(words);
  await answers(chat, `You said: ${words}`);
}

describeFramework('Cloudflare Agents', {
  server: 'cloudflare.js',
  source: 'cloudflare-worker.js',
  more(it) {
    it('stops a reply whose worker has died, and shows the end of one that it missed', async (chat, model) => {
      await chat.ask('Refund 701, then a story');
      await approve(chat);
      await until(async () => (await chat.dump()).includes('Once upon'));
      expect(await chat.attribute('mode')).to.equal('worker');
      await stopWorkers(chat);
      await chat.reload();
      await chat.becomes('streaming');
      await chat.press('Stop');
      await until(() => model.requests[1].isClosed);
      await answers(chat, 'Once upon');

      // This one ends while nothing is listening, so only the history has its end.
      await chat.ask('Another story');
      await until(async () => (await chat.count('Once upon')) === 2);
      const threadId = await chat.run(() => document.querySelector('agent-chat').threadId);
      await stopWorkers(chat);
      model.finishStory();
      await until(async () => (await held(chat, threadId)).at(-1) === 'Once upon a time.');
      await chat.reload();
      await answers(chat, 'Once upon a time.');
      expect([await chat.count('Once upon'), model.requests.length]).to.eql([2, 3]);
      return ['refund 701'];
    });

    it('reconnects when its socket is lost, and shows each word once', async (chat, model) => {
      const { port } = new URL(await chat.run(() => document.querySelector('agent-chat').endpoint));
      const links = [];
      const relay = createServer((link) => {
        const agent = connect(Number(port), '127.0.0.1');
        for (const end of [link, agent]) links.push(end.on('error', () => {}));
        // Without compression, the test can read what the agent sends.
        const plain = (data) => data.toString('latin1').replace('permessage-deflate', 'none');
        link.on('data', (data) => agent.write(plain(data), 'latin1'));
        agent.pipe(link);
      });
      const cut = () => links.splice(0).forEach((end) => end.destroy());
      try {
        await once(relay.listen(0, '127.0.0.1'), 'listening');
        await setEndpoint(chat, `:${port}`, `:${relay.address().port}`);
        await chat.ask('Track 701, then a story');
        await chat.shows('Once upon');
        cut();
        let replayed = '';
        relay.on('connection', () => links.at(-1).on('data', (data) => (replayed += data)));
        await until(() => replayed.includes('replayComplete'));
        model.finishStory();
        await answers(chat, 'Once upon a time.');
        expect([await chat.count('Once upon'), model.requests.length]).to.eql([1, 2]);
      } finally {
        relay.close();
        cut();
      }
      return ['track 701'];
    });

    it('offers Retry when the agent throws before it answers', async (chat) => {
      await setEndpoint(chat, '/agents/chat', '/agents/broken');
      await chat.ask('One');
      await chat.shows('The agent gave no reply');
      await chat.shows('Retry');
      return [];
    });

    it('goes on from the version in view', async (chat, model) => {
      // With it, the browser would keep only the agent's version.
      await chat.run(() => void (document.querySelector('agent-chat').history = undefined));
      await say(chat, 'Paris');
      await chat.press('Edit');
      await chat.focuses('Edit');
      await chat.keys('End', '!', 'Enter');
      await answers(chat, 'You said: Paris!');
      await chat.press('Previous version');
      await until(async () => (await chat.count('Paris!')) === 0);
      await say(chat, 'Book it');
      const start = ['user: Paris', 'assistant: You said: Paris'];
      expect(model.requests.at(-1).lines).to.eql([...start, 'user: Book it']);
      return [];
    });

    it('shows another device the thread and its approval, and deletes it', async (chat) => {
      await say(chat, 'One');
      await chat.ask('Refund 701');
      await chat.becomes('awaiting-input');
      const threadId = await chat.run(() => document.querySelector('agent-chat').threadId);
      await chat.reload();
      // Another user has a storage of their own, as another device has.
      await chat.run((_, threadId) => {
        Object.assign(document.querySelector('agent-chat'), { userId: 'other', threadId });
      }, threadId);
      await chat.shows('You said: One');
      await approve(chat);
      await answers(chat, 'Done: ');
      expect(await held(chat, threadId)).to.have.length(4);
      await chat.run(
        (_, id) => document.querySelector('agent-chat').history.delete(id).then(Boolean),
        threadId,
      );
      expect(await held(chat, threadId)).to.eql([]);
      return ['refund 701'];
    });
  },
});
