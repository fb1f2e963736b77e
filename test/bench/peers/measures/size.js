import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { gzipSync } from 'node:zlib';
import { markdown } from '../content.js';
import { atMost, EVERYONE, sum } from '../figures.js';

const WORKER = '/dist/threadkeep-worker.js';
const LATE_LOAD_MS = 1000;

const kB = (files) => sum(files.map((file) => gzipSync(file, { level: 9 }).length)) / 1000;
const pageScripts = ({ scripts }) =>
  [...scripts].filter(([path]) => path !== WORKER).map(([, content]) => content);

const scriptRow = (label, variant) => ({
  label: `Script through a first reply ${label}, kB gzipped`,
  variant,
  figure: 'page',
});

/** Each script that the server sent, gzipped apart at level 9. A kB is 1,000 bytes. */
export const size = {
  subjects: EVERYONE,
  variants: ['codeless', 'mixed'],
  async run(visit, shape) {
    await visit.open();
    await visit.converse(markdown(shape, 500), { delay: 0 });
    const worker = visit.site.scripts.get(WORKER);
    return {
      page: kB(pageScripts(visit.site)),
      worker: worker && kB([worker]),
    };
  },
  rows: [
    {
      ...scriptRow('without code', 'codeless'),
      target: '≤ 90 kB',
      judge: (get) => atMost(90, get(), ' kB'),
    },
    scriptRow('with a code block', 'mixed'),
    {
      label: 'The worker, kB gzipped',
      variant: 'mixed',
      figure: 'worker',
      target: '≤ 55 kB',
      judge: (get) => atMost(55, get(), ' kB'),
    },
  ],
};

/**
 * Every script, long task and layout shift of a closed bubble with the launcher, whose thread has
 * messages.
 */
export const bubble = {
  isThrottled: true,
  async run(visit) {
    await visit.seed({ messages: 10 });
    await visit.cdp.send('Network.clearBrowserCache');
    visit.site.scripts.clear();
    await visit.load('/pages/bubble.html', { prepare: watchPage });
    await sleep(LATE_LOAD_MS * visit.throttle);
    const launcher = await visit.page.$('agent-chat >>> button');
    assert(await launcher?.isVisible(), 'The bubble shows no button.');
    const script = kB([...visit.site.scripts.values()]);
    return { script, ...(await visit.page.evaluate(() => globalThis.seen)) };
  },
  rows: [
    {
      label: 'Closed bubble: script, worker included, kB gzipped',
      figure: 'script',
      target: '≤ 4 kB',
      judge: (get) => atMost(4, get(), ' kB'),
    },
    ...Object.entries({ longTasks: 'tasks over 50 ms', shift: 'layout shift' }).map(
      ([figure, name]) => ({
        label: `Closed bubble: ${name}`,
        figure,
        target: 'None',
        judge: (get) => atMost(0, get(), ''),
      }),
    ),
  ],
};

function watchPage() {
  const seen = (globalThis.seen = { shift: 0, longTasks: 0 });
  const each = (type, count) =>
    new PerformanceObserver((list) => list.getEntries().forEach(count)).observe({
      type,
      buffered: true,
    });
  each('layout-shift', ({ value }) => (seen.shift += value));
  each('longtask', () => seen.longTasks++);
}
