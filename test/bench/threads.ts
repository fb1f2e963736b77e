// Times the thread list and search in Chromium: npx tsx test/bench/threads.ts
import { once } from 'node:events';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import puppeteer from 'puppeteer-core';
import { build } from 'vite';
import { launchOptions } from '../../scripts/browsers.js';

const [FEW, MANY] = [50, 5000];
const RUNS = 11;
const MAX_LIST_RATIO = 2;
const MAX_SEARCH_MS = 100;
const MAX_FIRST_SHARE = 0.2;

const entry = fileURLToPath(new URL('threads.page.ts', import.meta.url));
const [{ output }] = await build({
  configFile: false,
  logLevel: 'warn',
  build: { write: false, lib: { entry, formats: ['es'], fileName: 'page' } },
});
const server = createServer((request, response) => {
  const chunk = output.find(({ fileName }) => request.url === `/${fileName}`);
  response.setHeader('content-type', chunk ? 'text/javascript' : 'text/html');
  response.end(chunk?.code ?? '<!doctype html>');
}).listen(0, '127.0.0.1');
await once(server, 'listening');

const browser = await puppeteer.launch({ ...launchOptions('chromium'), protocolTimeout: 900_000 });
try {
  const page = await browser.newPage();
  await page.goto(`http://127.0.0.1:${server.address().port}/`);
  const call = (name, ...args) =>
    page.evaluate(`import('/page.js').then((bench) => bench.${name}(${args}))`);
  const report = (label, ms) => console.log(`${label.padEnd(64)}${ms.toFixed(1).padStart(10)} ms`);

  console.log(await browser.version());
  await call('fill', FEW);
  await call('fill', MANY);
  const [few, many] = await call('list', RUNS);
  report(`First page of ${FEW} threads`, few);
  report(`First page of ${MANY} threads`, many);
  const { total, first, longestTask } = await call('index', MANY);
  report('First search, which builds the index', total);
  report(
    `Its first hits (${(first / total).toFixed(2)} of that; at most ${MAX_FIRST_SHARE})`,
    first,
  );
  report('Its longest task (0 if none took 50 ms)', longestTask);
  const searches = await call('search', MANY, RUNS);
  for (const { name, hits, median } of searches) report(`Search: ${name} (${hits} hits)`, median);

  const isSlow = searches.some(({ median }) => median >= MAX_SEARCH_MS);
  if (many > few * MAX_LIST_RATIO || first > total * MAX_FIRST_SHARE || isSlow) {
    console.error('A target was missed.');
    process.exitCode = 1;
  }
} finally {
  await browser.close();
  server.close();
}
