import { expect } from 'chai';
import { ThreadkeepError } from '../../../src/model/errors.js';
import { messagesOf } from '../../../src/model/turn.js';
import { call, say } from '../../conversation/tabs.js';
import { lines, rejection, text, until } from '../../support/builders.js';
import { failWrites } from './faulty.js';
import { sendCommand } from './support.js';

const usage = { totalTokens: 7 };
const metered = {
  async *stream() {
    yield { contents: [text('Yes')], usage };
  },
};

/** What a server keeps through a failing store, and tells its host. As `runsContract`. */
export function keepingContract(world, startPair) {
  const turnsOn = async ({ repository }) => (await repository.getThread('ann', 'thread')).turns;
  const says = (device, code) => until(() => device.state.problem?.code === code);

  it('keeps a reply that its store has no room for, says so, and stores it later', async () => {
    const [one, two] = await startPair();
    const fault = failWrites(one.repository);
    const [laptop, phone] = [await one.open(), await two.open()];
    await laptop.conversation.send('Count');
    const reply = (await world.model.next()).say('one ');
    await phone.shows('user: Count', 'assistant: one ');
    const seen = [];
    phone.conversation.subscribe(() => seen.push(phone.shown[1] ?? ''));
    fault.refuse = () => 'storage-full';
    reply.say('two ');
    await says(laptop, 'not-stored');
    let commits = 0;
    fault.refuse = (writes) => {
      commits += Number(writes.some(({ kind }) => kind === 'turn'));
      return 'storage-full';
    };
    reply.say('three').end();
    await until(() => commits > 1);
    const tab = await two.open({ sameAs: phone });
    await Promise.all([says(phone, 'not-stored'), says(tab, 'not-stored')]);
    await tab.shows('user: Count', 'assistant: one two three');
    expect(laptop.syncState.status).not.to.equal('synced');

    fault.refuse = () => undefined;
    for (const device of [laptop, phone, tab]) {
      await Promise.all([device.becomes('idle'), says(device, undefined)]);
      await until(() => device.syncState.status === 'synced');
    }
    const turns = await turnsOn(two);
    expect(lines(messagesOf(turns))).to.eql(['user: Count', 'assistant: one two three']);
    expect(turns[0].finishReason).to.equal('stop');
    expect(seen.filter((now, at) => !now.startsWith(seen[at - 1] ?? ''))).to.eql([]);
  });

  it('stops the model while nothing can be stored', async () => {
    const [one] = await startPair();
    const fault = failWrites(one.repository);
    const device = await one.open();
    await device.conversation.send('Count');
    (await world.model.next()).say('one');
    await device.shows('user: Count', 'assistant: one');
    fault.refuse = () => 'storage';
    expect((await one.command({ type: 'stop' })).status).to.equal(200);
    await says(device, 'not-stored');
    fault.refuse = () => undefined;
    await device.becomes('idle');
    expect(device.state.turns[0].turn.finishReason).to.equal('stopped');
  });

  it('keeps a tool’s result until there is room, and gives up one that can never fit', async () => {
    let runs = 0;
    const [one] = await startPair({ tools: [{ name: 'read', execute: () => `Bulky ${++runs}` }] });
    const fault = failWrites(one.repository);
    const refuse = (words, code) => {
      fault.refusals = 0;
      fault.refuse = (writes) => JSON.stringify(writes).includes(words) && code;
    };
    const resultIn = ({ request }) => request.messages.at(-1).contents[0].result;
    const device = await one.open();
    await device.conversation.send('Read');
    refuse('Bulky 1', 'storage-full');
    (await world.model.next()).add(call('read')).end();
    await says(device, 'not-stored');
    refuse('Bulky 2', 'too-large');
    const second = await world.model.next();
    expect(resultIn(second)).to.equal('Bulky 1');
    await says(device, undefined);
    second.add({ ...call('read'), callId: 'again' }).end();
    expect(resultIn(await world.model.next())).to.include('too large to store');
    expect([runs, fault.refusals]).to.eql([2, 1]);
  });

  it('comes to rest when its store will never take a turn', async () => {
    const runs = [];
    const [one] = await startPair({ client: metered, waitUntil: (run) => runs.push(run) });
    const fault = failWrites(one.repository);
    fault.refuse = (writes) => writes.some(({ kind }) => kind === 'turn') && 'too-large';
    await one.command(sendCommand('Hi'));
    await Promise.all(runs);
    // Once whole, and once as far as its journal has it.
    expect(fault.refusals).to.equal(2);
    expect(world.warnings.join()).to.include('could not be stored whole');
  });

  it('calls each hook again, with the same id, until it returns', async () => {
    const calls = { onMessage: [], onTurnEnd: [] };
    const failingOnce = (heard) => (event) => {
      if (heard.push(event) === 1) throw new Error('Down');
    };
    const [one] = await startPair({
      client: metered,
      onMessage: failingOnce(calls.onMessage),
      onTurnEnd: failingOnce(calls.onTurnEnd),
    });
    const command = sendCommand('Hi');
    await one.command(command);
    await until(() => calls.onMessage.length === 2 && calls.onTurnEnd.length === 2);
    for (const [first, second] of Object.values(calls)) {
      expect(second).to.eql(first).and.include({ userId: 'ann', threadId: 'thread' });
    }
    const [{ id, turn }] = calls.onTurnEnd;
    expect([turn.id, turn.usage, lines(messagesOf([turn]))]).to.eql([
      command.turnId,
      usage,
      ['user: Hi', 'assistant: Yes'],
    ]);
    expect(new Set([id, turn.id, calls.onMessage[0].id]).size).to.equal(3);
  });

  it('bills a turn whose thread has been deleted, and none that a device made', async () => {
    const billed = [];
    const onTurnEnd = ({ turn }) => {
      if (turn.output.length > 0) throw new Error('Down until the thread is deleted');
      billed.push([turn.usage, turn.output]);
    };
    const [one, two] = await startPair({ client: metered, onTurnEnd });
    const local = { stream: () => [{ contents: [text('Mine')], usage: { totalTokens: 999 } }] };
    await (await one.open({ runs: undefined, client: local })).conversation.send('Hi');
    const device = await two.open();
    await device.shows('user: Hi', 'assistant: Mine');
    await device.conversation.send('And you?');
    await until(() => world.warnings.length > 0);
    await one.repository.deleteThread('ann', 'thread');
    await until(() => billed.length > 0);
    await Promise.all([one, two].map(({ handler }) => handler.close()));
    expect(billed).to.eql([[usage, []]]);
  });

  it('explains a quota, to a question and in a tool loop, and still takes Stop', async () => {
    let isSpent = false;
    const agent = () => {
      if (isSpent) throw new ThreadkeepError('quota', 'It renews in May.');
      return {};
    };
    const [one] = await startPair({ agent, tools: [{ name: 'read', execute: () => 'Read' }] });
    const device = await one.open();
    await device.conversation.send('Read');
    const reply = await world.model.next();
    isSpent = true;
    reply.add(call('read')).end();
    await device.becomes('error');
    const explained = { code: 'quota', detail: 'It renews in May.' };
    expect(device.state.turns.at(-1).turn.error).to.eql(explained);
    device.conversation.draft.set('More');
    expect(await rejection(device.conversation.send())).to.include(explained);
    expect(device.conversation.draft.text).to.equal('More');
    expect((await one.command({ type: 'stop' })).status).to.equal(200);
    expect(world.model.replies).to.have.length(1);
  });

  it('lets staff write at the end of the newest version, which nothing then hides', async () => {
    const [one, two] = await startPair();
    const device = await one.open();
    await device.conversation.send('Hi');
    (await world.model.next()).say('First').end();
    await device.shows('user: Hi', 'assistant: First');
    await device.becomes('idle');
    await device.conversation.retry();
    (await world.model.next()).say('Second').end();
    await device.shows('user: Hi', 'assistant: Second');
    await device.becomes('idle');
    await two.handler.pause('ann', 'thread');
    await two.repository.appendMessages('ann', 'thread', [say('Here I am')]);
    const whole = ['user: Hi', 'assistant: Second', 'assistant: Here I am'];
    await device.shows(...whole);

    const replacesId = device.state.turns[0].turn.id;
    await device.conversation.regenerate(replacesId);
    expect(device.state.problem).to.eql({ code: 'taken-over' });
    expect((await two.command(sendCommand('Edited', { replacesId }))).status).to.equal(423);
    expect(device.shown).to.eql(whole);
    expect(await turnsOn(one)).to.have.length(3);
  });
}
