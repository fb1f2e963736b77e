// Writes the sample in every format, to a new folder of `fixtures`:
//   scripts/postgres.sh node --import tsx test/formats/write-fixtures.ts 2
import { mkdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import puppeteer from 'puppeteer-core';
import { launchOptions } from '../../scripts/browsers.js';
import { FileChatThreadRepository } from '../../src/server/files/file-repository.js';
import { PostgresChatThreadRepository } from '../../src/server/postgres/postgres-repository.js';
import { CONTEXT } from '../../src/storage/repository/site-repository.js';
import { localServer } from '../remote/local-server.js';
import { newDevice } from '../remote/support.js';
import { DATABASE_URL, listen, poolFor } from '../server/support.js';
import { bundle } from '../simulation/launch.js';
import { MemoryThreadRepository } from '../../src/storage/repository/memory-thread-repository.js';
import { dumpPostgres } from './postgres-dump.js';
import { OPTIONS, USER, writeSample } from './sample.js';

const [name] = process.argv.slice(2);
if (!name || !DATABASE_URL)
  throw new Error('Name a new folder, and run under scripts/postgres.sh.');
const folder = fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));
// Fails if it exists: what a release wrote is never replaced.
mkdirSync(folder);
const save = (file, data) => writeFileSync(join(folder, file), data);
const saveJson = (file, value) => save(file, `${JSON.stringify(value, null, 1)}\n`);

await writeSample(new FileChatThreadRepository({ root: () => join(folder, 'files'), ...OPTIONS }));

const memory = new MemoryThreadRepository({ root: () => 'sample', ...OPTIONS });
await writeSample(memory);
save('export.zip', new Uint8Array(await (await memory.exportThreads(USER)).arrayBuffer()));

const server = localServer();
await newDevice(server.adapter, USER, memory[CONTEXT]().site).sync();
const pushed = server.requests.splice(0);
server.responses.length = 0;
await newDevice(server.adapter).sync();
saveJson('sync.json', { requests: pushed, responses: server.responses });

const pool = poolFor('sample');
await pool.query('CREATE SCHEMA sample');
await writeSample(new PostgresChatThreadRepository({ pool, ...OPTIONS }));
save('postgres.sql', dumpPostgres());
await pool.query('DROP SCHEMA sample CASCADE');
await pool.end();

const site = await listen((_request, response) => response.end());
const browser = await puppeteer.launch(launchOptions());
const page = await browser.newPage();
await page.goto(site.url);
await page.addScriptTag({ content: await bundle(new URL('indexeddb-dump.ts', import.meta.url)) });
saveJson('indexeddb.json', JSON.parse(await page.evaluate('bundled.dumpSample("sample")')));
await browser.close();
site.close();
