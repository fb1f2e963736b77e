import { expect } from 'chai';
import { messagesOf } from '../../src/model/turn.js';
import { NOT_LOADED, reconcile } from '../../src/owners/history/reconcile.js';
import { createRandom } from '../simulation/random.js';
import { lines } from '../support/builders.js';
import { row } from './backend.js';

const EMPTY = { turns: [], ledger: { leafId: null, pending: [] } };

/** The backend's rows for some exchanges: `q1`, `a1`, `q2`, and so on. */
const rows = (...numbers) =>
  numbers.flatMap((n) => [row('user', `q${n}`, `q${n}`), row('assistant', `a${n}`, `a${n}`)]);

const pull = (cached, messages, page = {}) =>
  reconcile(cached, { messages, hasOlder: false, ...page }, 1000);

const shown = ({ turns }) => lines(messagesOf(turns));

/** Adds a turn that ran in this browser, whose messages have ids of their own. */
function withOwn({ turns, ledger }, asked, said, more = {}) {
  const turn = {
    ...{ id: `own-${asked}`, parentId: turns.at(-1)?.id ?? null, at: 2000 + turns.length },
    input: [row('user', asked, `own-${asked}`)],
    output: said ? [row('assistant', said, `own-${said}`)] : [],
    finishReason: 'stop',
    ...more,
  };
  return { turns: [...turns, turn], ledger };
}

describe('Reconciling a cached thread with its backend', () => {
  it('fills an empty cache, and changes no turn the second time', () => {
    const first = pull(EMPTY, rows(1, 2));
    expect(shown(first)).to.eql(lines(rows(1, 2)));
    expect(first.ledger).to.eql({ leafId: first.turns[1].id, pending: [] });
    expect(first.isUnsettled).to.equal(false);
    expect(pull(first, rows(1, 2)).turns).to.have.ordered.members(first.turns);
  });

  it('shows a turn that ran here once, with its own id and the backend’s message ids', () => {
    const { turns } = pull(withOwn(EMPTY, 'q1', 'a1'), rows(1));
    expect(turns.map(({ id }) => id)).to.eql(['own-q1']);
    expect(messagesOf(turns).map(({ id }) => id)).to.eql(['q1', 'a1']);
  });

  it('removes what the backend once had, and keeps what it has never had', () => {
    const cached = withOwn(pull(EMPTY, rows(1, 2)), 'Failed', '', { finishReason: 'error' });
    const result = pull(cached, rows(1, 3));
    expect(shown(result)).to.eql([...lines(rows(1, 3)), 'user: Failed']);
    expect([result.ledger.pending, result.isUnsettled]).to.eql([['own-Failed'], true]);
  });

  it('keeps a reply that the backend has yet to save, and asks again', () => {
    const result = pull(withOwn(EMPTY, 'q1', 'a1'), rows(1).slice(0, 1));
    expect([shown(result), result.isUnsettled]).to.eql([lines(rows(1)), true]);
  });

  it('makes an interrupted reply whole, and leaves a stopped one marked', () => {
    const reasonAfter = (finishReason) =>
      pull(withOwn(EMPTY, 'q1', 'a', { finishReason }), rows(1)).turns[0].finishReason;
    expect(['interrupted', 'stopped'].map(reasonAfter)).to.eql(['stop', 'stopped']);
  });

  it('leaves a turn alone while its calls are the page’s to run', () => {
    const cached = { ...withOwn(EMPTY, 'q1', 'a1'), atWorkId: 'own-q1' };
    expect(pull(cached, rows(1)).turns).to.have.ordered.members(cached.turns);
  });

  it('keeps an edit that the backend has not heard of beside what it replaces', () => {
    const cached = pull(EMPTY, rows(1, 2));
    const parentId = cached.turns[0].id;
    const result = pull(withOwn(cached, 'Edited', '', { parentId }), rows(1, 2));
    expect(result.turns.map((turn) => turn.parentId)).to.eql([null, parentId, parentId]);
    expect(result.isUnsettled).to.equal(true);
  });

  it('gives the backend’s state to the last turn alone', () => {
    const { turns } = pull(EMPTY, rows(1, 2), { state: { step: 2 } });
    expect(turns.map(({ state }) => state)).to.eql([undefined, { step: 2 }]);
  });

  it('gives nothing for an older page that does not join up', () => {
    const cached = pull(EMPTY, rows(3), { hasOlder: true });
    expect(cached.turns[0].parentId).to.equal(NOT_LOADED);
    expect(pull(cached, rows(1), { before: 'q2' })).to.equal(undefined);
  });

  it('makes one branch in the order of time, wherever the pages are cut', () => {
    const all = rows(1, 2, 3, 4, 5, 6);
    for (let seed = 0; seed < 200; seed++) {
      const random = createRandom(seed);
      let cached = EMPTY;
      for (let end = all.length, start; end > 0; end = start) {
        start = Math.max(0, end - 1 - random.below(5));
        cached = pull(cached, all.slice(start, end), { before: all[end]?.id, hasOlder: start > 0 });
        expect(shown(cached), `seed ${seed}`).to.eql(lines(all.slice(start)));
      }
      const { turns } = cached;
      expect(turns, `seed ${seed}`).to.have.length(6);
      for (const [index, { parentId, at }] of turns.entries()) {
        expect(parentId).to.equal(turns[index - 1]?.id ?? null);
        expect(at).to.be.above(turns[index - 1]?.at ?? -Infinity);
      }
    }
  });
});
