import { expect } from 'chai';
import { createRenderer, nextTick, reactive, ref, watch } from 'vue';
import { MemoryThreadRepository } from '../../src/entries/core.js';
import { useConversation } from '../../src/entries/vue-core.js';
import { createId } from '../../src/model/ids.js';
import { question, rejection, text, until } from '../support/builders.js';
import { echoOptions, shown } from './support.js';

const nothing = () => undefined;
// Enough of a renderer to mount components that draw nothing.
const { createApp } = createRenderer({
  createComment: () => ({}),
  ...{ insert: nothing, remove: nothing, parentNode: nothing, nextSibling: nothing },
});

describe('useConversation in Vue', () => {
  const apps = new Set();
  const unmount = (app) => apps.delete(app) && app.unmount();
  afterEach(() => apps.forEach(unmount));

  function mount(options, inSetup = nothing) {
    let chat;
    const app = createApp({ setup: () => (inSetup((chat = useConversation(options))), nothing) });
    apps.add(app);
    app.mount({});
    return { chat, unmount: () => unmount(app) };
  }
  const idle = (chat) => until(() => chat.state.status === 'idle' && chat);
  const open = (options) => idle(mount(options).chat);
  async function ask(chat, words) {
    await chat.send(words);
    await until(() => shown(chat).includes(`Echo: ${words}`));
    await idle(chat);
  }

  it('sends a draft that was assigned, and empties it', async () => {
    const chat = await open(echoOptions());
    chat.draft.text = 'Hi';
    expect(chat.draft.text).to.equal('Hi');
    await chat.send();
    await until(() => shown(chat)[1] === 'Echo: Hi');
    expect(chat.draft.text).to.equal('');
  });

  it('wakes only the watchers of what changed', async () => {
    const chat = await open(echoOptions());
    const woken = new Set();
    const sources = { state: () => [chat.state], draft: () => [chat.draft.text] };
    for (const [name, source] of Object.entries(sources))
      watch(source, () => woken.add(name), { flush: 'sync' });
    chat.draft.text = 'Unsent';
    expect([...woken]).to.eql(['draft']);
    woken.clear();
    await ask(chat, 'Hi');
    expect([...woken]).to.eql(['state']);
  });

  it('reads a getter afresh without opening the thread anew', async () => {
    const [base, model, models] = [echoOptions(), ref('small'), []];
    const beforeSend = (request) => void models.push(request.model);
    const chat = await open(() => ({ ...base, model: model.value, headers: {}, beforeSend }));
    model.value = 'large';
    await nextTick();
    expect(chat.state.status).to.equal('idle');
    await ask(chat, 'Hi');
    expect(models).to.eql(['large']);
  });

  for (const name of ['threadId', 'userId']) {
    it(`follows ${name} in a ref, and never shows what the last one had`, async () => {
      const options = ref(echoOptions({ threadId: 'first' }));
      const before = options.value[name];
      const chat = await open(options);
      await ask(chat, 'Hi');
      chat.draft.text = 'Unsent';
      options.value[name] = createId();
      expect([shown(chat), chat.draft.text]).to.eql([[], '']);
      expect(shown(await idle(chat))).to.eql([]);
      options.value[name] = before;
      await until(() => chat.draft.text === 'Unsent');
      expect(shown(await idle(chat))).to.eql(['Hi', 'Echo: Hi']);
    });
  }

  it('gives a command to the thread named at that instant, and comes back', async () => {
    const options = reactive(echoOptions({ threadId: 'first' }));
    const chat = await open(options);
    options.threadId = 'second';
    const appended = chat.appendMessages([question('Elsewhere')]);
    options.threadId = 'first';
    await appended;
    expect(shown(await idle(chat))).to.eql([]);
    options.threadId = 'second';
    await until(() => shown(chat).includes('Elsewhere'));
  });

  it('shows what a command did before the component was mounted', async () => {
    const { chat } = mount(echoOptions(), (chat) => chat.draft.set('Early'));
    expect(chat.draft.text).to.equal('Early');
  });

  it('opens nothing until there is a user, if told to wait', async () => {
    const options = reactive(echoOptions({ userId: undefined, waitForUser: true }));
    const { chat } = mount(options);
    expect((await rejection(chat.send('Hi'))).code).to.equal('invalid');
    options.userId = createId();
    await ask(await idle(chat), 'Hi');
  });

  it('runs a waiting call when its tool is added', async () => {
    const client = {
      async *stream({ messages }) {
        const call = { type: 'tool-call', callId: 'a', name: 'time', arguments: {} };
        const { role, contents } = messages.at(-1);
        yield { contents: [role === 'tool' ? text(contents[0].result) : call] };
      },
    };
    const tools = [{ name: 'time', execute: () => 'Noon' }];
    const options = echoOptions({ client, threadId: 'trip' });
    const first = mount({ ...options, tools: [{ ...tools[0], needsApproval: true }] });
    await first.chat.send('When?');
    await until(() => first.chat.state.status === 'awaiting-input');
    first.unmount();

    const later = reactive({ ...options, tools: [] });
    const { chat } = mount(later);
    await until(() => chat.state.status === 'awaiting-input');
    const request = chat.state.turns[0].turn.output[0].contents.find((part) => part.approvalId);
    await chat.answerApproval(request.approvalId, true);
    expect(chat.state.status).to.equal('awaiting-input');
    later.tools.push(...tools);
    await until(() => shown(chat).includes('Noon'));
  });

  it('can use a class with private fields from inside a ref', async () => {
    class Client {
      #answer = 'Echo: Hi';
      async *stream() {
        yield { contents: [text(this.#answer)] };
      }
    }
    const chat = await open(ref(echoOptions({ client: new Client() })));
    await ask(chat, 'Hi');
    expect(shown(chat)).to.eql(['Hi', 'Echo: Hi']);
  });

  it('follows neither the thread nor the options once unmounted', async () => {
    const base = echoOptions({ threadId: 'trip' });
    const options = reactive({ ...base });
    const gone = mount(options);
    await idle(gone.chat);
    let changes = 0;
    gone.unmount();
    const other = await open(base);
    gone.chat.subscribe(() => changes++);
    options.threadId = 'other';
    await ask(other, 'Hi');
    expect(changes).to.equal(0);
  });

  describe('with several threads', () => {
    const titles = async (chat, { userId }) =>
      (await chat.repository.getThreads(userId)).threads.map(({ title }) => title);

    it('starts one, lists both, and opens the first again', async () => {
      const options = echoOptions();
      const chat = await open(options);
      await ask(chat, 'One');
      const first = chat.threadId;
      await chat.newThread();
      expect([shown(chat), chat.threadId === first]).to.eql([[], false]);
      await ask(chat, 'Two');
      expect(await titles(chat, options)).to.have.members(['Two', 'One']);
      await chat.openThread(first);
      expect(shown(chat)).to.eql(['One', 'Echo: One']);
      expect((await open(options)).threadId).to.equal(first);
    });

    it('gives the next new chat the text that was left in one', async () => {
      const chat = await open(echoOptions());
      await ask(chat, 'One');
      const first = chat.threadId;
      await chat.newThread();
      chat.draft.text = 'Unsent';
      await chat.openThread(first);
      await ask(chat, 'Two');
      await chat.newThread();
      await until(() => chat.draft.text === 'Unsent');
    });

    it('lists from the repository in the options', async () => {
      const repository = new MemoryThreadRepository({ root: () => 'hooks' });
      const options = echoOptions({ repository });
      const chat = await open(ref(options));
      await ask(chat, 'One');
      expect(chat.repository).to.equal(repository);
      expect(await titles(chat, options)).to.eql(['One']);
    });

    it('refuses to open a thread with no id', async () => {
      const chat = await open(echoOptions());
      for (const error of await Promise.all(
        [chat.openThread(''), chat.openThread()].map(rejection),
      ))
        expect(error.code).to.equal('invalid');
    });

    it('keeps `threadId` and a router in step, and never opens the thread in view again', async () => {
      const [threadId, told] = [ref(), []];
      let restores = 0;
      const options = echoOptions({
        onRestore: () => restores++,
        onThreadChange: (detail) => told.push((threadId.value = detail.threadId)),
      });
      const chat = await open(() => ({ ...options, threadId: threadId.value }));
      await ask(chat, 'One');
      const first = chat.threadId;
      await chat.newThread();
      await ask(chat, 'Two');
      expect([told, restores]).to.eql([[first, chat.threadId], 2]);
      threadId.value = first;
      expect(shown(chat)).to.eql([]);
      await until(() => shown(chat)[0] === 'One');
      threadId.value = undefined;
      expect(shown(chat)[0]).to.equal('One');
      await ask(chat, 'Three');
      expect([chat.threadId, told.length, restores]).to.eql([first, 3, 3]);
    });

    it('leaves a thread that the options name, until they name another', async () => {
      const [options, threadId] = [echoOptions(), ref('trip')];
      const chat = await open(() => ({ ...options, threadId: threadId.value }));
      await chat.openThread('other');
      await ask(chat, 'One');
      expect(chat.threadId).to.equal('other');
      threadId.value = 'third';
      await until(() => chat.state.status === 'idle');
      expect([chat.threadId, shown(chat)]).to.eql(['third', []]);
    });
  });
});
