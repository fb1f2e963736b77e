// Has the built package leave work unfinished, and saves what it stored to a new folder of `fixtures`:
//   npm run build && scripts/postgres.sh node --import tsx test/formats/write-work-fixtures.ts 2-work
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { FileChatThreadRepository, PostgresChatThreadRepository } from 'threadkeep/server';
import { Shell } from '../e2e/support/shell.js';
import { startSite } from '../e2e/support/site.js';
import { launch } from '../e2e/support/stage.js';
import { DATABASE_URL, poolFor } from '../server/support.js';
import { bundle } from '../simulation/launch.js';
import { until } from '../support/builders.js';
import { dumpPostgres } from './postgres-dump.js';
import { backendWith, PAGES, ROWS, startShop, WIDGET } from './work-sample.js';

const [name] = process.argv.slice(2);
if (!name || !DATABASE_URL)
  throw new Error('Name a new folder, and run under scripts/postgres.sh.');
const folder = fileURLToPath(new URL(`fixtures/${name}`, import.meta.url));
// Fails if it exists: what a release wrote is never replaced.
mkdirSync(folder);
const save = (file, data) => writeFileSync(join(folder, file), data);

/** Calls `copy` with a reply still open, so that the copy is what a crash would leave. */
async function leaveRuns(repository, readJournal, copy) {
  const shop = await startShop(repository);
  async function ask(threadId, words, tools?) {
    const chat = await shop.open(threadId, tools);
    await chat.send(words);
    return [chat, await shop.model.next()];
  }
  const call = (name, input) => ({ type: 'tool-call', callId: name, name, arguments: input });

  const [approval, refund] = await ask('approval', 'Refund me');
  refund.add(call('refund', { order: 'A7' })).end();
  await until(() => approval.state.status === 'awaiting-input');

  const [page, locate] = await ask('page-tool', 'Where am I?', [{ name: 'where', execute() {} }]);
  page.dispose();
  locate.add(call('where', {})).end();
  await until(async () => (await repository.getThread('ann', 'page-tool')).turns.length > 0);

  const [, story] = await ask('open', 'Tell a story');
  story.say('Once upon');
  await until(() => readJournal().includes('Once upon'));
  copy();
  await shop.close();
}

const root = mkdtempSync(join(tmpdir(), 'threadkeep-'));
await leaveRuns(
  new FileChatThreadRepository({ root: () => root }),
  () => readFileSync(join(root, 'ann/chat/open.records.ndjson'), 'utf8'),
  () =>
    cpSync(root, join(folder, 'files'), { recursive: true, filter: (it) => !/\.lock-/.test(it) }),
);
rmSync(root, { recursive: true });

const pool = poolFor('sample');
await pool.query('CREATE SCHEMA sample');
await leaveRuns(new PostgresChatThreadRepository({ pool }), dumpPostgres, () =>
  save('postgres.sql', dumpPostgres()),
);
await pool.query('DROP SCHEMA sample CASCADE');

const site = await startSite({ ...PAGES, ...backendWith(ROWS) });
const browser = await launch();
const chat = new Shell(await browser.newPage());
const stores = (words) => until(async () => (await chat.dump()).includes(words));

await chat.goto(`${site.origin}/history`);
await stores('It ships on Monday.');
await stores('My order');

await chat.goto(`${site.origin}/form`);
await chat.ask('Order a coat');
(await site.model.next()).call('c1', 'order').end('tool_calls');
await chat.click('[type=radio][value="1"]:enabled');
await chat.click('form [type=text]');
await chat.page.keyboard.type('Ada Lovelace');
await stores('Ada Lovelace');

await chat.goto(`${site.origin}/state`);
await chat.run((it) => void (it.agentState = { basket: ['coat'] }));
await chat.ask('Add a coat');
(await site.model.next()).text('Added').end();
await chat.shows('Added');
await chat.becomes('idle');
await chat.run((it) => void (it.agentState = { basket: ['coat', 'scarf'] }));
await stores('scarf');

// Only a release that takes a part of an unknown type has one to keep.
await chat.goto(`${site.origin}/widget`);
const exported = await chat.run(async (it, part) => {
  const contents = [{ type: 'text', text: 'Your widget' }, part];
  await it.appendMessages([{ role: 'assistant', contents }]).catch(() => undefined);
  if ((await it.getMessageHistory()).length === 0) return undefined;
  const { ChatThreadRepository } = await import('/dist/threadkeep.js');
  const file = await new ChatThreadRepository({ root: () => 'threadkeep' }).exportThreads(
    'anonymous',
    { threadId: 'widget' },
  );
  return [...new Uint8Array(await file.arrayBuffer())];
}, WIDGET);
if (exported) save('widget.zip', new Uint8Array(exported));

await chat.page.addScriptTag({
  content: await bundle(new URL('indexeddb-dump.ts', import.meta.url)),
});
const database = JSON.parse(await chat.page.evaluate('bundled.dump("threadkeep")'));
save('indexeddb.json', `${JSON.stringify(database, null, 1)}\n`);
await browser.close();
process.exit();
