// Measures Threadkeep beside a floor and its peers. Throttling slows the page, but not the worker.
// A peer that times out is not run again, and what it had spent stands as its least cost.
//   --measures a,b   Names from measures/index.js (All)
//   --subjects a,b   threadkeep, floor, deep-chat, assistant-ui (All)
//   --runs           Runs for each figure (3)
//   --throttle       CPU slowdowns (1,4)
//   --pace           Deltas a second in long replies (5000)
//   --timeout        Seconds for one run of a peer (20)
//   --write          Rewrites the results above, after each measure
//   --keep           Keeps the last run's figures for the measures that are not run
//   --profile        Saves DevTools traces of reply, growth and keystroke in test/bench/peers/dist
//   --skip-build     Measures what is already built
import { execSync } from 'node:child_process';
import { existsSync, mkdirSync, readFileSync, statSync, writeFileSync } from 'node:fs';
import { parseArgs } from 'node:util';
import { SUBJECTS } from './figures.js';
import { MEASURES } from './measures/index.js';

const here = (path) => new URL(path, import.meta.url);
const SAVED = here('dist/results.json');

function refuse(message) {
  console.error(message);
  process.exit(2);
}

function readOptions() {
  const text = (value) => ({ type: 'string', default: value });
  const flag = { type: 'boolean' };
  const { values } = parseArgs({
    options: {
      ...{ measures: text(), subjects: text(), runs: text('3'), throttle: text('1,4') },
      ...{ pace: text('5000'), timeout: text('20') },
      ...{ write: flag, keep: flag, profile: flag, 'skip-build': flag },
    },
  });
  const names = (option, known) =>
    values[option]
      ?.split(',')
      .map((name) =>
        known.includes(name) ? name : refuse(`--${option} takes ${known.join(', ')}.`),
      );
  const number = (option, value = values[option]) =>
    Number(value) >= 1 ? Number(value) : refuse(`--${option} takes a number of 1 or more.`);
  if (values.profile && values.write) refuse('The profiler slows pages, so --write is refused.');
  return {
    ...values,
    measures: names('measures', Object.keys(MEASURES)) ?? Object.keys(MEASURES),
    subjects: names('subjects', Object.keys(SUBJECTS)),
    throttles: values.throttle.split(',').map((rate) => number('throttle', rate)),
    runs: number('runs'),
    pace: number('pace'),
    timeout: number('timeout'),
  };
}

function prepare(options) {
  const run = (command, folder) => execSync(command, { cwd: here(folder), stdio: [0, 2, 2] });
  const changed = (path) => statSync(here(path), { throwIfNoEntry: false })?.mtimeMs ?? 0;
  if (!existsSync(here('../../../node_modules'))) run('npm ci', '../../..');
  if (changed('node_modules/.package-lock.json') < changed('package-lock.json')) {
    run('npm ci --no-audit --no-fund --engine-strict=false', '.');
  }
  mkdirSync(here('dist'), { recursive: true });
  if (options['skip-build']) return;
  run('node scripts/build.js --bundles', '../../..');
  for (const page of ['assistant-ui', 'tanstack']) run(`npx vite build --mode ${page}`, '.');
}

let options;
try {
  options = readOptions();
} catch (error) {
  refuse(error.message);
}
prepare(options);

// These need what has just been installed.
const { Lab } = await import('./lab.js');
const { describeRun, failures, render, writePage } = await import('./report.js');
const { sample } = await import('./sample.js');

// Puppeteer would only close the browser, which the lab would start again.
process.on('SIGTERM', () => process.exit(1));
const lab = await Lab.open();
const results = {
  description: await describeRun(lab.browser, options),
  measures: options.keep && existsSync(SAVED) ? JSON.parse(readFileSync(SAVED)).measures : {},
};
try {
  for (const name of options.measures) {
    results.measures[name] = await sample(lab, name, options);
    writeFileSync(SAVED, JSON.stringify(results));
    if (options.write) await writePage(results);
  }
} finally {
  console.log(await render(results));
  console.error(`Took ${Math.round(process.uptime())} s.`);
  await lab.close();
}
process.exit(failures(results.measures).length > 0 ? 1 : 0);
