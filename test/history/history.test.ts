import { expect } from 'chai';
import { call, say, sendOffline } from '../conversation/tabs.js';
import { lines, question, text, until } from '../support/builders.js';
import { historyAt, row } from './backend.js';
import { FIXED, shows, useBackend } from './support.js';

const numbered = (count) => Array.from({ length: count }, (_, index) => `m${index}`);
const never = () => new Promise(() => {});

describe('A thread from a backend’s history', () => {
  const world = useBackend();
  const { open, pull, agree, exchange, browser } = world;

  it('is loaded once before it is shown, and then opens from the cache however slow that is', async () => {
    world.backend.seed('thread', 'Hi', 'Hello');
    const tab = await open();
    expect([tab.shown, world.backend.log]).to.eql([
      ['user: Hi', 'assistant: Hello'],
      ['GET /threads/thread'],
    ]);
    world.backend.before = never;
    expect((await open()).shown).to.eql(tab.shown);
  });

  it('takes the state that comes with it, and follows changes to that', async () => {
    const messages = [question('Hi', 'q'), say('Hello', 'a')];
    let state = { items: 1 };
    const tab = await open({ history: { list: never, load: () => ({ messages, state }) } });
    expect(tab.state.turns[0].turn.state).to.eql({ items: 1 });
    state = { items: 2 };
    await pull(tab);
    expect(tab.state.turns.map(({ turn }) => turn.state)).to.eql([{ items: 2 }]);
  });

  it('keeps the page’s state through any number of the backend’s later exchanges', async () => {
    const messages = [question('Hi', 'q'), say('Hello', 'a')];
    const tab = await open({ history: { list: never, load: () => ({ messages }) } });
    await tab.conversation.setAgentState({ items: 1 });
    for (const id of numbered(60)) messages.push(question(id, `q${id}`), say(id, `a${id}`));
    await pull(tab);
    await tab.reload();
    expect([tab.shown.at(-1), tab.state.agentState]).to.eql(['assistant: m59', { items: 1 }]);
  });

  it('keeps a question’s context and options, which the backend does not give back', async () => {
    const tab = await open({ context: { project: 1 } });
    await tab.conversation.send('Hi', { options: { deep: true } });
    (await world.backend.next()).say('Hello').end();
    await until(() => tab.state.turns.at(-1).turn.output[0]?.metadata);
    const [asked] = tab.state.turns[0].turn.input;
    expect(asked).to.deep.include({ context: { project: 1 }, options: { deep: true } });
  });

  it('does not show a context that the backend has saved among the question’s words', async () => {
    const saved = question('<page_context>\n{"project":1}\n</page_context>\n\nHi', 'q');
    const tab = await open({ history: { list: never, load: () => ({ messages: [saved] }) } });
    expect(tab.shown).to.eql(['user: Hi']);
    expect(tab.state.turns[0].turn.input[0].context).to.eql({ project: 1 });
  });

  it('takes ratings and usage, and keeps a rating that the backend has yet to store', async () => {
    const usage = { inputTokens: 3, outputTokens: 4, totalTokens: null };
    const [first, last] = [
      { ...say('One', 'a'), usage },
      { ...say('Two', 'b'), usage, feedback: 'up' },
    ];
    const load = () => ({ messages: [question('Hi', 'q'), first, last] });
    const tab = await open({ history: { list: never, load } });
    const shown = () => tab.state.turns[0];
    expect(shown().turn.usage).to.eql({ inputTokens: 6, outputTokens: 8 });
    expect(shown().feedback).to.equal('up');
    await tab.conversation.rate(shown().turn.id, 'down');
    await pull(tab);
    expect(shown().feedback).to.equal('down');
    last.feedback = null;
    await pull(tab);
    await until(() => !shown().feedback);
    last.feedback = 'good';
    await pull(tab);
    expect(tab.state.problem.detail).to.include('“b”, at feedback');
  });

  it('is not asked for while it is new, or while the browser is offline', async () => {
    const tab = await open({}, {});
    await tab.conversation.appendMessages([say('Welcome')]);
    await pull(tab);
    expect(world.backend.log).to.eql([]);
    await tab.conversation.send('Hi');
    (await world.backend.next()).say('Hello').end();
    await until(() => tab.state.turns.at(-1).turn.output[0]?.metadata);
    expect(tab.shown).to.eql(['assistant: Welcome', 'user: Hi', 'assistant: Hello']);
    await pull(tab);
    browser.setOnline(false);
    world.backend.log = [];
    await pull(tab);
    expect([world.backend.log, tab.state.problem]).to.eql([[], undefined]);
  });

  for (const keepsIds of [true, false]) {
    it(`shows what was sent once, under ${keepsIds ? 'the same' : 'other'} ids, and keeps its turns`, async () => {
      world.backend.keepsIds = keepsIds;
      const [tab, other] = [await open(), await open()];
      for (const answer of ['One', 'One', 'Two']) await exchange(tab, 'yes', answer);
      await agree(other);
      const sent = tab.events.filter(([name]) => name === 'send').map(([, { turnId }]) => turnId);
      expect(tab.turnIds).to.eql(sent);
      await tab.conversation.rate(sent[2], 'up');
      const [rated] = tab.events.at(-1)[1].messages;
      expect([rated.id, rated.metadata]).to.eql([world.backend.runs[2].id, { row: rated.id }]);
    });

    it(`follows Edit and Regenerate under ${keepsIds ? 'the same' : 'other'} ids`, async () => {
      world.backend.keepsIds = keepsIds;
      const tab = await open({ historyBudget: 0 });
      await exchange(tab, 'One', 'First');
      await exchange(tab, 'Two', 'Second');
      expect(world.backend.runs[1].body.messages).to.have.length(1);
      await tab.conversation.regenerate(tab.turnIds[1]);
      (await world.backend.next()).say('Again').end();
      await agree(tab);
      await tab.conversation.edit(tab.turnIds[0], 'Uno');
      (await world.backend.next()).say('Primero').end();
      await agree(tab);
      expect(tab.shown).to.eql(['user: Uno', 'assistant: Primero']);
      await until(() => tab.state.turns[0].versions.length === 1);
    });
  }

  it('takes the rest of a reply that the backend saved after the connection was lost', async () => {
    const tab = await open();
    await tab.conversation.send('Tell me');
    const run = (await world.backend.next()).say('alpha ');
    await shows(tab, ['user: Tell me', 'assistant: alpha ']);
    run.drop();
    await until(() => tab.state.turns[0].turn.finishReason === 'interrupted');
    await pull(tab);
    expect(tab.shown).to.eql(['user: Tell me', 'assistant: alpha ']);
    run.say('omega').end();
    await agree(tab);
    expect(tab.state.turns[0].turn)
      .to.include({ finishReason: 'stop' })
      .and.not.to.have.property('error');
  });

  it('keeps a reply that the backend saves late', async () => {
    const tab = await open();
    await tab.conversation.send('Hi');
    const run = (await world.backend.next()).say('Hello').end({ isSaved: false });
    await until(() => world.backend.count('GET /threads') > 1);
    await pull(tab);
    expect(tab.shown).to.eql(['user: Hi', 'assistant: Hello']);
    run.save();
    await agree(tab);
  });

  it('changes, loses and gains what the backend’s rows do', async () => {
    world.backend.seed('thread', ...numbered(6));
    const tab = await open();
    const [first] = tab.turnIds;
    const rows = world.backend.rowsOf('thread');
    rows[1] = row('assistant', 'Corrected', rows[1].id);
    rows.splice(2, 2, { ...row('assistant', 'A person', 'p'), author: { name: 'Support' } });
    rows.push(row('user', 'From the phone', 'q'));
    await pull(tab);
    await agree(tab);
    expect(tab.turnIds[0]).to.equal(first);
    rows.length = 0;
    await pull(tab);
    expect([tab.shown, tab.state.status]).to.eql([[], 'idle']);
  });

  it('keeps a failed message, a failed edit, a queued message and a draft through a refresh', async () => {
    world.backend.seed('thread', 'yes', 'Fine');
    const tab = await open();
    world.backend.before = ({ line }) => line.startsWith('POST') && 500;
    await tab.conversation.edit(tab.turnIds[0], 'Edited');
    await tab.becomes('error');
    await pull(tab);
    expect([tab.shown, tab.state.turns[0].versions.length]).to.eql([['user: Edited'], 2]);
    await tab.conversation.showVersion(tab.state.turns[0].versions[0]);
    await tab.conversation.send('yes');
    await until(() => tab.state.turns[1]?.turn.error);
    world.backend.seed('thread', 'From the phone', 'Noted');
    await pull(tab);
    await sendOffline(browser, tab, 'Queued');
    tab.draft.set('Draft');
    Object.assign(navigator, { onLine: true });
    await pull(tab);
    expect(tab.shown).to.eql([...world.backend.linesOf('thread'), 'user: yes']);
    expect([
      tab.state.turns.at(-1).turn.error.code,
      lines(tab.state.queued),
      tab.draft.text,
    ]).to.eql(['server-error', ['user: Queued'], 'Draft']);
  });

  it('shows a pushed message once when it comes back with the history', async () => {
    world.backend.seed('thread', 'Hi', 'Hello');
    const tab = await open();
    await tab.conversation.appendMessages([say('By id', 'p1'), say('By its words')]);
    world.backend.rowsOf('thread').push(say('By id', 'p1'), say('By its words', 'p2'));
    await pull(tab);
    await agree(tab);
  });

  it('does not take an approval away from a call that the backend holds without one', async () => {
    const booked = [];
    const tools = [{ name: 'book', needsApproval: true, execute: () => booked.push(1) }];
    const tab = await open({ tools, client: browser.model });
    await tab.conversation.send('Book it');
    (await browser.model.next()).add(call('book')).end();
    await tab.becomes('awaiting-input');
    world.backend
      .rowsOf('thread')
      .push(question('Book it', 'q'), { id: 'a', role: 'assistant', contents: [call('book')] });
    await pull(tab);
    await tab.conversation.answerApproval('book', false);
    await browser.model.next();
    expect(booked).to.eql([]);
  });

  describe('rewrites the cache while a message is on its way, which still leaves:', () => {
    /** A tab whose next send waits for a pull, once `armed.push(true)` has been called. */
    async function openArmed(more = {}) {
      const armed = [];
      const beforeSend = async (request) => (armed.pop() && (await pull(tab)), request);
      const tab = await open({ client: browser.model, beforeSend, ...more });
      return [tab, armed];
    }

    it('Retry of a tool loop that has become one turn', async () => {
      const [tab, armed] = await openArmed({ tools: [{ name: 'book', execute: () => 'Booked' }] });
      await tab.conversation.send('Book it');
      (await browser.model.next()).add(call('book')).end();
      (await browser.model.next()).fail(new Error('Down'));
      await tab.becomes('error');
      const messages = await tab.conversation.getMessageHistory();
      await pull(tab);
      expect(tab.turnIds).to.have.length(2);
      const rows = messages.map((message, index) => ({ ...message, id: `row-${index}` }));
      world.backend.rowsOf('thread').push(...rows);
      armed.push(true);
      await tab.conversation.retry();
      expect(tab.state.problem).to.equal(undefined);
      expect((await tab.answer('Done')).asked).to.equal('user: Book it');
    });

    it('a question after an exchange that the backend has removed', async () => {
      world.backend.seed('thread', 'One', 'First', 'Two', 'Second');
      const [tab, armed] = await openArmed();
      world.backend.rowsOf('thread').length = 2;
      armed.push(true);
      await tab.exchange('Three', 'Third');
      expect(tab.shown).to.eql([
        'user: One',
        'assistant: First',
        'user: Three',
        'assistant: Third',
      ]);
    });
  });

  it('is not set back by a slow answer that another tab has overtaken', async () => {
    const [tab, other] = [await open(), await open()];
    let release;
    world.backend.before = () => (
      (world.backend.before = () => {}),
      new Promise((go) => (release = go))
    );
    const slow = pull(other);
    await until(() => release);
    await exchange(tab, 'Hi', 'Hello');
    const seen = [];
    tab.conversation.subscribe(() => seen.push(tab.shown.length));
    release();
    await slow;
    expect(seen.filter((length) => length !== 2)).to.eql([]);
    await agree(other);
  });

  it('loads older pages as they are reached, whatever they cut in two, and checks cached ones', async () => {
    world.backend.pageSize = 41;
    world.backend.seed('thread', ...numbered(160));
    const tab = await open();
    expect(world.backend.log).to.have.length(1);
    const readAll = async () => {
      while (tab.state.hasOlder) await tab.conversation.loadOlder();
    };
    await readAll();
    await agree(tab);
    expect([tab.state.turns.length, world.backend.log.length]).to.eql([80, 4]);
    world.backend.rowsOf('thread').splice(2, 2);
    await tab.show(FIXED);
    await pull(tab);
    await readAll();
    await agree(tab);
  });

  it('leaves no gap when more has been said elsewhere than a page holds', async () => {
    world.backend.seed('thread', 'Hi', 'Hello');
    const tab = await open();
    world.backend.seed('thread', ...numbered(30));
    await pull(tab);
    expect(tab.shown).to.eql(world.backend.linesOf('thread').slice(-20));
    await tab.conversation.loadOlder();
    await agree(tab);
  });

  it('takes the id that `create` gives, with its greeting and its queue', async () => {
    const created = [];
    const history = {
      ...historyAt(world.backend.origin),
      create: () => ({ id: created.push(1) + 6 }),
    };
    const [tab, other] = [await open({ history }, {}), await open({ history }, {})];
    await tab.conversation.appendMessages([say('Welcome')]);
    await sendOffline(browser, tab, 'One', 'Two');
    browser.setOnline(true);
    for (const words of ['First', 'Second']) (await world.backend.next()).say(words).end();
    await shows(other, () => ['assistant: Welcome', ...world.backend.linesOf('7')]);
    await tab.close();
    await tab.load({});
    expect([created.length, tab.conversation.threadId, other.conversation.threadId]).to.eql([
      1,
      '7',
      '7',
    ]);
    expect((await browser.repository.getThreads('ann')).threads.map(({ id }) => id)).to.eql(['7']);
  });
});

describe('A history that fails or is malformed', () => {
  const world = useBackend();
  const good = [row('user', 'Hi', 'q'), row('assistant', 'Hello', 'a')];
  const CASES = {
    'HTTP 503': () => Promise.reject(new Error('HTTP 503')),
    'Message 2 of the page, at id': () => ({ messages: [good[0], { ...good[1], id: undefined }] }),
    'Message “q” comes twice': () => ({ messages: [good[0], good[0]] }),
    'Message “a”, at role': () => ({ messages: [{ ...good[1], role: 'bot' }] }),
    'Message “a”, at contents.0.type': () => ({
      messages: [{ ...good[1], contents: [{ type: 'gif' }] }],
    }),
    'What history.load gave, at messages': () => good,
  };

  for (const [cause, load] of Object.entries(CASES)) {
    it(`keeps the cache on screen, and says “${cause}” until Retry works`, async () => {
      const history = { list: () => ({ threads: [] }), load: () => ({ messages: good }) };
      const tab = await world.open({ history });
      history.load = load;
      await world.pull(tab);
      const { status, problem, canResume } = tab.state;
      expect([status, problem.code, canResume, tab.shown]).to.eql([
        'idle',
        'history',
        true,
        lines(good),
      ]);
      expect(problem.detail).to.include(cause);
      history.load = () => ({ messages: [...good, row('user', 'More', 3)], cursor: null });
      await tab.conversation.resume();
      await until(() => tab.shown.length === 3 && !tab.state.problem);
    });
  }

  for (const [name, cursorAfter] of [
    ['the same', () => 'x'],
    ['ever new', (cursor = 0) => cursor + 1],
  ]) {
    it(`gives up on a cursor that is ${name} and leads to nothing new`, async () => {
      const load = (_, { cursor }) => ({ messages: good, cursor: cursorAfter(cursor) });
      const tab = await world.open({ history: { list: () => {}, load } });
      await tab.conversation.loadOlder();
      expect(tab.state.problem.detail).to.include('never leads to a last page');
      expect(tab.shown).to.eql(lines(good));
    });
  }

  it('stores nothing that arrives after the user has been forgotten', async () => {
    let answer;
    const history = { list: () => {}, load: () => ({ messages: good }) };
    const tab = await world.open({ history });
    await tab.workspace.markPresent('opened');
    history.load = () => new Promise((resolve) => (answer = resolve));
    const pulled = world.pull(tab);
    await until(() => answer);
    await world.browser.repository.forgetUser('ann');
    answer({ messages: [{ id: 'b', role: 'user', contents: [text('The next user’s')] }] });
    await pulled;
    expect((await world.browser.repository.getThreads('ann')).threads).to.eql([]);
  });
});
