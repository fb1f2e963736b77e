import { expect } from 'chai';
import { isBroken, launch, seeds } from './launch.js';
import { PLANTS } from './plants.js';

const failures = (results) =>
  results.filter(isBroken).map(({ schedule, violations }) => ({ schedule, ...violations }));

/** Each line has its tick. Reads in one tick are answered together, so their order means nothing. */
function comparable({ trace, ...result }) {
  const isRead = (line) => /^ *\d+ +\S+ read\w+ /.test(line);
  return {
    ...result,
    reads: trace.filter(isRead).sort(),
    rest: trace.filter((line) => !isRead(line)),
  };
}

describe('Simulated schedules (replay one with npm run soak -- --replay NAME)', function () {
  this.timeout(180_000);
  let simulator;
  before(async () => (simulator = await launch()));
  after(() => simulator?.close());

  it('break no invariant, and go step for step alike over IndexedDB and memory', async () => {
    const stored = await simulator.play(seeds(8), { isTraced: true });
    expect(failures(stored)).to.eql([]);
    const inMemory = await simulator.play(seeds(8), { isTraced: true, inMemory: true });
    expect(inMemory.map(comparable)).to.eql(stored.map(comparable));
  });

  it('break no invariant when each write and network step fails in turn', async () => {
    const names = seeds(16).map((seed) => `${seed}/none`);
    const [faultless] = (await simulator.play(names, { inMemory: true }))
      .filter(({ counts }) => counts.tools > 0)
      .sort((a, b) => a.variants.length - b.variants.length);
    const variants = faultless.variants.filter(({ kind }) => kind !== 'read');
    const results = await simulator.play(
      variants.map(({ name }) => name),
      { inMemory: true },
    );
    expect(failures(results)).to.eql([]);
    expect(results.map(({ counts }) => counts.faults)).to.eql(variants.map(() => 1));
  });

  for (const [plant, { breaks }] of Object.entries(PLANTS)) {
    it(`catch ${plant}`, async () => {
      const isCaught = ({ violations }) => breaks in violations;
      const results = await simulator.play(seeds(1000), { plant, inMemory: true }, isCaught);
      expect(results.some(isCaught)).to.equal(true);
    });
  }
});
