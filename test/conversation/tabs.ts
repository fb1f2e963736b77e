import { OpenConversation } from '../../src/conversation/conversation.js';
import { HostWriter } from '../../src/conversation/host-writer.js';
import { openStorage } from '../../src/conversation/open-storage.js';
import { OwnerLink } from '../../src/conversation/owner-link.js';
import { Workspace } from '../../src/conversation/workspace.js';
import { createId } from '../../src/model/ids.js';
import { TabMemory } from '../../src/model/tab-memory.js';
import { messagesOf } from '../../src/model/turn.js';
import { chooseOwner } from '../../src/owners/choose.js';
import { MemoryThreadRepository } from '../../src/storage/repository/memory-thread-repository.js';
import { lines, text, until } from '../support/builders.js';

export const say = (words, id?) => ({
  role: 'assistant',
  contents: [text(words)],
  ...(id && { id }),
});

export const call = (name, callId = name) => ({ type: 'tool-call', callId, name, arguments: {} });

/** A model whose replies the test writes: `(await model.next()).say('Hi').end()`. */
export function manualModel() {
  const replies = [];
  let taken = 0;
  return {
    replies,
    next: (index = taken++) => until(() => replies[index]),
    async *stream(request) {
      let controller;
      const updates = new ReadableStream({ start: (given) => void (controller = given) });
      const reply = {
        request,
        asked: lines(request.messages).at(-1),
        add: (...contents) => (controller.enqueue({ contents }), reply),
        say: (words) => reply.add(text(words)),
        end: () => controller.close(),
        fail: (error) => controller.error(error),
      };
      replies.push(reply);
      yield* updates;
    },
  };
}

/** The conversation layer of one page, with no elements, on storage that other tabs share. */
class Tab {
  events = [];
  writer = new HostWriter();
  conversation;
  link;

  constructor(browser, agent, name) {
    Object.assign(this, { browser, name, agent: { client: browser.model, ...agent } });
    this.host = {
      settings: () => this.agent,
      repository: () => this.repository,
      userId: () => 'ann',
      emit: (name, detail) => (this.events.push([name, detail]), true),
    };
  }

  /** A tab that is given a repository of its own has its own memory, as a real one does. */
  get repository() {
    return this.agent.repository ?? this.browser.repository;
  }

  get state() {
    return this.conversation.state;
  }

  get draft() {
    return this.conversation.draft;
  }

  get turnIds() {
    return this.state.turns.map(({ turn }) => turn.id);
  }

  /** What is on screen, the open turn included. */
  get shown() {
    return lines(messagesOf(this.state.turns.map(({ turn }) => turn)));
  }

  async load(choice) {
    const options = { userId: 'ann', agentId: 'agent', repository: this.repository };
    this.workspace = new Workspace(options, await openStorage(options), this.host);
    // Node has no `sessionStorage`, and what stands in for it is shared.
    this.workspace.tabMemory = (...parts) => new TabMemory(this.name, ...parts);
    this.link = new OwnerLink(this.workspace, () => chooseOwner(this.workspace));
    this.link.setActive(true);
    return this.show(choice);
  }

  /** Puts a thread in view without waiting for it to be restored. */
  mount(choice = { threadId: 'thread' }) {
    this.conversation?.dispose();
    this.choice = choice;
    const { host, writer } = this;
    const parts = { link: Promise.resolve(this.link), choice, host, writer };
    return (this.conversation = new OpenConversation(parts));
  }

  async show(choice) {
    await this.mount(choice).opened;
    return this;
  }

  async close() {
    await this.conversation.drafts.flush();
    this.conversation.dispose();
    this.link.setActive(false);
  }

  /** Ends the user's runs, as a change of user does. */
  halt() {
    return this.link.execute('', { type: 'stop-all' });
  }

  async reload() {
    await this.close();
    return this.load(this.choice);
  }

  async history() {
    return lines(await this.conversation.getMessageHistory());
  }

  becomes(status) {
    return until(() => this.state.status === status);
  }

  async exchange(asked, answer) {
    await this.conversation.send(asked);
    return this.answer(answer);
  }

  async answer(words) {
    const reply = await this.browser.model.next();
    reply.say(words).end();
    await until(() => this.shown.at(-1) === `assistant: ${words}` && !this.state.turns.at(-1).open);
    return reply;
  }
}

/** One visitor's storage, model and network. */
export class Browser {
  model = manualModel();
  tabs = [];

  constructor(root = createId()) {
    this.repository = new MemoryThreadRepository({ root: () => root });
    this.setOnline(true);
  }

  open(agent = {}, choice = undefined) {
    const tab = new Tab(this, agent, createId());
    this.tabs.push(tab);
    return tab.load(choice);
  }

  setOnline(onLine) {
    Object.defineProperty(globalThis, 'navigator', { value: { onLine }, configurable: true });
    if (onLine) for (const { link } of this.tabs) link.wake();
  }

  async close() {
    await Promise.all(this.tabs.map((tab) => tab.close()));
    await Promise.all(this.tabs.map((tab) => tab.halt()));
    delete globalThis.navigator;
  }
}

/** Call in a `describe`. Gives each test a browser of its own. */
export function useBrowser() {
  const current = { browser: undefined };
  beforeEach(() => void (current.browser = new Browser()));
  afterEach(() => current.browser.close());
  return {
    open: (...args) => current.browser.open(...args),
    setOnline: (isOnline) => current.browser.setOnline(isOnline),
    get model() {
      return current.browser.model;
    },
    get repository() {
      return current.browser.repository;
    },
  };
}

/** Sends with no network. A `client` needs none, so the tab goes without its own meanwhile. */
export async function sendOffline(browser, tab, ...messages) {
  const { client, endpoint } = tab.agent;
  browser.setOnline(false);
  Object.assign(tab.agent, { client: undefined, endpoint: 'http://127.0.0.1/unused' });
  for (const message of messages) await tab.conversation.send(message);
  Object.assign(tab.agent, { client, endpoint });
}
