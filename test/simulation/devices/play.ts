// Plays schedules of two devices, in a process of its own since it replaces time and `fetch`.
import { setMaxListeners } from 'node:events';
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { parseArgs } from 'node:util';
import { compileFunction } from 'node:vm';
import { buildSync } from 'esbuild';

const OWNERS = ['sync', 'server', 'history'];
const ACTIONS_PER_SCHEDULE = 12;

const { values } = parseArgs({
  options: {
    schedules: { type: 'string', default: '5000' },
    from: { type: 'string', default: '0' },
    owner: { type: 'string' },
    replay: { type: 'string' },
  },
});
const [from, count] = values.replay ? [+values.replay, 1] : [+values.from, +values.schedules];

// As one script, since `import()` takes real time, in which a schedule's own time would run on.
const { outputFiles } = buildSync({
  entryPoints: [fileURLToPath(new URL('world.ts', import.meta.url))],
  ...{ bundle: true, write: false, platform: 'node', logLevel: 'error' },
});
const require = createRequire(import.meta.url);
const timers = { ...require('node:timers/promises'), setTimeout: delay };
const requireWithOurTimers = (name) => (name === 'node:timers/promises' ? timers : require(name));
const load = compileFunction(outputFiles[0].text, ['module', 'require']);

/** With modules and a page of its own, so that no schedule depends on those before it. */
function createWorld(seed) {
  const [page, bundled] = [new EventTarget(), { exports: {} }];
  setMaxListeners(0, page);
  globalThis.addEventListener = page.addEventListener.bind(page);
  globalThis.dispatchEvent = page.dispatchEvent.bind(page);
  load(bundled, requireWithOurTimers);
  return new bundled.exports.World(seed, OWNERS[seed % OWNERS.length]);
}

Object.defineProperty(globalThis, 'navigator', { value: {} });
globalThis.Element = class {};
// Node's own holds its signals weakly, so the garbage collector would have a say in a schedule.
AbortSignal.any = (signals) => {
  const controller = new AbortController();
  for (const signal of signals) {
    if (signal.aborted) controller.abort(signal.reason);
    setMaxListeners(0, signal);
    signal.addEventListener('abort', () => controller.abort(signal.reason));
  }
  return controller.signal;
};

let [played, broken] = [0, 0];
for (let seed = from; seed < from + count; seed++) {
  if (values.owner && values.owner !== OWNERS[seed % OWNERS.length]) continue;
  played++;
  const world = createWorld(seed);
  await world.play(ACTIONS_PER_SCHEDULE);
  if (values.replay) console.log(world.lines.join('\n'));
  if (world.violations.size === 0) continue;
  broken++;
  const reasons = [...world.violations].map((pair) => pair.join(': ')).join('; ');
  console.log(`Broken, ${world.owner}: npm run soak:devices -- --replay ${seed} (${reasons})`);
}
console.log(`${played} schedules, ${broken} broken`);
process.exit(broken > 0 ? 1 : 0);

function delay(milliseconds, value, { signal = new AbortController().signal } = {}) {
  return new Promise((resolve, reject) => {
    signal.throwIfAborted();
    setTimeout(() => resolve(value), milliseconds);
    setMaxListeners(0, signal);
    signal.addEventListener('abort', () => reject(signal.reason));
  });
}
