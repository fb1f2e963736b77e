import { expect } from 'chai';
import { Browser } from '../conversation/tabs.js';
import { row } from './backend.js';
import { FIXED } from './support.js';

/** An odd size cuts every other page in the middle of an exchange. */
const PAGE = 31;

/** How many turns and records are read from the cache to check and scroll back through a thread, twice. */
export async function countReads(length) {
  const rows = Array.from({ length }, (_, n) => row(n % 2 ? 'assistant' : 'user', `m${n}`, `${n}`));
  const load = (_, { cursor: end = length }) => {
    const start = Math.max(0, end - PAGE);
    return { messages: rows.slice(start, end), cursor: start || undefined };
  };
  const browser = new Browser();
  try {
    const tab = await browser.open({ history: { list: () => ({ threads: [] }), load } }, FIXED);
    const { entryStore } = tab.workspace.site;
    let reads = 0;
    for (const name of ['readBranch', 'readTurns', 'readRecords']) {
      const read = entryStore[name].bind(entryStore);
      entryStore[name] = (...args) => read(...args).then((all) => ((reads += all.length), all));
    }
    const scroll = async () => {
      reads = 0;
      await (await tab.conversation.opened).pulls.newest();
      while (tab.state.hasOlder) await tab.conversation.loadOlder();
      expect([tab.shown[0], tab.state.problem]).to.eql(['user: m0', undefined]);
      return reads;
    };
    const first = await scroll();
    await tab.show(FIXED);
    return { first, again: await scroll() };
  } finally {
    await browser.close();
  }
}
