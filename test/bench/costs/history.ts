// What a backend's long thread and long list cost a page. The last row drives the built package.
import { ownBackendPage, serveBackend } from '../../e2e/support/own-backend.js';
import { Shell } from '../../e2e/support/shell.js';
import { startSite } from '../../e2e/support/site.js';
import { launch } from '../../e2e/support/stage.js';
import { countReads } from '../../history/scrolling.js';
import { until } from '../../support/builders.js';
import { medians, row } from '../measuring.js';

/** Milliseconds until the backend has a message that is sent while its list is being stored. */
const firstMessage = (browser, count) => async () => {
  const code = `
    const threads = Array.from({ length: ${count} }, (_, n) => ({ id: 't' + n, title: 'Chat ' + n }));
    history.create = () => ({ id: 'new' });
    history.list = () => ((window.isListed = true), { threads });`;
  const site = await startSite({ '/': ownBackendPage('', code) });
  const backend = serveBackend(site);
  const arrived = new Promise((resolve) => (backend.onRun = () => resolve(performance.now())));
  const context = await browser.createBrowserContext();
  try {
    const tab = await new Shell(await context.newPage()).goto(site.origin);
    await until(() => tab.page.evaluate('window.isListed'));
    const sentAt = performance.now();
    await tab.run((chat) => chat.send('Hi'));
    return (await arrived) - sentAt;
  } finally {
    await context.close();
    site.close();
  }
};

export default async function history() {
  const [few, many] = [await countReads(1000), await countReads(10_000)];
  const scrolling = 'Scrolling back through 1,000 and 10,000 messages of `history`';
  const browser = await launch();
  try {
    const waits = await medians([firstMessage(browser, 500), firstMessage(browser, 5000)], 3);
    return [
      row(scrolling, [few.first, many.first], 'reads', 12),
      row(`${scrolling}, once cached`, [few.again, many.again], 'reads', 12),
      row('A first message, beside an unpaged `list` of 500 and 5,000', waits, 'ms', 2),
    ];
  } finally {
    await browser.close();
  }
}
