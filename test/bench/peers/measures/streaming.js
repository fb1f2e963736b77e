/* global probe */
import assert from 'node:assert/strict';
import { LAST_WORD, markdown, numbered } from '../content.js';
import { atMost, EVERYONE, FRAME_MS, PEERS, percentile, sum } from '../figures.js';

const [SHORT, LONG] = [2000, 20_000];
const STEADY_PACE = 80;
const SHAPES = { prose: 'prose', code: 'one code block', table: 'one table', list: 'one list' };

/** The main thread's CPU from Enter until the page has shown the whole reply and gone quiet. */
async function cpuOf(visit, reply) {
  const start = await visit.cpu();
  visit.soFar = async () => ({ cpu: (await visit.cpu()) - start });
  await visit.send();
  await visit.finish(reply);
  return (await visit.soFar()).cpu;
}

/** The tasks of the site's page and of its worker, in trace events, which count microseconds. */
function tasksOf(events, origin) {
  const { frames } = events.find(({ name }) => name === 'TracingStartedInBrowser').args.data;
  const { processId } = frames.find(({ url }) => url.startsWith(origin));
  const on = (isWanted) => {
    const threads = events.filter((event) => event.name === 'thread_name' && isWanted(event));
    return events.filter(
      ({ name, pid, tid, dur }) =>
        name === 'RunTask' &&
        dur &&
        threads.some((thread) => thread.pid === pid && thread.tid === tid),
    );
  };
  return {
    page: on(({ pid, args }) => pid === processId && args.name === 'CrRendererMain'),
    worker: on(({ args }) => args.name === 'ServiceWorker thread'),
  };
}

async function traceReply(visit, count, options) {
  await visit.open();
  const reply = await visit.compose(markdown('mixed', count), options);
  await visit.settle();
  let cpu;
  const events = await visit.trace(async () => (cpu = await cpuOf(visit, reply)));
  await visit.verify(reply);
  const { page, worker } = tasksOf(events, visit.site.origin);
  assert(page.length > 0, 'The trace holds no task of the page.');
  assert.equal(worker.length > 0, visit.subject === 'threadkeep', 'The wrong workers ran.');
  const longest = (time) => page.reduce((most, task) => Math.max(most, task[time] ?? 0), 0);
  return {
    cpu,
    longest: longest('dur') / 1000,
    longestCpu: longest('tdur') / 1000,
    worker: worker.length > 0 ? sum(worker.map(({ tdur = 0 }) => tdur)) / 1000 : undefined,
  };
}

const againstPeers = (share) => ({
  target: `≤ ${share} × the best peer`,
  judge: (get) => atMost(share, get() / Math.min(...PEERS.map((subject) => get({ subject })))),
});

const againstFloor = (share) => ({
  target: `≤ ${share} × the floor`,
  judge: (get) => atMost(share, get() / get({ subject: 'floor' })),
});

/**
 * As `reply`, for a shorter reply at the pace of a real model, with the worker's thread added to
 * the page's.
 */
export const steady = {
  subjects: EVERYONE,
  extraSeconds: SHORT / STEADY_PACE,
  async run(visit) {
    const { cpu, worker = 0 } = await traceReply(visit, SHORT, { pace: STEADY_PACE });
    return { cpu, total: cpu + worker };
  },
  rows: [
    { label: '2,000 deltas at 80 a second: main-thread CPU, ms', figure: 'cpu' },
    {
      label: '2,000 deltas at 80 a second: CPU of page and worker, ms',
      figure: 'total',
      ...againstFloor(1),
    },
  ],
};

/**
 * Thread CPU time in tasks, from Enter until the page has shown a reply of prose, lists, tables
 * and code and gone quiet. The worker's thread and the longest task come from a trace. The
 * browser's other threads are not counted.
 */
export const reply = {
  subjects: EVERYONE,
  isThrottled: true,
  run: (visit) => traceReply(visit, LONG),
  rows: [
    {
      label: '20,000 deltas: main-thread CPU, ms',
      figure: 'cpu',
      ...againstPeers(0.4),
    },
    { label: '20,000 deltas: worker CPU, ms', figure: 'worker' },
    {
      label: '20,000 deltas: longest task, ms',
      figure: 'longest',
      ...againstFloor(1.3),
    },
    { label: '20,000 deltas: most CPU in one task, ms', figure: 'longestCpu' },
  ],
};

/** The CPU time of `reply` for each shape, after a short reply has loaded the code. */
export const growth = {
  others: EVERYONE,
  isThrottled: true,
  variants: Object.keys(SHAPES),
  async run(visit, shape) {
    const figures = {};
    for (const [name, count] of Object.entries({ short: SHORT, long: LONG })) {
      await visit.open();
      // Loading and compiling code would swell the short reply's cost, and flatter the ratio.
      await visit.converse(markdown(shape, 100), { delay: 0 });
      const reply = await visit.compose(markdown(shape, count), { delay: 0 });
      await visit.profile(async () => (figures[name] = await cpuOf(visit, reply)));
      await visit.verify(reply);
      visit.site = visit.lab.server.addSite();
    }
    return figures;
  },
  rows: Object.entries(SHAPES).flatMap(([variant, name]) => [
    { label: `2,000 deltas of ${name}: main-thread CPU, ms`, variant, figure: 'short' },
    {
      label: `20,000 deltas of ${name}: main-thread CPU, ms`,
      variant,
      figure: 'long',
      target: '≤ 12 × that of 2,000',
      judge: (get) => atMost(12, get() / get({ figure: 'short' })),
    },
  ]),
};

/**
 * From the server's write to the end of the main thread's first frame that holds the word, for 150
 * deltas at 140 a second.
 */
export const paint = {
  subjects: EVERYONE,
  isThrottled: true,
  async run(visit) {
    await visit.open();
    const reply = await visit.compose(numbered(150), { pace: 140, delay: 200 });
    await visit.page.evaluate(watchWords, LAST_WORD);
    await visit.send();
    const frames = await visit.page.evaluate(() => globalThis.wordFrames);
    await visit.verify(reply);
    const delays = reply.sentAt.map((at, n) => frames.find(({ last }) => last >= n).at - at);
    return { p95: percentile(delays, 0.95) };
  },
  rows: [
    {
      label: 'From a delta to its paint, 95th percentile, ms',
      figure: 'p95',
      target: '≤ the floor + 2 frames',
      judge: (get) => atMost(2, (get() - get({ subject: 'floor' })) / FRAME_MS, ' frames'),
    },
  ],
};

/** Runs in the page. Notes the last numbered word in each frame, and when that was painted. */
function watchWords(lastWord) {
  const frames = [];
  const watching = probe.watchFrames((paint) => {
    const { text } = probe.tail();
    const last = Number([...text.matchAll(/w(\d+)/g)].at(-1)?.[1] ?? -1);
    frames.push(paint.then((at) => ({ last, at })));
    return text.includes(lastWord);
  });
  globalThis.wordFrames = watching.then(() => Promise.all(frames));
}
