import { expect } from 'chai';
import fc from 'fast-check';
import { TurnFeed } from '../../src/agent/turn-feed.js';
import { hearLive, restoreLive } from '../../src/storage/live-turn.js';
import { plainCopy } from '../../src/storage/codec.js';
import { reduceTurn } from '../../src/transcript/reducer.js';
import { pushJoined } from '../../src/transcript/batch.js';
import { toTurns } from '../../src/transcript/turns.js';
import { toUpdates } from '../../src/transcript/updates.js';
import { question, text } from '../support/builders.js';

const id = fc.constantFrom('a', 'b', 'c');
const words = fc.string({ maxLength: 3 });
const some = (fields, ...requiredKeys) =>
  fc.record(fields, { requiredKeys, noNullPrototype: true });
const part = fc.oneof(
  {
    weight: 4,
    arbitrary: some(
      { type: fc.constantFrom('text', 'reasoning'), text: words, id, echo: some({ x: id, y: id }) },
      'type',
      'text',
    ),
  },
  some(
    {
      type: fc.constant('tool-call'),
      callId: id,
      name: id,
      arguments: words,
      incomplete: fc.boolean(),
    },
    'type',
    'callId',
  ),
  some({ type: fc.constant('tool-result'), callId: id, result: words }, 'type', 'callId'),
  some({ type: fc.constant('custom'), id, name: id, data: words }, 'type'),
);
const update = fc.oneof(
  {
    weight: 4,
    arbitrary: some({ contents: fc.array(part, { maxLength: 3 }), messageId: id }, 'contents'),
  },
  some(
    {
      contents: fc.array(part, { maxLength: 1 }),
      retract: fc.array(id),
      conversationId: id,
      usage: some({ inputTokens: fc.nat(), outputTokens: fc.nat() }),
    },
    'contents',
  ),
);
const updates = fc.array(update, { maxLength: 25 });
const opened = { id: 't', parentId: null, at: 0, input: [question('Q', 'q')], output: [] };
const holds = (property) => fc.assert(property, { seed: 2026, numRuns: 600 });

describe('the reducer', () => {
  it('joins text, replaces a call, and retracts', () => {
    const call = { type: 'tool-call', callId: 'c', name: 'f', arguments: { a: 1 } };
    const { output } = [
      { contents: [text('He'), text('llo'), { ...call, arguments: {}, incomplete: true }] },
      { contents: [{ ...text('Wrong'), id: 'w' }, call] },
      { contents: [], retract: ['w'] },
    ].reduce(reduceTurn, opened);
    expect(output).to.eql([{ role: 'assistant', contents: [text('Hello'), call] }]);
  });

  it('looks at a part no more often in a reply of many calls than in one of few', () => {
    const countLooks = (calls) => {
      let looks = 0;
      const watched = (part) => new Proxy(part, { get: (_, key) => (looks++, part[key]) });
      let turn = opened;
      for (let n = 0; n < calls; n++) {
        for (const type of ['tool-call', 'tool-result'])
          turn = reduceTurn(turn, { contents: [watched({ type, callId: `c${n}` })] });
        turn = reduceTurn(turn, { contents: [text('And ')] });
      }
      expect(turn.output[0].contents).to.have.length(3 * calls);
      return looks;
    };
    expect(countLooks(200)).to.be.at.most(10 * countLooks(20));
  });

  it('goes on from an earlier turn as if nothing had been added to that since', () =>
    holds(
      fc.property(updates, updates, updates, (shared, one, other) => {
        const fork = shared.reduce(reduceTurn, opened);
        const copy = structuredClone(fork);
        one.reduce(reduceTurn, fork);
        expect(other.reduce(reduceTurn, fork)).to.eql(other.reduce(reduceTurn, copy));
      }),
    ));

  it('gives the same turn live as from a journal, wherever its batches were cut', () =>
    holds(
      fc.property(updates, fc.infiniteStream(fc.boolean()), (all, cuts) => {
        const batches = [[]];
        for (const each of all) {
          if (cuts.next().value) batches.push([]);
          pushJoined(batches.at(-1), each);
        }
        const journaled = batches.flatMap((batch) => plainCopy({ updates: batch }).updates);
        expect(journaled.reduce(reduceTurn, opened)).to.eql(all.reduce(reduceTurn, opened));
      }),
    ));

  it('gives the same turn live as restored', () =>
    holds(
      fc.property(updates, (all) => {
        const live = { ...all.reduce(reduceTurn, opened), finishReason: 'stop' };
        expect(toTurns(toUpdates(plainCopy(live)), () => 't')).to.eql([live]);
      }),
    ));

  it('gives the same turn to a watcher that joins at any point', () =>
    holds(
      fc.property(updates, fc.nat(25), fc.nat(25), (all, joinAt, journaledTo) => {
        const [listeners, pending] = [[], []];
        const store = {
          post: (notice) => pending.push(notice),
          listen: (listener) => (listeners.push(listener), () => {}),
        };
        const deliver = () => {
          for (let notice; (notice = pending.shift());)
            listeners.forEach((listener) => listener(notice));
        };
        let turn = opened;
        const feed = new TurnFeed(store, () => turn);
        let live = {};
        const show = (next) => {
          if (next.isBehind && !live.isBehind) store.post({ type: 'catch-up' });
          live = next;
        };
        const write = (some) => {
          for (const each of some) {
            turn = reduceTurn(turn, each);
            feed.add(each);
            deliver();
          }
        };
        write(all.slice(0, joinAt));
        store.listen((notice) => show(hearLive(live, notice)));
        show(
          restoreLive(live, all.slice(0, Math.min(joinAt, journaledTo)).reduce(reduceTurn, opened)),
        );
        write(all.slice(joinAt));
        feed.close();
        deliver();
        expect(live.turn).to.eql(turn);
      }),
    ));
});
