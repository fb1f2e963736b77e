import { createConversation } from '../../../src/conversation/create-conversation.js';
import { contentsOf } from '../../../src/model/content.js';
import { createId } from '../../../src/model/ids.js';
import { messagesOf } from '../../../src/model/turn.js';
import { SiteRepository } from '../../../src/storage/repository/site-repository.js';
import { memorySite } from '../../../src/storage/site.js';
import { lines } from '../../support/builders.js';
import { TOOLS } from './model.js';

/** A browser with one page, driven through `createConversation`. */
export class Device {
  /** Its visitor has stepped to a version. */
  hasChosen = false;
  chat;
  syncState;

  constructor(world, name) {
    Object.assign(this, { world, name });
    // One process stands for every browser, and their locks and tab memory are named for the user.
    this.userId = createId();
    const site = memorySite();
    this.repository = new SiteRepository(() => site);
    this.open();
  }

  get state() {
    return this.chat.state;
  }

  get shown() {
    const messages = messagesOf(this.state.turns.map(({ turn }) => turn));
    return lines(messages).filter((line) => !line.endsWith(': '));
  }

  get approvalId() {
    const { turn, open } = this.state.turns.at(-1) ?? {};
    return contentsOf(turn && !open ? turn.output : [], 'approval-request').find(
      ({ approvalId }) => !this.state.work.decisions.has(approvalId),
    )?.approvalId;
  }

  open() {
    const { world, name, userId, repository } = this;
    const { owner, model, server } = world;
    const remote = `http://thread-server.test/${userId}`;
    const settings = {
      sync: () => ({ remote, client: model.clientOf(name), tools: TOOLS }),
      server: () => ({ remote, runs: 'server' }),
      history: () => ({ history: server.history, client: server.clientOf(name), tools: TOOLS }),
    }[owner]();
    const onSync = (state) => (this.syncState = state);
    this.chat = createConversation({ ...settings, userId, repository, threadId: 'thread', onSync });
  }

  close() {
    this.chat.dispose();
    this.chat = this.syncState = undefined;
  }
}
