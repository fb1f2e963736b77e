/* global probe, subject */
import assert from 'node:assert/strict';
import { writeFile } from 'node:fs/promises';
import { setTimeout as sleep } from 'node:timers/promises';
import { history, LAST_WORD } from './content.js';
import { installProbe } from './probe.js';
import { Reply } from './server.js';

const QUIET_MS = 100;
const TASKS = ['-*', 'disabled-by-default-devtools.timeline'];
const PROFILE = [
  ...TASKS,
  'devtools.timeline',
  'v8.execute',
  'disabled-by-default-v8.cpu_profiler',
];

/** One run of one measure: a subject's page, driven as a visitor would drive it. */
export class Visit {
  /** Set by a measure that can say how much a run had cost when it timed out. */
  soFar;
  #errors = [];
  #isOver = false;
  #isTracing = false;

  constructor(lab, subject, { throttle, pace, traceFile }) {
    Object.assign(this, { lab, subject, throttle, pace, traceFile });
    this.site = lab.server.addSite();
  }

  /** Opens a new tab on `path`. `prepare` runs in it before its scripts do. */
  async load(path, { prepare, network, throttle = this.throttle } = {}) {
    await this.#closeTab();
    assert(!this.#isOver, 'The run is over.');
    const page = (this.page = await this.lab.browser.newPage());
    page.on('pageerror', ({ message }) => this.#errors.push(message));
    this.cdp = await page.createCDPSession();
    await page.evaluateOnNewDocument(installProbe);
    if (prepare) await page.evaluateOnNewDocument(prepare);
    if (network) {
      await this.cdp.send('Network.enable');
      await this.cdp.send('Network.emulateNetworkConditions', network);
    }
    await page.emulateCPUThrottling(throttle);
    await page.goto(this.site.origin + path, { timeout: 0 });
    await this.cdp.send('Performance.enable', { timeDomain: 'threadTicks' });
  }

  /** Opens the subject's page. Resolves with the milliseconds until one could read and type. */
  async open(query = {}, options) {
    const search = new URLSearchParams(query).toString();
    await this.load(`/pages/${this.subject}.html${search && '?'}${search}`, options);
    const ms = await this.page.evaluate(
      async () => (await probe.restored) - performance.timeOrigin,
    );
    if (this.subject === 'threadkeep') {
      await this.page.evaluate(() => probe.until(() => subject.boundary.mode));
      assert.equal(await this.page.evaluate(() => subject.boundary.mode), 'worker');
    }
    await this.page.evaluate(() => subject.input().focus());
    return ms;
  }

  /**
   * Moves to a site that has `threads` threads of `messages` messages, and has been visited once.
   * Runs that give the same `key` share it. Threadkeep and TanStack AI store them. The others ask the server.
   */
  async seed({ messages, threads = 1, images = false, key }) {
    const name = key && `${this.subject} ${messages} ${key}`;
    if (this.lab.seeded.has(name)) return void (this.site = this.lab.seeded.get(name));
    await this.open({}, { throttle: 1 });
    if (this.subject === 'threadkeep') {
      await this.page.evaluate(saveThreads, history(messages), threads, images);
    }
    if (this.subject === 'tanstack') {
      await this.page.evaluate((all) => subject.save(all), history(messages));
    }
    if (name) this.lab.seeded.set(name, this.site);
  }

  /** Types a question, and sets the reply that it will get. */
  async compose(content, options) {
    await this.page.keyboard.sendCharacter('Tell me more');
    return (this.site.reply = new Reply(content, { pace: this.pace, ...options }));
  }

  send() {
    return this.page.keyboard.press('Enter');
  }

  /** Waits until the page has shown the reply's end, and has nothing left to do. */
  async finish(reply) {
    await reply.finished;
    await this.page.evaluate(
      (word) => probe.until(() => probe.tail().text.includes(word) && probe.isReady()),
      LAST_WORD,
    );
    await this.settle();
  }

  async settle() {
    for (let before = -Infinity, after; (after = await this.cpu()) - before > QUIET_MS / 10;) {
      before = after;
      await sleep(QUIET_MS);
    }
  }

  /** Fails unless the page holds every word of the reply, in order, and drew its Markdown. */
  async verify(reply) {
    const [shown, missing] = await this.page.evaluate((elements) => {
      const root = subject.transcript();
      return [root.textContent, elements.filter((tag) => !root.querySelector(tag))];
    }, reply.elements);
    let at = shown.lastIndexOf('Tell me more');
    assert(at >= 0, 'The question is not shown.');
    for (const word of reply.text.replace(/```js/g, '').match(/\w+/g)) {
      at = shown.indexOf(word, at);
      assert(at >= 0, 'Part of the reply is not shown.');
      at += word.length;
    }
    if (this.subject !== 'floor') assert(missing.length === 0, `Nothing is drawn as ${missing}.`);
  }

  async converse(content, options) {
    const reply = await this.compose(content, options);
    await this.send();
    await this.finish(reply);
    await this.verify(reply);
    return reply;
  }

  /** Milliseconds of CPU in the main thread's tasks. Throttling spins between tasks too. */
  async cpu() {
    const { metrics } = await this.cdp.send('Performance.getMetrics');
    return metrics.find(({ name }) => name === 'TaskDuration').value * 1000;
  }

  /** Resolves with the trace events of `work`: only its tasks, unless a profile was asked for. */
  async trace(work) {
    await this.page.tracing.start({ categories: this.traceFile ? PROFILE : TASKS });
    this.#isTracing = true;
    await work();
    this.#isTracing = false;
    const trace = Buffer.from(await this.page.tracing.stop());
    if (this.traceFile) await writeFile(this.traceFile, trace);
    return JSON.parse(trace).traceEvents;
  }

  /** Runs `work`, under the profiler if that was asked for. */
  profile(work) {
    return this.traceFile ? this.trace(work) : work();
  }

  checkErrors() {
    assert(this.#errors.length === 0, `The page threw: ${this.#errors[0]}`);
  }

  async close() {
    this.#isOver = true;
    if (this.site.reply) this.site.reply.isEnding = true;
    // A page that is stuck may never end its trace, and only one can run at a time.
    if (this.#isTracing) await this.lab.crash();
    await this.#closeTab();
  }

  /** Stops the worker too, so that it costs the next page nothing and starts cold. */
  async #closeTab() {
    const { page, cdp } = this;
    this.page = undefined;
    if (!page?.browser().connected) return;
    if (this.subject === 'threadkeep') {
      await cdp.send('ServiceWorker.enable');
      await cdp.send('ServiceWorker.stopAllWorkers');
    }
    await page.close();
  }
}

/** Runs in the page. With `images`, every tenth question has one, to give object URLs work. */
async function saveThreads(messages, threads, images) {
  const canvas = new OffscreenCanvas(16, 16);
  canvas.getContext('2d');
  const image = { type: 'data', name: 'square.png', blob: await canvas.convertToBlob() };
  const toMessage = ({ role, text }, ...more) => ({
    id: crypto.randomUUID(),
    role,
    contents: [...more, { type: 'text', text }],
  });
  for (let thread = 0; thread < threads; thread++) {
    const turns = [];
    for (let n = 0; n < messages.length; n += 2) {
      turns.push({
        id: crypto.randomUUID(),
        parentId: turns.at(-1)?.id ?? null,
        at: Date.now() - 60_000 + n,
        input: [toMessage(messages[n], ...(images && n % 20 === 0 ? [image] : []))],
        output: [toMessage(messages[n + 1])],
        finishReason: 'stop',
        conversationId: 'resp_1',
      });
    }
    const saved = { id: `thread-${thread}`, agentId: 'default', turns };
    await subject.boundary.repository.saveThread('anonymous', saved);
  }
}
