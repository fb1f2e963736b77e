// The memory that the search index keeps, against the text that it covers.
// 20,000 messages in 1,000 threads, from 30,000 words that follow Zipf's law. The index is what
// the first search adds to the heap and to array buffers, after garbage collection. The text is
// counted as UTF-8.
import { setFlagsFromString } from 'node:v8';
import { runInNewContext } from 'node:vm';
import { createId } from '../../../src/model/ids.js';
import { MemoryThreadRepository } from '../../../src/storage/repository/memory-thread-repository.js';
import { CONTEXT } from '../../../src/storage/repository/site-repository.js';
import { begin, record, turn } from '../../storage/store-contract.js';
import { question, text } from '../../support/builders.js';
import { row } from '../measuring.js';
import { createProse, word } from '../prose.js';

const MESSAGES = 20_000;
const TURNS_PER_THREAD = 10;

setFlagsFromString('--expose-gc');
const collectGarbage = runInNewContext('gc');

function retainedBytes() {
  // One collection finds the dead array buffers, and the next waits until they are freed.
  collectGarbage();
  collectGarbage();
  const { heapUsed, external } = process.memoryUsage();
  return heapUsed + external;
}

/** Gives the bytes of the text that was stored. */
async function fill(entryStore, wordsPerMessage) {
  const prose = createProse();
  let bytes = 0;
  const say = (length) => {
    const said = prose(length);
    bytes += Buffer.byteLength(said);
    return said;
  };
  for (let at = Date.now(), left = MESSAGES; left > 0; left -= 2 * TURNS_PER_THREAD) {
    const threadId = createId();
    const title = record(threadId, 'title', null, at, { payload: { data: { text: say(4) } } });
    const ids = Array.from({ length: TURNS_PER_THREAD }, createId);
    const turns = ids.map((id, n) => {
      const output = [{ role: 'assistant', contents: [text(say(wordsPerMessage))] }];
      const payload = { data: { input: [question(say(wordsPerMessage))], output } };
      return turn(threadId, id, ids[n - 1] ?? null, ++at, { payload });
    });
    const entries = [begin(threadId, { createdAt: at }), title, ...turns];
    await entryStore.write('ann', structuredClone(entries));
  }
  return bytes;
}

async function measure(wordsPerMessage) {
  const root = createId();
  const repository = new MemoryThreadRepository({ root: () => root });
  const { entryStore } = repository[CONTEXT]().site;
  const textBytes = await fill(entryStore, wordsPerMessage);
  // As from a disk, what is read is a copy, so the index is charged for any of it that it keeps.
  const readChanges = entryStore.readChanges.bind(entryStore);
  entryStore.readChanges = async (...query) => structuredClone(await readChanges(...query));

  const before = retainedBytes();
  await repository.search('ann', '');
  const indexBytes = retainedBytes() - before;
  if ((await repository.search('ann', word(0))).length === 0) throw new Error('Nothing was found.');
  const measure = `Search, messages of ${wordsPerMessage} words: their text, and the index`;
  return row(measure, [textBytes / 1000, indexBytes / 1000], 'kB', 4);
}

export default async function () {
  return [await measure(30), await measure(10)];
}
