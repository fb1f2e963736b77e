// What an answer's steps cost the page, from the stream to the paint. It drives the built package.
import { chatPage, startSite } from '../../e2e/support/site.js';
import { launch } from '../../e2e/support/stage.js';
import { medians, row } from '../measuring.js';

const LIMIT = 12;

/** Each step has a frame to itself, which is the most that steps can cost. */
const PAGE = chatPage(
  '',
  `<script type="module">
    const boundary = document.querySelector('agent-boundary');
    const root = document.querySelector('message-list').shadowRoot;
    const frame = () => new Promise(requestAnimationFrame);
    window.work = async (steps, isOpen) => {
      boundary.client = {
        async *stream() {
          for (let n = 0; n < steps; n++) {
            const callId = 'c' + n;
            const call = { callId, name: 'search_web', arguments: { query: 'Page ' + n } };
            yield { contents: [{ type: 'tool-call', ...call, serverRun: true }] };
            await frame();
            if (isOpen) root.querySelector('.work:not([open]) > summary')?.click();
            yield { contents: [{ type: 'tool-result', callId, result: 'Found' }] };
          }
          yield { contents: [{ type: 'text', text: 'Done' }] };
        },
      };
      await boundary.updateComplete;
      await boundary.send('Go');
      while (!root.querySelector('.actions:not(.of-question)')) await frame();
      if (!root.querySelector('.now').textContent.includes(steps)) throw new Error('Steps are missing.');
    };
  </script>`,
);

export default async function steps() {
  const browser = await launch();
  /** Milliseconds of the main thread's CPU, after a first answer that loads the code. */
  const cost = (count, isOpen) => async () => {
    const site = await startSite({ '/': PAGE });
    const page = await browser.newPage();
    try {
      await page.goto(site.origin);
      await page.evaluate('work(3)');
      await page.evaluate(`document.querySelector('agent-boundary').newThread()`);
      await page.waitForFunction(
        `!document.querySelector('message-list').shadowRoot.querySelector('.turn')`,
      );
      const session = await page.createCDPSession();
      await session.send('Performance.enable');
      const used = async () => {
        const { metrics } = await session.send('Performance.getMetrics');
        return metrics.find(({ name }) => name === 'ThreadTime').value * 1000;
      };
      const before = await used();
      await page.evaluate(`work(${count}, ${isOpen})`);
      return (await used()) - before;
    } finally {
      await page.close();
      site.close();
    }
  };
  try {
    const rows = [];
    for (const isOpen of [false, true]) {
      const measure = `CPU for 30 and 300 steps, with the timeline ${isOpen ? 'open' : 'closed'}`;
      rows.push(row(measure, await medians([cost(30, isOpen), cost(300, isOpen)], 3), 'ms', LIMIT));
    }
    return rows;
  } finally {
    await browser.close();
  }
}
