import { expect } from 'chai';
import { messagesOf, NOT_LOADED } from '../../src/model/turn.js';
import { reconcile } from '../../src/owners/history/reconcile.js';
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

  it('does not take the answer to an earlier “q1” for that of one that failed', () => {
    for (const [said, code] of [
      ['', 'network'],
      ['', 'server-error'],
      ['Other', 'server-error'],
    ]) {
      const failed = withOwn(EMPTY, 'q1', said, { finishReason: 'error', error: { code } });
      const result = pull(failed, rows(1));
      expect(shown(result)).to.eql([...lines(rows(1)), ...shown(failed)]);
      expect(result.turns[1].error).to.eql({ code });
      // The backend may have saved the question before it failed.
      expect(pull(failed, rows(1).slice(0, 1)).turns.map(({ error }) => error)).to.eql([{ code }]);
      const [, answer] = rows(1);
      const byId = pull(failed, [row('user', 'q1', 'own-q1'), answer]);
      expect([shown(byId), byId.turns[0].finishReason]).to.eql([lines(rows(1)), 'stop']);
    }
  });

  it('goes by ids alone once the backend has been seen to keep them', () => {
    const sent = (cached) => ({ ...cached, sentIds: new Set([cached.turns.at(-1).id]) });
    const first = [row('user', 'q1', 'own-q1'), rows(1)[1]];
    const known = pull(sent(withOwn(EMPTY, 'q1', 'a1')), first);
    const lost = withOwn(known, 'q2', '', { finishReason: 'interrupted' });
    const result = pull(sent(lost), [...first, ...rows(2)]);
    expect(shown(result)).to.eql([...lines(rows(1, 2)), 'user: q2']);

    const again = withOwn(pull(EMPTY, rows(1)), 'q1', 'Anew', {
      parentId: null,
      input: [rows(1)[0]],
    });
    const saved = [rows(1)[0], row('assistant', 'Anew', 'b')];
    expect(pull(sent(again), saved).ledger).not.to.have.property('keepsIds');
  });

  describe('where the backend lacks what it has streamed,', () => {
    const sentIds = new Set(['own-q2']);
    const asked = (said, more?) => withOwn(pull(EMPTY, rows(1)), 'q2', said, more);
    /** The outcomes of loads at these times. */
    const pullsAt = (times, cached, messages, sent = sentIds) =>
      times.map((askedAt) => (cached = pull({ ...cached, sentIds: sent }, messages, { askedAt })));
    const lastLines = (results) => results.map((result) => shown(result).at(-1));

    it('lets withdrawn words go after two seconds, and asks again for thirty', () => {
      for (const finishReason of ['stop', 'interrupted']) {
        const cached = asked('a2 WITHDRAWN', { finishReason });
        const results = pullsAt([0, 1999, 2000, 29_999, 30_000], cached, rows(1, 2));
        expect(lastLines(results).map((line) => line.includes('WITHDRAWN'))).to.eql([
          true,
          true,
          false,
          false,
          false,
        ]);
        expect(results.map(({ isUnsettled }) => isUnsettled)).to.eql([
          true,
          true,
          true,
          true,
          finishReason !== 'stop',
        ]);
        expect(results[4].turns[1].finishReason).to.equal(finishReason);
      }
    });

    it('stops asking as soon as the rest has been saved', () => {
      const [waiting] = pullsAt([0], asked('a2'), rows(1));
      const [saved] = pullsAt([100], waiting, rows(1, 2));
      expect([saved.isUnsettled, saved.ledger]).to.eql([false, { leafId: 'own-q2', pending: [] }]);
    });

    it('lets a removed question or reply go, and sooner if the thread has gone on', () => {
      const after = (messages) => lastLines(pullsAt([0, 2000, 30_000], asked('a2'), messages));
      const [a1, q2, a2, , a3] = lines(rows(1, 2, 3)).slice(1);
      expect(after(rows(1))).to.eql([a2, a2, a1]);
      expect(after(rows(1, 2).slice(0, -1))).to.eql([a2, a2, q2]);
      expect(after(rows(1, 3))).to.eql([a2, a3, a3]);
    });

    it('never lets go of what failed, awaits a tool, or was not sent', () => {
      const kept = [
        [asked('a2', { finishReason: 'error' }), sentIds],
        [asked('a2', { finishReason: 'interrupted' }), sentIds],
        [asked('a2', { finishReason: 'tool-calls' }), sentIds, 'own-q2'],
        [asked('a2'), new Set()],
      ];
      for (const [first, sentIds, atWorkId] of kept) {
        let cached = first;
        for (const askedAt of [0, 1e9])
          cached = pull({ ...cached, sentIds, atWorkId }, rows(1, 3), { askedAt });
        expect(shown(cached)).to.eql(lines(rows(1, 3, 2)));
      }
    });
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

  it('follows the backend once it has gone on past an edit that it answered and did not keep', () => {
    const cached = pull(EMPTY, rows(1, 2));
    const edit = (more) =>
      withOwn(cached, 'Edited', 'Yes', { parentId: cached.turns[0].id, ...more });
    expect(shown(pull(edit(), rows(1, 2)))).to.include('user: Edited');
    expect(shown(pull(edit(), rows(1, 2, 3)))).to.eql(lines(rows(1, 2, 3)));
    expect(shown(pull(edit({ finishReason: 'error' }), rows(1, 2, 3)))).to.include('user: Edited');
  });

  it('holds a result once, where a question that passed a call over is at work', () => {
    const result = (id) => ({ role: 'tool', id, contents: [{ type: 'tool-result', callId: 'c' }] });
    const input = [result('ours'), row('user', 'q2', 'q2')];
    const cached = { ...withOwn(pull(EMPTY, rows(1)), 'q2', 'a2', { input }), atWorkId: 'own-q2' };
    const { turns } = pull(cached, [...rows(1), result('theirs'), ...rows(2)]);
    expect(messagesOf(turns).map(({ id }) => id)).to.eql(['q1', 'a1', 'ours', 'q2', 'own-a2']);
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
