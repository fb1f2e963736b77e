/* global probe, subject */
import assert from 'node:assert/strict';
import { atMost } from '../figures.js';

const MESSAGES = 10_000;
const SWITCHES = 200;
const THREADS = 10;
const TIME_LIMIT_S = 180;

/** What is counted, and how many times its early value counts as bounded. */
const COUNTS = {
  heap: ['heap, MB', 1.5],
  nodes: ['DOM nodes', 1.1],
  listeners: ['listeners', 1.1],
  channels: ['open channels', 1],
  urls: ['object URLs', 1],
};

/** Runs in the page, before its scripts. */
function countHandles() {
  const { channels, urls } = (globalThis.handles = { channels: new Set(), urls: new Set() });
  globalThis.BroadcastChannel = class extends BroadcastChannel {
    constructor(name) {
      channels.add(super(name));
    }
    close() {
      channels.delete(this);
      super.close();
    }
  };
  const { createObjectURL, revokeObjectURL } = URL;
  URL.createObjectURL = (blob) => {
    const url = createObjectURL(blob);
    urls.add(url);
    return url;
  };
  URL.revokeObjectURL = (url) => {
    urls.delete(url);
    revokeObjectURL(url);
  };
}

async function count(visit, prefix) {
  await visit.settle();
  // The first collection runs the finalizers that free what the second collects.
  await visit.cdp.send('HeapProfiler.collectGarbage');
  await visit.cdp.send('HeapProfiler.collectGarbage');
  const { usedSize } = await visit.cdp.send('Runtime.getHeapUsage');
  const { nodes, jsEventListeners: listeners } = await visit.cdp.send('Memory.getDOMCounters');
  const open = await visit.page.evaluate(() => {
    const { channels, urls } = globalThis.handles;
    return { channels: channels.size, urls: urls.size };
  });
  const counts = Object.entries({ heap: usedSize / 1e6, nodes, listeners, ...open });
  return Object.fromEntries(counts.map(([name, value]) => [prefix + name, value]));
}

const rowsFor = (label, early) =>
  Object.entries(COUNTS).map(([figure, [name, limit]]) => ({
    label: `After ${label}: ${name}`,
    figure,
    target: `≤ ${limit} × that after ${early}`,
    judge: (get) => {
      const before = get({ figure: `early ${figure}` });
      return atMost(limit, get() === before ? 1 : get() / before);
    },
  }));

/** Runs in the page. Scrolls up until `total` different messages have been drawn. */
async function scrollThrough(total) {
  const seen = (globalThis.seen ??= { count: 0, flags: new Uint8Array(10_000) });
  for (;;) {
    for (const [, n] of subject.transcript().textContent.matchAll(/ m(\d+)\./g)) {
      seen.count += 1 - seen.flags[n];
      seen.flags[n] = 1;
    }
    if (seen.count >= total) return;
    subject.transcript().scrollTop = 0;
    await probe.frame().then(probe.painted);
  }
}

/**
 * The page's counts after garbage collection, against those a tenth of the way through. Every
 * tenth question has an image.
 */
export const scrolling = {
  timeLimit: TIME_LIMIT_S,
  async run(visit) {
    await visit.seed({ messages: MESSAGES, images: true, key: 'scrolling' });
    await visit.open({ messages: MESSAGES }, { prepare: countHandles });
    await visit.page.evaluate(scrollThrough, MESSAGES / 10);
    const early = await count(visit, 'early ');
    await visit.page.evaluate(scrollThrough, MESSAGES);
    return { ...early, ...(await count(visit, '')) };
  },
  rows: rowsFor('scrolling through 10,000 messages', '1,000'),
};

/** Runs in the page. Each thread is drawn before the next is opened. */
async function switchThreads(times, threads) {
  const drawn = () => subject.transcript().querySelector('[part~=turn]');
  for (let n = 1; n <= times; n++) {
    const before = drawn();
    await subject.boundary.openThread(`thread-${n % threads}`);
    while (!drawn() || drawn() === before) await probe.frame();
  }
  return subject.boundary.threadId;
}

/**
 * The page's counts after garbage collection, against those a tenth of the way through. Every
 * tenth question has an image.
 */
export const switching = {
  timeLimit: TIME_LIMIT_S,
  async run(visit) {
    await visit.seed({ messages: 20, threads: THREADS, images: true, key: 'switching' });
    await visit.open({ messages: 20 }, { prepare: countHandles });
    const switchBy = async (times) =>
      assert.equal(await visit.page.evaluate(switchThreads, times, THREADS), 'thread-0');
    await switchBy(SWITCHES / 10);
    const early = await count(visit, 'early ');
    await switchBy(SWITCHES - SWITCHES / 10);
    return { ...early, ...(await count(visit, '')) };
  },
  rows: rowsFor('200 thread switches', '20'),
};
