import { expect } from 'chai';
import { fitBudget, toRequestMessages } from '../../src/agent/history.js';
import { contentsOf, textOf } from '../../src/model/content.js';
import { createId } from '../../src/model/ids.js';
import { refusedFiles } from '../../src/transcript/refused-files.js';
import { text } from '../support/builders.js';

const file = (name, size = 10) => ({
  type: 'data',
  name,
  blob: new Blob([new Uint8Array(size)], { type: 'image/png' }),
});
const turn = (files, outcome = {}) => ({
  id: createId(),
  parentId: null,
  at: 0,
  input: [{ role: 'user', contents: [text('Look'), ...files] }],
  output: [],
  ...outcome,
});
const output = [{ role: 'assistant', contents: [text('Seen')] }];
const answered = (...names) =>
  turn(
    names.map((name) => file(name)),
    { output, finishReason: 'stop' },
  );
const failed =
  (code, detail?) =>
  (...names) =>
    turn(
      names.map((name) => file(name)),
      { finishReason: 'error', error: { code, detail } },
    );
const refused = failed('refused', 'No');
const next = async (branch, ...files) =>
  toRequestMessages(await fitBudget(branch.toReversed(), turn(files), 1e6));
const namesOf = (files) => files.map(({ name }) => name).join('');

describe('the request that follows a refusal', () => {
  const page = (status) => failed('bad-response', `It was a web page (HTTP ${status}).`);
  const fiveMore = Array.from({ length: 5 }, () => answered());
  for (const [what, branch, sent, leftOut] of [
    ['a file refused with 400', [refused('a')], '', 'a'],
    [
      'a file that a server lacks the means for',
      [failed('server-error', 'Unknown part type: file')('a')],
      '',
      'a',
    ],
    ['a file refused with 413', [failed('too-large')('a')], '', 'a'],
    ['a web server’s own 413 page', [page(413)('a')], '', 'a'],
    ['several files refused together', [refused('a', 'b')], '', 'ab'],
    ['a good file, then a bad one', [answered('a'), refused('b')], 'a', 'b'],
    ['two bad files in a row', [answered('a'), refused('b'), refused('c')], 'a', 'bc'],
    ['an answer since the refusal', [refused('a'), answered('b'), answered()], 'b', 'a'],
    ['a file first refused with a later question', [failed('network')('a'), refused()], '', 'a'],
    ['a refusal that has another cause', [answered('a'), refused()], 'a', ''],
    ['two such refusals', [answered('a'), refused(), refused()], '', 'a'],
    [
      'a model that no longer takes images',
      [answered('a'), failed('refused', 'No images')()],
      '',
      'a',
    ],
    ['a history that has grown too large', [answered('a'), failed('too-large')()], '', 'a'],
    ['a refusal long after the file', [answered('a'), ...fiveMore, page(413)()], '', 'a'],
    ['many answers since the refusal', [refused('a'), ...fiveMore, ...fiveMore], '', 'a'],
    [
      'faults that pass',
      [failed('server-error')('a'), failed('rate-limited')('b'), page(502)('c')],
      'abc',
      '',
    ],
    ['a reply that passed a limit', [{ ...failed('too-large')('a'), output }], 'a', ''],
  ]) {
    it(`sends [${sent}] and leaves out [${leftOut}] after ${what}`, async () => {
      expect(namesOf(contentsOf(await next(branch), 'data'))).to.equal(sent);
      expect(namesOf([...refusedFiles(branch).values()].flat())).to.equal(leftOut);
    });
  }

  it('keeps the question’s text, and tells the model of the file', async () => {
    expect(textOf(await next([refused('a.png')]))).to.include('Look[a.png was attached here');
  });

  it('sends a refused file that is attached again', async () => {
    const first = refused('a');
    const [again] = contentsOf(first.input, 'data');
    expect(contentsOf(await next([first], again), 'data')).to.eql([again]);
  });

  it('does not let a refused file crowd out an earlier one', async () => {
    const heavy = { ...refused(), input: turn([file('b', 20 * 2 ** 20)]).input };
    expect(namesOf(contentsOf(await next([answered('a'), heavy]), 'data'))).to.equal('a');
  });
});
