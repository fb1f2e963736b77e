import { OpenConversation } from '../../src/conversation/conversation.js';
import { HostWriter } from '../../src/conversation/host-writer.js';
import { openStorage } from '../../src/conversation/open-storage.js';
import { OwnerLink } from '../../src/conversation/owner-link.js';
import { Workspace } from '../../src/conversation/workspace.js';
import { TabMemory } from '../../src/model/tab-memory.js';
import { Replica } from '../../src/remote/replica.js';
import { SiteRepository } from '../../src/storage/repository/site-repository.js';
import { createTools, SECRET } from './assistant.js';
import { numberOf } from './ledger.js';
import { simulatedOwner } from './owner.js';
import { ADDRESSES, CONTROLS, PageWhereabouts } from './page.js';
import { never, Process } from './process.js';
import { ANN } from './users.js';

/** A page with a boundary in it, less the elements. It loads again whenever it dies. */
export class Tab {
  userId = ANN;
  address = ADDRESSES[0];
  /** How often its context, options or address have changed. */
  changes = 0;
  #link;
  #host;
  #name;

  constructor(device, threadId) {
    Object.assign(this, { device, world: device.world, threadId });
    this.#name = `${device.name}${device.started}`;
    this.#load();
  }

  get state() {
    return this.conversation.state;
  }

  /** It differs between tabs, and after each change. */
  get context() {
    return { view: `§${this.#name}/${this.changes} ${SECRET} ` };
  }

  /** The visitor follows a link, which a router takes or which loads another page. */
  goTo(address, { isLoad }) {
    for (const listener of this.process.onPress.splice(0)) listener({ isTrusted: true });
    this.address = address;
    if (isLoad) return this.process.crash();
    this.process.address = address;
    navigation.dispatchEvent(new Event('currententrychange'));
  }

  show(threadId) {
    this.conversation?.dispose();
    const { process, userId } = this;
    const choice = { threadId, isFixed: true };
    const [link, host] = [this.#link, this.#host];
    const parts = { link, choice, host, writer: new HostWriter(), features: [] };
    const conversation = new OpenConversation(parts);
    Object.assign(this, { threadId, conversation });
    this.seenQueued = new Set();
    const { seenQueued } = this;
    conversation.subscribe(() => {
      for (const message of conversation.state.queued) seenQueued.add(numberOf(message));
      this.world.ledger.shown(process, userId, conversation.state);
    });
  }

  /** As a page does when it is looked at again. */
  async wake() {
    (await this.#link).wake();
  }

  /** As a boundary does when its `user-id` changes. */
  become(userId) {
    this.userId = userId;
    this.#link
      .then((link) => (link.setActive(false), link.execute('', { type: 'stop-all' })))
      .catch(this.world.refusal);
    this.#link = this.#openLink(this.process);
    this.show(this.threadId);
  }

  /**
   * One round, unless another tab of the device is at it. Gives what `status` would be at its end,
   * or nothing if it did not run.
   */
  async sync({ isAsked = false } = {}) {
    const { device, process, world, userId } = this;
    if (device.syncer?.isAlive) return undefined;
    device.syncer = process;
    const exchange = (request) =>
      process.step('sync', () => world.serve(device.cookie, request), {
        kind: 'network',
        label: () => `SYNC ${userId} with the cookie of ${device.cookie}`,
      });
    const audience = { agentId: 'agent', reliesOnCookies: () => true };
    const replica = new Replica(
      process.site,
      userId,
      { id: 's', exchange },
      process.guard,
      audience,
    );
    try {
      await replica.round({ pull: true, isAsked, signal: new AbortController().signal });
      return (await replica.differences()).length > 0 ? 'error' : 'synced';
    } finally {
      device.syncer = undefined;
    }
  }

  close() {
    this.isClosed = true;
    this.process.crash();
  }

  #load() {
    const process = (this.process = new Process(this.device, 'tab'));
    const { site, guard, policies } = process;
    process.address = this.address;
    const tools = createTools(process).map((tool) => this.world.plant.tool(tool, this));
    this.repository = new SiteRepository(() => site, { guard, policies: () => policies });
    this.#host = {
      settings: () => ({
        tools,
        endpoint: '/chat',
        controls: CONTROLS,
        context: () => this.context,
      }),
      repository: () => this.repository,
      userId: () => this.userId,
      emit: (name, detail) => (name === 'send' && this.world.ledger.offered(detail), true),
    };
    this.#link = this.#openLink(process);
    this.show(this.threadId);
    process.onDeath(() => {
      this.conversation.dispose();
      // The server writes the page for whoever is signed in.
      this.userId = this.device.cookie;
      if (!this.isClosed) this.#load();
    });
  }

  async #openLink(process) {
    const { device, world, repository, userId } = this;
    const knownAt = Date.now();
    const options = { userId, agentId: 'agent', worker: 'off', repository };
    const storage = { ...(await openStorage(options)), codec: process.codec };
    // A page that cannot open storage says so and keeps nothing. Here the visitor reloads it.
    if (storage.site.volatile) await (process.crash(), never());
    const workspace = new Workspace(options, storage, this.#host);
    // The tabs of a simulation share one `sessionStorage`.
    workspace.tabMemory = (...parts) => new TabMemory(this.#name, userId, ...parts);
    workspace.whereabouts = new PageWhereabouts(process, workspace.tabMemory('trail'));
    const link = new OwnerLink(workspace, async () => simulatedOwner(this, process, workspace));
    const [{ faults }, wasFull] = [world.scheduler, device.isFull];
    await workspace.markPresent('opened', knownAt);
    // A device that cannot store who has come cannot know.
    if (userId === this.userId && faults === world.scheduler.faults && !wasFull && !device.isFull)
      world.ledger.users.opened(device, userId);
    link.setActive(process.isAlive && userId === this.userId);
    process.onDeath(() => link.setActive(false));
    return link;
  }
}
