import { expect } from 'chai';
import { Engine } from '../../src/agent/engine.js';
import { carryOut } from '../../src/agent/locked-commands.js';
import { stageOf } from '../../src/agent/next-action.js';
import { ThreadRunner } from '../../src/agent/runner.js';
import { readSnapshot } from '../../src/agent/snapshot.js';
import { WrittenTurn } from '../../src/agent/written-turn.js';
import { ThreadRunGuard } from '../../src/guard/thread-run-guard.js';
import { hasCode } from '../../src/model/errors.js';
import { plainCodec } from '../../src/storage/codec.js';
import { MemoryStore } from '../../src/storage/memory-store.js';
import { NoticeBus } from '../../src/storage/notices.js';
import { ThreadStore } from '../../src/storage/thread-store.js';
import { question, text, until } from '../support/builders.js';

const agentId = 'agent';
const ref = { userId: 'ann', threadId: 't' };
const DELETION = [
  { kind: 'tombstone', version: 1, threadId: 't', epoch: 1 },
  { kind: 'thread', version: 1, threadId: 't', epoch: 1, agentId, createdAt: 1, encrypted: false },
];

/** A thread whose first turn ends with `part`. Its store calls `thread.onStep` before each step. */
async function threadWith(part) {
  const entryStore = new MemoryStore();
  const watched = new Proxy(entryStore, {
    get: (_, name) =>
      entryStore[name] && (async (...args) => (await thread.onStep?.(), entryStore[name](...args))),
  });
  const store = new ThreadStore({ entryStore: watched, bus: new NoticeBus() }, plainCodec, ref);
  const thread = { store, entryStore, agentId, guard: new ThreadRunGuard() };
  const tools = [{ name: 'look' }, { name: 'pay', needsApproval: true }];
  const opening = { turnId: 'old', parentId: null, input: [question('old')] };
  await run(thread, { settings: { agentId, tools }, ...opening }, part);
  return thread;
}

async function run(thread, plan, part = text('reply')) {
  const engine = new Engine();
  const client = { stream: () => [{ contents: [part] }] };
  await engine.start({ settings: { agentId }, ...plan }, { ...thread, client });
  await engine.idle();
}

const call = (name) => ({ type: 'tool-call', callId: 'old-call', name, arguments: {} });
const keep = ({ store }, name, value) =>
  store.putRecord(name, { input: [question('old')], value }, { local: true });
const next = { turnId: 'new', parentId: 'old', input: [question('new')] };

const anchor = { turnId: 'old', since: Infinity };

const CASES = {
  'a send': { act: (thread) => run(thread, next) },
  'a host’s turn': { act: async (thread) => (await WrittenTurn.begin(thread, next)).end() },
  'appended messages': {
    async act(thread) {
      const stage = stageOf(await readSnapshot(thread.store, { anchor }));
      await carryOut(thread, { type: 'append-now', messages: [question('new')], anchor, stage });
    },
  },
  'a queued message': {
    prepare: (thread) => keep(thread, 'outbox/1', { turnId: 'new' }),
    act: (thread) =>
      run(thread, {
        ...{ turnId: 'new', parentId: null, replacesId: 'old' },
        ...{ input: [question('old')], source: 'outbox/1' },
      }),
  },
  'the recovery of a turn': {
    prepare: (thread) => keep(thread, 'open', { id: 'new', parentId: 'old', at: 2 }),
    act: (thread) => carryOut(thread, { type: 'recover' }),
  },
  'a tool': {
    part: call('look'),
    act: (thread) =>
      carryOut(thread, { type: 'run-tools', turnId: 'old' }, () => ({ execute: () => 'old' })),
  },
  'an approval': {
    part: call('pay'),
    act: (thread) =>
      carryOut(thread, { type: 'answer', turnId: 'old', approvalId: 'old-call', approved: true }),
  },
  'a stop': { part: call('pay'), act: (thread) => carryOut(thread, { type: 'stop', anchor }) },
};

describe('A deletion that comes by sync', () => {
  for (const [name, { part, prepare, act }] of Object.entries(CASES)) {
    it(`leaves nothing of the old thread, at whichever step of ${name} it lands`, async () => {
      for (let landing = 0; ; landing++) {
        const thread = await threadWith(part);
        const { entryStore } = thread;
        await prepare?.(thread);
        let steps = 0;
        thread.onStep = () => steps++ === landing && entryStore.write('ann', DELETION);
        await act(thread).catch((error) => expect(hasCode(error, 'deleted'), error).to.equal(true));
        if (steps <= landing) return void expect(steps).to.be.above(3);
        const left = [
          await entryStore.readTurns(ref),
          await entryStore.readRecords('ann', { prefix: '' }),
        ];
        expect(JSON.stringify(left), `step ${landing}`).not.to.include('old');
      }
    });
  }

  it('does not strand a message that was queued behind a turn that has gone', async () => {
    const thread = await threadWith();
    await thread.entryStore.write('ann', DELETION);
    await keep(thread, 'outbox/1', { turnId: 'new', afterId: 'old' });
    const runner = new ThreadRunner(thread, {
      start: (opening) => run(thread, opening).then(() => true),
      allows: async () => true,
    });
    await runner.execute({ type: 'resume' });
    const turn = await until(async () => (await thread.store.readTurns())[0]);
    runner.suspend();
    expect(turn).to.include({ id: 'new', parentId: null, finishReason: 'stop' });
  });
});
