import { expect } from 'chai';
import { langGraphHistory } from '../../src/converters/langgraph-history.js';
import { listen } from '../server/support.js';
import { rejection, until } from '../support/builders.js';
import { historyAt } from './backend.js';
import { shows, useBackend } from './support.js';

const CHAT = ['user: Secret', 'assistant: Kept'];
const raise = (error) => Promise.reject(error);

describe('A backend that says “not yours”', () => {
  const world = useBackend();
  let deny, tab;
  const found = async () => {
    const { repository } = world.browser;
    const { threads } = await repository.getThreads('ann');
    return threads.length + (await repository.search('ann', 'Secret')).length;
  };
  const list = async () => (await tab.link.owner()).list({ page: 'newest' });

  beforeEach(async () => {
    deny = undefined;
    world.backend.seed('thread', 'Secret', 'Kept');
    const real = historyAt(world.backend.origin);
    const history = {
      list: (...args) => (deny ?? real.list)(...args),
      load: (...args) => (deny ?? real.load)(...args),
    };
    tab = await world.open({ history });
    await shows(tab, CHAT);
    expect(await found()).to.equal(2);
  });

  const WAYS = {
    'a thrown Response': (status) => raise(new Response(null, { status })),
    'a returned Response': (status) => new Response(null, { status }),
    'an error’s status': (status) => raise(Object.assign(new Error('No'), { status })),
    'an error’s response': (status) => raise({ response: { status } }),
    'an error’s words': (status) => raise(new Error(`HTTP ${status}`)),
  };
  for (const [way, refuse] of Object.entries(WAYS)) {
    it(`by ${way} takes the chat out of sight, which a 500 does not`, async () => {
      deny = () => refuse(500);
      await world.pull(tab);
      expect([tab.shown, tab.state.problem.code]).to.eql([CHAT, 'history']);
      for (const status of [401, 403, 404]) {
        deny = () => refuse(status);
        await world.pull(tab);
        await shows(tab, []);
        expect(await found()).to.equal(0);
        deny = undefined;
        await world.pull(tab);
        await shows(tab, CHAT);
      }
    });
  }

  it('in answer to `list` takes every chat out of sight', async () => {
    deny = () => new Response(null, { status: 401 });
    expect((await rejection(list())).detail).to.equal('HTTP 401');
    await shows(tab, []);
    expect(await found()).to.equal(0);
  });

  it('for a while destroys nothing that is unsent', async () => {
    world.backend.before = ({ line }) => line.startsWith('POST') && 401;
    const ask = async (words) => {
      await tab.conversation.send(words);
      await until(() => tab.shown.includes(`user: ${words}`) && tab.state.status === 'error');
    };
    await ask('Failed');
    tab.draft.set('Half a thought', []);
    await tab.close();
    tab = await world.open({ history: tab.agent.history });
    await until(() => tab.draft.text);
    deny = () => new Response(null, { status: 401 });
    await world.pull(tab);
    await until(() => tab.shown.length === 0 && tab.draft.text === '');
    expect(await found()).to.equal(0);
    const [{ turns, drafts }] = await world.browser.repository.getUnsynced('ann');
    expect([turns, drafts]).to.eql([1, 1]);
    await ask('Meanwhile');

    deny = undefined;
    await world.pull(tab);
    await tab.reload();
    await shows(tab, [...CHAT, 'user: Failed', 'user: Meanwhile']);
    await until(() => tab.draft.text === 'Half a thought');
  });

  it('of a chat that it has never had leaves the failed question in view', async () => {
    world.backend.before = ({ line }) => (line.startsWith('POST') ? 500 : 404);
    const other = await world.open({}, { threadId: 'new', isFixed: true });
    expect(other.state.problem).to.equal(undefined);
    await other.conversation.send('First');
    await other.becomes('error');
    await world.pull(other);
    expect(other.shown).to.eql(['user: First']);
  });

  for (const status of [401, 403, 404]) {
    it(`with ${status} is understood by langGraphHistory`, async () => {
      const { url, close } = await listen((_, response) => response.writeHead(status).end());
      deny = langGraphHistory({ endpoint: url }).load;
      await world.pull(tab).finally(close);
      await shows(tab, []);
      expect(await found()).to.equal(0);
    });
  }
});
