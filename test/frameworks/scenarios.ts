import { expect } from 'chai';
import { until } from '../support/builders.js';

/** Waits until the chat shows these words and is at rest. */
export async function answers(chat, words) {
  await chat.shows(words);
  await chat.becomes('idle');
  await chat.composerEmpties();
}

/** The text of each approval that has an enabled Approve button. */
const openApprovals = (chat) =>
  chat.run(() =>
    findAll('button:enabled:not([aria-disabled=true])')
      .filter((button) => textIn(button).trim() === 'Approve')
      .map((button) => textIn(button.closest('[part~=approval]'))),
  );

/** Approves the last approval on show, and gives the order that it says it is for. */
export async function approve(chat) {
  await chat.becomes('awaiting-input');
  const shown = await until(async () => (await openApprovals(chat)).at(-1));
  expect(shown).to.match(/refund/i);
  await chat.press('Approve');
  await until(async () => !(await openApprovals(chat)).includes(shown));
  return shown.match(/70\d/)?.[0];
}

const lastHeard = (model) => model.requests.at(-1).lines;

/** In the order of the manual's columns. Each says all the side effects that it expects. */
export const SCENARIOS = {
  async Text(chat, model) {
    await chat.ask('One');
    await answers(chat, 'You said: One');
    await chat.ask('Two');
    await answers(chat, 'You said: Two');
    expect(lastHeard(model)).to.eql(['user: One', 'assistant: You said: One', 'user: Two']);
    expect([await chat.count('You said'), model.requests.length]).to.eql([2, 2]);
    return [];
  },

  async 'Server tool'(chat, model) {
    await chat.ask('Track 701');
    await answers(chat, 'Done: ');
    expect(await chat.text()).to.match(/Done: .*track 701 went through/);
    expect(model.requests).to.have.length(2);
    await chat.ask('Thanks');
    await answers(chat, 'You said: Thanks');
    expect(lastHeard(model).join('\n')).to.match(/^tool: .*track 701 went through/m);
    return ['track 701'];
  },

  async 'Page tool'(chat, model) {
    await chat.ask('Where am I, then fail');
    await chat.press('Retry');
    await answers(chat, 'Done: ');
    expect(await chat.text()).to.match(/Done: .*Lisbon/);
    expect([await chat.run(() => globalThis.located), model.requests.length]).to.eql([1, 3]);
    return [];
  },

  async Approval(chat, model) {
    await chat.ask('Refund 701');
    await chat.becomes('awaiting-input');
    await chat.reload();
    expect(model.effects).to.eql([]);
    expect(await approve(chat)).to.equal('701');
    await answers(chat, 'Done: ');
    expect(await chat.text()).to.match(/Done: .*refund 701 went through/);

    await chat.ask('Refund 702');
    await chat.press('Reject');
    await until(async () => (await chat.count('Done: ')) === 2);
    await chat.becomes('idle');
    return ['refund 701'];
  },

  async 'Two approvals'(chat) {
    await chat.ask('Refund 701 and refund 702');
    expect([await approve(chat), await approve(chat)]).to.have.members(['701', '702']);
    await answers(chat, 'Done: ');
    expect(await chat.text()).to.match(/Done: .*701 went through.*702 went through/);
    expect(await chat.text()).not.to.include('Cancelled');
    return ['refund 701', 'refund 702'];
  },

  async 'Typing over one'(chat) {
    await chat.ask('Refund 701');
    await chat.becomes('awaiting-input');
    await chat.composerEmpties();
    await chat.ask('Never mind');
    await answers(chat, 'You said: Never mind');
    expect(await openApprovals(chat)).to.eql([]);
    await chat.ask('Thanks');
    await answers(chat, 'You said: Thanks');
    return [];
  },

  async Retry(chat) {
    await chat.ask('Track 701, then fail');
    await chat.shows('Retry');
    expect(await chat.text()).not.to.match(/"message"|\/v1\/chat/);
    await chat.press('Retry');
    await answers(chat, 'Done: ');
    expect(await chat.text()).to.match(/Done: .*track 701 went through/);
    return ['track 701'];
  },

  async Stop(chat, model) {
    await chat.ask('A story');
    await chat.shows('Once upon');
    await chat.press('Stop');
    await until(() => model.requests[0].isClosed);
    await answers(chat, 'Once upon');
    await chat.ask('Thanks');
    await answers(chat, 'You said: Thanks');
    expect(model.requests).to.have.length(2);
    return [];
  },

  async Edit(chat, model) {
    await chat.ask('One');
    await answers(chat, 'You said: One');
    await chat.ask('Two');
    await answers(chat, 'You said: Two');
    const start = ['user: One', 'assistant: You said: One'];
    await chat.press('Edit');
    await chat.focuses('Edit');
    await chat.keys('End', '!', 'Enter');
    await answers(chat, 'You said: Two!');
    expect(lastHeard(model)).to.eql([...start, 'user: Two!']);
    await chat.press('Regenerate');
    await until(() => model.requests.length === 4);
    expect(lastHeard(model)).to.eql([...start, 'user: Two!']);
    await answers(chat, 'You said: Two!');
    return [];
  },

  async Reload(chat, model) {
    await chat.ask('Track 701, then a story');
    await chat.shows('Once upon');
    await chat.reload();
    await chat.shows('Once upon');
    model.finishStory();
    await answers(chat, 'Once upon a time.');
    expect([await chat.count('Once upon'), model.requests.length]).to.eql([1, 2]);
    return ['track 701'];
  },
};

/** Mastra's memory has words of its own for it, or may have heard the result after all. */
const MAY_HAVE_RUN = /^tool: .*(may or may not have run|may still be running|709 went through)/m;

/** Presses Stop while the tool for order 709 runs, and then lets that end. */
async function stopTool(chat, model) {
  await until(() => model.effects.length > 0);
  await chat.press('Stop');
  await answers(chat, 'may have run');
  model.finishTool();
}

/** Waits until the call's name is on show as well as the question's words. */
const showsCall = (chat) => until(async () => (await chat.text()).match(/track/gi)?.length > 1);

/** What follows Stop. No side effect may happen twice. */
export const AFTER_STOP = {
  async 'Retry keeps a finished tool'(chat, model) {
    await chat.ask('Track 701, then a story');
    await chat.shows('Once upon');
    await chat.press('Stop');
    await until(() => model.requests[1].isClosed);
    await chat.press('Retry');
    await until(() => model.requests.length > 2);
    expect(lastHeard(model).join('\n')).to.match(/^tool: .*track 701 went through/m);
    model.finishStory();
    await answers(chat, 'a time.');
    return ['track 701'];
  },

  async 'Retry tells of a tool that was running'(chat, model) {
    await chat.ask('Track 709');
    await showsCall(chat);
    await stopTool(chat, model);
    await chat.press('Retry');
    await answers(chat, 'Done: ');
    expect(lastHeard(model).join('\n')).to.match(MAY_HAVE_RUN);
    return ['track 709'];
  },

  async 'The next question tells of a tool that was running'(chat, model) {
    await chat.ask('Track 709');
    await showsCall(chat);
    await stopTool(chat, model);
    await chat.ask('Thanks');
    await answers(chat, 'You said: Thanks');
    expect(lastHeard(model).join('\n')).to.match(MAY_HAVE_RUN);
    return ['track 709'];
  },

  async 'Retry tells of an approved tool that was running'(chat, model) {
    await chat.ask('Refund 709');
    await approve(chat);
    await stopTool(chat, model);
    await chat.press('Retry');
    await answers(chat, 'Done: ');
    expect(lastHeard(model).join('\n')).to.match(MAY_HAVE_RUN);
    return ['refund 709'];
  },
};
