import { expect } from 'chai';
import { readRunId } from '../../src/agent/reply.js';
import { createId } from '../../src/model/ids.js';
import { RECORDS } from '../../src/storage/records.js';
import { useBrowser } from '../conversation/tabs.js';
import { question, text, until } from '../support/builders.js';
import { EventStream, Responses } from './streams.js';
import { FIXED, shows } from './support.js';

/** Call in a `describe`. Gives each test a server, and a browser whose tabs rejoin its replies. */
function useServer(Server, protocol) {
  const browser = useBrowser();
  const world = {
    server: undefined,
    open(more = {}) {
      const endpoint = world.server.origin + world.server.path;
      const agent = { client: undefined, endpoint, protocol, resume: true, maxRetries: 0 };
      return browser.open({ ...agent, ...more }, FIXED);
    },
    async begin(more?) {
      const tab = await world.open(more);
      await tab.conversation.send('Tell me');
      const reply = (await world.server.first()).say('alpha ');
      await says(tab, 'alpha ');
      return { tab, reply };
    },
  };
  beforeEach(async () => void (world.server = await new Server().start()));
  afterEach(() => world.server.close());
  return world;
}

const says = (tab, words) => shows(tab, ['user: Tell me', `assistant: ${words}`]);

async function ends(tab, finishReason, words) {
  await until(() => tab.state.turns.every(({ open }) => !open), 5000);
  await says(tab, words);
  expect(tab.state.turns.map(({ turn }) => turn.finishReason)).to.eql([finishReason]);
}

/** Has the tab look for a reply to rejoin, as it does when a turn ends or the network is back. */
async function lookAgain(tab) {
  const parentId = tab.turnIds.at(-1);
  const opening = { turnId: createId(), parentId, input: [], isUnasked: true, rejoins: true };
  return tab.link.send(tab.conversation.threadId, opening);
}

describe('With resume, a background response', () => {
  const world = useServer(Responses, 'openai-responses');

  /** A response under way, and what a worker that was stopped has left of it in storage. */
  async function leaveDead(tab, words, runId = 'resp_0') {
    const { origin, path } = world.server;
    const body = JSON.stringify({ background: true, stream: true });
    await (await fetch(origin + path, { method: 'POST', body })).body.cancel();
    const store = tab.workspace.storeOf('thread');
    const keep = (name, body) => store.recordEntry(0, name, body, { local: true });
    await store.write([
      ...store.beginning(undefined, 'agent'),
      await keep(RECORDS.open, {
        input: [question('Tell me', 'q')],
        value: { id: 'dead', parentId: null, at: 1 },
      }),
      await keep(`${RECORDS.journal}0`, { updates: [{ contents: [text(words)] }] }),
      await keep(`${RECORDS.work}dead/run`, { value: runId }),
    ]);
    return world.server.first();
  }

  it('is asked for only with resume', async () => {
    const { reply } = await world.begin({ resume: undefined });
    expect(reply.body).to.include({ store: false }).and.not.have.property('background');
  });

  it('goes on after the last sequence number, however its connection ends', async () => {
    const { tab, reply } = await world.begin();
    expect(await readRunId(tab.workspace.storeOf('thread'), tab.turnIds[0])).to.equal(reply.id);
    reply.drop().say('beta ');
    await says(tab, 'alpha beta ');
    reply.drop({ isClean: true }).say('omega').end();
    await ends(tab, 'stop', 'alpha beta omega');
    expect(world.server.log).to.eql([
      'POST /v1/responses',
      'GET /v1/responses/resp_0?stream=true&starting_after=4',
      'GET /v1/responses/resp_0',
      'GET /v1/responses/resp_0?stream=true&starting_after=5',
    ]);
  });

  it('says each word once through a gateway that starts over', async () => {
    const { tab, reply } = await world.begin();
    world.server.ignoresCursor = true;
    reply.drop().say('omega').end();
    await ends(tab, 'stop', 'alpha omega');
    expect(tab.state.turns[0].versions).to.have.length(1);
  });

  it('is cancelled by Stop', async () => {
    const { tab, reply } = await world.begin();
    await tab.conversation.stop();
    expect([reply.status, tab.state.problem]).to.eql(['cancelled', undefined]);
    await ends(tab, 'stopped', 'alpha ');
  });

  it('takes a Stop that comes too late as done', async () => {
    const { tab, reply } = await world.begin();
    reply.status = 'completed';
    await tab.conversation.stop();
    expect(world.server.log.slice(-2)).to.eql([
      'POST /v1/responses/resp_0/cancel',
      'GET /v1/responses/resp_0',
    ]);
    expect(tab.state.problem).to.equal(undefined);
  });

  for (const [how, end, finishReason] of [
    ['is cancelled elsewhere', (reply) => reply.cancel(), 'interrupted'],
    ['fails', (reply) => reply.fail('Out of order'), 'error'],
  ]) {
    it(`ends, and is not rejoined, once it ${how}`, async () => {
      const { tab, reply } = await world.begin();
      end(reply);
      await ends(tab, finishReason, 'alpha ');
      expect(await lookAgain(tab)).to.equal(false);
      expect(tab.state.turns[0].versions).to.have.length(1);
    });
  }

  it('is taken up again after the network was away for too long', async () => {
    const { tab, reply } = await world.begin({ stallTimeout: 50 });
    world.server.before = () => 503;
    reply.drop().say('omega').end();
    await ends(tab, 'interrupted', 'alpha ');
    tab.agent.stallTimeout = undefined;
    world.server.before = () => undefined;
    await lookAgain(tab);
    await says(tab, 'alpha omega');
    await ends(tab, 'stop', 'alpha omega');
  });

  it('is taken over from a worker that died, and can then be stopped', async () => {
    const tab = await world.open();
    const reply = (await leaveDead(tab, 'alpha ')).say('alpha ').say('beta ');
    await says(await tab.reload(), 'alpha beta ');
    await tab.conversation.stop();
    expect([tab.turnIds, reply.status, world.server.replies.length]).to.eql([
      ['dead'],
      'cancelled',
      1,
    ]);
  });

  it('is taken over though it has ended meanwhile, and began with words that it took back', async () => {
    const tab = await world.open();
    (await leaveDead(tab, 'alpha ')).say('Hm.').say('</think>alpha ').say('omega').end();
    await ends(await tab.reload(), 'stop', 'alpha omega');
    expect(tab.turnIds).to.eql(['dead']);
  });

  it('keeps what a dead worker had if the service has forgotten it', async () => {
    const tab = await world.open();
    await leaveDead(tab, 'alpha ', 'resp_forgotten');
    await ends(await tab.reload(), 'interrupted', 'alpha ');
    expect(world.server.replies).to.have.length(1);
  });
});

describe('With resume, a stream with event ids', () => {
  const world = useServer(EventStream, 'openai-chat');

  const SERVERS = {
    'goes on after the id': (named) => named + 1,
    'repeats the event that has the id': (named) => named,
    'ignores Last-Event-ID': () => 0,
  };
  const IDS = {
    'every event has an id': (at) => `e${at}`,
    'some have none': (at) => at % 3 === 0 && `e${at}`,
    'the first has none': (at) => at % 2 === 1 && `e${at}`,
  };
  for (const [server, resumeAt] of Object.entries(SERVERS)) {
    for (const [ids, idAt] of Object.entries(IDS)) {
      it(`says each word once if the server ${server}, and ${ids}`, async () => {
        Object.assign(world.server, { resumeAt, idAt });
        const { tab, reply } = await world.begin();
        // The same word again and again, so that only its place can tell a repeat from the next.
        let words = 'alpha alpha ';
        reply.say('alpha ');
        await says(tab, words);
        for (let drops = 0; drops < 3; drops++) {
          reply.drop({ isClean: drops % 2 === 0 });
          for (let count = 0; count < 5; count++) reply.say('alpha ');
          await says(tab, (words += 'alpha '.repeat(5)));
        }
        reply.end();
        await ends(tab, 'stop', words);
        expect([world.server.replies.length, tab.state.turns[0].versions.length]).to.eql([1, 1]);
      });
    }
  }

  it('names the last id that it had, at the endpoint', async () => {
    world.server.idAt = IDS['some have none'];
    const { tab, reply } = await world.begin();
    reply.say('beta ');
    await says(tab, 'alpha beta ');
    reply.drop().say('omega').end();
    await ends(tab, 'stop', 'alpha beta omega');
    expect(world.server.log).to.eql(['POST /chat', 'GET /chat e0']);
  });

  it('is interrupted if it has had no id, as a GET could then mean anything', async () => {
    world.server.idAt = () => undefined;
    const { tab, reply } = await world.begin();
    reply.drop();
    await ends(tab, 'interrupted', 'alpha ');
    expect(world.server.log).to.eql(['POST /chat']);
  });

  it('needs no ids at a URL of the host’s', async () => {
    world.server.idAt = () => undefined;
    const { tab, reply } = await world.begin({ resume: `${world.server.origin}/{threadId}` });
    reply.drop().say('omega').end();
    await ends(tab, 'stop', 'alpha omega');
  });

  it('is interrupted, and not failed, at an endpoint that takes no GET', async () => {
    const { tab, reply } = await world.begin();
    world.server.before = () => 405;
    reply.drop();
    await ends(tab, 'interrupted', 'alpha ');
  });

  it('does not go on into another reply whose ids count from the same start', async () => {
    world.server.resumeAt = () => 0;
    const { tab, reply } = await world.begin();
    world.server.replies.push(new reply.constructor().say('other ').say('words').end());
    reply.drop();
    await ends(tab, 'interrupted', 'alpha ');
  });
});
