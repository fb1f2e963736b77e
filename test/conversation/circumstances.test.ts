import { expect } from 'chai';
import { contentsOf } from '../../src/model/content.js';
import { NO_RESULT } from '../../src/model/no-result.js';
import { rejection, until } from '../support/builders.js';
import { call, say, useBrowser } from './tabs.js';

const controls = [
  {
    name: 'model',
    label: 'Model',
    choices: ['fast', 'smart'].map((value) => ({ value, label: value })),
  },
  { name: 'deep', label: 'Deep research' },
];

const sentWith = ({ request: { context, model, body } }) => ({ context, model, body });

describe('a message’s circumstances', () => {
  const browser = useBrowser();
  const goTo = (path) => (globalThis.location = new URL(path, 'https://app.test'));
  beforeEach(() => (globalThis.addEventListener = () => undefined));
  afterEach(() => {
    delete globalThis.location;
    delete globalThis.addEventListener;
  });

  describe('context and options', () => {
    it('stay with a queued message, its tool loop and Regenerate', async () => {
      let project = 1;
      const seen = [];
      const look = { name: 'look', execute: (_, { context }) => void seen.push(context) };
      const tab = await browser.open({
        ...{ controls, tools: [look], body: { user: 'ann' } },
        context: () => ({ project }),
      });
      await tab.conversation.send('First');
      void tab.conversation.choose('model', 'smart');
      void tab.conversation.choose('deep', true);
      const sent = tab.conversation.send('Sum this up');
      project = 2;
      await Promise.all([sent, tab.conversation.choose('model', 'fast')]);
      await tab.reload();
      (await browser.model.next()).say('One').end();

      const wanted = { context: { project: 1 }, model: 'smart', body: { user: 'ann', deep: true } };
      expect(sentWith((await browser.model.next()).add(call('look')))).to.eql(wanted);
      browser.model.replies.at(-1).end();
      expect(sentWith(await tab.answer('Two'))).to.eql(wanted);
      expect(seen).to.eql([{ project: 1 }]);
      for (const turnId of tab.turnIds.slice(1).reverse()) {
        await tab.conversation.regenerate(turnId);
        expect(sentWith(await tab.answer(`Again ${turnId}`))).to.eql(wanted);
      }
      expect(tab.state.options).to.eql({ model: 'fast', deep: true });
    });

    it('can be given for one message', async () => {
      const tab = await browser.open({ controls, context: { project: 1 } });
      await tab.conversation.send('Hi', { context: 'Other', options: { model: 'special' } });
      const wanted = { context: 'Other', model: 'special', body: { deep: false } };
      expect(sentWith(await browser.model.next())).to.eql(wanted);
    });

    it('are kept by each thread, and only while a control offers them', async () => {
      const tab = await browser.open({ controls, model: 'smart' });
      await tab.conversation.choose('model', 'fast');
      await tab.conversation.choose('model', 'dear');
      expect([tab.state.options.model, tab.state.problem.code]).to.eql(['fast', 'invalid']);
      await tab.show({ threadId: 'other' });
      expect(tab.state.options).to.eql({ model: 'smart', deep: false });
      await tab.show({ threadId: 'thread' });
      expect(tab.state.options.model).to.equal('fast');
    });

    it('are refused if too long or not JSON, and the draft stays', async () => {
      for (const [context, words] of [
        ['x'.repeat(200_000), 'The limit is 200000'],
        [async () => ({}), 'not a promise'],
      ]) {
        const tab = await browser.open({ context });
        tab.draft.set('Words');
        expect((await rejection(tab.conversation.send())).message).to.contain(words);
        expect([tab.draft.text, browser.model.replies]).to.eql(['Words', []]);
      }
    });

    it('are refused with the cause while the controls are malformed', async () => {
      const tab = await browser.open({ controls: [{ name: 'model', label: 'M', choices: 'a b' }] });
      const { message } = await rejection(tab.conversation.send('Hi'));
      expect([message.includes('`controls`, at 0.choices'), tab.state.status]).to.eql([
        true,
        'idle',
      ]);
    });

    it('leave no mark on the request of a page that has none', async () => {
      goTo('/one');
      const tab = await browser.open({ tools: [{ name: 'look', execute() {} }] });
      const { request } = await tab.exchange('Hi', 'Hello');
      expect(request).to.have.all.keys('threadId', 'turnId', 'messages', 'tools', 'regenerate');
      expect(request.messages[0]).to.have.all.keys('role', 'id', 'contents');
    });
  });

  describe('a call', () => {
    async function askedAt(from, to, tool = {}) {
      const runs = [];
      goTo(from);
      const tools = [{ name: 'edit', execute: () => void runs.push(location.pathname), ...tool }];
      const tab = await browser.open({ tools }, { threadId: 'T-1' });
      await tab.conversation.send('Go');
      const reply = await browser.model.next();
      goTo(to);
      reply.add(call('edit')).end();
      return { tab, runs };
    }
    const requestIn = ({ state }) => contentsOf(state.turns[0].turn.output, 'approval-request')[0];

    for (const [from, to] of [
      ['/projects/1', '/projects/2'],
      ['/projects?id=1', '/projects?id=2'],
      ['/#/projects/1', '/#/projects/2'],
      ['/projects', '/projects/1/T-1'],
    ]) {
      it(`asked for at ${from} waits for the visitor at ${to}`, async () => {
        const { tab, runs } = await askedAt(from, to);
        await tab.becomes('awaiting-input');
        await tab.reload();
        expect(requestIn(tab)).to.include({ name: 'edit', elsewhere: true });
        expect(runs).to.eql([]);
        await tab.conversation.approve('edit');
        const { request } = await tab.answer('Done');
        expect(runs).to.have.length(1);
        expect(JSON.stringify(request.messages)).not.to.contain('approval');
      });
    }

    for (const [from, to] of [
      ['/chat', '/chat/T-1'],
      ['/chat/new', '/chat/T-1'],
      ['/', '/c/T-1'],
      ['/app?a=1&b=2', '/app/?b=2&thread=T-1&a=1#heading'],
    ]) {
      it(`asked for at ${from} runs unasked at ${to}`, async () => {
        const { tab, runs } = await askedAt(from, to);
        await tab.answer('Done');
        expect(runs).to.have.length(1);
      });
    }

    it('is not put to the visitor by a tab on another page while the asker runs it', async () => {
      goTo('/one');
      const tools = [{ name: 'edit', execute: () => 'Edited' }];
      const [asker, other] = [await browser.open({ tools }), await browser.open({ tools })];
      other.workspace.whereabouts.isAt = () => false;
      await asker.conversation.send('Go');
      (await browser.model.next()).add(call('edit')).end();
      await asker.answer('Done');
      expect(other.events.map(([name]) => name)).not.to.include('input-request');
    });

    it('runs on any page with anywhere', async () => {
      const { tab, runs } = await askedAt('/one', '/two', { anywhere: true });
      await tab.answer('Done');
      expect(runs).to.eql(['/two']);
    });

    it('does not run if the visitor leaves while its claim is being stored', async () => {
      const { tab, runs } = await askedAt('/one', '/one');
      tab.workspace.storeOf('T-1').listen(({ records }) => {
        if (records?.[0].endsWith('/call/edit')) goTo('/two');
      });
      const [{ result }] = contentsOf((await tab.answer('Oh')).request.messages, 'tool-result');
      expect(runs).to.eql([]);
      expect(JSON.stringify(result)).to.contain('left the page');
    });

    it('can be rejected, and the model is told', async () => {
      const { tab, runs } = await askedAt('/one', '/two');
      await tab.becomes('awaiting-input');
      await tab.conversation.reject('edit');
      const [{ result }] = contentsOf((await tab.answer('Fine')).request.messages, 'tool-result');
      expect([result, runs]).to.eql([NO_RESULT.rejected, []]);
    });

    it('runs by itself once the visitor is back', async () => {
      const { tab, runs } = await askedAt('/one', '/two');
      await tab.becomes('awaiting-input');
      goTo('/one');
      await tab.reload();
      await tab.answer('Done');
      expect(runs).to.eql(['/one']);
    });

    it('runs where a tool of the same answer has led, and of no later one', async () => {
      goTo('/one');
      const tools = [
        { name: 'open', execute: () => void goTo('/two') },
        { name: 'edit', execute: () => 'Edited' },
      ];
      const tab = await browser.open({ tools });
      await tab.conversation.send('Go');
      for (const name of ['open', 'edit']) (await browser.model.next()).add(call(name)).end();
      await tab.answer('Done');
      goTo('/one');
      await tab.conversation.send('Again');
      goTo('/two');
      (await browser.model.next()).add(call('edit')).end();
      await tab.becomes('awaiting-input');
    });
  });

  describe('the shared state', () => {
    it('is changed on the branch that called the tool, whatever is in view', async () => {
      let finish;
      const add = {
        name: 'add',
        async execute(_, { getState, setState }) {
          await new Promise((resolve) => (finish = resolve));
          void setState({ basket: [...getState().basket, 'jacket'] });
        },
      };
      const tab = await browser.open({ tools: [add] });
      await tab.conversation.setAgentState({ basket: ['hat', 'boots'] });
      await tab.conversation.send('Add a jacket');
      (await browser.model.next()).add(call('add')).end();
      await until(() => finish);
      await tab.conversation.setAgentState({ basket: ['hat'] });
      await tab.show({ threadId: 'other' });
      finish();
      expect((await browser.model.next()).request.state).to.eql({ basket: ['hat', 'jacket'] });
      expect(tab.state.agentState).to.equal(undefined);
    });

    it('keeps what the page sets just as the next turn of a tool loop opens', async () => {
      let finish;
      const wait = { name: 'wait', execute: () => new Promise((resolve) => (finish = resolve)) };
      const [tab, other] = [await browser.open({ tools: [wait] }), await browser.open()];
      await tab.conversation.setAgentState({ step: 1 });
      await tab.conversation.send('Go');
      (await browser.model.next()).add(call('wait')).end();
      await until(() => finish);
      const execute = other.link.execute.bind(other.link);
      other.link.execute = async (threadId, command) => {
        if (command.type === 'set-state') await (finish(), browser.model.next(1));
        return execute(threadId, command);
      };
      await other.conversation.setAgentState({ step: 2 });
      await tab.answer('Done');
      expect(tab.state.agentState).to.eql({ step: 2 });
    });

    it('has the page’s last change before a tool starts from it', async () => {
      const add = {
        name: 'add',
        execute: (_, { getState, setState }) => setState([...getState(), 'jacket']),
      };
      const tab = await browser.open({ tools: [add] });
      await tab.conversation.setAgentState(['hat', 'boots']);
      await tab.conversation.send('Go');
      const execute = tab.link.execute.bind(tab.link);
      tab.link.execute = async (threadId, command) => {
        if (command.type === 'set-state')
          await until(() => tab.conversation.state.turns[0].open !== true);
        return execute(threadId, command);
      };
      const removed = tab.conversation.setAgentState(['hat']);
      (await browser.model.next()).add(call('add')).end();
      await removed;
      expect((await browser.model.next()).request.state).to.eql(['hat', 'jacket']);
    });

    it('outlasts appended messages and Stop, with no history in the request', async () => {
      const tab = await browser.open({ historyBudget: 0, tools: [{ name: 'ask' }] });
      await tab.exchange('One', 'Yes');
      await tab.conversation.setAgentState({ step: 1 });
      for (let index = 0; index < 60; index++)
        await tab.conversation.appendMessages([say(`Note ${index}`)]);
      await tab.reload();
      expect(tab.state.agentState).to.eql({ step: 1 });
      await tab.conversation.send('Two');
      (await browser.model.next()).add(call('ask')).end();
      await tab.becomes('awaiting-input');
      await tab.conversation.setAgentState({ step: 2 });
      await tab.conversation.stop();
      expect((await tab.exchange('Three', 'Yes')).request.state).to.eql({ step: 2 });
    });

    it('costs reads in step with the number of changes', async () => {
      const bytesFor = async (steps) => {
        const grow = { name: 'grow', execute: (_, { setState }) => setState({ text: fill() }) };
        const fill = () => String(Math.random()).padEnd(5000);
        const tab = await browser.open({ tools: [grow], maxSteps: 99 }, { threadId: `t${steps}` });
        const { codec } = tab.workspace.storage;
        const { decode } = codec;
        let bytes = 0;
        codec.decode = (payload, place) => {
          if (place.includes(`"t${steps}"`)) bytes += JSON.stringify(payload).length;
          return decode(payload, place);
        };
        try {
          await tab.conversation.send('Go');
          for (let step = 0; step < steps; step++)
            (await browser.model.next()).add(call('grow', `c${step}`)).end();
          await tab.answer('Done');
        } finally {
          codec.decode = decode;
        }
        return bytes;
      };
      const few = await bytesFor(6);
      expect((await bytesFor(60)) / few).to.be.below(13);
    });
  });
});
