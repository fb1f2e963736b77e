import { expect } from 'chai';
import { once } from 'node:events';
import { WebSocketServer } from 'ws';
import { until } from '../support/builders.js';
import { Chat } from './support/chat.js';
import { stopWorkers } from './support/faults.js';
import { startHosted } from './support/hosted.js';
import { chatPage } from './support/site.js';
import { useStage } from './support/stage.js';

describe('A WebSocket endpoint', () => {
  const stage = useStage();
  let server, endpoint, heard, events, hosted;

  beforeEach(async () => {
    [heard, events] = [[], []];
    server = new WebSocketServer({ host: '127.0.0.1', port: 0 });
    server.on('connection', (socket) =>
      socket.on('message', (data) => {
        const { type = 'body', runId } = JSON.parse(data);
        heard.push({ type, runId });
        if (type === 'stop' || (type === 'resume' && !runId)) socket.close();
        else if (type === 'resume') for (const event of events) socket.send(event);
      }),
    );
    await once(server, 'listening');
    endpoint = `ws://127.0.0.1:${server.address().port}/chat`;
  });

  afterEach(() => {
    for (const socket of server.clients) socket.terminate();
    server.close();
    hosted?.close();
  });

  const sent = (type) => heard.filter((message) => message.type === type);
  const reach = (page) => page.replace(/endpoint="[^"]+"/, `endpoint="${endpoint}"`);
  function say(content, finish_reason?) {
    events.push(JSON.stringify({ choices: [{ delta: { content }, finish_reason }] }));
    for (const socket of server.clients) socket.send(events.at(-1));
  }

  async function begin(chat) {
    await chat.ask('Tell me');
    await until(() => sent('body')[0]);
    say('alpha ');
    await chat.shows('alpha');
  }

  it('is held by the worker, rejoined when that dies, and told of Stop', async () => {
    const chat = await stage.open(reach(chatPage('resume')));
    await begin(chat);
    await chat.reload();
    say('beta ');
    await until(async () => (await chat.dump()).includes('beta'));
    const rejoins = () => sent('resume').filter(({ runId }) => runId);
    expect([await chat.attribute('mode'), rejoins()]).to.eql(['worker', []]);

    await stopWorkers(chat);
    await chat.reload();
    await until(() => rejoins()[0]);
    say('gamma');
    await chat.shows('alpha beta gamma');
    await chat.press('Stop');
    expect((await until(() => sent('stop')[0])).runId).to.equal(sent('start')[0].runId);
    await chat.becomes('idle');
    expect(await chat.history()).to.eql(['user: Tell me', 'assistant: alpha beta gamma']);
    expect(sent('body')).to.have.length(1);
  });

  it('is held by a frame through a reload', async () => {
    hosted = await startHosted('frame');
    hosted.serveFrame({ endpoints: [endpoint] });
    hosted.shop.routes['/shoes'] = reach(hosted.page());
    const chat = await new Chat((await stage.tab()).page).goto(`${hosted.shop.origin}/shoes`);
    await begin(chat);
    await chat.reload();
    say('beta', 'stop');
    await chat.shows('alpha beta');
    await chat.becomes('idle');
    expect(heard.map(({ type }) => type)).to.eql(['body']);
  });
});
