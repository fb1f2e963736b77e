// What a new device's first sync costs the file server, when the threads were written by turns.
// A new device fetches 100 or 1,000 threads of 10 turns, written by turns: every thread's first,
// then every thread's second. Only the handler's time counts. Median of 5 runs.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { FileSessionIndexCoordinator } from '../../../src/server/files/coordinator.js';
import { FileStore } from '../../../src/server/files/file-store.js';
import { FileChatThreadRepository } from '../../../src/server/files/file-repository.js';
import { createThreadHandler } from '../../../src/server/thread-handler.js';
import { begin, record, turn } from '../../storage/store-contract.js';
import { question, text } from '../../support/builders.js';
import { cpuTime, medians, row } from '../measuring.js';
import { createProse } from '../prose.js';

const SIZES = [100, 1000];
const TURNS = 10;
const RUNS = 5;

/** Every thread gets its first turn, then every thread its second, and so on. */
function entriesOf(threads) {
  const prose = createProse();
  const ids = Array.from({ length: threads }, (_, n) => `thread${n}`);
  const nth = (id, n) => {
    const output = [{ role: 'assistant', contents: [text(prose(60))] }];
    const payload = { data: { input: [question(prose(10))], output } };
    return turn(id, `turn${n}`, n > 0 ? `turn${n - 1}` : null, n + 2, { payload });
  };
  const title = (id) => record(id, 'title', null, 1, { payload: { data: { text: prose(4) } } });
  return Array.from({ length: TURNS }, (_, n) =>
    ids.flatMap((id) => [...(n === 0 ? [begin(id), title(id)] : []), nth(id, n)]),
  ).flat();
}

/** Gives the server's CPU time. A new coordinator is a server that has just started. */
async function firstSync({ root, entries }, coordinator = new FileSessionIndexCoordinator()) {
  const repository = new FileChatThreadRepository({ root: () => root, coordinator });
  const handler = createThreadHandler({ repository, identify: () => 'ann' });
  let cpu = 0;
  let received = 0;
  for (let answer = { more: true }; answer.more; received += answer.entries.length) {
    const request = new Request('http://localhost/threads', {
      method: 'POST',
      headers: { 'content-type': 'application/json' },
      body: JSON.stringify({ cursor: answer.cursor, entries: [] }),
    });
    let response;
    cpu += await cpuTime(async () => (response = await handler(request)));
    if (!response.ok) throw new Error(await response.text());
    answer = await response.json();
  }
  if (received !== entries.length) throw new Error(`${received} of ${entries.length} came.`);
  return cpu;
}

export default async function () {
  const base = mkdtempSync(join(tmpdir(), 'threadkeep-'));
  const accounts = SIZES.map((n) => ({ root: join(base, `${n}`), entries: entriesOf(n) }));
  const running = new FileSessionIndexCoordinator();
  const measure = async (server, coordinator?) => {
    const syncs = accounts.map((account) => () => firstSync(account, coordinator));
    return row(`First sync, ${server}: CPU`, await medians(syncs, RUNS), 'ms', 20);
  };
  try {
    for (const { root, entries } of accounts) {
      await new FileStore(root, running).write('ann', entries);
    }
    return [
      await measure('a file server just started'),
      await measure('a running file server', running),
    ];
  } finally {
    rmSync(base, { recursive: true });
  }
}
