import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { strToU8, unzipSync, zipSync } from 'fflate';
import { messagesOf } from '../../src/model/turn.js';
import { FileChatThreadRepository } from '../../src/server/files/file-repository.js';
import { PostgresChatThreadRepository } from '../../src/server/postgres/postgres-repository.js';
import { plainCodec } from '../../src/storage/codec.js';
import { CONTEXT, SiteRepository } from '../../src/storage/repository/site-repository.js';
import { ThreadStore } from '../../src/storage/thread-store.js';
import { localServer } from '../remote/local-server.js';
import { newDevice, newSite } from '../remote/support.js';
import { describePostgres, useDirectories, usePools } from '../server/support.js';
import { lines, rejection } from '../support/builders.js';
import {
  expectEverything,
  expectRefused,
  expectThreads,
  expectTombstone,
  fromLaterRelease,
} from './expectations.js';
import { OPTIONS, USER } from './sample.js';

const RELEASES = ['afd2894', '3c71f91'];
const fixture = (name, folder = '1') =>
  fileURLToPath(new URL(`fixtures/${folder}/${name}`, import.meta.url));
const repositoryAt = (site) => new SiteRepository(() => site, OPTIONS);

async function expectEmpty({ entryStore }) {
  expect((await entryStore.readChanges(USER, 0, Infinity)).entries).to.eql([]);
}

describe('The files of format 1', () => {
  const newDirectory = useDirectories();
  let root;
  const repository = new FileChatThreadRepository({ root: () => root, ...OPTIONS });
  const paths = () =>
    readdirSync(root, { recursive: true })
      .map((name) => join(root, name))
      .filter((path) => statSync(path).isFile());
  beforeEach(() => cpSync(fixture('files'), (root = newDirectory()), { recursive: true }));

  it('open whole', () => expectEverything(repository));

  for (const release of RELEASES) {
    it(`open whole as ${release} wrote them`, () => {
      cpSync(fixture('files', `1-${release}`), (root = newDirectory()), { recursive: true });
      return expectEverything(repository);
    });
  }

  it('are refused without harm when their entries are of a later version', async () => {
    for (const path of paths()) {
      writeFileSync(path, fromLaterRelease(readFileSync(path, 'latin1')), 'latin1');
    }
    await expectRefused(repository, () => paths().map((path) => [path, readFileSync(path, 'hex')]));
  });
});

describePostgres('The PostgreSQL tables of format 1', () => {
  const newPool = usePools();
  const frozen = readFileSync(fixture('postgres.sql'), 'utf8');

  async function load(sql) {
    const pool = newPool();
    await pool.query(sql);
    const read = async (table) => (await pool.query(`TABLE threadkeep_${table}`)).rows;
    const snapshot = () => Promise.all(['users', 'threads', 'entries', 'migrations'].map(read));
    return [new PostgresChatThreadRepository({ pool, ...OPTIONS }), snapshot];
  }

  it('open whole', async () => expectEverything((await load(frozen))[0]));

  for (const release of RELEASES) {
    it(`open whole as ${release} wrote them`, async () => {
      const [repository] = await load(
        readFileSync(fixture('postgres.sql', `1-${release}`), 'utf8'),
      );
      await expectEverything(repository);
    });
  }

  it('open whole with ids that are now indexed by their hashes', async () => {
    const [repository] = await load(readFileSync(fixture('long-ids.sql', '1-3c71f91'), 'utf8'));
    const [userId, threadId, turnId] = [...'üéß'].map((letter) => letter.repeat(500));
    const store = new ThreadStore(repository[CONTEXT]().site, plainCodec, { userId, threadId });
    expect(lines(messagesOf(await store.readBranch(turnId)))).to.eql([
      'user: One',
      'assistant: Two',
      'user: Three',
      'assistant: Four',
    ]);
    expect(await store.entryStore.readChildren(store.ref, ['😀'.repeat(250)])).to.eql([[turnId]]);
    expect(await store.readRecord(`feedback/${turnId}`)).to.eql({ value: 'up' });
    await repository.renameThread(userId, threadId, 'Long');
    expect((await repository.getThreads(userId)).threads.map(({ title }) => title)).to.eql([
      'Long',
    ]);
    const { entries } = await store.entryStore.readChanges(userId, 0, Infinity);
    expect(entries.at(-1).name).to.equal('title');
  });

  it('take no more writes from an instance of that release, once they are migrated', async () => {
    const pool = newPool();
    await pool.query(frozen);
    const firstStatement = `INSERT INTO threadkeep_users AS u (user_id) VALUES ('ann')
      ON CONFLICT (user_id) DO UPDATE SET seq = u.seq RETURNING seq`;
    await pool.query(firstStatement);
    await new PostgresChatThreadRepository({ pool }).getThreads('nobody');
    expect((await rejection(pool.query(firstStatement))).message).to.include('seq');
  });

  it('are refused without harm after a later migration', async () => {
    await expectRefused(
      ...(await load(`${frozen} INSERT INTO threadkeep_migrations VALUES (2), (3)`)),
    );
  });

  it('are refused without harm when their entries are of a later version', async () => {
    const [repository, snapshot] = await load(fromLaterRelease(frozen));
    // Any operation migrates the tables, which is not what is looked for here.
    await repository.getThreads('nobody');
    await expectRefused(repository, snapshot);
  });
});

describe('The export of format 1', () => {
  const frozen = readFileSync(fixture('export.zip'));

  it('imports whole', async () => {
    const repository = repositoryAt(newSite());
    await repository.importThreads(USER, new Blob([frozen]));
    await expectThreads(repository);
  });

  it('is refused without harm when it is of a later version', async () => {
    const files = unzipSync(frozen);
    const manifest = strToU8(fromLaterRelease(new TextDecoder().decode(files['threadkeep.json'])));
    const later = new Blob([zipSync({ ...files, 'threadkeep.json': manifest })]);
    const site = newSite();
    const error = await rejection(repositoryAt(site).importThreads(USER, later));
    expect(error.code).to.equal('newer-format');
    await expectEmpty(site);
  });
});

describe('The sync messages of format 1', () => {
  const frozen = readFileSync(fixture('sync.json'), 'utf8');

  async function push(server, json) {
    for (const request of JSON.parse(json).requests) await server.adapter.exchange(request);
  }

  function deviceHearing(json) {
    const { responses } = JSON.parse(json);
    return newDevice({ id: 'frozen', exchange: async () => responses.shift() });
  }

  async function expectSynced(site) {
    await expectThreads(repositoryAt(site));
    await expectTombstone(repositoryAt(site));
  }

  it('are taken whole by a server', async () => {
    const server = localServer();
    await push(server, frozen);
    await expectSynced(server.site);
  });

  it('are taken whole by a device', async () => {
    const device = deviceHearing(frozen);
    await device.sync();
    await expectSynced(device.site);
  });

  it('carry a part of an unknown type, both ways, as a custom one', async () => {
    const entries = [];
    JSON.parse(readFileSync(fixture('indexeddb.json', '1-work'), 'utf8'), (key, value) => {
      if (key === 'entry' && value.threadId === 'widget' && !value.local) entries.push(value);
      return value;
    });
    for (const holder of ['device', 'server']) {
      const server = localServer();
      const [device, other] = [newDevice(server.adapter), newDevice(server.adapter)];
      await { device, server }[holder].site.entryStore.write(USER, entries);
      await device.sync();
      await other.sync();
      const { turns } = await other.repository.getThread(USER, 'widget');
      expect(turns[0].output[0].contents, holder).to.eql([
        { type: 'text', text: 'Your widget' },
        { type: 'custom', name: 'widget', data: { type: 'widget', size: 3 } },
      ]);
    }
  });

  it('are refused by a server when their entries are of a later version', async () => {
    const server = localServer();
    expect((await rejection(push(server, fromLaterRelease(frozen)))).code).to.equal('newer-format');
    await expectEmpty(server.site);
  });

  it('are refused by a device, and not passed over, when of a later version', async () => {
    const device = deviceHearing(fromLaterRelease(frozen));
    expect((await rejection(device.sync())).code).to.equal('newer-format');
    expect((await device.replica.progress()).cursor).to.equal(undefined);
    await expectEmpty(device.site);
  });
});
