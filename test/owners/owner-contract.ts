// What every owner has to do, as a program sees it through `threadkeep/core`.
import { expect } from 'chai';
import { createConversation, listThreads, Session } from '../../src/core.js';
import { contentsOf } from '../../src/model/content.js';
import { messagesOf } from '../../src/model/turn.js';
import { call, manualModel, say } from '../conversation/tabs.js';
import { lines, rejection, until } from '../support/builders.js';

const shownIn = ({ state }) => lines(messagesOf(state.turns.map(({ turn }) => turn)));

export async function shows(chat, ...expected) {
  const isShown = () => shownIn(chat).join('\n') === expected.join('\n');
  await until(isShown, 8000).catch(() => expect(shownIn(chat)).to.eql(expected));
}

export async function becomes(chat, status) {
  await until(() => chat.state.status === status, 8000).catch(() =>
    expect(chat.state.status, JSON.stringify(chat.state.problem)).to.equal(status),
  );
}

const ABILITIES = ['branch', 'queue', 'append', 'review', 'rename', 'delete'];
const FIRST = ['user: One', 'assistant: First'];

/**
 * Call in a `describe`.
 *
 * @param start Given the model, gives a function that makes the settings of one more page in one browser.
 * @param lacks The abilities that the owner says it does not have.
 * @param hasOneThread The host names the only thread that there is.
 * @param sharesRuns Another page sees a reply while it is being written.
 */
export function ownerContract({ start, lacks = [], hasOneThread = false, sharesRuns = true }) {
  let model, settingsOfPage, cleanUps;
  const can = (ability) => !lacks.includes(ability);

  beforeEach(async () => {
    [model, cleanUps] = [manualModel(), []];
    settingsOfPage = await start(model);
  });
  afterEach(() => cleanUps.forEach((cleanUp) => cleanUp()));

  async function open(more = {}) {
    const chat = createConversation({ ...settingsOfPage(), ...more });
    cleanUps.push(chat.dispose);
    await until(() => chat.state.status !== 'restoring');
    return chat;
  }

  const reload = (chat, more = {}) => (chat.dispose(), open(more));

  async function openList() {
    const [settings, life] = [settingsOfPage(), new AbortController()];
    const session = new Session({ settings: () => settings, emit: () => true });
    cleanUps.push(() => (life.abort(), session.disconnect()));
    session.connect();
    await session.require().opened;
    return listThreads(session, life.signal, () => {});
  }

  async function lists(list, ...expected) {
    const titles = () => list.threads?.map(({ title }) => title);
    await until(() => titles()?.join() === expected.join(), 8000).catch(() =>
      expect(titles()).to.eql(expected),
    );
  }

  async function answer(chat, words) {
    const reply = await model.next();
    reply.say(words).end();
    await until(() => shownIn(chat).at(-1) === `assistant: ${words}`, 8000);
    await becomes(chat, 'idle');
    return reply.request;
  }

  async function exchange(chat, asked = 'One', words = 'First') {
    expect(await chat.send(asked)).to.equal(true);
    return answer(chat, words);
  }

  async function begin(chat) {
    await chat.send('One');
    const reply = (await model.next()).say('Fir');
    await shows(chat, 'user: One', 'assistant: Fir');
    return reply;
  }

  const resultsIn = ({ messages }) => contentsOf(messages, 'tool-result');

  it('says what it can do', async () => {
    let owner;
    const chat = await open({ owner: (inner) => (owner = inner) });
    expect(ABILITIES.filter((ability) => !owner.can(ability))).to.have.members(lacks);
    expect(chat.state).to.include({ canBranch: can('branch'), canQueue: can('queue') });
  });

  it('answers a message, and sends the thread with the next', async () => {
    const chat = await open();
    await exchange(chat);
    const { messages } = await exchange(chat, 'Two', 'Second');
    expect(lines(messages)).to.eql([...FIRST, 'user: Two']);
    const all = [...FIRST, 'user: Two', 'assistant: Second'];
    expect(lines(await chat.getMessageHistory())).to.eql(all);
  });

  it('queues messages during a reply and sends each once, in order, or refuses them', async () => {
    const chat = await open();
    const reply = await begin(chat);
    if (!can('queue')) {
      expect((await rejection(chat.send('Two'))).code).to.equal('busy');
      return reply.end();
    }
    await Promise.all([chat.send('Two'), chat.send('Not this'), chat.send('Three')]);
    await chat.withdraw(chat.state.queued[1].id);
    expect(lines(chat.state.queued)).to.eql(['user: Two', 'user: Three']);
    expect(chat.draft.text).to.equal('Not this');
    reply.say('st').end();
    (await model.next()).say('Second').end();
    await answer(chat, 'Third');
    await shows(
      chat,
      ...FIRST,
      'user: Two',
      'assistant: Second',
      'user: Three',
      'assistant: Third',
    );
    expect(model.replies).to.have.length(3);
  });

  it('stops a reply, keeps its beginning, and takes the next message', async () => {
    const chat = await open();
    await begin(chat);
    await chat.stop();
    await becomes(chat, 'idle');
    expect(chat.state.turns.at(-1).turn.finishReason).to.equal('stopped');
    await exchange(chat, 'Two', 'Second');
    await shows(chat, 'user: One', 'assistant: Fir', 'user: Two', 'assistant: Second');
  });

  it('tries a failed reply again, with its question once', async () => {
    const chat = await open();
    await chat.send('One');
    const failed = await model.next();
    failed.fail(new Error('Out of order'));
    await becomes(chat, 'error');
    await chat.retry();
    const { messages } = await answer(chat, 'First');
    expect(lines(messages)).to.eql(['user: One']);
    await shows(chat, ...FIRST);
    // A backend tells a retry from the same words said again by the question's id.
    const keyOf = (request) => request.messages.at(-1).id;
    expect(keyOf(failed.request)).to.be.a('string').and.equal(keyOf({ messages }));
    expect(keyOf(await exchange(chat, 'One', 'Second'))).not.to.equal(keyOf({ messages }));
  });

  it('keeps a failed question through a reload, after the same words have been answered', async () => {
    const chat = await open();
    await exchange(chat);
    await chat.send('One');
    (await model.next()).fail(new Error('Out of order'));
    await becomes(chat, 'error');
    const reloaded = await reload(chat);
    await shows(reloaded, ...FIRST, 'user: One');
  });

  it('edits a question, or refuses to', async () => {
    const chat = await open();
    await exchange(chat);
    await exchange(chat, 'Two', 'Second');
    const edited = chat.edit(chat.state.turns[can('branch') ? 1 : 0].turn.id, 'Other');
    if (!can('branch')) {
      expect((await rejection(edited)).code).to.equal('unsupported');
      return expect(model.replies).to.have.length(2);
    }
    await edited;
    expect(lines((await answer(chat, 'Else')).messages)).to.eql([...FIRST, 'user: Other']);
    await shows(await reload(chat), ...FIRST, 'user: Other', 'assistant: Else');
  });

  it('runs a tool once, and tells the model its result', async () => {
    let runs = 0;
    const chat = await open({ tools: [{ name: 'look', execute: () => ++runs }] });
    await chat.send('One');
    (await model.next()).add(call('look')).end();
    const results = resultsIn(await answer(chat, 'First'));
    expect([runs, results.map(({ result }) => result)]).to.eql([1, [1]]);
  });

  for (const isApproved of [true, false]) {
    it(`waits through a reload for a call to be ${isApproved ? 'approved' : 'rejected'}`, async () => {
      let runs = 0;
      const tools = [{ name: 'pay', needsApproval: true, execute: () => ++runs }];
      let chat = await open({ tools });
      await chat.send('One');
      (await model.next()).add(call('pay')).end();
      await becomes(chat, 'awaiting-input');
      chat = await reload(chat, { tools });
      await becomes(chat, 'awaiting-input');
      expect(runs).to.equal(0);
      const [{ approvalId }] = contentsOf(chat.state.turns.at(-1).turn.output, 'approval-request');
      await chat.answerApproval(approvalId, isApproved);
      expect(resultsIn(await answer(chat, 'First'))).to.have.length(1);
      expect(runs).to.equal(Number(isApproved));
    });
  }

  it('sends the state that the page has set with the next request', async () => {
    const chat = await open();
    await chat.setAgentState({ step: 1 });
    expect((await exchange(chat)).state).to.eql({ step: 1 });
    await chat.setAgentState({ step: 2 });
    expect(chat.state.agentState).to.eql({ step: 2 });
    expect((await exchange(chat, 'Two', 'Second')).state).to.eql({ step: 2 });
  });

  it('sends the state that a tool has set with that tool’s result', async () => {
    const execute = () => void chat.setAgentState({ isSet: true });
    const chat = await open({ tools: [{ name: 'set', execute }] });
    await chat.send('One');
    (await model.next()).add(call('set')).end();
    expect((await answer(chat, 'First')).state).to.eql({ isSet: true });
  });

  it('shows each request to `beforeSend`, or refuses to send past it', async () => {
    const chat = await open({ beforeSend: (request) => ({ ...request, model: 'mine' }) });
    if (can('review')) return expect((await exchange(chat)).model).to.equal('mine');
    expect((await rejection(chat.send('One'))).code).to.equal('unsupported');
    expect(model.replies).to.eql([]);
  });

  it('appends a message once, or refuses it', async () => {
    const chat = await open();
    await exchange(chat);
    const append = () => chat.appendMessages([say('News', 'news')]);
    if (!can('append')) return expect((await rejection(append())).code).to.equal('unsupported');
    await append();
    await append();
    await shows(chat, ...FIRST, 'assistant: News');
    await shows(await reload(chat), ...FIRST, 'assistant: News');
  });

  it('restores the thread after a reload', async () => {
    const chat = await open();
    await exchange(chat);
    const reloaded = await reload(chat);
    await shows(reloaded, ...FIRST);
    const { messages } = await exchange(reloaded, 'Two', 'Second');
    expect(lines(messages)).to.eql([...FIRST, 'user: Two']);
  });

  if (sharesRuns) {
    it('shows a reply under way after a reload and in a second tab, which can stop it', async () => {
      const chat = await open();
      const reply = await begin(chat);
      const tabs = [await reload(chat), await open()];
      reply.say('st');
      for (const tab of tabs) await shows(tab, ...FIRST);
      await tabs[1].stop();
      for (const tab of tabs) await becomes(tab, 'idle');
      expect(model.replies).to.have.length(1);
    });
  }

  if (hasOneThread) {
    it('has no list, and refuses to switch threads', async () => {
      expect(await openList()).to.equal(undefined);
      expect((await rejection((await open()).newThread())).code).to.equal('invalid');
    });
    return;
  }

  it('keeps a second tab in step', async () => {
    const [one, other] = [await open(), await open()];
    await exchange(one);
    await shows(other, ...FIRST);
    await becomes(other, 'idle');
    await exchange(other, 'Two', 'Second');
    await shows(one, ...FIRST, 'user: Two', 'assistant: Second');
  });

  it('lists threads and switches between them, while a reply goes on', async () => {
    const chat = await open();
    const reply = await begin(chat);
    const { threadId } = chat;
    await chat.newThread();
    await shows(chat);
    reply.say('st').end();
    await exchange(chat, 'Two', 'Second');
    await lists(await openList(), 'Two', 'One');
    await chat.openThread(threadId);
    await shows(chat, ...FIRST);
    await shows(await reload(chat), ...FIRST);
  });

  it('renames a thread', async () => {
    const chat = await open();
    await exchange(chat);
    const list = await openList();
    await list.rename(chat.threadId, 'Named');
    await lists(list, 'Named');
    await exchange(chat, 'Two', 'Second');
    await lists(await openList(), 'Named');
  });

  it('deletes a thread, which is then neither shown nor sent', async () => {
    const chat = await open();
    await exchange(chat);
    const list = await openList();
    await lists(list, 'One');
    await list.delete(chat.threadId);
    await lists(list);
    await shows(chat);
    await lists(await openList());
    expect(lines((await exchange(chat, 'Two', 'Second')).messages)).to.eql(['user: Two']);
    await shows(await reload(chat), 'user: Two', 'assistant: Second');
  });
}
