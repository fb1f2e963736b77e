/* global probe, subject */
import assert from 'node:assert/strict';
import { atMost, EVERYONE } from '../figures.js';

/** A slow phone: 150 ms round trips, 1.6 Mbit/s down, and a quarter of the CPU. */
const PHONE = {
  throttle: 4,
  network: { latency: 150, downloadThroughput: 200_000, uploadThroughput: 93_750, offline: false },
};
const QUESTION = 'Tell me more';

/** Resolves with the time from which the page's own figures count. */
async function arrive(visit, variant) {
  const page = visit.subject === 'threadkeep' ? variant : visit.subject;
  visit.site.isCompressed = true;
  await visit.load(`/pages/${page}.html`, PHONE);
  if (page !== 'bubble') return visit.page.evaluate(() => performance.timeOrigin);
  const launcher = await visit.page.waitForSelector('agent-chat >>> button', { visible: true });
  const { x, y } = await launcher.clickablePoint();
  await visit.page.evaluate(watchPress);
  // A finger gives no warning, as a mouse does by hovering.
  await visit.page.touchscreen.tap(x, y);
  return visit.page.evaluate(() => globalThis.pressedAt);
}

function watchPress() {
  const note = ({ timeStamp }) => (globalThis.pressedAt = performance.timeOrigin + timeStamp);
  addEventListener('pointerdown', note, true);
}

const besideDeepChat = (label, variant) => ({
  label: `${label}, on a slow phone, until the composer takes text, ms`,
  variant,
  figure: 'ms',
  target: '≤ 0.75 × Deep Chat’s first visit',
  judge: (get) => atMost(0.75, get() / get({ subject: 'deep-chat', variant: 'agent-chat' })),
});

export const first = {
  subjects: EVERYONE,
  variants: ['agent-chat', 'bubble'],
  fits: (subject, variant) => subject === 'threadkeep' || variant === 'agent-chat',
  async run(visit, variant) {
    const start = await arrive(visit, variant);
    const ms = (await visit.page.evaluate(() => probe.restored)) - start;
    await visit.page.evaluate(() => subject.input().focus());
    // The reply shows that what is typed and sent straight away is not lost.
    const reply = await visit.compose({ deltas: ['Yes'] }, { delay: 0 });
    await visit.send();
    await visit.finish(reply);
    assert(JSON.stringify(reply.request).includes(QUESTION), 'The question was not sent.');
    return { ms, asked: reply.askedAt - start };
  },
  rows: [
    besideDeepChat('A first visit', 'agent-chat'),
    besideDeepChat('A press on the launcher', 'bubble'),
    {
      label: 'A first visit, on a slow phone, until a question sent at once has left, ms',
      variant: 'agent-chat',
      figure: 'asked',
    },
  ],
};
