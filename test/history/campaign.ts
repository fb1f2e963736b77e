// One seeded schedule of faults against a backend that owns its thread, in a real browser.
import { setTimeout as pause } from 'node:timers/promises';
import { expect } from 'chai';
import { textOf } from '../../src/model/content.js';
import { stopWorkers } from '../e2e/support/faults.js';
import { ownBackendPage, serveBackend } from '../e2e/support/own-backend.js';
import { Shell } from '../e2e/support/shell.js';
import { startSite } from '../e2e/support/site.js';
import { createRandom } from '../simulation/random.js';
import { until } from '../support/builders.js';

const THREAD = 'thread';
const STEPS = 8;
/** Every word that is asked or answered has this form, and comes once. */
const WORD = /[qw]\d+x/g;

const ACTIONS = {
  async ask({ tab, asked, nextWord }) {
    const word = nextWord('q');
    const isSent = await tab.run((chat, word) => chat.send(word).catch(() => false), word);
    if (isSent) asked.push(word);
  },
  speak: ({ run, nextWord }) => run?.say(`${nextWord('w')} `),
  finish: ({ run, nextWord }) => run?.say(nextWord('w')).end(),
  drop: ({ run, random }) => run?.drop({ isClean: random.chance(0.3) }),
  saveInPart: ({ run }) => run?.save(),
  reload: ({ tab }) => tab.reload(),
  stopWorker: ({ tab }) => stopWorkers(tab),
  askElsewhere: ({ backend, nextWord }) => backend.ask(THREAD, { text: nextWord('q') }),
  removeOldest: ({ backend }) => backend.rowsOf(THREAD).splice(0, 2),
};
const AT_REST = 'ask ask ask ask ask askElsewhere removeOldest reload stopWorker'.split(' ');
const MID_REPLY = 'speak speak finish finish drop drop reload stopWorker saveInPart ask'.split(' ');

/** Rejects if an invariant breaks. Gives how often each thing happened. */
export async function playSchedule(browser, seed) {
  const random = createRandom(seed);
  const site = await startSite({ '/': ownBackendPage(`thread-id="${THREAD}"`) });
  const backend = Object.assign(serveBackend(site), { keepsIds: random.chance(0.5) });
  const counts = {};
  const count = (name) => (counts[name] = (counts[name] ?? 0) + 1);
  const tabs = [];
  const errors = [];
  let words = 0;
  const nextWord = (kind) => `${kind}${++words}x`;
  const asked = [];
  const removed = [];
  const loadFaults = createRandom(~seed);
  backend.seed(THREAD, ...Array.from({ length: 4 }, (_, at) => nextWord('qw'[at % 2])));
  // A question from a tab may arrive late, beside one from elsewhere. Neither reply may be left open.
  const ask = backend.ask.bind(backend);
  backend.ask = (...args) => (backend.running.get(THREAD)?.say(nextWord('w')).end(), ask(...args));
  backend.before = async ({ line }) => {
    if (!line.startsWith('GET /threads')) return undefined;
    if (loadFaults.chance(0.25)) await pause(loadFaults.below(800), count('slow load'));
    return loadFaults.chance(0.2) && count('failed load') && 503;
  };
  try {
    for (let index = 0; index < 2; index++) {
      const page = await browser.newPage();
      page.on('pageerror', ({ message }) => errors.push(message));
      tabs.push(await new Shell(page).goto(site.origin));
    }
    for (let step = 0; step < STEPS; step++) {
      const run = backend.running.get(THREAD);
      const name = step === 0 ? 'ask' : random.pick(run ? MID_REPLY : AT_REST);
      const tab = random.pick(tabs);
      count(name);
      await tab.page.bringToFront();
      const outcome = await ACTIONS[name]({ tab, run, backend, random, asked, nextWord });
      if (name === 'removeOldest') removed.push(textOf(outcome));
      await pause(random.pick([0, 20, 100, 300]));
      for (const each of tabs) {
        const shown = (await each.text()).match(WORD) ?? [];
        expect(shown, `after ${name}, a word shows twice`).to.eql([...new Set(shown)]);
      }
    }
    backend.before = () => undefined;
    backend.onRun = (run) => setImmediate(() => run.say(nextWord('w')).end());
    backend.running.get(THREAD)?.say(nextWord('w')).end();
    await expectAgreement(tabs, backend, asked, removed.join());
    expect(errors, 'uncaught errors').to.eql([]);
    return counts;
  } finally {
    await Promise.allSettled(tabs.map(({ page }) => page.close()));
    site.close();
  }
}

async function expectAgreement(tabs, backend, asked, removed) {
  const received = () =>
    backend.runs.flatMap(({ body }) => body.messages?.at(-1).parts[0].text ?? []);
  for (const tab of tabs) {
    await tab.page.bringToFront();
    // As when the visitor looks at the tab again.
    await tab.run((chat) => chat.syncNow());
    const rows = () => backend.linesOf(THREAD).join().match(WORD) ?? [];
    // A question whose worker died before it left stays on screen, with Retry.
    const unsent = () => asked.filter((word) => !received().includes(word));
    const screen = async () => {
      const shown = (await tab.text()).match(WORD) ?? [];
      return {
        rows: shown.filter((word) => !unsent().includes(word)),
        unsent: shown.filter((word) => unsent().includes(word)),
        isAtRest: await tab.run(
          ({ status, conversation }) => status !== 'streaming' && !conversation.state.problem,
        ),
      };
    };
    const wanted = () => ({ rows: rows(), unsent: unsent(), isAtRest: true });
    const agrees = async () => JSON.stringify(await screen()) === JSON.stringify(wanted());
    await until(agrees).catch(async () =>
      expect(await screen(), `removed: ${removed}`).to.eql(wanted()),
    );
  }
  expect(received(), 'a question was posted twice').to.eql([...new Set(received())]);
}
