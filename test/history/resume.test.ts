import { expect } from 'chai';
import { RECORDS } from '../../src/storage/records.js';
import { question, text, until } from '../support/builders.js';
import { shows, useBackend } from './support.js';

const WHOLE = ['user: Tell me', 'assistant: alpha beta omega'];

describe('With resume, a reply', () => {
  const world = useBackend({ resume: true });
  const { open, agree } = world;

  async function begin(more?) {
    const tab = await open(more);
    await tab.conversation.send('Tell me');
    const run = (await world.backend.next()).say('alpha ');
    await shows(tab, ['user: Tell me', 'assistant: alpha ']);
    return { tab, run };
  }

  /** Fails the test if a word is ever taken back or shown twice. */
  function watch(tab) {
    const seen = [];
    tab.conversation.subscribe(() => seen.push(tab.shown.slice(1).join()));
    return () =>
      expect(
        seen.filter(
          (now, at) => !WHOLE[1].startsWith(now) || now.length < (seen[at - 1]?.length ?? 0),
        ),
      ).to.eql([]);
  }

  /** What a worker that was stopped leaves in storage. */
  async function leaveDead(tab, words) {
    const store = tab.workspace.storeOf('thread');
    const keep = (name, body) => store.recordEntry(0, name, body, { local: true });
    await store.write([
      ...store.beginning(undefined, 'agent'),
      await keep(RECORDS.open, {
        input: [question('Tell me', 'q')],
        value: { id: 'dead', parentId: null, at: 1 },
      }),
      await keep(`${RECORDS.journal}0`, { updates: [{ contents: [text(words)] }] }),
    ]);
  }

  for (const isClean of [false, true]) {
    it(`goes on through connections that are ${isClean ? 'closed early' : 'cut'}`, async () => {
      const { tab, run } = await begin({ history: undefined });
      const check = watch(tab);
      run.drop({ isClean }).say('beta ');
      await until(() => tab.shown[1].includes('beta'));
      let refusals = 2;
      world.backend.before = () => refusals-- > 0 && 503;
      run.drop({ isClean }).say('omega');
      await shows(tab, WHOLE);
      run.end();
      await tab.becomes('idle');
      check();
      expect([tab.state.turns[0].turn.finishReason, world.backend.runs.length]).to.eql(['stop', 1]);
    });
  }

  it('outlasts a silence that would have been a stall', async () => {
    const { tab, run } = await begin({ stallTimeout: 50 });
    await until(() => world.backend.count('GET /chat') > 3);
    tab.agent.stallTimeout = undefined;
    run.say('beta omega').end();
    await agree(tab);
  });

  it('comes from the history if it ended while the connection was down', async () => {
    const { tab, run } = await begin();
    run.drop().say('beta omega').end();
    await agree(tab);
    expect([tab.shown, tab.state.turns[0].turn.finishReason]).to.eql([WHOLE, 'stop']);
  });

  it('is not mixed with the next reply of its thread', async () => {
    const { tab, run } = await begin();
    run.drop().say('beta omega').end();
    const next = world.backend.ask('thread', { text: 'From the phone' }).say('Another');
    await shows(tab, [...WHOLE, 'user: From the phone', 'assistant: Another']);
    next.end();
    await agree(tab);
  });

  it('is taken over in the same turn after its run has died', async () => {
    const tab = await open();
    const run = world.backend.ask('thread', { text: 'Tell me' }).say('alpha ').say('beta ');
    await leaveDead(tab, 'alpha ');
    await tab.reload();
    const check = watch(tab);
    await until(() => tab.shown[1].includes('beta'));
    run.say('omega').end();
    await agree(tab);
    check();
    expect([tab.turnIds, world.backend.count('POST')]).to.eql([['dead'], 0]);
  });

  it('is interrupted, and not sent again, if the backend never got its question', async () => {
    const tab = await open();
    await leaveDead(tab, '');
    await tab.reload();
    await until(() => tab.state.turns[0].turn.finishReason === 'interrupted');
    await world.pull(tab);
    expect([tab.shown, world.backend.count('POST')]).to.eql([['user: Tell me'], 0]);
  });

  for (const isSavedInPart of [false, true]) {
    it(`is joined by two tabs that never saw it begin${isSavedInPart ? ', though part is saved' : ''}`, async () => {
      const run = world.backend.ask('thread', { text: 'Tell me' }).say('alpha ');
      if (isSavedInPart) run.save();
      const tabs = await Promise.all([open(), open()]);
      const checks = tabs.map(watch);
      await Promise.all(tabs.map((tab) => tab.becomes('streaming')));
      run.say('beta omega').end();
      for (const tab of tabs) await agree(tab);
      for (const check of checks) check();
      await until(() =>
        tabs.every(({ state }) => state.turns.length === 1 && state.turns[0].versions.length === 1),
      );
    });
  }

  it('that is joined while the history fails finds its question later', async () => {
    world.backend.seed('thread', 'Hi', 'Hello');
    const tab = await open();
    const run = world.backend.ask('thread', { text: 'Tell me' }).say('alpha ');
    world.backend.before = ({ line }) => line.startsWith('GET /threads') && 503;
    await world.pull(tab);
    await shows(tab, ['user: Hi', 'assistant: Hello', 'assistant: alpha ']);
    world.backend.before = () => {};
    run.drop().say('beta omega').end();
    await agree(tab);
  });

  it('is stopped at the backend by Stop, from a device that only joined it', async () => {
    world.backend.ask('thread', { text: 'Tell me' }).say('alpha ');
    const tab = await open();
    await tab.becomes('streaming');
    await tab.conversation.stop();
    expect([world.backend.running.size, tab.state.problem]).to.eql([0, undefined]);
    await agree(tab);
    expect(tab.state.turns.at(-1).turn.finishReason).to.equal('stopped');
  });

  it('is not stopped there by an unmount, or by a change of user', async () => {
    const { tab } = await begin();
    await tab.close();
    await tab.halt();
    expect([world.backend.count('POST /chat/'), world.backend.running.size]).to.eql([0, 1]);
  });

  it('says so if Stop does not reach the backend, and is not rejoined', async () => {
    const { tab } = await begin();
    world.backend.before = ({ line }) => line.endsWith('stop') && 404;
    await tab.conversation.stop();
    expect(tab.state.problem).to.eql({ code: 'not-stopped', detail: 'Out of order' });
    await world.pull(tab);
    expect(tab.state.turns.map(({ turn }) => turn.finishReason)).to.eql(['stopped']);
  });

  it('goes by the host’s URLs, with the thread’s id as one segment and fresh headers after a 401', async () => {
    const { origin } = world.backend;
    const tab = await open(
      {
        resume: `${origin}/own/{threadId}/stream`,
        stopUrl: `${origin}/own/{threadId}/stop`,
        headers: ({ refresh }) => ({ authorization: refresh ? 'new' : 'old' }),
      },
      { threadId: 'a/b?c', isFixed: true },
    );
    await tab.conversation.send('Tell me');
    const run = await world.backend.next();
    world.backend.before = ({ line, request }) =>
      line.includes('/own/') && request.headers.authorization === 'old' && 401;
    run.drop().say('alpha ');
    await shows(tab, ['user: Tell me', 'assistant: alpha ']);
    await tab.conversation.stop();
    expect(world.backend.log).to.include.members([
      'GET /own/a%2Fb%3Fc/stream',
      'POST /own/a%2Fb%3Fc/stop',
    ]);
    expect(world.backend.running.size).to.equal(0);
  });
});
