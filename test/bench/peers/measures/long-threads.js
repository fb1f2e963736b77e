/* global probe, subject */
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { markdown } from '../content.js';
import { atMost, EVERYONE, FRAME_MS, mean, PEERS } from '../figures.js';

const [FEW, MANY] = [100, 10_000];
const TYPED = 'thequickbrownfoxjump';
/** No multiple of a frame, so that keys fall evenly across frames. */
const KEY_GAP_MS = 37;
const SENDS = 4;
/** How long after the floor's a request may leave. */
const FRAMES = { [FEW]: 2, [MANY]: 3 };
const [NEARBY_MS, SLOW_MS] = [100, 2000];

const draftOf = ({ page }) =>
  page.evaluate(() => subject.input().value ?? subject.input().textContent);

const againstFew = (label) => [
  { label: `${label} 100 messages, ms`, variant: FEW, figure: 'ms' },
  {
    label: `${label} 10,000 messages, ms`,
    variant: MANY,
    figure: 'ms',
    target: '≤ 1.3 × that of 100',
    judge: (get) => atMost(1.3, get() / get({ variant: FEW })),
  },
];

const besidePeers = (get, peers = PEERS) => {
  const of = (subject) => get({ subject, figure: 'ms', orTimeLimit: true });
  return get({ figure: 'ms' }) / Math.min(...peers.map(of));
};

/**
 * From navigation until the last message is painted in view and the composer is enabled, with
 * scripts cached and the worker stopped.
 */
export const restore = {
  subjects: [...EVERYONE, 'tanstack'],
  isThrottled: true,
  variants: [FEW, MANY],
  async run(visit, messages) {
    await visit.seed({ messages, key: 'restore' });
    const ms = await visit.open({ messages });
    await visit.page.keyboard.type('x');
    assert.match(await draftOf(visit), /x/, 'The composer took no text.');
    return { ms };
  },
  rows: [
    ...againstFew('Restoring'),
    {
      label: 'Restoring 10,000 messages, beside the peers that ask a server',
      variant: MANY,
      target: '≤ 1.3 × the best peer',
      judge: (get) => atMost(1.3, besidePeers(get)),
    },
    {
      label: 'Restoring 10,000 messages, beside the peer that keeps them in IndexedDB',
      variant: MANY,
      target: '≤ 1.3 × TanStack AI',
      judge: (get) => atMost(1.3, besidePeers(get, ['tanstack'])),
    },
  ],
};

/** As `restore`, with each request for history answered 100 ms late. Threadkeep makes none. */
export const distant = {
  subjects: EVERYONE,
  async run(visit) {
    await visit.seed({ messages: MANY, key: 'restore' });
    return { ms: await visit.open({ messages: MANY, latency: NEARBY_MS }) };
  },
  rows: [
    {
      label: 'Restoring 10,000 messages, with 100 ms of latency on history, ms',
      figure: 'ms',
      target: '≤ 0.75 × the best peer',
      judge: (get) => atMost(0.75, besidePeers(get)),
    },
  ],
};

/** As `restore`, for a thread that comes from `history` and was opened once before. */
export const cached = {
  async run(visit) {
    await visit.open({ messages: MANY, backend: '' }, { throttle: 1 });
    await visit.settle();
    const loads = visit.site.historyRequests;
    const ms = await visit.open({ messages: MANY, backend: '', latency: SLOW_MS });
    await visit.seed({ messages: MANY, key: 'restore' });
    return { loads, ms, local: await visit.open({ messages: MANY }) };
  },
  rows: [
    {
      label: 'Opening a backend’s 10,000 messages for the first time: calls of `load`',
      figure: 'loads',
      target: 'One',
      judge: (get) => atMost(1, get({ share: 1 }), ''),
    },
    {
      label: 'Opening them again while `load` takes 2 s, ms',
      figure: 'ms',
      target: '≤ 1.2 × a local thread',
      judge: (get) => atMost(1.2, get() / get({ figure: 'local' })),
    },
  ],
};

/**
 * From Enter until the server has the request, as the mean of the first four sends after a
 * restore. Threadkeep stores the question first, and sends the history that fits its budget.
 */
export const request = {
  subjects: ['threadkeep', 'floor'],
  variants: [FEW, MANY],
  async run(visit, messages) {
    await visit.seed({ messages, key: 'request' });
    // Earlier runs have added to Threadkeep's thread, so it no longer ends at its last numbered message.
    await visit.open(visit.subject === 'threadkeep' ? { thread: '' } : { messages }, {
      prepare: watchEnter,
    });
    const times = [];
    for (let count = 0; count < SENDS; count++) {
      const reply = await visit.compose({ deltas: ['Yes'] }, { delay: 0 });
      await visit.settle();
      await visit.send();
      await visit.finish(reply);
      times.push(reply.askedAt - (await visit.page.evaluate(() => globalThis.enteredAt)));
    }
    return { ms: mean(times) };
  },
  rows: [FEW, MANY].map((variant) => ({
    label: `From Enter until the request leaves, in ${variant.toLocaleString('en')} messages, ms`,
    variant,
    figure: 'ms',
    target: `≤ the floor + ${FRAMES[variant]} frames`,
    judge: (get) =>
      atMost(FRAMES[variant], (get() - get({ subject: 'floor' })) / FRAME_MS, ' frames'),
  })),
};

function watchEnter() {
  const note = ({ timeStamp }) => (globalThis.enteredAt = performance.timeOrigin + timeStamp);
  addEventListener('keydown', note, true);
}

/** The mean time from a key's press to the paint after it. Keys wait for no page. */
async function timeKeys(visit) {
  await visit.page.evaluate(() => (globalThis.keys = []));
  const presses = [];
  for (const key of TYPED) {
    presses.push(visit.page.keyboard.down(key), visit.page.keyboard.up(key));
    await sleep(KEY_GAP_MS);
  }
  await Promise.all(presses);
  const times = await visit.page.evaluate(() => Promise.all(globalThis.keys));
  assert.equal(times.length, TYPED.length, 'Keys were lost.');
  assert((await draftOf(visit)).endsWith(TYPED), 'The composer lost text.');
  return mean(times);
}

function watchKeys() {
  let pressedAt;
  const time = async (start) => (await probe.frame().then(probe.painted)) - start;
  addEventListener('keydown', (key) => (pressedAt = performance.timeOrigin + key.timeStamp), true);
  addEventListener(
    'input',
    ({ isTrusted }) => isTrusted && globalThis.keys?.push(time(pressedAt)),
    true,
  );
}

const keyRow = (label, figure) => ({
  label: `A keystroke in 1,000 messages, ${label}, ms`,
  figure,
  target: '≤ 1.3 × the floor',
  judge: (get) => atMost(1.3, get() / get({ subject: 'floor' })),
});

/**
 * From a key's press to the end of the next frame, as the mean of 20 keys. The reply streams at
 * 200 deltas a second.
 */
export const keystroke = {
  subjects: EVERYONE,
  isThrottled: true,
  async run(visit) {
    // Threadkeep would keep the last run's reply, so its thread is made anew.
    await visit.seed({ messages: 1000, key: visit.subject !== 'threadkeep' && 'keystroke' });
    await visit.open({ messages: 1000 }, { prepare: watchKeys });
    await visit.settle();
    const idle = await timeKeys(visit);

    const { deltas } = markdown('mixed', 20_000);
    const reply = await visit.compose({ deltas }, { pace: 200, delay: 0 });
    await visit.send();
    await visit.page.evaluate(
      (heading) =>
        probe.until(() =>
          subject.transcript().textContent.split('Tell me more')[1]?.includes(heading),
        ),
      deltas[3].trim(),
    );
    await visit.page.evaluate(() => subject.input().focus());
    let streaming;
    await visit.profile(async () => (streaming = await timeKeys(visit)));
    reply.isEnding = true;
    await visit.finish(reply);
    await visit.verify(reply);
    return { idle, streaming };
  },
  rows: [keyRow('idle', 'idle'), keyRow('while a reply streams', 'streaming')],
};

/**
 * From Enter until a one-word answer is painted, as the mean of the first four sends after a
 * restore.
 */
export const send = {
  isThrottled: true,
  variants: [FEW, MANY],
  async run(visit, messages) {
    await visit.seed({ messages, key: 'send' });
    // Earlier runs have added to the thread, so it no longer ends at its last numbered message.
    await visit.open({ stateful: '' });
    const times = [];
    for (let count = 0; count < SENDS; count++) {
      const word = `Answer${Date.now()}`;
      const reply = await visit.compose({ deltas: [word] }, { delay: 0 });
      await visit.settle();
      await visit.page.evaluate(watchSend, word);
      await visit.send();
      times.push(await visit.page.evaluate(() => globalThis.sent));
      await visit.page.evaluate(() => probe.until(probe.isReady));
      assert(reply.request.previous_response_id, 'The request named no conversation.');
      assert.equal(reply.request.input.length, 1, 'The request held old messages.');
    }
    return { ms: mean(times) };
  },
  rows: againstFew('A stateful send in'),
};

/** Runs in the page. Times Enter until the answer is painted. */
function watchSend(word) {
  globalThis.sent = new Promise((resolve) => {
    const time = async ({ timeStamp }) => {
      const paintedAt = await probe.watchFrames(() => probe.tail().text.includes(word));
      resolve(paintedAt - performance.timeOrigin - timeStamp);
    };
    addEventListener('keydown', time, { capture: true, once: true });
  });
}
