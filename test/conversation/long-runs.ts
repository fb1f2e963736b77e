import { textOf } from '../../src/model/content.js';
import { text, until } from '../support/builders.js';
import { Browser, call } from './tabs.js';

/** Gives the number of turns and records that are read while `work` runs in a new tab. */
async function countReads(agent, work) {
  const browser = new Browser();
  try {
    const tab = await browser.open(agent);
    const { entryStore } = tab.workspace.site;
    let reads = 0;
    for (const name of ['readBranch', 'readTurns', 'readRecords']) {
      const read = entryStore[name].bind(entryStore);
      entryStore[name] = (...args) => read(...args).then((all) => ((reads += all.length), all));
    }
    await work(tab);
    return reads;
  } finally {
    await browser.close();
  }
}

async function ask(tab, message, answer) {
  await tab.conversation.send(message);
  await until(() => textOf(tab.state.turns.at(-1)?.turn.output ?? []) === answer, 600_000);
  await tab.becomes('idle');
}

/** One question that leads to `count` tool calls, one after another. */
export function callTools(count, resultLength) {
  let calls = 0;
  const client = {
    async *stream() {
      yield { contents: [calls < count ? call('read', `c${calls++}`) : text('Done')] };
    },
  };
  const tools = [
    { name: 'read', execute: () => ({ page: `${calls} `.padEnd(resultLength, 'x') }) },
  ];
  return countReads({ client, tools, maxSteps: count + 1 }, (tab) => ask(tab, 'Go', 'Done'));
}

/** A conversation of `count` questions, each with a picture. */
export function sendPictures(count, bytes) {
  let answers = 0;
  const client = {
    async *stream() {
      yield { contents: [text(`Answer ${answers++}`)] };
    },
  };
  return countReads({ client }, async (tab) => {
    for (let n = 0; n < count; n++) {
      const blob = new Blob([new Uint8Array(bytes)], { type: 'image/png' });
      await ask(
        tab,
        [text('What is this?'), { type: 'data', blob, name: `${n}.png` }],
        `Answer ${n}`,
      );
    }
  });
}
