// What a form page costs its server, over HTTP and files, up to the limits on a reply and a page.
// The server's CPU time for a form page, over HTTP and files, with a tenth and all of what the
// limits allow; and how long another visitor's page waits meanwhile.
import { mkdtemp, rm } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import {
  createFormHandler,
  FileChatThreadRepository,
  toNodeListener,
} from '../../../src/entries/server.js';
import { MAX_PARTS, MAX_TEXT_LENGTH } from '../../../src/protocols/limits.js';
import { listen } from '../../server/support.js';
import { question, text } from '../../support/builders.js';

const LIMIT = 12;
/** A page that held the process for all of its rendering would make the wait ten times as long. */
const WAIT_LIMIT = 5;
const PAGE_TURNS = 50;

const PROSE = 'Some **bold** words, a [link](https://example.com/) and `code` in a sentence.\n\n';
const MIXED = `## Heading\n\n${PROSE}- one\n- two\n\n\`\`\`js\nlet a = 1;\n\`\`\`\n\n|a|b|\n|-|-|\n|1|2|\n\n`;

const times = <T>(length: number, make: (index: number) => T) =>
  Array.from({ length }, (_, index) => make(index));
const filled = (unit: string, length: number, start = '') => [
  text(start.padEnd(Math.floor(length), unit)),
];

/** Each gives the replies of a thread, at a share of the most that the limits allow. */
const THREADS: Record<string, (share: number) => object[][]> = {
  'a reply of mixed Markdown, to 4,194,304 characters': (share) => [
    filled(MIXED, share * MAX_TEXT_LENGTH),
  ],
  'a reply that is one table, to 4,194,304 characters': (share) => [
    filled(
      '| A row of the table | and its second cell |\n',
      share * MAX_TEXT_LENGTH,
      '|a|b|\n|-|-|\n',
    ),
  ],
  'a reply that is one block of code, to 4,194,304 characters': (share) => [
    filled('let a = b < c;\n', share * MAX_TEXT_LENGTH, '```js\n'),
  ],
  'a reply of tool calls, to 10,000': (share) => [
    times(share * MAX_PARTS, (n) => ({
      type: 'tool-call',
      callId: `${n}`,
      name: 'f',
      arguments: { n },
    })),
  ],
  'a full page, to 50 turns of 80,000 characters': (share) =>
    times(share * PAGE_TURNS, () => filled(PROSE, 80_000)),
  'a thread of the longest replies, to 50': (share) =>
    times(share * PAGE_TURNS, () => filled(PROSE, MAX_TEXT_LENGTH)),
  'a thread of short turns, to 10,000': (share) => times(share * 10_000, () => filled(PROSE, 500)),
};

const toTurn = (contents: object[], index: number) => ({
  id: `turn-${index}`,
  parentId: index > 0 ? `turn-${index - 1}` : null,
  at: index + 1,
  input: [question('Go on')],
  output: [{ role: 'assistant', contents }],
  finishReason: 'stop',
});

async function load(url: string): Promise<void> {
  const response = await fetch(url);
  if (!response.ok) throw new Error(`${url} answered ${response.status}.`);
  await response.body.pipeTo(new WritableStream());
}

/** CPU time, which other programs on the machine disturb far less than they do the clock. */
async function cpuTime(url: string, runs: number): Promise<number> {
  const start = process.cpuUsage();
  for (let run = 0; run < runs; run++) await load(url);
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000 / runs;
}

/** The longest that a request for `other` takes while `url` is being served. */
async function longestWait(url: string, other: string): Promise<number> {
  let isServed = false;
  let longest = 0;
  const page = load(url).finally(() => (isServed = true));
  while (!isServed) {
    const start = performance.now();
    await load(other);
    longest = Math.max(longest, performance.now() - start);
  }
  await page;
  return longest;
}

const row = (measure: string, small: number, large: number, limit: number) => ({
  measure,
  small: `${Math.round(small)} ms`,
  large: `${Math.round(large)} ms`,
  ratio: large / small,
  limit,
});

export default async function formPage() {
  const root = await mkdtemp(join(tmpdir(), 'threadkeep-form-page-'));
  const repository = new FileChatThreadRepository({ root: () => root });
  const handler = createFormHandler({
    repository,
    identify: () => 'ann',
    secret: 'a secret for this benchmark only',
    client: { async *stream() {} },
  });
  const server = await listen(toNodeListener(handler));
  let count = 0;
  const store = async (replies: object[][]) => {
    const id = `thread-${count++}`;
    const turns = replies.map(toTurn);
    await repository.saveThread('ann', { id, agentId: 'default', createdAt: 1, turns });
    return `${server.url}/?thread=${id}`;
  };
  try {
    const rows = [];
    for (const [name, repliesAt] of Object.entries(THREADS)) {
      const [small, large] = [await store(repliesAt(0.1)), await store(repliesAt(1))];
      // Or the small page would also pay for compiling the code.
      await load(small);
      rows.push(
        row(
          `CPU for a form page: ${name}`,
          await cpuTime(small, 3),
          await cpuTime(large, 1),
          LIMIT,
        ),
      );
      if (rows.length > 1) continue;
      const other = `${server.url}/?thread=empty`;
      const [short, long] = [await longestWait(small, other), await longestWait(large, other)];
      rows.push(row('The longest wait for another page meanwhile', short, long, WAIT_LIMIT));
    }
    return rows;
  } finally {
    server.close();
    await rm(root, { recursive: true, force: true });
  }
}
