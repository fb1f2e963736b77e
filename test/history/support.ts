import { expect } from 'chai';
import { useBrowser } from '../conversation/tabs.js';
import { until } from '../support/builders.js';
import { Backend, historyAt } from './backend.js';

export const FIXED = { threadId: 'thread', isFixed: true };

/** Waits until a tab shows just these lines. */
export async function shows(tab, expected) {
  const wanted = () => (typeof expected === 'function' ? expected() : expected);
  const isShown = () => JSON.stringify(tab.shown) === JSON.stringify(wanted());
  await until(isShown, 5000).catch(() => expect(tab.shown).to.eql(wanted()));
}

/** Call in a `describe`. Gives each test a backend, and a browser whose tabs use it. */
export function useBackend(defaults = {}) {
  const browser = useBrowser();
  const world = {
    browser,
    backend: undefined,
    agent: (more = {}) => ({
      client: undefined,
      endpoint: `${world.backend.origin}/chat`,
      protocol: 'ai-sdk',
      maxRetries: 0,
      history: historyAt(world.backend.origin),
      ...defaults,
      ...more,
    }),
    open: (more = {}, choice = FIXED) => browser.open(world.agent(more), choice),
    pull: async (tab) => (await tab.conversation.opened).pulls.newest(),
    /** The screen and the backend's rows are the same, ids included. */
    async agree(tab) {
      const ids = (messages) => JSON.stringify(messages.map(({ id, metadata }) => [id, metadata]));
      const shown = () => tab.state.turns.flatMap(({ turn }) => [...turn.input, ...turn.output]);
      const { backend } = world;
      await shows(tab, () => backend.linesOf(tab.conversation.threadId));
      await until(() => ids(shown()) === ids(backend.rowsOf(tab.conversation.threadId)));
    },
    async exchange(tab, asked, answer) {
      await tab.conversation.send(asked);
      (await world.backend.next()).say(answer).end();
      await world.agree(tab);
    },
  };
  beforeEach(async () => void (world.backend = await Backend.start()));
  afterEach(() => world.backend.close());
  return world;
}
