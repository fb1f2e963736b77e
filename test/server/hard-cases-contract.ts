import { expect } from 'chai';
import { begin, record, turn } from '../storage/store-contract.js';

export const AWKWARD_IDS = [
  ...['..', '.', '../x', '/etc/x', 'a\\b', 'index', 'Index', 'a', 'A', 'a.', 'a ', 'a.session'],
  ...['a.jsonl', 'a.files', 'con', 'NUL.txt', 'a:b', '\0', '\ud800', '\ud801', 'é', 'e\u0301'],
  ...['__proto__', "'; --", '%', 'x'.repeat(500), `${'x'.repeat(500)}y`],
];

/** What a store that serves many callers guarantees besides. */
export function hardCasesContract(createPair) {
  let a, b;
  beforeEach(async () => ([a, b] = await createPair()));

  it('keeps awkward ids apart', async () => {
    for (const id of AWKWARD_IDS) {
      await a.write('u', [begin(id), turn(id, id, null, 1), record(id, 'session', id, 1)]);
      await a.write(id, [record('', 'mine', id, 1, { local: true })]);
    }
    for (const id of AWKWARD_IDS) {
      const ref = { userId: 'u', threadId: id };
      expect(await b.readTurns(ref)).to.eql([turn(id, id, null, 1)]);
      expect(await b.readChildren(ref, [null])).to.eql([[id]]);
      expect((await b.readRecords(id, { prefix: 'mine' }))[0].payload.data.value).to.equal(id);
    }
    expect(await b.readRecords('u', { prefix: 'session' })).to.have.length(AWKWARD_IDS.length);
  });

  it('never lets a cursor pass a concurrent write', async () => {
    let isWriting = true;
    const writers = [a, b, a, b].map(async (entryStore, writer) => {
      await entryStore.write('u', [begin(`t${writer}`)]);
      for (let n = 0; n < 15; n++)
        await entryStore.write('u', [turn(`t${writer}`, `${n}`, null, n)]);
    });
    const written = Promise.all(writers).finally(() => (isWriting = false));
    const seen = [];
    for (let cursor = 0, isDone = false; !isDone;) {
      const wasWriting = isWriting;
      const page = await b.readChanges('u', cursor, 7);
      seen.push(...page.entries.map(({ threadId, id }) => `${threadId}/${id}`));
      cursor = page.cursor;
      isDone = !wasWriting && page.entries.length === 0;
    }
    await written;
    expect([seen.length, new Set(seen).size]).to.eql([64, 64]);
  });

  it('never gives a number twice, even after the newest thread is forgotten', async () => {
    await a.write('u', [begin('old'), begin('new'), turn('new', 'a', null, 1)]);
    const { cursor } = await a.readChanges('u', 0, 9);
    await a.forget('u', 'new');
    await b.write('u', [begin('next')]);
    expect((await b.readChanges('u', cursor, 9)).entries).to.eql([begin('next')]);
  });

  it('ends a branch that runs in a circle', async () => {
    await a.write('u', [begin('t'), turn('t', 'x', 'y', 1), turn('t', 'y', 'x', 2)]);
    expect(await a.readBranch({ userId: 'u', threadId: 't' }, 'y', Infinity)).to.have.length(2);
  });

  it('ends a page of changes before it grows huge', async () => {
    const payload = { data: {}, files: [new Blob([new Uint8Array(5 * 2 ** 20)], { type: 'a/b' })] };
    await a.write('u', [
      begin('t'),
      ...['a', 'b', 'c'].map((id) => turn('t', id, null, 1, { payload })),
    ]);
    const first = await a.readChanges('u', 0, 9);
    const second = await a.readChanges('u', first.cursor, 9);
    expect([first.entries.length, second.entries.length]).to.eql([3, 1]);
    expect(second.entries[0].payload.files[0]).to.include({ size: 5 * 2 ** 20, type: 'a/b' });
  });
}
