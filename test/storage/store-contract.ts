import { expect } from 'chai';
import { createId } from '../../src/model/ids.js';
import { rejection } from '../support/builders.js';

const envelope = (threadId, epoch = 0) => ({ version: 1, threadId, epoch });

export const begin = (threadId, fields = {}) => ({
  ...envelope(threadId),
  kind: 'thread',
  agentId: 'agent',
  channel: 'web_chat',
  createdAt: 1,
  encrypted: false,
  ...fields,
});

export const turn = (threadId, id, parentId, at, fields = {}) => ({
  ...envelope(threadId),
  kind: 'turn',
  id,
  parentId,
  at,
  payload: { data: { text: id } },
  ...fields,
});

export const record = (threadId, name, value, at, fields = {}) => ({
  ...envelope(threadId),
  kind: 'record',
  name,
  at,
  payload: { data: { value } },
  ...fields,
});

export const tombstone = (threadId, epoch = 1) => ({
  ...envelope(threadId, epoch),
  kind: 'tombstone',
});

/** What every `Backend` guarantees. */
export function storeContract(createStore) {
  let entryStore, userId, ref;
  const write = (...writes) => entryStore.write(userId, writes);
  const ids = (turns) => turns.map(({ id }) => id);
  const values = async (query) =>
    (await entryStore.readRecords(userId, query)).map(({ payload }) => payload.data.value);

  beforeEach(async () => {
    entryStore = await createStore();
    userId = createId();
    ref = { userId, threadId: 't' };
  });

  it('reads the records under several prefixes as it does those under each', async () => {
    const names = ['a/1', 'a/2', 'b', 'c/1'];
    await write(begin('t'), begin('other'), record('other', 'a/3', 0, 2));
    await write(...names.map((name) => record('t', name, name, 2)));
    const prefixes = ['a/', 'c/', 'none'];
    const apart = prefixes.map((prefix) => entryStore.readRecords(userId, { ...ref, prefix }));
    const found = (await Promise.all(apart)).flat();
    expect(found.map(({ name }) => name)).to.eql(['a/1', 'a/2', 'c/1']);
    if (entryStore.readRecordsUnder)
      expect(await entryStore.readRecordsUnder(ref, prefixes)).to.eql(found);
  });

  it('reads a page of one branch, and the children at each fork', async () => {
    await write(begin('t'), turn('t', 'a', null, 2), turn('t', 'b', 'a', 3));
    await write(turn('t', 'z', 'a', 4), turn('t', 'c', 'b', 5));
    expect(ids(await entryStore.readBranch(ref, 'c', Infinity))).to.eql(['a', 'b', 'c']);
    expect(ids(await entryStore.readBranch(ref, 'c', 2))).to.eql(['b', 'c']);
    expect(await entryStore.readBranch(ref, 'z', 1)).to.eql([turn('t', 'z', 'a', 4)]);
    expect(await entryStore.readBranch(ref, 'missing', 5)).to.eql([]);
    expect(await entryStore.readChildren(ref, [null, 'a', 'c'])).to.eql([['a'], ['b', 'z'], []]);
    expect(ids(await entryStore.readTurns(ref))).to.eql(['a', 'b', 'z', 'c']);
    expect(await entryStore.readThread(ref)).to.include({ headId: 'c', updatedAt: 5 });
  });

  it('keeps a long branch apart from what was written between its turns, under the same ids', async () => {
    const chain = (threadId) =>
      Array.from({ length: 60 }, (_, at) =>
        turn(threadId, `n${at}`, at === 0 ? null : `n${at - 1}`, at + 2),
      );
    const [ours, theirs] = [chain('t'), chain('other')];
    const versions = ours.map((each) => ({ ...each, id: `version-of-${each.id}` }));
    await write(begin('t'), begin('other'));
    await write(...ours.flatMap((each, index) => [theirs[index], each, versions[index]]));
    for (const limit of [2, 51, Infinity])
      expect(await entryStore.readBranch(ref, 'n59', limit)).to.eql(ours.slice(-limit));
  });

  it('never changes a turn', async () => {
    await write(begin('t'), turn('t', 'a', null, 2));
    await write(turn('t', 'a', null, 9, { payload: { data: 'other' } }));
    expect(await entryStore.readTurns(ref)).to.eql([turn('t', 'a', null, 2)]);
  });

  it('applies all of a write or none', async () => {
    const error = await rejection(write(begin('t'), turn('unbegun', 'a', null, 2)));
    expect(error.code).to.equal('invalid');
    expect(await entryStore.readThread(ref)).to.equal(undefined);
  });

  it('returns files byte for byte, and any text as it was', async () => {
    const bytes = Uint8Array.from({ length: 70_000 }, (_, index) => index * 7);
    const data = { text: 'nul \0, lone \ud800, line \u2028\n' };
    const payload = { data, files: [new Blob([bytes])], keyId: 'k' };
    await write(begin('t'), turn('t', 'a', null, 2, { payload }));
    const [stored] = await entryStore.readTurns(ref);
    expect(stored.payload.data).to.eql(data);
    expect(new Uint8Array(await stored.payload.files[0].arrayBuffer())).to.eql(bytes);
    expect(await entryStore.readThread(ref)).to.include({ encrypted: true });
  });

  it('lists threads newest first, by page and by agent', async () => {
    await write(begin('a'), begin('b'), begin('c', { agentId: 'other' }), turn('a', 'x', null, 9));
    const list = async (query) =>
      (await entryStore.listThreads(userId, query)).map(({ threadId }) => threadId);
    expect(await list({ limit: 2 })).to.eql(['a', 'c']);
    expect(await list({ limit: 2, after: { updatedAt: 1, threadId: 'c' } })).to.eql(['b']);
    expect(await list({ limit: 9, agentId: 'agent' })).to.eql(['a', 'b']);
  });

  it('keeps the latest record, whatever the order of arrival', async () => {
    await write(begin('t'), record('t', 'title', 'new', 5), record('t', 'title', 'old', 4));
    await write(record('t', 'tie', 'b', 1), record('t', 'tie', 'a', 1));
    expect(await values({ threadId: 't', prefix: 'ti' })).to.eql(['b', 'new']);
  });

  it('keeps local records out of the changes, and erases only those', async () => {
    const local = { local: true };
    await write(begin('t'), record('t', 'a/synced', 0, 1));
    await write(record('t', 'a/2', 2, 9, local), record('u', 'a/1', 1, 9, local));
    await write(record('t', 'a/2', 3, 1, local), record('', 'mine', 4, 1, local));
    expect(await values({ prefix: 'a/' })).to.eql([1, 3, 0]);
    expect(await values({ threadId: '', prefix: '' })).to.eql([4]);
    expect((await entryStore.readChanges(userId, 0, 9)).entries).to.have.length(2);
    await write({ kind: 'erase', threadId: 't', prefix: 'a/' });
    expect(await values({ prefix: 'a/' })).to.eql([1, 0]);
  });

  it('finds all that has a prefix, whatever character follows, and no more', async () => {
    const names = ['a.', 'a/', 'a/\uffff', 'a/\uffffz', 'a0', '\uffffz'];
    await write(begin('t'), turn('t', '\uffffz', null, 2));
    await write(...names.map((name) => record('t', name, name, 1)));
    for (const threadId of ['t', undefined]) {
      expect(await values({ threadId, prefix: 'a/' })).to.eql(names.slice(1, 4));
      expect(await values({ threadId, prefix: 'a/\uffff' })).to.eql(names.slice(2, 4));
      expect(await values({ threadId, prefix: '' })).to.eql(names);
    }
    expect(ids(await entryStore.readTurns(ref))).to.eql(['\uffffz']);
  });

  it('lists changes since a cursor, once each', async () => {
    await write(begin('t'), turn('t', 'a', null, 2), record('t', 'title', 'one', 1));
    const first = await entryStore.readChanges(userId, 0, 2);
    expect(first.entries).to.eql([begin('t'), turn('t', 'a', null, 2)]);
    await write(turn('t', 'a', null, 2), record('t', 'title', 'two', 2));
    const second = await entryStore.readChanges(userId, first.cursor, 9);
    expect(second.entries).to.eql([record('t', 'title', 'two', 2)]);
    expect(await entryStore.readChanges(userId, second.cursor, 9)).to.eql({
      ...second,
      entries: [],
    });
  });

  it('lets a tombstone win over whatever comes before or after', async () => {
    const entries = [begin('t'), turn('t', 'a', null, 2), record('t', 'x', 1, 1, { local: true })];
    await write(...entries, tombstone('t'));
    await write(...entries);
    expect(await entryStore.readThread(ref)).to.include({ buried: true, epoch: 1 });
    expect(await entryStore.listThreads(userId, { limit: 9 })).to.eql([]);
    expect(await values({ prefix: '' })).to.eql([]);
    expect((await entryStore.readChanges(userId, 0, 9)).entries).to.eql([tombstone('t')]);
  });

  it('starts a deleted thread afresh in its next epoch', async () => {
    await write(begin('t'), turn('t', 'old', null, 2));
    await write(begin('t', { epoch: 1 }), turn('t', 'new', null, 3, { epoch: 1 }), tombstone('t'));
    expect(ids(await entryStore.readTurns(ref))).to.eql(['new']);
  });

  it('keeps users apart, and forgets without a trace', async () => {
    const other = `${userId}x`;
    await write(begin('t'), begin('u'), turn('t', 'a', null, 2));
    expect(await entryStore.readThread({ userId: other, threadId: 't' })).to.equal(undefined);
    await entryStore.write(other, [begin('t')]);
    await entryStore.forget(userId, 't');
    expect((await entryStore.readChanges(userId, 0, 9)).entries).to.eql([begin('u')]);
    await entryStore.forget(userId);
    expect(await entryStore.listThreads(userId, { limit: 9 })).to.eql([]);
    expect(await entryStore.listThreads(other, { limit: 9 })).to.have.length(1);
  });

  it('refuses an entry of a later format', async () => {
    expect((await rejection(write(begin('t', { version: 2 })))).code).to.equal('newer-format');
  });
}
