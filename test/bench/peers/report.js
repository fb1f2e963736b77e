import { readFile, writeFile } from 'node:fs/promises';
import { cpus, availableParallelism, totalmem, type } from 'node:os';
import { fileURLToPath } from 'node:url';
import * as prettier from 'prettier';
import { format, percentile, SUBJECTS } from './figures.js';
import { MEASURES } from './measures/index.js';
import { seriesKey } from './sample.js';

const PAGE = fileURLToPath(new URL('../../../docs/performance.md', import.meta.url));

/** The rows that open the page, each with its CPU slowdown. The long tables leave them out. */
const HEADLINES = [
  [1, 'A first visit, on a slow phone, until the composer takes text, ms'],
  [1, 'A press on the launcher, on a slow phone, until the composer takes text, ms'],
  [1, 'Closed bubble: script, worker included, kB gzipped'],
  [1, 'Script through a first reply without code, kB gzipped'],
  [1, 'The worker, kB gzipped'],
  [1, '2,000 deltas at 80 a second: CPU of page and worker, ms'],
  [4, '20,000 deltas: main-thread CPU, ms'],
  [4, '20,000 deltas: longest task, ms'],
  [4, 'A keystroke in 1,000 messages, while a reply streams, ms'],
  [1, 'From Enter until the request leaves, in 10,000 messages, ms'],
  [1, 'Restoring 10,000 messages, with 100 ms of latency on history, ms'],
  [1, 'Text lost when the browser is killed, ms'],
];

const valuesOf = (series, figure) => series.runs.flatMap((run) => run[figure] ?? []);

/** The median with its range, or why there is none. */
function cell(series, figure) {
  if (!series || !figure) return '';
  if (series.error) return 'failed';
  const values = valuesOf(series, figure);
  if (series.timedOut) {
    const least = series.timedOut.soFar?.[figure];
    return least ? `timed out, over ${format(least)}` : 'timed out';
  }
  if (values.length === 0) return '';
  const [low, median, high] = [0, 0.5, 1].map((share) => format(percentile(values, share)));
  return low === high ? median : `${median} (${low}–${high})`;
}

function line(row, all, throttle) {
  const find = (subject, variant) => all[seriesKey(throttle, subject, variant)];
  let isBound = false;
  /** A figure's median, or NaN. A peer that timed out gives the least that it would have cost. */
  const get = (which) => {
    const {
      subject = 'threadkeep',
      variant,
      figure,
      share = 0.5,
      orTimeLimit,
    } = { ...row, ...which };
    const series = find(subject, variant);
    if (!series || series.error) return NaN;
    const values = valuesOf(series, figure);
    if (!series.timedOut) return values.length > 0 ? percentile(values, share) : NaN;
    if (subject === 'threadkeep') return NaN;
    isBound = true;
    const { seconds, soFar } = series.timedOut;
    return Math.min(...values, orTimeLimit ? seconds * 1000 : (soFar?.[figure] ?? NaN));
  };
  const outcome = row.judge?.(get);
  const reached = outcome ? `${isBound ? '≤ ' : ''}${outcome.reached}` : '';
  const verdict = outcome ? (outcome.isMet ? 'yes' : '**no**') : row.judge && 'unknown';
  const cells = Object.keys(SUBJECTS).map((subject) =>
    cell(find(subject, row.variant), row.figure),
  );
  return [row.label, ...cells, row.target, reached, verdict];
}

function linesAt(measures, throttle) {
  return Object.entries(MEASURES).flatMap(([name, { rows }]) => {
    const all = measures[name] ?? {};
    const hasRun = Object.keys(all).some((key) => key.startsWith(`${throttle}×`));
    return hasRun ? rows.map((row) => line(row, all, throttle)) : [];
  });
}

function table(lines) {
  const head = ['Measure', ...Object.values(SUBJECTS), 'Target', 'Reached', 'Met'];
  return [head, head.map(() => '-'), ...lines]
    .map((cells) => `| ${cells.join(' | ')} |`)
    .join('\n');
}

function headlines(measures) {
  const lines = HEADLINES.flatMap(([throttle, wanted]) =>
    linesAt(measures, throttle)
      .filter(([label]) => label === wanted)
      .map(([label, ...cells]) => [throttle > 1 ? `Slow CPU. ${label}` : label, ...cells]),
  );
  return lines.length > 0 ? [table(lines)] : [];
}

function longTable(measures, throttle) {
  const lines = linesAt(measures, throttle).filter(
    ([label]) => !HEADLINES.some((each) => each[0] === throttle && each[1] === label),
  );
  if (lines.length === 0) return [];
  return [
    throttle === 1 ? '### At full speed' : `### With the CPU throttled ${throttle}×`,
    table(lines),
  ];
}

export const failures = (measures) =>
  Object.entries(measures).flatMap(([name, all]) =>
    Object.entries(all).flatMap(([key, { error, timedOut }]) => {
      const cause = error ?? (timedOut && key.includes('threadkeep') && 'It timed out.');
      return cause ? `- Failed: ${name}, ${key.trim()}. ${cause}` : [];
    }),
  );

/** What was measured, on what, and how. */
export async function describeRun(browser, { runs, pace, timeout }) {
  const version = async (folder) =>
    JSON.parse(await readFile(new URL(`${folder}/package.json`, import.meta.url))).version;
  const peer = (name) => version(`node_modules/${name}`);
  return `Threadkeep ${await version('../../..')}, Deep Chat ${await peer('deep-chat')}, TanStack AI’s client ${await peer('@tanstack/ai-client')}, and
assistant-ui ${await peer('@assistant-ui/react')} with Streamdown ${await peer('streamdown')} and React ${await peer('react')}, in ${await browser.version()}.
${cpus()[0].model.trim()}, ${availableParallelism()} cores, ${Math.round(totalmem() / 2 ** 30)} GiB, ${type()}, no GPU.
Medians of ${runs} runs, with the range in brackets. Long replies came at ${format(pace)} deltas a second,
and a peer's run had ${timeout} s.`;
}

/** The blocks of each part of the page, by the name of its markers. */
function parts({ description, measures }) {
  const keys = Object.values(measures).flatMap(Object.keys);
  const throttles = [...new Set(keys.map(parseFloat))].sort((a, b) => a - b);
  const tables = throttles.flatMap((throttle) => longTable(measures, throttle));
  return {
    headlines: [...headlines(measures), description],
    results: [...tables, failures(measures).join('\n')],
  };
}

const toMarkdown = (blocks) => prettier.format(blocks.join('\n\n'), { parser: 'markdown' });

export const render = (results) => toMarkdown(Object.values(parts(results)).flat());

export async function writePage(results) {
  let page = await readFile(PAGE, 'utf8');
  for (const [name, blocks] of Object.entries(parts(results))) {
    const marked = new RegExp(`(<!-- ${name} -->)[^]*(<!-- /${name} -->)`);
    if (!marked.test(page)) throw new Error(`${PAGE} has lost the markers around its ${name}.`);
    const text = await toMarkdown(blocks);
    page = page.replace(marked, (_, start, end) => `${start}\n\n${text}\n${end}`);
  }
  await writeFile(PAGE, page);
}
