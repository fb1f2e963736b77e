/* global probe, subject */
import assert from 'node:assert/strict';
import { setTimeout as sleep } from 'node:timers/promises';
import { serialize } from 'node:v8';
import { markdown, numbered } from '../content.js';
import { atMost, sum } from '../figures.js';

const prose = (count, ...more) => ({ deltas: [...more, ...markdown('prose', count).deltas] });

const REPLIES = {
  short: ['a short reply', prose(50)],
  long: ['a long reply', prose(5000)],
  // One character beyond Latin-1 makes V8 store a whole string at two bytes a character.
  wide: ['a long reply with a curly quote', prose(5000, 'It’s ')],
};

/** Runs in the page. Every key and record in IndexedDB, with binary data as text of its length. */
async function readRecords() {
  const done = (request) =>
    new Promise((resolve, reject) => {
      request.onsuccess = () => resolve(request.result);
      request.onerror = () => reject(request.error);
    });
  const records = [];
  for (const { name } of await indexedDB.databases()) {
    const database = await done(indexedDB.open(name));
    for (const name of database.objectStoreNames) {
      const store = database.transaction(name).objectStore(name);
      records.push(...(await Promise.all([store.getAllKeys(), store.getAll()].map(done))).flat());
    }
    database.close();
  }
  return JSON.stringify(records, (_, value) => {
    const bytes = value instanceof Blob ? value.size : value?.byteLength;
    return bytes === undefined ? value : ' '.repeat(bytes);
  });
}

/** Node's serializer is the one that Chromium stores values with. */
async function storedBytes({ page }) {
  const records = JSON.parse(await page.evaluate(readRecords));
  return sum(records.map((record) => serialize(record).length));
}

/**
 * The serialized keys and records that one turn adds to a thread, against the reply's UTF-8 bytes.
 * Indexes and the database's own compression are left out.
 */
export const storage = {
  async run(visit) {
    await visit.open();
    await visit.converse(prose(10), { delay: 0 });
    const figures = {};
    for (const [name, [, content]] of Object.entries(REPLIES)) {
      const before = await storedBytes(visit);
      const { text } = await visit.converse(content, { delay: 0, pace: 10_000 });
      figures[name] = (await storedBytes(visit)) - before;
      figures[`${name} text`] = Buffer.byteLength(text);
      assert(figures[name] > 0, 'Nothing was stored.');
    }
    return figures;
  },
  rows: Object.entries(REPLIES).map(([figure, [name]]) => ({
    label: `Stored for ${name}, bytes`,
    figure,
    target: '≤ 1.3 × its text + 1 kB',
    judge: (get) =>
      atMost(1.3, Math.max(0, get() - 1000) / get({ figure: `${figure} text` }), '× + 1 kB'),
  })),
};

/**
 * Every browser process gets `SIGKILL` mid-reply. The loss is the age of the first delta that a
 * restart does not show.
 */
export const crash = {
  async run(visit) {
    await visit.open({ thread: '' });
    const reply = await visit.compose(numbered(10_000), { pace: 200, delay: 0 });
    await visit.send();
    await visit.page.evaluate(() => probe.until(() => /w\d/.test(probe.tail().text)));
    // At any point between two writes of the journal.
    await sleep(700 + Math.random() * 300);
    const killedAt = await visit.lab.crash();

    await visit.load('/pages/threadkeep.html?thread');
    const shown = await visit.page.evaluate(async () => {
      const text = () => subject.transcript()?.textContent ?? '';
      await probe.until(() => text().includes('Tell me more'));
      await probe.until(() => !['restoring', 'streaming'].includes(subject.boundary.status));
      await probe.frame().then(probe.frame);
      return text();
    });
    const kept = shown.match(/w\d+/g) ?? [];
    assert(
      kept.every((word, n) => word === `w${n}`),
      'What was kept is not the start of the reply.',
    );
    return { lost: Math.max(0, killedAt - (reply.sentAt[kept.length] ?? killedAt)) };
  },
  rows: [
    {
      label: 'Text lost when the browser is killed, ms',
      figure: 'lost',
      target: '≤ 300 ms in every run',
      judge: (get) => atMost(300, get({ share: 1 }), ' ms'),
    },
  ],
};
