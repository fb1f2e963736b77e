// Breaks a real Chromium at random moments of a chat, and checks that nothing is lost or doubled.
//   --count N    how many faults (300)
//   --seed N     repeats the choices of an earlier run, though not the browser's timing
//   --way NAME   `tag` or `frame`, on a site that serves no script of its own
//   --built      uses `dist` as it is
//   --long       instead, one reply that lasts six minutes
import assert from 'node:assert/strict';
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual, parseArgs } from 'node:util';
import { register } from 'tsx/esm/api';
import { mustRun } from './run.js';

register();
const { Chat } = await import('../test/e2e/support/chat.ts');
const { kill, stopWorkers } = await import('../test/e2e/support/faults.ts');
const { startHosted } = await import('../test/e2e/support/hosted.ts');
const { endSharedWorkers } = await import('../test/e2e/support/shared-workers.ts');
const { chatPage, startSite } = await import('../test/e2e/support/site.ts');
const { launch } = await import('../test/e2e/support/stage.ts');
const { until } = await import('../test/support/builders.ts');

const WORDS = 12;
const WORD_MS = 40;
const TURNS_IN_THREAD = 10;
const LONG_SECONDS = 360;

const { values: options } = parseArgs({
  options: {
    count: { type: 'string', default: '300' },
    seed: { type: 'string', default: String(Date.now() % 1e6) },
    way: { type: 'string' },
    built: { type: 'boolean' },
    long: { type: 'boolean' },
  },
});

if (!options.built) await mustRun('node scripts/build.js --bundles');

let state = Number(options.seed);
const random = () => (state = (Math.imul(state, 1664525) + 1013904223) >>> 0) / 2 ** 32;

assert.ok([undefined, 'tag', 'frame'].includes(options.way), '--way is `tag` or `frame`');
const hosted = options.way && (await startHosted(options.way));
const site = hosted ?? (await startSite({ '/': chatPage() }));
const userDataDir = await mkdtemp(join(tmpdir(), 'threadkeep-'));
const uncaught = [];
const outcomes = {};
let browser, chat;

async function start() {
  browser = await launch({ userDataDir });
  const [page] = await browser.pages();
  page.on('pageerror', (error) => uncaught.push(error.message));
  chat = await new Chat(page).goto(hosted ? `${hosted.shop.origin}/shoes` : site.origin);
}

const FAULTS = {
  reload: () => chat.reload(),
  'worker stop': () => (options.way === 'tag' ? endSharedWorkers(browser) : stopWorkers(chat)),
  'browser kill': () => kill(browser).then(start),
};

const wordsOf = (question) => Array.from({ length: WORDS }, (_, index) => `${question}w${index}; `);

/** Answers each request word by word, whatever becomes of the browser. */
async function answer(request, response) {
  const reply = await site.model.handle(request, response).catch(() => undefined);
  if (!reply || options.long) return;
  for (const word of wordsOf(reply.body.messages.at(-1).content.slice(0, -1))) {
    reply.text(word);
    await sleep(WORD_MS);
  }
  reply.end();
}
if (hosted) hosted.answer = answer;
else site.routes['/v1/chat/completions'] = answer;

const turns = () =>
  chat.run(async (boundary) => {
    const thread = await boundary.repository.getThread('anonymous', boundary.threadId);
    return thread?.turns ?? [];
  });
const textOf = (messages) =>
  messages.flatMap(({ contents }) => contents.map(({ text }) => text)).join('');

/** Asks, breaks something, and gives what became of the question. */
async function round(name, fault, delay) {
  const question = `${name}?`;
  const before = await turns();
  await chat.ask(question);
  await sleep(delay);
  const wasAccepted = (await chat.draft()) === '';
  await FAULTS[fault]();

  // A send may still be under way in a page that lived, or in the worker of one that did not.
  const isSettled = async () => {
    if (fault === 'worker stop' && (await chat.draft())) return false;
    const { held } = await chat.run(() => navigator.locks.query());
    // A shared worker holds one for as long as it lives, and a new chat one while it shows a draft.
    const isLocked = held.some(({ name }) => !/^threadkeep:(worker |unlisted:)/.test(name));
    return !isLocked && ['idle', 'error'].includes(await chat.attribute('status'));
  };
  let after;
  await until(async () => {
    after = await turns();
    return (await isSettled()) && (await turns()).length === after.length;
  }, 30_000);

  assert.deepEqual(after.slice(0, before.length), before, 'a committed turn changed');
  const [turn, ...extra] = after.slice(before.length);
  assert.deepEqual(extra, [], 'one send made several turns');
  const requests = site.model.requests.filter(({ lines }) => lines.at(-1) === `user: ${question}`);
  assert.ok(requests.length <= (turn ? 1 : 0), `${requests.length} requests for one send`);
  assert.deepEqual(uncaught, [], 'the page threw');
  assert.equal(await chat.attribute('mode'), 'worker');
  if (!turn) {
    assert.ok(!wasAccepted, 'an accepted message was lost');
    const draft = await chat.draft();
    await chat.run(() => void (find('message-input').value = ''));
    return draft === question ? 'still a draft' : 'never stored';
  }

  const answer = textOf(turn.output);
  const whole = wordsOf(name).join('');
  assert.equal(textOf(turn.input), question);
  assert.ok(whole.startsWith(answer), `the answer is garbled: ${answer}`);
  if (turn.finishReason === 'stop') assert.equal(answer, whole, 'a part poses as the whole');
  else assert.equal(turn.finishReason, 'interrupted');
  // With a frame the page stores the question, and may go before it has passed the request on.
  const hasBegun = options.way !== 'frame' || requests.length > 0;
  if (fault === 'reload' && hasBegun)
    assert.equal(turn.finishReason, 'stop', 'a reload ended the reply');
  const wordsIn = (text) => text.match(/q\d+(\?|w\d+;)/g);
  const stored = wordsIn(after.map(({ input, output }) => textOf([...input, ...output])).join(''));
  // The list is drawn a frame after the status changes, and until then may have more or less.
  const isDrawn = async () => isDeepStrictEqual(wordsIn(await chat.text()), stored);
  await until(isDrawn, 5000).catch(() => undefined);
  assert.deepEqual(wordsIn(await chat.text()), stored, 'the screen differs from storage');
  assert.equal(await chat.draft(), '', 'a sent message is still in the composer');
  return turn.finishReason === 'stop' ? 'whole' : 'interrupted';
}

async function manyFaults() {
  console.log(`Seed ${options.seed}`);
  for (let index = 1; index <= Number(options.count); index++) {
    const choice = random();
    const fault = choice < 0.6 ? 'reload' : choice < 0.93 ? 'worker stop' : 'browser kill';
    // Squared, so that the moments round the send, where most can go wrong, come up most.
    const delay = Math.floor(random() ** 2 * WORDS * WORD_MS * 1.4);
    const outcome = await round(`q${index}`, fault, delay).catch((cause) => {
      throw new Error(`Fault ${index}: ${fault} after ${delay} ms`, { cause });
    });
    const row = (outcomes[fault] ??= {
      whole: 0,
      interrupted: 0,
      'still a draft': 0,
      'never stored': 0,
    });
    row[outcome]++;
    if (index % TURNS_IN_THREAD > 0) continue;
    console.log(`${index} faults`);
    await chat.run((boundary) => boundary.newThread());
  }
  console.log('No invariant was broken.');
}

/** Puppeteer lets go of a service worker as it starts, so no debugger keeps this one alive. */
async function longReply() {
  await chat.ask('Take your time');
  const reply = await site.model.next();
  let whole = '';
  for (let second = 0; second < LONG_SECONDS; second += 5) {
    whole += `${second} `;
    reply.text(`${second} `);
    await sleep(5000);
    assert.ok(!reply.isClosed, `the request was dropped after ${second} s`);
  }
  const session = await browser.target().createCDPSession();
  const { targetInfos } = await session.send('Target.getTargets');
  const workers = targetInfos.filter(({ type }) => type === 'service_worker');
  assert.deepEqual(
    workers.map(({ attached }) => attached),
    [false],
  );
  reply.end();
  await chat.becomes('idle');
  const [turn] = await turns();
  assert.deepEqual(
    [await chat.attribute('mode'), turn.finishReason, textOf(turn.output)],
    ['worker', 'stop', whole],
  );
  assert.equal(site.model.requests.length, 1);
  console.log(`A reply of ${LONG_SECONDS} s completed in the worker.`);
}

try {
  await start();
  await (options.long ? longReply() : manyFaults());
} finally {
  if (!options.long) console.table(outcomes);
  await browser?.close();
  site.close();
  await rm(userDataDir, { recursive: true, force: true, maxRetries: 5 });
}
