import { expect } from 'chai';
import fc from 'fast-check';
import { hasCode, ThreadkeepError } from '../../src/model/errors.js';
import { begin, record, tombstone, turn } from '../storage/store-contract.js';
import { localServer } from './local-server.js';
import { dump, newDevice } from './support.js';

const THREADS = ['a', 'b', 'c'];
const ACTIONS = [
  'ask',
  'ask',
  'ask',
  'rename',
  'delete',
  'sync',
  'sync',
  'sync',
  'backUp',
  'restore',
];

const step = fc.record({
  action: fc.constantFrom(...ACTIONS),
  device: fc.nat(2),
  threadId: fc.constantFrom(...THREADS),
  // Clocks disagree, and often tie.
  at: fc.nat(5),
});
const fault = fc.constantFrom(
  'none',
  'none',
  'none',
  'drop',
  'dropAnswer',
  'repeat',
  'delay',
  'late',
);

async function simulate(steps, faults) {
  const server = localServer();
  const delayed = [];
  const send = server.adapter.exchange;
  const exchange = async (request) => {
    const fault = faults.shift();
    if (fault === 'late' && delayed.length > 0) await send(delayed.pop());
    if (fault === 'delay' || fault === 'repeat') delayed.unshift(request);
    if (fault === 'dropAnswer' || fault === 'repeat') await send(request);
    if (/drop|delay/.test(fault)) throw new ThreadkeepError('network');
    return send(request);
  };
  const devices = [0, 1, 2].map(() => newDevice({ id: 'flaky', exchange }));
  const rounds = [];
  const asked = [];
  const epochs = { a: 0, b: 0, c: 0 };
  let backup;

  for (const [index, { action, device, threadId, at }] of steps.entries()) {
    const { site, write, sync } = devices[device];
    if (action === 'sync') {
      // Rounds run on beside the steps that follow, one at a time on each device.
      await rounds[device];
      rounds[device] = sync().catch((error) => expect(hasCode(error, 'network')).to.equal(true));
      for (let tick = 0; tick < at; tick++) await new Promise(setImmediate);
    } else if (action === 'backUp' || action === 'restore') {
      await Promise.all(rounds);
      if (action === 'backUp') backup = await server.backUp();
      else if (backup) [server.site, backup, delayed.length] = [backup, undefined, 0];
    } else {
      const row = await site.entryStore.readThread({ userId: 'ann', threadId });
      const epoch = row?.epoch ?? 0;
      const start = row && !row.buried ? [] : [begin(threadId, { epoch, createdAt: at })];
      if (action === 'rename')
        await write(...start, record(threadId, 'title', index, at, { epoch }));
      if (action === 'ask') {
        asked.push(turn(threadId, `${index}`, row?.headId ?? null, at, { epoch }));
        await write(...start, asked.at(-1));
      }
      if (action === 'delete') {
        epochs[threadId] = Math.max(epochs[threadId], epoch + 1);
        await write(tombstone(threadId, epoch + 1));
      }
    }
  }

  await Promise.all(rounds);
  faults.length = 0;
  for (const request of delayed) await send(request);
  for (const device of [...devices, ...devices]) await device.sync();
  const truth = await dump(server.site.entryStore, 'ann');
  for (const device of devices) {
    expect(await device.dump()).to.eql(truth);
    expect(await device.refused()).to.eql([]);
  }
  const turns = Object.values(truth.entries).filter(({ kind }) => kind === 'turn');
  expect(turns).to.have.deep.members(asked.filter((each) => each.epoch === epochs[each.threadId]));
}

describe('Three devices on a faulty network', () => {
  const numRuns = Number(process.env.THREADKEEP_SCHEDULES ?? 100);

  it('converge, with every turn that was not deleted and none that was', () => {
    const lengths = { minLength: 30, maxLength: 60 };
    const schedule = [fc.array(step, lengths), fc.array(fault, lengths)];
    const property = fc.asyncProperty(...schedule, (steps, faults) => simulate(steps, [...faults]));
    return fc.assert(property, { seed: 5, numRuns, endOnFailure: true });
  }).timeout(numRuns * 1000);
});
