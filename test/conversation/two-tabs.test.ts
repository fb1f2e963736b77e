import { expect } from 'chai';
import fc from 'fast-check';
import { textOf } from '../../src/model/content.js';
import { question, text, until } from '../support/builders.js';
import { Browser, say } from './tabs.js';

const command = fc.record({
  tab: fc.nat(1),
  kind: fc.constantFrom('append', 'append', 'send', 'send', 'write', 'stop', 'read'),
  /** How many turns of the event loop pass before it is given. */
  delay: fc.constantFrom(0, 0, 0, 1, 3),
});

const tick = () => new Promise((resolve) => setImmediate(resolve));

const echo = {
  async *stream({ messages }) {
    await tick();
    yield { contents: [text(`re ${textOf(messages.slice(-1))}`)] };
  },
};

const accepted = (outcome) =>
  outcome.then(
    () => true,
    (error) => (expect(error.code, error.stack).to.equal('busy'), false),
  );

const wordsOf = (messages) => messages.map((message) => textOf([message])).filter(Boolean);

/** Gives a command at once. Resolves with whether its words are to be in the thread. */
function give({ conversation, writer }, { kind, words }) {
  if (kind === 'append') return conversation.appendMessages([say(words)]).then(() => true);
  if (kind === 'send') return accepted(conversation.send(words));
  if (kind === 'stop') return conversation.stop();
  if (kind === 'read') return conversation.getMessageHistory().then(wordsOf);
  const opened = accepted(writer.open(conversation.writable, question(words)));
  const rest = [writer.append({ contents: [text(`re ${words}`)] }), writer.complete()];
  return Promise.allSettled(rest).then(() => opened);
}

/**
 * The model: a thread is one list. Each tab's accepted commands are in it once and in their order,
 * except that what is not itself a send may pass a send that waits in the queue. A reply comes straight after its question, and a reading is the list up to some point after the
 * messages that its tab had appended.
 */
function compare(thread, given) {
  const asked = thread.filter((words) => !words.startsWith('re '));
  const kept = given.filter(({ outcome }) => outcome === true);
  expect(asked).to.have.members(kept.map(({ words }) => words));
  for (const tab of [0, 1]) {
    const own = kept.filter((each) => each.tab === tab);
    for (const [index, earlier] of own.entries()) {
      const bound = own
        .slice(index + 1)
        .filter(({ kind }) => kind === 'send' || earlier.kind !== 'send');
      for (const later of bound)
        expect(asked.indexOf(earlier.words), later.words).to.be.below(asked.indexOf(later.words));
    }
  }
  const mayBeStopped = given.some(({ kind }) => kind === 'stop');
  for (const { kind, words } of kept.filter(({ kind }) => kind !== 'append')) {
    const reply = thread.indexOf(`re ${words}`);
    if (reply >= 0 || !mayBeStopped) expect(reply, kind).to.equal(thread.indexOf(words) + 1);
  }
  for (const [index, { kind, tab, outcome }] of given.entries()) {
    if (kind !== 'read') continue;
    expect(outcome).to.eql(thread.slice(0, outcome.length));
    const before = given
      .slice(0, index)
      .filter((each) => each.tab === tab && each.kind === 'append');
    expect(outcome).to.include.members(before.map(({ words }) => words));
  }
}

describe('Random commands from two tabs, none of them awaited', () => {
  it('end as one thread that a simple model allows', () =>
    fc.assert(
      fc.asyncProperty(
        fc.array(command, { minLength: 2, maxLength: 14, size: 'max' }),
        async (commands) => {
          const browser = new Browser();
          const tabs = [await browser.open({ client: echo }), await browser.open({ client: echo })];
          const given = commands.map((each, index) => ({ ...each, words: `${each.kind}${index}` }));
          const outcomes = [];
          for (const each of given) {
            for (let count = 0; count < each.delay; count++) await tick();
            outcomes.push(give(tabs[each.tab], each).then((outcome) => (each.outcome = outcome)));
          }
          try {
            await Promise.all(outcomes);
            await until(() => tabs.every(({ state }) => state.queued.length === 0));
            // It waits for any reply that is under way.
            await tabs[0].conversation.appendMessages([say('end')]);
            await until(() => tabs.every((tab) => tab.shown.at(-1) === 'assistant: end'));
            const { turns } = await browser.repository.getThread('ann', 'thread');
            const thread = wordsOf(await tabs[1].conversation.getMessageHistory());
            compare(thread.slice(0, -1), given);
            for (const { state } of tabs) {
              expect([state.status, state.problem, state.turns.length]).to.eql([
                'idle',
                undefined,
                turns.length,
              ]);
            }
          } finally {
            await browser.close();
          }
        },
      ),
      { seed: 2026, numRuns: 60 * Number(process.env.THREADKEEP_EFFORT ?? 1) },
    ));
});
