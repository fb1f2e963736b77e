import { expect } from 'chai';
import { z } from 'zod';
import * as kit from '../../src/entries/server.js';
import { createId } from '../../src/model/ids.js';
import { MemoryThreadRepository } from '../../src/storage/repository/memory-thread-repository.js';
import { call } from '../conversation/tabs.js';
import { until } from '../support/builders.js';
import { formHandler, scriptedClient, visitor, watch } from './form/support.js';
import { sendCommand, useServers } from './runs/support.js';

const newRepository = (root = createId()) => new MemoryThreadRepository({ root: () => root });

describe('What a server’s tool throws', () => {
  const world = useServers();

  async function run(execute, parameters = undefined) {
    const server = await world.start({
      repository: newRepository(),
      tools: [{ name: 'pay', execute, parameters }],
    });
    await server.command(sendCommand('Pay'));
    (await world.model.next()).add(call('pay')).end();
    const reply = await world.model.next();
    reply.end();
    await server.handler.close();
    const synced = await (await server.post({ entries: [] })).text();
    return { result: reply.request.messages.at(-1).contents[0], synced };
  }

  const fault = new Error('postgres://shop:hunter2@db');
  const fail = () => {
    throw fault;
  };
  for (const [when, execute] of [
    ['at once', fail],
    ['later', async () => fail()],
    ['as its result is read', () => ({ toJSON: fail })],
  ]) {
    it(`${when} is logged, and reaches neither the model nor the visitor`, async () => {
      const { result, synced } = await run(execute);
      expect(result).to.include({ result: 'The tool failed.', isError: true });
      expect(synced).to.include('The tool failed.').and.not.include('hunter2');
      expect(world.warnings).to.eql([['The tool pay failed.', fault]]);
    });
  }

  it('is kept back if its schema throws it, though the schema’s verdict is not', async () => {
    const { result, synced } = await run(() => 1, z.object({}).transform(fail));
    expect(result).to.include({ result: 'The tool failed.', isError: true });
    expect(synced).not.to.include('hunter2');
    const refused = await run(
      () => 1,
      z.object({}).refine(() => false, 'Give a sum.'),
    );
    expect(refused.result.result).to.include('The arguments: Give a sum.');
    const doubled = z.object({ sum: z.number().default(2) }).transform(({ sum }) => sum * 2);
    expect((await run((sum) => sum, doubled)).result.result).to.equal(4);
  });

  it('reaches both if it is a `ToolError`', async () => {
    const { result, synced } = await run(() => Promise.reject(new kit.ToolError('No such order.')));
    expect(result).to.include({ result: 'No such order.', isError: true });
    expect([synced.includes('No such order.'), world.warnings]).to.eql([true, []]);
  });
});

describe('A session that is revoked', () => {
  const world = useServers();
  let isRevoked, asked, skipped;
  const { now } = performance;
  const identify = ({ headers }) => (asked++, isRevoked ? undefined : headers.get('x-user'));
  beforeEach(() => {
    [isRevoked, asked, skipped] = [false, 0, 0];
    performance.now = () => now.call(performance) + skipped;
  });
  afterEach(() => delete performance.now);

  async function expectCutOff(seen, reply) {
    skipped += 5000;
    reply.say('alpha');
    await seen.shows('alpha');
    isRevoked = true;
    skipped += 5000;
    reply.say('omega');
    await Promise.race([seen.done, seen.shows('omega').catch(() => undefined)]);
    expect(seen.text).not.to.include('omega');
    await seen.done;
  }

  it('hears nothing on its live channel that is written five seconds later', async () => {
    const server = await world.start({ repository: newRepository(), identify });
    const seen = watch(await server.post({ watch: { agentId: 'default' } }));
    await server.command(sendCommand('Hi'));
    await expectCutOff(seen, await world.model.next());
  });

  it('gets no more of a form’s growing page', async () => {
    const client = scriptedClient();
    const ann = visitor(formHandler({ repository: newRepository(), client, identify }));
    await (
      await ann.form()
    )({ UserMessage: 'Hi' });
    const reply = await client.next();
    await expectCutOff(watch(await ann.request('?thread=t')), reply);
    reply.end();
  });

  it('is not asked about while its channel is idle', async () => {
    const { setInterval } = globalThis;
    const server = await world.start({ repository: newRepository(), identify });
    // The heartbeat is hurried.
    globalThis.setInterval = (beat) => setInterval(beat, 5);
    const opened = server.post({ watch: {} }).finally(() => (globalThis.setInterval = setInterval));
    const seen = watch(await opened);
    skipped += 60_000;
    await until(() => seen.text.endsWith(':\n\n'.repeat(5)));
    expect(asked).to.equal(1);
    await server.handler.close();
    await seen.done;
  });
});
