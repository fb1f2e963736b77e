import { expect } from 'chai';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { mock } from 'node:test';
import { FileSessionIndexCoordinator } from '../../src/server/files/coordinator.js';
import { FileStore } from '../../src/server/files/file-store.js';
import { FileChatThreadRepository } from '../../src/server/files/file-repository.js';
import { fileNameOf } from '../../src/server/files/names.js';
import { storeContract, begin, record, tombstone, turn } from '../storage/store-contract.js';
import { repositoryContract } from '../storage/repository/repository-contract.js';
import { rejection } from '../support/builders.js';
import { AWKWARD_IDS, hardCasesContract } from './hard-cases-contract.js';
import { useDirectories } from './support.js';

const directory = useDirectories();

describe('FileChatThreadRepository', () =>
  repositoryContract(
    ({ root, ...options }) =>
      new FileChatThreadRepository({ ...options, root: root && (() => directory(root())) }),
  ));

describe('FileBackend', () => {
  const ref = { userId: 'ann', threadId: 't' };
  const local = { local: true };
  const withFile = (content) => ({ payload: { data: {}, files: [new Blob([content])] } });
  let root, warnings, entryStore;
  const open = (coordinator = new FileSessionIndexCoordinator()) =>
    new FileStore(root, coordinator, { warn: (message) => warnings.push(message) });
  const write = (...writes) => entryStore.write('ann', writes);
  const path = (name = '') => join(root, 'ann', 'chat', name);
  const read = (name) => fs.readFileSync(path(name), 'utf8');
  const edit = (name, change) => fs.writeFileSync(path(name), change(read(name)));
  const turnIds = async () => (await open().readTurns(ref)).map(({ id }) => id);
  const everything = () =>
    fs
      .readdirSync(path(), { recursive: true })
      .filter((name) => fs.statSync(path(name)).isFile())
      .map(read)
      .join();

  beforeEach(() => {
    root = directory();
    warnings = [];
    entryStore = open();
  });

  storeContract(() => entryStore);
  hardCasesContract(() => [entryStore, open(entryStore.coordinator)]);

  it('gives every id a name of its own that is safe everywhere', () => {
    const names = ['', ...AWKWARD_IDS].map((id) => fileNameOf(id).toLowerCase());
    expect(new Set(names).size).to.equal(names.length);
    for (const name of names) {
      expect(name).to.match(/^[\w~][\w@.+~-]{0,99}$/);
      expect(name).not.to.match(/^(index|con|nul)(\.|$)|\.$/);
    }
    expect(fileNameOf('ann@example.com')).to.equal('ann@example.com');
  });

  it('keeps the transcript apart from what changes', async () => {
    await write(begin('t'), turn('t', 'a', null, 2, withFile('attached')));
    const transcript = read('t.jsonl');
    await write(record('t', 'title', 'Trip', 1), record('t', 'session', 'state', 1));
    for (let n = 0; n < 100; n++) {
      const journal = record('t', 'journal/0', 'x'.repeat(5000), n, local);
      await entryStore.write('ann', [journal], { relaxed: true });
    }
    expect(read('t.jsonl')).to.equal(transcript).and.not.include('attached');
    expect(read('t.records.ndjson').length).to.be.below(100_000);
    expect(JSON.parse(read('t.session.json')).payload.data.value).to.equal('state');
    expect(read('index.jsonl')).to.include('Trip');
  });

  it('takes deleted content off the disk', async () => {
    await write(begin('t'), turn('t', 'said', null, 2, withFile('attached')));
    await write(record('t', 'title', 'named', 1), record('t', 'session', 'state', 1));
    await write(record('t', 'draft', 0, 1, { ...local, ...withFile('drafted') }));
    await write({ kind: 'erase', threadId: 't', prefix: 'draft' });
    await write(record('t', 'title', 'retitled', 2), record('t', 'session', null, 2));
    expect(everything())
      .to.include('attached')
      .and.not.match(/drafted|named|state/);
    await write(tombstone('t'));
    expect(everything()).not.to.match(/said|attached|retitled/);
    await entryStore.forget('ann');
    expect(fs.readdirSync(root).join()).to.match(/^\.lock-[\w-]+$/);
  });

  describe('with threads that were written by turns', () => {
    const ids = Array.from({ length: 100 }, (_, n) => `t${n}`);
    const round = (n) => ids.map((id) => turn(id, `turn${n}`, null, n + 2));
    const titles = (at) => ids.map((id) => record(id, 'title', at, at));
    const entries = [ids.map((id) => begin(id)), titles(1), round(0), round(1)].flat();
    const readAll = async (cursor, limit) => {
      const page = await entryStore.readChanges('ann', cursor, limit);
      return page.cursor === cursor
        ? []
        : [...page.entries, ...(await readAll(page.cursor, limit))];
    };
    beforeEach(() => write(...entries));

    it('opens only the files that a page of changes lies in', async () => {
      entryStore = open();
      const { cursor } = await entryStore.readChanges('ann', 0, 210);
      const opened = mock.method(entryStore.coordinator, 'open');
      const page = await entryStore.readChanges('ann', cursor, 10);
      expect(page.entries).to.eql(entries.slice(210, 220));
      expect(opened.mock.calls.map((call) => call.arguments[0])).to.eql(
        ['index', ...ids.slice(10, 20)].map((name) => path(`${name}.jsonl`)),
      );
    });

    it('gives every change in order, whatever was read and written before', async () => {
      for (const limit of [7, 150]) expect(await readAll(0, limit)).to.eql(entries);
      const later = [record('t9', 'session', 'state', 1), record('t5', 'pinned', true, 1)];
      await write(...later, ...round(2));
      expect(await readAll(390, 7)).to.eql([...entries.slice(390), ...later, ...round(2)]);
    });

    it('crosses the gap that a rebuilt index leaves in the numbers', async () => {
      fs.rmSync(path('index.jsonl'));
      await write(...round(2));
      expect(await readAll(395, 7)).to.eql([...entries.slice(395), ...round(2)]);
    });

    it('goes on past changes that have been lost since they were read', async () => {
      await readAll(0, 150);
      edit('t0.jsonl', (text) => text.slice(0, -20));
      expect((await entryStore.readChanges('ann', 300, 1)).entries).to.eql([entries[301]]);
    });
  });

  describe('with files changed behind its back', () => {
    beforeEach(async () => {
      await write(begin('t'), turn('t', 'a', null, 2), record('t', 'session', 'state', 1));
      await write(begin('u'), turn('t', 'b', 'a', 3));
    });

    it('loses only a torn last line, and writes on after it', async () => {
      edit('t.jsonl', (text) => text.slice(0, -20));
      expect(await entryStore.readThread(ref)).to.include({ headId: 'a' });
      await write(turn('t', 'c', 'a', 4));
      expect(await turnIds()).to.eql(['a', 'c']);
    });

    it('reads a BOM, CRLF and a missing last line end alike', async () => {
      for (const name of ['t.jsonl', 'index.jsonl', 't.session.json']) {
        edit(name, (text) => `\ufeff${text.trim().replaceAll('\n', '\r\n')}`);
      }
      await write(turn('t', 'c', 'b', 4));
      await write(turn('t', 'd', 'c', 5));
      expect(await turnIds()).to.eql(['a', 'b', 'c', 'd']);
      expect((await open().readChanges('ann', 0, 99)).entries).to.have.length(7);
      expect(warnings).to.eql([]);
    });

    it('skips and logs malformed index rows, and finds their threads again', async () => {
      edit('index.jsonl', (text) => `null\n${text.replace(/.*"u".*/, '{"thread":')}`);
      expect(await entryStore.listThreads('ann', { limit: 9 })).to.have.length(2);
      expect(warnings).to.have.length(1);
      fs.rmSync(path('index.jsonl'));
      expect(await entryStore.listThreads('ann', { limit: 9 })).to.have.length(2);
    });

    it('fails the read of a corrupt transcript or session, which can still be deleted', async () => {
      edit('t.jsonl', (text) => text.replace('"kind":"turn"', '"kind":'));
      edit('t.session.json', (text) => text.slice(0, 30));
      expect((await rejection(entryStore.readTurns(ref))).code).to.equal('corrupt');
      const query = { threadId: 't', prefix: 'session' };
      expect((await rejection(entryStore.readRecords('ann', query))).code).to.equal('corrupt');
      await write(tombstone('t'));
      expect(await turnIds()).to.eql([]);
    });

    it('leaves a later release’s thread alone', async () => {
      edit('t.jsonl', (text) => `${text}{"version":2}\n`);
      expect((await rejection(write(tombstone('t')))).code).to.equal('newer-format');
    });

    it('finishes a write that a crash cut short, and drops one that had not begun', async () => {
      const text = `${JSON.stringify({ seq: 9, ...turn('t', 'c', 'b', 4) })}\n`;
      const appends = [{ name: 't.jsonl', offset: read('t.jsonl').length, text }];
      const intent = JSON.stringify({ appends, renames: [], removals: [] });
      fs.writeFileSync(path('.intent'), intent);
      expect(await turnIds()).to.eql(['a', 'b']);
      edit('t.jsonl', (before) => before + text.slice(0, 9));
      fs.writeFileSync(path('.intent'), `${intent}\n`);
      expect(await turnIds()).to.eql(['a', 'b', 'c']);
    });
  });
});
