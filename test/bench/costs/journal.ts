// What the journal of one reply costs under `redact`.
// A reply of 2,000 or 20,000 words, 20 to a batch, under all four masks, with an address split
// between two deltas every 100. Bytes are the JSON that the backend is handed, and CPU leaves the
// backend out. Median of 7 runs.
import { mock } from 'node:test';
import { JournalWriter } from '../../../src/agent/journal-writer.js';
import { createCodec } from '../../../src/storage/policy/policy-codec.js';
import { createRedactor } from '../../../src/storage/policy/redaction.js';
import { ThreadStore } from '../../../src/storage/thread-store.js';
import { reduceTurn } from '../../../src/transcript/reducer.js';
import { text } from '../../support/builders.js';
import { cpuTime, medians, row } from '../measuring.js';
import { createProse } from '../prose.js';

const SIZES = [2000, 20_000];
/** At 150 ms a batch, this is about 130 deltas a second. */
const DELTAS_PER_BATCH = 20;
const RUNS = 7;

/** A word a delta. Now and then an address comes in two halves, or `extra` parts come between. */
function deltasOf(count, extra = () => []) {
  const prose = createProse();
  const words = { 98: 'ann@exa', 99: 'mple.com ' };
  return Array.from({ length: count }, (_, n) => ({
    contents: [text(words[n % 100] ?? `${prose(1)} `), ...extra(n)],
  }));
}

function citationsAndCalls(n) {
  const callId = `call${n}`;
  if (n % 1000 === 500) return [{ type: 'tool-call', callId, name: 'find', arguments: { n } }];
  return n % 130 === 19 ? [{ type: 'citation', url: `https://example.com/${n}` }] : [];
}

/** Gives the bytes that were written. */
async function journal(deltas) {
  let bytes = 0;
  const entryStore = {
    write: async (_userId, writes) => void (bytes += Buffer.byteLength(JSON.stringify(writes))),
  };
  const redactor = createRedactor({ masks: ['email', 'phone', 'card', 'secret'] });
  const ref = { userId: 'ann', threadId: 'thread' };
  const store = new ThreadStore({ entryStore }, createCodec({ redactor }), ref);
  let turn = { id: 'turn', parentId: null, at: 1, input: [], output: [] };
  const writer = new JournalWriter(store, 0, () => turn);
  for (const [index, delta] of deltas.entries()) {
    turn = reduceTurn(turn, delta);
    writer.add(delta);
    if ((index + 1) % DELTAS_PER_BATCH > 0) continue;
    mock.timers.runAll();
    await writer.close();
  }
  return bytes;
}

async function rowsFor(reply, extra) {
  const replies = SIZES.map((count) => deltasOf(count, extra));
  const kilobytes = replies.map((deltas) => async () => (await journal(deltas)) / 1000);
  const cpu = replies.map((deltas) => () => cpuTime(() => journal(deltas)));
  return [
    row(`Journal under \`redact\`, ${reply}: bytes written`, await medians(kilobytes, 1), 'kB', 15),
    row(`Journal under \`redact\`, ${reply}: CPU`, await medians(cpu, RUNS), 'ms', 15),
  ];
}

export default async function () {
  mock.timers.enable({ apis: ['setTimeout'] });
  try {
    return [
      ...(await rowsFor('prose')),
      ...(await rowsFor('with citations and calls', citationsAndCalls)),
    ];
  } finally {
    mock.timers.reset();
  }
}
