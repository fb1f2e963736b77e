// What one poll of the file server costs: a page with no live channel asks how things stand, and syncs.
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { checkAccount } from '../../../src/server/exchange.js';
import { FileChatThreadRepository } from '../../../src/server/files/file-repository.js';
import { createThreadHandler } from '../../../src/server/thread-handler.js';
import { CONTEXT } from '../../../src/storage/repository/site-repository.js';
import { begin, record, turn } from '../../storage/store-contract.js';
import { cpuTime, medians, row } from '../measuring.js';

const SIZES = [100, 1000];
const POLLS = 50;
const RUNS = 5;

/** Gives a function that measures a poll, in microseconds. */
async function prepare(root, threads) {
  const repository = new FileChatThreadRepository({ root: () => root });
  const entries = Array.from({ length: threads }, (_, n) => `thread${n}`).flatMap((id) => [
    begin(id),
    record(id, 'title', null, 1, { payload: { data: { text: id } } }),
    turn(id, 'turn', null, 2),
  ]);
  await repository[CONTEXT]().site.entryStore.write('ann', entries);
  const handler = createThreadHandler({ repository, identify: () => 'ann', live: false });
  const post = async (body) => {
    const response = await handler(
      new Request('http://localhost/threads', {
        method: 'POST',
        headers: { 'content-type': 'application/json' },
        body: JSON.stringify({ account: checkAccount('ann', undefined), ...body }),
      }),
    );
    if (!response.ok) throw new Error(await response.text());
    return response.text();
  };
  let answer = { more: true, cursor: undefined };
  const sync = async () => JSON.parse(await post({ cursor: answer.cursor, entries: [] }));
  while (answer.more) answer = await sync();
  const poll = async () => {
    for (let n = 0; n < POLLS; n++) {
      await post({ watch: { agentId: 'default', once: true } });
      await sync();
    }
  };
  return async () => (1000 * (await cpuTime(poll))) / POLLS;
}

export default async function () {
  const base = mkdtempSync(join(tmpdir(), 'threadkeep-'));
  try {
    const polls = await Promise.all(SIZES.map((n) => prepare(join(base, `${n}`), n)));
    return [row('One poll of the file server: CPU', await medians(polls, RUNS), 'µs', 2)];
  } finally {
    rmSync(base, { recursive: true });
  }
}
