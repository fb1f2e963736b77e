import { once } from 'node:events';
import { createServer } from 'node:http';
import { fileURLToPath } from 'node:url';
import puppeteer from 'puppeteer-core';
import { build } from 'vite';
import { launchOptions } from '../../scripts/browsers.js';

/** Frames that each play a schedule at a time, so that one works while another awaits IndexedDB. */
const LANES = 4;

const here = (file) => new URL(file, import.meta.url);

/** A module as one script, where `import()` takes no real time. Its exports are in `bundled`. */
export async function bundle(url, define = {}) {
  const [{ output }] = await build({
    configFile: false,
    define,
    logLevel: 'error',
    resolve: { alias: { 'node:crypto': fileURLToPath(here('node-crypto.ts')) } },
    build: {
      write: false,
      minify: false,
      lib: { entry: fileURLToPath(url), formats: ['iife'], name: 'bundled' },
    },
  });
  return output[0].code;
}

/** Starts a browser in which to play schedules. */
export async function launch() {
  const files = {
    '/': '<iframe src="/lane"></iframe>'.repeat(LANES),
    '/lane': '<script src="/script.js"></script>',
    // A frame's `location` cannot be replaced, and each of its tabs has an address of its own.
    '/script.js': await bundle(here('simulate.ts'), { 'globalThis.location': 'globalThis.acting' }),
  };
  const server = createServer(({ url }, response) => {
    const type = url.endsWith('.js') ? 'javascript' : 'html';
    response.writeHead(200, { 'content-type': `text/${type}; charset=utf-8` }).end(files[url]);
  });
  await once(server.listen(0, '127.0.0.1').unref(), 'listening');
  const browser = await puppeteer.launch(launchOptions());
  let page;
  const refresh = async () => {
    await page?.browserContext().close();
    page = await (await browser.createBrowserContext()).newPage();
    await page.goto(`http://127.0.0.1:${server.address().port}/`);
  };
  await refresh();
  return {
    version: await browser.version(),
    /** Starts over with empty databases. */
    refresh,

    /** Gives the schedules' results, in order. It begins no more once one `isEnough`. */
    async play(schedules, options = {}, isEnough = undefined) {
      const results = [];
      let taken = 0;
      const work = async (frame) => {
        while (taken < schedules.length) {
          const index = taken++;
          const args = JSON.stringify([schedules[index], options]);
          results[index] = await frame.evaluate(`bundled.simulate(...${args})`);
          if (isEnough?.(results[index])) taken = Infinity;
        }
      };
      await Promise.all(page.mainFrame().childFrames().map(work));
      return results;
    },

    async close() {
      await browser.close();
      server.close();
    },
  };
}

export const seeds = (count, from = 0) => Array.from({ length: count }, (_, at) => `${from + at}`);

export const isBroken = ({ violations }) => Object.keys(violations).length > 0;
