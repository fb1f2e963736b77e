import { withDatabase } from '../../src/storage/database.js';
import { keyOf } from '../../src/storage/entries.js';
import { ChatThreadRepository } from '../../src/storage/repository/chat-thread-repository.js';
import { MemoryThreadRepository } from '../../src/storage/repository/memory-thread-repository.js';
import { CONTEXT } from '../../src/storage/repository/site-repository.js';
import { median } from './measuring.js';
import { createProse, word } from './prose.js';

const MESSAGES_PER_THREAD = 20;
const WORDS_PER_MESSAGE = 30;

const prose = createProse();
const repositories = new Map();

function conversation(number) {
  const node = (index) => ({
    parent: index > 0 ? `m${index - 1}` : null,
    message: {
      author: { role: index % 2 ? 'assistant' : 'user' },
      create_time: 1_700_000_000 + number * 100 + index,
      content: { content_type: 'text', parts: [prose(WORDS_PER_MESSAGE)] },
    },
  });
  const nodes = Array.from({ length: MESSAGES_PER_THREAD }, (_, n) => [`m${n}`, node(n)]);
  return { id: `c${number}`, title: prose(4), mapping: Object.fromEntries(nodes) };
}

async function time(work) {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** Imports into memory and copies the result in one go, which is far quicker than entry by entry. */
export async function fill(threads) {
  const [userId, root] = ['user', () => `bench-${threads}`];
  const memory = new MemoryThreadRepository({ root });
  const json = JSON.stringify(Array.from({ length: threads }, (_, n) => conversation(n)));
  await memory.importThreads(userId, new Blob([json]));
  const { entryStore } = memory[CONTEXT]().site;
  const { entries } = await entryStore.readChanges(userId, 0, Infinity);
  const rows = await entryStore.listThreads(userId, { limit: Infinity });
  await withDatabase(root(), async (database) => {
    const transaction = database.transaction(['entries', 'threads', 'counters'], 'readwrite');
    for (const [index, entry] of entries.entries()) {
      const parent = entry.kind === 'turn' && { parent: entry.parentId ?? '' };
      const stored = { userId, key: keyOf(entry), entry, seq: index + 1, ...parent };
      transaction.objectStore('entries').put(stored);
    }
    for (const row of rows) transaction.objectStore('threads').put({ ...row, userId });
    transaction.objectStore('counters').put(entries.length, userId);
    await transaction.done;
  });
  repositories.set(threads, new ChatThreadRepository({ root }));
}

/** Takes the sizes in turn, so that a busy machine slows them alike. */
export async function list(runs) {
  const times = new Map([...repositories.keys()].map((threads) => [threads, []]));
  for (let run = 0; run < runs; run++) {
    for (const [threads, repository] of repositories) {
      const firstPage = () =>
        Promise.all([true, false].map((pinned) => repository.getThreads('user', { pinned })));
      times.get(threads).push(await time(firstPage));
    }
  }
  return [...times.values()].map(median);
}

export async function index(threads) {
  let longestTask = 0;
  const observer = new PerformanceObserver((tasks) => {
    for (const { duration } of tasks.getEntries()) longestTask = Math.max(longestTask, duration);
  });
  observer.observe({ type: 'longtask' });
  const start = performance.now();
  let first = Infinity;
  const onProgress = ({ hits }) => {
    if (hits.length > 0) first = Math.min(first, performance.now() - start);
  };
  const total = await time(() =>
    repositories.get(threads).search('user', word(500), { onProgress }),
  );
  observer.disconnect();
  return { total, first, longestTask };
}

export async function search(threads, runs) {
  const queries = {
    'the commonest word': word(0),
    'a rare word': word(25_000),
    'two letters': word(0).slice(0, 2),
    'a common and a rare word': `${word(0)} ${word(25_000)}`,
    'three words': [3, 40, 500].map(word).join(' '),
    'a common word and one that is nowhere': `${word(0)} xyzzy`,
  };
  const results = [];
  for (const [name, query] of Object.entries(queries)) {
    const times = [];
    let hits;
    for (let run = 0; run < runs; run++) {
      times.push(
        await time(async () => (hits = await repositories.get(threads).search('user', query))),
      );
    }
    results.push({ name, hits: hits.length, median: median(times) });
  }
  return results;
}
