import { IndexedDbStore } from '../../src/storage/indexeddb-store.js';
import { MemoryStore } from '../../src/storage/memory-store.js';
import { PLANTS, SOUND } from './plants.js';
import { createRandom } from './random.js';
import { FAULTS } from './scheduler.js';
import { World } from './world.js';

const ACTIONS_PER_SCHEDULE = 9;
/** How often a step fails in a schedule that has faults at random. Reads are many and alike. */
const ODDS = { read: 0.002, write: 0.04, network: 0.04 };

const database = `simulation-${Math.random()}`;
const key = crypto.subtle.importKey('raw', new Uint8Array(32), 'AES-GCM', false, [
  'encrypt',
  'decrypt',
]);

let world;
addEventListener('unhandledrejection', ({ reason }) =>
  world.ledger.check(false, 'no stray error', reason?.stack),
);

/**
 * Plays one schedule. `7` is seed 7 with faults at random, `7/none` the same with none, and
 * `7/31/after` has only step 31 fail, after it has taken effect.
 */
export async function simulate(schedule, { plant, inMemory, isTraced } = {}) {
  const [seed, step, fault] = schedule.split('/');
  const random = createRandom(Number(seed) + 2 ** 30);
  world = new World({
    seed: Number(seed),
    key: await key,
    plant: { ...SOUND, ...PLANTS[plant] },
    createStore: () => (inMemory ? new MemoryStore() : new IndexedDbStore(database)),
    isTraced,
  });
  const { ledger, scheduler } = world;
  const faultFor = step
    ? (_kind, index) => index === Number(step) && fault
    : (kind) => random.chance(ODDS[kind]) && random.pick(FAULTS[kind]);
  await world
    .play(ACTIONS_PER_SCHEDULE, (...args) => faultFor(...args) || undefined)
    .catch((error) => ledger.check(false, 'no stray error', error.stack));
  world.close();
  return {
    schedule,
    violations: Object.fromEntries(ledger.violations),
    counts: {
      steps: scheduler.kinds.length,
      faults: scheduler.faults,
      messages: ledger.questions.filter(({ isAccepted }) => isAccepted).length,
      requests: ledger.replies.size,
      tools: ledger.toolRuns,
      'writes to a full disk': ledger.refusedWrites,
      'requests from memory': ledger.inMemory.size,
      'requests and tools after a change': ledger.circumstances.afterChange,
      'tools allowed on another page': ledger.circumstances.confirmed,
    },
    trace: world.lines,
    // Every way for one step of this schedule to fail.
    variants: (step === 'none' ? world.steps : []).flatMap((kind, index) =>
      FAULTS[kind].map((each) => ({ kind, name: `${seed}/${index}/${each}` })),
    ),
  };
}
