// Scenarios beyond the table, for the frameworks that have what they need.
import { expect } from 'chai';
import { element } from '../e2e/support/visitor.js';
import { until } from '../support/builders.js';
import { answers, approve } from './scenarios.js';

export function itMixesCalls(it) {
  it('runs a server tool, an approval and a page tool of one step, with a context', async (chat) => {
    await chat.run((chat) => void (chat.context = { shop: 'north' }));
    await chat.ask('Track 701, refund 702. Where am I');
    await approve(chat);
    await answers(chat, 'Done: ');
    const said = (await chat.text()).split('Done: ')[1];
    for (const result of ['track 701', 'refund 702', 'Lisbon']) expect(said).to.include(result);
    expect(await chat.run(() => globalThis.located)).to.equal(1);
    return ['refund 702', 'track 701'];
  });

  it('runs a page tool that waited with an approval, though the model does not call it anew', async (chat, model) => {
    await chat.ask('Refund 702. Where am I, once');
    await chat.becomes('awaiting-input');
    await chat.reload();
    await approve(chat);
    await until(async () => /Done: .*Lisbon/.test(await chat.text()));
    await chat.becomes('idle');
    expect(await chat.text()).not.to.include('Cancelled');
    expect(model.requests.at(-1).lines.join()).not.to.include('no result');
    expect(await chat.run(() => globalThis.located)).to.equal(1);
    return ['refund 702'];
  });

  it('does not run an approved call again at Retry', async (chat) => {
    await chat.ask('Refund 701, then fail');
    await approve(chat);
    await chat.press('Retry');
    await answers(chat, 'Done: ');
    await chat.ask('Thanks');
    await answers(chat, 'You said: Thanks');
    return ['refund 701'];
  });
}

export function itSendsPictures(it) {
  it('shows the model a picture from a page tool', async (chat, model) => {
    const url = await chat.run(async (chat) => {
      const url = document.createElement('canvas').toDataURL();
      const picture = await (await fetch(url)).blob();
      chat.tools = [{ ...chat.tools[0], execute: () => picture }];
      return url;
    });
    await chat.ask('Where am I');
    await answers(chat, 'You said: [From the result of call');
    const { messages } = model.requests[1].body;
    expect(messages.at(-2).role).to.equal('tool');
    expect(JSON.stringify(messages.at(-1))).to.include(url);
    return [];
  });
}

export function itAnswersASuspendedTool(it) {
  it('answers a suspended tool in a form, declines one, and types over one', async (chat) => {
    await chat.ask('Ship 701');
    await chat.shows('To which town?');
    await chat.becomes('awaiting-input');
    await (await element(chat, '[data-turn] input:enabled')).type('Porto\n');
    await answers(chat, 'Done: ');
    expect(await chat.text()).to.match(/Done: .*ship 701 to Porto went through/);

    await chat.ask('Ship 702');
    await chat.press('Decline');
    await until(async () => (await chat.count('Done: ')) === 2);
    await chat.becomes('idle');

    await chat.ask('Ship 703');
    await chat.becomes('awaiting-input');
    await chat.composerEmpties();
    await chat.ask('Never mind');
    await answers(chat, 'You said: Never mind');
    return ['ship 701 to Porto'];
  });
}

export function itDropsAFailedAttempt(it) {
  it('keeps only the second attempt when the framework asks its model again', async (chat, model) => {
    await chat.ask('Track 701, then drop');
    await chat.shows('Half an');
    model.dropConnection();
    await answers(chat, 'Done: ');
    await until(async () => !(await chat.text()).includes('Half an'));
    await chat.ask('Thanks');
    await answers(chat, 'You said: Thanks');
    expect(model.requests.at(-1).lines.join()).not.to.include('Half an');
    return ['track 701'];
  });
}
