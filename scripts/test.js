// Runs the suites and sums up. `--full` adds the slow ones.
import { stripVTControlCharacters } from 'node:util';
import { findBrowser } from './browsers.js';
import { mustRun, run } from './run.js';

const isFull = process.argv.includes('--full');
const firefox = { THREADKEEP_BROWSER: 'firefox' };

const only = (globs) => globs.map((glob) => `"test/${glob}.test.ts"`).join(' ');
const without = (globs) => globs.map((glob) => `--ignore "test/${glob}.test.ts"`).join(' ');

const MAIN_FLOWS = ['flows/survival', 'flows/agent', 'conversation', 'asking', 'readme'].map(
  (name) => `e2e/${name}`,
);
const SHELL_FLOWS = 'e2e/main-flows';
const SLOW_IN_NODE = ['simulation/*', 'server/crash', 'server/runs/limits'];
const NOT_IN_NODE = [
  '**/*.browser',
  'e2e/**/*',
  'package/**/*',
  'bench/**/*',
  'backends/**/*',
  'frameworks/**/*',
  'mcp-apps/**/*',
];

// A suite waits as much as it works, so two lanes of them run side by side.
const LANES = [
  [
    ['Node', `npx mocha ${only(['**/*'])} ${without([...NOT_IN_NODE, ...SLOW_IN_NODE])}`],
    ['The main flows, end to end', `npx mocha ${only(MAIN_FLOWS)}`],
  ],
  [
    ['Chromium', 'npx wtr'],
    ['The launcher and the thread list, end to end', `npx mocha ${only([SHELL_FLOWS])}`],
  ],
];
const FULL_SUITES = [
  [
    'End to end, Chromium',
    `npx mocha --parallel --jobs 2 ${only(['e2e/**/*'])} ${without([...MAIN_FLOWS, SHELL_FLOWS])}`,
  ],
  [
    'The simulation, crashes and limits',
    `npx mocha --parallel --jobs 2 ${only(SLOW_IN_NODE)} ${without(NOT_IN_NODE)}`,
  ],
  ['MCP Apps', 'npx mocha "test/mcp-apps/*.test.ts"'],
  ['The packed package', 'npx mocha "test/package/*.test.ts"'],
  [
    'Real backends',
    'node test/backends/install.js && scripts/postgres.sh npx mocha "test/backends/*.test.ts"',
  ],
  [
    'Agent frameworks',
    'node test/frameworks/install.js && npx mocha --parallel --jobs 2 "test/frameworks/*.test.ts"',
  ],
  [
    'Firefox',
    'npx wtr --files "test/{storage,guard,agent,conversation}/**/*.browser.test.ts"',
    firefox,
  ],
  ['End to end, Firefox', 'npx mocha "test/e2e/flows/*.test.ts"', firefox],
];

async function ensureChromium() {
  if (!findBrowser('chromium') && process.platform === 'linux' && process.getuid() === 0) {
    await run('apt-get update -qq && apt-get install -y -qq chromium', {
      DEBIAN_FRONTEND: 'noninteractive',
    });
  }
  if (findBrowser('chromium')) return;
  const { code, output } = await run(
    'npx browsers install chrome@stable --path node_modules/.cache --format "{{path}}"',
  );
  if (code === 0) {
    process.env.CHROME_PATH = output.trim().split('\n').at(-1);
    return;
  }
  console.error(
    'The tests need Chromium or Chrome. Install one on PATH, or set CHROME_PATH to it.',
  );
  process.exit(1);
}

/** Reads the last counts that Mocha or Web Test Runner printed. */
function countsIn(output) {
  const text = stripVTControlCharacters(output);
  const last = (words) =>
    Number([...text.matchAll(new RegExp(`(\\d+) (?:${words})\\b`, 'g'))].at(-1)?.[1] ?? 0);
  return {
    passed: last('passing|passed'),
    failed: last('failing|failed'),
    skipped: last('pending|skipped'),
  };
}

await ensureChromium();
await mustRun('npm run --silent build');

const total = { passed: 0, failed: 0, skipped: 0 };

async function runInTurn(suites) {
  for (const [name, command, env] of suites) {
    const start = Date.now();
    const { code, output } = await run(command, env, { isQuiet: true });
    console.log(`\n== ${name}, ${Math.round((Date.now() - start) / 1000)} s\n${output}`);
    const { passed, failed, skipped } = countsIn(output);
    total.passed += passed;
    // A suite that could not start has failed too.
    total.failed += code === 0 ? 0 : Math.max(failed, 1);
    total.skipped += skipped;
  }
}

await Promise.all(LANES.map(runInTurn));
if (isFull) await runInTurn(FULL_SUITES);

if (!process.env.THREADKEEP_STREAMS)
  console.log('Skipped the recorded streams: THREADKEEP_STREAMS is not set.');
if (!process.env.THREADKEEP_TEST_DATABASE_URL)
  console.log('Skipped PostgreSQL: THREADKEEP_TEST_DATABASE_URL is not set.');
console.log(
  `${total.passed} passed, ${total.failed} failed${total.skipped ? `, ${total.skipped} skipped` : ''}`,
);
process.exit(total.failed === 0 ? 0 : 1);
