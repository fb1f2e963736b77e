import { expect } from 'chai';
import { createConversation } from '../../src/core.js';
import { scriptedClient } from '../../src/entries/testing.js';
import { echoOptions, shown } from '../hooks/support.js';
import { until } from '../support/builders.js';

describe('scriptedClient', () => {
  let chat, client;
  const lastTurn = () => chat.state.turns.at(-1).turn;
  const ended = () => until(() => chat.state.status !== 'streaming');
  function ask(replies, more = {}) {
    client = scriptedClient(replies);
    chat = createConversation(echoOptions({ client, ...more }));
    return chat.send('Hi');
  }
  afterEach(() => chat?.dispose());

  it('answers each request with the next reply, and says when there is none', async () => {
    await ask([['One, ', { text: 'two.' }], ({ messages }) => `${messages.length} messages`]);
    for (const question of ['More', 'Again']) await ended().then(() => chat.send(question));
    await ended();
    expect(shown(chat)).to.eql(['Hi', 'One, two.', 'More', '3 messages', 'Again', '']);
    expect(lastTurn().error.detail).to.include('no reply for request 3');
  });

  it('calls a tool of the page, whose result is in the next request', async () => {
    const tools = [{ name: 'double', execute: ({ number }) => number * 2 }];
    await ask([{ tool: 'double', input: { number: 4 } }, 'Eight.'], { tools });
    await until(() => shown(chat).includes('Eight.'));
    expect(client.requests[1].messages.at(-1).contents[0].result).to.equal(8);
  });

  it('shows a call that the backend has run, with no second request', async () => {
    await ask([[{ tool: 'search', result: 'Found' }, 'Done.']]).then(ended);
    const types = lastTurn().output.flatMap(({ contents }) => contents.map(({ type }) => type));
    expect(types).to.eql(['tool-call', 'tool-result', 'text']);
    expect([client.requests.length, chat.state.status]).to.eql([1, 'idle']);
  });

  it('waits for a time and for a promise', async () => {
    let release;
    const delay = new Promise((resolve) => (release = resolve));
    const start = performance.now();
    await ask([[{ delay: 50 }, 'One', { delay }, ' two']]);
    await until(() => shown(chat).includes('One'));
    expect(performance.now() - start).to.be.above(45);
    expect(chat.state.status).to.equal('streaming');
    release();
    await until(() => shown(chat).includes('One two'));
  });

  it('is stopped during a delay', async () => {
    await ask([['One', { delay: 600_000 }, ' two']]);
    await until(() => shown(chat).includes('One'));
    await chat.stop().then(ended);
    expect([shown(chat)[1], lastTurn().finishReason]).to.eql(['One', 'stopped']);
  });

  it('fails after what came before, and answers Retry with the next reply', async () => {
    await ask([['Half', { error: 'Slow down', code: 'rate-limited' }], 'Whole']).then(ended);
    expect(shown(chat)[1]).to.equal('Half');
    expect(lastTurn().error).to.eql({ code: 'rate-limited', detail: 'Slow down' });
    await chat.retry();
    await until(() => shown(chat)[1] === 'Whole');
  });

  it('refuses a script that it cannot read, at once', () => {
    expect(() => scriptedClient('Hello')).to.throw('an array of replies');
    for (const step of [null, { txet: 'Hi' }, { text: 'Hi', delay: 5 }])
      expect(() => scriptedClient([step])).to.throw(JSON.stringify(step));
  });
});
