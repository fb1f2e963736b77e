import { cpSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { expect } from 'chai';
import { strToU8, unzipSync, zipSync } from 'fflate';
import { FileChatThreadRepository } from '../../src/server/files/file-repository.js';
import { PostgresChatThreadRepository } from '../../src/server/postgres/postgres-repository.js';
import { SiteRepository } from '../../src/storage/repository/site-repository.js';
import { localServer } from '../remote/local-server.js';
import { newDevice, newSite } from '../remote/support.js';
import { describePostgres, useDirectories, usePools } from '../server/support.js';
import { rejection } from '../support/builders.js';
import {
  expectEverything,
  expectRefused,
  expectThreads,
  expectTombstone,
  fromLaterRelease,
} from './expectations.js';
import { OPTIONS, USER } from './sample.js';

const fixture = (name) => fileURLToPath(new URL(`fixtures/1/${name}`, import.meta.url));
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

  it('are refused without harm after a later migration', async () => {
    await expectRefused(...(await load(`${frozen} INSERT INTO threadkeep_migrations VALUES (2)`)));
  });

  it('are refused without harm when their entries are of a later version', async () => {
    await expectRefused(...(await load(fromLaterRelease(frozen))));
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
